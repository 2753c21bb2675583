"""The engine as another project uses it: installed, found by CMake, and its counts run by lli."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.unsanitized


def run(*command, stdin=None):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", build, "--prefix", folder, "--component", "library")
    return folder


@pytest.fixture(scope="module")
def check_counts(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    run("cmake", "-S", ROOT / "examples/check-counts", "-B", folder,
        f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)
    return folder / "check-counts"


@pytest.mark.parametrize("passes", ["mem2reg", "default<O1>"])
def test_expanded_counts_equal_the_real_ones(check_counts, passes):
    raw = run("clang-22", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-",
              Path(__file__).with_name("counted_loops.c")).stdout
    prepared = run("opt-22", "-S", f"-passes={passes}", stdin=raw).stdout
    lines = run("lli-22", stdin=run(check_counts, stdin=prepared).stdout).stdout.splitlines()
    results = {name: (int(checked) > 0, int(wrong))
               for name, checked, wrong in map(str.split, lines)}
    assert len(results) >= 15
    assert results == dict.fromkeys(results, (True, 0))


def test_the_installed_plugin_loads(prefix):
    printed = run("opt-22", f"-load-pass-plugin={prefix}/lib/scevtrack-opt.so", "-disable-output",
                  "-passes=print<scevtrack>,verify<scevtrack>", ROOT / "tests/lit/layout.ll")
    assert "Loop %inner: constant max backedge-taken count is i32 100" in printed.stderr
