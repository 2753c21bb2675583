// Precision and cost over commits.

import type { History, Point, Step, Totals } from "schema";
import { type Dot, lineChart } from "../chart";
import { type Child, h } from "../dom";
import {
  amount,
  commitOf,
  costOf,
  dateOf,
  engineOf,
  grouped,
  idOf,
  relative,
  signed,
  unitOf,
} from "../format";
import { addressOf, type Parameters } from "../route";
import type { Source } from "../source";
import { badge, card, controls, hint, link, menu, muted, named, pager, table } from "../widgets";
import { costBadge, hasMoved } from "./cost";

const figures = {
  exact: "Exact counts",
  bounded: "Only bounded",
  constant_max: "Constant maxima",
  recurrences: "Recurrences",
  loops: "Loops",
  failed_modules: "Failed modules",
} as const;
type Figure = keyof typeof figures & keyof Totals;

const defaultLimit = "100";

function verdictsOf(step?: Step): string[] {
  return Object.entries(step?.summary ?? {})
    .filter(([, count]) => count > 0)
    .map(([verdict, count]) => `${verdict} ${grouped(count)}`);
}

function targetOf({ run, step }: Point, project?: string): string {
  return step
    ? addressOf("compare", { base: idOf(step.base), new: idOf(run), project })
    : addressOf("precision", { run: idOf(run) });
}

function charts(
  points: Point[],
  figure: Figure,
  project: string | undefined,
  left: AbortSignal,
): Child {
  const unit = unitOf(points[points.length - 1]?.totals);
  const dotOf = (point: Point) => ({
    label: commitOf(point.run),
    address: targetOf(point, project),
  });
  const precision = points.map((point): Dot => {
    const notes = verdictsOf(point.step);
    const lost = point.step?.failed_on.some((verdict) => verdict !== "cost");
    return {
      ...dotOf(point),
      value: point.totals?.modules ? point.totals[figure] : null,
      notes: notes.slice(0, 6),
      mark: lost ? "loss" : notes.length ? "gain" : undefined,
    };
  });
  const cost = points.map((point): Dot => {
    const verdict = point.step?.cost?.verdict;
    const mark =
      verdict === "REGRESSED" || point.step?.failed_on.includes("cost")
        ? "loss"
        : verdict === "IMPROVED"
          ? "gain"
          : undefined;
    const value =
      point.totals?.modules && unitOf(point.totals) === unit ? costOf(point.totals) : null;
    return { ...dotOf(point), value, notes: verdict ? [verdict.toLowerCase()] : [], mark };
  });
  const key = (loss: string, gain: string) =>
    h(
      "p",
      { class: "key" },
      h("span", {}, h("span", { class: "loss" }, "▲"), loss),
      h("span", {}, h("span", { class: "gain" }, "◆"), gain),
    );
  return h(
    "div",
    { class: "columns" },
    card(
      figures[figure],
      lineChart(figures[figure], precision, grouped, "count", left),
      key("lost precision", "changed, with no loss"),
    ),
    card(
      unit === "seconds" ? "Cost in CPU time" : "Cost in instructions",
      lineChart(
        "Cost",
        cost,
        (value) => amount(value, unit),
        unit === "seconds" ? "time" : "count",
        left,
      ),
      key("regressed", "improved"),
    ),
  );
}

function rowOf(point: Point, figure: Figure, project?: string): Child[] {
  const { run, totals, step } = point;
  const cost = step?.cost;
  const verdicts = verdictsOf(step);
  return [
    link(targetOf(point, project), commitOf(run)),
    muted(dateOf(run)),
    run?.labels?.branch,
    grouped(totals?.[figure] ?? 0),
    step && signed((totals?.[figure] ?? 0) - (step.base_totals?.[figure] ?? 0)),
    amount(costOf(totals), unitOf(totals)),
    cost &&
      cost.base > 0 &&
      (hasMoved(cost.verdict) ? costBadge(cost) : muted(relative(cost.new / cost.base - 1))),
    [
      Boolean(step?.failed_on.length) && badge("failed", "LOSS"),
      muted(
        step ? verdicts.slice(0, 3).join(", ") : "no earlier run",
        verdicts.length > 3 && ` and ${verdicts.length - 3} more`,
      ),
    ],
  ];
}

function filters(history: History, live: boolean, figure: Figure): Child {
  const latest = history.points[history.points.length - 1]?.run;
  return controls(
    live && [
      menu("Engine", "engine", named(history.engines), latest?.options?.engine, [
        "corpus",
        "branch",
        "project",
      ]),
      history.corpora.length > 1 &&
        menu("Corpus", "corpus", named(history.corpora), latest?.labels?.corpus, [
          "branch",
          "project",
        ]),
      menu("Branch", "branch", [["", "All"], ...named(history.branches)]),
      menu("Project", "project", [["", "All"], ...named(history.projects)]),
      menu("Commits", "limit", named(["25", defaultLimit, "300", "1000"]), defaultLimit),
    ],
    menu("Figure", "figure", Object.entries(figures), figure),
  );
}

export async function historyView(
  source: Source,
  parameters: Parameters,
  left: AbortSignal,
): Promise<Child> {
  const { engine, corpus, branch, project, page } = parameters;
  const limit = Number(parameters.limit ?? defaultLimit);
  const history = await source.call("GetHistory", {
    engine,
    corpus,
    branch,
    project,
    limit,
    page_token: page,
  });

  const { points } = history;
  const latest = points[points.length - 1]?.run;
  // A pipeline gives no answers.
  const figure =
    (Object.keys(figures) as Figure[]).find((name) => name === parameters.figure) ??
    (latest?.options?.pipeline ? "failed_modules" : "exact");
  return [
    h("h1", {}, "History ", muted(`${latest?.labels?.corpus} · ${engineOf(latest)}`)),
    filters(history, source.live, figure),
    points.length === 1 &&
      hint("One commit has a run with this engine. Run another, and its step will show here."),
    charts(points, figure, project, left),
    card(
      "Commits",
      table(
        [
          "Commit",
          "?Date",
          "?Branch",
          `${figures[figure]}>`,
          "Step>",
          "?Cost>",
          "?Step>",
          "Changes",
        ],
        points.map((point) => rowOf(point, figure, project)).reverse(),
        "unbroken",
      ),
      source.live && pager(history.next_page_token, "Latest", "Older"),
    ),
  ];
}
