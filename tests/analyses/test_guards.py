"""Guards in C, compiled with a sanitiser, and in Python, both against `accepts`."""

import subprocess
from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given
from judges import examples
from random_programs import programs

import tosashape
from support import EXAMPLES, MANIFEST, MODELS, cli, needs_shared, one_op, solve, tool

UNET = EXAMPLES / "unet.dynamic.mlir"
MOST = 2**63 - 1
HUGE = [2**31, 2**32 + 1, 2**40, 2**62, MOST - 30, MOST - 7, MOST]
DYNAMIC = [entry["file"] for entry in MANIFEST if entry.get("pure_tosa") and ".dynamic.mlir" in entry["file"]]
FLAGS = "-std=c99 -Wall -Wextra -Wconversion -pedantic -Werror -fsanitize=undefined -fno-sanitize-recover"


def in_python(solution):
    scope = {}
    exec(solution.to_guard("python").encode(), scope)
    return scope["check_shapes"]


def in_c(solution, cases, folder):
    """What the compiled guard gives for each list of input shapes."""
    inputs, results = ([shape.rank for shape in shapes] for shapes in (solution.inputs, solution.results))
    starts = np.cumsum([0, *inputs, *results])
    arguments = ", ".join(f"d + {start}" for start, rank in zip(starts, inputs + results) if rank)
    main = f"""#include <stdio.h>
    #include <inttypes.h>
    int main(void) {{
      for (int64_t d[{starts[-1]}];; puts("")) {{
        for (int i = 0; i < {sum(inputs)}; i++) if (scanf("%" SCNd64, d + i) != 1) return 0;
        if (!check_shapes({arguments})) printf("no");
        else for (int i = {sum(inputs)}; i < {starts[-1]}; i++) printf("%" PRId64 " ", d[i]);
      }}
    }}\n"""
    program, text = folder / "guard", solution.to_guard("c") + main
    subprocess.run([tool("gcc"), *FLAGS.split(), "-xc", "-", "-o", program], input=text, text=True, check=True)
    numbers = " ".join(str(size) for case in cases for shape in case for size in shape)
    lines = subprocess.run([program], input=numbers, text=True, capture_output=True, check=True).stdout.splitlines()
    rows = [None if line == "no" else iter(map(int, line.split())) for line in lines]
    return [row and [tuple(next(row) for _ in range(rank)) for rank in results] for row in rows]


def expected(solution, shapes):
    sizes = {f"arg{at}_{axis}": size for at, shape in enumerate(shapes) for axis, size in enumerate(shape)}
    results = [tuple(shape) for shape in solution.at(sizes).results] if solution.accepts(sizes) else None
    return results if results and all(size <= MOST for shape in results for size in shape) else None


def near(shapes, count):
    """These shapes, and others in which some dims that are equal have changed together."""
    random, cases = Random(0), [shapes]
    for _ in range(count):
        old = random.choice([size for shape in shapes for size in shape])
        new = random.choice([-1, 0, 1, old + 1, 2 * old, old + 32, random.randrange(99), random.choice(HUGE)])
        share = random.choice([0.5, 1])
        cases.append([[new if size == old and random.random() < share else size for size in each] for each in shapes])
    return cases


def check(solution, cases, folder):
    """The answers. Only past 2**31 may C refuse what is valid, for overflow."""
    guard, wanted = in_python(solution), [expected(solution, case) for case in cases]
    assert [guard(*case) for case in cases] == wanted
    for case, found, right in zip(cases, in_c(solution, cases, folder), wanted, strict=True):
        assert found == right or (found is None and max(map(max, filter(None, case))) >= 2**31), case
    return wanted


@examples(40)
@given(programs())
def test_random_programs(tmp_path, program):
    try:
        solution = solve(program.text(), **program.options())
        solution.to_guard("c")
    except tosashape.Undecided:
        return
    assert check(solution, near([program.known[name] for name in program.inputs], 40), tmp_path)[0]


@needs_shared
@pytest.mark.parametrize("file", DYNAMIC)
def test_real_models(tmp_path, file):
    solution = tosashape.solve(tosashape.load(MODELS / file))
    cases = [case for each in solution.sample(2, seed=1, largest=300) for case in near(list(each.values()), 15)]
    assert {found is None for found in check(solution, cases, tmp_path)} == {True, False}


@pytest.mark.parametrize(
    ("shape", "assume"),
    [
        ("[32*k + 1, b]", "b // (k + 1) != 2"),
        ("[a, 3*a - 2*b]", "b != 1"),
        ("[a, b]", "a // (b - 2) == 0 or a % (b - 2) == 1"),
        ("[a, b]", "(a - 9) // 4 == min(b - 3, 2) or log2_ceil(a) == max(b, 3)"),
        ("[a, b]", "b == 2**a or a in (3, 2*b)"),
    ],
)
def test_each_kind_of_expression(tmp_path, shape, assume):
    solution = solve(one_op("abs", ["?x?xf32"]), [shape], assume=assume)
    cases = [[pair] for pair in product([-MOST - 1, *range(-1, 12), 33, 65, MOST], repeat=2)]
    assert {found is None for found in check(solution, cases, tmp_path)} == {True, False}


def test_overflow_is_refused_and_not_wrapped(tmp_path):
    solution = solve(one_op("reshape", ["?x?xf32", [-1]]))
    cases = [[(2**32, 2**32)], [(2**32, 2**31)], [(2**32 + 1, 2**32 + 1)], [(7, MOST // 7)]]
    wanted = [None, None, None, [(MOST,)]]
    assert in_c(solution, cases, tmp_path) == wanted
    assert [in_python(solution)(np.array(shape)) for (shape,) in cases] == wanted


def test_a_wrong_rank_is_refused():
    assert in_python(tosashape.solve(tosashape.load(UNET)))((1, 3, 8)) is None


@pytest.mark.parametrize("name", ["*/ ??/", r"a\0Aimport os\0D#error \\", "coding: rot13 {0}"])
def test_names_stay_text(tmp_path, name):
    text = one_op("abs", ["?x?xf32"]).replace("@main", f'@"{name}"')
    text = text.replace("%v0: tensor<?x?xf32>", f'%v0: tensor<?x?xf32> {{tosa.tensor_name = "{name}"}}')
    solution = solve(text, ["[int, größe]"], assume="int != größe")
    assert check(solution, [[(2, 3)], [(2, 2)]], tmp_path) == [[(2, 3)], None]


def test_no_guard_for_what_the_inputs_do_not_settle(tmp_path):
    done = cli("export", EXAMPLES / "runtime_shape.mlir", "--guard", "c", "-o", tmp_path / "guard.c")
    assert (done.returncode, list(tmp_path.iterdir())) == (3, [])
    assert "the answer is inexact" in done.stderr
    with pytest.raises(tosashape.Undecided, match="no input's dim gives"):
        solve(one_op("abs", ["?xf32"]), ["[a*b]"]).to_guard("python")
    with pytest.raises(tosashape.UsageError, match="does not fit 64 bits"):
        solve(one_op("abs", ["?x?xf32"]), ["[a, b]"], assume="a*b <= 10**30").to_guard("c")


def test_a_conflict_writes_nothing(tmp_path):
    done = cli("export", UNET, "--guard", "python", "--set", "H=9", "-o", tmp_path / "guard.py")
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
