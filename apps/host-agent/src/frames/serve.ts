import { encodeFrame, newestFrames, WatchMessage } from "@truetap/protocol";
import type { Context } from "../context";
import type { Channel } from "../link/dashboard";
import type { Rig, RigSource } from "../rigs/rig";
import { retryDelayMs } from "../waiting";
import { Camera } from "./camera";

async function film({ clock }: Context, rigs: RigSource, channel: Channel): Promise<void> {
  const cameras = new Map<string, Camera>();
  const send = newestFrames((frame) => channel.send(encodeFrame(frame)));
  try {
    for await (const text of channel.messages) {
      const watched = WatchMessage.parse(JSON.parse(text)).phones;
      const wanted = new Map(watched.map(({ key, quality }) => [key, quality]));
      for (const [key, camera] of cameras) {
        if (wanted.get(key) === camera.quality) continue;
        camera.stop();
        cameras.delete(key);
      }
      for (const [key, quality] of wanted) {
        const rig = (): Rig | undefined => rigs.rigs().find((candidate) => candidate.key === key);
        const camera = cameras.get(key) ?? new Camera(clock, key, quality, rig, send);
        cameras.set(key, camera);
        camera.repeatFrame();
      }
    }
  } finally {
    for (const camera of cameras.values()) camera.stop();
    channel.close();
  }
}

/** Sends the screens that someone is watching, on a socket of their own, for as long as `connected` lasts. */
export async function serveFrames(context: Context, rigs: RigSource, connected: AbortSignal): Promise<void> {
  const { clock, dashboard, random } = context;
  let failures = 0;
  while (!connected.aborted) {
    try {
      await film(context, rigs, await dashboard.connect("frames", connected));
      failures = 0;
    } catch {
      // The control socket reports an outage, and frames are not history.
      failures++;
    }
    await clock.sleep(retryDelayMs(failures, random), connected);
  }
}
