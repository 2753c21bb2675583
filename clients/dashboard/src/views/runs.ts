// The stored runs, and what the server and its workers are doing now.

import type { Run } from "schema";
import { type Child, fill, h } from "../dom";
import { commitOf, dateOf, engineOf, grouped, idOf } from "../format";
import { addressOf, amended, type Parameters } from "../route";
import type { Source } from "../source";
import { badge, bar, card, hint, muted, pager, table } from "../widgets";
import { noRuns } from "./failure";

const pageSize = 50;
const pollMilliseconds = 1000;

function progress(done: number, all: number): Child {
  return h(
    "span",
    { class: "progress" },
    bar(all, { exact: done }),
    `${grouped(done)} of ${grouped(all)}`,
  );
}

function stateOf(run: Run): Child {
  if (run.state === "COMPLETE") return muted(`${grouped(run.modules)} done`);
  return [
    badge(run.state.toLowerCase(), run.state === "FAILED" ? "LOSS" : "NEUTRAL"),
    run.error ?? progress(run.modules_done, run.modules),
  ];
}

/** A comparison takes two clicks: one for its base, and one for its new run. */
function comparisonLink(run: Run, base?: string): Child {
  const id = `compare-${run.id}`;
  if (!base) return h("a", { id, href: amended({ base: idOf(run) }) }, "Use as base");
  if (base === idOf(run)) return h("a", { id, href: amended({ base: "" }) }, badge("base ✕"));
  return h(
    "a",
    { id, href: addressOf("compare", { base, new: idOf(run) }) },
    `Compare with ${base}`,
  );
}

function rowOf(run: Run, base?: string): Child[] {
  const complete = run.state === "COMPLETE";
  return [
    muted(idOf(run)),
    complete
      ? h(
          "a",
          { id: `run-${run.id}`, href: addressOf("precision", { run: idOf(run) }) },
          commitOf(run),
        )
      : commitOf(run),
    engineOf(run),
    run.labels?.branch,
    run.labels?.corpus,
    muted(dateOf(run)),
    stateOf(run),
    complete && comparisonLink(run, base),
  ];
}

export async function runsView(
  source: Source,
  { page, base }: Parameters,
  left: AbortSignal,
): Promise<Child> {
  const place = h("div");
  const trouble = h("div", { role: "status" });
  let drawn = "";
  const refresh = async () => {
    const listed = await source.call("ListRuns", { page_size: pageSize, page_token: page });
    fill(trouble);
    if (drawn === JSON.stringify(listed)) return;
    drawn = JSON.stringify(listed);
    const focused = place.querySelector(":focus")?.id;
    const headings = ["Run", "Commit", "Engine", "Branch", "Corpus", "Date", "Modules", ""];
    fill(
      place,
      listed.runs.length
        ? card(
            "Stored runs",
            table(
              headings,
              listed.runs.map((run) => rowOf(run, base)),
              "unbroken",
            ),
            pager(listed.next_page_token, "Latest", "Older"),
          )
        : noRuns(),
    );
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  };
  const poll = async () => {
    if (left.aborted) return;
    if (!document.hidden)
      await refresh().catch((error: Error) => fill(trouble, hint(error.message)));
    setTimeout(poll, pollMilliseconds);
  };
  await refresh();
  setTimeout(poll, pollMilliseconds);
  return [h("h1", {}, "Runs"), trouble, place];
}
