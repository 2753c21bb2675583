// The stored runs, and what the server and its workers are doing now.

import type { ActivityBatch, ActivityWorker, Run } from "schema";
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

function activityCard(batches: ActivityBatch[], workers: ActivityWorker[]): Child {
  const workOf = (run?: number) => (run === undefined ? "a request" : `#${run}`);
  const batchRows = batches.map((batch) => [
    workOf(batch.run),
    batch.engine,
    progress(batch.modules_done, batch.modules_done + batch.modules_held + batch.modules_waiting),
    batch.workers > 0 ? grouped(batch.workers) : "none yet",
  ]);
  const workerRows = workers.map((worker) => [
    [worker.analyst?.host, worker.local && muted(" (the server's own)")],
    worker.engine,
    worker.idle ? muted("idle") : workOf(worker.run),
    grouped(worker.jobs),
    grouped(worker.modules_held),
    grouped(worker.modules_done),
  ]);
  if (batches.length + workers.length === 0)
    return hint("This server is running nothing, and no worker is waiting.");
  return h(
    "div",
    { class: "columns" },
    card(
      "Running",
      batches.length
        ? table(["Run", "Engine", "Modules", "Workers>"], batchRows, "unbroken")
        : hint("Nothing."),
    ),
    card(
      "Workers",
      workers.length
        ? table(["Host", "Engine", "Run", "?Jobs>", "?Holds>", "Done>"], workerRows, "unbroken")
        : hint("None is connected. Start one with `scevtrack worker --server ADDR --engine NAME`."),
    ),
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
    [
      run.options?.engine,
      h("span", { class: "muted minor" }, engineOf(run).slice(run.options?.engine.length)),
    ],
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
    const [listed, { batches, workers }] = await Promise.all([
      source.call("ListRuns", { page_size: pageSize, page_token: page }),
      source.call("GetActivity", {}),
    ]);
    fill(trouble);
    const state = JSON.stringify([listed, batches, workers]);
    if (drawn === state) return;
    drawn = state;
    const focused = place.querySelector(":focus")?.id;
    const headings = ["Run", "Commit", "Engine", "?Branch", "?Corpus", "?Date", "Modules", ""];
    fill(
      place,
      activityCard(batches, workers),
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
