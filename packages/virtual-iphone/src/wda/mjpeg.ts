import { createServer, type Server, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Display } from "../display/display";
import { clamp } from "../ui/geometry";
import type { Runner } from "./runner";

const MAX_FRAME_RATE = 60;
const MAX_UNSENT_FRAMES = 4;

// The declared boundary already has its two dashes and the parts add none, exactly as WDA sends them.
const HEADER = [
  "HTTP/1.0 200 OK",
  "Server: WDA MJPEG Server",
  "Connection: close",
  "Max-Age: 0",
  "Expires: 0",
  "Cache-Control: no-cache, private",
  "Pragma: no-cache",
  "Content-Type: multipart/x-mixed-replace; boundary=--BoundaryString",
  "\r\n",
].join("\r\n");

async function stream(socket: Socket, runner: Runner, display: Display): Promise<void> {
  let unsent = 0;
  socket.write(HEADER);
  while (socket.writable && runner.running) {
    const {
      mjpegServerFramerate: rate,
      mjpegServerScreenshotQuality: quality,
      mjpegScalingFactor: size,
    } = runner.settings;
    const pause = sleep(1000 / (rate > 0 ? Math.min(rate, MAX_FRAME_RATE) : MAX_FRAME_RATE));
    if (unsent < MAX_UNSENT_FRAMES) {
      const jpeg = await display.jpeg(clamp(Math.round(quality), 1, 100), clamp(size, 1, 100));
      const head = `--BoundaryString\r\nContent-type: image/jpeg\r\nContent-Length: ${jpeg.length}\r\n\r\n`;
      unsent++;
      socket.write(Buffer.concat([Buffer.from(head), jpeg, Buffer.from("\r\n\r\n")]), () => unsent--);
    }
    await pause;
  }
}

/** Says nothing until the client has sent a byte. */
export function mjpegServer(runner: Runner, display: Display): Server {
  return createServer((socket) => {
    const close = (): void => void socket.destroy();
    socket.on("error", close);
    socket.once("data", () => stream(socket, runner, display).then(close, close));
  });
}
