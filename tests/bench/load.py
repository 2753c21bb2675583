#!/usr/bin/env python3
"""Has many clients submit runs and ask about them at once, and watches the server's memory.

Usage: load.py BUILD FOLDER [CLIENTS [SECONDS]]     by default 50 clients for 60 seconds
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def resident_mebibytes(pid: int, field: str = "VmRSS") -> int:
    status = Path(f"/proc/{pid}/status").read_text().split()
    return int(status[status.index(field + ":") + 1]) // 1024


def be_client(scevtrack: str, address: str, folder: str, name: int, deadline: float) -> int:
    """Returns the number of commands, all of which succeeded."""
    commands = 0
    while time.monotonic() < deadline:
        commit, parent = f"{name}-{commands + 5}", f"{name}-{commands}"
        for words in (["run", folder, "--commit", commit, "--parent", parent], ["report", commit],
                      ["compare", parent if commands else commit, commit, "--fail-on", "never"],
                      ["history", commit], ["runs", "--limit", "20"]):
            subprocess.run([scevtrack, *words, "--server", address], check=True,
                           stdout=subprocess.DEVNULL)
            commands += 1
    return commands


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    scevtrack = f"{sys.argv[1]}/bin/scevtrack"
    clients, seconds = map(int, [*sys.argv[3:], *["50", "60"][len(sys.argv) - 3:]])
    with tempfile.TemporaryDirectory() as home, ThreadPoolExecutor(clients) as pool:
        os.environ["SCEVTRACK_HOME"] = home
        server = subprocess.Popen([scevtrack, "serve", "--listen", "127.0.0.1:0", "--http", "off"],
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        try:
            assert server.stdout
            address = server.stdout.readline().split()[-1]
            deadline = time.monotonic() + seconds
            work = [pool.submit(be_client, scevtrack, address, sys.argv[2], name, deadline)
                    for name in range(clients)]
            for _ in range(6):
                time.sleep(seconds / 6)
                print(f"{resident_mebibytes(server.pid)} MiB", end="  ", flush=True)
            commands = sum(each.result() for each in work)
            print(f"\n{clients} clients: {commands} commands, a fifth of them runs, without an "
                  f"error; the server peaked at {resident_mebibytes(server.pid, 'VmHWM')} MiB")
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
