import { stableHex } from "../../ids";
import type { DeviceFacts } from "../../phone/bystanders";
import type { Xcode } from "../../xcode";

const CPU_TYPE_ARM64 = 16_777_228;
const APPLE_EPOCH_MS = Date.UTC(2001, 0, 1);
const OLD_FIELDS = ["hardwareProperties", "deviceProperties", "connectionProperties"];

interface Layout {
  xcode: Xcode;
  now: number;
  /** As --omit-deprecated-fields-in-json asks. */
  omitDeprecated: boolean;
}

/** One device as that Xcode's devicectl lays it out. Facts that are unknown leave their key out. */
export function deviceJson(device: DeviceFacts, { xcode, now, omitDeprecated }: Layout): object {
  const common = {
    capabilities: [],
    identifier: device.identifier,
    visibilityClass: device.reality === "simulated" ? "simulators" : "default",
  };
  if (xcode.major < 27) return { ...common, ...oldLayout(device, now), tags: xcode.major >= 16 ? [] : undefined };
  const current = { ...common, properties: newLayout(device, now), propertyDisplayNames: null };
  if (omitDeprecated) return current;
  const notice = { deprecatedFields: OLD_FIELDS, message: "Read 'properties' instead.", replacement: "properties" };
  return { _deprecationNotice: notice, ...current, ...oldLayout(device, now) };
}

function hardware({ identifier, udid, kind, marketingName, productType, reality }: DeviceFacts): object {
  return {
    deviceType: kind,
    ecid: BigInt(`0xF${stableHex(identifier, 15)}`),
    marketingName,
    platform: kind === "appleWatch" ? "watchOS" : "iOS",
    productType,
    reality,
    udid,
  };
}

function oldLayout(device: DeviceFacts, now: number): object {
  const paired = device.pairing === "paired";
  return {
    connectionProperties: {
      authenticationType: paired ? "manualPairing" : undefined,
      isMobileDeviceOnly: device.pairing === "unsupported",
      lastConnectionDate: paired ? new Date(now).toISOString() : undefined,
      pairingState: device.pairing,
      potentialHostnames: [`${device.identifier}.coredevice.local`],
      transportType: device.transport,
      tunnelState: device.tunnel,
    },
    deviceProperties: {
      ddiServicesAvailable: device.tunnel === "connected",
      developerModeStatus: device.developerMode,
      name: device.name,
      osBuildUpdate: device.os?.build,
      osVersionNumber: device.os?.version,
    },
    hardwareProperties: { ...hardware(device), cpuType: { name: "arm64e", subType: 2, type: CPU_TYPE_ARM64 } },
  };
}

function newLayout(device: DeviceFacts, now: number): object {
  const { os, developerMode } = device;
  return {
    connection: {
      lastConnectionDate: device.pairing === "paired" ? Math.floor((now - APPLE_EPOCH_MS) / 1000) : undefined,
      pairingState: device.pairing,
      state: device.tunnel,
      transportType: device.transport,
    },
    hardware: { ...hardware(device), cpuType: { subtype: 0xffff_ffff_8000_0002n, type: CPU_TYPE_ARM64 } },
    software: os && {
      osBuildVersions: { buildVersion: { name: os.build } },
      osVersionNumber: { components: os.version.split(".").map(Number), stringValue: os.version },
    },
    state: {
      bootState: "booted",
      developerModeStatus: developerMode && (developerMode === "enabled" ? { enabled: { mode: 1 } } : { disabled: {} }),
      name: device.name,
    },
  };
}
