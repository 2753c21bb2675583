// What `check` found.

import type { CheckReport, CheckReportGroup, Finding, Run } from "schema";
import { type Child, h } from "../dom";
import { counted, grouped, share } from "../format";
import type { Source } from "../source";
import { badge, code, command, hint, muted } from "../widgets";

const findingsShown = 5;

function findingOf(source: Source, finding: Finding): Child {
  const entry = (name: string, text: string) =>
    text && [h("dt", {}, name), h("dd", {}, code(text))];
  return h(
    "div",
    { class: "entry" },
    h("h3", {}, code(`${finding.function} ${finding.subject}`), " ", muted(finding.path)),
    h(
      "dl",
      {},
      entry("Claim", finding.claim),
      entry("But", finding.event),
      entry("Inputs", finding.inputs),
    ),
    finding.command && command(source, finding.command),
  );
}

function groupOf(source: Source, group: CheckReportGroup): Child {
  const hidden = group.functions - Math.min(group.findings.length, findingsShown);
  return h(
    "details",
    {},
    h(
      "summary",
      {},
      badge(group.kind.toLowerCase(), group.kind === "EXECUTION" ? "LOSS" : "NEUTRAL"),
      group.cause,
      " ",
      muted(counted(group.functions, "function")),
    ),
    group.findings.slice(0, findingsShown).map((finding) => findingOf(source, finding)),
    hidden > 0 && hint(`and ${grouped(hidden)} more; \`scevtrack report --json\` lists up to 100`),
  );
}

export function findings(source: Source, report: CheckReport, run?: Run): Child {
  const { checked = 0, loops = 0 } = report.coverage ?? {};
  const kinds = run?.options?.check?.kinds ?? ["EXECUTION"];
  const tallies = (
    [
      ["EXECUTION", report.false_functions, "with a false claim"],
      ["ORDER", report.order_dependent_functions, "whose answers depend on the order of asking"],
      ["STALENESS", report.stale_functions, "with other answers after forgetting"],
    ] as const
  ).filter(([kind]) => kinds.length === 0 || kinds.includes(kind));
  return [
    h(
      "ul",
      {},
      tallies.map(([, functions, text]) =>
        h("li", {}, `${counted(functions, "function")} ${text}`),
      ),
      loops > 0 &&
        h(
          "li",
          {},
          `Execution checked ${grouped(checked)} of ${counted(loops, "loop")} (${share(checked, loops)})`,
        ),
      report.failed_modules > 0 &&
        h(
          "li",
          {},
          `${counted(report.failed_modules, "module")} not checked, as the engine failed`,
        ),
    ),
    report.groups.map((group) => groupOf(source, group)),
  ];
}
