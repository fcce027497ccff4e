import { print } from "../terminal";
import { onStopSignal } from "./child";
import { holdFolder } from "./folder";
import { type Server, startServer } from "./server";

export interface ServeFlags {
  port: number;
  host: string;
  data: string;
}

export async function serve({ port, host, data }: ServeFlags): Promise<void> {
  // On Postgres, several dashboards may share one folder of evidence.
  const folder = process.env.DATABASE_URL?.trim() ? undefined : await holdFolder(data);
  try {
    const start = (): Promise<Server> => startServer({ port, host, data });
    const server = await (folder ? folder.start(start) : start());
    onStopSignal(server.stop);
    print(`Truetap is ready at ${server.url}`);
    if (server.setupLink) print(`Open this link once, to make the first admin: ${server.setupLink}`);
    process.exitCode = await server.exited;
  } finally {
    await folder?.release();
  }
}
