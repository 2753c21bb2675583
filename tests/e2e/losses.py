"""Runs in which LLVM loses a count, some with names that would be code if they were not escaped."""

from samples import TRIPLING, write

NO_SIMULATION = "--llvm-option=-scalar-evolution-max-iterations=0"

HOSTILE_NAMES = [
    "<img src=x onerror=alert(1)>",
    "</script></details><iframe><!--",
    "\n\n# [link](x) `code` **bold** | @team\r\n```",
    "=SUM(1,2);\"@A1",
    "+1",
    "'); DROP TABLE runs; -- $(touch made) \\41",
    "\x1b[2J\x1b]0;title\x07\x9b1m\u202e",
]


def tripling(name):
    quoted = "".join(f"\\{byte:02X}" for byte in name.encode())
    return TRIPLING.replace("@tripling", f'@"{quoted}"')


def store_loss(cli, base="a", new="b", *options):
    """Runs corpus/ twice. Each `tripling` loop loses its count."""
    cli("run", "corpus", f"--commit={base}", "--engine", "llvm", *options)
    cli("run", "corpus", f"--commit={new}", f"--parent={base}", "--engine", "llvm", NO_SIMULATION,
        *options)


def store_hostile_runs(cli):
    """Each name is a function's, a file's and a folder's, and all are in the runs' labels."""
    for name in HOSTILE_NAMES:
        file = name.replace("/", "")
        write(f"corpus/{file}/{file}.ll", tripling(name))
    label = "".join(HOSTILE_NAMES)
    store_loss(cli, label, label + "2", f"--branch={label}", f"--corpus={label}")
