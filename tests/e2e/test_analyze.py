import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from samples import (CASES, SUM_C, answers, bitcode, counting_loop, loops, scale_case, tool,
                     without, write)

ENGINES = ["llvm", "native"]
SPELLING = {"analysis_seconds", "path", "name", "header", "block", "loop", "blame", "exact",
            "symbolic_max", "expression", "count", "conditions"}


def test_json_has_the_documented_shape(cli):
    module = cli.modules(write("sum.ll", counting_loop()), "--values", "--engine", "llvm")["sum.ll"]
    assert module["status"] == "OK" and "error" not in module
    assert module["analysis_seconds"] > 0
    [loop] = loops(module)
    assert loop["header"] == "loop"
    assert loop["exact"] == loop["symbolic_max"] == "(-1 + (1 umax %n))"
    assert loop["constant_max"] == "254"
    assert loop["trip_multiple"] == 1
    assert "reason" not in loop
    # Stored runs depend on these: a change needs a new hash scheme.
    assert (loop["id"], loop["exact_hash"]) == ("f8bc9bccde000000", "56043db077715eef")
    value = module["functions"][0]["values"][0]
    assert (value["name"], value["expression"]) == ("i", "{0,+,1}<nuw><%loop>")
    assert (value["unsigned_range"], value["signed_range"]) == ("[0,-1)", "[0,-1)")
    assert not cli.home.exists()


def test_unknown_counts_have_reasons_exits_and_predicates(cli):
    write("a.c", """
        int next(void);
        void scan(char *s) { while (*s) ++s; }
        void drain(int n) { for (int i = 0; i < n; ++i) { if (next()) return; next(); } }
        void narrow(volatile int *p, unsigned n) { for (unsigned char i = 0; i < n; ++i) *p = 0; }
        """)
    tool("clang-22", "-O1", "-std=c99", "-c", "-emit-llvm", "a.c")
    drain, narrow = loops(cli.modules("a.bc", "--engine", "llvm")["a.bc"])[-2:]
    assert "exact" not in drain and drain["reason"] == "call"
    assert sorted("exact" in each for each in drain["exits"]) == [False, True]
    assert narrow["reason"] == "unsolved"
    assert narrow["predicated"]["conditions"][0].startswith("nusw(i8 {")


def test_counts_equal_those_of_a_bare_harness(cli, build, request):
    for folder in [CASES, *request.config.getoption("--inputs")]:
        folder = request.config.invocation_params.dir / folder
        done = subprocess.run([cli.program, "analyze", folder, "--engine", "llvm", "--passes", "",
                               "--json"], stdout=subprocess.PIPE, env=cli.env)
        modules = [json.loads(line) for line in done.stdout.splitlines()]
        assert {module["status"] for module in modules} <= {"OK", "UNREADABLE"}
        ours = [(str(folder / module["path"]), loop)
                for module in modules for loop in loops(module)]
        theirs = tool(build / "tests/llvm-baseline", "--loops",
                      *(folder / module["path"] for module in modules)).decode().splitlines()[:-1]
        assert len(ours) == len(theirs) > 0
        for (path, loop), line in zip(ours, theirs):
            their_path, _, maximum, exact = line.split("\t")
            assert path == their_path
            assert ("constant_max" in loop) == bool(maximum), line
            if maximum:
                signed = int({"true": 1, "false": 0}.get(maximum, maximum))
                difference = int(loop["constant_max"]) - signed
                assert difference == 0 if signed >= 0 else difference.bit_count() == 1, line
            if exact != "<large>":
                assert re.sub(r"^i\d+ ", "", loop.get("exact", "")) == exact, line


@pytest.mark.parametrize("engine", ENGINES)
def test_answers_ignore_jobs_format_names_and_place(cli, engine):
    def analyze(folder, *options):
        return list(cli.modules(folder, "--values", "--engine", engine, *options).values())

    expected = analyze(CASES, "--jobs", "1")
    assert answers(analyze(CASES, "--jobs", "4")) == answers(expected)
    shutil.copytree(CASES, "moved/here")
    assert without(analyze("moved/here"), {"analysis_seconds"}) == without(
        expected, {"analysis_seconds"})
    for file in CASES.rglob("*.ll"):
        name = file.relative_to(CASES)
        write(Path("bitcode") / name.with_suffix(".bc"), bitcode(file.read_text()))
        write(Path("unnamed") / name, tool("opt-22", "-passes=strip", "-S", file))
    assert answers(analyze("bitcode")) == answers(expected)
    assert answers(analyze("unnamed")) != answers(expected)
    assert without(analyze("unnamed"), SPELLING) == without(expected, SPELLING)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("addition", [
    "%extra = add i8 %n, 7",
    "%extra = load volatile i8, ptr %p",
    "%extra = alloca i8\n  store ptr %extra, ptr %p",
    """br label %first
first:
  %k = phi i8 [ 0, %start ], [ %k.next, %first ]
  %k.next = add i8 %k, 2
  %again = icmp ne i8 %k.next, 40
  br i1 %again, label %first, label %between
between:""",
])
def test_unrelated_additions_change_no_identity_or_hash(cli, engine, addition):
    original = counting_loop(bound="%loaded")
    edited = counting_loop("g") + original.replace(
        "entry:", f"start:\n  {addition}\n  br label %entry\nentry:")
    for name, text in ("a.bc", original), ("b.bc", edited):
        write(name, tool("opt-22", "-passes=strip", stdin=text.encode()))
    modules = cli.modules(".", "--engine", engine)
    before, after = loops(modules["a.bc"])[-1], loops(modules["b.bc"])[-1]
    assert before["exact"] != after["exact"]
    assert without(before, SPELLING) == without(after, SPELLING)


def test_alike_values_have_different_hashes(cli):
    write("a.c", "void g(void); void f(volatile int *p) { int a = *p, b = *p;"
                 "for (int i = 0; i < a; ++i) g(); for (int i = 0; i < b; ++i) g(); }")
    tool("clang-22", "-c", "-emit-llvm", "a.c")
    first, second = loops(cli.modules("a.bc")["a.bc"])
    assert first["id"] != second["id"] and first["exact_hash"] != second["exact_hash"]


def test_passes_prepare_the_ir_even_under_optnone(cli):
    tool("clang-22", "-O0", "-c", "-emit-llvm", write("sum.c", SUM_C))

    def loop(*options):
        return loops(cli.modules(*options, "sum.bc", "--engine", "llvm")["sum.bc"])[0]

    assert loop()["exact"] == "(0 smax %1)"
    assert loop("--passes", "")["reason"] == loop("--passes=")["reason"] == "memory"
    assert loop("--passes", "function(mem2reg)") == loop()
    assert loop("--passes", "mem2reg,loop-rotate")["exact"] == "(-1 + %1)"


def test_text_shows_demangled_names_and_source_lines(cli):
    tool("clang-22", "-g", "-c", "-emit-llvm", write("sum.cpp", SUM_C))
    done = cli("analyze", "sum.bc")
    assert "sum(int*, int)" in done.stdout and "at sum.cpp:3" in done.stdout
    assert done.stderr == ""


def test_names_cannot_command_the_terminal(cli):
    write("a\x1b[2J.ll", counting_loop(r'"f\1B[31m\FF\0A"'))
    assert "a\\1B[2J.ll\n  f\\1B[31m\\FF\\0A\n" in cli("analyze", ".").stdout
    assert cli.modules(".")["a\x1b[2J.ll"]["functions"][0]["name"] == "f\x1b[31m\\FF\n"


def test_an_exponential_tree_prints_as_a_dag(cli):
    write("a.ll", scale_case("masked-accumulator-widening", 60))
    [loop] = loops(cli.modules("a.ll", "--values", "--engine", "llvm")["a.ll"])
    assert loop["exact"].startswith("let $1 = ") and len(loop["exact"]) < 20_000


@pytest.mark.parametrize("arguments, cause", [
    (["--engine", "../llvm"], "there is no engine"),
    (["--passes", "no-such-pass"], "no-such-pass"),
    (["--llvm-option=-no-such-option"], "no-such-option"),
    (["--llvm-option", "-scalar-evolution-max-iterations=many"], "'many'"),
    (["--llvm-option=@a.ll"], "-NAME=VALUE"),
    (["--meter", "sundial"], "there is no meter"),
    (["--timeout=-1"], "time limit"),
    (["--jobs", "0"], "--jobs"),
    (["--frobnicate"], "--frobnicate"),
])
def test_bad_usage_names_its_cause(cli, arguments, cause):
    write("a.ll", counting_loop())
    done = subprocess.run([cli.program, "analyze", "a.ll", *arguments], capture_output=True,
                          text=True, env=cli.env)
    assert cause in done.stderr
    assert done.returncode == 2
