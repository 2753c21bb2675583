"""Other LLVM builds as engines."""

import shutil
from pathlib import Path

import pytest

from conftest import Cli
from patched_llvm import PatchedLlvm, llvm_config
from samples import CASES, SUM_C, answers, bitcode, counting_loop, loops, tool, verdicts, write

O2 = ["--pipeline", "default<O2>"]


@pytest.fixture(scope="module")
def tree(build, tmp_path_factory):
    """A patched LLVM, and a home in which it is the engine `patch`, with the snapshot `base`."""
    folder = tmp_path_factory.mktemp("a tree")
    llvm = PatchedLlvm(folder / "llvm build")
    Cli(build / "bin/scevtrack", folder / "home")(
        "engine", "add", "patch", "--llvm-config", llvm.config, "--snapshot", "base")
    return llvm, folder / "home"


@pytest.fixture
def llvm(tree, cli):
    shutil.copytree(tree[1], cli.home)
    tree[0].build()
    return tree[0]


def engines(cli):
    return {engine["name"]: engine for engine in cli.json("engine", "list")["engines"]}


def test_an_installed_product_tracks_a_static_llvm_16(cli, build):
    tool("cmake", "--install", build, "--component", "service", "--prefix", Path.cwd() / "usr")
    cli.program = "usr/bin/scevtrack"
    added = cli.json("engine", "add", "old", "--llvm-config", "llvm-config-16", "--static")
    assert added["description"].startswith("LLVM 16.") and "static" in added["description"]

    write("in/sum.bc", tool("clang-14", "-O1", "-c", "-emit-llvm", write("sum.c", SUM_C), "-o-"))
    write("in/count.ll", counting_loop())
    write("in/new.bc", bitcode(counting_loop()))
    done = cli("run", "in", "--commit", "c", "--engine", "old", status=2)
    assert "new.bc: TOO_NEW" in done.stderr
    cli("run", "in", "--commit", "c", "--engine", "llvm")
    found = verdicts(cli.json("compare", "c@llvm", "c@old", "--fail-on", "exact_lost"))
    assert found["modules_unreadable"] == 1 and "loops_removed" not in found

    old, new = (cli.modules(f"c@{engine}", command="show") for engine in ("old", "llvm"))
    for path in "sum.bc", "count.ll":
        [before], [after] = loops(old[path]), loops(new[path])
        assert (before["id"], before["exact_hash"]) == (after["id"], after["exact_hash"])
    module = cli.modules("in/sum.bc", "--engine", "old", *O2, "--verify-scev")["sum.bc"]
    assert [function["name"] for function in module["pipeline"]["functions"]] == ["sum"]

    cli("engine", "remove", "old")
    assert list(engines(cli)) == ["llvm", "native"]
    assert "there is no engine" in cli("analyze", "in", "--engine", "old", status=2).stderr
    cli("report", "c@old")


def test_a_rebuilt_llvm_is_noticed_and_a_snapshot_stays(cli, llvm):
    write("a.ll", counting_loop(bound="8"))

    def multiple(engine):
        return loops(cli.modules("a.ll", "--engine", engine)["a.ll"])[0]["trip_multiple"]

    assert multiple("patch") == 8 and not engines(cli)["patch"]["stale"]
    before = engines(cli)["patch"]["build"]
    llvm.build("FORGET_MULTIPLES")
    assert engines(cli)["patch"]["stale"] and not engines(cli)["base"]["stale"]
    assert "rebuilding" in cli("run", "a.ll", "--commit", "c", "--engine", "patch").stderr
    build = cli.json("runs")["runs"][0]["analyst"]["engine_build"]
    assert build == engines(cli)["patch"]["build"] != before
    assert (multiple("patch"), multiple("base")) == (1, 8)

    pasted = cli("pair", "a.ll", "--base", "base", "--engine", "patch", "--rounds", "4",
                 "--markdown", status=1).stdout
    assert pasted.startswith("**Failed on multiple_lost") and "\n    a.ll: f: loop %loop" in pasted
    assert "frozen" in cli("engine", "snapshot", "patch", "base", status=2).stderr


def test_a_waiting_worker_does_not_use_a_stale_engine(cli, llvm):
    write("a.ll", counting_loop(bound="8"))
    _, address = cli.serve("--jobs", "0")
    (llvm.lib / "libLLVMPatch.so").unlink()
    worker = cli.start("worker", "--server", address, "--engine", "patch")
    assert any("still trying" in line for line in worker.stderr)
    for definitions, multiple in ([], 8), (["FORGET_MULTIPLES"], 1), ([], 8):
        llvm.build(*definitions)
        module = cli.modules("a.ll", "--engine", "patch", "--server", address)["a.ll"]
        assert loops(module)[0]["trip_multiple"] == multiple


@pytest.mark.parametrize("meter", [
    "time", pytest.param("callgrind", marks=pytest.mark.unsanitized)])
def test_an_assertion_is_recorded_with_its_module_and_function(cli, llvm, meter):
    write("in/good.ll", counting_loop())
    write("in/bad.ll", counting_loop() + counting_loop("thirteen", "13"))
    llvm.build("REJECT_MULTIPLE=13")
    cli("run", "in", "--commit", "c", "--engine", "patch", "--meter", meter, "--jobs", "1")
    stored = cli.modules("c", command="show")
    assert (stored["good.ll"]["status"], stored["bad.ll"]["status"]) == ("OK", "CRASHED")
    error = stored["bad.ll"]["error"]
    assert "analysing @thirteen" in error and "an unlucky trip multiple" in error


def test_a_failed_verification_names_the_pass_and_the_function(cli, llvm):
    write("a.ll", counting_loop(bound="13"))
    llvm.build("FAIL_VERIFY")
    options = ["a.ll", "--engine", "patch", "--pipeline", "function(loop(indvars))"]
    cli("analyze", *options)
    error = cli.modules(*options, "--verify-scev", status=1)["a.ll"]["error"]
    assert "after IndVarSimplifyPass, for @f" in error and "a stale trip count" in error


@pytest.mark.unsanitized
def test_planted_instructions_are_caught_and_can_be_reproduced(cli, llvm):
    write("in/it's here/a.ll", "".join(counting_loop(f"f{i}") for i in range(20)))

    def cost_of(*definitions):
        llvm.build(*definitions)
        cli("run", "in", "--commit", "new", "--engine", "patch", "--meter", "callgrind")
        return cli.json("compare", "old", "new", status=1)["cost"]

    cli("run", "in", "--commit", "old", "--engine", "base", "--meter", "callgrind")
    # A turn takes three or four instructions.
    turns = int(cli.json("report", "old")["totals"]["instructions"]) // 20 // 2000
    cost = cost_of(f"SPIN={turns}")
    assert cost["verdict"] == "REGRESSED" and cost["new"] < 1.0025 * cost["base"]
    assert [module["verdict"] for module in cost["modules"]] == ["UNCHANGED"]
    assert cost["blow_ups"] == []

    cost = cost_of("SPIN=2000000")
    assert len(cost["blow_ups"]) == 20 and cost["projects"][0]["verdict"] == "REGRESSED"
    function = cost["blow_ups"][0]
    shown = tool("env", f"SCEVTRACK_HOME={cli.home}", "sh", "-c",
                 f"PATH={cli.program.parent}:$PATH; {function['new_command']}").decode()
    assert f"{function['function']}: {int(function['new']):,} instructions" in shown


@pytest.mark.unsanitized
def test_what_llvm_keeps_between_modules_raises_no_alarm(cli, llvm):
    for name in "abc":
        write(f"in/{name}.ll", counting_loop(bound="13"))

    def run(definition):
        llvm.build(definition)
        cli("run", "in", "--commit", definition, "--engine", "patch", "--meter", "callgrind", "-j1")
        return {each["instructions"] for each in cli.modules(definition, command="show").values()}

    assert len(run("TABLE_AT=13")) == 1
    run("LEAK")
    explanation = cli.json("compare", "TABLE_AT=13", "LEAK")["cost"]["explanation"]
    assert explanation.startswith("within the floor") and not explanation.endswith(" 0.1%")


def test_a_gross_slowdown_is_caught_in_paired_times(cli, llvm):
    write("a.ll", counting_loop())
    llvm.build("SPIN=20000000")
    cost = cli.json("pair", "a.ll", "--base", "base", "--engine", "patch", "--meter", "time",
                    "--rounds", "12", status=1)["cost"]
    assert cost["verdict"] == "REGRESSED" and cost["interval"]["low"] > 1


USE = """
struct SCEVUse {
  const SCEV *node;
  SCEVUse(const SCEV *node) : node(node) {}
  operator const SCEV *() const { return node; }
  const SCEV *operator->() const { return node; }
  inline unsigned getUseNoWrapFlags() const;
};
"""
# Every use of a sum says that it does not wrap as signed.
USE_FLAGS = """
namespace llvm {
unsigned SCEVUse::getUseNoWrapFlags() const {
  return isa<SCEVAddExpr>(node) ? SCEV::FlagNSW : 0;
}
}
"""


def test_headers_shaped_like_those_of_main_fit(cli):
    """Operands become uses, and ptrtoint becomes ptrtoaddr. LLVM 22's library still fits."""
    llvm = PatchedLlvm(Path("main").resolve(), {"--assertion-mode": "ON", "--has-rtti": "NO"})

    def edit(name, *changes, tail=""):
        text = Path(llvm_config("--includedir"), "llvm/Analysis", name).read_text()
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        write(llvm.include / "llvm/Analysis" / name, "#pragma once\n" + text + tail)

    edit("ScalarEvolution.h", ("class SCEV : public", f"class SCEV;{USE}class SCEV : public"),
         ("ArrayRef<const SCEV *> operands() const;", "ArrayRef<SCEVUse> operands() const;"))
    edit("ScalarEvolutionExpressions.h", ("scPtrToInt", "scPtrToAddr"),
         ("SCEVPtrToIntExpr", "SCEVPtrToAddrExpr"), tail=USE_FLAGS)
    cli("engine", "add", "main", "--llvm-config", llvm.config)

    shutil.copytree(CASES, "in")
    write("in/sum.ll", counting_loop())
    ours, theirs = (cli.modules("in", "--engine", engine) for engine in ("main", "llvm"))
    hashes = [[loop.get("exact_hash") for module in side.values() for loop in loops(module)]
              for side in (ours, theirs)]
    assert hashes[0] == hashes[1] and "ptrtoint" in str(answers(ours))
    assert loops(ours["sum.ll"])[0]["exact"] == loops(theirs["sum.ll"])[0]["exact"] + "<nsw>"

    write(llvm.include / "llvm/Analysis/ScalarEvolution.h", "#include <a_broken_header>\n")
    assert "a_broken_header" in cli("analyze", "in", "--engine", "main", status=2).stderr


@pytest.mark.parametrize("name, answers, cause", [
    ("../up", {}, "an engine's name"),
    ("llvm", {}, "built-in"),
    ("patch", {"--version": "15.0.6"}, "too old"),
    ("patch", {"--version": "hello"}, "not llvm-config"),
    ("patch", {"--cxxflags": "-stdlib=libc++"}, "-stdlib=libc++"),
    ("patch", {"--cxxflags": "-include no-such-header.h"}, "no-such-header.h: No such file"),
])
def test_a_failed_add_names_its_cause_and_loses_nothing(cli, llvm, name, answers, cause):
    before = engines(cli)
    config = PatchedLlvm(Path("bad").resolve(), answers).config
    assert cause in cli("engine", "add", name, "--llvm-config", config, status=2).stderr
    assert engines(cli) == before
