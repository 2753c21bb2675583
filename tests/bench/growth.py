#!/usr/bin/env python3
"""Measures what runs add to the disk, how they grow with the corpus, and what the server adds.

Usage: growth.py BUILD FOLDER...
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from dashboard import Server as Http
from timing import Usage, measure, serve, write_copies


def cpu_seconds(pid: int) -> list[float]:
    """Of the process, and of its children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return [(int(fields[at]) + int(fields[at + 1])) / os.sysconf("SC_CLK_TCK") for at in (11, 13)]


class Bench:
    def __init__(self, build: Path, folders: list[str], scratch: Path) -> None:
        self.scevtrack = build / "bin/scevtrack"
        self.folders = folders
        self.files = [file for folder in folders for file in Path(folder).rglob("*.bc")]
        self.scratch = scratch

    def run(self, *arguments: str | Path, engine: str = "llvm") -> Usage:
        return measure([self.scevtrack, "run", "--commit", "c", "--engine", engine, *arguments])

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

    def server_share(self, engine: str) -> None:
        import scevtrack
        os.environ["SCEVTRACK_HOME"] = str(self.scratch / engine)  # With an empty cache.
        with (serve(self.scevtrack) as server,
              scevtrack.Client(server.address) as client):
            http = Http(server.dashboard, client.metadata[0][1].split()[-1])

            def totals() -> list[float]:
                time.sleep(1)  # A worker's time counts once the server has reaped it.
                return [http.call("GetActivity", {})[1]["write_seconds"], *cpu_seconds(server.pid)]

            # A run of a corpus with a new name reads whole modules, as one of a new build does.
            for name, runs in ("first", 1), ("second", 1), ("later", 10), ("new build's", 5):
                before = totals()
                for number in range(runs):
                    corpus = ["--corpus", str(number)] if name == "new build's" else []
                    self.run(*self.folders, *corpus, "--server", server.address, engine=engine)
                serial, own, workers = ((new - old) / runs for old, new in zip(before, totals()))
                print(f"A {name} run, {engine}: {workers:.2f} s in workers; {own:.3f} s in the "
                      f"server, {serial:.3f} s of it serial; {workers / serial:.0f} cores")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.path.append(f"{sys.argv[1]}/python")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SCEVTRACK_HOME"] = scratch
        bench = Bench(Path(sys.argv[1]), sys.argv[2:], Path(scratch))
        bench.storage()
        bench.size()
        for engine in "llvm", "native":
            bench.server_share(engine)


if __name__ == "__main__":
    main()
