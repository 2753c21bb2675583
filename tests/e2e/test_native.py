"""The native engine, through the product and on a small stack."""

import pytest

import shapes
from samples import CASES, loops, scale_case, tool, verdicts, without, write

GENERATORS = sorted(file.stem for file in (CASES / "scale").glob("*.py"))


def test_it_is_the_default_and_loses_no_count_to_llvm(cli):
    cli("run", CASES / "missed", "--commit", "c", "--engine", "llvm")
    assert "(native: " in cli("run", CASES / "missed", "--commit", "c").stdout
    assert "c@llvm, c@native" in cli("report", "c", status=2).stderr
    found = verdicts(cli.json("compare", "c@llvm", "c@native", "--fail-on",
                              "exact_lost,max_looser,recurrences_lost,conflict"))
    assert found["exact_gained"] > 0


def test_equal_answers_have_equal_hashes_across_engines(cli):
    theirs, ours = ([loop for module in cli.modules(CASES, "--engine", engine).values()
                     for loop in loops(module)] for engine in ("llvm", "native"))
    assert [loop["id"] for loop in theirs] == [loop["id"] for loop in ours]
    alike = [(a, b) for a, b in zip(theirs, ours) if a.get("exact", 1) == b.get("exact", 2)]
    assert len(alike) > 5
    assert all(a["exact_hash"] == b["exact_hash"] for a, b in alike)
    assert all("exact" in loop or loop["reason"] for loop in ours)


def test_swapping_two_phis_changes_nothing(cli):
    module = cli.modules(write("a.ll", scale_case("phi-order-changes-answer", 20)), "--values")
    # The digests tell twins apart by their order, so the values are compared by name instead.
    functions = without(module["a.ll"]["functions"], {"flags_digest", "ranges_digest"})
    for first, second in zip(functions[::2], functions[1::2]):
        assert first["loops"] == second["loops"]
        assert sorted(first["values"], key=str) == sorted(second["values"], key=str)


@pytest.mark.parametrize("generator", GENERATORS)
def test_scale_cases_need_no_stack(cli, build, generator):
    write("a.ll", scale_case(generator, 20_000))
    assert tool(build / "tests/engine-scale", "native", "a.ll")
    assert len(loops(cli.modules("a.ll")["a.ll"])) > 0


@pytest.mark.parametrize("shape", shapes.ALL)
def test_other_huge_shapes_need_no_stack(cli, build, shape):
    write("a.ll", shape(20_000))
    assert tool(build / "tests/engine-scale", "native", "a.ll")
    assert "constant_max" in loops(cli.modules("a.ll")["a.ll"])[0]


def test_a_chain_of_a_million_instructions_has_a_count(cli):
    write("a.ll", scale_case("long-arithmetic-chain", 1_000_000))
    assert "exact" in loops(cli.modules("a.ll")["a.ll"])[0]
