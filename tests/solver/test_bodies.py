"""What the body of a `linalg.generic`, a `tensor.generate` or a `tensor.pad` requires of the sizes."""

import itertools

import pytest

import tosashape
from support import MODELS, bind, needs_shared, solve, texts, verified

V, I = "tensor<?xf32>", "tensor<?xi64>"  # noqa: E741
MAP = "affine_map<(d0) -> (d0)>"


def program(*lines):
    """%x has n elements and %y has m."""
    constants = "".join(f"%c{number} = arith.constant {number} : index\n" for number in range(4))
    sizes = f"%n = tensor.dim %x, %c0 : {V}\n%m = tensor.dim %y, %c0 : {V}\n"
    body = "\n".join(lines)
    return f"func.func @main(%x: {V}, %y: {V}, %ids: {I}) -> {V} {{\n{constants}{sizes}{body}\nreturn %r : {V}\n}}"


def generic(body, indices=None):
    maps, ins, argument = ([MAP] * 2, f"ins({indices} : {I})", "%in: i64,") if indices else ([MAP], "", "")
    return f"""%r = linalg.generic {{indexing_maps = [{", ".join(maps)}], iterator_types = ["parallel"]}}
      {ins} outs(%x : {V}) {{
    ^bb0({argument} %out: f32):
      %i = {"arith.index_cast %in : i64 to index" if indices else "linalg.index 0 : index"}
      {body}
      linalg.yield %e : f32
    }} -> {V}"""


def generate(body):
    return f"%r = tensor.generate %n {{\n^bb0(%i: index):\n{body}\ntensor.yield %e : f32\n}} : {V}"


def after_arange(body):
    return f"""%empty = tensor.empty(%n) : {I}
    %arange = linalg.generic {{indexing_maps = [{MAP}], iterator_types = ["parallel"]}} outs(%empty : {I}) {{
    ^bb0(%out: i64):
      %k = linalg.index 0 : index
      %wide = arith.index_cast %k : index to i64
      linalg.yield %wide : i64
    }} -> {I}
    %moved = tensor.cast %arange : {I} to {I}
    {generic(body, "%moved")}"""


def read(index, *lines):
    return "\n".join([*lines, f"%e = tensor.extract %y[{index}] : {V}"])


# Each with whether round i runs, where %y has m elements.
BODIES = {
    "in step": (read("%i"), lambda i, m: i < m),
    "one element": (read("%c2"), lambda i, m: m > 2),
    "strided": (
        read("%k", "%j = arith.muli %i, %c2 : index", "%k = arith.addi %j, %c1 : index"),
        lambda i, m: 2 * i + 1 < m,
    ),
    "backwards": (read("%j", "%j = arith.subi %c3, %i : index"), lambda i, m: 0 <= 3 - i < m),
    "an assertion": (
        '%ok = arith.cmpi sle, %i, %m : index\ncf.assert %ok, ""\n%e = arith.constant 0.0 : f32',
        lambda i, m: i <= m,
    ),
}


@pytest.mark.parametrize("name", BODIES)
@pytest.mark.parametrize("op", [generic, generate, after_arange])
@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]])
def test_just_the_sizes_at_which_every_round_runs_are_accepted(name, op, flags):
    body, runs = BODIES[name]
    text = program(op(body))
    solution = solve(verified(text, "mlir-opt-22", *flags) if flags else text)
    assert solution.exact
    for n, m in itertools.product(range(7), repeat=2):
        assert bool(bind(solution, [(n,), (m,), (1,)])) == all(runs(i, m) for i in range(n)), (n, m)


def test_reading_past_the_end_is_a_conflict():
    with pytest.raises(tosashape.ShapeConflict, match=r"index 4 in a dim of 3 \[tensor.extract.index\]"):
        solve(program(generic(read("%i"))), "arg0:5,arg1:3")


@pytest.mark.parametrize(("padding", "accepted"), [("%c0", True), ("%c1", False)])
def test_the_body_of_a_pad_runs_only_if_there_is_padding(padding, accepted):
    body = f"^bb0(%i: index):\n{read('%c2')}\ntensor.yield %e : f32"
    solution = solve(program(f"%r = tensor.pad %x low[0] high[{padding}] {{\n{body}\n}} : {V} to {V}"))
    assert solution.exact and bind(solution, [(4,), (3,), (1,)])
    assert bool(bind(solution, [(4,), (2,), (1,)])) == accepted


def test_an_index_that_is_data_is_taken_to_be_valid():
    solution = solve(program(generic(read("%i"), "%ids")))
    assert solution.exact and bind(solution, [(9,), (1,), (9,)]) and not bind(solution, [(9,), (0,), (9,)])


@pytest.mark.parametrize(
    "lines",
    [
        [generic(read("%j", "%j = arith.muli %i, %i : index"))],
        [generic(read("%j", '%j = "other.index"(%i) : (index) -> index'))],
        [
            generic(
                '%p = "other.test"() : () -> i1\n%e = scf.if %p -> f32 {\n'
                + read("%i").replace("%e", "%f")
                + "\nscf.yield %f : f32\n} else {\nscf.yield %out : f32\n}"
            )
        ],
        [after_arange(read("%i")).replace(f"tensor.cast %arange : {I} to {I}", f"arith.muli %arange, %arange : {I}")],
        [f"%r = linalg.map ins(%x : {V}) outs(%x : {V}) (%in: f32) {{\n{read('%c2')}\nlinalg.yield %e : f32\n}}"],
    ],
    ids=["squared", "no rule", "in a branch", "computed outside", "no label"],
)
def test_an_index_that_is_not_followed_makes_the_answer_inexact(lines):
    assert ["body requires" in reason for reason in texts(solve(program(*lines)).reasons)] == [True]


@needs_shared
@pytest.mark.parametrize("name", ["bert", "llama"])
def test_a_mask_needs_a_row_for_each_sample(name):
    solution = tosashape.solve(tosashape.load(MODELS / f"torch-mlir/{name}.dynbatch.mlir"))
    assert solution.exact and texts(solution.conditions) == ["arg0_0 <= arg1_0"]
