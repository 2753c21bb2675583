// The pieces that several views share.

import type { Direction, Run } from "schema";
import { type Child, fill, h, inert } from "./dom";
import { commitOf, engineOf, idOf } from "./format";
import { addressOf, amended, currentRoute } from "./route";
import type { Source } from "./source";

export function link(address: string, ...children: Child[]): HTMLElement {
  return h("a", { href: address }, children);
}

export function muted(...children: Child[]): HTMLElement {
  return h("span", { class: "muted" }, children);
}

export function code(...children: Child[]): HTMLElement {
  return h("code", {}, children);
}

export function badge(text: string, direction: Direction = "NEUTRAL"): HTMLElement {
  return h("span", { class: `badge ${direction.toLowerCase()}` }, text);
}

export function card(title: Child, ...children: Child[]): HTMLElement {
  return h("section", { class: "card" }, h("h2", {}, title), children);
}

/** What stands between backquotes is set as code. */
export function prose(text: string): HTMLElement {
  return h(
    "p",
    {},
    text.split("`").map((part, index) => (index % 2 ? code(part) : part)),
  );
}

export function hint(text: string): HTMLElement {
  return h("div", { class: "muted" }, prose(text));
}

/** A heading that ends in ">" is of numbers. One that starts with "?" is left out on a narrow screen. */
export function table(headings: string[], rows: Child[][], kind = ""): HTMLElement {
  const styles = headings.map((text) =>
    [text.endsWith(">") && "number", text.startsWith("?") && "minor"].filter(Boolean).join(" "),
  );
  const head = headings.map((text, i) =>
    h("th", { scope: "col", class: styles[i] }, text.replace(/^\?|>$/g, "")),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell, i) => h("td", { class: styles[i] }, cell)),
    ),
  );
  return h(
    "div",
    { class: "scrolls" },
    h("table", { class: kind }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/** Shares of a whole, each with the class that colours it. */
export function bar(whole: number, parts: Record<string, number>): HTMLElement {
  const pieces = Object.entries(parts).map(([kind, size]) => {
    const piece = h("span", { class: kind });
    piece.style.width = `${whole ? (100 * size) / whole : 0}%`;
    return piece;
  });
  return h("span", { class: "bar", "aria-hidden": "true" }, pieces);
}

export function runLink(run?: Run): Child {
  return [
    link(addressOf("precision", { run: idOf(run) }), commitOf(run)),
    " ",
    muted(`${idOf(run)} · ${engineOf(run)}`),
  ];
}

export function command(source: Source, words: string): HTMLElement {
  const text = inert(words.replace(/^scevtrack \w+/, (start) => start + source.reach));
  const line = code(text);
  const copy = () => {
    getSelection()?.selectAllChildren(line);
    navigator.clipboard?.writeText(text).then(
      () => fill(button, "Copied"),
      () => fill(button, "Selected"),
    );
  };
  const button = h("button", { type: "button", click: copy }, "Copy");
  return h("div", { class: "command" }, line, button);
}

/** A menu that sets one parameter of the address, and clears those that depend on it. */
export function menu(
  label: string,
  name: string,
  choices: [value: string, text: string][],
  shown = "",
  dependants: string[] = [],
): HTMLElement {
  const value = currentRoute().parameters[name] ?? shown;
  const all = choices.some(([each]) => each === value) ? choices : [...choices, [value, value]];
  const change = () => {
    location.hash = amended({
      ...Object.fromEntries(dependants.map((each) => [each, ""])),
      [name]: select.value,
    });
  };
  const select = h(
    "select",
    { id: name, change },
    all.map(([each, text]) => h("option", { value: each, selected: each === value }, text)),
  );
  return h("label", {}, label, select);
}

export function named(names: string[]): [string, string][] {
  return names.map((name) => [name, name]);
}

/** A text field that sets one parameter of the address. */
export function field(label: string, name: string, placeholder: string): HTMLElement {
  const change = () => {
    location.hash = amended({ [name]: input.value });
  };
  const value = currentRoute().parameters[name];
  const input = h("input", {
    id: name,
    type: "text",
    value,
    placeholder,
    spellcheck: "false",
    change,
  });
  return h("label", {}, label, input);
}

export function controls(...children: Child[]): HTMLElement {
  return h("div", { class: "controls" }, children);
}

export function pager(next: string | undefined, firstText: string, nextText: string): Child {
  const first =
    currentRoute().parameters.page && h("a", { id: "first", href: amended({}) }, firstText);
  return (
    (first || next) &&
    h(
      "nav",
      { class: "pager", "aria-label": "Pages" },
      first,
      next && h("a", { id: "next", href: amended({ page: next }) }, nextText),
    )
  );
}

/** A part of a view that arrives later, and may fail by itself. */
export function later(content: Promise<Child>): HTMLElement {
  const place = h("div", { "aria-busy": "true" }, hint("Loading…"));
  content
    .catch((error: Error) => hint(error.message))
    .then((child) => {
      fill(place, child);
      place.removeAttribute("aria-busy");
    });
  return place;
}
