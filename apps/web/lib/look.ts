import type { Look, LookItem, Point } from "@truetap/protocol";

/** The smallest item that holds the point. */
export function itemAt(look: Look, { x, y }: Point): LookItem | undefined {
  const area = ({ rect }: LookItem): number => rect.width * rect.height;
  return look.items
    .filter(({ rect }) => x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height)
    .sort((a, b) => area(a) - area(b))[0];
}
