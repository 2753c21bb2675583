"""Storing, comparing and reporting."""

import os
import pty
import sqlite3
import subprocess
from pathlib import Path

from samples import CASES, TRIPLING, answers, counting_loop, scale_case, verdicts, write

NO_SIMULATION = ["--engine", "llvm", "--llvm-option=-scalar-evolution-max-iterations=0"]


def test_a_run_stores_what_analyze_prints(cli):
    done = cli("run", CASES, "--commit", "c1", "--parent", "c0", "--branch", "main",
               "--date", "2026-03-31T14:05:00+02:00", "--engine", "llvm", "--meter", "time")
    assert done.stderr == ""
    analysed = cli.modules(CASES, "--values", "--engine", "llvm")
    assert answers(cli.modules("c1", "--values", command="show")) == answers(analysed)

    [run] = cli.json("runs")["runs"]
    assert run["labels"] == {"commit": "c1", "parent": "c0", "branch": "main", "corpus": "cases",
                             "date": "2026-03-31T12:05:00Z"}
    assert run["state"] == "COMPLETE" and run["modules"] == len(analysed)
    assert run["analyst"]["engine_version"].startswith("LLVM 22")
    assert run["analyst"]["host"] == os.uname().nodename and run["analyst"]["hash_scheme"] == 1
    assert (run["options"]["passes"], run["options"]["meter"]) == ("mem2reg", "time")

    hashes = sorted(loop["exact_hash"] for module in analysed.values()
                    for function in module["functions"] for loop in function["loops"]
                    if "exact" in loop)
    database = sqlite3.connect(cli.home / "scevtrack.db")
    assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    assert [row[0] for row in database.execute(
        "SELECT exact_hash FROM loops WHERE exact NOT NULL ORDER BY 1")] == hashes

    report = cli.json("report", "c1")
    totals = report["totals"]
    assert totals["exact"] == len(hashes)
    assert sum(each["loops"] for each in report["reasons"]) == totals["loops"] - totals["exact"]
    assert [each["name"] for each in report["projects"]] == ["missed", "wrong"]
    assert "exact count" in cli("report", "c1").stdout


def test_a_lost_count_fails_the_comparison_loop_by_loop(cli):
    write("in/a.ll", counting_loop() + TRIPLING)
    cli("run", "in", "--commit", "base", "--engine", "llvm", "--meter", "time")
    cli("run", "in", "--commit", "new", *NO_SIMULATION, "--meter", "time")

    comparison = cli.json("compare", "base", "new", status=1)
    assert comparison["summary"]["exact_lost"] == 1 and comparison["summary"]["exact_gained"] == 0
    assert (comparison["loops_compared"], comparison["loops_unchanged"]) == (2, 1)
    assert comparison["cost"]["verdict"] == "INCONCLUSIVE"
    [change] = comparison["changes"]
    assert (change["path"], change["function"], change["direction"]) == ("a.ll", "tripling", "LOSS")
    assert change["base"]["exact"] == "i32 4" and "exact" not in change["new"]
    assert "- i32 4" in cli("compare", "base", "new", status=1).stdout

    assert cli.json("compare", "new", "base")["summary"]["exact_gained"] == 1
    cli("compare", "new", "base", "--fail-on", "change", status=1)
    cli("compare", "base", "new", "--fail-on", "flags_only,conflict")
    cli("compare", "base", "new", "--fail-on", "never")
    cli("compare", "base", "base", "--fail-on", "change")
    assert "exact_lost" in cli("compare", "base", "new", "--fail-on", "typo", status=2).stderr


def test_a_comparison_shows_which_value_changed(cli):
    text = counting_loop().replace("icmp ult", "icmp ne")
    for commit, module in ("base", text), ("new", text.replace("add nuw", "add")):
        cli("run", write("a.ll", module), "--commit", commit, "--engine", "llvm")
    [change] = cli.json("compare", "base", "new", status=1)["changes"]
    assert "flags_only" in change["verdicts"]
    value = next(each for each in change["values"] if each["new"]["name"] == "i.next")
    assert value["base"]["expression"] == "{1,+,1}<nuw><%loop>"
    assert "nuw" not in value["new"]["expression"] and "flags_lost" in value["verdicts"]


def test_what_is_on_one_side_only_is_listed_and_not_lost(cli):
    write("base/same.ll", counting_loop("f") + counting_loop("gone"))
    write("new/same.ll", counting_loop("added") + counting_loop("also") + counting_loop("f"))
    write("base/removed.ll", TRIPLING)
    write("new/added.ll", TRIPLING)
    write("base/spoilt.ll", TRIPLING)
    write("new/spoilt.ll", "rubbish")
    cli("run", "base", "--commit", "base")
    cli("run", "new", "--commit", "new", status=2)
    assert verdicts(cli.json("compare", "base", "new")) == {
        "loops_added": 2, "loops_removed": 1, "modules_added": 1, "modules_removed": 1,
        "modules_unreadable": 1}


def test_a_long_comparison_arrives_whole(cli):
    write("a.ll", "".join(TRIPLING.replace("@tripling", f"@f{i}") for i in range(2500)))
    cli("run", "a.ll", "--commit", "base", "--engine", "llvm")
    cli("run", "a.ll", "--commit", "new", *NO_SIMULATION)
    changes = cli.json("compare", "base", "new", status=1)["changes"]
    assert [change["function"] for change in changes] == [f"f{i}" for i in range(2500)]
    assert "2,470 changes not shown" in cli("compare", "base", "new", status=1).stdout


def test_running_a_commit_again_loses_nothing(cli):
    write("a.ll", TRIPLING)
    cli("run", "a.ll", "--commit", "x@y", "--engine", "llvm")
    cli("run", "a.ll", "--commit", "x@y", *NO_SIMULATION)

    def exact(name):
        return cli.json("report", name)["totals"]["exact"]

    assert (exact("#1"), exact("#2"), exact("x@y"), exact("x@y@llvm")) == (1, 0, 0, 0)
    cli("delete", "x@y")
    assert exact("x@y") == 1
    cli("delete", "#1")
    assert "there is no run" in cli("report", "x@y", status=2).stderr
    database = sqlite3.connect(cli.home / "scevtrack.db")
    for table in "modules", "answers", "loops", "results", "paths":
        assert database.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)


def test_a_commit_that_changes_nothing_takes_little_space(cli):
    for i in range(400):
        write(f"in/{i}.ll", counting_loop(f"f{i}"))
    sizes = []
    for commit in "ab":
        cli("run", "in", "--commit", commit, "--db", "runs.db")
        sizes.append(Path("runs.db").stat().st_size)
    assert sizes[1] - sizes[0] <= 300 * 400


def test_several_processes_can_create_and_share_a_database(cli):
    runs = [cli.start("run", CASES, "--commit", f"c{i}") for i in range(6)]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0)] * 6
    assert [run["state"] for run in cli.json("runs")["runs"]] == ["COMPLETE"] * 6


def test_a_database_that_is_not_ours_is_left_untouched(cli):
    write("a.ll", TRIPLING)
    cli("run", "a.ll", "--commit", "c", "--db", "newer.db")
    for name, sql in ("newer.db", "PRAGMA user_version = 99"), ("other.db", "CREATE TABLE t (x)"):
        database = sqlite3.connect(name)
        database.execute(sql)
        database.close()
    for name, cause in ("newer.db", "newer"), ("other.db", "other"), ("a.ll", "not a database"):
        before = Path(name).read_bytes()
        assert cause in cli("run", "a.ll", "--commit", "c", "--db", name, status=2).stderr
        assert Path(name).read_bytes() == before
    cli("report", "c", "--db", "typo.db", status=2)
    assert not Path("typo.db").exists()


def test_a_terminal_gets_a_progress_bar(cli):
    write("slow.ll", scale_case("guards-recollected-per-loop", 20_000))
    ours, theirs = pty.openpty()
    subprocess.run([cli.program, "run", "slow.ll", "--commit", "c", "--engine", "llvm",
                    "--timeout", "0.5"], env=cli.env, stdout=subprocess.DEVNULL, stderr=theirs)
    assert b"\rAnalysing [" in os.read(ours, 10_000)


def test_deleting_takes_only_the_runs_that_were_named(cli):
    write("a.ll", counting_loop())
    for _ in range(2):
        cli("run", "a.ll", "--commit", "c")
    cli("delete", "c", "mistyped", status=2)
    cli("delete", "", status=2)
    cli("delete", "#2", "c", "c")
    assert [run["id"] for run in cli.json("runs")["runs"]] == [1]
