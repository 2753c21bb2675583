#!/usr/bin/env python3
"""Times a tracked commit beside its peers, and measures what it adds to disk and memory.

Usage: service.py BUILD FOLDER...     where BUILD was configured with -DSCEVTRACK_TESTS=ON
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3
OPT = ["opt-22", "-disable-output", "-passes=print<scalar-evolution>",
       "-scalar-evolution-classify-expressions=0"]


def measure(command: list[str], stdin: str = "") -> tuple[float, int]:
    """Wall seconds, and the peak resident KiB of the largest process."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL, text=True)
    assert child.stdin
    child.stdin.write(stdin)
    child.stdin.close()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, command)
    return time.perf_counter() - start, usage.ru_maxrss


class Bench:
    def __init__(self, build: Path, folders: list[str], scratch: Path) -> None:
        self.scevtrack = str(build / "bin/scevtrack")
        self.baseline = str(build / "tests/llvm-baseline")
        self.folders = folders
        self.files = [str(file) for folder in folders for file in Path(folder).rglob("*.bc")]
        self.scratch = scratch
        self.database = scratch / "runs.db"

    def run(self, engine: str, folders: list[str] | None = None) -> tuple[float, int]:
        return measure([self.scevtrack, "run", *(folders or self.folders), "--commit", "c",
                        "--engine", engine, "--db", str(self.database)])

    def on_all_cores(self, command: list[str], files_each: int) -> float:
        cores = len(os.sched_getaffinity(0))
        return measure(["xargs", "-0", f"-P{cores}", f"-n{files_each}", *command],
                       "\0".join(self.files))[0]

    def speed(self, engines: list[str]) -> None:
        times: dict[str, list[float]] = {}
        peaks = dict.fromkeys(engines, 0)
        for _ in range(ROUNDS):
            now = {"one opt a file": self.on_all_cores(OPT, 1),
                   "bare harness": self.on_all_cores([self.baseline], 100)}
            for engine in engines:
                self.database.unlink(missing_ok=True)
                now[f"first run, {engine}"] = self.run(engine)[0]
                now[f"later run, {engine}"], peak = self.run(engine)
                peaks[engine] = max(peaks[engine], peak // 1024)
            for name, seconds in now.items():
                times.setdefault(name, []).append(seconds)
        medians = {name: statistics.median(seconds) for name, seconds in times.items()}
        print(f"{len(self.files)} modules; median wall time of {ROUNDS} interleaved rounds")
        for name, seconds in medians.items():
            print(f"  {name:20}{seconds:7.2f} s  {medians['one opt a file'] / seconds:5.1f} x opt"
                  f"  {medians['bare harness'] / seconds:5.2f} x harness")
        print("Peak MiB of the largest process:", peaks)

    def storage(self, engine: str) -> None:
        self.database.unlink(missing_ok=True)
        self.run(engine)
        before = self.database.stat().st_size
        self.run(engine)
        growth = (self.database.stat().st_size - before) / len(self.files)
        print(f"A commit that changes nothing adds {growth:.0f} bytes a module")

    def totals(self) -> None:
        self.run("llvm")
        ours = json.loads(subprocess.check_output(
            [self.scevtrack, "report", "c@llvm", "--json", "--db", str(self.database)]))["totals"]
        theirs = json.loads(subprocess.check_output([self.baseline, *self.files]))
        del theirs["analysis_seconds"]
        differing = [name for name, total in theirs.items() if ours[name] != total]
        print("Totals of the llvm engine and the harness:", differing or "equal")

    def memory(self, engine: str) -> None:
        """Without modules over 1 MiB, whose copies would run side by side and set the peak."""
        files = [Path(file) for file in self.files if Path(file).stat().st_size < 1 << 20]
        copies = self.scratch / "copies"
        copies.mkdir()
        for copy in range(8):
            for number, file in enumerate(files):
                # Bitcode may be followed by padding, which makes each copy's content distinct.
                padded = file.read_bytes() + bytes([copy, 0, 0, 0])
                (copies / f"{copy}-{number}.bc").write_bytes(padded)
            if copy in (0, 1, 3, 7):
                self.database.unlink(missing_ok=True)
                seconds, peak = self.run(engine, [str(copies)])
                print(f"  {(copy + 1) * len(files):6} distinct modules: {seconds:5.1f} s, "
                      f"peak {peak // 1024} MiB")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    build = Path(sys.argv[1])
    engines = sorted(file.stem for file in (build / "lib/scevtrack/engines").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(build, sys.argv[2:], Path(scratch))
        bench.speed(engines)
        bench.totals()
        bench.storage("llvm")
        bench.memory("llvm")


if __name__ == "__main__":
    main()
