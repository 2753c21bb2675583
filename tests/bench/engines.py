#!/usr/bin/env python3
"""Holds the native engine against LLVM's, for precision and for speed, on the same modules."""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
ENGINES = ["llvm", "native"]
KINDS = ["exact", "predicated", "maximum", "recurrence"]


def functions(command: list[str]) -> Iterator[tuple[str, Json]]:
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as child:
        assert child.stdout
        for module in map(json.loads, child.stdout):
            for function in module["functions"]:
                yield module["path"], function


def judge(theirs: Json, ours: Json) -> Iterator[tuple[str, bool, bool, str]]:
    """For each answer: its kind, whether LLVM has it, whether ours is as good, and both."""
    for a, b in zip(theirs["loops"], ours["loops"], strict=True):
        where = f"%{a['header']}"
        yield ("exact", "exact" in a, "exact" in b,
               f"{where}: {a.get('exact')} / {b.get('reason')}")
        yield ("predicated", "predicated" in a,
               "predicated" in b or ("exact" in b and "predicated" in a),
               f"{where}: {a.get('predicated')} / {b.get('reason')}")
        old, new = a.get("constant_max"), b.get("constant_max")
        yield ("maximum", old is not None, new is not None and int(new) <= int(old or new),
               f"{where}: {old} / {new}")
    for a, b in zip(theirs["values"], ours["values"], strict=True):
        old, new = a["expression"], b["expression"]
        yield "recurrence", old[0] == "{", new[0] == "{", f"%{a['name']}: {old} / {new}"


def precision(analyze: list[str], listed: list[str]) -> None:
    tally: Counter[tuple[str, bool, bool]] = Counter()
    sides = [functions([*analyze, "--values", "--engine", engine]) for engine in ENGINES]
    for (path, theirs), (_, ours) in zip(*sides, strict=True):
        for kind, had, has, text in judge(theirs, ours):
            tally[kind, had, has] += 1
            if kind in listed and had and not has:
                print(kind, path, theirs["name"], text)
    for kind in KINDS:
        kept, lost = tally[kind, True, True], tally[kind, True, False]
        print(f"{kind:11} LLVM has {kept + lost:6}; native keeps {kept / (kept + lost or 1):7.2%}, "
              f"loses {lost}, adds {tally[kind, False, True]}")


def speed(scevtrack: str, inputs: list[str], rounds: int) -> None:
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as scratch:
        database = ["--db", f"{scratch}/runs.db"]
        for engine in ENGINES * rounds:
            subprocess.run([scevtrack, "run", *inputs, "--commit", engine, "--engine", engine,
                            *database], stdout=subprocess.DEVNULL)
            report = json.loads(subprocess.check_output(
                [scevtrack, "report", engine, "--depth", "2", "--json", *database]))
            for project in [*report["projects"], {"name": "all", "totals": report["totals"]}]:
                seconds[project["name"]][engine].append(project["totals"]["analysis_seconds"])
    print(f"Standard query set, median CPU time of {rounds} interleaved rounds")
    for name, times in seconds.items():
        theirs, ours = (statistics.median(times[engine]) for engine in ENGINES)
        if ours > 0:
            print(f"  {name:20} llvm {1000 * theirs:7.1f} ms  native {1000 * ours:6.1f} ms"
                  f"  {theirs / ours:4.1f} x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--list", choices=KINDS, action="append", default=[],
                        help="print what the native engine loses")
    parser.add_argument("--rounds", type=int, default=3, help="of timing; 0 for none")
    arguments = parser.parse_args()
    scevtrack = str(arguments.build / "bin/scevtrack")
    inputs = [*arguments.paths, "--passes", ""]
    precision([scevtrack, "analyze", *inputs], arguments.list)
    if arguments.rounds:
        speed(scevtrack, inputs, arguments.rounds)


if __name__ == "__main__":
    main()
