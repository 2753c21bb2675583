// Numbers, runs and answers as text.

import type { LoopResult, Run, Totals, ValueResult } from "schema";

/** The server's messages start small and end without a stop. */
export function sentence(message: string): string {
  return message.replace(/^./, (first) => first.toUpperCase()).replace(/[^.]$/, "$&.");
}

export function grouped(count: number): string {
  return count.toLocaleString("en-US");
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function share(part: number, whole: number): string {
  return whole === 0 ? "–" : `${((100 * part) / whole).toFixed(1)}%`;
}

export function signed(count: number): string {
  return count === 0 ? "" : `${count > 0 ? "+" : "−"}${grouped(Math.abs(count))}`;
}

/** 0.05 becomes "+5.00%". */
export function relative(change: number): string {
  const size = Math.abs(100 * change);
  return `${change < 0 ? "−" : "+"}${size.toFixed(size < 10 ? 2 : 0)}%`;
}

export function amount(cost: number, unit: string): string {
  if (unit !== "seconds")
    return cost.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 5 });
  return cost >= 1 ? `${cost.toFixed(2)} s` : `${(1000 * cost).toFixed(cost < 0.01 ? 2 : 1)} ms`;
}

export function unitOf(totals?: Totals): string {
  return totals?.instructions ? "instructions" : "seconds";
}

export function costOf(totals?: Totals): number {
  return Number(totals?.instructions ?? totals?.analysis_seconds ?? 0);
}

/** The name that means just this run. */
export function idOf(run?: Run): string {
  return run ? `#${run.id}` : "";
}

export function commitOf(run?: Run): string {
  return (run?.labels?.commit ?? "").replace(/^([0-9a-f]{12})(?:[0-9a-f]{52}|[0-9a-f]{28})/, "$1");
}

export function dateOf(run?: Run): string {
  return (run?.labels?.date ?? "").slice(0, 16).replace("T", " ");
}

/** "llvm: LLVM 22.1.8", with any LLVM options. */
export function engineOf(run?: Run): string {
  const version = run?.analyst?.engine_version;
  return [
    `${run?.options?.engine}${version ? `: ${version}` : ""}`,
    ...(run?.options?.llvm_options ?? []),
  ].join(" ");
}

export function placeOf(loop?: LoopResult): string {
  return [loop?.file, loop?.line].filter(Boolean).join(":");
}

export function describeValue(value?: ValueResult): string {
  return value
    ? `${value.expression}\nU: ${value.unsigned_range}  S: ${value.signed_range}`
    : "absent";
}

/** A loop's answers by name. */
export function answersOf(loop: LoopResult): Map<string, string> {
  const { predicated } = loop;
  return new Map([
    ["exact", loop.exact ?? `unknown (${loop.reason}${loop.blame ? `: %${loop.blame}` : ""})`],
    ["constant max", loop.constant_max ?? "unknown"],
    ["symbolic max", loop.symbolic_max ?? "unknown"],
    ["trip multiple", String(loop.trip_multiple)],
    [
      "predicated",
      predicated ? `${predicated.count} if ${predicated.conditions.join(" and ")}` : "none",
    ],
    ...loop.exits.map((exit): [string, string] => [`exit %${exit.block}`, exit.exact ?? "unknown"]),
  ]);
}
