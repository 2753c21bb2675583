// What stands in for a view whose data could not be had.

import { type Child, h } from "../dom";
import { sentence } from "../format";
import { addressOf } from "../route";
import { hasToken, keepToken } from "../server";
import { Refusal, type Source } from "../source";
import { controls, link, prose } from "../widgets";

export function notice(title: string, ...children: Child[]): HTMLElement {
  return h("section", { class: "card notice", role: "status" }, h("h1", {}, title), children);
}

export function noRuns(): HTMLElement {
  return notice(
    "No runs yet",
    prose(
      "Store one with `scevtrack run corpus/ --git`, or with `--commit NAME` outside git. It will show here.",
    ),
  );
}

function signIn(retry: () => void): HTMLElement {
  const input = h("input", {
    type: "password",
    required: true,
    pattern: "[ -~]+",
    autofocus: true,
  });
  const submit = (event: Event) => {
    event.preventDefault();
    keepToken(input.value);
    retry();
  };
  return notice(
    "This server needs a token",
    hasToken() && h("p", { class: "loss" }, "It does not accept the one that this browser has."),
    prose(
      "Whoever runs it can make one with `scevtrack token add NAME --role read`. For your own runs, `scevtrack dashboard` prints a link that signs you in.",
    ),
    h("form", { submit }, controls(h("label", {}, "Token", input), h("button", {}, "Sign in"))),
  );
}

export async function failureView(error: Error, source: Source, retry: () => void): Promise<Child> {
  const status = error instanceof Refusal ? error.status : 0;
  if (status === 401 || status === 403) return signIn(retry);
  if (!source.live)
    return notice(
      "Not in this file",
      prose(error.message),
      link(addressOf(""), "Back to the report"),
    );
  const listed = await source.call("ListRuns", { page_size: 1 }).catch(() => undefined);
  if (listed?.runs.length === 0) return noRuns();
  return notice(
    "Nothing to show",
    prose(sentence(error.message)),
    controls(
      h("button", { type: "button", click: retry }, "Retry"),
      link(addressOf("runs"), "Choose from the runs"),
    ),
  );
}
