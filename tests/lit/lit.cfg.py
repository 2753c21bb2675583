"""The engine's golden tests: lit -Dbuild=BUILD -Dtools=LLVM_BIN tests/lit"""

import os

import lit.formats

config, params = globals()["config"], globals()["lit_config"].params
build = os.path.abspath(params["build"])

config.name = "scevtrack"
config.suffixes = [".ll"]
config.test_format = lit.formats.ShTest()
config.test_exec_root = f"{build}/tests/lit"
config.test_source_root = os.path.dirname(__file__)
config.environment["PATH"] = os.pathsep.join([params["tools"], os.environ["PATH"]])
launcher = f"env LD_PRELOAD={params['preload']} " if params.get("preload") else ""
config.substitutions.append(
    ("%opt", f"{launcher}opt -load-pass-plugin={build}/lib/scevtrack-opt.so -disable-output"))
