"""Abridged copies, shared modules and remembered digests must change no answer."""

import os
import shutil
import sqlite3
import time
from pathlib import Path

import pytest

from samples import CASES, answers, bitcode, counting_loop, tool, write

PROGRAM = """
static const char table[] = "0123456789";
static int hidden[64];
int unused[1000];
static __attribute__((noinline)) int helper(int x) { return x * 3; }
int straight(int x) { return unused[x]; }
int loops(int n) {
  int s = 0;
  for (int i = 0; i < n; ++i)
    for (int j = i; j < 10; ++j)
      s += table[j] + hidden[i] + helper(j);
  return s;
}
"""

# Landing pads, and unnamed values that stand after code that no loop needs.
THROWING = """
struct Guard { ~Guard(); };
void work(int), report(const char *);
int f(int n, int *p) {
  Guard guard;
  if (!p) { report("null"); return -1; }
  report("begin");
  for (int i = 0; i < n; ++i) try { work(p[i]); } catch (int) { report("int"); return i; }
  report("end");
  return 0;
}
"""

# LLVM trusts `nsw` here because of the division, which nothing in the loop uses.
TELLING_DIVISION = counting_loop(bound="%end").replace(
    "  br label %loop", "  %end = add nsw i8 %n, 1\n  %ratio = udiv i8 7, %end\n  br label %loop")

# The slot escapes only after the loop.
ESCAPING_SLOT = """declare void @use(ptr)
""" + counting_loop().replace("%loaded = load i8, ptr %p", "%slot = alloca i8").replace(
    "  %more", "  store i8 %i, ptr %slot\n  %back = load i8, ptr %slot\n  %more").replace(
    "  ret void", "  call void @use(ptr %slot)\n  ret void")

# A way into the loop that never runs, and uses a value from after it.
DEAD_ENTRY = counting_loop().replace("[ 0, %entry ]", "[ 0, %entry ], [ %late, %dead ]").replace(
    "  ret void", "  br label %last\nlast:\n  %late = phi i8 [ %n, %exit ]\n  ret void\n"
    "dead:\n  br label %loop")


def copies(cli):
    return [file for file in cli.home.glob("cache/*") if not file.name.startswith("digests-")]


def run(cli, commit, *options):
    cli("run", "in", "--commit", commit, "--meter", "time", *options)
    return answers(cli.modules(commit, "--values", command="show"))


@pytest.mark.parametrize("engine", ["native", "llvm"])
def test_abridged_copies_give_the_same_answers(cli, request, engine):
    for number, folder in enumerate([CASES, *request.config.getoption("--inputs")]):
        shutil.copytree(folder, f"in/{number}", ignore=shutil.ignore_patterns("*.py"))
    for level in "-O0", "-O1":
        tool("clang-22", level, "-g", "-c", "-emit-llvm", write("a.c", PROGRAM), f"-oin/{level}.bc")
    for target in "x86_64-linux-gnu", "x86_64-windows-msvc":
        tool("clang-22", "-O1", "-c", "-emit-llvm", f"--target={target}", write("a.cpp", THROWING),
             f"-oin/-{target}.bc")
    write("in/-division.ll", TELLING_DIVISION)
    write("in/-dead.ll", DEAD_ENTRY)
    write("in/-slot.ll", ESCAPING_SLOT)
    first = run(cli, "first", "--engine", engine)
    assert not copies(cli)
    assert run(cli, "second", "--engine", engine) == first
    assert run(cli, "third", "--engine", engine) == first

    # So the copies were used, where there is debug info too.
    with sqlite3.connect(cli.home / "scevtrack.db") as database:
        database.execute("UPDATE modules SET content = x'00' WHERE id IN (SELECT module_id FROM "
                         "results JOIN paths ON paths.id = path_id WHERE path GLOB '[-0]*')")
    assert run(cli, "fourth", "--engine", engine) == first
    assert all(module["status"] == "OK" for path, module in first.items() if path[0] == "-")
    assert first["-O1.bc"]["functions"][0]["loops"][0]["line"] == 9


def test_a_damaged_copy_is_made_again(cli):
    write("in/a.ll", counting_loop())
    first = run(cli, "first")
    run(cli, "second")
    [copy] = copies(cli)
    whole = copy.read_bytes()
    write(copy, whole[:-8])
    assert run(cli, "third") == first and copy.read_bytes() == whole


def test_threads_that_share_a_module_give_the_same_answers_and_verify_it(cli):
    text = "".join(counting_loop(f"f{i}", str(i % 100)) for i in range(16_000))
    assert write("large.bc", bitcode(text)).stat().st_size > 2 << 20
    options = ["large.bc", "--values", "--meter", "time", "--jobs"]
    assert answers(cli.modules(*options, "2")) == answers(cli.modules(*options, "1"))

    invalid = text + "define void @bad() {\n %x = add i8 %x, 1\n ret void\n}"
    write("large.bc", tool("llvm-as-22", "-disable-verify", stdin=invalid.encode()))
    assert cli.modules(*options, "2", status=2)["large.bc"]["status"] == "INVALID"


def test_a_file_is_read_again_whenever_it_may_have_changed(cli):
    if tool("stat", "-fc%T", ".").split()[0] not in (b"ext2/ext3", b"xfs", b"btrfs"):
        pytest.skip("no digests are remembered on this file system")

    def counts(*options):
        cli("run", "in", "--commit", "c", *options)
        return [module["functions"][0]["loops"][0]["constant_max"]
                for module in cli.modules("c", *options, command="show").values()]

    for path, bound in ("in/a.ll", 3), ("in/b.ll", 4), ("in/c/x.ll", 5), ("spare/x.ll", 6):
        write(path, counting_loop(bound=bound))
    assert counts() == ["2", "3", "4"] and not list(cli.home.glob("cache/digests-*"))
    time.sleep(3)
    assert counts() == ["2", "3", "4"] and list(cli.home.glob("cache/digests-*"))
    assert counts("--db", "empty.db") == ["2", "3", "4"]

    before = Path("in/a.ll").stat()
    write("in/a.ll", counting_loop(bound=9))
    os.utime("in/a.ll", ns=(before.st_atime_ns, before.st_mtime_ns))
    os.rename("in/c", "gone")
    os.rename("spare", "in/c")
    assert counts() == ["8", "3", "5"]


def test_a_loop_is_listed_from_its_function_alone(cli):
    endless = counting_loop("wanted").replace("icmp ult i8 %i.next, %n", "load i1, ptr %p")
    write("in/a.bc", bitcode(counting_loop("first") + endless + counting_loop("last")))
    run(cli, "c")
    cli("report", "c", "--html", "report.html")
    assert "%more = load i1, ptr %p" in Path("report.html").read_text()
