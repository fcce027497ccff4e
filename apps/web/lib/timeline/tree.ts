import type { StoredNode } from "@truetap/protocol";

export interface TreeRow {
  node: StoredNode;
  depth: number;
  /** Its label, or failing that its id, with its value. Empty for a bare container. */
  text: string;
}

function textOf({ label, id, value }: StoredNode): string {
  const name = label ?? id;
  return name && value && name !== value ? `${name}: ${value}` : (name ?? value ?? "");
}

/** With `named`, containers that say nothing are left out and what they hold moves up. */
export function flattenTree(root: StoredNode, named: boolean): TreeRow[] {
  const rows: TreeRow[] = [];
  const visit = (node: StoredNode, depth: number): void => {
    const text = textOf(node);
    const shown = !named || text !== "";
    if (shown) rows.push({ node, depth, text });
    for (const child of node.children ?? []) visit(child, depth + Number(shown));
  };
  visit(root, 0);
  return rows;
}

/** The texts that one tree holds and another does not. */
export function textsOnlyIn(tree: StoredNode, other: StoredNode): string[] {
  const textsOf = (root: StoredNode): Set<string> => new Set(flattenTree(root, true).map(({ text }) => text));
  const shared = textsOf(other);
  return [...textsOf(tree)].filter((text) => !shared.has(text));
}
