// All that a view shows follows from its address: #/VIEW?NAME=VALUE&...

export type Parameters = Record<string, string | undefined>;

export interface Route {
  view: string;
  parameters: Parameters;
}

export function currentRoute(): Route {
  const [, view = "", query = ""] = /^#\/(\w*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export function addressOf(view: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) if (value) query.set(name, value);
  return `#/${view}?${query}`.replace(/\?$/, "");
}

/** The present view with some parameters changed, from its first page. */
export function amended(changes: Parameters): string {
  const { view, parameters } = currentRoute();
  return addressOf(view, { ...parameters, page: undefined, ...changes });
}

/** Writes down what a default or a name stood for, so that the address keeps its meaning. */
export function pin(runs: Parameters, left: AbortSignal): void {
  const { view, parameters } = currentRoute();
  if (!left.aborted) history.replaceState(null, "", addressOf(view, { ...parameters, ...runs }));
}
