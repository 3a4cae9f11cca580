"""A model that is cut at any value, and run as two halves in turn, gives what the whole gave."""

import os
from collections import Counter
from functools import cache
from random import Random

import numpy as np
import pytest
import runnable_programs as steps
from faithfulness import verifier_errors
from program_writer import TOOLS, Writer, sample

import tosashape
from support import tool

EXAMPLES = int(os.environ.get("TOSASHAPE_EXAMPLES", 200))
STEPS = [steps.unary, steps.transpose, steps.broadcast, steps.concat, steps.reshape_chain, steps.slice_, steps.pad]
STEPS += [steps.tile, steps.window, steps.resize, steps.branch, steps.loop, steps.assertion, steps.call]


def program(seed):
    w = Writer(random := Random(seed), {})
    w.new_input(sample([random.choice(steps.SIZES) for _ in range(random.randint(1, 4))]))
    for _ in range(random.randint(2, 8)):
        with w.attempt():
            random.choice(STEPS)(w, w.some_tensor())
    text = "".join(w.callees) + w.function("@main", w.inputs, w.lines, [w.tensors[-1], w.some_tensor()])
    return w, tosashape.parse(text)


def main(model):
    return next(function for function in model.module.functions if function.name == "main")


def computed_tensors(model):
    """The names of those that the results depend on."""
    needed, found = set(main(model).results), []
    for op in reversed(main(model).body.ops):
        if used := [value for value in op.results if value in needed]:
            needed.update(op.inputs())
            found += [value.name for value in used if value.type.kind == "tensor"]
    return found


def halves(model, name, arrays, then=lambda model: model):
    """The two, after they have been compared with the whole."""
    known = {value.name: array for value, array in zip(main(model).body.arguments, arrays)}
    first, second = model.cut(name), model.cut(from_=name)
    (middle,) = then(first).run(*[known[value.name] for value in main(first).body.arguments])
    found = then(second).run(*[known[value.name] for value in main(second).body.arguments[:-1]], middle)
    for each, expected in zip(found, model.run(*arrays), strict=True):
        np.testing.assert_array_equal(each, expected, strict=True, err_msg=f"at {name}\n{model}\n{first}\n{second}")
    return first, second


@cache
def outcomes():
    found = []
    for seed in range(EXAMPLES):
        w, model = program(seed)
        arrays, names = [w.known[name] for name in w.inputs], computed_tensors(model)
        try:
            model.run(*arrays)
        except tosashape.Error:
            continue
        for name in w.random.sample(names, min(len(names), 3)):
            parts = halves(model, name, arrays, then=lambda part: tosashape.parse(part.text))
            found.append((w.form, model, name, arrays, parts))
    return found


def test_the_halves_give_what_the_whole_gave():
    assert len(outcomes()) > 2 * EXAMPLES
    kept_inputs = Counter(len(main(parts[1]).body.arguments) > 1 for *_, parts in outcomes())
    assert min(kept_inputs[True], kept_inputs[False]) > EXAMPLES / 10


@pytest.mark.parametrize("form", TOOLS)
def test_the_halves_verify_if_the_whole_did(form):
    pairs = [(model.text, part.text) for own, model, _, _, parts in outcomes() if own == form for part in parts]
    before, after = (verifier_errors(TOOLS[form], list(texts)) for texts in zip(*pairs))
    assert before.count(None) > len(pairs) / 2
    assert [(error, *pair) for pair, was, error in zip(pairs, before, after) if error and not was] == []


@pytest.mark.parametrize("suffix", [".mlirbc", ".tosa"])
def test_binary_files_are_cut_alike(suffix, tmp_path):
    tools = {"mlir_opt": tool("tosa-opt"), "tosa_translate": tool("tosa-translate")}

    def saved(model):
        model.save(path := tmp_path / f"{len(os.listdir(tmp_path))}{suffix}", **tools)
        if suffix == ".tosa":
            tosashape.load(path).save(path.with_suffix(".mlir"), **tools)  # which Arm's own reader must accept
        return tosashape.load(path, mlir_opt=tools["mlir_opt"])

    count = 0
    for model, arrays in list({each[1]: each[3] for each in outcomes() if each[0] != "LLVM 22"}.items())[
        : EXAMPLES // 5
    ]:
        try:
            whole = saved(tosashape.solve(model, [each.shape for each in arrays]).apply())
        except tosashape.Error:  # a flatbuffer has no calls, nor regions that use outer values
            continue
        for name in Random(count).sample(names := computed_tensors(whole), min(len(names), 1)):
            halves(whole, whole.source.shown(name), arrays, then=saved)
            count += 1
    assert count > EXAMPLES / 20
