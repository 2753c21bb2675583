"""A stand-in for a developer's build tree: the installed LLVM 22, with patch.c in front of it."""

import shlex
import subprocess
from pathlib import Path


def llvm_config(*words: str) -> str:
    return subprocess.check_output(["llvm-config-22", *words], text=True).strip()


class PatchedLlvm:
    """Headers that are put in `include` hide LLVM's own. `answers` replace llvm-config's."""

    def __init__(self, folder: Path, answers: dict[str, str] | None = None) -> None:
        self.config = folder / "bin/llvm-config"
        self.include = folder / "include"
        self.lib = folder / "lib"
        for each in self.config.parent, self.include, self.lib:
            each.mkdir(parents=True)
        library = llvm_config("--libnames")
        (self.lib / library).symlink_to(llvm_config("--libfiles"))
        replies = {"--libdir": str(self.lib), "--libnames": f"libLLVMPatch.so {library}",
                   "--cxxflags": f"-I{self.include} {llvm_config('--cxxflags')}", **(answers or {})}
        cases = "".join(f"{option}) echo {shlex.quote(reply)} ;;\n"
                        for option, reply in replies.items())
        self.config.write_text(
            f'#!/bin/sh\ncase $1 in\n{cases}*) exec llvm-config-22 "$@" ;;\nesac\n')
        self.config.chmod(0o755)
        self.build()

    def build(self, *definitions: str) -> None:
        """Rebuilds the library, with these macros of patch.c.

        It has clang's debug info in two units, as LLVM's own may, which valgrind 3.19 cannot read.
        """
        subprocess.run(["clang-22", "-O2", "-g", "-shared", "-fPIC", "-Wl,-soname,libLLVMPatch.so",
                        *(f"-D{each}" for each in definitions), "-xc", "-",
                        Path(__file__).with_name("patch.c"), "-o", self.lib / "libLLVMPatch.so"],
                       check=True, input=b"int secondUnit(int n) { return n; }")
