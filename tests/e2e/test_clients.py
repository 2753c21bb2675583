"""The other ways to the API: HTTP, grpcurl, Python, and the jobs for CI."""

import http.client
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

import scevtrack
from losses import NO_SIMULATION, store_loss, tripling
from samples import SUM_C, TRIPLING, eventually, tool, write

ROOT = Path(__file__).parents[2]


def serve_a_loss(cli):
    """Returns the server's gRPC and HTTP addresses."""
    write("corpus/a.ll", TRIPLING)
    store_loss(cli, "main", "patch")
    server, address = cli.serve("--http", "127.0.0.1:0")
    return address, urlsplit(server.stdout.readline().split()[-1]).netloc


def test_http_checks_the_host_the_token_and_the_body(cli):
    _, address = serve_a_loss(cli)
    token = (cli.home / "token").read_text().strip()

    def ask(path="/api/GetRun", body="{}", **changes):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json",
                   **{name.replace("_", "-"): value for name, value in changes.items()}}
        connection = http.client.HTTPConnection(address, timeout=30)
        connection.request("GET" if path == "/" else "POST", path, body,
                           {name: value for name, value in headers.items() if value})
        response = connection.getresponse()
        return response.status, response.read().decode()

    assert json.loads(ask()[1]) == cli.json("runs")["runs"][0]
    assert ask(Host="localhost:9000")[0] == 200
    status, page = ask("/", None, Authorization=None)
    assert status == 200 and '"snapshot"' not in page.split("<script>")[0] and token not in page
    for status, cause, request in [
            (401, "no token", {"Authorization": None}),
            (401, "does not accept", {"Authorization": "Bearer guess"}),
            (401, "ASCII", {"Authorization": "Bearer \xe9"}),
            (403, "Host", {"Host": "example.invalid"}),
            (403, "Host", {"path": "/", "body": None, "Host": "127.0.0.1.example.invalid"}),
            (415, "Content-Type", {"Content_Type": "text/plain"}),
            (411, "encoding", {"body": "", "Content_Encoding": "gzip"}),
            (413, "1 MiB", {"body": "", "Content_Length": str(2 << 20)}),
            (400, "not a valid RunRequest", {"body": '{"rnu": 1}'}),
            (400, "not a valid RunRequest", {"body": '{"run":' + "[" * 100_000}),
            (404, "no run 'other'", {"body": '{"run": "other"}'}),
            (404, "streams", {"path": "/api/WatchRun"}),
            (404, "no such method", {"path": "/api/Work"})]:
        answer = ask(**request)
        assert answer[0] == status and cause in json.loads(answer[1])["message"], request
    assert "in use" in cli("dashboard", "--http", address, status=2).stderr
    assert "loopback" in cli("dashboard", "--http", "0.0.0.0:0", status=2).stderr


def test_the_browser_gets_the_token_in_a_private_file(cli):
    write("bin/xdg-open", '#!/bin/sh\necho "$1" > draft && mv draft opened').chmod(0o755)
    cli.env.update(DISPLAY=":none", PATH=f"{Path('bin').resolve()}:{os.environ['PATH']}")
    dashboard = cli.start("dashboard", "--http", "127.0.0.1:0")
    link = dashboard.stdout.readline().split()[-1]
    eventually(Path("opened").exists)
    file = Path(Path("opened").read_text().strip())
    assert link in file.read_text() and file.stat().st_mode & 0o077 == 0
    dashboard.terminate()
    assert dashboard.wait() == 0 and not file.exists()


def test_the_manuals_calls_work(cli, build):
    address, http_address = serve_a_loss(cli)
    manual = (ROOT / "docs/clients.md").read_text().replace("127.0.0.1:50151", address).replace(
        "127.0.0.1:50152", http_address)
    env = {**cli.env, "no_proxy": "127.0.0.1", "PYTHONPATH": str(build / "python"),
           "PATH": f"{build / 'bin'}:{os.environ['PATH']}"}
    outputs = [subprocess.run([*program, script], env=env, check=True, text=True, timeout=60,
                              stdout=subprocess.PIPE).stdout
               for language, program in [("sh", ["bash", "-ec"]),
                                         ("python", [sys.executable, "-c"])]
               for script in re.findall(f"```{language}\n(.*?)```", manual, re.S)]
    assert len(outputs) == 3 and all("exact_lost" in output for output in outputs)
    assert "scevtrack.v1.Tracker.Compare" in outputs[0] and "COMPLETE" in outputs[0]


def test_the_python_client_runs_and_reads(cli, monkeypatch):
    _, address = cli.serve()
    monkeypatch.setenv("SCEVTRACK_HOME", str(cli.home))
    monkeypatch.delenv("SCEVTRACK_TOKEN", raising=False)
    modules = {f"p/{i:03}.ll": "".join(tripling(f"f{i}.{j}") for j in range(10)).encode()
               for i in range(110)} | {"q/file.ll": write("file.ll", TRIPLING)}
    with scevtrack.Client(address) as client:
        client.run(modules, scevtrack.RunLabels(commit="a"), scevtrack.Options(engine="llvm"))
        run = client.run(modules, scevtrack.RunLabels(commit="b", parent="a"), scevtrack.Options(
            engine="llvm", llvm_options=[NO_SIMULATION.partition("=")[2]]))
        assert list(client.runs())[0] == run
        assert [module.path for module in client.results("a")] == list(modules)
        assert client.report("a").totals.exact == client.compare().summary.exact_lost == 1101
        assert len({change.function for change in client.changes()}) == 1101
        assert [point.totals.exact for point in client.history(project="q").points] == [1, 0]

        [change] = client.changes(project="q")
        waiver = scevtrack.Waiver(verdicts=["loss"], path=change.path, function=change.function,
                                  loop_id=change.new.id)
        assert client.compare(waivers=[waiver]).changes_waived == 1
        detail = client.loop("a", change.path, change.function, "%loop")
        assert detail.answers[0].loop == change.base
        with pytest.raises(scevtrack.Error, match="there is no run 'c'"):
            client.report("c")
    with scevtrack.Client(address, "guess") as client, pytest.raises(scevtrack.Error) as error:
        client.report()
    assert error.value.code == "UNAUTHENTICATED"


def test_the_python_client_trusts_a_server_by_its_certificate(cli):
    tool("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
         "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key", "-out", "cert")
    token = cli("token", "add", "reader", "--role", "read").stdout
    _, address = cli.serve("--tls-cert", "cert", "--tls-key", "key")
    with scevtrack.Client(address, token, ca="cert") as client:
        assert list(client.runs()) == []
    with scevtrack.Client(address, token) as client, pytest.raises(scevtrack.Error) as error:
        list(client.runs())
    assert error.value.code == "UNAVAILABLE"


def git(*words):
    return tool("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid",
                *words).decode().strip()


def commit(files):
    for path, content in files.items():
        write(path, content)
    git("add", *files)
    git("commit", "-qm", "change")
    return git("rev-parse", "HEAD")


def github_job():
    """The script that gates, its variables, and the one that names the target."""
    workflow = yaml.safe_load((ROOT / "clients/ci/github.yml").read_text())
    [step] = [step for step in workflow["jobs"]["gate"]["steps"] if "TARGET" in step.get("env", {})]
    return step["run"], workflow["env"], "TARGET"


def gitlab_job():
    job = yaml.safe_load((ROOT / "clients/ci/gitlab.yml").read_text())["scevtrack"]
    return "\n".join(job["script"]), job["variables"], "CI_MERGE_REQUEST_DIFF_BASE_SHA"


@pytest.mark.parametrize("job", [github_job, gitlab_job])
def test_a_ci_job_gates_against_the_merge_base(cli, job):
    script, variables, target_variable = job()

    def pipeline(target, status):
        env = {**cli.env, **variables, target_variable: target, "GITHUB_STEP_SUMMARY": "summary",
               "PATH": f"{cli.program.parent}:{os.environ['PATH']}"}
        done = subprocess.run(["sh", "-ec", script], env=env, text=True, timeout=120,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == status, done.stdout
        return done.stdout

    git("init", "-qb", "main")
    commit({"CMakeLists.txt": "cmake_minimum_required(VERSION 3.25)\nproject(p C)\n"
                              "add_library(p sum.c)\n", "sum.c": SUM_C})
    assert "first commit" in pipeline("", status=0)
    target = commit({"README": "A sum.\n"})
    git("checkout", "-qb", "patch", "HEAD^")
    commit({"sum.c": SUM_C.replace("i < n", "a[i] < n")})

    said = pipeline(target, status=1)
    assert "Imported run" in said and "Failed on exact_lost" in said
    assert Path(".scevtrack/report/summary.md").read_text().startswith("**Failed on exact_lost")
    assert '"exact_lost":1' in Path(".scevtrack/report/report.html").read_text()

    # Without a baseline that it can read, it builds the merge base and comes back.
    for baseline in Path(".scevtrack/baselines").iterdir():
        baseline.write_bytes(baseline.read_bytes()[:-1])
    commit({".scevtrack-waivers": said.splitlines()[-1]})
    said = pipeline(target, status=0)
    assert said.count("Stored run") == 2 and "Waivers let 1 change pass" in said
    assert git("branch", "--show-current") == "patch"
    assert len(list(Path(".scevtrack/baselines").iterdir())) == 2

    commit({"sum.c": "int"})
    assert "the build of" in pipeline(target, status=2)
