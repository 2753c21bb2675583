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
