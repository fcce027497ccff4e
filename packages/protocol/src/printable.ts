/** Text from a phone or a job file must not be able to drive the terminal that shows it. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, "\uFFFD");
}
