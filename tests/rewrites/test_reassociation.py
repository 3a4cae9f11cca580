"""Reassociations against NumPy's reshape, and the rewrite against each era's verifier and an interpreter."""

import itertools
import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from interpreter import Interpreter, Refused

import tosashape
from support import ROOT, evaluate, solve, texts, verified
from tosashape import rewrites
from tosashape.rewrites import compose_reassociations, first_bad_group, reassociation

shapes = st.lists(st.integers(1, 4), min_size=1, max_size=5).map(tuple)


def groupings(rank, count):
    for cuts in itertools.combinations(range(1, rank), count - 1):
        yield [list(range(*ends)) for ends in itertools.pairwise([0, *cuts, rank])]


def collapse(array, groups):
    """Moves each element by its indices, without NumPy's reshape."""
    sizes = [[array.shape[axis] for axis in group] for group in groups]
    result, indices = np.empty([math.prod(each) for each in sizes], int), np.indices(array.shape)
    result[*[np.ravel_multi_index(indices[group], each) for group, each in zip(groups, sizes)]] = array
    return result


def numbered(shape):
    return np.arange(math.prod(shape)).reshape(shape)


def draw_groups(data, rank):
    return data.draw(st.sampled_from(list(groupings(rank, data.draw(st.integers(1, rank))))))


@given(shapes, st.data())
def test_groups_are_found_just_where_a_collapse_is_numpys_reshape(high, data):
    array = numbered(high)
    low = tuple(data.draw(st.permutations(collapse(array, draw_groups(data, len(high))).shape)))
    fitting = [groups for groups in groupings(len(high), len(low)) if collapse(array, groups).shape == low]
    found = reassociation(high, low)
    assert found == reassociation(low, high) == (fitting[0] if fitting and len(low) < len(high) else None)
    if found:
        np.testing.assert_array_equal(collapse(array, found), array.reshape(low))


@given(shapes, st.data())
def test_a_composition_does_both_collapses(shape, data):
    first = draw_groups(data, len(shape))
    second = draw_groups(data, len(first))
    both = compose_reassociations(first, second)
    assert both == compose_reassociations(second, first)
    assert rewrites.from_affine_maps(rewrites.to_affine_maps(both)) == both
    np.testing.assert_array_equal(collapse(numbered(shape), both), collapse(collapse(numbered(shape), first), second))


@pytest.mark.parametrize(
    ("one", "other", "groups"),
    [
        ("2x3x4", "6x4", [[0, 1], [2]]),
        ("2x3x1x1", "2x3", [[0], [1, 2, 3]]),
        ("1x1", "[]", []),
        ("2x1", "[]", None),
        ("2x3", "2x3", None),
        ("2x3x4", "4x6", None),
        ("0x3x2", "0x2", [[0, 1], [2]]),
        ("Bx4xSx16", "[4*B, S, 16]", [[0, 1], [2], [3]]),
        ("[B, S + P, 2]", "[B*S + B*P, 2]", [[0, 1], [2]]),
        ("BxSx2", "[B*T, 2]", None),
    ],
)
def test_reassociation(one, other, groups):
    assert reassociation(one, other) == groups


@pytest.mark.parametrize(
    ("groups", "bad"),
    [([[0, 1], [2]], None), ([], None), ([[1, 0], [2]], 0), ([[0], [2]], 1), ([[0], [], [1, 2]], 1), ([[0], [1]], 1)],
)
def test_the_first_bad_group_is_named(groups, bad):
    assert first_bad_group(groups, rank=3) == bad
    if bad is not None:
        with pytest.raises(tosashape.UsageError, match=f"group {bad},"):
            rewrites.check_reassociation(groups, 3)


def test_what_does_not_fit_is_refused():
    assert compose_reassociations([[0, 1], [2]], [[0, 1, 2, 3]]) is None
    with pytest.raises(tosashape.UsageError):
        reassociation("?x2x2", "?x4")
    for maps in ["(i, j) -> (i + j)"], ["(i, j) -> (k)"], ["(i, j) -> (i)"], ["(i) -> (i)", "(i, j) -> (j)"]:
        with pytest.raises(tosashape.UsageError):
            rewrites.from_affine_maps(maps)


def chain(source, *targets, era=22):
    """Reshapes in a row. A `?` is a -1."""
    types = [f"tensor<{''.join(f'{size}x' for size in shape)}f32>" for shape in (source, *targets)]
    lines = []
    for index, shape in enumerate(targets):
        entries, new, old = [-1 if size == "?" else size for size in shape], types[index + 1], types[index]
        if era == 22:
            lines.append(rewrites.const_shape(entries, f"%s{index}", "dictionary"))
            lines.append(
                f"%{index + 1} = tosa.reshape %{index}, %s{index} : ({old}, !tosa.shape<{len(shape)}>) -> {new}"
            )
        else:
            listed = entries if era == 14 else f"array<i64: {str(entries)[1:-1]}>"
            lines.append(f'%{index + 1} = "tosa.reshape"(%{index}) {{new_shape = {listed}}} : ({old}) -> {new}')
    body = "\n  ".join([*lines, f"return %{len(targets)} : {types[-1]}"])
    return f"{'func' if era == 14 else 'func.func'} @main(%0: {types[0]}) -> {types[-1]} {{\n  {body}\n}}\n"


def op_names(text, helpers=("tensor.dim", "tosa.identity")):
    ops = tosashape.parse(text).module.functions[0].body.walk()
    return [op.name for op in ops if op.name.startswith(("tosa.", "tensor.")) and op.name not in helpers]


@pytest.mark.parametrize("era", [14, 19, 22])
@pytest.mark.parametrize(
    ("shapes", "ops"),
    [
        ([(2, 3, 4), (6, 4)], ["tensor.collapse_shape"]),
        ([("?", 4), ("?", 2, 4)], ["tensor.expand_shape"]),
        ([("?", 3, 4, 5), ("?", 4, 5), ("?", 20)], ["tensor.collapse_shape"]),
        ([(24,), (6, 4), (2, 3, 4)], ["tensor.expand_shape"]),
        ([("?", 12), ("?", 3, 4), ("?", 12)], []),
    ],
)
def test_chains_merge_and_pairs_go(shapes, ops, era):
    solution = solve(chain(*shapes, era=era))
    text = solution.apply(reassociate=True).text
    assert op_names(text) == ops
    assert texts(solve(text).results) == texts(solution.results)
    assert solve(text).apply(reassociate=True).text == text
    verified(text, f"mlir-opt-{era}")


def test_a_reshape_that_mixes_axes_stays():
    text = chain((2, 3, 4), (4, 6))
    assert solve(text).apply(reassociate=True).text == text


@settings(max_examples=60, deadline=None)
@given(shapes, st.data())
def test_any_chain_keeps_its_result(shape, data):
    orders = data.draw(st.lists(st.just(shape) | st.permutations(shape), min_size=2, max_size=5))
    steps = [collapse(numbered(order), draw_groups(data, len(shape))).shape for order in orders]
    text = solve(chain(*[("?", *step) for step in steps])).apply(reassociate=True).text
    assert solve(text, [(7, *steps[0])]).results == [(7, *steps[-1])]


SPLIT = """func.func @main(%x: tensor<?x?x8xf32>) -> tensor<?x?x8xf32> {
  %flat = tosa.const_shape {values = dense<[-1, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %flat : (tensor<?x?x8xf32>, !tosa.shape<2>) -> tensor<?x8xf32>
  %1 = tosa.abs %0 : (tensor<?x8xf32>) -> tensor<?x8xf32>
  %b = tosa.dim %x {axis = 0 : i32} : (tensor<?x?x8xf32>) -> !tosa.shape<1>
  %s = tosa.concat_shape %b, %flat : (!tosa.shape<1>, !tosa.shape<2>) -> !tosa.shape<3>
  %2 = tosa.reshape %1, %s : (tensor<?x8xf32>, !tosa.shape<3>) -> tensor<?x?x8xf32>
  return %2 : tensor<?x?x8xf32>
}
"""


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]])
def test_a_dim_splits_into_two_symbols(flags):
    text = solve(verified(SPLIT, "mlir-opt-22", *flags)).apply(reassociate=True).text
    assert op_names(text) == ["tensor.collapse_shape", "tosa.abs", "tensor.expand_shape"]
    assert solve(text, "arg0:BxSx8").results == solve(text, "arg0:BxSx8").inputs
    verified(text)


def test_types_that_were_not_refined_get_casts():
    text = rewrites.reassociate(solve(SPLIT, "arg0:2x3x8")).text
    assert solve(text).results == [(2, 3, 8)]
    assert "tosa.reshape" not in text
    verified(text)


def test_a_reshape_that_ties_two_inputs_stays():
    text = SPLIT.replace("8xf32>) ->", "8xf32>, %y: tensor<?x?x8xf32>) ->", 1).replace("dim %x", "dim %y")
    text = text.replace("%b, %flat : (!tosa.shape<1>, !tosa.shape<2>)", "%b, %rest : (!tosa.shape<1>, !tosa.shape<2>)")
    rest = rewrites.const_shape([2, 4], "%rest")
    text = text.replace("  %s =", f"  {rest}\n  %s =").replace("-> tensor<?x?x8xf32>", "-> tensor<?x2x4xf32>")
    solution = solve(text.replace("%2 : tensor<?x?x8xf32>", "%2 : tensor<?x2x4xf32>"))
    rewritten = solution.apply(reassociate=True).text
    assert op_names(rewritten).count("tosa.reshape") == 1
    assert texts(solve(rewritten).inputs) == texts(solution.inputs)


def test_a_pair_that_requires_an_even_size_stays():
    text = (ROOT / "tests/data/faults/reassociate_must_not_widen.mlir").read_text()
    for facts in {}, {"assume": "arg0_0 % 2 == 0"}:
        assert texts(solve(solve(text, **facts).apply(reassociate=True).text).conditions) == ["arg0_0 % 2 == 0"]


UNREAD_DIM = """func.func @main(%x: tensor<?x2xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %n = tosa.dim %y {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  %m = tosa.dim %x {axis = 0 : i32} : (tensor<?x2xf32>) -> !tosa.shape<1>
  %more = tosa.add_shape %m, %n : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %same = tosa.sub_shape %more, %n : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %s = tosa.add_shape %same, %m : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %0 = tosa.reshape %x, %s : (tensor<?x2xf32>, !tosa.shape<1>) -> tensor<?xf32>
  %1 = tosa.abs %0 : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
"""


@pytest.mark.parametrize(
    ("text", "valid", "empty"),
    [
        (chain(("?", 3, 4), ("?", 4)), [(2, 3, 4)], [(0, 3, 4)]),
        (chain(("?", 12), ("?", 3, 4), ("?", 12)), [(2, 12)], [(0, 12)]),
        (UNREAD_DIM, [(3, 2), (1,)], [(3, 2), (0,)]),
    ],
    ids=["collapse", "pair", "dim"],
)
def test_an_empty_input_is_still_refused(text, valid, empty):
    written = verified(solve(text).apply(reassociate=True).text)
    assert "tosa.reshape" not in written and written.count("tosa.identity") == 1
    assert outcome(Interpreter(written), map(numbered, valid)) == outcome(Interpreter(text), map(numbered, valid))
    assert outcome(Interpreter(written), map(numbered, empty)) is None
    assert solve(written).conditions == []


def test_an_op_that_stays_is_enough_to_refuse_an_empty_input():
    assert "tosa.identity" not in solve(SPLIT).apply(reassociate=True).text


def random_reshapes(rng):
    """A chain whose sizes come from either input, with an op here and there that ties them."""
    lines, types = [], {"%x": "tensor<?x?x2xf32>", "%y": "tensor<?x?xf32>"}

    def add(op, operands, type, attributes=""):
        name, listed = f"%{len(lines)}", ", ".join(types[each] for each in operands)
        lines.append(f'{name} = "tosa.{op}"({", ".join(operands)}) {{{attributes}}} : ({listed}) -> {type}')
        types[name] = type
        return name

    def number(value):
        return add("const_shape", [], "!tosa.shape<1>", f"values = dense<{value}> : tensor<1xindex>")

    def size():
        if rng.random() < 0.3:
            return number(rng.choice([1, 2, 2, 4]))
        if rng.random() < 0.25:
            return add(rng.choice(["mul_shape", "mul_shape", "div_floor_shape"]), [size(), size()], "!tosa.shape<1>")
        return add("dim", [rng.choice(["%x", "%x", "%x", "%y"])], "!tosa.shape<1>", f"axis = {rng.randrange(2)} : i32")

    last = "%x"
    for _ in range(rng.randint(1, 3)):
        entries = [size() for _ in range(rng.randint(1, 4))]
        if rng.random() < 0.8:
            entries[rng.randrange(len(entries))] = number(-1)
        type = f"tensor<{''.join(rng.choices(['?x', '2x'], [9, 1], k=len(entries)))}f32>"
        last = add("reshape", [last, add("concat_shape", entries, f"!tosa.shape<{len(entries)}>")], type)
        if len(entries) == 2 and rng.random() < 0.3:
            last = add("concat", [last, "%y"], "tensor<?x?xf32>", "axis = 0 : i32")
    head = f"func.func @main(%x: {types['%x']}, %y: {types['%y']}) -> {types[last]} {{"
    return "\n".join([head, *lines, f"return {last} : {types[last]}", "}"])


def outcome(program, inputs):
    try:
        return program.run(*inputs)[0].tolist()
    except Refused:
        return None


def check_random_reshapes(seed):
    """Whether a reshape went."""
    rng = random.Random(seed)
    text, assume = random_reshapes(rng), rng.choice(["True", "a == b", "a == c", "a % 2 == 0", "a == 2"])
    try:
        solution = solve(text, "arg0:[a, b, 2],arg1:[c, d]", assume=[] if assume == "True" else assume)
    except tosashape.ShapeConflict:
        return False
    written = (rewrites.reassociate(solution) if seed % 2 else solution.apply(reassociate=True, fold=False)).text
    old, new = Interpreter(text), Interpreter(written)
    for a, b, c, d in itertools.product([0, 1, 2, 3, 4], [1, 2, 3], [0, 1, 2, 4], [1, 2, 4]):
        inputs = numbered((a, b, 2)), numbered((c, d))
        found = outcome(new, inputs)
        if found is not None or evaluate(assume, a=a, b=b, c=c):
            assert found == outcome(old, inputs), f"seed {seed} at {a, b, c, d}"
    return written.count("tosa.reshape") < text.count("tosa.reshape")


def test_the_output_takes_the_same_inputs_and_gives_the_same_values():
    assert sum(map(check_random_reshapes, range(80))) > 10
