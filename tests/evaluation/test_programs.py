"""Whole programs: branches, loops, calls and variables, and the memory that a run takes."""

import tracemalloc

import numpy as np
import pytest
from infer_cases import random_case
from interpreter import Interpreter, Refused

import tosashape
from support import one_op, tool
from tosashape.evaluation import memory

F32 = "tensor<2xf32>"


def outcome(run, refusal, inputs):
    try:
        return run(*inputs)
    except refusal:
        return None


def test_random_programs_give_what_the_interpreter_gives():
    compared = with_regions = 0
    for case in map(random_case, range(250)):
        if case.laxness or any(name in case.text for name in ("my.", "custom", "flow.", "memref", "sparse_tensor")):
            continue
        model, judge = tosashape.parse(case.text), Interpreter(case.text)
        for inputs in case.grid[:6]:
            ours, theirs = outcome(model.run, tosashape.Error, inputs), outcome(judge.run, Refused, inputs)
            assert (ours is None) == (theirs is None), case.seed
            for got, wanted in zip(ours or (), theirs or (), strict=True):
                np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-4, err_msg=f"seed {case.seed}")
            compared += ours is not None
            with_regions += ours is not None and "yield" in case.text
    assert compared > 150
    assert with_regions > 50


def accumulator(declaration):
    return f"""{declaration}
func.func @main(%x: {F32}) -> {F32} {{
  %old = tosa.variable_read @v : {F32}
  %sum = tosa.add %old, %x : ({F32}, {F32}) -> {F32}
  tosa.variable_write @v, %sum : {F32}
  %new = tosa.variable_read @v : {F32}
  return %new : {F32}
}}"""


@pytest.mark.parametrize("form", ["custom", "generic", "flatbuffer"])
def test_each_run_starts_a_variable_at_its_initial_value(form, tmp_path):
    model = tosashape.parse(accumulator(f"tosa.variable @v = dense<[3.0, 4.0]> : {F32}"))
    if form == "generic":
        model = tosashape.solve(model).apply(generic=True)
    elif form == "flatbuffer":
        model.save(tmp_path / "model.tosa", tosa_translate=tool("tosa-translate"))
        model = tosashape.load(tmp_path / "model.tosa")
    assert [model.run([1, 2])[0].tolist() for _ in range(2)] == [[4, 6]] * 2


def test_a_variable_without_a_value_is_not_taken_for_zero():
    with pytest.raises(tosashape.Error, match=r"<string>:3:.*'v' has no initial value"):
        tosashape.parse(accumulator(f"tosa.variable @v : {F32}")).run([1, 2])


@pytest.mark.parametrize(
    ("callee", "reason"),
    [
        (f"func.func private @f({F32}) -> {F32}", "does not hold the body"),
        (
            f"func.func private @f(%x: {F32}) -> {F32} {{\n%y = call @f(%x) : ({F32}) -> {F32}\nreturn %y : {F32}\n}}",
            "nest too deeply",
        ),
    ],
)
def test_a_call_that_cannot_end_is_an_error(callee, reason):
    text = (
        f"{callee}\nfunc.func @main(%x: {F32}) -> {F32} {{\n%y = call @f(%x) : ({F32}) -> {F32}\nreturn %y : {F32}\n}}"
    )
    with pytest.raises(tosashape.Error, match=reason):
        tosashape.parse(text).run([1, 2])


def test_one_of_several_functions_is_run_by_its_name():
    model = tosashape.parse("".join(one_op(name, ["1xf32"]).replace("@main", f"@{name}") for name in ("abs", "floor")))
    assert tosashape.run(model, {"v0": [-1.5]}, function="floor")[0].tolist() == [-2]
    with pytest.raises(tosashape.UsageError, match="choose among abs, floor"):
        model.run([1])


def chain(count):
    ops = "".join(f"%v{at + 1} = tosa.abs %v{at} : (tensor<?xf32>) -> tensor<?xf32>\n" for at in range(count))
    return tosashape.parse(
        f"func.func @main(%v0: tensor<?xf32>) -> tensor<?xf32> {{\n{ops}return %v{count} : tensor<?xf32>\n}}"
    )


def most_allocated(work):
    work()  # which imports what it needs
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_tensor_is_let_go_after_its_last_use():
    model, x = chain(50), np.ones(250_000, "float32")
    assert most_allocated(lambda: model.run(x)) < 4 * x.nbytes


def test_int8_weights_are_not_widened_all_at_once():
    model = tosashape.parse(one_op("matmul", ["*xi8", "*xi8", ("1xi8", "-7"), ("1xi8", "0")], "*xi32"))
    weight = np.full((1, 2000, 4000), 100, "int8")
    assert most_allocated(lambda: model.run(weight[:, :1, :2000], weight)) < weight.nbytes


def test_a_run_is_refused_by_its_peak_and_not_by_its_total(monkeypatch):
    monkeypatch.setattr(memory, "memory_bytes", lambda: 40_000)
    assert chain(50).run(np.ones(1000))[0].shape == (1000,)
    with pytest.raises(tosashape.Error, match="peak_bytes of 80000"):
        chain(50).run(np.ones(10_000))


@pytest.mark.parametrize("operands", [["1x1xf32", [10**7, 10**7]], [("1x1xf32", "1.0"), [10**7, 10**7]]])
def test_a_tensor_beyond_any_memory_is_refused(operands):
    with pytest.raises(tosashape.Error, match="GiB of memory"):
        tosashape.parse(one_op("tile", operands)).run(*[[[1]]] * isinstance(operands[0], str))


def test_an_output_is_the_callers_own():
    x = np.ones(2, "float32")
    tosashape.parse(one_op("identity", ["2xf32"])).run(x)[0][:] = 0
    assert x.all()
