"""Writes each fuzzer's first inputs into a folder of its name. Usage: seeds.py BUILD"""

import gzip
import io
import json
import sqlite3
import subprocess
import sys
import tarfile
from pathlib import Path

BUILD = Path(sys.argv[1])
CASES = sorted((Path(__file__).parents[1] / "cases").glob("*/*.ll"))
sys.path.append(str(BUILD / "python"))


def output(*command, stdin=None):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def answers():
    output(BUILD / "bin/scevtrack", "run", *CASES, "--commit", "all", "--db", "seeds.db")
    rows = sqlite3.connect("seeds.db").execute("SELECT packed FROM answers")
    return [output("zstd", "-d", stdin=packed) for (packed,) in rows]


def archives():
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        archive.add(CASES[0], "a.ll")
    output("ar", "rc", "seed.a", *CASES[:2])
    plain = [tar.getvalue()[:3072], Path("seed.a").read_bytes(), CASES[0].read_bytes()]
    return [*plain, *map(gzip.compress, plain), *(output("zstd", stdin=each) for each in plain)]


def records():
    """An exported run, without the frames round its records."""
    from google.protobuf.internal.decoder import _DecodeVarint
    from google.protobuf.internal.encoder import _VarintBytes
    from scevtrack.v1.api_pb2 import Upload

    scevtrack = BUILD / "bin/scevtrack"
    output(scevtrack, "run", *CASES[:2], "--commit", "two", "--parent", "all", "--db", "seeds.db")
    rest = output(scevtrack, "export", "two", "--db", "seeds.db").partition(b"\n")[2]
    plain = b""
    while rest:
        size, start = _DecodeVarint(rest, 0)
        record = output("zstd", "-d", stdin=Upload.FromString(rest[start:start + size]).content)
        plain += _VarintBytes(len(record)) + record
        rest = rest[start + size:]
    return [plain]


SEEDS = {
    "Answers": answers(),
    "Archives": archives(),
    "CompileCommands": [json.dumps([{"directory": "/", "file": "a.c", **how}]).encode() for how in (
        {"command": "ccache clang -O2 -DA='\"b c\"' -MF a.d -o a.o -c a.c"},
        {"arguments": ["gcc", "-flto", "-Wp,-MD,a.d", "-c", "a.c"]})],
    "Engine": [*(case.read_bytes() for case in CASES),
               *(output(BUILD / "tests/engine-stress", "--print", "--seed", str(seed))
                 for seed in range(100))],
    "Import": records(),
    "Tokens": [b"\xef\xbb\xbflocalhost:1\r\n# note\n[::1]:80 read ci # more\n"],
    "Waivers": [b"# note\r\nexact_lost,max_looser a\\20b.bc f 5c0f1e7a9b3d2c41\nloss a.bc\n"],
}
for name, seeds in SEEDS.items():
    Path(name).mkdir()
    for number, seed in enumerate(seeds):
        Path(name, f"seed-{number}").write_bytes(seed)
