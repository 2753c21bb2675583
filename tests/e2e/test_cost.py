"""Meters, verdicts on cost, and the pipeline workload."""

import hashlib
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest

from samples import CASES, SUM_C, TRIPLING, counting_loop, eventually, tool, verdicts, write

LLVM = ["--engine", "llvm"]
CALLGRIND = [*LLVM, "--meter", "callgrind"]


def many_loops(count):
    return "".join(counting_loop(f"f{i}") for i in range(count))


def counts(modules):
    return {(path, function["name"]): int(function["instructions"])
            for path, module in modules.items() for function in module["functions"]}


@pytest.mark.unsanitized
def test_callgrind_counts_repeat_whatever_came_before(cli):
    whole = counts(cli.modules(CASES, *CALLGRIND, "--jobs", "2"))
    part = counts(cli.modules(CASES / "wrong", *CALLGRIND, "--jobs", "1"))
    assert min(whole.values()) > 10_000 and len(part) > 10
    assert part == {(path, name): whole["wrong/" + path, name] for path, name in part}


def test_the_counter_is_the_default_just_where_it_is_granted(cli):
    write("a.ll", TRIPLING)
    done = subprocess.run([cli.program, "analyze", "a.ll", "--meter", "counter"], env=cli.env,
                          capture_output=True, text=True)
    default = cli.json("run", "a.ll", "--commit", "c")
    if done.returncode == 0:
        assert default["run"]["options"]["meter"] == "counter"
        assert int(default["totals"]["instructions"]) > 1000
    else:
        assert done.returncode == 2 and "--meter callgrind" in done.stderr
        assert default["run"]["options"]["meter"] == "time"
        assert "instructions" not in default["totals"]


def test_the_counter_s_code_counts_each_thread_on_a_software_event(cli):
    for i in range(4):
        write(f"in/{i}.ll", many_loops(500))
    done = subprocess.run([cli.program, "analyze", "in/0.ll", "--meter", "counter:task-clock"],
                          env=cli.env, capture_output=True, text=True)
    if "the kernel grants no counter" in done.stderr:
        pytest.skip(done.stderr)
    modules = cli.modules("in", *LLVM, "--meter", "counter:task-clock", "--jobs", "2")
    seconds = [function["analysis_seconds"] for module in modules.values()
               for function in module["functions"]]
    # An event that followed another thread would often stand still.
    assert len(seconds) == 2000 and min(seconds) > 1e-6


@pytest.mark.unsanitized
def test_costs_are_not_compared_across_meters_nor_times_across_hosts(cli):
    write("a.ll", TRIPLING)
    for commit, meter in ("t1", "time"), ("t2", "time"), ("c1", "callgrind"), ("c2", "callgrind"):
        cli("run", "a.ll", "--commit", commit, *LLVM, "--meter", meter)
    cost = cli.json("compare", "t1", "t2")["cost"]
    assert cost["verdict"] == "INCONCLUSIVE" and cost["base"] > 0
    assert "scevtrack pair" in cost["explanation"]

    with sqlite3.connect(cli.home / "scevtrack.db") as database:
        database.execute("UPDATE runs SET host = 'elsewhere' WHERE commit_name LIKE '_2'")
    for base, new, cause in ("t1", "c1", "meters"), ("t1", "t2", "hosts"):
        cost = cli.json("compare", base, new)["cost"]
        assert (cost["verdict"], cost["unit"], cost["modules"]) == ("INCONCLUSIVE", "", [])
        assert cause in cost["explanation"]
    assert cli.json("compare", "c1", "c2")["cost"]["verdict"] == "UNCHANGED"


@pytest.mark.unsanitized
def test_a_program_that_grows_costs_more_and_passes_the_default_gate(cli):
    write("in/lib/same.ll", TRIPLING)
    for commit, size in ("small", 10), ("large", 11):
        write("in/app/grows.ll", many_loops(size))
        cli("run", "in", "--commit", commit, *CALLGRIND, "--jobs", "1")
    cost = cli.json("compare", "small", "large")["cost"]
    assert (cost["verdict"], cost["due_to_edits"], cost["edited_modules"]) == ("REGRESSED", True, 1)
    assert [(part["name"], part["verdict"]) for part in cost["projects"] + cost["modules"]] == [
        ("app", "REGRESSED"), ("lib", "UNCHANGED"),
        ("app/grows.ll", "REGRESSED"), ("lib/same.ll", "UNCHANGED")]
    cli("compare", "small", "large", "--fail-on", "cost", status=1)
    assert cli.json("compare", "large", "small")["cost"]["verdict"] == "IMPROVED"


def test_a_step_within_the_noise_of_earlier_runs_is_inconclusive(cli):
    write("a.ll", TRIPLING)
    millions = [1000, 1003, 999, 1002, 1005, 1000, 1005, 1100]
    for commit in range(len(millions)):
        cli("run", "a.ll", "--commit", f"c{commit}")
    with sqlite3.connect(cli.home / "scevtrack.db") as database:
        # Two varint fields of PackedCosts, each with one function.
        database.execute("UPDATE results SET function_costs = x'08011001'")
        database.execute("UPDATE runs SET options = json_set(options, '$.meter', 'counter')")
        database.executemany("UPDATE results SET instructions = ? WHERE run_id = ?",
                             [(count * 10**6, run + 1) for run, count in enumerate(millions)])

    def verdict(commit):
        comparison = cli.json("compare", f"c{commit - 1}", f"c{commit}", "--fail-on", "never")
        return comparison["cost"]["verdict"]

    assert [verdict(commit) for commit in (1, 6, 7)] == ["REGRESSED", "INCONCLUSIVE", "REGRESSED"]

    with sqlite3.connect(cli.home / "scevtrack.db") as database:
        database.execute("UPDATE runs SET engine_build = id % 2")
        database.execute("UPDATE results SET instructions = 1e10 + 2e7 * (run_id % 2)")
    assert verdict(6) == "REGRESSED"


def test_a_pair_is_stored_with_its_rounds(cli):
    write("in/a.ll", many_loops(50) + TRIPLING)
    write("in/empty.ll", "declare void @f()")
    paired = cli.json("pair", "in", "--base", "llvm", *LLVM, "--meter", "time", "--rounds", "5",
                      "--base-llvm-option=-scalar-evolution-max-iterations=0", "--fail-on", "never")
    assert paired["summary"]["exact_gained"] == 1
    assert (paired["new"]["rounds"], paired["new"]["partner"]) == (5, paired["base"]["id"])
    cost = paired["cost"]
    assert cost["interval"]["low"] < cost["interval"]["high"]
    assert [module["name"] for module in cost["modules"]] == ["a.ll"]
    assert cli.json("compare", "--fail-on", "never")["cost"] == cost
    cli("run", "in", "--commit", "alone", *LLVM, "--meter", "time")
    assert "interval" not in cli.json("compare", "pair-base", "alone")["cost"]
    assert "rounds" in cli("pair", "in", "--base", "llvm", "--rounds", "1", status=2).stderr


def test_an_interrupt_cancels_both_runs_of_a_pair(cli):
    write("a.ll", many_loops(3000))
    cli("run", "a.ll", "--commit", "c")
    pair = cli.start("pair", "a.ll", "--base", "llvm", "--meter", "time", "--rounds", "100")
    eventually(lambda: cli.json("runs")["runs"][0]["rounds"])
    pair.send_signal(signal.SIGINT)
    assert pair.wait() == 130
    assert [run["state"] for run in cli.json("runs")["runs"]] == ["CANCELLED"] * 2 + ["COMPLETE"]


@pytest.mark.unsanitized
def test_a_pipeline_gives_opt_s_output_and_its_cost_by_pass(cli):
    raw = tool("clang-22", "-O2", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm",
               write("sum.c", SUM_C), "-o-")
    write("in/sum.bc", raw)
    o3 = ["--pipeline", "default<O3>"]
    cli("run", "in", "--commit", "base", *CALLGRIND, *o3)
    module = cli.modules("base", command="show")["sum.bc"]
    pipeline = module["pipeline"]
    expected = hashlib.sha256(tool("opt-22", "-S", "-passes=default<O3>", stdin=raw)).hexdigest()
    assert pipeline["output_hash"] == expected
    passes = {each["name"]: int(each["instructions"]) for each in pipeline["passes"]}
    assert passes["IndVarSimplifyPass"] > 0 and passes["ScalarEvolutionAnalysis"] > 0
    assert sum(passes.values()) == int(module["instructions"])
    verified = cli.modules("in", *LLVM, *o3, "--verify-scev")["sum.bc"]
    assert verified["pipeline"]["output_hash"] == expected

    cli("run", "in", "--commit", "new", *CALLGRIND, "--pipeline", "function(mem2reg)")
    comparison = cli.json("compare", "base", "new")
    assert verdicts(comparison) == {"output_changed": 1}
    assert comparison["cost"]["verdict"] == "IMPROVED"
    assert "LoopVectorizePass" in cli("compare", "base", "new").stdout
    cli("compare", "base", "new", "--fail-on", "change", status=1)

    cli("run", "in", "--commit", "queries", *LLVM)
    assert "one workload" in cli("compare", "base", "queries", status=2).stderr
    assert "--pipeline" in cli("analyze", "in", "--verify-scev", status=2).stderr
    assert "no-such-pass" in cli("analyze", "in", "--pipeline", "no-such-pass", status=2).stderr


@pytest.mark.unsanitized
def test_callgrind_works_through_a_server_and_stays_confined(cli):
    write("a.ll", TRIPLING)
    _, address = cli.serve("--jobs", "0")
    cli.start("worker", "--server", address, *LLVM, "--jobs", "1")
    cli.start("worker", "--server", address, *CALLGRIND, "--jobs", "1")
    options = ["a.ll", *CALLGRIND, "--pipeline", "dot-cfg"]
    assert int(cli.modules(*options, "--server", address)["a.ll"]["instructions"]) > 0
    assert not list(Path().glob("*.dot"))
    cli("analyze", *options)
    assert list(Path().glob("*.dot"))
