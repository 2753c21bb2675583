// Builds elements. A string only ever becomes a text node or an attribute's value, never markup.

export type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;

/** Spells out control characters and those that reorder text, as the command line does. */
export function inert(text: string): string {
  return text.replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    encodeURIComponent(character).replaceAll("%", "\\"),
  );
}

function append(parent: Element, child: Child): void {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (child) parent.append(typeof child === "string" ? inert(child) : child);
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren();
  append(parent, children);
}

/** A function among the attributes listens to the event of that name. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (typeof value === "string") element.setAttribute(name, value);
    else if (value) element.setAttribute(name, "");
  }
  append(element, children);
  return element;
}
