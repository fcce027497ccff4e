const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Milliseconds since 1970, ISO 8601, or a Date. */
export type Moment = number | string | Date;

/** "420 ms", "9.1 s", "42 s", "3 min 5 s", "2 h 10 min". */
export function formatDuration(ms: number): string {
  if (Math.round(ms) < SECOND) return `${Math.round(ms)} ms`;
  if (ms < 9950) return `${(ms / SECOND).toFixed(1)} s`;
  const seconds = Math.round(ms / SECOND);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A span in its one largest unit: "40 s", "3 min", "5 h", "12 d". */
export function formatAge(ms: number): string {
  if (ms < MINUTE) return `${Math.max(0, Math.floor(ms / SECOND))} s`;
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)} min`;
  return ms < 2 * DAY ? `${Math.floor(ms / HOUR)} h` : `${Math.floor(ms / DAY)} d`;
}

export function formatRelative(at: Moment, now: number): string {
  const ms = now - new Date(at).getTime();
  // The browser's clock and the server's are seldom within a second or two of each other.
  if (ms < 2 * SECOND && ms > -5 * SECOND) return "just now";
  return ms > 0 ? `${formatAge(ms)} ago` : `in ${formatAge(-ms)}`;
}

export function formatTime(at: Moment): string {
  return new Date(at).toLocaleTimeString(undefined, { hourCycle: "h23" });
}

export function formatDateTime(at: Moment): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
}

export function formatBytes(bytes: number): string {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(2)} GB`;
}

/** "1 phone", "1,000 phones". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** "97%", or "–" of nothing. Only all is "100%" and only none is "0%", however near the rest comes. */
export function formatShare(part: number, whole: number): string {
  if (whole <= 0) return "–";
  if (part <= 0 || part >= whole) return part <= 0 ? "0%" : "100%";
  const percent = Math.min(99.9, Math.max(0.1, (100 * part) / whole));
  return `${percent > 99 || percent < 1 ? percent.toFixed(1) : Math.round(percent)}%`;
}
