import {
  type Attachment,
  asTrouble,
  checkListed,
  type Device,
  type KnownPhone,
  knownPhones,
  type Mac,
  MacError,
  sameUdid,
  type Trouble,
  trouble,
  xcodeVersion,
} from "@truetap/device/mac";
import type { Fact } from "@truetap/protocol";
import { messageOf } from "../refused";
import { Loop } from "./loop";

/** Behind usbmuxd's own events, in case one is missed. */
const CABLES_EVERY_MS = 10_000;
const LISTEN_AGAIN_MS = 2000;
const LIST_EVERY_MS = 60_000;
/** While a list is overdue, or a cabled phone waits for a person. */
const LIST_SOON_MS = 5000;
const XCODE_EVERY_MS = 300_000;

export const STARTING: Trouble = {
  cause: "starting",
  message: "The host has just started.",
  remedy: "",
  person: false,
};

/** Follows what is cabled and what it is. When a tool cannot be asked, its last answer stands. */
export class Discovery {
  xcode: string | null = null;
  private xcodeAt = Number.NEGATIVE_INFINITY;
  private cables: { attachments: Attachment[]; at: number } | null = null;
  private cablesTrouble: Trouble | null = null;
  private devices: Device[] | null = null;
  private listTrouble: Trouble | null = null;
  /** Separate, so that a devicectl that hangs does not delay the news of an unplugging. */
  private readonly loops: Record<"listen" | "cables" | "list", Loop>;

  constructor(
    private readonly mac: Mac,
    private readonly stopped: AbortSignal,
    private readonly changed: () => void,
  ) {
    this.loops = {
      listen: new Loop(mac.clock, stopped, () => this.listen()),
      cables: new Loop(mac.clock, stopped, () => this.readCables()),
      list: new Loop(mac.clock, stopped, () => this.readList()),
    };
  }

  /** Resolves once stopped. */
  async follow(): Promise<void> {
    const loops = Object.values(this.loops);
    for (const loop of loops) loop.start();
    await Promise.all(loops.map((loop) => loop.done));
  }

  /** Asks again now, as after a failure that a change of cable, iOS or Xcode would explain. */
  doubt(): void {
    this.xcodeAt = Number.NEGATIVE_INFINITY;
    this.loops.cables.wake();
    this.loops.list.wake();
  }

  phone(udid: string): KnownPhone | null {
    return this.phones().find((phone) => sameUdid(phone.udid, udid)) ?? null;
  }

  cable(udid: string): Fact {
    if (!this.cables) return { ok: null, at: null, detail: this.cablesTrouble?.message ?? null };
    const ok = this.cables.attachments.some((attachment) => sameUdid(attachment.udid, udid));
    return {
      ok,
      at: this.cables.at,
      detail: ok ? "usbmuxd lists the phone on a cable." : "usbmuxd does not list the phone.",
    };
  }

  /** What keeps a runner from being launched on this phone. */
  obstacle(udid: string): Trouble | null {
    const gone = trouble("phone_gone", "The phone is not on a cable.");
    if (this.cable(udid).ok === false) return gone;
    if (!this.devices || !(this.cables ?? this.cablesTrouble)) return this.listTrouble ?? STARTING;
    const phone = this.phone(udid);
    if (!phone) return this.listTrouble ?? trouble("not_listed", "devicectl does not list the phone.");
    return phone.cabled ? phone.trouble : gone;
  }

  private phones(): KnownPhone[] {
    return knownPhones(this.devices ?? [], this.cables?.attachments ?? null);
  }

  private async listen(): Promise<number> {
    const heard = (): void => {
      this.loops.cables.wake();
      this.loops.list.wake();
    };
    await this.mac.usbmux.listen(heard, this.stopped).catch(asTrouble);
    return LISTEN_AGAIN_MS;
  }

  private async readCables(): Promise<number> {
    const answer = await this.mac.usbmux.cabled().catch(asTrouble);
    const before = JSON.stringify([this.cables?.attachments, this.cablesTrouble]);
    if (Array.isArray(answer)) this.cables = { attachments: answer, at: this.mac.clock.now() };
    this.cablesTrouble = Array.isArray(answer) ? null : answer;
    if (JSON.stringify([this.cables?.attachments, this.cablesTrouble]) !== before) this.changed();
    return CABLES_EVERY_MS;
  }

  private async readList(): Promise<number> {
    const { mac, stopped } = this;
    const before = JSON.stringify([this.devices, this.listTrouble]);
    try {
      const devices = await mac.devicectl.devices(stopped);
      checkListed(devices, this.cables?.attachments ?? null);
      // A list can leave out a phone that is still on its cable, which is no reason to stop its runner.
      const omitted = this.phones().filter(
        ({ udid }) => udid && this.cable(udid).ok && !devices.some((one) => sameUdid(one.udid, udid)),
      );
      this.devices = [...devices, ...omitted];
      this.listTrouble = null;
    } catch (error) {
      this.listTrouble = error instanceof MacError ? error.trouble : trouble("could_not_ask", messageOf(error));
    }
    if (JSON.stringify([this.devices, this.listTrouble]) !== before) this.changed();
    if (!this.listTrouble && mac.clock.monotonic() - this.xcodeAt >= XCODE_EVERY_MS) {
      this.xcodeAt = mac.clock.monotonic();
      this.xcode = await xcodeVersion(mac, stopped).catch(() => this.xcode);
    }
    const unlisted = this.cables?.attachments.some(
      ({ udid }) => !this.devices?.some((one) => sameUdid(one.udid, udid)),
    );
    const unsettled = this.listTrouble || unlisted || this.phones().some((phone) => phone.cabled && phone.trouble);
    return unsettled ? LIST_SOON_MS : LIST_EVERY_MS;
  }
}
