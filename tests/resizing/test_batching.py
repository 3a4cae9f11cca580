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

EXAMPLES = int(os.environ.get("TOSASHAPE_EXAMPLES", 300))
BATCH = 3


class StaticInputs(Writer):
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


def program(seed):
    w = StaticInputs(random := Random(seed), {})
    w.new_input(sample([1, *[random.choice(steps.SIZES) for _ in range(random.randint(0, 3))]]))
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
        solution = tosashape.solve(model, shapes, resize=True)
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
