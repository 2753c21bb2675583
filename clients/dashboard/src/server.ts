// The server that this page came from, and its token.

import type { Methods } from "schema";
import { Refusal, type Request, type Response, type Source } from "./source";

// Unlike a cookie, this storage is not shared with other ports of the same host.
const tokenKey = "token";

export function keepToken(token: string): void {
  // A line of the token file has a role and a name after it.
  localStorage.setItem(tokenKey, token.trim().split(/\s/)[0] ?? "");
}

export function hasToken(): boolean {
  return Boolean(localStorage.getItem(tokenKey));
}

/** Takes a token out of the address, so that the address is safe to share. */
export function takeTokenFromAddress(): void {
  const token = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (!token) return;
  keepToken(token);
  history.replaceState(null, "", "#/");
}

export class Server implements Source {
  readonly views = ["history", "compare", "precision", "runs"];
  readonly live = true;
  readonly omittedChanges = 0;

  constructor(readonly reach: string) {}

  async call<Name extends keyof Methods>(
    method: Name,
    request: Request<Name>,
  ): Promise<Response<Name>> {
    const headers = new Headers({ "Content-Type": "application/json" });
    if (hasToken()) headers.set("Authorization", `Bearer ${localStorage.getItem(tokenKey)}`);
    const response = await fetch(`api/${method}`, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
    }).catch(() => {
      throw new Refusal(0, "The server does not answer. Start it again, then retry.");
    });
    if (response.ok) return response.json();
    const complaint = await response.json().catch(() => ({ message: response.statusText }));
    throw new Refusal(response.status, complaint.message);
  }
}
