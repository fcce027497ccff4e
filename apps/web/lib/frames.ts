import {
  decodeFrame,
  type Frame,
  type FrameQuality,
  VIEWER_ROUTE,
  WATCH_MAX_PHONES,
  type WatchMessage,
} from "@truetap/protocol";
import { socketUrl } from "./api";

const RECONNECT_MS = 1500;
/** Scrolling the wall changes the list many times a second, and each new list costs the hosts a frame a phone. */
const GATHER_MS = 40;

interface Watcher {
  phoneId: string;
  quality: FrameQuality;
  /** Its picture is empty when the screen cannot be seen now. */
  onFrame(frame: Frame): void;
}

// One socket serves every screen on the page, and is open only while one of them is in view.
const watchers = new Set<Watcher>();
let socket: WebSocket | null = null;
let timer: ReturnType<typeof setTimeout> | undefined;

export function watchFrames(watcher: Watcher): () => void {
  watchers.add(watcher);
  document.addEventListener("visibilitychange", sync);
  syncIn(GATHER_MS);
  return () => {
    watchers.delete(watcher);
    syncIn(GATHER_MS);
  };
}

function syncIn(ms: number): void {
  clearTimeout(timer);
  timer = setTimeout(sync, ms);
}

function sync(): void {
  if (watchers.size === 0 || document.hidden) {
    socket?.close();
    socket = null;
    return;
  }
  socket ??= connect();
  if (socket.readyState !== WebSocket.OPEN) return;
  const phones = [...watchers].slice(0, WATCH_MAX_PHONES).map(({ phoneId, quality }) => ({ key: phoneId, quality }));
  socket.send(JSON.stringify({ type: "watch", phones } satisfies WatchMessage));
}

function connect(): WebSocket {
  const opened = new WebSocket(socketUrl(VIEWER_ROUTE));
  opened.binaryType = "arraybuffer";
  opened.onopen = sync;
  opened.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
    const frame = decodeFrame(new Uint8Array(data));
    for (const { phoneId, onFrame } of watchers) {
      if (phoneId === frame?.key) onFrame(frame);
    }
  };
  opened.onclose = () => {
    if (socket !== opened) return;
    socket = null;
    for (const { phoneId, onFrame } of watchers) onFrame({ key: phoneId, jpeg: new Uint8Array() });
    syncIn(RECONNECT_MS);
  };
  return opened;
}
