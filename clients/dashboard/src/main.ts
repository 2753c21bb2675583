// The frame of the page, and the choice of view.

import type { PageData } from "schema";
import { type Child, fill, h } from "./dom";
import { addressOf, currentRoute, type Parameters } from "./route";
import { Server, takeTokenFromAddress } from "./server";
import { SnapshotFile } from "./snapshot";
import type { Source } from "./source";
import "./style.css";
import { restoreTheme, themeButton } from "./theme";
import { compareView } from "./views/compare";
import { failureView } from "./views/failure";
import { historyView } from "./views/history";
import { loopView } from "./views/loop";
import { precisionView } from "./views/precision";
import { runsView } from "./views/runs";

/** The signal is raised when the reader leaves the view. */
type View = (source: Source, parameters: Parameters, left: AbortSignal) => Promise<Child>;

const views = new Map<string, [title: string, view: View]>([
  ["history", ["History", historyView]],
  ["compare", ["Compare", compareView]],
  ["precision", ["Precision", precisionView]],
  ["runs", ["Runs", runsView]],
  ["loop", ["Loop", loopView]],
]);

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const source = data.snapshot ? new SnapshotFile(data.snapshot, data.reach) : new Server(data.reach);
const tabs = h("nav", { "aria-label": "Views" });
const main = h("main", { tabindex: "-1" });
let visit = new AbortController();
let shown = "";

function showTabs(current: string): void {
  const tab = (name: string) =>
    h(
      "a",
      { href: addressOf(name), "aria-current": name === current && "page" },
      views.get(name)?.[0],
    );
  fill(tabs, source.views.map(tab));
}

async function render(): Promise<void> {
  if (source.live) takeTokenFromAddress();
  const { view: name, parameters } = currentRoute();
  const entry = views.get(name);
  if (!entry) return location.replace(addressOf(source.views[0] ?? ""));
  visit.abort();
  visit = new AbortController();
  const left = visit.signal;
  main.setAttribute("aria-busy", "true");
  const content = await entry[1](source, parameters, left).catch((error: Error) =>
    failureView(error, source, render),
  );
  if (left.aborted) return;

  // A filter keeps the focus and the scroll; another view or page starts from its top.
  const focused = document.activeElement?.id;
  document.title = `${entry[0]} · scevtrack`;
  showTabs(name);
  fill(main, content);
  main.removeAttribute("aria-busy");
  const place = `${name} ${parameters.page}`;
  if (place !== shown) scrollTo(0, 0);
  const target =
    main.querySelector<HTMLElement>("[autofocus]") ??
    (focused ? document.getElementById(focused) : null);
  (target ?? (shown ? main : null))?.focus({ preventScroll: true });
  shown = place;
}

restoreTheme();
document.body.append(
  h("header", {}, h("strong", {}, "scevtrack"), tabs, themeButton(render)),
  main,
);
addEventListener("hashchange", render);
render();
