import { stableUuid } from "../ids";

/** What CoreDevice knows of a device, before an Xcode release gives it a layout. */
export interface DeviceFacts {
  identifier: string;
  udid?: string;
  name?: string;
  kind: "iPhone" | "iPad" | "appleWatch";
  productType: string;
  marketingName?: string;
  reality?: "physical" | "simulated";
  os?: { version: string; build: string };
  developerMode?: "enabled" | "disabled";
  pairing: "paired" | "unpaired" | "unsupported";
  transport?: "wired" | "localNetwork" | "sameMachine";
  tunnel: "connected" | "disconnected" | "unavailable";
}

/** Entries in the device list that are not iPhones to drive. */
export const BYSTANDERS: DeviceFacts[] = [
  {
    identifier: stableUuid("iPad"),
    udid: "00008112-00000000000000A1",
    name: "Front desk iPad ",
    kind: "iPad",
    productType: "iPad14,8",
    marketingName: "iPad Air 11-inch (M2)",
    reality: "physical",
    os: { version: "18.5", build: "22F76" },
    developerMode: "enabled",
    pairing: "paired",
    transport: "wired",
    tunnel: "disconnected",
  },
  {
    identifier: stableUuid("watch"),
    udid: "00008310-F0000000000000A2",
    kind: "appleWatch",
    productType: "Watch7,2",
    marketingName: "Apple Watch Series 9",
    reality: "physical",
    os: { version: "11.5", build: "22T572" },
    developerMode: "disabled",
    pairing: "paired",
    tunnel: "unavailable",
  },
  {
    identifier: stableUuid("too old"),
    kind: "iPhone",
    productType: "iPhone10,4",
    pairing: "unsupported",
    tunnel: "unavailable",
  },
  {
    identifier: stableUuid("simulator"),
    udid: stableUuid("simulator"),
    name: "iPhone 17",
    kind: "iPhone",
    productType: "iPhone18,3",
    marketingName: "iPhone 17",
    reality: "simulated",
    os: { version: "27.0", build: "24A335" },
    pairing: "paired",
    transport: "sameMachine",
    tunnel: "connected",
  },
];
