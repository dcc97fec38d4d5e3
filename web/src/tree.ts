// The proof tree. It is indented only where it branches.

import type { Proof } from "./api";
import { byId, fill, make } from "./dom";

export function showTree({ nodes, steps, selected }: Proof, select: (index: number) => void): void {
  const tree = byId("tree");
  const indents: number[] = [];
  const rows = nodes.map((node, index) => {
    const indent = (indents[node.depth] = (indents[node.depth - 1] ?? 0) + (node.premise ? 1 : 0));
    const status = node.closed ? "proved" : steps[index] ? "faint" : "open";
    const row = make(
      "div",
      { id: `node-${index}`, role: "treeitem", ariaLevel: `${indent + 1}`, ariaSelected: `${index === selected}`, onclick: () => select(index) },
      make("span", { className: `sign ${status}` }, { proved: "✓", faint: "·", open: "?" }[status]),
      node.premise && make("b", {}, node.premise),
      make("span", { className: `rule ${status}` }, steps[index]?.rule ?? "open"),
      make("code", {}, node.text),
    );
    row.style.paddingLeft = `${indent * 1.1}rem`;
    return row;
  });
  fill(tree, ...rows);
  tree.setAttribute("aria-activedescendant", `node-${selected}`);
  rows[selected].scrollIntoView({ block: "nearest" });
}
