"""`check`, `compare --check` and `reduce`."""

import shlex
import subprocess
from pathlib import Path

import pytest

from samples import CASES, TRIPLING, counting_loop, scale_case, write

LLVM = ["--engine", "llvm"]
WRONG = CASES / "wrong"

TWO_LOOPS = counting_loop("counted") + counting_loop("bystander", "%loaded") + """
define void @dead_loop(i8 %n) {
entry:
  br i1 false, label %loop, label %exit
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
"""


def findings(report, kind):
    return [finding for group in report["check"]["groups"] for finding in group["findings"]
            if finding["kind"] == kind]


def reduced(cli, command):
    """Runs a printed command, and holds the test that it writes against lit."""
    cli(*shlex.split(command)[1:], "-o", "reduced.ll")
    write("lit.cfg.py", "import lit.formats\n"
                        "config.name, config.test_format = 'reduced', lit.formats.ShTest()\n"
                        "config.suffixes = ['.ll']\n")
    tools = subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip()
    subprocess.run([f"{tools}/lit", "-v", "--path", tools, "reduced.ll"], check=True, timeout=120)
    return Path("reduced.ll").read_text()


def test_llvm_is_caught_where_it_is_wrong(cli):
    report = cli.json("check", WRONG, *LLVM, status=1)
    false = {finding["path"]: finding for finding in findings(report, "EXECUTION")}
    assert set(false) == {"greater-than-rounding-overflows.ll", "unused-twin-phi-lends-nuw.ll",
                          "partial-exit-test-on-widened-counter.ll"}
    count = false["greater-than-rounding-overflows.ll"]
    assert count["cause"] == "false exact" and "%start = " in count["inputs"]
    assert "backedges" in count["event"]
    assert cli.json("report", "check")["check"] == report["check"]


def test_native_has_no_finding(cli):
    report = cli.json("check", CASES, "--generate", "300", "--attempts", "200")["check"]
    assert report["groups"] == [] and report["coverage"]["checked"] > 200


def test_generated_loops_catch_llvm(cli):
    report = cli.json("check", "--generate", "1000", "--seed", "7", *LLVM, status=1)
    assert "false nuw" in {finding["cause"] for finding in findings(report, "EXECUTION")}
    assert findings(report, "ORDER") and findings(report, "STALENESS")


def test_only_the_checks_asked_for_are_made(cli):
    case = WRONG / "greater-than-rounding-overflows.ll"
    assert "Execution" not in cli("check", case, *LLVM, "--only", "order,staleness").stdout
    cli("check", case, *LLVM, "--only", "execution", status=1)
    assert "typo" in cli("check", case, "--only", "typo", status=2).stderr
    assert "--generate" in cli("check", status=2).stderr


def test_a_loop_that_is_never_entered_is_not_passed(cli):
    write("a.ll", TWO_LOOPS)
    coverage = cli.json("check", "a.ll")["check"]["coverage"]
    assert (coverage["loops"], coverage["checked"], coverage["never_entered"]) == (3, 2, 1)
    assert cli.modules("check", command="show")["a.ll"]["check"]["unchecked"] == [
        {"function": "dead_loop", "header": "loop", "reason": "never_entered"}]


def test_a_check_is_no_part_of_history(cli):
    write("in/a.ll", counting_loop())
    cli("run", "in", "--commit", "one")
    cli("run", "in", "--commit", "two", "--parent", "one")
    cli("check", "in")
    assert cli.json("compare")["new"]["labels"]["commit"] == "two"
    assert len(cli.json("history")["points"]) == 2


def test_compare_executes_just_the_changed_loops(cli):
    write("in/same.ll", counting_loop())
    write("in/wrong.ll", (WRONG / "greater-than-rounding-overflows.ll").read_text())
    cli("run", "in", "--commit", "base")
    cli("run", "in", "--commit", "new", *LLVM)
    gate = ["--fail-on", "exact_lost"]
    cli("compare", "base", "new", *gate)
    comparison = cli.json("compare", "base", "new", "--check", *gate, status=1)
    assert comparison["failed_on"] == ["finding"]
    assert [finding["path"] for finding in findings(comparison, "EXECUTION")] == ["wrong.ll"]
    assert "false exact" in reduced(cli, findings(comparison, "EXECUTION")[0]["command"])
    assert cli.json("compare", "new", "new", "--check")["check"]["coverage"]["loops"] == 0


@pytest.mark.parametrize("kind", ["EXECUTION", "ORDER"])
def test_a_finding_reduces_to_a_lit_test(cli, kind):
    case = {"EXECUTION": "unused-twin-phi-lends-nuw", "ORDER": "dead-copy-lends-nuw-to-live-loop"}
    write("it's.ll", (WRONG / f"{case[kind]}.ll").read_text() + TWO_LOOPS)
    finding = findings(cli.json("check", "it's.ll", *LLVM, "--attempts", "64", status=1), kind)[0]
    test = reduced(cli, finding["command"])
    assert finding["cause"] in test and "; CHECK" in test and "bystander" not in test


def test_a_lost_count_reduces_to_a_lit_test(cli):
    write("a.ll", TWO_LOOPS + TRIPLING)
    cli("run", "a.ll", "--commit", "base", *LLVM)
    cli("run", "a.ll", "--commit", "new", *LLVM, "--llvm-option=-scalar-evolution-max-iterations=0")
    test = reduced(cli, cli.json("compare", "base", "new", status=1)["changes"][0]["command"])
    assert "-scalar-evolution-max-iterations=0" in test.splitlines()[0]
    assert "Unpredictable backedge-taken count" in test and len(test.splitlines()) < 40
    assert "no changed loop" in cli("reduce", "new", "a.ll", "--base", "base", "--function",
                                    "counted", status=2).stderr


def test_a_crash_reduces_to_an_expected_failure(cli):
    write("a.ll", TWO_LOOPS)
    report = cli.json("run", "a.ll", "--commit", "crash", *LLVM,
                      "--passes", "function(trigger-verifier-error,verify)")
    test = reduced(cli, report["failures"][0]["command"])
    assert "XFAIL" in test and "phi" not in test


def test_a_report_clusters_unknown_loops_and_shows_the_smallest(cli):
    small = counting_loop("small", "%bound").replace("  %more", "  %bound = load i8, ptr %p\n%more")
    large = small.replace("small", "large").replace("\n%more", "\n  store i8 %i, ptr %p\n%more")
    write("in/a.ll", large)
    write("in/b.ll", small)
    write("in/c.ll", scale_case("diamond-phi-chain", 3))
    cli("run", "in", "--commit", "main")
    cluster = cli.json("report", "main")["clusters"][0]
    assert (cluster["reason"], cluster["loops"]) == ("reloaded_bound", 2)
    assert (cluster["function"], cluster["example"]["blame"]) == ("small", "bound")
    assert "reloaded_bound" in reduced(cli, cluster["command"])


def test_compare_names_the_rule_that_only_one_engine_has(cli):
    case = CASES / "missed/clear-lowest-set-bit.ll"
    cli("run", case, "--commit", "llvm", *LLVM)
    cli("run", case, "--commit", "native")
    assert ", by the rule " in cli("compare", "llvm", "native", "--fail-on", "never").stdout
