"""A cost formula at a size is the cost at that size, on seeded random programs. TOSASHAPE_EXAMPLES sets how many."""

import os
from random import Random

import pytest
import runnable_programs as steps
from program_writer import Writer, axis_attribute, plain_attribute, sample, tensor_type

import tosashape
from support import evaluate

SEEDS = range(int(os.environ.get("TOSASHAPE_EXAMPLES", "0")) or 120)


class StaticInputs(Writer):
    def new_input(self, value, declared=None):
        return super().new_input(value, declared or tensor_type(value.shape))


def clamp(w, x):
    w.op("clamp", [x], plain_attribute("min_val", "0.0 : f32"), plain_attribute("max_val", "6.0 : f32"))


def along_an_axis(w, x):
    w.op(w.random.choice(["reduce_sum", "reduce_max", "reverse"]), [x], axis_attribute(steps.some_axis(w, x)))


STEPS = [steps.unary, steps.transpose, steps.broadcast, steps.concat, steps.reshape_chain, steps.slice_, steps.pad]
STEPS += [steps.tile, steps.window, steps.resize, steps.branch, along_an_axis, *[clamp] * 4]


def program(seed, writer):
    w = writer(random := Random(seed), {})
    w.new_input(sample([1, *[random.choice(steps.SIZES) for _ in range(random.randint(1, 3))]]))
    for _ in range(random.randint(2, 7)):
        with w.attempt():
            random.choice(STEPS)(w, w.tensors[-1] if w.one_in(2) else w.some_tensor())
    return "".join(w.callees) + w.function("@main", w.inputs, w.lines, [w.tensors[-1]])


def figures(solution, **symbols):
    cost = solution.cost
    return [evaluate(figure, **symbols) for figure in (cost.macs, cost.weight_bytes, cost.peak_bytes)]


def comparisons(seed, freed):
    """Each example, the formulas there, and the numbers that it has as an input."""
    resize = freed != "open dims"
    model = tosashape.parse(program(seed, StaticInputs if resize else Writer))
    first = model.module.functions[-1].input_types[0].dims
    try:
        solution = tosashape.solve(model, [("N", *first[1:])] if freed == "one batch" else (), resize=resize)
        examples = solution.sample(1) + solution.sample(3, seed=seed, largest=9) if solution.cost.exact else []
    except (tosashape.ShapeConflict, tosashape.Undecided):
        return
    for example in examples:
        try:
            sized = tosashape.solve(model, example, resize=resize)
        except tosashape.ShapeConflict as conflict:
            assert conflict.questions, f"seed {seed} is refused at its own example {example}\n{model}"
            continue  # at one size, an option may fit that does not at all of them
        if sized.cost.exact:
            yield example, figures(solution, **example.symbols), figures(sized), model


@pytest.mark.parametrize("freed", ["open dims", "every dim", "one batch"])
def test_a_formula_at_a_size_is_the_number_at_that_size(freed):
    compared = 0
    for seed in SEEDS:
        for example, formulas, numbers, model in comparisons(seed, freed):
            assert formulas == numbers, f"seed {seed} at {example}\n{model}"
            compared += 1
    assert compared > 2 * len(SEEDS)


@pytest.mark.parametrize("batch", [1, 3])
def test_a_clamp_is_fused_across_the_reshapes_of_a_batch(batch):
    model = tosashape.parse("""func.func @main(%x: tensor<1x8xf32>) -> tensor<2x8xf32> {
      %0 = tosa.concat %x, %x {axis = 0 : i32} : (tensor<1x8xf32>, tensor<1x8xf32>) -> tensor<2x8xf32>
      %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<2x8xf32>) -> tensor<2x8xf32>
      return %1 : tensor<2x8xf32>
    }""")
    assert str(tosashape.solve(model, "x:Nx8", resize=True).cost.peak_bytes) == "96*N"
    sized = tosashape.solve(model, [(batch, 8)], resize=True)
    assert sized.cost.peak_bytes == tosashape.solve(sized.apply()).cost.peak_bytes == 96 * batch
