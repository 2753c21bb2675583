"""Commits from git, baselines, history, bisection, and a corpus of one's own program."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from samples import SUM_C, TRIPLING, loops, tool, write

SCALE = """void scale(int *a, int n) {
  for (int i = 0; i < 100; ++i)
    a[i] += n;
  for (int i = 0; i < n; ++i)
    a[i] *= 3;
}
"""
NEW_LOOP = "  for (int k = 0; k < 201; ++k)\n    a[0] ^= a[1] + a[2];\n"
# Each commit's name, and its edit to scale.c.
EDITS = [
    ("start", "", ""),
    ("comment", "void scale", "// Scales.\n\nvoid scale"),
    ("rebound", "i < 100", "i < 201"),
    ("alike-loop", "  for (int i = 0; i < 201", NEW_LOOP + "  for (int i = 0; i < 201"),
    ("body", "a[i] *= 3", "a[i] = a[i] * 3 + i"),
    ("guilty", "int i = 0; i < n", "int i = 0; i < a[0]"),
    ("function", "// Scales.\n", SUM_C.replace("sum", "total")),
    ("last", "a[i] += n", "a[i] -= n"),
]


def git(*words):
    return tool("git", *words).decode().strip()


def commit(name):
    git("add", "*.c")
    git("commit", "-q", "--allow-empty", "-m", name)
    return git("rev-parse", "HEAD")


def write_database(*entries):
    write("build/compile_commands.json", "\ufeff" + json.dumps(
        [{"directory": str(Path("build").resolve()), **entry} for entry in entries]))


@pytest.fixture
def repository(cli, monkeypatch):
    for name, value in {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_SYSTEM": "/dev/null",
                        "GIT_AUTHOR_NAME": "test", "GIT_COMMITTER_NAME": "test",
                        "EMAIL": "test@example.invalid",
                        "GIT_COMMITTER_DATE": "2026-03-31T14:05:00+02:00"}.items():
        monkeypatch.setenv(name, value)
        cli.env[name] = value
    git("init", "-q", "-b", "trunk")
    write("src/sum.c", SUM_C)


@pytest.fixture
def commits(repository):
    """By name."""
    write_database({"file": "../src/scale.c", "command": "cc -O2 -c ../src/scale.c -o scale.o"},
                   {"file": "../src/sum.c", "arguments": ["cc", "-c", "../src/sum.c"]})
    text, hashes = SCALE, {}
    for name, old, new in EDITS:
        assert old in text
        text = text.replace(old, new, 1)
        write("src/scale.c", text)
        hashes[name] = commit(name)
    return hashes


def track(cli, revision):
    git("checkout", "-q", revision)
    cli("corpus", "build", "-o", "corpus")
    cli("run", "corpus", "--git")


def test_compare_and_history_name_the_commit_that_lost_a_count(cli, commits):
    # Out of order, and all with one date: only ancestry can sort them.
    for name in sorted(commits):
        track(cli, commits[name])
    names = list(commits)
    for before, name in zip(names, names[1:]):
        comparison = cli.json("compare", commits[name][:8], status=name == "guilty")
        assert comparison["base"]["labels"]["commit"] == commits[before]
        assert comparison["summary"]["exact_lost"] == (name == "guilty")
    assert cli.json("compare", commits["rebound"])["loops_rebounded"] == 1
    cli("compare", commits["rebound"], "--fail-on", "max_looser", status=1)

    points = cli.json("history")["points"]
    assert [point["run"]["labels"]["commit"] for point in points] == list(commits.values())
    assert [point["totals"]["exact"] for point in points] == [3, 3, 3, 4, 4, 3, 4, 4]
    [failed] = [line for line in cli("history").stdout.splitlines() if "FAILED" in line]
    assert commits["guilty"][:12] in failed and "exact_lost 1" in failed
    assert len(cli.json("history", commits["rebound"])["points"]) == 3

    git("checkout", "-q", "trunk")
    line = Path("src/scale.c").read_text().split("i < a[0]")[0].count("\n") + 1
    [loop] = cli.json("history", "--loop", f"scale.c:{line}")["loops"]
    [event] = loop["events"]
    assert event["run"]["labels"]["commit"] == commits["guilty"]
    assert "exact_lost" in event["change"]["verdicts"]
    assert loop["since"]["labels"]["commit"] == commits["start"]
    events = [[event["run"]["labels"]["commit"] for event in loop["events"]]
              for loop in cli.json("history", "--function", "scale")["loops"]]
    assert events == [[commits["alike-loop"]], [commits["rebound"]], [commits["guilty"]]]
    assert "no run has such a loop" in cli("history", "--loop", "cale.c:2", status=2).stderr


def test_the_bisect_recipe_names_it_too(cli, commits):
    track(cli, commits["start"])
    git("bisect", "start", commits["last"], commits["start"])
    build = f"{shlex.quote(str(cli.program))} corpus build -o corpus"

    def bisect(good):
        return subprocess.run(["git", "bisect", "run", cli.program.with_name("scevtrack-bisect"),
                               good, build, "corpus"], env=cli.env, capture_output=True, text=True)

    failed = bisect("no-such-run")
    assert failed.returncode != 0 and "first bad commit" not in failed.stdout
    assert f"{commits['guilty']} is the first bad commit" in bisect(commits["start"]).stdout


def test_labels_come_from_git_and_the_baseline_skips_commits_without_a_run(cli, repository):
    write("a.ll", TRIPLING)

    def run(*options):
        return cli.json("run", "a.ll", "--git", *options)["run"]["labels"]

    def baseline(*names):
        return cli.json("compare", *names)["base"]["labels"]["commit"]

    root = commit("root")
    run()
    assert "no known ancestor" in cli("compare", status=2).stderr
    git("branch", "side")
    trunk, skipped = commit("trunk"), commit("skipped")
    run("--commit", "HEAD~1")
    run("--commit", skipped, "--engine", "llvm")
    git("checkout", "-q", "side")
    commit("side")
    git("checkout", "-q", "trunk")
    git("merge", "-q", "--no-edit", "side")
    merge = git("rev-parse", "HEAD")
    assert run() == {"commit": merge, "parent": skipped, "branch": "trunk", "corpus": "work",
                     "date": "2026-03-31T12:05:00Z"}
    # The root is no more steps away, but it is the older of the two.
    assert (baseline(), baseline("HEAD"), baseline("HEAD~2")) == (trunk, trunk, root)

    write("src/sum.c", "")
    assert (run()["commit"], baseline()) == (merge + "-dirty", merge)
    assert baseline(merge[:7] + "-dirty") == merge
    assert "knows no commit" in cli("run", "a.ll", "--git", "--commit", "typo", status=2).stderr
    assert "cannot read the repository" in cli("run", "a.ll", "--repo", "typo", status=2).stderr
    assert "--commit" in cli("run", "a.ll", status=2).stderr


def test_history_needs_no_git_and_survives_a_cycle_of_parents(cli):
    write("a.ll", TRIPLING)
    for name in "cab":
        cli("run", "a.ll", "--commit", name)
    points = cli.json("history")["points"]
    assert [point["step"]["base"]["labels"]["commit"] for point in points[1:]] == ["c", "a"]
    for name, parent in "xy", "yx":
        cli("run", "a.ll", "--commit", name, "--parent", parent)
    assert cli.json("compare", "x")["base"]["labels"]["commit"] == "y"
    assert len(cli.json("history")["points"]) == 5
    assert cli("history", "--figure", "cost", "--limit", "2").stdout.count("%") == 2
    assert "recurrences" in cli("history", "--figure", "typo", status=2).stderr


def test_a_corpus_follows_the_build_and_touches_nothing_else(cli, repository):
    write("src/a b.cpp", "static_assert(sizeof TEXT == 4);\n"
                         "void f(int *a) { for (int i = 0; i < N; ++i) a[i] = i; }")
    write("src/broken.c", "not C")
    write("corpus/mine.bc", "mine")
    quoted = {"file": "../src/a b.cpp",
              "command": r"""ccache g++ -DTEXT="\"a b\"" -DN=7 -fconserve-stack -Werror -flto """
                         r"""-MD -MF a.d -o a.o -c ../src/a\ b.cpp"""}
    again = {**quoted, "command": quoted["command"].replace("N=7", "N=9")}
    write_database(quoted, quoted, again, {"file": "x.S", "command": "as x.S"},
                   {"file": "../src/sum.c", "command": "clang-14 -c ../src/sum.c"})
    assert "skipped 1 file" in cli("corpus", "build/compile_commands.json", "-o", "corpus").stderr
    found = {path: [(loop["file"], loop["line"], loop["constant_max"]) for loop in loops(module)]
             for path, module in cli.modules("corpus/src").items()}
    assert found == {"a b.cpp.bc": [("src/a b.cpp", 2, "7")],
                     "a b.cpp.2.bc": [("src/a b.cpp", 2, "9")],
                     "sum.c.bc": [("src/sum.c", 3, "2147483647")]}
    assert [file.name for file in Path("build").iterdir()] == ["compile_commands.json"]

    write_database(quoted, {"file": "../src/broken.c", "command": "cc -c ../src/broken.c"})
    failed = cli("corpus", "build", "-o", "corpus", "--stage", "late", status=2)
    assert "broken.c:1:1: error" in failed.stderr
    assert sorted(file.name for file in Path("corpus").rglob("*.bc")) == ["a b.cpp.bc", "mine.bc"]
    for text, cause in ("{", "not a JSON array"), ("[{}]", "entry 1"), ("[]", "no C or C++"):
        assert cause in cli("corpus", write("bad.json", text), "-o", "corpus", status=2).stderr
