#!/usr/bin/env python3
"""Measures what runs add to the disk, how they grow with the corpus, and what the server adds.

Usage: growth.py BUILD FOLDER...
"""

import os
import sys
import tempfile
from pathlib import Path

from timing import Usage, measure, serve, write_copies


def thread_seconds(pid: int) -> float:
    """CPU time of the process, with its threads that have ended but without its children."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def children_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


class Bench:
    def __init__(self, build: Path, folders: list[str], scratch: Path) -> None:
        self.scevtrack = build / "bin/scevtrack"
        self.folders = folders
        self.files = [file for folder in folders for file in Path(folder).rglob("*.bc")]
        self.scratch = scratch

    def run(self, *arguments: str | Path) -> Usage:
        return measure([self.scevtrack, "run", "--commit", "c", "--engine", "llvm", *arguments])

    def storage(self) -> None:
        database = self.scratch / "storage.db"
        sizes = []
        for _ in range(6):
            self.run(*self.folders, "--db", database)
            sizes.append(database.stat().st_size)
        growth = (sizes[-1] - sizes[0]) / (len(sizes) - 1) / len(self.files)
        print(f"A commit that changes nothing adds {growth:.0f} bytes a module")

    def size(self) -> None:
        """Without modules over 1 MiB, whose copies would run side by side and set the peak."""
        files = [file for file in self.files if file.stat().st_size < 1 << 20]
        for numbers in range(2), range(2, 18):
            write_copies(files, self.scratch / "copies", numbers)
            usage = self.run(self.scratch / "copies", "--db", self.scratch / f"{numbers.stop}.db")
            print(f"{numbers.stop * len(files):6} distinct modules: {usage.seconds:5.1f} s, "
                  f"peak {usage.peak_mebibytes} MiB")

    def server_share(self) -> None:
        with serve(self.scevtrack, "--db", self.scratch / "served.db") as server:
            for name, runs in ("first", 1), ("second", 1), ("later", 10):
                own, workers = thread_seconds(server.pid), children_seconds(server.pid)
                for _ in range(runs):
                    self.run(*self.folders, "--server", server.address)
                own = (thread_seconds(server.pid) - own) / runs
                workers = (children_seconds(server.pid) - workers) / runs
                print(f"A {name} run: {own:.3f} s of CPU in the server, {workers:.2f} s in workers")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SCEVTRACK_HOME"] = scratch
        bench = Bench(Path(sys.argv[1]), sys.argv[2:], Path(scratch))
        bench.storage()
        bench.size()
        bench.server_share()


if __name__ == "__main__":
    main()
