import { z } from "zod";

/** Where a signed-in browser watches phones. Hosts send their frames to `HOST_ROUTES.frames`. */
export const VIEWER_ROUTE = "/api/live";

export const FRAME_MAX_BYTES = 2 * 1024 * 1024;
export const WATCH_MAX_PHONES = 256;

/** A `thumbnail` is small and comes every few seconds. */
export const FrameQuality = z.enum(["thumbnail", "full"]);
export type FrameQuality = z.infer<typeof FrameQuality>;

/** Everything that the sender wants to see, replacing its last list. A key is a phone's id, or towards a host a rig's key. */
export const WatchMessage = z.object({
  type: z.literal("watch"),
  phones: z.array(z.object({ key: z.string().min(1).max(200), quality: FrameQuality })).max(WATCH_MAX_PHONES),
});
export type WatchMessage = z.infer<typeof WatchMessage>;

export interface Frame {
  key: string;
  /** Empty when the screen cannot be seen now, so that an old picture is not taken for a live one. */
  jpeg: Uint8Array;
}

const FRAME_VERSION = 1;
const HEADER_BYTES = 3;

/** One binary message: a version byte, the key's length in two bytes, the key in UTF-8, the JPEG. */
export function encodeFrame({ key, jpeg }: Frame): Uint8Array {
  const name = new TextEncoder().encode(key);
  const bytes = new Uint8Array(HEADER_BYTES + name.length + jpeg.length);
  bytes.set([FRAME_VERSION, name.length >> 8, name.length & 0xff]);
  bytes.set(name, HEADER_BYTES);
  bytes.set(jpeg, HEADER_BYTES + name.length);
  return bytes;
}

export function decodeFrame<B extends ArrayBufferLike>(
  bytes: Uint8Array<B>,
): { key: string; jpeg: Uint8Array<B> } | null {
  const [version, high = 0, low = 0] = bytes;
  const end = HEADER_BYTES + (high << 8) + low;
  if (version !== FRAME_VERSION || bytes.length < end) return null;
  return { key: new TextDecoder().decode(bytes.subarray(HEADER_BYTES, end)), jpeg: bytes.subarray(end) };
}

/**
 * Sends one frame at a time and keeps only each key's newest, so a slow reader skips frames and still ends on the last.
 * `send` resolves when its frame has left, and never rejects.
 */
export function newestFrames(send: (frame: Frame) => Promise<void>): (frame: Frame) => void {
  const waiting = new Map<string, Frame>();
  let sending = false;
  const drain = async (): Promise<void> => {
    sending = true;
    for (const [key, frame] of waiting) {
      waiting.delete(key);
      await send(frame);
    }
    sending = false;
  };
  return (frame) => {
    waiting.set(frame.key, frame);
    if (!sending) void drain();
  };
}
