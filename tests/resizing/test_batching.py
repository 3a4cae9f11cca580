"""A random program that is re-batched gives what it gave for each sample alone."""

import os
from collections import Counter
from functools import cache
from random import Random

import numpy as np
import pytest
import runnable_programs as steps
from faithfulness import verifier_errors
from interpreter import Interpreter, Refused
from program_writer import TOOLS, Writer, axis_attribute, sample, tensor_type

import tosashape
from support import VALIDATE_1_0, one_op, tool, verified
from tosashape.ir.patch import Patch
from tosashape.ir.symbolic.dims import symbol
from tosashape.resizing.batching import batch, batched_results
from tosashape.rules.spec import SPECS
from tosashape.solver.problem import Options, Problem
from tosashape.solver.result import Result
from tosashape.vocabulary import at_most, equal, rule

EXAMPLES = int(os.environ.get("TOSASHAPE_EXAMPLES", 300))
BATCH = 3
VALIDATE_8K = [flag.replace("level=none", "level=8k") for flag in VALIDATE_1_0]


class StaticInputs(Writer):
    highest_rank = 6

    def new_input(self, value, declared=None):
        return super().new_input(value, declared or tensor_type(value.shape))


def along_an_axis(w, x):
    w.op(w.random.choice(["reduce_sum", "reduce_max", "reverse"]), [x], axis_attribute(steps.some_axis(w, x)))


def matrices(w, x):
    size = w.known[x].size
    batch = w.random.choice([each for each in (1, 1, 2, 3) if size % each == 0])
    rows = w.random.choice([each for each in (1, 2, 3, 4) if size // batch % each == 0])
    return w.op("reshape", [x, w.const_shape(batch, rows, size // batch // rows)])


def other(w, sizes):
    return w.constant(sample(sizes)) if w.one_in(2) else w.new_input(sample(sizes))


def matmul(w, x):
    batch, rows, columns = w.shape_of(x := matrices(w, x))
    pair = [x, other(w, (batch, columns, 2))] if w.one_in(2) else [other(w, (batch, 2, rows)), x]
    zero = w.constant([0.0])
    w.op("matmul", [*pair, zero, zero])


def gather(w, x):
    batch, rows, _ = w.shape_of(x := matrices(w, x))
    indices = w.constant([[w.random.randrange(rows) for _ in range(2)] for _ in range(batch)], "i32")
    w.op("gather", [x, indices])


def look_up(w, x):
    batch, _, columns = w.shape_of(x := matrices(w, x))
    indices = w.op("argmax", [x], axis_attribute(2), declared=tensor_type(w.shape_of(x)[:2], "i32"))
    w.op("gather", [other(w, (batch, columns, 2)), indices])


STEPS = [steps.unary, steps.transpose, steps.broadcast, steps.concat, steps.reshape_chain, steps.slice_, steps.pad]
STEPS += [steps.tile, steps.window, steps.resize, steps.branch, steps.loop, along_an_axis, matmul, gather, look_up]


def program(seed, anywhere=False):
    """Its first input has a 1, which comes first unless it may be `anywhere`."""
    w = StaticInputs(random := Random(seed), {})
    if w.one_in(4):
        sizes = random.sample([random.choice([1, 2, 3]), 2, 2, 2, 2, 2], 6)
        x = w.new_input(sample([2, 1, np.prod(sizes) // 2] if anywhere else [1, np.prod(sizes)]))
        w.op("reshape", [x, w.const_shape(*sizes)])
    else:
        sizes = [1, *[random.choice(steps.SIZES) for _ in range(random.randint(0, 3))]]
        w.new_input(sample(random.sample(sizes, len(sizes)) if anywhere else sizes))
    for _ in range(random.randint(1, 6)):
        with w.attempt():
            random.choice(STEPS)(w, w.some_tensor())
    return w, "".join(w.callees) + w.function("@main", w.inputs, w.lines, [w.tensors[-1], w.some_tensor()])


def judge(seed, size):
    """The tool that reads the program, the program, and its output, which has been run; or why there is none."""
    w, text = program(seed)
    arrays, random = [w.known[name] for name in w.inputs], np.random.default_rng(seed)
    batched = [at == 0 or (x.shape[:1] == (1,) and x.dtype.kind == "f" and w.one_in(2)) for at, x in enumerate(arrays)]
    samples = [
        [random.integers(-9, 9, x.shape).astype(x.dtype) if is_batched else x for x, is_batched in zip(arrays, batched)]
        for _ in range(BATCH)
    ]
    shapes = [(size, *x.shape[1:]) if is_batched else x.shape for x, is_batched in zip(arrays, batched)]
    try:
        alone = [Interpreter(text).run(*inputs) for inputs in samples]
        tosashape.solve(model := tosashape.parse(text))
    except (Refused, tosashape.ShapeConflict):
        return "invalid as it is"
    try:
        solution = tosashape.solve(model, shapes, resize=True, choose="batch=axis:0")
    except tosashape.ShapeConflict as conflict:
        assert conflict.conflicts[0].steps[0].rule == "resize.pinned", f"seed {seed}\n{text}\n{conflict}"
        return "pinned: " + conflict.message.rpartition(": ")[2]
    if solution.pins:
        return "pinned: " + solution.pins[0].reason
    written = solution.apply().text
    inputs = [np.concatenate(each) if is_batched else each[0] for each, is_batched in zip(zip(*samples), batched)]
    for found, expected in zip(Interpreter(written).run(*inputs), zip(*alone), strict=True):
        is_shared = found.shape == expected[0].shape
        wanted = expected if is_shared else [np.concatenate([np.atleast_1d(each) for each in expected])]
        for each in wanted:
            np.testing.assert_allclose(found, each, rtol=1e-5, strict=True, err_msg=f"seed {seed}\n{text}\n{written}")
    return w.form, text, written


@cache
def outcomes(size):
    return [judge(seed, size) for seed in range(EXAMPLES)]


@pytest.mark.parametrize("size", [BATCH, "N"])
def test_a_batch_gives_what_each_sample_gave(size):
    left_out = Counter(each for each in outcomes(size) if isinstance(each, str))
    assert left_out.total() < EXAMPLES / 4, left_out


@pytest.mark.parametrize("size", [BATCH, "N"])
@pytest.mark.parametrize("form", TOOLS)
def test_the_output_verifies_if_the_original_did(size, form):
    pairs = [each[1:] for each in outcomes(size) if each[0] == form]
    before, after = (verifier_errors(TOOLS[form], list(texts)) for texts in zip(*pairs))
    assert before.count(None) > len(pairs) / 2
    assert [(error, *pair) for pair, was, error in zip(pairs, before, after) if error and not was] == []


@pytest.mark.parametrize("size", [BATCH, "N"])
def test_the_output_is_strictly_valid_at_level_8k_if_the_original_was(size):
    def at_size(text, inputs):
        return tosashape.solve(tosashape.parse(text), inputs).apply().text

    pairs = []
    for _, text, written in [each for each in outcomes(size) if each[0] in ("LLVM 24", "generic")]:
        types = tosashape.parse(written).module.functions[-1].input_types
        pairs.append((at_size(text, None), at_size(written, [[dim or BATCH for dim in each.dims] for each in types])))
    before, after = (verifier_errors("tosa-opt", list(texts), *VALIDATE_8K) for texts in zip(*pairs))
    assert before.count(None) > len(pairs) / 2, Counter(before)
    assert [(error, *pair) for pair, was, error in zip(pairs, before, after) if error and not was] == []


def test_isolated_regions_stay_so():
    def isolation(text):
        ops = tosashape.parse(text).module.functions[-1].body.walk()
        return [not any(region.captured() for region in op.regions) for op in ops if op.regions]

    pairs = [each[1:] for each in outcomes("N") if not isinstance(each, str) and any(isolation(each[1]))]
    assert pairs
    for text, written in pairs:
        assert all(after or not before for before, after in zip(isolation(text), isolation(written), strict=True)), text


def solved(text):
    model = tosashape.parse(text)
    return model, Result.of(Problem(model.module, model.module.functions[-1], [], Options(SPECS["1.1"])))


def batched(text, axes, size, result_axes):
    """The new text, or None if an op refuses. `axes` go by the inputs' positions."""
    model, result = solved(text)
    inputs, patch = {result.function.body.arguments[at]: axis for at, axis in axes.items()}, Patch(model.module)
    refusals = batch(result, inputs, symbol(size) if size == "N" else size, patch, result_axes)
    return None if refusals else model.patched(patch).text


@pytest.mark.parametrize("size", [BATCH, "N"])
def test_the_samples_may_lie_on_any_axis(size):
    moved = 0
    for seed in range(EXAMPLES):
        w, text = program(seed, anywhere=True)
        arrays, random = [w.known[name] for name in w.inputs], np.random.default_rng(seed)

        def some_one(shape, w=w):
            return w.random.choice([axis for axis, size in enumerate(shape) if size == 1])

        axes = {at: some_one(x.shape) for at, x in enumerate(arrays) if 1 in x.shape and x.dtype.kind == "f"}
        axes = {at: axis for at, axis in axes.items() if at == 0 or w.one_in(2)}
        samples = [
            [random.integers(-9, 9, x.shape).astype(x.dtype) if at in axes else x for at, x in enumerate(arrays)]
            for _ in range(BATCH)
        ]
        try:
            alone = list(zip(*[Interpreter(text).run(*inputs) for inputs in samples]))
            tosashape.solve(tosashape.parse(text))
        except (Refused, tosashape.ShapeConflict):
            continue
        _, result = solved(text)
        varying = batched_results(result, [result.function.body.arguments[at] for at in axes])
        shapes = {at: result.dims(result.function.results[at]) or () for at in varying}
        result_axes = {at: some_one(shape) for at, shape in shapes.items() if 1 in shape}
        if (written := batched(text, axes, size, result_axes)) is None:
            continue
        inputs = [np.concatenate(each, axes[at]) if at in axes else each[0] for at, each in enumerate(zip(*samples))]
        for at, (found, parts) in enumerate(zip(Interpreter(written).run(*inputs), alone, strict=True)):
            wanted = [np.concatenate(np.atleast_1d(*parts), result_axes.get(at, 0))] if at in varying else parts
            for each in wanted:
                np.testing.assert_allclose(found, each, rtol=1e-5, strict=True, err_msg=f"{seed}\n{text}\n{written}")
        moved += any(axes.values()) and any(result_axes.values())
    assert moved > EXAMPLES / 10


def test_no_transpose_is_added_behind_ones():
    written = batched(one_op("tanh", ["1x1x4xf32"], "1x1x4xf32"), {0: 1}, BATCH, {0: 1})
    assert "transpose" not in written
    assert tosashape.solve(tosashape.parse(written)).results == [(1, BATCH, 4)]


SCORES = """
func.func @main(%q: tensor<1x8xf32>, %k: tensor<?x8xf32>) -> tensor<1x?xf32> {
  %0 = tosa.add %q, %k : (tensor<1x8xf32>, tensor<?x8xf32>) -> tensor<?x8xf32>
  %1 = tosa.reduce_sum %0 {axis = 1 : i32} : (tensor<?x8xf32>) -> tensor<?x1xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<?x1xf32>) -> tensor<1x?xf32>
  return %2 : tensor<1x?xf32>
}"""


@pytest.mark.parametrize(("queries", "keys"), [(4, 5), (4, 4), ("N", "N")])
def test_an_open_dim_does_not_join_a_batch_of_the_same_size(queries, keys):
    solution = tosashape.solve(tosashape.parse(SCORES), [(queries, 8), (keys, 8)], resize=True)
    assert list(map(str, solution.results[0])) == [str(queries), str(keys)]


def branch(rows):
    tensor = f"tensor<{rows}x{4 // rows}xf32>"
    return f"""
func.func @main(%x: tensor<1x4xf32>, %c: tensor<i1>) -> {tensor} {{
  %s = "tosa.const_shape"() <{{values = dense<[{rows}, {4 // rows}]> : tensor<2xindex>}}> : () -> !tosa.shape<2>
  %r = "tosa.reshape"(%x, %s) : (tensor<1x4xf32>, !tosa.shape<2>) -> {tensor}
  %0 = "tosa.cond_if"(%c, %r) ({{
  ^bb0(%a: {tensor}):
    "tosa.yield"(%a) : ({tensor}) -> ()
  }}, {{
  ^bb0(%b: {tensor}):
    %k = "tosa.const"() <{{values = dense<5.0> : {tensor}}}> : () -> {tensor}
    "tosa.yield"(%k) : ({tensor}) -> ()
  }}) : (tensor<i1>, {tensor}) -> {tensor}
  return %0 : {tensor}
}}"""


@pytest.mark.parametrize("rows", [1, 2])
def test_a_region_takes_the_batch_from_its_own_argument(rows, tmp_path):
    model = tosashape.solve(tosashape.parse(branch(rows)), "x:Nx4", resize=True).apply()
    (found,) = Interpreter(model.text).run(sample((BATCH, 4)), np.array(False))
    np.testing.assert_array_equal(found, np.full((BATCH * rows, 4 // rows), 5, "float32"), strict=True)
    model.save(tmp_path / "out.tosa", tosa_translate=tool("tosa-translate"))
    assert str(tosashape.solve(tosashape.load(tmp_path / "out.tosa")).inputs[0][1]) == "4"


def test_a_loop_may_change_a_sample_s_shape():
    loose = "tensor<1x?xf32>"
    text = f"""
func.func @main(%x: tensor<1x4xf32>, %c: tensor<i1>) -> {loose} {{
  %a = tosa.abs %x : (tensor<1x4xf32>) -> {loose}
  %d, %r = tosa.while_loop (%go = %c, %b = %a) : (tensor<i1>, {loose}) -> (tensor<i1>, {loose}) {{
    tosa.yield %go : tensor<i1>
  }} do {{
  ^bb0(%e: tensor<i1>, %f: {loose}):
    %s = tosa.reduce_sum %f {{axis = 1 : i32}} : ({loose}) -> tensor<1x1xf32>
    %n = tosa.logical_not %e : (tensor<i1>) -> tensor<i1>
    tosa.yield %n, %s : tensor<i1>, tensor<1x1xf32>
  }}
  return %r : {loose}
}}"""
    written, x = tosashape.solve(tosashape.parse(text), "x:3x4", resize=True).apply().text, sample((3, 4))
    np.testing.assert_array_equal(Interpreter(written).run(x, np.array(True))[0], abs(x).sum(1, keepdims=True))
    verified(written)


def per_axis(axis):
    return f"!quant.uniform<i8:f32:{axis}, {{0.5, 0.25, 0.125}}>"


def test_scales_stay_with_their_axis():
    text = one_op("concat", [f"1x3x{per_axis(1)}"] * 2, f"2x3x{per_axis(1)}", "axis = 0 : i32")
    model = tosashape.solve(tosashape.parse(text), [(4, 3), (4, 3)], resize=True).apply()
    types = {value.type for value in model.module.functions[-1].body.values() if "quant" in value.type.element}
    assert {(each.dims, each.element) for each in types} == {
        ((4, 3), per_axis(1)),
        ((4, 1, 3), per_axis(2)),
        ((4, 2, 3), per_axis(2)),
        ((8, 3), per_axis(1)),
    }
    verified(model.text)


def test_samples_cannot_share_an_axis_with_scales():
    text = one_op("reshape", [f"1x3x{per_axis(1)}", [3, 1]], f"3x1x{per_axis(0)}")
    with pytest.raises(tosashape.ShapeConflict, match="has a scale for each index"):
        tosashape.solve(tosashape.parse(text), [(4, 3)], resize=True, choose="batch=axis:0")


def custom(function, size):
    attributes = 'domain_name = "d", operator_name = "mine", implementation_attrs = ""'
    text = one_op("custom", ["1x4xf32", ("1x2xf32", "0.5")], "1x2xf32", attributes)
    return tosashape.solve(tosashape.parse(text), [(size, 4)], resize=True, rules=[rule("tosa.custom:mine")(function)])


def dense(op):
    return op.operand(0)[0], op.operand(1)[1]


def recurrent(op):
    op.require("state", equal(op.operand(0)[0], op.operand(1)[0]))
    return dense(op)


def one_sample_only(op):
    op.require("single", at_most(op.operand(0)[0], 1))
    return dense(op)


@pytest.mark.parametrize("size", [BATCH, "N"])
@pytest.mark.parametrize(("function", "second"), [(dense, 1), (recurrent, None)])
def test_an_op_takes_a_batch_that_its_rule_carries_through(function, second, size):
    solution = custom(function, size)
    assert list(map(str, solution.results[0])) == [str(size), "2"]
    assert solution.conditions == []
    (form,) = (model := solution.apply()).module.forms_by_name["tosa.custom"]
    assert form.operand_types[1].dims == (second or (None if size == "N" else size), 2)
    verified(model.text, "tosa-opt")


@pytest.mark.parametrize(
    "function", [one_sample_only, lambda op: (1, 2), lambda op: (op.operand(0)[0], 2 * dense(op)[0])]
)
def test_an_op_refuses_a_batch_that_its_rule_does_not_carry(function):
    with pytest.raises(tosashape.ShapeConflict, match="does not carry a batch"):
        custom(function, BATCH)
    assert ["does not carry a batch" in pin.reason for pin in custom(function, "N").pins] == [True]


def test_a_tflite_op_takes_a_batch_by_its_rule():
    window = "filter_height = 2 : i32, filter_width = 2 : i32, stride_h = 2 : i32, stride_w = 2 : i32"
    text = one_op("tfl.max_pool_2d", ["1x?x?x3xf32"], "1x?x?x3xf32", f'padding = "SAME", {window}')
    written = tosashape.parse(batched(text, {0: 0}, BATCH, {}))
    assert tosashape.solve(written, [(BATCH, 5, 4, 3)]).results == [(BATCH, 3, 2, 3)]
