// The cost of a comparison, against its noise band.

import type { Cost, CostPart, CostVerdict } from "schema";
import { type Child, h } from "../dom";
import { amount, relative, sentence } from "../format";
import { badge, card, code, hint, muted, table } from "../widgets";

type Measure = Pick<CostPart, "base" | "new" | "verdict" | "band" | "interval">;

export const rowsShown = 10;

export function hasMoved(verdict?: CostVerdict): boolean {
  return verdict === "REGRESSED" || verdict === "IMPROVED";
}

function directionOf({ verdict }: Measure): "LOSS" | "GAIN" | "NEUTRAL" {
  return verdict === "REGRESSED" ? "LOSS" : verdict === "IMPROVED" ? "GAIN" : "NEUTRAL";
}

export function costBadge(cost: Measure): HTMLElement {
  return badge(cost.base > 0 ? relative(cost.new / cost.base - 1) : "new", directionOf(cost));
}

/** None for a cost so small that no fall could leave its band. */
function bandOf({ band }: Measure): Measure["band"] {
  return band && band.low > -1 ? band : undefined;
}

/** The change as a dot, and its interval as a line, on an axis that has 0 in the middle. */
function gauge(cost: Measure): Child {
  const { interval } = cost;
  const band = bandOf(cost);
  if (!band || cost.base === 0) return null;
  const change = cost.new / cost.base - 1;
  const reach =
    1.25 *
    Math.max(
      ...[change, band.low, band.high, interval?.low ?? 0, interval?.high ?? 0].map(Math.abs),
    );
  const span = (kind: string, low: number, high: number) => {
    const element = h("span", { class: kind });
    element.style.left = `${50 + (50 * low) / reach}%`;
    element.style.width = `${(50 * (high - low)) / reach}%`;
    return element;
  };
  const label = `${relative(change)}, with a noise band from ${relative(band.low)} to ${relative(band.high)}`;
  return h(
    "span",
    {
      class: `gauge ${directionOf(cost).toLowerCase()}`,
      role: "img",
      "aria-label": label,
      title: label,
    },
    span("band", band.low, band.high),
    span("zero", 0, 0),
    interval && span("interval", interval.low, interval.high),
    span("dot", change, change),
  );
}

function partsTable(title: string, parts: CostPart[], unit: string, open = false): Child {
  const rows = parts
    .slice(0, rowsShown)
    .map((part) => [
      part.function ? [code(part.demangled ?? part.function), " ", muted(part.name)] : part.name,
      amount(part.base, unit),
      amount(part.new, unit),
      costBadge(part),
      gauge(part),
    ]);
  return (
    rows.length > 0 &&
    h(
      "details",
      { open },
      h("summary", {}, title),
      table(["", "Base>", "New>", "Change>", "?"], rows),
    )
  );
}

export function costCard(cost: Cost): HTMLElement {
  const { unit } = cost;
  const band = bandOf(cost);
  const isNoise = !hasMoved(cost.verdict) && unit === "seconds";
  return card(
    ["Cost ", badge(cost.verdict.toLowerCase(), directionOf(cost))],
    cost.base > 0 &&
      h(
        "p",
        { class: "figure" },
        `${amount(cost.base, unit)} → ${amount(cost.new, unit)} `,
        unit !== "seconds" && `${unit} `,
        costBadge(cost),
      ),
    gauge(cost),
    hint(sentence(cost.explanation)),
    cost.band &&
      hint(
        band
          ? `The noise band is ${relative(band.low)} to ${relative(band.high)}.`
          : "So small a cost is all within its noise band.",
      ),
    cost.due_to_edits && hint("The rise is in edited modules, and passes the default gate."),
    partsTable("Functions whose cost has multiplied", cost.blow_ups, unit, true),
    cost.projects.length > 1 && partsTable("Projects", cost.projects, unit),
    partsTable(
      "Modules that moved",
      cost.modules.filter(({ verdict }) => hasMoved(verdict)),
      unit,
    ),
    !isNoise && [
      partsTable("Passes", cost.passes, unit),
      partsTable("Functions that moved most", cost.functions, unit),
    ],
  );
}
