const CIRCLE_MAX_CALLS = 6;
const ROUNDS = 4;

/**
 * Whether the calls end by going four times round the same circle. Each is its tool, input and the screen that followed,
 * so pressing "1" five times on a calculator, or scrolling down a long list, is no circle.
 */
export function goesInCircles(calls: readonly string[]): boolean {
  for (let length = 1; length <= CIRCLE_MAX_CALLS && length * ROUNDS <= calls.length; length++) {
    const tail = calls.slice(-length * ROUNDS);
    if (tail.every((call, index) => call === tail[index % length])) return true;
  }
  return false;
}
