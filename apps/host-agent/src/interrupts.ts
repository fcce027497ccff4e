/** A terminal signals the whole process group, and a wrapper such as npm then passes the same signal on. */
const SAME_PRESS_MS = 200;

/** Calls `act` with 1 for the first Ctrl-C or request to terminate, 2 for the second, and so on. */
export function onInterrupt(act: (count: number) => void): void {
  let count = 0;
  let lastAt = Number.NEGATIVE_INFINITY;
  const heard = (): void => {
    if (performance.now() - lastAt < SAME_PRESS_MS) return;
    lastAt = performance.now();
    act(++count);
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, heard);
}
