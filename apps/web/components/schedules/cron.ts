import cronstrue from "cronstrue";

/** "At 02:30, Monday through Friday", or the line itself if it cannot be put in words. */
export function describeCron(cron: string): string {
  try {
    return cronstrue.toString(cron, { use24HourTimeFormat: true });
  } catch {
    return cron;
  }
}
