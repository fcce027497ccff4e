import { Checkbox } from "@truetap/ui";
import type { ReactNode } from "react";
import type { Phone } from "./phones";
import type { Selection } from "./selection";

interface SelectBoxProps {
  /** Completes "Select …". */
  what: string;
  phones: readonly Phone[];
  selection: Selection;
}

export function SelectBox({ what, phones, selection }: SelectBoxProps): ReactNode {
  const count = phones.filter(selection.has).length;
  return (
    <Checkbox
      ref={(box) => {
        if (box) box.indeterminate = count > 0 && count < phones.length;
      }}
      aria-label={`Select ${what}`}
      checked={count > 0 && count === phones.length}
      onChange={({ target }) => selection.set(phones, target.checked)}
    />
  );
}
