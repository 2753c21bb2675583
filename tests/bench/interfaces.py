#!/usr/bin/env python3
"""Times each feature through each of its interfaces, beside a peer in the same rounds."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from dashboard import Server as Http
from timing import Words, by_turns, measure, serve, write_copies

Jobs = dict[str, Callable[[], object]]
INPUTS = ["small", "corpus", "huge", "tenfold", "other"]
PARTS = ["runs", "reads", "checks", "plugin"]
CORES = len(os.sched_getaffinity(0))
OPT = ["opt-22", "-disable-output"]
COUNTS_ONLY = ["-passes=print<scalar-evolution>", "-scalar-evolution-classify-expressions=0"]


def on_one_core(job: Callable[[str], None], engine: str) -> None:
    """With `--jobs 1` alone, the client and the server work on another core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    job(engine)
    os.sched_setaffinity(0, cores)


class Bench:
    """For one input. The first job of each part is its peer."""

    def __init__(self, build: Path, paths: list[Path], home: Path) -> None:
        self.build = build
        self.program = build / "bin/scevtrack"
        self.paths = paths
        self.files = [file for path in paths
                      for file in (sorted(path.rglob("*.bc")) if path.is_dir() else [path])]
        self.home = home
        os.environ["SCEVTRACK_HOME"] = str(home)

    def cli(self, *words: str | Path) -> None:
        measure([self.program, *words], statuses=(0, 1))

    def json(self, *words: str) -> dict[str, list[dict[str, str]]]:
        result: dict[str, list[dict[str, str]]] = json.loads(
            subprocess.check_output([self.program, *words, "--json"]))
        return result

    def on_all_cores(self, command: Words, files_each: int, files: list[Path]) -> None:
        measure(["xargs", "-0", f"-P{CORES}", f"-n{files_each}", *command],
                "\0".join(map(str, files)))

    def harness(self) -> None:
        each = min(100, -(-len(self.files) // (4 * CORES)))
        self.on_all_cores([self.build / "tests/llvm-baseline"], each, self.files)

    def run(self, engine: str, *options: str) -> None:
        self.cli("run", *self.paths, "--commit", engine, "--engine", engine, *options)

    def first_run(self, engine: str, *options: str) -> None:
        homes = len(list(self.home.glob("new-*")))
        os.environ["SCEVTRACK_HOME"] = str(self.home / f"new-{homes}")
        self.run(engine, *options)

    def runs(self) -> Iterator[Jobs]:
        jobs: Jobs = {"bare harness": self.harness}
        if len(self.files) < 5000:
            jobs["one opt a file, counts only"] = partial(
                self.on_all_cores, [*OPT, *COUNTS_ONLY], 1, self.files)
        jobs["first run, native, one job"] = partial(self.first_run, "native", "--jobs", "1")
        jobs["first run, native, one core"] = partial(on_one_core, self.first_run, "native")
        for engine in "native", "llvm":
            jobs[f"first run, {engine}"] = partial(self.first_run, engine)
            for which in "second", "third":
                jobs[f"{which} run, {engine}"] = partial(self.run, engine)
            jobs[f"later run, {engine}, one job"] = partial(self.run, engine, "--jobs", "1")
            jobs[f"analyze, {engine}"] = partial(
                self.cli, "analyze", *self.paths, "--engine", engine)
        yield jobs
        os.environ["SCEVTRACK_HOME"] = str(self.home)

    def reads(self) -> Iterator[Jobs]:
        import scevtrack
        for engine in "llvm", "native":
            self.run(engine)
        scratch = self.home / "output"
        commands: dict[str, Words] = {
            "compare": ["compare", "llvm", "native"],
            "compare --markdown": ["compare", "llvm", "native", "--markdown"],
            "compare --csv": ["compare", "llvm", "native", "--csv"],
            "compare --json": ["compare", "llvm", "native", "--json"],
            "compare --html": ["compare", "llvm", "native", "--html", scratch],
            "report": ["report", "native"],
            "report --html": ["report", "native", "--html", scratch],
            "history": ["history"],
            "show": ["show", "native"],
            "show --values --json": ["show", "native", "--values", "--json"],
            "export, csv": ["export", "native", "--format", "csv"],
            "export, lnt": ["export", "native", "--format", "lnt"],
            "export": ["export", "native", "-o", scratch],
            "import": ["import", scratch, "--db", self.home / "imports.db"],
        }
        jobs: Jobs = {"bare harness": self.harness}
        jobs |= {name: partial(self.cli, *words) for name, words in commands.items()}
        with serve(self.program) as server, scevtrack.Client(server.address) as client:
            http = Http(server.dashboard, client.metadata[0][1].split()[-1])
            modules = {str(file).lstrip("/"): file for file in self.files}
            for name in "compare", "report", "history":
                jobs[f"{name} --server"] = partial(self.cli, *commands[name],
                                                   "--server", server.address)
            yield jobs | {
                "compare, Python": partial(client.compare, "llvm", "native"),
                "report, Python": partial(client.report, "native"),
                "history, Python": client.history,
                "compare, HTTP": partial(http.call, "Compare", {"base": "llvm", "new": "native"}),
                "report, HTTP": partial(http.call, "GetReport", {"run": "native", "clusters": 3}),
                "history, HTTP": partial(http.call, "GetHistory", {}),
            }
            yield {
                "bare harness": self.harness,
                "run --server": partial(self.run, "native", "--server", server.address),
                "run, Python": partial(client.run, modules, scevtrack.RunLabels(commit="python"),
                                       scevtrack.Options(engine="native")),
            }

    def checks(self) -> Iterator[Jobs]:
        self.run("native")
        jobs: Jobs = {"bare harness": self.harness,
                      "check": partial(self.cli, "check", *self.paths)}
        for example in self.json("report", "native").get("clusters", [])[:1]:
            jobs["reduce"] = partial(self.cli, "reduce", "native", example["path"],
                                     "--function", example["function"])
        yield jobs

    def plugin(self) -> Iterator[Jobs]:
        """On a sample, as LLVM takes minutes to print the corpus."""
        sample = [file for file in self.files[::len(self.files) // 50 + 1]
                  if file.stat().st_size < 1 << 20]
        if not sample:
            return
        ours = [f"-load-pass-plugin={self.build}/lib/scevtrack-opt.so", "-passes=print<scevtrack>"]
        yield {name: partial(self.on_all_cores, [*OPT, *options], 1, sample) for name, options in {
            "opt, print<scalar-evolution>": ["-passes=print<scalar-evolution>"],
            "opt, print<scevtrack>": ours}.items()}
        subprocess.run([self.build / "tests/bench-forgetting", *self.files], check=True)


def make_input(name: str, corpus: Path, other: Path, scratch: Path) -> list[Path]:
    stages = [corpus / "early", corpus / "late"]
    if name == "small":
        return [corpus / "late/zlib/adler32.c.bc"]
    if name == "huge":
        subprocess.run(["llvm-link-22", *corpus.glob("late/postgres/postgres_*.bc"),
                        "-o", scratch / "postgres.bc"], check=True)
        return [scratch / "postgres.bc"]
    if name == "tenfold":
        files = [file for stage in stages for file in stage.rglob("*.bc")]
        write_copies(files, scratch / "copies", range(10))
        return [scratch / "copies"]
    return stages if name == "corpus" else [other / "early", other / "late"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("corpus", type=Path, help="from make-corpus.sh")
    parser.add_argument("other", type=Path, help="the same, of programs that nothing was tuned to")
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=INPUTS)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3, help="ten times as many for `small`")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.build / "python"))
    for name in arguments.inputs:
        scratch = Path(tempfile.mkdtemp())
        try:
            paths = make_input(name, arguments.corpus, arguments.other, scratch)
            bench = Bench(arguments.build.resolve(), paths, scratch)
            for part in arguments.parts:
                print(f"{name}, {len(bench.files)} modules: {part}", flush=True)
                for jobs in getattr(bench, part)():
                    times = by_turns(jobs, arguments.rounds * (10 if name == "small" else 1))
                    peer = next(iter(times.values()))
                    for job, seconds in times.items():
                        print(f"  {job:32}{seconds:9.3f} s {peer / seconds:8.2f} x", flush=True)
        finally:
            shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
