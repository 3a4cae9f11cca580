"""What a cut keeps, how its values are named, and what it refuses."""

import re

import numpy as np
import pytest

import tosashape
from support import EXAMPLES, SHARED, cli, needs_shared, tool, verified
from tosashape.cutting.advice import cut_before

T, OPEN = "tensor<2x512xf32>", "tensor<?x?xf32>"


def blob(number):
    return np.full((2, 512), number, "float32").tobytes().hex()


LAYERS = f"""
#bias = dense<"0x{blob(3)}"> : {T}
func.func private @twice(%v: {OPEN}) -> {OPEN} {{
  %r = tosa.add %v, %v : ({OPEN}, {OPEN}) -> {OPEN}
  return %r : {OPEN}
}}
func.func @main(%x: {T} {{tosa.tensor_name = "image"}}, %y: {T}) -> ({OPEN} {{tosa.tensor_name = "scores"}}) {{
  %w = "tosa.const"() <{{values = dense_resource<first> : {T}}}> : () -> {T}
  %u = "tosa.const"() <{{values = dense_resource<second> : {T}}}> : () -> {T}
  %b = "tosa.const"() <{{values = #bias}}> : () -> {T}
  %0 = tosa.add %x, %w : ({T}, {T}) -> {OPEN} loc("stem")
  %1 = tosa.sub %0, %u : ({OPEN}, {T}) -> {OPEN}
  %2 = func.call @twice(%1) : ({OPEN}) -> {OPEN}
  %3 = tosa.add %2, %b : ({OPEN}, {T}) -> {OPEN}
  %4 = tosa.add %3, %y : ({OPEN}, {T}) -> {OPEN}
  return %4 : {OPEN}
}}
{{-#
  dialect_resources: {{
    builtin: {{
      first: "0x04000000{blob(1)}",
      second: "0x04000000{blob(2)}"
    }}
  }}
#-}}
"""
ONES = np.ones((2, 512), "float32")


def ports(model):
    (function,) = [each for each in model.module.functions if each.name == "main"]
    inputs, results = zip(function.input_names, function.input_types), zip(function.result_names, function.result_types)
    return [[f"{name}: {type}" for name, type in each] for each in (inputs, results)]


def weights(model):
    text = model.text.lower()
    return [number for number in (1, 2, 3) if blob(number) in text or f"dense<{number:e}>" in text]


@pytest.fixture(params=["custom", "generic"])
def layers(request):
    if request.param == "custom":
        return tosashape.parse(LAYERS)
    text = verified(LAYERS, "mlir-opt-22", "--mlir-print-op-generic", "--mlir-print-debuginfo")
    return tosashape.parse(text)


def test_the_first_part_has_only_what_it_needs(layers):
    part = layers.cut("stem")
    assert ports(part) == [[f"image: {T}"], [f"stem: {T}"]]
    assert (weights(part), "twice" in part.text) == ([1], False)
    np.testing.assert_array_equal(tosashape.parse(verified(part.text)).run(image=ONES)[0], 2 * ONES)


def test_the_last_part_keeps_an_old_input_before_the_new_one(layers):
    part = layers.cut(from_="stem")
    assert ports(part) == [[f"None: {T}", f"stem: {T}"], [f"scores: {T}"]]
    assert (weights(part), "twice" in part.text) == ([2, 3], True)
    np.testing.assert_array_equal(tosashape.parse(verified(part.text)).run(ONES, 5 * ONES)[0], 10 * ONES)


def test_a_middle_part_with_several_results():
    part = tosashape.parse(LAYERS).cut("%3, 2", from_=["%1"])
    assert ports(part) == [[f"v1: {T}"], [f"v3: {T}", f"v2: {T}"]]
    assert [each[0, 0] for each in part.run(v1=ONES)] == [5, 2]
    verified(part.text)


def test_line_ends_stay():
    part = tosashape.parse(LAYERS.replace("\n", "\r\n")).cut("%3", from_="%2").text
    assert part == tosashape.parse(LAYERS).cut("%3", from_="%2").text.replace("\n", "\r\n")


def test_a_result_goes_by_its_name():
    assert ports(tosashape.parse(LAYERS).cut("scores", from_="%3"))[1] == [f"scores: {T}"]


@pytest.mark.parametrize("suffix", [".mlirbc", ".tosa"])
def test_a_binary_file_loses_the_weights_that_went(suffix, tmp_path):
    options = {"mlir_opt": tool("mlir-opt-22")} if suffix == ".mlirbc" else {"tosa_translate": tool("tosa-translate")}
    tosashape.parse(LAYERS).cut("%1").save(whole := tmp_path / f"whole{suffix}", **options)
    model = tosashape.load(whole, mlir_opt=options.get("mlir_opt"))
    name = model.source.shown(
        next(op for op in model.module.functions[0].body.ops if op.name == "tosa.add").results[0].name
    )
    for cut, kept, gone, number in (({"to": name}, 1, 2, 2), ({"from_": name}, 2, 1, -1)):
        model.cut(**cut).save(path := tmp_path / f"part{suffix}", **options)
        assert [bytes.fromhex(blob(each)) in path.read_bytes() for each in (kept, gone)] == [True, False]
        np.testing.assert_array_equal(
            tosashape.load(path, mlir_opt=options.get("mlir_opt")).run(ONES)[0], number * ONES
        )


def test_tensorflow_s_list_of_names_follows():
    listed = 'attributes {tf.entry_function = {control_outputs = "", inputs = "a,b", outputs = "c"}} {\n  %w'
    part = tosashape.parse(re.sub(r' \{tosa.tensor_name = "\w+"\}', "", LAYERS).replace("{\n  %w", listed)).cut(
        from_="%3"
    )
    assert '{control_outputs = "", inputs = "b,v3", outputs = "c"}' in part.text


def converter_for(path):
    return {"tosa_translate": tool("tosa-translate")} if path.suffix == ".tosa" else {}


def stored(text, path):
    tosashape.parse(text).save(path, **converter_for(path))
    return tosashape.load(path)


SPECTRUM = """
func.func @main(%x: tensor<1x4x4xf32>) -> tensor<1x4x3xf32> {
  %0:2 = tosa.rfft2d %x : (tensor<1x4x4xf32>) -> (tensor<1x4x3xf32>, tensor<1x4x3xf32>)
  %1 = tosa.sub %0#0, %0#1 : (tensor<1x4x3xf32>, tensor<1x4x3xf32>) -> tensor<1x4x3xf32>
  return %1 : tensor<1x4x3xf32>
}"""


@pytest.mark.parametrize("suffix", [".mlir", ".tosa"])
def test_one_result_of_an_op_becomes_an_input_while_the_other_is_computed(suffix, tmp_path):
    model = stored(SPECTRUM, path := tmp_path / f"model{suffix}")
    model.cut(from_=model.source.shown(model.module.functions[0].body.ops[0].results[1].name)).save(path)
    x, other = np.arange(16, dtype="float32").reshape(1, 4, 4), np.ones((1, 4, 3), "float32")
    np.testing.assert_allclose(tosashape.load(path).run(x, other)[0], np.fft.rfft2(x).real - 1, atol=1e-4)


COUNTER = """
tosa.variable @total = dense<1.0> : tensor<2xf32>
tosa.variable @other = dense<7.0> : tensor<2xf32>
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %old = tosa.variable_read @total : tensor<2xf32>
  %sum = tosa.add %old, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %new = tosa.abs %sum : (tensor<2xf32>) -> tensor<2xf32>
  tosa.variable_write @total, %new : tensor<2xf32>
  %o = tosa.variable_read @other : tensor<2xf32>
  %r = tosa.sub %new, %o : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  tosa.variable_write @other, %r : tensor<2xf32>
  return %r : tensor<2xf32>
}"""


@pytest.mark.parametrize("suffix", [".mlir", ".tosa"])
def test_a_variable_that_is_read_goes_on_being_written(suffix, tmp_path):
    model = stored(COUNTER, path := tmp_path / f"model{suffix}")
    (add,) = [op for op in model.module.functions[0].body.ops if op.name == "tosa.add"]
    model.cut(model.source.shown(add.results[0].name)).save(path)
    tosashape.load(path).save(text := tmp_path / "part.mlir", **converter_for(path))
    part = tosashape.load(text)
    assert ("other" in part.text, part.text.count("variable_write"), "tosa.abs" in part.text) == (False, 1, True)
    assert part.run(np.ones(2, "float32"))[0].tolist() == [2, 2]


def test_old_annotations_go():
    text = LAYERS.replace(f"%x: {T}", "%x: tensor<?x512xf32>").replace(f"({T}, {T})", f"(tensor<?x512xf32>, {T})")
    annotated = tosashape.solve(tosashape.parse(text), "x:Nx512").apply(annotate=True)
    assert "tosashape." in annotated.text
    assert "tosashape." not in annotated.cut(from_="%1").text


HEADED = """
func.func @main(%x: tensor<1x8x8x2xf32>, %c: tensor<i1>) -> tensor<*xf32> {
  %0 = tosa.tanh %x : (tensor<1x8x8x2xf32>) -> tensor<*xf32>
  %1 = tosa.cond_if %c : tensor<i1> -> tensor<*xf32> {
    %inner = tosa.abs %0 : (tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %inner : tensor<*xf32>
  } else {
    tosa.yield %0 : tensor<*xf32>
  }
  %s = tosa.const_shape {values = dense<[1, 100]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.reshape %1, %s : (tensor<*xf32>, !tosa.shape<2>) -> tensor<1x100xf32>
  %3 = "my.decode"(%2) : (tensor<1x100xf32>) -> tensor<*xf32>
  return %3 : tensor<*xf32>
}"""


def test_what_is_cut_away_may_have_a_conflict_or_no_rule():
    model = tosashape.parse(HEADED)
    with pytest.raises(tosashape.ShapeConflict):
        tosashape.solve(model)
    assert ports(model.cut("%1"))[1] == ["v1: tensor<1x8x8x2xf32>"]
    assert tosashape.solve(model.cut("%1")).exact
    assert ports(model.cut(from_="%2"))[0] == ["v2: tensor<1x100xf32>"]


def test_a_conflict_in_the_part_is_told_at_its_line_in_the_whole():
    done = cli("show", "-", "--from", "%1", stdin=HEADED)
    assert (done.returncode, done.stderr.partition(" error")[0]) == (1, "<stdin>:11:8:")


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        ({"to": "%9"}, "--to: @main has no value '%9'; tosashape show --all lists the values"),
        ({"from_": "%inner"}, "--from: %inner lies in a region of a 'tosa.cond_if': cut at %1, its result"),
        ({"to": "%s"}, "--to: %s is not a tensor, but !tosa.shape<2>"),
        ({"to": "%0", "from_": "%1"}, "--from: the values of --to do not depend on %1"),
        ({"from_": "%0,%1"}, "--from: the results do not depend on %0 once the other values of --from are inputs"),
        ({"to": "%0,0"}, "--to names %0 twice"),
        ({"to": "%0,"}, "a name in --to is empty"),
        ({"to": [0]}, "name a value as the file does"),
        ({}, "name a value to cut at"),
    ],
)
def test_a_value_that_will_not_do(cut, message):
    with pytest.raises(tosashape.UsageError, match=re.escape(message)):
        tosashape.parse(HEADED).cut(**cut)


def test_a_misspelt_name_gets_the_closest():
    with pytest.raises(tosashape.UsageError, match="no value 'identity'; did you mean 'Identity'"):
        tosashape.load(EXAMPLES / "lenet.mlir").cut("identity")


def test_a_function_that_is_called_is_not_cut():
    with pytest.raises(tosashape.UsageError, match="@twice cannot be cut, since this calls it"):
        tosashape.parse(LAYERS).cut("%r", function="twice")


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        (["show", "--resize", "-i", "x:3x5x5x2"], "(3, 5, 5, 2)"),
        (["infer"], '-> (tensor<1x8x8x2xf32> {tosa.tensor_name = "v0"})'),
        (["bounds", "%0[1]"], "8"),
        (["cost"], "MAC"),
        (["opt"], "return %0 : tensor<*xf32>"),
    ],
)
def test_commands_are_about_the_part(words, printed):
    done = cli(words[0], "-", *words[1:], "--to", "%0", stdin=HEADED)
    assert (done.returncode, printed.lower() in done.stdout.lower()) == (0, True), done


def test_run_is_about_the_part(tmp_path):
    np.savez(data := tmp_path / "data.npz", v1=ONES, out0=5 * ONES)
    assert cli("run", "-", data, "--from", "%1", "--to", "%3", stdin=LAYERS).returncode == 0


def chain(length):
    lines = [f"%{at + 1} = tosa.abs %{at} : ({T}) -> {T}" for at in range(length)]
    lines += [f"%r = tosa.add %{length}, %3 : ({T}, {T}) -> {T}", f"return %r, %5 : {T}, {T}"]
    return tosashape.solve(tosashape.parse(f"func.func @main(%0: {T}) -> ({T}, {T}) {{\n" + "\n".join(lines) + "}"))


def test_the_cut_before_an_op_near_the_end():
    answer = chain(40).answer
    ops = answer.function.body.ops
    assert cut_before(answer, [ops[36], ops[38]]) == ["%3", "%5", "%36"]
    assert cut_before(answer, [ops[20]]) is None
    assert cut_before(answer, []) is None


def test_the_dense_layers_of_a_small_network_are_its_end():
    answer = tosashape.solve(tosashape.load(EXAMPLES / "lenet.mlir")).answer
    assert cut_before(answer, [answer.function.values_by_name["%19"][0].owner]) == ["%18"]


@needs_shared
def test_a_real_flatbuffer_in_halves(tmp_path):
    model = tosashape.load(SHARED / "upstream/published/int8_attention_50.tosa")
    function = model.module.functions[0]
    name = model.source.shown(next(op for op in function.body.ops if op.name == "tosa.matmul").results[0].name)
    model.cut(name).save(first := tmp_path / "first.tosa")
    model.cut(from_=name).save(second := tmp_path / "second.tosa")
    x = np.random.default_rng(0).integers(-128, 128, function.input_types[0].dims, "int8")
    (middle,) = tosashape.load(first).run(x)
    np.testing.assert_array_equal(tosashape.load(second).run(x, middle)[0], model.run(x)[0], strict=True)
    assert first.stat().st_size + second.stat().st_size < 1.1 * len(b"".join(model.chunks()))
