"""Runs in files, other tools' formats, waivers, and names in every output but the dashboard."""

import csv
import io
import json
import re
import shlex
import sqlite3
from datetime import datetime
from pathlib import Path

import pytest

from losses import HOSTILE_NAMES, store_hostile_runs, store_loss, tripling
from samples import TRIPLING, counting_loop, tool, verdicts, without, write

CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.fixture
def loss(cli):
    """From run a to run b, the loops of f and g lose their counts."""
    write("corpus/one/a b.ll", tripling("f") + tripling("g"))
    write("corpus/two/count.ll", counting_loop())
    store_loss(cli)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_an_imported_run_is_the_exported_one(cli, loss):
    write("corpus/broken.ll", "define")
    write("corpus/broken.ll.gz", b"\x1f\x8b\x08")
    cli("run", "corpus", "--commit", "c", "--parent", "b", "--engine", "llvm", status=2)
    for name in "a", "c", "b":
        cli("export", name, "-o", f"{name}.run")
    other = ["--db", "other.db"]
    cli("import", "c.run", "a.run", *other)
    cli("import", "-", *other, stdin=Path("b.run").read_bytes())

    assert cli("show", "c", "--values", "--json", *other).stdout == cli(
        "show", "c", "--values", "--json").stdout
    assert cli("extract", "a", "two/count.ll", *other).stdout == counting_loop()
    ids = {"id", "command", "base_command", "new_command"}
    assert without(cli.json("compare", "b", *other, status=1), ids) == without(
        cli.json("compare", "b", status=1), ids)


def test_a_damaged_export_imports_nothing(cli, loss):
    cli("export", "a", "-o", "a.run")
    whole = Path("a.run").read_bytes()
    cuts = {whole[:size]: "damaged" for size in range(16, len(whole), len(whole) // 12)}
    flips = {whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:]: "damaged"
             for at in (60, len(whole) // 2, len(whole) - 1)}
    others = {b"": "not a file", b"PK\3\4": "zip", whole.replace(b"\n", b"\r\n"): "line ends",
              whole.replace(b"run 1", b"run 2", 1): "newer"}
    for content, cause in {**cuts, **flips, **others}.items():
        assert cause in cli("import", write("bad.run", content), status=2).stderr
    assert "No such file" in cli("import", "missing.run", status=2).stderr
    assert len(cli.json("runs")["runs"]) == 2

    cli("export", "nothing", "-o", "a.run", status=2)
    assert Path("a.run").read_bytes() == whole and not list(Path().glob("*.part"))


@pytest.mark.parametrize("command", ["export a -o", "report a --html", "compare a b --html",
                                     "reduce b two/count.ll -o"])
def test_no_output_overwrites_a_database(cli, loss, command):
    assert "is a database" in cli(*command.split(), cli.home / "scevtrack.db", status=2).stderr
    assert len(cli.json("runs")["runs"]) == 2


def test_csv_has_a_row_for_each_loop_or_change(cli, loss):
    rows = rows_of(cli("export", "a", "--format", "csv").stdout)
    assert [(row["path"], row["function"], row["constant_max"]) for row in rows] == [
        ("one/a b.ll", "f", "4"), ("one/a b.ll", "g", "4"), ("two/count.ll", "f", "254")]
    narrowed = cli("compare", "--csv", "--function", "g", "--project", "one/", status=1)
    [row] = rows_of(narrowed.stdout)
    assert (row["base_exact"], row["new_exact"], row["direction"]) == ("i32 4", "", "LOSS")


def test_lnt_gets_a_report_for_its_default_suite(cli, loss):
    report = json.loads(cli("export", "a", "--format", "lnt", "--order", "1234").stdout)
    assert report["format_version"] == "2" and report["machine"]["name"]
    assert all(isinstance(value, str) for value in report["run"].values())
    assert report["run"]["llvm_project_revision"] == "1234"
    started = datetime.strptime(report["run"]["start_time"], "%Y-%m-%dT%H:%M:%S")
    assert {test["name"]: test["score"] for test in report["tests"]} == {
        "scevtrack/llvm/corpus": 3, "scevtrack/llvm/corpus/one": 2, "scevtrack/llvm/corpus/two": 1}
    assert set(report["tests"][0]) == {"name", "compile_time", "compile_status", "score"}
    seconds = cli.json("report", "a")["totals"]["analysis_seconds"]
    assert report["tests"][0]["compile_time"] == seconds
    unordered = json.loads(cli("export", "a", "--format", "lnt").stdout)
    assert unordered["run"]["llvm_project_revision"] == started.strftime("%Y%m%d%H%M%S")


def test_bencher_gets_either_version_of_its_format(cli, loss):
    old, new = (json.loads(cli("export", "b", "--format", name).stdout)
                for name in ("bencher", "bencher-v1"))
    measures = old["scevtrack/llvm/corpus"]
    assert measures["exact-loops"] == {"value": 1} and measures["loops"] == {"value": 3}
    assert measures["latency"]["value"] == pytest.approx(
        1e9 * cli.json("report", "b")["totals"]["analysis_seconds"])
    assert new == {name: [{"measures": each}] for name, each in old.items()}


def test_the_sql_views_agree_with_the_report(cli, loss):
    database = sqlite3.connect(f"file:{cli.home}/scevtrack.db?mode=ro", uri=True)
    totals = cli.json("report", "b")["totals"]
    names = ["modules", "failed_modules", "loops", "exact", "bounded", "recurrences"]
    assert database.execute(f"SELECT {', '.join(names)} FROM run_totals WHERE commit_name = 'b'"
                            ).fetchall() == [tuple(totals[name] for name in names)]
    manual = (Path(__file__).parents[2] / "docs/exports.md").read_text()
    [query] = re.findall(r"```sql\n(.*?)```", manual, re.S)
    lost = database.execute(query.replace("'main'", "'a'").replace("'patch'", "'b'")).fetchall()
    assert [row[:2] for row in lost] == [("one/a b.ll", "f"), ("one/a b.ll", "g")]


def test_markdown_fits_in_a_comment(cli):
    write("corpus/a.ll", "".join(tripling(f"{i}" + "é" * 400) for i in range(300)))
    store_loss(cli)
    assert "290 changes not shown" in cli("compare", "--markdown", status=1).stdout
    everything = cli("compare", "--markdown", "--limit", "0", status=1).stdout
    assert len(everything.encode()) < 65_536 and everything.endswith("    ...\n\n</details>\n")


def test_a_waiver_accepts_one_loss_of_one_loop(cli, loss):
    def compare(text, status):
        return cli.json("compare", "--waivers", write("waivers", text), status=status)

    first, second = cli("compare", "--print-waivers", status=1).stdout.splitlines()
    partly = compare(first, status=1)
    assert [(c["function"], bool(c["waived"])) for c in partly["changes"]] == [
        ("g", False), ("f", True)]
    still = cli("compare", "--print-waivers", "--waivers", "waivers", status=1)
    assert still.stdout.splitlines() == [second]
    both = f"# Simulation was too slow.\n{first}\n\n{second}\n"
    assert compare(both, status=0)["changes_waived"] == verdicts(partly)["exact_lost"] == 2
    assert compare(both.replace("exact_lost,", ""), status=1)["failed_on"] == ["exact_lost"]
    compare(re.sub(r"(?m)^exact\S+", "loss", both), status=0)

    # It outlasts an edit elsewhere in the module, and is noted once it has served.
    write("corpus/one/a b.ll", counting_loop("h") + tripling("f") + tripling("g"))
    store_loss(cli, "c", "d")
    compare(both, status=0)
    assert "2 waivers fit no change, the first at waivers:2" in cli(
        "compare", "a", "c", "--waivers", "waivers").stderr


def test_a_waiver_file_is_read_as_people_save_it(cli, loss):
    clean = cli("compare", "--print-waivers", status=1).stdout
    for text in ["\ufeff" + clean.replace("\n", "\r\n"), clean.replace("\n", "\r"), clean.rstrip(),
                 clean.replace(" ", "\t"), clean.replace(" ", " \u00a0"), clean.replace(",", ", ")]:
        cli("compare", "--waivers", write("waivers", text))
    for content, cause in [(clean.encode("utf-16"), "not in UTF-8"),
                           ("# é\n".encode("latin-1"), "not in UTF-8"),
                           ("\nexact_lots a.ll", "waivers:2: there is no verdict 'exact_lots'"),
                           ("loss a.ll f %loop", "waivers:1: '%loop' is not a loop's id"),
                           (clean.replace("\\20", " "), "no space inside"),
                           ("#" * (17 << 20), "larger than 16 MiB")]:
        assert cause in cli("compare", "--waivers", write("waivers", content), status=2).stderr
    assert "Is a directory" in cli("compare", "--waivers", "corpus", status=2).stderr


def test_names_stay_text_in_every_output(cli):
    store_hostile_runs(cli)
    outputs = {" ".join(words): cli(*words, status=int(words[0] == "compare")).stdout for words in [
        ["runs"], ["show", "#2"], ["report", "#2"], ["history"], ["history", "--loop", "%loop"],
        ["compare"], ["compare", "--json"], ["compare", "--markdown"], ["compare", "--csv"],
        ["compare", "--print-waivers"],
        *(["export", "#2", "--format", name] for name in ("csv", "lnt", "bencher", "bencher-v1"))]}
    for command, output in outputs.items():
        assert not CONTROLS.search(output.replace("\r\n", "\n")), command
        assert "onerror" in output or command == "history", command

    changes = json.loads(outputs["compare --json"])["changes"]
    assert {change["function"] for change in changes} == set(HOSTILE_NAMES)
    assert json.loads(outputs["export #2 --format lnt"])["run"]["branch"] == "".join(HOSTILE_NAMES)

    html = tool("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink",
                stdin=outputs["compare --markdown"].encode()).decode()
    assert set(re.findall(r"<(\w+)", html)) == {"p", "strong", "pre", "code", "details", "summary"}
    assert "onerror" not in re.sub(r"<pre>.*?</pre>", "", html, flags=re.S)

    for command in "compare --csv", "export #2 --format csv":
        rows = rows_of(outputs[command])
        assert len(rows) == len(HOSTILE_NAMES)
        assert "'=SUM(1,2);\"@A1" in [r["function"] for r in rows]
        assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())

    cli("compare", "--waivers", write("waivers", outputs["compare --print-waivers"]))
    for change in changes:
        words = tool("bash", "-c", "printf '%s\\0' " + change["command"]).decode().split("\0")
        assert words[-2] == change["path"] and words[:-1] == shlex.split(change["command"])

    cli("export", "#2", "-o", "hostile.run")
    assert not CONTROLS.search(cli("import", "hostile.run").stdout)
    database = sqlite3.connect(cli.home / "scevtrack.db")
    assert {name for name, in database.execute("SELECT function FROM run_loops WHERE run_id = 3")
            } == set(HOSTILE_NAMES)


def test_steps_are_kept_by_project_and_go_with_their_runs(cli, loss):
    def steps(*options):
        return [(point["totals"]["exact"], bool(point.get("step", {}).get("failed_on")))
                for point in cli.json("history", *options)["points"]]

    write("corpus/two/more.ll", TRIPLING)
    cli("run", "corpus", "--commit", "c", "--parent", "b", "--engine", "llvm")
    assert steps() == [(3, False), (1, True), (4, False)]
    assert steps("--project", "two") == [(1, False), (1, False), (2, False)]
    assert "no module in the project" in cli("history", "--project", "three", status=2).stderr
    cli("delete", "b")
    assert steps() == [(3, False), (4, False)]
    assert sqlite3.connect(cli.home / "scevtrack.db").execute(
        "SELECT count(*) FROM points WHERE 2 IN (run_id, base_id)").fetchone() == (0,)
