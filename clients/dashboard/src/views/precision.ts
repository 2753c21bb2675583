// How much one run knows, why it knows no more, and how other engines do.

import type { Report, ReportCluster, Rivals, Totals } from "schema";
import { type Child, h } from "../dom";
import { amount, costOf, counted, grouped, idOf, placeOf, share, unitOf } from "../format";
import { addressOf, type Parameters, pin } from "../route";
import { latestPoint, type Source } from "../source";
import {
  bar,
  card,
  code,
  command,
  controls,
  hint,
  later,
  link,
  menu,
  muted,
  named,
  runLink,
  table,
} from "../widgets";
import { notice } from "./failure";
import { findings } from "./findings";

const clustersShown = 3;
const projectsShown = 15;

function sharesOf({ loops, exact, bounded }: Totals): Record<string, number> {
  return { exact, bounded, unknown: loops - exact - bounded };
}

function shareCells(totals: Totals): Child[] {
  const shares = sharesOf(totals);
  return [
    bar(totals.loops, shares),
    ...Object.values(shares).map((count) => share(count, totals.loops)),
  ];
}

const shareHeadings = ["?", "Exact>", "?Bounded>", "Unknown>"];

function overview(totals: Totals): Child {
  const meanings = ["with an exact count", "with only a maximum", "with neither"];
  const tiles = Object.entries(sharesOf(totals)).map(([kind, count], index) =>
    h(
      "div",
      { class: `card tile ${kind}` },
      h("p", { class: "figure" }, share(count, totals.loops), " ", muted(kind)),
      muted(`${counted(count, "loop")} ${meanings[index]}`),
    ),
  );
  return h("div", { class: "tiles" }, tiles);
}

function projectsCard(report: Report, live: boolean): Child {
  const rows = report.projects.flatMap(({ name, totals }) =>
    totals
      ? [
          [
            name,
            grouped(totals.loops),
            ...shareCells(totals),
            amount(costOf(totals), unitOf(totals)),
          ],
        ]
      : [],
  );
  if (report.projects.every(({ name }) => name === ".")) return null;
  const headings = ["Project", "Loops>", ...shareHeadings, "?Cost>"];
  return card(
    "Projects",
    live && controls(menu("Folders deep", "depth", named(["1", "2", "3"]), "1")),
    table(headings, rows.slice(0, projectsShown), "shares"),
    rows.length > projectsShown &&
      h(
        "details",
        {},
        h("summary", {}, `${grouped(rows.length - projectsShown)} with fewer loops`),
        table(headings, rows.slice(projectsShown), "shares"),
      ),
  );
}

function reasonsCard(report: Report): Child {
  const exampleOf = ({ shape, loops, path, function: name, example }: ReportCluster) => [
    code(shape),
    grouped(loops),
    [
      link(
        addressOf("loop", { run: idOf(report.run), path, function: name, loop: example?.id }),
        code(`${name} %${example?.header}`),
      ),
      " ",
      muted(placeOf(example) || path),
    ],
  ];
  const reasons = report.reasons.map(({ reason, loops }, index) =>
    h(
      "details",
      { open: index === 0 },
      h(
        "summary",
        {},
        h(
          "span",
          { class: "ranked" },
          h("span", {}, reason),
          bar(report.reasons[0]?.loops ?? 0, { bounded: loops }),
          h("span", { class: "number" }, grouped(loops)),
        ),
      ),
      table(
        ["Exit test", "Loops>", "Smallest example"],
        report.clusters.filter((cluster) => cluster.reason === reason).map(exampleOf),
        "examples",
      ),
    ),
  );
  return card(
    "Why loops have no exact count",
    reasons.length ? reasons : hint("Every loop has one."),
  );
}

function rivalsTable(source: Source, report: Report, { rivals }: Rivals): Child {
  if (rivals.length === 0 || !report.totals)
    return hint(
      "No other engine has run this commit or these modules. Try `scevtrack run` with another `--engine`.",
    );
  const own = report.run?.options?.engine;
  const rows = rivals.map(
    ({ run, totals, exact_only_in_own: gained, exact_only_in_rival: lost }) => {
      const count = (loops: number, only: string) =>
        loops > 0 && source.live
          ? link(
              addressOf("compare", { base: idOf(run), new: idOf(report.run), only }),
              grouped(loops),
            )
          : grouped(loops);
      return [
        runLink(run),
        ...(totals ? shareCells(totals) : []),
        count(gained, "exact_gained"),
        count(lost, "exact_lost"),
      ];
    },
  );
  return table(
    ["Run", ...shareHeadings, `Exact only in ${own}>`, "Only in the other>"],
    [[runLink(report.run), ...shareCells(report.totals), "", ""], ...rows],
    "shares",
  );
}

function checkOf(source: Source, { check, check_run: run }: Rivals): Child {
  return check
    ? [h("p", {}, runLink(run)), findings(source, check, run)]
    : hint(
        "These answers have not been checked. Run `scevtrack check` on the same modules, with the same `--engine`.",
      );
}

function failuresCard(source: Source, { failures, totals }: Report): Child {
  const rows = failures.map((module) => [
    module.path,
    module.status,
    [h("pre", {}, module.error), module.command && command(source, module.command)],
  ]);
  return (
    rows.length > 0 &&
    card(
      counted(totals?.failed_modules ?? 0, "failed module"),
      table(["Module", "Status", "Cause"], rows),
    )
  );
}

export async function precisionView(
  source: Source,
  parameters: Parameters,
  left: AbortSignal,
): Promise<Child> {
  const report = await source.call("GetReport", {
    run: parameters.run ?? idOf((await latestPoint(source))?.run),
    project_depth: Number(parameters.depth ?? 1),
    clusters: clustersShown,
  });
  const { run, totals } = report;
  pin({ run: idOf(run) }, left);
  if (run?.options?.pipeline)
    return [
      notice(
        "This run measured a pipeline",
        h("p", {}, runLink(run)),
        hint(
          "It has a cost, which History and Compare show, but no answers. Run without `--pipeline` for those.",
        ),
      ),
      failuresCard(source, report),
    ];
  const rivals = source.call("GetRivals", { run: idOf(run) });
  return [
    h("h1", {}, "Precision ", muted(run?.labels?.corpus)),
    h(
      "p",
      {},
      runLink(run),
      totals &&
        muted(` · ${counted(totals.loops, "loop")} in ${counted(totals.modules, "module")}`),
    ),
    totals && overview(totals),
    card("Engine against engine", later(rivals.then((all) => rivalsTable(source, report, all)))),
    projectsCard(report, source.live),
    reasonsCard(report),
    card("Findings of check", later(rivals.then((all) => checkOf(source, all)))),
    failuresCard(source, report),
  ];
}
