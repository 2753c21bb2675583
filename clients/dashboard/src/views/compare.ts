// What changed between two runs.

import type { Change, Comparison } from "schema";
import { type Child, h } from "../dom";
import { counted, grouped, idOf, placeOf } from "../format";
import { addressOf, amended, type Parameters, pin } from "../route";
import { latestPoint, type Source } from "../source";
import {
  badge,
  card,
  code,
  command,
  controls,
  field,
  hint,
  link,
  menu,
  muted,
  named,
  pager,
  runLink,
} from "../widgets";
import { sideBySide } from "./change";
import { costCard, rowsShown as modulesShown } from "./cost";
import { findings } from "./findings";

const pageSize = 50;

function heading(comparison: Comparison): Child {
  const { failed_on: failed, changes_waived: waived } = comparison;
  return [
    h("h1", {}, "Compare ", failed.length ? badge("failed", "LOSS") : badge("passed", "GAIN")),
    h(
      "dl",
      {},
      h("dt", {}, "Base"),
      h("dd", {}, runLink(comparison.base)),
      h("dt", {}, "New"),
      h("dd", {}, runLink(comparison.new)),
      failed.length > 0 && [
        h("dt", {}, "Failed on"),
        h("dd", { class: "loss" }, failed.join(", ")),
      ],
      waived > 0 && [h("dt", {}, "Waived"), h("dd", {}, counted(waived, "change"))],
    ),
  ];
}

function verdictsCard(comparison: Comparison, only?: string): Child {
  const groups = (
    [
      ["LOSS", "Losses"],
      ["GAIN", "Gains"],
      ["NEUTRAL", "Other"],
    ] as const
  ).map(([direction, title]) => {
    const chips = comparison.counts
      .filter((count) => count.direction === direction)
      .map(({ verdict, changes }) =>
        h(
          "a",
          {
            id: verdict,
            class: `badge ${direction.toLowerCase()}`,
            href: amended({ only: verdict === only ? "" : verdict }),
            "aria-current": verdict === only && "true",
          },
          `${verdict} `,
          h("b", {}, grouped(changes)),
        ),
      );
    return chips.length > 0 && [h("dt", {}, title), h("dd", {}, chips)];
  });
  const {
    loops_compared: compared,
    loops_unchanged: unchanged,
    loops_rebounded: rebounded,
    modules_failing_in_both: failing,
  } = comparison;
  return card(
    "Verdicts",
    h(
      "p",
      { class: "figure" },
      comparison.new?.options?.pipeline
        ? `${counted(comparison.summary?.output_changed ?? 0, "module")} with other output`
        : `${grouped(compared - unchanged)} of ${counted(compared, "loop")} changed`,
    ),
    h("dl", {}, groups),
    rebounded > 0 &&
      hint(
        `The losses of ${counted(rebounded, "loop")} follow from an edited bound, and pass the default gate.`,
      ),
    failing > 0 && hint(`${counted(failing, "module")} failed in both runs.`),
  );
}

function changeCard(source: Source, comparison: Comparison, change: Change): Child {
  const loop = change.new ?? change.base;
  const [run, base] = change.new ? [comparison.new, comparison.base] : [comparison.base];
  const address = addressOf("loop", {
    run: idOf(run),
    base: idOf(base),
    path: change.path,
    function: change.function,
    loop: loop?.id,
  });
  const directionOf = (name: string) =>
    comparison.counts.find(({ verdict }) => verdict === name)?.direction;
  return h(
    "article",
    { class: `card change ${change.direction.toLowerCase()}` },
    h(
      "h3",
      {},
      loop
        ? [
            link(address, code(`${change.demangled ?? change.function} %${loop.header}`)),
            " ",
            muted(placeOf(loop) || change.path),
          ]
        : change.path,
    ),
    h(
      "p",
      {},
      change.verdicts.map((name) =>
        change.waived.includes(name) ? badge(`${name} (waived)`) : badge(name, directionOf(name)),
      ),
    ),
    sideBySide(change),
    !loop && change.command && command(source, change.command),
  );
}

export async function compareView(
  source: Source,
  parameters: Parameters,
  left: AbortSignal,
): Promise<Child> {
  const { only, project, page } = parameters;
  const latest = parameters.base || parameters.new ? undefined : await latestPoint(source);
  const comparison = await source.call("Compare", {
    base: parameters.base ?? idOf(latest?.step?.base),
    new: parameters.new ?? idOf(latest?.run),
    only: only ? [only] : [],
    project,
    function: parameters.function,
    page_size: pageSize,
    page_token: page,
    max_values: 3,
    max_module_costs: modulesShown,
  });
  pin({ base: idOf(comparison.base), new: idOf(comparison.new) }, left);
  const { changes, total_changes: total, cost, check } = comparison;
  const isFiltered = Boolean(only || project || parameters.function);

  return [
    heading(comparison),
    !page && h("div", { class: "columns" }, verdictsCard(comparison, only), cost && costCard(cost)),
    !page &&
      check &&
      card("Execution of the changed loops", findings(source, check, comparison.new)),
    controls(
      menu("Verdict", "only", [
        ["", "All"],
        ...named(comparison.counts.map(({ verdict }) => verdict)),
      ]),
      menu("Project", "project", [["", "All"], ...named(comparison.changed_projects)]),
      field("Function", "function", "part of a name"),
      h("span", { class: "muted total", role: "status" }, counted(total, "change")),
    ),
    source.omittedChanges > 0 &&
      hint(
        `This file leaves out the last ${counted(source.omittedChanges, "change")}. \`compare --limit 0\` writes them all.`,
      ),
    changes.length > 0
      ? h(
          "div",
          { class: "sides-key", "aria-hidden": "true" },
          h("span", {}, "Base"),
          h("span", {}, "New"),
        )
      : h(
          "div",
          { class: "card" },
          isFiltered
            ? [
                "No change fits these filters. ",
                link(amended({ only: "", project: "", function: "" }), "Clear them"),
              ]
            : "No answer changed.",
        ),
    changes.map((change) => changeCard(source, comparison, change)),
    pager(comparison.next_page_token, "First page", "Next page"),
  ];
}
