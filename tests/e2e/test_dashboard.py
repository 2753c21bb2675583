"""The dashboard and the HTML reports, in a real browser. Screenshots go to each test's tmp_path."""

import json
import re
import shlex
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys

from browser import Browser
from losses import HOSTILE_NAMES, NO_SIMULATION, store_hostile_runs, store_loss, tripling
from samples import CASES, SUM_C, TRIPLING, counting_loop, eventually, tool, write


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(chromium):
    yield chromium
    assert chromium.complaints() == []


def start_dashboard(cli):
    """Returns the link that signs the reader in."""
    dashboard = cli.start("dashboard", "--no-browser", "--http", "127.0.0.1:0")
    return dashboard.stdout.readline().split()[-1]


def store_commits(cli):
    """Under the engine llvm, the last commit loses a count. The native engine keeps it."""
    write("corpus/maths/tripling.ll", TRIPLING)
    write("corpus/maths/count.ll", counting_loop())
    write("corpus/text/sum.bc",
          tool("clang-22", "-g", "-c", "-emit-llvm", write("sum.c", SUM_C), "-o-"))
    cli("run", "corpus", "--commit", "third", "--engine", "native")
    for commit, options in [("first", ["--branch", "old"]), ("second", ["--parent", "first"]),
                            ("third", ["--parent", "second", NO_SIMULATION])]:
        cli("run", "corpus", "--commit", commit, "--engine", "llvm", *options)


def test_from_the_history_to_a_comparison_to_a_loop(cli, page, tmp_path):
    store_commits(cli)
    link = start_dashboard(cli)
    page.open(link, "History")
    assert "token" not in page.driver.current_url
    assert page.texts("tbody a") == ["third", "second", "first"]
    assert page.texts("tbody .badge") == ["failed"]
    page.photograph(tmp_path, "history")

    shown = page.click_last_point("1 of 3 loops changed")
    assert "Failed on" in shown and "noise band" in shown
    assert "i32 4" in page.texts(".sides del")
    page.photograph(tmp_path, "compare")

    shown = page.click(".change a", "Reduce")
    assert "%i.next = mul i32 %i, 3" in shown and "Followed back to first" in shown
    exact = page.texts(".answers tbody tr:first-child td")[:3]
    assert exact[0].startswith("unknown") and exact[1] == "i32 4" and exact[2].endswith(" 4")
    page.photograph(tmp_path, "loop")
    assert "CHECK" in cli(*shlex.split(page.texts(".command code")[1])[1:]).stdout
    assert page.open(page.driver.current_url, "Reduce") == shown

    page.open(link.split("#")[0] + "#/loop?path=text/sum.bc&function=sum&loop=%25nothing",
              "has no loop '%nothing'")


def test_filters_narrow_the_history_and_the_comparison(cli, page):
    store_commits(cli)
    url = start_dashboard(cli)
    page.open(url, "History")
    page.choose("#project", "text", "Commits")
    eventually(lambda: not page.all("tbody .badge"))
    page.choose("#project", "maths", "exact_lost 1")
    page.choose("#branch", "old", "One commit has a run")
    page.choose("#engine", "native", "native: scevtrack")

    page.open(url.split("#")[0] + "#/compare?base=second&new=third@llvm", "1 change")
    page.all("#function")[0].send_keys("nowhere", Keys.ENTER)
    page.wait_for("No change fits")
    assert page.driver.switch_to.active_element.get_attribute("id") == "function"
    page.click("main > .card a", "1 change")
    page.click("#exact_lost", "1 change")
    assert page.driver.current_url.endswith("compare?base=%233&new=%234&only=exact_lost")


def test_precision_has_shares_reasons_rivals_and_findings(cli, page, tmp_path):
    store_commits(cli)
    page.open(start_dashboard(cli), "History")
    shown = page.click("nav a[href='#/precision']", "have not been checked")
    assert page.texts(".tile .figure") == ["66.7% exact", "0.0% bounded", "33.3% unknown"]
    assert "maths" in shown and page.texts(".shares .number a") == ["1"]
    assert page.driver.current_url.endswith("precision?run=%234")
    page.click(".examples a", "The lack of an exact count")
    assert page.texts("pre mark")[0].startswith("  br i1 %more")

    write("wrong/a.ll", (CASES / "wrong/unused-twin-phi-lends-nuw.ll").read_text())
    write("wrong/b.ll", tool("python3", CASES / "scale/phi-order-changes-answer.py", "40"))
    cli("run", "wrong", "--commit", "w", "--engine", "llvm")
    cause = cli.json("check", "wrong", "--engine", "llvm", status=1)["check"]["groups"][0]["cause"]
    page.click("nav a[href='#/precision']", cause)
    page.click("section:last-of-type summary", "scevtrack reduce")
    page.photograph(tmp_path, "precision")


def test_the_keyboard_alone_signs_in_and_reaches_a_comparison(cli, page, tmp_path):
    store_commits(cli)
    server, _ = cli.serve("--http", "127.0.0.1:0")
    page.open(server.stdout.readline().split()[-1], "needs a token")
    page.press("guess", Keys.ENTER)
    page.wait_for("does not accept")
    page.photograph(tmp_path, "sign-in")
    page.press((cli.home / "token").read_text().strip(), Keys.ENTER)
    page.wait_for("Commits")
    assert any(page.press(Keys.TAB).text == "third" for _ in range(20))
    page.press(Keys.ENTER)
    page.wait_for("1 of 3 loops changed")

    def background():
        return page.all("body")[0].value_of_css_property("background-color")

    light = background()
    page.all("#theme")[0].send_keys(Keys.ENTER)
    page.open(page.driver.current_url, "Verdicts")
    assert background() != light
    page.photograph(tmp_path, "dark")

    server.terminate()
    server.wait()
    page.click("nav a", "The server does not answer")


def test_a_run_and_its_worker_show_as_they_come(cli, page, tmp_path):
    server, address = cli.serve("--jobs", "0", "--http", "127.0.0.1:0")
    url = server.stdout.readline().split()[-1]
    page.open(url + "#token=" + (cli.home / "token").read_text().strip(), "No runs yet")
    page.photograph(tmp_path, "empty")
    page.click("nav a[href='#/runs']", "No runs yet")
    write("corpus/a.ll", TRIPLING)
    cli.start("run", "corpus", "--commit", "waiting", "--server", address)
    assert "0 of 1" in page.wait_for("None is connected")
    cli.start("worker", "--server", address, "--engine", "llvm")
    page.wait_for("idle")
    page.photograph(tmp_path, "runs")
    cli.start("worker", "--server", address)
    page.wait_for("1 done")


def test_a_long_comparison_is_paged(cli, page):
    write("corpus/a.ll", "".join(tripling(f"f{i}") for i in range(120)))
    store_loss(cli)
    cli("compare", "--html", "report.html", status=1)
    served = start_dashboard(cli)
    page.open(served, "History")
    for url in served.split("#")[0] + "#/compare", Path("report.html").resolve().as_uri():
        page.open(url, "120 changes")
        names = page.texts(".change h3 code")
        for last in "f99 ", "f119 ":
            page.click("#next", last)
            names += page.texts(".change h3 code")
        assert names == [f"f{i} %loop" for i in range(120)] and not page.all("#next")
    cli("compare", "--html", "short.html", "--limit", "20", status=1)
    page.open(Path("short.html").resolve().as_uri(), "leaves out the last 100 changes")


def test_a_report_in_one_file_needs_no_server(cli, page, tmp_path):
    store_commits(cli)
    assert "exact_lost" in cli("compare", "--html", "compare.html", status=1).stdout
    cli("report", "third@llvm", "--html", "report.html")
    page.open(Path("compare.html").resolve().as_uri(), "1 of 3 loops changed")
    page.choose("#project", "maths", "1 change")
    shown = page.click(".change a", "Followed back to first")
    assert "mul i32 %i, 3" in shown and "scevtrack reduce --base" in shown
    page.click("nav a[href='#/history']", "Commits")
    page.click("tbody tr:nth-child(2) a", "Not in this file")

    page.open(Path("report.html").resolve().as_uri(), "Engine against engine")
    page.click(".examples a", "mul i32 %i, 3")
    assert page.driver.execute_script("return performance.getEntriesByType('resource')") == []
    assert "cannot write" in cli("report", "first", "--html", "no/such.html", status=2).stderr


def test_a_pair_of_pipelines_and_a_failed_module_have_their_reports(cli, page, tmp_path):
    write("corpus/a.ll", TRIPLING)
    cli("pair", "corpus", "--base", "llvm", "--engine", "llvm", NO_SIMULATION, "--rounds", "4",
        "--pipeline", "indvars", "--fail-on", "never", "--html", "pair.html")
    page.open(Path("pair.html").resolve().as_uri(), "from 4 paired rounds")
    assert page.all(".gauge .interval") and "with other output" in page.texts(".figure")[0]
    page.photograph(tmp_path, "pair")
    page.click("nav a[href='#/precision']", "measured a pipeline")

    write("corpus/b.ll", "define")
    cli("run", "corpus", "--commit", "c", status=2)
    cli("report", "c", "--html", "report.html")
    assert "UNREADABLE" in page.open(Path("report.html").resolve().as_uri(), "1 failed module")
    page.photograph(tmp_path, "failure")


def test_names_stay_text_in_every_view(cli, page):
    store_hostile_runs(cli)
    cli("compare", "--html", "report.html", status=1)
    served = start_dashboard(cli)
    page.open(served, "History")

    def is_text(shown):
        assert not page.all("img, iframe, main script, a:not([href^='#/'])")
        assert not re.search("[\x00-\x08\x1b\u202e]", shown)
        return HOSTILE_NAMES[0] in shown

    assert is_text(page.click("nav a[href='#/runs']", "Stored runs"))
    for url in served.split("#")[0], Path("report.html").resolve().as_uri():
        assert is_text(page.open(url + "#/history", "Commits"))
        assert is_text(page.open(url + "#/precision", "Projects"))
        assert is_text(page.open(url + "#/compare", "Verdicts"))
        loops = [link.get_attribute("href") for link in page.all(".change a")]
        assert len(loops) == len(HOSTILE_NAMES)
        assert all([is_text(page.open(loop, "mul i32 %i, 3")) for loop in loops])


def test_postgresql_under_llvm_16_19_22_and_native(cli, page, request, tmp_path):
    corpus = request.config.getoption("--postgres")
    if not corpus:
        pytest.skip("needs --postgres, and builds three engines")
    for parent, version in ("", 16), ("llvm-16", 19), ("llvm-19", 22):
        cli("engine", "add", "dev", "--llvm-config", f"llvm-config-{version}",
            "--snapshot", f"llvm{version}")
        for engine in "dev", f"llvm{version}":
            cli("run", corpus, "--commit", f"llvm-{version}", "--parent", parent,
                "--engine", engine, "--branch", "main")
    cli("run", corpus, "--commit", "llvm-22", "--engine", "native")
    cli("check", corpus, "--engine", "llvm22", status=1)
    expected = json.loads(cli("compare", "llvm-22@dev", "--json", "--fail-on", "never").stdout)

    link = start_dashboard(cli)
    page.open(link, "History")
    page.choose("#engine", "dev", "dev: LLVM 22")
    assert page.texts("tbody a") == ["llvm-22", "llvm-19", "llvm-16"]
    page.photograph(tmp_path, "history")
    page.click_last_point(f"{expected['total_changes']:,} changes")
    assert page.all(".gauge .band")
    page.photograph(tmp_path, "compare")
    page.choose("#only", "exact_gained", f"\n{expected['summary']['exact_gained']} changes")
    shown = page.click(".change a", "Reduce")
    assert all(name in shown for name in ["LLVM 16", "LLVM 19", "LLVM 22", "native", "define "])
    assert "exact_gained" in page.texts(".entry .badge")[0]
    page.photograph(tmp_path, "loop")
    page.open(link.split("#")[0] + "#/precision?run=llvm-22@llvm22", "Execution checked")
    page.photograph(tmp_path, "precision")
    page.click("nav a[href='#/runs']", "Stored runs")
    page.photograph(tmp_path, "runs")
