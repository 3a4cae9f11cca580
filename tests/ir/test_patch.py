"""Typed edits, applied to text of each era and to flatbuffers."""

import subprocess
from math import inf

import pytest

import tosashape
from support import tool, verified
from tosashape.ir.constants import Dense, read_constant
from tosashape.ir.patch import Patch
from tosashape.ir.types import Type
from tosashape.rewrites.building.new_ops import new_ops

SIGNATURE = "@main(%x: tensor<2x3xf32>) -> tensor<2x3xf32>"
VALUES = "dense<[[1.0, 2.0, 3.0]]> : tensor<1x3xf32>"
TYPES = ": (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>"
ERAS = {
    "mlir-opt-14": ("func", f'"tosa.const"() {{value = {VALUES}}}', '"tosa.add"(%x, %c)'),
    "mlir-opt-19": ("func.func", f'"tosa.const"() <{{value = {VALUES}}}>', "tosa.add %x, %c"),
    "mlir-opt-22": ("func.func", f'"tosa.const"() <{{values = {VALUES}}}>', "tosa.add %x, %c"),
    "tosa-opt": ("func.func", f"tosa.const values({VALUES})", "tosa.add %x, %c"),
}


def program(era):
    func, constant, add = ERAS[era]
    lines = [f"%c = {constant} : () -> tensor<1x3xf32>", f"%y = {add} {TYPES}  // stays", "return %y : tensor<2x3xf32>"]
    return f"{func} {SIGNATURE} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def serialized(text, folder):
    path = folder / "model.tosa"
    command = [tool("tosa-translate"), "--serialize", "-o", path]
    subprocess.run(command, input=f"module {{\n{text}}}", text=True, capture_output=True, check=True)
    return tosashape.load(path)


def edited(model):
    """Changes the constant, takes another one off the sum, and flattens that."""
    patch, function = Patch(model.module), model.module.functions[0]
    constant, add, returned = function.body.ops
    patch.set_constant(constant.results[0], Dense.of(Type("tensor", (2, 1), "f32"), [0.1, -inf]))
    with new_ops(patch, function) as new:
        half = new.at(returned).constant(Dense.of(Type("tensor", (1, 1), "f32"), [0.5]))
        new.set_operand(0, new.reshape(new.like("tosa.sub", [add.results[0], half], (2, 3)), [6]))
    return model.patched(patch)


def constants(model):
    values = model.module.functions[0].body.values()
    return [read_constant(model.module, value).numbers() for value in values if "const" in repr(value.owner)[-5:]]


@pytest.mark.parametrize("era", ERAS)
def test_a_constant_is_set_and_ops_are_inserted(era):
    model = edited(tosashape.parse(program(era)))
    assert "// stays" in model.text
    printed = tosashape.parse(verified(model.text, era))
    assert constants(printed) == [[pytest.approx(0.1), -inf], [0.5]]
    assert tosashape.solve(printed).results == [(6,)]


def test_a_flatbuffer_takes_the_same_edits(tmp_path):
    edited(serialized(program("tosa-opt"), tmp_path)).save(tmp_path / "out.tosa")
    command = [tool("tosa-translate"), "--deserialize", tmp_path / "out.tosa"]
    printed = tosashape.parse(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    assert constants(printed) == constants(tosashape.load(tmp_path / "out.tosa")) == [[pytest.approx(0.1), -inf], [0.5]]
    assert tosashape.solve(printed).results == [(6,)]


@pytest.mark.parametrize(
    ("element", "numbers"),
    [
        ("i1", [1, 0, 0] * 30),
        ("i8", [-128, 127, 0] * 30),
        ("i32", [-5, 6, 7]),
        ("ui8", [255, 0, 1]),
        ("f16", [0.5, -2.0, inf]),
        ("bf16", [1.5] * 3),
        ("f32", [2.0**-40] * 3),
        ("f32", [-inf] * 3),
        ("f64", [1 / 3] * 3),
    ],
)
def test_constants_come_back_from_mlir_opt(element, numbers):
    model = tosashape.parse(program("mlir-opt-22"))
    patch, function = Patch(model.module), model.module.functions[0]
    with new_ops(patch, function) as new:
        contents = Dense.of(Type("tensor", (len(numbers) // 3, 3), element), numbers)
        new.at(function.body.terminator).set_operand(0, new.constant(contents))
    for flags in ([], ["--mlir-print-elementsattrs-with-hex-if-larger=1"]):
        assert constants(tosashape.parse(verified(model.patched(patch).text, "mlir-opt-22", *flags)))[1] == numbers


def test_a_mistyped_attribute_is_refused():
    module = tosashape.parse(program("tosa-opt")).module
    with pytest.raises(tosashape.UsageError, match="no attribute 'valeus'"):
        Patch(module).set_attribute(module.functions[0].body.ops[0], "valeus", [1])


@pytest.mark.parametrize("mark", [None, "new"])
def test_an_ops_own_attribute_changes_beside_a_discardable_one(mark):
    type = "tensor<1x1xf32>"
    model = tosashape.parse(f"""func.func @main(%x: {type}) -> {type} {{
      %0 = tosa.reduce_sum %x {{axis = 0 : i32, my.mark = "old"}} : ({type}) -> {type}
      return %0 : {type}
    }}""")
    patch, op = Patch(model.module), model.module.functions[0].body.ops[0]
    patch.set_attribute(op, "axis", 1)
    patch.set_attribute(op, "my.mark", mark)
    assert "{axis = 1 : i32" + ', my.mark = "new"' * bool(mark) + "}" in model.patched(patch).text


def test_places_can_stay_those_of_the_old_text():
    model = tosashape.parse(program("mlir-opt-22"))
    patch, (_, add, _) = Patch(model.module), model.module.functions[0].body.ops
    patch.set_operand(add, 0, patch.insert(add, "tosa.abs", add.operands[:1], add.operands[0].type))
    patch.insert(add.results[0], "tosa.abs", add.results, add.operands[0].type)
    module = model.patched(patch, keep_places=True).module
    assert [module.locate(op) for op in module.functions[0].body.ops[1:4]] == [model.module.locate(add)] * 3
    assert module.locate(module.functions[0].body.terminator).line == 4


@pytest.mark.parametrize(("written", "changed"), [("array<i64: -1, 2>", "array<i64: 3, 2>"), ("[-1, 2]", "[3, 2]")])
def test_entries_change_where_they_stand_but_not_behind_an_alias(written, changed):
    def with_three_rows(text):
        model = tosashape.parse(text)
        patch = Patch(model.module)
        patch.set_entries(model.module.functions[0].body.ops[0], "new_shape", [3, None])
        return model.patched(patch).text

    text = f"""func.func @main(%x: tensor<6xf32>) {{
  %y = "tosa.reshape"(%x) {{new_shape = {written}}} : (tensor<6xf32>) -> tensor<3x2xf32>
  return
}}"""
    assert with_three_rows(text) == text.replace(written, changed)
    with pytest.raises(tosashape.UsageError, match="the entries of 'new_shape' cannot be changed"):
        with_three_rows(f"#shape = {written}\n" + text.replace(written, "#shape"))


def test_a_tensor_that_a_region_needs_as_it_is_cannot_be_retyped():
    model = tosashape.parse("""func.func @main(%x: tensor<?xf32>) {
  %y = tensor.generate {
  ^bb0(%i: index):
    %e = "my.pick"(%x) : (tensor<?xf32>) -> f32
    tensor.yield %e : f32
  } : tensor<2xf32>
  return
}""")
    patch = Patch(model.module)
    patch.retype(model.module.functions[0].body.arguments[0], Type("tensor", (2,), "f32"))
    with pytest.raises(tosashape.UsageError, match="needs %x as it is"):
        model.patched(patch)
