"""Engines that crash, hang or swell, and processes that are killed."""

import os
import shutil
import signal
import sqlite3

import pytest

from samples import (CASES, answers, counting_loop, eventually, has_ended, loops, scale_case,
                     verdicts, workers_of, write)

LLVM = ["--engine", "llvm"]


def statuses(modules):
    return {path: module["status"] for path, module in modules.items() if module["status"] != "OK"}


def write_stalling_module(path):
    write(path, scale_case("guards-recollected-per-loop", 20_000))


def modules_done(cli):
    try:
        with sqlite3.connect(f"file:{cli.home}/scevtrack.db?mode=ro", uri=True) as database:
            return (database.execute("SELECT modules_done FROM runs").fetchone() or [0])[0]
    except sqlite3.OperationalError:  # It is still being created.
        return 0


@pytest.mark.parametrize("case, size", [
    ("diamond-phi-chain", 20_000),
    ("masked-accumulator-widening", 20_000),
    ("long-arithmetic-chain", 200_000),
])
def test_a_stack_overflow_in_llvm_costs_only_its_module(cli, case, size):
    shutil.copytree(CASES, "in")
    expected = answers(cli.modules("in", *LLVM))
    write("in/deep.ll", scale_case(case, size))
    modules = cli.modules("in", *LLVM, "--jobs", "2", status=1)
    deep = modules.pop("deep.ll")
    assert deep["status"] == "CRASHED"
    assert deep["error"] == "stack overflow (SIGSEGV) while analysing @f"
    assert answers(modules) == expected


def test_a_new_crash_is_stored_and_fails_the_comparison(cli):
    write("in/good.ll", counting_loop())
    write("in/deep.ll", scale_case("diamond-phi-chain", 10))
    cli("run", "in", "--commit", "base", *LLVM)
    write("in/deep.ll", scale_case("diamond-phi-chain", 20_000))
    assert "deep.ll: CRASHED" in cli("run", "in", "--commit", "new", *LLVM).stderr
    assert verdicts(cli.json("compare", "base", "new", status=1)) == {"modules_newly_failing": 1}
    assert verdicts(cli.json("compare", "new", "base")) == {"modules_fixed": 1}
    assert cli.json("compare", "new", "new")["modules_failing_in_both"] == 1


def test_a_fatal_error_keeps_its_message(cli):
    write("a.ll", counting_loop())
    module = cli.modules("a.ll", "--passes", "function(trigger-verifier-error,verify)",
                         status=1)["a.ll"]
    assert module["status"] == "CRASHED"
    assert "while running the passes" in module["error"] and "LLVM ERROR" in module["error"]


@pytest.mark.parametrize("limit, status", [
    (["--timeout", "1"], "TIMED_OUT"),
    (["--memory-limit", "160"], "OUT_OF_MEMORY"),
])
def test_a_limit_costs_only_the_module_that_passes_it(cli, limit, status):
    shutil.copytree(CASES, "in")
    write("in/big.ll", scale_case("guards-recollected-per-loop", 100_000))
    assert statuses(cli.modules("in", *LLVM, *limit, status=1)) == {"big.ll": status}


def test_a_worker_killed_in_mid_run_changes_no_answer(cli):
    for i in range(40):
        write(f"in/{i}.ll", scale_case("guards-recollected-per-loop", 300 + i))
    run = cli.start("run", "in", "--commit", "killed", *LLVM, "--jobs", "2")
    eventually(lambda: modules_done(cli))
    [worker] = eventually(lambda: workers_of(run))
    os.kill(worker, signal.SIGKILL)
    eventually(lambda: set(workers_of(run)) - {worker})
    assert run.wait() == 0
    stored = cli.modules("killed", command="show")
    assert statuses(stored) == {} and len(loops(stored["39.ll"])) == 339
    cli("run", "in", "--commit", "calm", *LLVM)
    assert verdicts(cli.json("compare", "calm", "killed", "--fail-on", "never")) == {}


@pytest.mark.parametrize("sent, state", [(signal.SIGINT, "CANCELLED"),
                                         (signal.SIGKILL, "INCOMPLETE")])
def test_an_interrupted_run_is_visibly_unfinished(cli, sent, state):
    write("in/quick.ll", counting_loop())
    write_stalling_module("in/slow.ll")
    run = cli.start("run", "in", "--commit", "c", *LLVM, "--jobs", "2")
    eventually(lambda: modules_done(cli))
    [worker] = eventually(lambda: workers_of(run))
    run.send_signal(sent)
    assert run.wait() != 0
    eventually(lambda: has_ended(worker))
    [stored] = cli.json("runs")["runs"]
    assert (stored["state"], stored["modules_done"], stored["modules"]) == (state, 1, 2)
    assert state in cli("report", "c", status=2).stderr
    assert state in cli("compare", "c", "c", status=2).stderr


def test_a_worker_that_cannot_start_is_a_failure_of_the_service(cli, build):
    shutil.copytree(build / "bin", "broken/bin")
    shutil.copytree(build / "lib/scevtrack", "broken/lib/scevtrack")
    write("broken/lib/scevtrack/engines/llvm.so", "not a library")
    cli.program = "broken/bin/scevtrack"
    write("a.ll", counting_loop())
    assert "cannot load the engine" in cli("analyze", "a.ll", *LLVM, status=3).stderr
    cli("run", "a.ll", "--commit", "c", *LLVM, status=3)
    assert cli.json("runs")["runs"][0]["state"] == "FAILED"
