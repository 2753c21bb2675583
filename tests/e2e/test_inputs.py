"""Files as users have them."""

import gzip
import os
import tarfile
from pathlib import Path

import pytest

from samples import SUM_C, answers, bitcode, counting_loop, loops, tool, write

TEXT = counting_loop().encode()


def test_saved_forms_give_the_answers_of_a_clean_file(cli):
    binary = bitcode(counting_loop())
    files = {
        "clean.ll": TEXT,
        "clean.bc": binary,
        "no-suffix": binary,
        "bitcode-called.ll": binary,
        "crlf.ll": TEXT.replace(b"\n", b"\r\n"),
        "bom.ll": b"\xef\xbb\xbf" + TEXT,
        "powershell.ll": TEXT.decode().encode("utf-16"),
        "UPPER.LL": TEXT,
        "a folder/deeper/é ü.ll": TEXT,
        "a.ll.gz": gzip.compress(TEXT),
        "A.BC.GZ": gzip.compress(binary),
        "a.bc.zst": tool("zstd", stdin=binary),
    }
    for name, content in files.items():
        write(Path("corpus") / name, content)
    write("corpus/README.md", "not IR")
    write("corpus/._clean.ll", b"\0\5\26\7")
    os.mkfifo("corpus/pipe.ll")
    os.symlink("..", "corpus/a folder/cycle")
    os.symlink("self", "corpus/self")
    modules = cli.modules("corpus", "--values")
    assert list(modules) == sorted(files)
    for name in files:
        assert answers(modules[name]) == answers(modules["clean.ll"]), name
    for content in TEXT, binary, gzip.compress(TEXT):
        piped = cli.modules("-", "--values", stdin=content)["<stdin>"]
        assert answers(piped) == answers(modules["clean.ll"])


def test_paths_are_relative_to_the_deepest_common_folder(cli):
    for name in "top/x/a.ll", "top/y/a.ll", os.fsdecode(b"top/y/latin\xe9.ll"):
        write(name, TEXT)
    assert list(cli.modules("top/x/")) == list(cli.modules("top/x/a.ll")) == ["a.ll"]
    assert list(cli.modules("top/y", "top/x/a.ll", Path("top/x").absolute())) == [
        "x/a.ll", "y/a.ll", "y/latin\\E9.ll"]


@pytest.mark.parametrize("command", [
    "clang-14 -O0 -S -emit-llvm -o sum.ll",
    "clang-14 -O1 -g -c -emit-llvm -o sum.bc",
    "clang-22 -O0 -g -S -emit-llvm -o sum.ll",
    "clang-22 -O1 -c -flto -o sum.o",
    "clang-22 -O1 -c -flto=thin -fsplit-lto-unit -o sum.o",
    "clang-22 -O1 -c -flto -ffat-lto-objects -o sum.o",
    "clang-22 -O1 -c -fembed-bitcode -o sum.o",
    "clang-22 -O1 -c -fembed-bitcode --target=arm64-apple-macos -o sum.o",
])
def test_compiler_output_gives_a_count(cli, command):
    tool(*command.split(), write("sum.c", SUM_C))
    [module] = cli.modules(".").values()
    [loop] = loops(module)
    assert "%1" in loop["exact"]


def test_every_module_of_a_multi_module_file_is_read(cli):
    parts = [write(f"{name}.bc", bitcode(counting_loop(name))) for name in "fg"]
    tool("llvm-cat-22", "-b", *parts, "-o", "both.bc")
    assert [each["name"] for each in cli.modules("both.bc")["both.bc"]["functions"]] == ["f", "g"]


def test_archives_give_a_module_for_each_member(cli):
    write("sum.c", SUM_C)
    tool("clang-22", "-O1", "-c", "sum.c", "-o", "native.o")
    tool("clang-22", "-O1", "-c", "-flto", "sum.c", "-o", "a-member-with-a-long-name.o")
    tool("clang-22", "-O1", "-c", "-fembed-bitcode", "sum.c", "-o", "crate.rcgu.o")
    write("lib.rmeta", "rust")
    os.mkdir("out")
    tool("llvm-ar-22", "qc", "out/lib.a", "native.o", *["a-member-with-a-long-name.o"] * 2)
    tool("llvm-ar-22", "qc", "--format=bsd", "out/libx.rlib", "lib.rmeta", "crate.rcgu.o")
    write("out/z.a.gz", gzip.compress(Path("out/libx.rlib").read_bytes()))

    modules = cli.modules("out")
    assert list(modules) == [
        "lib.a(a-member-with-a-long-name.o)", "lib.a(a-member-with-a-long-name.o#2)",
        "libx.rlib(crate.rcgu.o)", "z.a.gz(crate.rcgu.o)"]
    assert all(len(loops(module)) == 1 for module in modules.values())
    done = cli("run", "out", "--commit", "c")
    assert "4 modules" in done.stdout and "skipped 1 object file" in done.stderr

    with tarfile.open("all.tar.gz", "w:gz") as archive:
        archive.add("out")
    assert len(cli.modules("all.tar.gz")) == 4
    tool("llvm-ar-22", "qc", "--thin", "thin.a", "crate.rcgu.o")
    assert "thin archive" in cli("analyze", "thin.a", status=2).stderr
    assert cli.modules("native.o", status=2)["native.o"]["status"] == "NO_BITCODE"


def from_a_future_llvm(binary):
    """Renames the producer to LLVM 92 and spoils the module's first block."""
    alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

    def char6(text):
        return "".join(f"{alphabet.index(letter):06b}" for letter in reversed(text))

    head = f"{int.from_bytes(binary[:32], 'little'):0256b}"
    assert char6("LLVM22") in head
    head = int(head.replace(char6("LLVM22"), char6("LLVM92")), 2).to_bytes(32, "little")
    return head + binary[32:40] + b"\xff" * 16 + binary[56:]


def test_bad_modules_name_their_cause_and_the_others_finish(cli):
    binary = bitcode(counting_loop())
    invalid = counting_loop().replace("add nuw i8 %i,", "add nuw i8 %i.next,")
    with_debug_info = invalid + ('!llvm.module.flags = !{!0}\n'
                                 '!0 = !{i32 2, !"Debug Info Version", i32 3}\n')
    tool("llvm-ar-22", "qcS", "whole.a", write("m.bc", binary))
    archive = Path("whole.a").read_bytes()
    cases = {
        "empty.ll": (b"", "UNREADABLE", "empty"),
        "blank.bc": (b"\xef\xbb\xbf\r\n", "UNREADABLE", "empty"),
        "zeros.bc": (bytes(100), "UNREADABLE", "binary data"),
        "cut.bc": (binary[:600], "UNREADABLE", "truncated"),
        "cut.ll": (TEXT[:100], "UNREADABLE", "truncated"),
        "cut.bc.gz": (gzip.compress(binary)[:300], "UNREADABLE", "truncated"),
        "altered.ll.gz": (gzip.compress(TEXT, 0).replace(b"%i, 1", b"%i, 2"), "UNREADABLE",
                          "data check"),
        "cut.bc.zst": (tool("zstd", stdin=binary)[:300], "UNREADABLE", "truncated"),
        "cut-member.a": (archive[:500], "UNREADABLE", "truncated"),
        "cut-header.a": (archive[:40], "UNREADABLE", "truncated"),
        "prose.ll": (b"\nDear reader,", "UNREADABLE", "line 2"),
        "invalid.ll": (invalid, "INVALID", "%i.next"),
        "invalid-debug.ll": (with_debug_info, "INVALID", "%i.next"),
        "future.bc": (from_a_future_llvm(binary), "TOO_NEW", "LLVM92"),
    }
    for name, (content, _, _) in cases.items():
        write(Path("in") / name, content)
    write("in/good.ll", TEXT)
    os.symlink("gone.ll", "in/dangling.ll")
    cases["dangling.ll"] = (None, "UNREADABLE", "No such file")

    analysed = cli.modules("in", status=2)
    cli("run", "in", "--commit", "c", status=2)
    for modules in analysed, cli.modules("c", command="show"):
        assert len(loops(modules["good.ll"])) == 1
        for name, (_, status, cause) in cases.items():
            assert modules[name]["status"] == status, modules[name]
            assert cause in modules[name]["error"], name


def test_a_module_over_the_size_limit_is_refused(cli):
    with open("huge.ll", "wb") as file:
        file.write(TEXT)
        file.truncate(2 << 30)
    assert cli.modules("huge.ll", status=2)["huge.ll"]["status"] == "TOO_LARGE"


def test_finding_nothing_is_an_error_and_stores_nothing(cli):
    write("notes.txt", "")
    assert "no modules" in cli("analyze", ".", status=2).stderr
    assert "No such file" in cli("run", "typo", "--commit", "c", status=2).stderr
    assert cli.json("runs")["runs"] == []
