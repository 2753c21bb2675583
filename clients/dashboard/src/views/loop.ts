// One loop: where it is, its IR, what each engine says, and when that changed.

import type { LoopDetail, LoopDetailAnswer, LoopResult } from "schema";
import { marked } from "../difference";
import { type Child, h } from "../dom";
import { answersOf, commitOf, dateOf, describeValue, idOf, placeOf } from "../format";
import { addressOf, amended, type Parameters } from "../route";
import type { Source } from "../source";
import { badge, card, code, command, hint, later, link, muted, runLink, table } from "../widgets";
import { sideBySide } from "./change";

const commitsAtFirst = 100;
const mostCommits = 1000;

/** A column for each run, in which what differs from the first is marked. */
function answersTable(
  answers: LoopDetailAnswer[],
  textsOf: (answer: LoopDetailAnswer) => Map<string, string>,
): Child {
  const columns = answers.map(textsOf);
  const rows = [...(columns[0] ?? [])].map(([name, own]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      columns.map((texts) => {
        const text = texts.get(name);
        return h(
          "td",
          { class: text !== own && "differs" },
          text === undefined ? muted("–") : code(marked(text, own)[0]),
        );
      }),
    ),
  );
  const head = answers.map(({ run, loop, status }) =>
    h(
      "th",
      { scope: "col" },
      runLink(run),
      !loop &&
        badge(status === "OK" || status === "PENDING" ? "no such loop" : status.toLowerCase()),
    ),
  );
  return h(
    "div",
    { class: "scrolls" },
    h(
      "table",
      { class: "answers" },
      h("thead", {}, h("tr", {}, h("td"), head)),
      h("tbody", {}, rows),
    ),
  );
}

async function listing(
  source: Source,
  detail: LoopDetail,
  run: string,
  loop: LoopResult,
): Promise<Child> {
  const { texts } = await source.call("GetListings", {
    run,
    loops: [{ path: detail.path, function: detail.function, header: loop.header }],
  });
  if (!texts[0])
    return hint("The IR could not be printed. `scevtrack extract` writes the whole module.");
  // The blame is a value's name, or BLOCK:OPCODE for an instruction without one.
  let block = "";
  const lineOf = (line: string) => {
    if (/^\S/.test(line)) {
      block = line;
      return h("b", {}, line);
    }
    const [first, second] = line.trim().split(" ");
    const isBlamed = second === "=" ? first === `%${loop.blame}` : block + first === loop.blame;
    return isBlamed ? h("mark", { title: "This stands in the way of a count" }, line) : line;
  };
  return h(
    "pre",
    { tabindex: "0" },
    texts[0]
      .trimEnd()
      .split("\n")
      .map((line) => [lineOf(line), "\n"]),
  );
}

async function pastOf(
  source: Source,
  detail: LoopDetail,
  run: string,
  loop: LoopResult,
  limit: number,
): Promise<Child> {
  const history = await source.call("GetHistory", {
    run,
    path_prefix: detail.path,
    function: detail.function,
    loop: loop.id,
    limit,
  });
  const past = history.loops.find(({ path }) => path === detail.path);
  const events = (past?.events ?? []).map(
    ({ run, change }) =>
      change &&
      h(
        "div",
        { class: "entry" },
        h(
          "h3",
          {},
          link(addressOf("compare", { new: idOf(run), function: detail.function }), commitOf(run)),
          " ",
          muted(dateOf(run)),
          " ",
          badge(change.verdicts.join(", "), change.direction),
        ),
        sideBySide(change),
      ),
  );
  return [
    events.reverse(),
    hint(
      `${events.length ? "Followed back to" : "Its counts have not changed since"} ${commitOf(past?.since)}.`,
    ),
    source.live &&
      history.next_page_token &&
      limit < mostCommits &&
      link(amended({ limit: String(mostCommits) }), "Look further back"),
  ];
}

function reductions(source: Source, answers: LoopDetailAnswer[]): Child {
  const rows = answers.flatMap((answer, index) =>
    answer.command
      ? [
          [
            index === 0
              ? "The lack of an exact count"
              : `The change from ${commitOf(answer.run)} (${answer.run?.options?.engine})`,
            command(source, answer.command),
          ],
        ]
      : [],
  );
  return rows.length
    ? table(["To shrink", "Run"], rows, "reductions")
    : hint("Nothing to shrink: the count is exact, and no run of the same IR says otherwise.");
}

export async function loopView(source: Source, parameters: Parameters): Promise<Child> {
  const { base, path } = parameters;
  const detail = await source.call("GetLoop", {
    run: parameters.run,
    base,
    path,
    function: parameters.function,
    loop: parameters.loop,
  });
  const { answers } = detail;
  const loop = answers[0]?.loop;
  if (!loop) return null;
  const run = idOf(answers[0]?.run);
  const entry = (name: string, text?: string) => text && [h("dt", {}, name), h("dd", {}, text)];
  return [
    h(
      "h1",
      {},
      "Loop ",
      code(`%${loop.header}`),
      muted(" in "),
      code(detail.demangled ?? detail.function),
    ),
    h(
      "dl",
      {},
      entry("Source", placeOf(loop) || "unknown: the module has no debug information"),
      entry("Module", detail.path),
      entry("Id", `${loop.id}, at depth ${loop.depth}`),
      entry("Counted by", loop.rule),
      entry("Exit test", loop.shape),
    ),
    card(
      "Answers",
      answersTable(answers, (answer) => (answer.loop ? answersOf(answer.loop) : new Map())),
      h(
        "details",
        {},
        h("summary", {}, "Values"),
        answersTable(
          answers,
          ({ values }) => new Map(values.map((value) => [`%${value.name}`, describeValue(value)])),
        ),
      ),
    ),
    h(
      "div",
      { class: "columns" },
      card("IR", later(listing(source, detail, run, loop))),
      card(
        "History",
        later(pastOf(source, detail, run, loop, Number(parameters.limit ?? commitsAtFirst))),
      ),
    ),
    card("Reduce", reductions(source, answers)),
  ];
}
