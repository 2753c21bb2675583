#!/usr/bin/env python3
"""Shows how the native engine's time and memory grow on each generator of tests/cases/scale.

Usage: scale.py BUILD
"""

import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

SIZES = [2_000, 20_000, 200_000]
REPEATS = [15, 5, 2]


def measure(build: Path, generator: Path, size: int, repeats: int) -> tuple[float, int]:
    """The least CPU time, and the heap that the first instance held."""
    with tempfile.NamedTemporaryFile(suffix=".ll") as module:
        subprocess.run([sys.executable, generator, str(size)], stdout=module, check=True)
        lines = subprocess.check_output(
            [str(build / "tests/engine-scale"), "native", *[module.name] * repeats]).splitlines()
    return min((float(line.split()[0]), int(line.split()[1])) for line in lines)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(f"Growth over the sizes {SIZES}, on a 256 KiB stack")
    for generator in sorted((Path(__file__).parents[1] / "cases/scale").glob("*.py")):
        costs = [measure(Path(sys.argv[1]), generator, *each) for each in zip(SIZES, REPEATS)]
        time, memory = (" ".join(f"{b[kind] / a[kind]:4.1f}x" for a, b in pairwise(costs))
                        for kind in (0, 1))
        print(f"  {generator.stem:32} time {time} to {costs[-1][0]:5.2f} s"
              f"   memory {memory} to {costs[-1][1] >> 20:4} MiB", flush=True)


if __name__ == "__main__":
    main()
