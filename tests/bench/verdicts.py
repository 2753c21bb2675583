#!/usr/bin/env python3
"""Counts each meter's false alarms beside a busy core, and plants slowdowns for it to catch."""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from patched_llvm import PatchedLlvm

PAIRED = "paired"
PLANTED = {"counter": 0.002, "callgrind": 0.002, PAIRED: 0.05}


class Bench:
    def __init__(self, build: Path, folders: list[str], scratch: Path) -> None:
        self.program = str(build / "bin/scevtrack")
        self.folders = folders
        self.env = {**os.environ, "SCEVTRACK_HOME": str(scratch / "home")}
        self.llvm = PatchedLlvm(scratch / "llvm")
        self.call("engine", "add", "patch", "--llvm-config", str(self.llvm.config),
                  "--snapshot", "base").check_returncode()

    def call(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.program, *words], env=self.env, capture_output=True, text=True)

    def ask(self, *words: str) -> Any:
        done = self.call(*words, "--json")
        if done.returncode > 1:
            sys.exit(done.stderr)
        return json.loads(done.stdout)

    def works(self, meter: str) -> bool:
        return (meter == PAIRED
                or self.call("analyze", *self.folders, "--meter", meter).returncode == 0)

    def run(self, engine: str, meter: str) -> str:
        report = self.ask("run", *self.folders, "--commit", "c", "--engine", engine,
                          "--meter", meter, "--jobs", "1")
        return f"#{report['run']['id']}"

    def compare(self, engine: str, meter: str, trials: int, rounds: int = 0) -> list[Any]:
        """Compares `engine` with the base. Against itself, each run is the next one's base."""
        if meter == PAIRED:
            return [self.ask("pair", *self.folders, "--base", "base", "--engine", engine,
                             "--meter", "time", "--jobs", "1", "--rounds", str(rounds))
                    for _ in range(trials)]
        runs = [self.run("base", meter)] + [self.run(engine, meter) for _ in range(trials)]
        return [self.ask("compare", runs[i] if engine == "base" else runs[0], runs[i + 1])
                for i in range(trials)]

    def plant(self, meter: str, share: float) -> None:
        """Scales the waste down from an amount that dwarfs the noise."""
        turns = 50_000
        self.llvm.build(f"SPIN={turns}")
        cost = self.compare("patch", meter, 1, rounds=12)[0]["cost"]
        self.llvm.build(f"SPIN={round(turns * share / (cost['new'] / cost['base'] - 1))}")


def report(title: str, comparisons: list[Any], started: float) -> None:
    costs = [comparison["cost"] for comparison in comparisons]
    changes = sorted(100 * (cost["new"] / cost["base"] - 1) for cost in costs)
    moved = sum(any(part["verdict"] in ("REGRESSED", "IMPROVED")
                    for part in cost["projects"] + cost["modules"]) for cost in costs)
    print(f"{title}: {dict(collections.Counter(cost['verdict'] for cost in costs))}; "
          f"{sum(bool(each['failed_on']) for each in comparisons)} failed the gate; "
          f"{moved} with a project or module that moved; "
          f"{changes[0]:+.3f}% to {changes[-1]:+.3f}%; "
          f"{(time.monotonic() - started) / len(costs):.1f} s each", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--trials", type=int, default=100, help="a tenth as many with a plant")
    parser.add_argument("--rounds", type=int, default=0, help="for an engine paired with itself")
    parser.add_argument("--meters", default=f"counter,counter:task-clock,time,{PAIRED},callgrind")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.build, arguments.folders, Path(scratch))
        neighbour = subprocess.Popen([sys.executable, "-c", "while True: bytearray(1 << 24)"])
        try:
            for meter in arguments.meters.split(","):
                if not bench.works(meter):
                    print(f"{meter}: not available here")
                    continue
                started = time.monotonic()
                report(f"{meter}, itself",
                       bench.compare("base", meter, arguments.trials, arguments.rounds), started)
                if meter in PLANTED:
                    bench.plant(meter, PLANTED[meter])
                    started = time.monotonic()
                    report(f"{meter}, {PLANTED[meter]:.1%} planted",
                           bench.compare("patch", meter, max(arguments.trials // 10, 1)), started)
        finally:
            neighbour.kill()


if __name__ == "__main__":
    main()
