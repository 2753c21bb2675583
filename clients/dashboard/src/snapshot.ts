// The data of a report in one file. It answers as the server did when the file was written.

import type { Change, Comparison, Methods, Snapshot, SnapshotLoop } from "schema";
import { Refusal, type Request, type Response, type Source } from "./source";

type Handlers = {
  [Name in keyof Methods]?: (request: Request<Name>) => Response<Name> | undefined;
};

function isListed(change: Change, request: Request<"Compare">): boolean {
  const { only = [], project = "", function: name = "" } = request;
  return (
    (only.length === 0 || only.some((verdict) => change.verdicts.includes(verdict))) &&
    (!project ||
      (project === "." ? !change.path.includes("/") : change.path.startsWith(`${project}/`))) &&
    [change.function, change.demangled].some((text = "") => text.includes(name))
  );
}

function pageOf(comparison: Comparison, request: Request<"Compare">): Comparison {
  const listed = comparison.changes.filter((change) => isListed(change, request));
  const start = Number(request.page_token ?? 0);
  const end = start + (request.page_size ?? listed.length);
  return {
    ...comparison,
    changes: listed.slice(start, end),
    total_changes: listed.length,
    next_page_token: end < listed.length ? String(end) : undefined,
  };
}

export class SnapshotFile implements Source {
  readonly views: string[];
  readonly live = false;
  readonly omittedChanges: number;
  private readonly handlers: Handlers;

  constructor(
    private readonly snapshot: Snapshot,
    readonly reach: string,
  ) {
    const { comparison, report, rivals, history } = snapshot;
    this.views = [...(comparison ? ["compare"] : []), "precision", ...(history ? ["history"] : [])];
    this.omittedChanges = comparison ? comparison.total_changes - comparison.changes.length : 0;
    const isOwnBase = (base?: string) => !base || base === `#${comparison?.base?.id}`;
    const isOwnRun = (run?: string) => !run || run === `#${report?.run?.id}`;
    this.handlers = {
      Compare: (request) =>
        comparison && isOwnBase(request.base) && isOwnRun(request.new)
          ? pageOf(comparison, request)
          : undefined,
      GetReport: (request) => (isOwnRun(request.run) ? report : undefined),
      GetRivals: () => rivals,
      GetLoop: (request) => this.find(request.path, request.function, request.loop)?.detail,
      GetHistory: (request) =>
        request.loop
          ? this.find(request.path_prefix, request.function, request.loop)?.history
          : history,
      GetListings: ({ loops = [] }) => ({
        texts: loops.map(
          (loop) => this.find(loop.path, loop.function, `%${loop.header}`)?.listing ?? "",
        ),
      }),
    };
  }

  async call<Name extends keyof Methods>(
    method: Name,
    request: Request<Name>,
  ): Promise<Response<Name>> {
    const handler: Handlers[Name] = this.handlers[method];
    const response = handler?.(request);
    if (response) return response;
    throw new Refusal(
      404,
      "This file does not hold that. Run `scevtrack dashboard` on the database for all of it.",
    );
  }

  private find(path?: string, name?: string, loop?: string): SnapshotLoop | undefined {
    return this.snapshot.loops.find(({ detail }) => {
      const own = detail?.answers[0]?.loop;
      return (
        detail?.path === path &&
        detail?.function === name &&
        (loop === own?.id || loop === `%${own?.header}`)
      );
    });
  }
}
