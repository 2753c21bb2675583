#!/usr/bin/env python3
"""Times the calls behind the dashboard's views, over HTTP.

Usage: dashboard.py BUILD FOLDER...

Two servers, with 100 and with 1,000 commits of the corpus, are asked by turns. The commits are
copies of two real runs of the engine llvm: every tenth has lost the counts that LLVM finds by
simulation. Each round asks about another commit, so only "Compare, filtered" finds its comparison
in memory, as it would for a reader.
"""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

ROUNDS = 9
NO_SIMULATION = "--llvm-option=-scalar-evolution-max-iterations=0"
TRIPLING = """define void @f{}() {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %next = mul i32 %i, 3
  %more = icmp ne i32 %i, 81
  br i1 %more, label %loop, label %exit
exit:
  ret void
}}
"""
Json = dict[str, Any]


class Server:
    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(self, method: str, request: Json) -> tuple[float, Json]:
        """Milliseconds until the last byte, and the response."""
        start = time.perf_counter()
        with self.opener.open(urllib.request.Request(
                f"{self.url}api/{method}", json.dumps(request).encode(), self.headers)) as response:
            body = response.read()
        return 1000 * (time.perf_counter() - start), json.loads(body)


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.program = build / "bin/scevtrack"
        self.scratch = scratch

    def run(self, database: Path, folders: list[str], *options: str) -> None:
        subprocess.run([self.program, "run", *folders, "--db", database, *options], check=True,
                       stdout=subprocess.DEVNULL)

    @contextmanager
    def serve(self, database: Path) -> Iterator[Server]:
        command = [str(self.program), "dashboard", "--db", str(database), "--no-browser",
                   "--http", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            try:
                yield Server(*process.stdout.readline().split()[-1].split("#token="))
            finally:
                process.terminate()

    def multiply(self, seed: Path, commits: int) -> Path:
        """Of the seed's runs, #1 and #2 are copied and then dropped, and #3 is the native one."""
        database = self.scratch / f"{commits}.db"
        with closing(sqlite3.connect(seed)) as source, closing(sqlite3.connect(database)) as copy:
            source.backup(copy)
            for i in range(commits):
                copy.executescript(f"""
                    CREATE TEMP TABLE run AS SELECT * FROM runs WHERE id = 1;
                    UPDATE run SET id = {i + 4}, commit_name = 'c{i}', parent = 'c{i - 1}';
                    CREATE TEMP TABLE result AS
                        SELECT * FROM results WHERE run_id = {2 if i % 10 == 5 else 1};
                    UPDATE result SET run_id = {i + 4};
                    INSERT INTO runs SELECT * FROM run;
                    INSERT INTO results SELECT * FROM result;
                    INSERT INTO ancestry VALUES ('c{i}', 0, 'c{i - 1}');
                    DROP TABLE run;
                    DROP TABLE result;""")
            copy.executescript(
                "DELETE FROM results WHERE run_id < 3; DELETE FROM runs WHERE id < 3")
        # A real run stores its step as it completes. This does that for the copies.
        with self.serve(database) as server:
            server.call("GetHistory", {"limit": commits})
        return database

    def history(self, folders: list[str]) -> None:
        seed = self.scratch / "seed.db"
        self.run(seed, folders, "--commit", "a", "--engine", "llvm")
        self.run(seed, folders, "--commit", "b", "--engine", "llvm", NO_SIMULATION)
        self.run(seed, folders, "--commit", "native", "--engine", "native")
        few, many = self.multiply(seed, 100), self.multiply(seed, 1000)
        with self.serve(few) as server:
            change = server.call("Compare", {"new": "c95"})[1]["changes"][0]
        times: dict[str, dict[int, list[float]]] = {}
        with self.serve(few) as small, self.serve(many) as large:
            for turn in range(ROUNDS):
                for commits, server in (100, small), (1000, large):
                    for name, (method, request) in calls(commits - 5 - 10 * turn, change).items():
                        taken = server.call(method, request)[0]
                        times.setdefault(name, {}).setdefault(commits, []).append(taken)
        print(f"{'ms':32}{'100':>8}{'1,000':>8}{'ratio':>8}{'slowest':>9}")
        for name, by_size in times.items():
            before, after = statistics.median(by_size[100]), statistics.median(by_size[1000])
            print(f"{name:32}{before:8.1f}{after:8.1f}{after / before:8.2f}"
                  f"{max(by_size[1000]):9.1f}")

    def changed_loops(self, modules: int) -> None:
        folder = self.scratch / f"{modules}-modules"
        folder.mkdir()
        for module in range(modules):
            (folder / f"{module}.ll").write_text(
                "".join(TRIPLING.format(i) for i in range(100_000 // modules)))
        database = folder.with_suffix(".db")
        self.run(database, [str(folder)], "--commit", "a", "--engine", "llvm")
        self.run(database, [str(folder)], "--commit", "b", "--engine", "llvm", NO_SIMULATION)
        with self.serve(database) as server:
            request = {"base": "a", "new": "b", "page_size": 50}
            first, page = server.call("Compare", request)
            pages = [server.call("Compare", {**request, "page_token": str(start)})[0]
                     for start in range(50, 100_000, 11_000)]
            filtered = server.call("Compare", {**request, "function": "f99"})[0]
        print(f"{page['total_changes']:,} changed loops in {modules} modules: "
              f"first page {first:.0f} ms, later pages {statistics.median(pages):.0f} ms, "
              f"by function {filtered:.0f} ms")


def calls(commit: int, change: Json) -> dict[str, tuple[str, Json]]:
    """As the views make them, about a commit that lost counts."""
    run, base = f"c{commit}", f"c{commit - 1}"
    place = {"path": change["path"], "function": change["function"]}
    loop = change["new"]
    page = {"page_size": 50, "max_values": 3, "max_module_costs": 10}
    return {
        "History": ("GetHistory", {"limit": 100}),
        "History of a project": ("GetHistory", {"limit": 100,
                                                "project": os.path.dirname(change["path"])}),
        "Compare with the baseline": ("Compare", {**page, "new": run}),
        "Compare, filtered": ("Compare", {**page, "new": run, "only": ["exact_lost"]}),
        "Compare two engines": ("Compare", {**page, "base": run, "new": "native"}),
        "Loop: answers": ("GetLoop", {"run": run, "base": base, **place, "loop": loop["id"]}),
        "Loop: IR": ("GetListings", {"run": run, "loops": [{**place, "header": loop["header"]}]}),
        "Loop: history": ("GetHistory", {"path_prefix": change["path"], "loop": loop["id"],
                                         "function": change["function"], "limit": 100}),
        "Precision: report": ("GetReport", {"run": run, "clusters": 3}),
        "Precision: engines and check": ("GetRivals", {"run": run}),
        "Runs": ("ListRuns", {"page_size": 50}),
    }


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(sys.argv[1]), Path(scratch))
        bench.history(sys.argv[2:])
        for modules in 100, 1:
            bench.changed_loops(modules)


if __name__ == "__main__":
    main()
