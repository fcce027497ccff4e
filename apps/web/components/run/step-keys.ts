import { useHotkey } from "@truetap/ui";

/** The arrows move through `values`, and `f` goes round those that are `notable`. */
export function useStepKeys(
  values: readonly number[],
  notable: { values: readonly number[]; what: string },
  chosen: number | undefined,
  choose: (value: number) => void,
): void {
  const place = values.indexOf(chosen ?? -1);
  const go = (value: number | undefined): void => void (value !== undefined && choose(value));
  useHotkey("ArrowUp", "Previous step", () => go(values[place - 1]));
  useHotkey("ArrowDown", "Next step", () => go(values[place + 1]));
  useHotkey("Home", "First step", () => go(values[0]));
  useHotkey("End", "Last step", () => go(values.at(-1)));
  useHotkey("f", `Next ${notable.what}`, () =>
    go(notable.values.find((value) => value > (chosen ?? -1)) ?? notable.values[0]),
  );
}
