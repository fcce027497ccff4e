import { toast } from "@truetap/ui";

/** The `onError` of a mutation that has no form of its own to show the reason in. */
export function toastError(error: { message: string }): void {
  toast(error.message, { error: true });
}
