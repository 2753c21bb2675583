// Marks where two expressions differ.

/*! jsdiff, (c) 2009-2015 Kevin Decker, under the BSD 3-Clause License */
import { diffArrays } from "diff";
import { type Child, h } from "./dom";

/** The comparison is quadratic at worst. Longer texts are marked as a whole. */
const mostTokens = 600;

function tokensOf(text: string): string[] {
  return text.match(/<n[us]?w>|[%@$]"[^"]*"|[%@$-]?[\w.]+|\s+|./gsu) ?? [];
}

/** The two texts, the first with what went in <del> and the second with what came in <ins>. */
export function marked(before: string, after: string): [Child, Child] {
  if (before === after) return [before, after];
  const [left, right] = [tokensOf(before), tokensOf(after)];
  // An answer and the lack of one share words only by chance.
  if (
    left.length + right.length > mostTokens ||
    before.startsWith("unknown") !== after.startsWith("unknown")
  )
    return [h("del", {}, before), h("ins", {}, after)];
  const parts = diffArrays(left, right).map((part) => ({ ...part, text: part.value.join("") }));
  return [
    parts.map(({ added, removed, text }) => !added && (removed ? h("del", {}, text) : text)),
    parts.map(({ added, removed, text }) => !removed && (added ? h("ins", {}, text) : text)),
  ];
}
