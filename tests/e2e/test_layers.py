"""The check that keeps the folders apart."""

import subprocess
from pathlib import Path

import pytest

from samples import write

CHECK = Path(__file__).parents[2] / "deploy/Layers.cmake"


@pytest.mark.parametrize("file, header, allowed", [
    ("server/a.cpp", '"storage/Runs.h"', True),
    ("server/a.cpp", '"storage/Query.h"', False),
    ("storage/a.h", "<grpcpp/channel.h>", False),
    ("clients/cli/a.cpp", "<llvm/IR/Module.h>", False),
    ("worker/adapter/a.cpp", "<llvm/Analysis/ScalarEvolution.h>", True),
    ("worker/scev/counts/a.cpp", "<llvm/Analysis/ScalarEvolution.h>", False),
    ("worker/scev/a.cpp", '"worker/adapter/Engine.h"', False),
])
def test_a_folder_includes_only_what_it_may_know(tmp_path, file, header, allowed):
    write(tmp_path / file, f"#include {header}\n")
    check = subprocess.run(["cmake", f"-DROOT={tmp_path}", "-P", CHECK], capture_output=True)
    assert (check.returncode == 0) == allowed
