import { once } from "node:events";
import { createServer, type Socket } from "node:net";

export interface Listener {
  /** Drops every connection too. */
  close(): Promise<void>;
}

export async function listenOnPath(path: string, serve: (socket: Socket) => void): Promise<Listener> {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
    socket.on("error", () => socket.destroy());
    serve(socket);
  });
  await once(server.listen(path), "listening");
  return {
    close: async () => {
      const closed = once(server.close(), "close");
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
