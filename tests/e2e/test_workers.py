"""Workers that dial in."""

import shutil
import signal
import sqlite3

import pytest

from samples import CASES, answers, eventually, scale_case, workers_of, write

LLVM = ["--engine", "llvm"]


@pytest.fixture
def reach(cli):
    return ["--server", cli.serve("--jobs", "0")[1]]


def run_named(cli, reach, commit):
    runs = cli.json("runs", *reach)["runs"]
    return next(run for run in runs if run["labels"]["commit"] == commit)


def write_slow_corpus(folder, modules):
    """LLVM takes about a tenth of a second for each."""
    module = scale_case("guards-recollected-per-loop", 500)
    for i in range(modules):
        write(f"{folder}/{i}.ll", module + b"; %d" % i)


def test_a_worker_outlives_a_crash_and_stops_cleanly(cli, reach):
    worker = cli.start("worker", *reach, *LLVM)
    write("deep.ll", scale_case("diamond-phi-chain", 20_000))
    assert cli.modules("deep.ll", *LLVM, *reach, status=1)["deep.ll"]["status"] == "CRASHED"
    assert answers(cli.modules(CASES, *LLVM, *reach)) == answers(cli.modules(CASES, *LLVM))
    worker.terminate()
    assert worker.wait() == 0


def test_a_worker_can_end_with_its_run_or_when_idle(cli, reach):
    cli("run", CASES, "--commit", "other", "--detach", *reach)
    assert "#2" in cli("run", CASES, "--commit", "own", "--detach", *reach).stdout
    cli("worker", "--run", "#2", *reach)
    assert [run["state"] for run in cli.json("runs", *reach)["runs"]] == ["COMPLETE", "RUNNING"]
    cli("worker", "--run", "#2", *reach)
    cli("worker", "--exit-when-idle", "1", *reach)
    assert run_named(cli, reach, "other")["state"] == "COMPLETE"


def test_only_the_build_asked_for_is_taken(cli, reach):
    cli("run", CASES, "--commit", "c", "--engine-build", "another", "--detach", *reach)
    cli("worker", "--exit-when-idle", "1", *reach)
    assert run_named(cli, reach, "c")["modules_done"] == 0
    assert "CANCELLED" in cli("cancel", "c", *reach).stdout


def test_modules_are_cached_and_a_damaged_copy_is_fetched_again(cli, reach):
    def run(commit):
        started = cli.json("run", CASES, "--commit", commit, "--passes=", "--detach", *reach)
        cli("worker", "--run", str(started["id"]), "--cache", "cache", *reach)
        return answers(cli.modules(commit, *reach, command="show"))

    first = run("first")
    cached = sorted(cli.home.parent.glob("work/cache/*"))
    assert len(cached) == len(first)
    write(cached[0], "define void @forged() {\n ret void\n}")
    assert run("second") == first

    # Only the cache has them now.
    with sqlite3.connect(cli.home / "scevtrack.db") as database:
        database.execute("UPDATE modules SET content = x'00'")
    assert run("third") == first
    shutil.rmtree("cache")
    assert run("fourth") != first


def test_a_short_run_need_not_wait_for_a_long_one(cli, reach):
    write_slow_corpus("long", 2000)
    cli("run", "long", "--commit", "long", *LLVM, "--detach", *reach)
    cli.start("worker", *reach, *LLVM, "--jobs", "1")
    eventually(lambda: run_named(cli, reach, "long")["modules_done"])
    cli("run", CASES, "--commit", "short", *LLVM, *reach)
    before = run_named(cli, reach, "long")
    assert before["state"] == "RUNNING"
    eventually(lambda: run_named(cli, reach, "long")["modules_done"] > before["modules_done"])


def test_the_modules_of_a_lost_worker_go_to_another(cli, reach):
    write_slow_corpus("in", 12)
    cli("run", "in", "--commit", "c", *LLVM, "--detach", *reach)
    lost = cli.start("worker", *reach, *LLVM, "--jobs", "1")
    eventually(lambda: run_named(cli, reach, "c")["modules_done"] and workers_of(lost))
    lost.send_signal(signal.SIGKILL)
    cli("worker", "--run", "1", *reach, *LLVM)
    totals = cli.json("resume", "c", *reach)["totals"]
    assert (totals["modules"], totals["failed_modules"], totals["loops"]) == (12, 0, 12 * 500)
