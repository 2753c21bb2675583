#!/usr/bin/env python3
"""Plants faults in the native engine, one at a time, to show that the tests find each.

Usage: plant_faults.py BUILD [FILE...]     The sources are edited in place, and put back.
"""

import re
import subprocess
import sys
from pathlib import Path

ENGINE = Path(__file__).parents[2] / "worker/scev"
MODULES = 40_000
# Some faults need a shape that the generator seldom writes.
CASES = [*Path(__file__).parent.glob("*.ll"), *Path(__file__).parents[1].glob("cases/wrong/*.ll")]

# A file, what is right in it, and what is wrong. White space does not count.
FAULTS = [
    ("values/Induction.cpp", "if (induction.isResized)", "if (false)"),
    ("values/Widening.cpp", "(sign == Sign::Signed ? Nsw : Nuw)", "(Nsw | Nuw)"),
    ("values/NoWrap.cpp", "x.noWrap & exact & fits", "x.noWrap & exact & (fits | Nsw)"),
    ("values/Operations.cpp", "if (loop && divisor->", "if (false && loop && divisor->"),
    ("facts/Behaviour.cpp", "interacts |= mayInteract(instruction)",
     "interacts &= mayInteract(instruction)"),
    ("facts/Travel.cpp", "rankOf(high, sign).ule(~up)", "rankOf(high, sign).ule(-up)"),
    ("counts/rules/Ordered.cpp", "last(bounds) - (inclusive ? 0 : 1)", "last(bounds) - 1"),
    ("counts/rules/ClearedBits.cpp", "(test.left.expr != x)", "1"),
    ("counts/rules/Growing.cpp", "(order.sign == Sign::Signed ? Nsw : Nuw)", "(Nsw | Nuw)"),
    ("counts/rules/StripMined.cpp", "APInt::Rounding::UP", "APInt::Rounding::DOWN"),
    ("counts/Exit.h", "isOnlyWayOut() && behaviour().completesIterations", "isOnlyWayOut()"),
    ("counts/Counting.cpp", "/*lazily=*/true", "/*lazily=*/false"),
    ("counts/Combining.cpp", "maximum.isAllOnes() ? multiple & -multiple : multiple", "multiple"),
    ("facts/Guards.cpp", "core.inputs.readEdges(from);", ""),
]


def first_finding(build):
    subprocess.run(["cmake", "--build", build, "--target", "engine-stress"], check=True,
                   stdout=subprocess.DEVNULL)
    for check in CASES, ["--edits", "25"]:
        command = [f"{build}/tests/engine-stress", *check, "--generate", str(MODULES)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as stress:
            line = stress.stdout.readline()
            stress.kill()
        if "@f: " in line:
            return line.strip().partition("@f: ")[2]
    return None


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    missed = 0
    for name, right, wrong in FAULTS:
        if sys.argv[2:] and name not in sys.argv[2:]:
            continue
        path = ENGINE / name
        original = path.read_text()
        pattern = r"\s*".join(map(re.escape, right.split()))
        planted, places = re.subn(pattern, wrong, original)
        assert places == 1, f"{name} has '{right}' {places} times"
        try:
            path.write_text(planted)
            finding = first_finding(sys.argv[1])
        finally:
            path.write_text(original)
        missed += finding is None
        print(f"{name}: {finding or 'MISSED'}"[:160], flush=True)
    sys.exit(missed > 0)


if __name__ == "__main__":
    main()
