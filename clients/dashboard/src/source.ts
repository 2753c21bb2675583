// Where the views get their data.

import type { Methods, Point } from "schema";

export type Request<Name extends keyof Methods> = Methods[Name]["request"];
export type Response<Name extends keyof Methods> = Methods[Name]["response"];

export interface Source {
  /** The views that it has data for. The first is the default. */
  readonly views: readonly string[];
  /** False for a file, which holds the answers to just one set of requests. */
  readonly live: boolean;
  /** The options that a command needs to reach the same runs. */
  readonly reach: string;
  /** The changes of its comparison that it cannot list. */
  readonly omittedChanges: number;

  call<Name extends keyof Methods>(method: Name, request: Request<Name>): Promise<Response<Name>>;
}

/** A call that failed. The status is HTTP's, or 0 if there was no answer. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The end of the history, which unlike the latest run is always complete. */
export async function latestPoint(source: Source): Promise<Point | undefined> {
  if (!source.live) return undefined;
  return source.call("GetHistory", { limit: 1 }).then(
    ({ points }) => points[0],
    () => undefined,
  );
}
