import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { isAlive } from "../system/children";
import { phoneFolder } from "./enrolment";

type User = "agent" | "command";

/**
 * Keeps the serving agent and a command such as `doctor` from driving one phone at once.
 * Each puts down its own mark and then looks for the other's, so at least one of them sees the clash.
 */
export class Marks {
  private readonly folder: string;

  constructor(dataDir: string, udid: string) {
    this.folder = phoneFolder(dataDir, udid);
  }

  /** The pid that holds this mark, if it still lives. */
  holder(user: User): number | null {
    try {
      const path = this.path(user);
      const pid = Number(readFileSync(path, "utf8"));
      // After a restart of the Mac, that pid is some other program's.
      const sinceBoot = statSync(path).mtimeMs > Date.now() - uptime() * 1000;
      return pid > 0 && sinceBoot && isAlive(pid) ? pid : null;
    } catch {
      return null;
    }
  }

  /** False when another living process holds this same mark. */
  put(user: User): boolean {
    if ((this.holder(user) ?? process.pid) !== process.pid) return false;
    this.lift(user);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      writeFileSync(this.path(user), String(process.pid), { flag: "wx" });
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
      throw error;
    }
  }

  lift(user: User): void {
    rmSync(this.path(user), { force: true });
  }

  private path(user: User): string {
    return join(this.folder, `${user}.pid`);
  }
}
