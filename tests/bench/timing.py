"""What the benchmarks of the service share."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

Words = Sequence[str | Path]


class Usage(NamedTuple):
    seconds: float
    peak_mebibytes: int  # Of the largest process.


def measure(command: Words, stdin: str = "", statuses: Sequence[int] = (0,)) -> Usage:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL, text=True)
    assert child.stdin
    child.stdin.write(stdin)
    child.stdin.close()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in statuses:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Usage(time.perf_counter() - start, usage.ru_maxrss // 1024)


def by_turns(jobs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Median wall seconds. Each round runs all jobs in order, so that drift hits them alike."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def write_copies(files: Sequence[Path], folder: Path, numbers: range) -> None:
    """Bitcode may be followed by padding, which makes each copy's content distinct."""
    for number in numbers:
        (folder / str(number)).mkdir(parents=True)
        for index, file in enumerate(files):
            padded = file.read_bytes() + bytes([number, 0, 0, 0])
            (folder / str(number) / f"{index}.bc").write_bytes(padded)


class Served(NamedTuple):
    pid: int
    address: str
    dashboard: str


@contextmanager
def serve(scevtrack: Path, *options: str | Path) -> Iterator[Served]:
    anywhere = "127.0.0.1:0"
    command: Words = [scevtrack, "serve", "--listen", anywhere, "--http", anywhere, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True) as server:
        assert server.stdout
        try:
            yield Served(server.pid, *(server.stdout.readline().split()[-1] for _ in range(2)))
        finally:
            server.terminate()
