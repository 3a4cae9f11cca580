"""Faults planted in real models, and wrong inputs to random programs. Z3 alone and concrete runs are the judges."""

from random import Random

import pytest
from planting import PLANTERS, plant
from random_programs import Program

import tosashape
from support import MODELS, needs_shared, solve
from tosashape.ir.symbolic.conditions import AtMost
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.solver.search.oracle import Oracle, Unsatisfiable

REAL = [
    ("tflite/resnet50.static.mlir", ()),
    ("tflite/resnet50.dynamic.mlir", [[1, 225, 225, 3]]),
    ("tflite/mobilenet_v2.dynbatch.mlir", ()),
    ("executorch/unet.dynamic.mlir", ()),
    ("executorch/resnet18.dynamic.mlir", [[1, 3, 224, 224]]),
    ("executorch/llama_kv_core.dynamic.mlir", ()),
    ("torch-mlir/segformer.static.mlir", ()),
]


def check_minimal(core):
    conditions = [fact.condition for fact in core]
    positive = [AtMost(1, each.dim) for each in symbols_in(dim for condition in conditions for dim in condition.dims)]
    assert isinstance(Oracle().check(positive + conditions), Unsatisfiable)
    for at in range(len(conditions)):
        assert isinstance(Oracle().check(positive + conditions[:at] + conditions[at + 1 :]), dict), core[at]


@needs_shared
@pytest.mark.parametrize("planter", PLANTERS, ids=lambda planter: planter.__name__)
def test_the_planted_line_is_in_the_story(planter):
    conflicts = 0
    for seed, (name, inputs) in enumerate(REAL * 2):
        model, line = plant(MODELS / name, planter, seed) or (None, None)
        try:
            model and tosashape.solve(model, inputs)
        except tosashape.ShapeConflict as error:
            conflicts += 1
            (conflict,) = error.conflicts
            assert line in [step.location.line for step in conflict.steps], f"line {line}\n{error}"
            assert len(conflict.steps) <= 8
            check_minimal(conflict.core)
    assert conflicts >= len(REAL)


def sizes_of(program, variables):
    return {name: tuple(program.value_of(dim, variables) for dim in dims) for name, dims in program.inputs.items()}


def wrong_inputs(seed):
    """A program whose inputs' dims are its variables, and values for them that it refuses; or None."""
    chance = Random(seed)
    program = Program(chance.randint)
    program.results, program.assumptions = {}, []
    if program.named or program.hidden or not program.variables:
        return None
    moved = chance.sample(list(program.variables), min(chance.randint(1, 2), len(program.variables)))
    wrong = program.variables | {
        name: max(program.variables[name] + chance.choice([-2, -1, 1, 3]), 1) for name in moved
    }
    return None if program.run(wrong) else (program, wrong)


def check_wrong_inputs(program, wrong):
    with pytest.raises(tosashape.ShapeConflict) as raised:
        solve(program.text(), **program.options() | {"inputs": sizes_of(program, wrong)})
    for conflict in raised.value.conflicts:
        assert conflict.blame == "override"
        assert conflict.steps[0].rule == "--input" or conflict.steps[-1].rule == "--input"
        assert len(conflict.steps) <= 8
    costs = []
    for shapes in conflict.suggestions:
        pairs = [pair for name, dims in program.inputs.items() for pair in zip(dims, shapes[name])]
        variables = {dim: size for dim, size in pairs if dim in wrong}
        assert program.run(variables)
        gaps = [abs(variables[name] - wrong[name]) for name in wrong]
        costs.append((sum(map(bool, gaps)), sum(gaps)))
    assert costs and costs == sorted(costs)
    known = [abs(program.variables[name] - wrong[name]) for name in wrong]
    assert costs[0] <= (sum(map(bool, known)), sum(known))
    for name, size in ((name, size) for name in wrong for size in range(1, 20)):
        assert not program.run(wrong | {name: size}) or costs[0] <= (1, abs(size - wrong[name]))


def test_wrong_inputs_get_the_nearest_valid_ones():
    cases = list(filter(None, map(wrong_inputs, range(150))))
    assert len(cases) > 20
    for program, wrong in cases:
        check_wrong_inputs(program, wrong)
