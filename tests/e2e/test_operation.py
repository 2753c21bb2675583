"""Restarts, kills, a full disk, backups and pruning."""

import json
import random
import resource
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from samples import (CASES, answers, counting_loop, eventually, has_ended, scale_case, workers_of,
                     write)

LLVM = ["--engine", "llvm"]


def query(cli, sql, file="scevtrack.db"):
    with closing(sqlite3.connect(cli.home / file, timeout=60)) as database, database:
        return database.execute(sql).fetchall()


def assert_whole(cli):
    assert query(cli, "PRAGMA integrity_check") == [("ok",)]
    assert query(cli, """SELECT id FROM runs WHERE modules_done != (
        SELECT count(*) FROM results WHERE run_id = id AND status != 'PENDING')""") == []
    assert query(cli, "PRAGMA foreign_key_check") == []


def stored(cli, run):
    return answers(cli.modules(run, command="show"))


@pytest.fixture
def expected(cli):
    """The answers for the folder `in`, which takes LLVM about a second."""
    for i in range(40):
        write(f"in/{i}.ll", scale_case("guards-recollected-per-loop", 200 + i))
    return answers(cli.modules("in", *LLVM))


def done_so_far(cli, *reach):
    runs = cli.json("runs", *reach)["runs"]
    return runs and runs[0]["modules_done"]


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_and_its_client_go_on_after_a_restart(cli, expected, sent):
    server, address = cli.serve("--jobs", "1")
    client = cli.start("run", "in", "--commit", "c", *LLVM, "--server", address)
    eventually(lambda: done_so_far(cli, "--server", address))
    children = workers_of(server)
    server.send_signal(sent)
    assert server.wait() == (0 if sent == signal.SIGTERM else -sent)
    eventually(lambda: all(map(has_ended, children)))
    assert cli.json("runs")["runs"][0]["state"] == "INCOMPLETE"
    cli.serve(listen=address)
    assert client.wait() == 0
    assert stored(cli, "c") == expected


def test_a_run_is_finished_only_by_the_build_that_began_it(cli, expected):
    run = cli.start("run", "in", "--commit", "c", *LLVM, "--jobs", "1")
    eventually(lambda: (cli.home / "scevtrack.db-wal").exists() and done_so_far(cli))
    assert cli.json("runs")["runs"][0]["state"] == "RUNNING"
    run.kill()
    run.wait()
    [(build,)] = query(cli, "SELECT engine_build FROM runs")
    query(cli, "UPDATE runs SET engine_build = 'another'")
    assert "build" in cli("resume", "c", status=2).stderr
    query(cli, f"UPDATE runs SET engine_build = '{build}'")
    cli("resume", "c")
    assert stored(cli, "c") == expected


def test_random_kills_lose_nothing(cli, expected, request, tmp_path):
    chance = random.Random(1)
    (tmp_path / "tmp").mkdir()
    cli.env["TMPDIR"] = str(tmp_path / "tmp")
    server, address = cli.serve("--jobs", "1")
    reach = ["--server", address]
    worker = cli.start("worker", *reach, *LLVM, "--jobs", "1")
    acknowledged, children = set(), set()

    for kill in range(request.config.getoption("--kills")):
        # New content, so that kills meet uploads and new answers too.
        write("in/0.ll", scale_case("guards-recollected-per-loop", 200) + b"; %d" % kill)
        victim = ["server", "worker", "client", "local client"][kill % 4]
        client = cli.start("run", "in", "--commit", f"c{kill}", *LLVM, "--jobs", "1",
                           *([] if victim == "local client" else [*reach, "--detach"]))
        time.sleep(chance.uniform(0, 0.1 if victim == "client" else 0.6))
        process = {"server": server, "worker": worker}.get(victim, client)
        children.update(workers_of(process))
        process.kill()
        process.wait()
        if victim == "server":
            server, _ = cli.serve("--jobs", "1", listen=address)
        elif victim == "worker":
            worker = cli.start("worker", *reach, *LLVM, "--jobs", "1")
        if "Started run" in client.communicate()[0]:
            acknowledged.add(f"c{kill}")
        for run in cli.json("runs", "--limit", "1", *reach)["runs"]:
            cli("resume", f"#{run['id']}", *reach)

    runs = cli.json("runs")["runs"]
    assert acknowledged and acknowledged <= {run["labels"]["commit"] for run in runs}
    for run in runs:
        assert run["state"] == "COMPLETE" and stored(cli, f"#{run['id']}") == expected
    assert_whole(cli)
    eventually(lambda: all(map(has_ended, children)))
    assert not list((tmp_path / "tmp").iterdir())
    assert {file.name for file in cli.home.iterdir()} <= {
        "cache", "token", "scevtrack.db", "scevtrack.db-shm", "scevtrack.db-wal"}


def test_a_full_disk_loses_nothing(cli, expected):
    def run_with_room(kibibytes):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (kibibytes << 10, kibibytes << 10))

        done = subprocess.run([cli.program, "run", "in", "--commit", "c", *LLVM], env=cli.env,
                              preexec_fn=limit, capture_output=True, text=True)
        assert_whole(cli)
        assert done.returncode == 3 and "disk" in done.stderr

    cli("run", CASES, "--commit", "before")
    before = stored(cli, "before")
    run_with_room(256)
    assert len(cli.json("runs")["runs"]) == 1  # That met the upload; the next meet the answers.
    cli("run", "in", "--commit", "uploaded", "--engine", "native")
    for kibibytes in 256, 384, 512:
        run_with_room(kibibytes)
    runs = [f"#{run['id']}" for run in cli.json("runs")["runs"][:-2]]
    assert len(runs) == 3
    for run in runs:
        cli("resume", run)
        assert stored(cli, run) == expected
    assert stored(cli, "before") == before


class Cable:
    """Forwards connections to a port on loopback, until they are cut."""

    def __init__(self, address):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.ends = []
        threading.Thread(target=self.accept, args=[int(address.split(":")[1])], daemon=True).start()

    def accept(self, port):
        with suppress(OSError):
            while True:
                ends = self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                self.ends += ends
                for way in ends, ends[::-1]:
                    threading.Thread(target=self.carry, args=way, daemon=True).start()

    @staticmethod
    def carry(source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)

    def cut(self):
        for end in list(self.ends):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def test_a_client_and_a_worker_get_over_a_cut_connection(cli, expected):
    _, address = cli.serve("--jobs", "0")
    cable = Cable(address)
    cli.start("worker", "--server", cable.address, *LLVM, "--jobs", "1")
    client = cli.start("run", "in", "--commit", "c", *LLVM, "--server", cable.address)
    assert eventually(lambda: done_so_far(cli, "--server", address)) < len(expected)
    cable.cut()
    assert client.wait() == 0
    assert stored(cli, "c") == expected
    cable.listener.close()


def test_many_commands_share_one_database(cli):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda i: cli("run", CASES, "--commit", f"c{i}"), range(8)))
    assert_whole(cli)
    assert all(stored(cli, f"c{i}") == stored(cli, "c0") for i in range(8))


def test_a_backup_made_in_mid_run_is_whole_and_can_be_finished(cli, expected):
    _, address = cli.serve("--jobs", "1")
    cli("run", "in", "--commit", "c", *LLVM, "--detach", "--server", address)
    eventually(lambda: done_so_far(cli, "--server", address))
    cli("backup", "copy.db", "--server", address)
    assert Path("copy.db").stat().st_mode & 0o077 == 0
    assert "exists" in cli("backup", "copy.db", "--server", address, status=2).stderr
    assert not list(cli.home.glob("*backup*"))
    cli("resume", "c", "--db", "copy.db")
    assert answers(cli.modules("c", "--db", "copy.db", command="show")) == expected


def test_pruning_takes_only_what_it_is_told_to(cli):
    for day in range(1, 5):
        write("in/own.ll", counting_loop() + "; " + random.Random(day).randbytes(200_000).hex())
        write("in/shared.ll", counting_loop("shared"))
        cli("run", "in", "--commit", f"c{day}", "--date", f"2026-01-0{day}")
    cli("run", "in", "--commit", "other", "--date", "2025-01-01", *LLVM)

    def pruned(*options):
        pruning = cli.json("prune", *options)
        return [run["labels"]["commit"] for run in pruning["listed"]], pruning["modules"]

    assert pruned() == ([], 0)
    assert pruned("--keep", "2", "--dry-run") == (["c1", "c2"], 2)
    assert pruned("--before", "2026-01-02", "--dry-run") == (["c1", "other"], 1)
    size = (cli.home / "scevtrack.db").stat().st_size
    assert pruned("--before", "2026-01-04", "--keep", "2") == (["c1", "c2"], 2)
    assert (cli.home / "scevtrack.db").stat().st_size < size - 700_000
    assert_whole(cli)
    assert cli("extract", "c3", "shared.ll").stdout == counting_loop("shared")

    query(cli, """INSERT INTO modules (digest, size, uploaded, content)
                  VALUES (x'01', 1, unixepoch(), x'00'), (x'02', 1, unixepoch() - 7200, x'00')""")
    assert pruned() == ([], 1)
    assert "date" in cli("prune", "--before", "yesterday", status=2).stderr


def test_metrics_count_the_work(cli):
    server, address = cli.serve("--http", "127.0.0.1:0")
    url = server.stdout.readline().split()[-1]
    modules = cli.json("run", CASES, "--commit", "c", "--server", address)["totals"]["modules"]
    header = f"Authorization: Bearer {(cli.home / 'token').read_text().split()[0]}"
    text = subprocess.check_output(["curl", "-sf", "--noproxy", "*", "-H", "@-", url + "metrics"],
                                   input=header, text=True)
    samples = dict(line.split() for line in text.splitlines() if not line.startswith("#"))
    assert samples['scevtrack_modules_total{status="OK"}'] == str(modules)
    assert int(samples["scevtrack_database_bytes"]) > 0
    assert float(samples["scevtrack_write_seconds_total"]) > 0


def test_a_database_of_format_1_opens_whole(cli):
    fixture = Path(__file__).parents[1] / "fixtures"
    recorded = json.loads((fixture / "format-1.json").read_text())
    write("old.db", (fixture / "format-1.db").read_bytes())

    def holds(new, old):
        """A later release may say more, but nothing else."""
        if isinstance(old, dict):
            return all(key in new and holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return len(new) == len(old) and all(map(holds, new, old))
        return new == old

    for command, lines in recorded.items():
        printed = cli(*command.split(), "--db", "old.db", "--json").stdout.splitlines()
        assert holds(list(map(json.loads, printed)), lines), command
    cli("resume", "unfinished", "--db", "old.db", status=2)
    assert "define" in cli("extract", "one@native", "loop.ll", "--db", "old.db").stdout
