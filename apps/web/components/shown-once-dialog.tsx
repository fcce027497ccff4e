import { Button, CopyBlock, Dialog, DialogActions } from "@truetap/ui";
import type { ReactNode } from "react";

interface ShownOnceDialogProps {
  title: string;
  description: ReactNode;
  text: string;
  onClose(): void;
}

/** A token or link that the dashboard will not show again. */
export function ShownOnceDialog({ text, ...dialog }: ShownOnceDialogProps): ReactNode {
  return (
    <Dialog {...dialog}>
      <CopyBlock label={dialog.title} text={text} />
      <DialogActions>
        <Button variant="primary" onClick={dialog.onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
