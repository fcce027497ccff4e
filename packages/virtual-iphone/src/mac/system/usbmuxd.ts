import type { Socket } from "node:net";
import plist, { type PlistObject } from "plist";
import { z } from "zod";
import { stableUuid } from "../ids";
import type { Machine } from "../machine";
import type { MacPhone } from "../phone/mac-phone";

const HEADER_BYTES = 16;
const MAX_FRAME_BYTES = 65_536;
const PLIST_VERSION = 1;
const PLIST_MESSAGE = 8;
const RESULT = { ok: 0, badCommand: 1, badDevice: 2, refused: 3, badVersion: 6 };

const Request = z.discriminatedUnion("MessageType", [
  z.object({ MessageType: z.enum(["ListDevices", "Listen", "ReadBUID", "ReadPairRecord"]) }),
  z.object({ MessageType: z.literal("Connect"), DeviceID: z.number(), PortNumber: z.int().min(0).max(0xffff) }),
]);

interface Entry {
  id: number;
  over: "USB" | "Network";
  phone: MacPhone;
}

/** Serves one client of usbmuxd. After a Connect that succeeds, the socket belongs to the phone. */
export function serveUsbmux(socket: Socket, mac: Machine): void {
  let pending = Buffer.alloc(0);
  const send = (tag: number, message: PlistObject): void => void socket.write(frame(tag, message));
  const result = (tag: number, number: number): void => send(tag, { MessageType: "Result", Number: number });

  const listen = (): void => {
    let announced: Entry[] = [];
    const announce = (): void => {
      const now = entries(mac);
      for (const { id } of without(announced, now)) send(0, { MessageType: "Detached", DeviceID: id });
      for (const entry of without(now, announced)) send(0, attached(entry));
      announced = now;
    };
    announce();
    socket.on("close", mac.onCable(announce));
  };

  const connect = (tag: number, id: number, swappedPort: number): void => {
    const entry = entries(mac).find((each) => each.id === id);
    if (!entry) {
      result(tag, RESULT.badDevice);
      return;
    }
    const { phone, over } = entry;
    const port = ((swappedPort & 0xff) << 8) | (swappedPort >> 8);
    const runner = phone.runner?.listensOn(port, over) ? phone.runner : null;
    const number = runner ? RESULT.ok : RESULT.refused;
    mac.record.connected({ udid: phone.udid, port, over, result: number });
    result(tag, number);
    if (!runner) return;
    socket.off("data", read).pause();
    socket.unshift(pending);
    pending = Buffer.alloc(0);
    phone.accept(socket, runner, port);
  };

  const answer = (tag: number, body: string): void => {
    const request = readRequest(body);
    switch (request?.MessageType) {
      case "ListDevices":
        send(tag, { DeviceList: entries(mac).map(attached) });
        break;
      case "Listen":
        result(tag, RESULT.ok);
        listen();
        break;
      case "Connect":
        connect(tag, request.DeviceID, request.PortNumber);
        break;
      case "ReadBUID":
        send(tag, { BUID: stableUuid("host") });
        break;
      case "ReadPairRecord":
        result(tag, RESULT.badDevice);
        break;
      default:
        result(tag, RESULT.badCommand);
    }
  };

  const read = (chunk: Buffer): void => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= HEADER_BYTES) {
      const length = pending.readUInt32LE(0);
      if (length < HEADER_BYTES || length > MAX_FRAME_BYTES) return void socket.destroy();
      if (pending.length < length) return;
      const message = pending.subarray(0, length);
      pending = pending.subarray(length);
      const tag = message.readUInt32LE(12);
      if (message.readUInt32LE(4) !== PLIST_VERSION) result(tag, RESULT.badVersion);
      else if (message.readUInt32LE(8) !== PLIST_MESSAGE) result(tag, RESULT.badCommand);
      else answer(tag, message.toString("utf8", HEADER_BYTES));
    }
  };
  if (mac.faults.usbmuxdDown) socket.destroy();
  else socket.on("data", read);
}

/** Network entries come first, so a client that takes the first match takes the wrong one. */
function entries(mac: Machine): Entry[] {
  const { phones } = mac;
  return [
    ...phones.flatMap((phone): Entry[] =>
      phone.faults.onWifi ? [{ id: phone.networkDeviceId, over: "Network", phone }] : [],
    ),
    ...phones.flatMap((phone): Entry[] => (phone.cabled ? [{ id: phone.usbDeviceId, over: "USB", phone }] : [])),
  ];
}

function without(some: Entry[], others: Entry[]): Entry[] {
  return some.filter(({ id }) => !others.some((other) => other.id === id));
}

function attached({ id, over, phone }: Entry): PlistObject {
  const dashless = phone.udid.replace("-", "");
  const link: PlistObject =
    over === "USB"
      ? {
          SerialNumber: phone.faults.dashlessSerial ? dashless : phone.udid,
          USBSerialNumber: dashless,
          ConnectionSpeed: 480_000_000,
          LocationID: 0x0110_0000 + id,
          ProductID: 0x12a8,
        }
      : {
          SerialNumber: phone.udid,
          InterfaceIndex: 11,
          // A BSD sockaddr_in, for an address in the range kept for documentation.
          NetworkAddress: Buffer.from([16, 2, 0, 0, 192, 0, 2, id % 256, 0, 0, 0, 0, 0, 0, 0, 0]),
        };
  return { MessageType: "Attached", DeviceID: id, Properties: { ConnectionType: over, DeviceID: id, ...link } };
}

function readRequest(body: string): z.infer<typeof Request> | null {
  try {
    return Request.parse(plist.parse(body));
  } catch {
    return null;
  }
}

function frame(tag: number, message: PlistObject): Buffer {
  const body = Buffer.from(plist.build(message));
  const header = Buffer.alloc(HEADER_BYTES);
  for (const [index, word] of [HEADER_BYTES + body.length, PLIST_VERSION, PLIST_MESSAGE, tag].entries()) {
    header.writeUInt32LE(word, index * 4);
  }
  return Buffer.concat([header, body]);
}
