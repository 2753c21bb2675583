// Light or dark: as the system has it, until the reader chooses.

import { h } from "./dom";

const root = document.documentElement;
const themeKey = "theme";

/** A report that is opened in a sandbox has no storage. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

export function restoreTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = storage()?.getItem(themeKey) ?? system;
}

export function themeButton(redraw: () => void): HTMLElement {
  const click = () => {
    root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
    storage()?.setItem(themeKey, root.dataset.theme);
    redraw();
  };
  const label = "Switch between light and dark";
  return h(
    "button",
    { id: "theme", type: "button", title: label, "aria-label": label, click },
    "◐",
  );
}

/** One of the style sheet's colours, for drawing. */
export function colour(name: string): string {
  return getComputedStyle(root).getPropertyValue(`--${name}`).trim();
}
