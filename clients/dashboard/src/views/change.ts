// One change, with its old and new answers side by side.

import type { Change, ModuleResult } from "schema";
import { marked } from "../difference";
import { type Child, h } from "../dom";
import { answersOf, counted, describeValue } from "../format";
import { code, hint } from "../widgets";

type Row = [name: string, before: string, after: string];

function outcomeOf(module?: ModuleResult): string {
  if (!module) return "absent";
  return module.pipeline
    ? `output ${module.pipeline.output_hash}`
    : [module.status, module.error].filter(Boolean).join(": ");
}

function rowsOf(change: Change): Row[] {
  if (change.function === undefined)
    return [["status", outcomeOf(change.base_module), outcomeOf(change.new_module)]];
  const [before, after] = [change.base, change.new].map((loop) => loop && answersOf(loop));
  if (!before || !after)
    return [["exact", before?.get("exact") ?? "absent", after?.get("exact") ?? "absent"]];
  const repeatsExact = [change.base, change.new].every(
    (loop) => loop?.symbolic_max === loop?.exact,
  );
  const counts = [...after].map(([name, text]): Row => [name, before.get(name) ?? text, text]);
  const values = change.values.map(
    (value): Row => [
      `%${(value.new ?? value.base)?.name}`,
      describeValue(value.base),
      describeValue(value.new),
    ],
  );
  return [...counts.filter(([name]) => !(repeatsExact && name === "symbolic max")), ...values];
}

export function sideBySide(change: Change): Child {
  const rows = rowsOf(change)
    .filter(([, before, after]) => before !== after)
    .map(([name, before, after]) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, name),
        marked(before, after).map((side) => h("td", {}, code(side))),
      ),
    );
  const hidden = change.changed_values - change.values.length;
  return [
    h("table", { class: "sides" }, h("tbody", {}, rows)),
    hidden > 0 && hint(`and ${counted(hidden, "more value")}`),
  ];
}
