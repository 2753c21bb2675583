"""Fixtures that run the real binaries, each test in a home and a folder of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "bench"))  # For patched_llvm.


def pytest_addoption(parser):
    parser.addoption("--build", default=Path(__file__).parents[2] / "build", type=Path)
    parser.addoption("--inputs", action="append", default=[], type=Path,
                     help="a further folder of IR to hold against LLVM's own answers")
    parser.addoption("--kills", default=8, type=int, help="how often to kill a process at random")
    parser.addoption("--postgres", type=Path,
                     help="PostgreSQL's bitcode, to browse under LLVM 16, 19, 22 and native")


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized: needs valgrind, or links a plain program")
    sys.path.append(str(config.getoption("--build").resolve() / "python"))
    tools = Path(__file__).resolve().parents[2] / "build/tools/bin"
    os.environ["PATH"] += f"{os.pathsep}{tools}"


class Cli:
    def __init__(self, program, home):
        self.program = program
        self.home = home
        self.env = {**os.environ, "SCEVTRACK_HOME": str(home)}
        self.env.pop("SCEVTRACK_TOKEN", None)
        self.children = []

    def __call__(self, *arguments, status=0, stdin=None):
        done = subprocess.run([self.program, *arguments], env=self.env, input=stdin or b"",
                              capture_output=True, timeout=150)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def modules(self, *arguments, command="analyze", **options):
        lines = self(command, *arguments, "--json", **options).stdout.splitlines()
        return {module["path"]: module for module in map(json.loads, lines)}

    def start(self, *arguments):
        child = subprocess.Popen([self.program, *arguments], env=self.env, text=True,
                                 stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.children.append(child)
        return child

    def serve(self, *arguments, listen="127.0.0.1:0"):
        """Returns the process and its address."""
        server = self.start("serve", "--listen", listen, *arguments)
        return server, server.stdout.readline().split()[-1]


@pytest.fixture(scope="session")
def build(request):
    return request.config.getoption("--build").resolve()


@pytest.fixture
def cli(build, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    runner = Cli(build / "bin/scevtrack", tmp_path / "home")
    yield runner
    for child in runner.children:
        child.kill()
        child.communicate()
