"""From MLIR to a flatbuffer and back. Arm's reference model says what the file computes."""

import os

import numpy as np
import pytest
from arm_tools import evaluated

import tosashape
from support import EXAMPLES, cli, one_op, tool, verified

F32 = "tensor<2xf32>"
ABS = f"%0 = tosa.abs %x : ({F32}) -> {F32}"


@pytest.fixture(autouse=True)
def _needs_the_tool():
    tool("tosa-translate")


def function(*ops, type=F32, name="main", attributes=""):
    body = "".join(f"  {op}\n" for op in ops)
    return f"func.func @{name}(%x: {type}) -> {type} {attributes} {{\n{body}  return %0 : {type}\n}}\n"


@pytest.fixture
def saved(tmp_path):
    def save(model):
        (tosashape.parse(model) if isinstance(model, str) else model).save(tmp_path / "m.tosa")
        return tmp_path / "m.tosa"

    return save


def names(path):
    (main,) = tosashape.load(path).module.functions
    return main.input_names + main.result_names


def reference_outputs(path, array):
    return evaluated(path, {names(path)[0]: array})


def test_constants_of_arith_and_in_resources_are_written(saved):
    text = function(
        f"%a = arith.constant dense_resource<a> : {F32}",
        f'%b = "arith.constant"() <{{value = dense<10.0> : {F32}}}> : () -> {F32}',
        f"%c = tosa.add %a, %b : ({F32}, {F32}) -> {F32}",
        f"%0 = tosa.maximum %x, %c {{nan_mode = IGNORE}} : ({F32}, {F32}) -> {F32}",
        name="forward",
    )
    path = saved(text + '{-# dialect_resources: {builtin: {a: "0x040000000000803F00000040"}} #-}')
    assert reference_outputs(path, np.float32([11.5, 0]))[0].tolist() == [11.5, 12]


def test_quantised_and_unsigned_types_become_their_storage(saved):
    text = """!in = !quant.uniform<u8:f32, 0.5:128>
    !out = tensor<2x!quant.uniform<i8<-127:127>:f32, 0.5>>
    func.func @main(%x: tensor<2x!in>) -> !out {
      %m = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
      %s = "tosa.const"() {values = dense<30> : tensor<1xi8>} : () -> tensor<1xi8>
      %z = "tosa.const"() {values = dense<128> : tensor<1xui8>} : () -> tensor<1xui8>
      %o = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
      %0 = tosa.rescale %x, %m, %s, %z, %o {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false,
        input_unsigned = true, output_unsigned = false}
        : (tensor<2x!in>, tensor<1xi32>, tensor<1xi8>, tensor<1xui8>, tensor<1xi8>) -> !out
      return %0 : !out
    }"""
    verified(text)
    assert reference_outputs(saved(text), np.uint8([200, 3]).view(np.int8))[0].tolist() == [72, -125]


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("image scores", ["image", "scores"]),
        ("x x", ["x", "x_"]),
        ("layer_0 TosaInput_0", ["layer_0_", "TosaInput_0_"]),
    ],
)
def test_inputs_and_outputs_keep_their_names_unless_they_clash(given, written, saved):
    entry = 'attributes {{tf.entry_function = {{inputs = "{}", outputs = "{}"}}}}'.format(*given.split())
    ops = ABS.replace("%0", "%1"), f"%0 = tosa.add %1, %x : ({F32}, {F32}) -> {F32}"
    path = saved(verified(function(*ops, attributes=entry), "mlir-opt-22", "--mlir-print-op-generic"))
    assert names(path) == written
    assert reference_outputs(path, np.float32([-1, 2]))[0].tolist() == [0, 4]


def test_each_output_has_its_own_tensor(saved):
    types = ", ".join([F32] * 3)
    path = saved(
        f"module {{ module {{ func.func @f(%x: {F32}) -> ({types}) {{ {ABS} return %0, %x, %0 : {types} }}}}}}"
    )
    assert [each.tolist() for each in reference_outputs(path, np.float32([-1, 2]))] == [[1, 2], [-1, 2], [1, 2]]


def test_a_variable_keeps_its_value(saved):
    text = f"tosa.variable @v = dense<[3.0, 4.0]> : {F32}\n"
    text += function(f"%v = tosa.variable_read @v : {F32}", f"%0 = tosa.add %v, %x : ({F32}, {F32}) -> {F32}")
    back = b"".join(tosashape.load(saved(text)).chunks_as(".mlir", None, None)).decode()
    assert "= dense<[3.000000e+00, 4.000000e+00]> : tensor<2xf32>" in verified(back)


def test_a_kept_signatures_casts_become_identities(saved):
    solution = tosashape.solve(tosashape.parse(one_op("abs", ["?xf32"], "?xf32")), "arg0:3")
    text = tosashape.load(saved(solution.apply(keep_signature=True))).text
    assert text.count("tosa.identity") == 2
    assert "(tensor<3xf32>) -> tensor<3xf32>" in text


@pytest.mark.parametrize(
    ("text", "version"),
    [
        (function(ABS), "1.0"),
        (f'module attributes {{tosa.fbs_version = "1.1.0d"}} {{ {function(ABS)} }}', "1.1"),
        (one_op("argmin", ["2x3xf32"], "3xi32", "axis = 0 : i32"), "1.1"),
        (one_op("cast", ["2xi64"], "2xi32"), "1.1"),
    ],
    ids=["plain", "stamped", "new op", "new type"],
)
def test_the_file_has_the_models_version(text, version, saved):
    assert tosashape.solve(tosashape.load(saved(text))).spec == version


def of_type(type, op="identity"):
    return function(f"%0 = tosa.{op} %x : ({type}) -> {type}", type=type)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (function(f'%0 = "tfl.abs"(%x) : ({F32}) -> {F32}'), 2, "'tfl.abs', which is no TOSA op"),
        (function('%n = "tfl.no_value"() : () -> none', f'%0 = "tfl.lstm"(%n) : (none) -> {F32}'), 3, "'tfl.lstm'"),
        (function(ABS) + function(ABS, name="other"), 5, "a second function, @other"),
        (of_type("tensor<2xf64>"), 2, "elements of type f64"),
        (of_type("tensor<5000000000xf32>"), 2, "a dim beyond 32 bits"),
        (of_type("tensor<2xui32>", "abs"), 2, "unsigned elements"),
        (function(f"%0 = arith.constant dense_resource<__elided__> : {F32}"), 2, "data is not in the file"),
        (function("%c = arith.constant 1 : index", ABS), 2, "a value of type index"),
        (one_op("reshape", ["2xf32"], "2xf32", "new_shape = array<i64: 2>"), 2, "before TOSA 1.0"),
        ("\n\n" + function(ABS, f"%1 = tosa.clz %x : ({F32}) -> tensor<2xi8>"), 5, "tosa-translate says"),
    ],
    ids=lambda item: item if isinstance(item, str) and "\n" not in item else "",
)
def test_what_a_flatbuffer_cannot_hold_is_located_and_nothing_is_written(text, line, message, tmp_path):
    (out := tmp_path / "m.tosa").write_bytes(b"old")
    done = cli("infer", "-", "-o", out, "--spec", "1.1", stdin=text)
    assert (done.returncode, out.read_bytes(), os.listdir(tmp_path)) == (2, b"old", ["m.tosa"])
    assert done.stderr.startswith(f"<stdin>:{line}:")
    assert message in done.stderr


def test_an_op_that_becomes_tosa_is_no_offence_against_the_spec(tmp_path):
    text = function(f"%0 = arith.constant dense<1.0> : {F32}")
    done = cli("infer", "-", "--spec", "1.0", "--strict", "-o", tmp_path / "m.tosa", stdin=text)
    assert (done.returncode, done.stderr) == (0, "")


def test_every_format_becomes_every_other(tmp_path):
    path = EXAMPLES / "strided_pool.mlir"
    expected = tosashape.solve(tosashape.load(path))
    tool("mlir-opt-22")
    for step, suffix in enumerate(["tosa", "mlirbc", "tosa", "mlir"]):
        done = cli("infer", path, "-o", path := tmp_path / f"{step}.{suffix}")
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert tosashape.load(path).suffix == f".{suffix}"
        assert str(tosashape.solve(tosashape.load(path)).results) == str(expected.results)
    verified(path.read_text())
    assert cli("infer", tmp_path / "2.tosa", "--generic").stdout == path.read_text()


def test_the_tool_is_found_in_its_package_or_named(tmp_path, monkeypatch):
    pytest.importorskip("tosa_tools")
    model, path = tosashape.parse(function(ABS)), tmp_path / "m.tosa"
    done = cli("infer", "-", "-o", path, "--tosa-translate", tmp_path / "absent", stdin=model.text)
    assert (done.returncode, "there is no program" in done.stderr) == (2, True)
    with pytest.raises(tosashape.UsageError, match="true wrote nothing"):
        model.save(path, tosa_translate="true")
    monkeypatch.setenv("PATH", str(tmp_path))
    model.save(path)
    assert names(path) == ["TosaInput_0", "TosaOutput_0"]
    monkeypatch.setattr("tosashape.ir.formats.tools.find_spec", lambda name: None)
    with pytest.raises(tosashape.UsageError, match="pip install tosa-tools"):
        model.save(path)


def test_a_note_about_the_whole_graph_names_no_operator(saved):
    path = saved(of_type("tensor<4x1xf32>", "abs"))
    done = cli("infer", path, "--resize", "-i", "arg0:4x2", "--choose", "batch=axis:1", "-o", path)
    note = "batch.1 is 'axis:1', as chosen: the samples lie along dim 1"
    assert (done.returncode, done.stderr) == (0, f"{path}: note: {note}\n")


def as_text(path):
    return b"".join(tosashape.load(path).chunks_as(".mlir", None, None)).decode()


def holding(literal, type, metadata=""):
    return function(f'%0 = "tosa.const"() {{values = {literal} : {type}}} : () -> {type}', type=type) + metadata


def blob(data):
    return f'{{-# dialect_resources: {{builtin: {{w: "0x08000000{data}"}}}} #-}}'


@pytest.mark.parametrize("copies", [1, 100])
@pytest.mark.parametrize("element", ["i4", "f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "i8"])
def test_a_resource_gives_the_same_file_as_a_dense_constant(element, copies, saved):
    type, data = f"tensor<{5 * copies}x{element}>", "01020F0709" * copies
    expected = as_text(saved(holding(f'dense<"0x{data}">', type)))
    assert as_text(saved(holding("dense_resource<w>", type, blob(data)))) == expected


def test_int4_weights_in_a_resource_compute_what_they_say(saved):
    operands = ["1x1x1x1xi8", ("4x1x1x1xi4", "W"), ("4xi32", 0), ("1xi8", 0), ("1xi4", 0)]
    window = "acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
    text = one_op("conv2d", operands, "1x1x1x4xi32", window).replace("dense<W>", "dense_resource<w>")
    (output,) = reference_outputs(saved(text + blob("01020FFD")), np.ones((1, 1, 1, 1), np.int8))
    assert output.ravel().tolist() == [1, 2, -1, -3]


def test_a_resource_that_is_too_short_for_its_type_is_refused(saved):
    with pytest.raises(tosashape.UsageError, match="tensor<2xf32> has 4 bytes in place of 8"):
        saved(holding("dense_resource<w>", F32, blob("0000803F")))


def test_an_unranked_tensor_does_not_come_back_with_rank_0(saved):
    path = saved(of_type("tensor<*xf32>", "abs"))
    assert tosashape.solve(tosashape.load(path)).results[0].rank is None
    with pytest.raises(tosashape.UsageError, match=r"ABS 'TosaOutput_0'.*unranked"):
        as_text(path)
    assert "-> tensor<2xf32>" in cli("infer", path, "-i", "arg0:2", "--generic").stdout


def reading(declaration, type):
    return f"{declaration}\n" + function(f"%0 = tosa.variable_read @v : {type}", type=type)


BITS, FLAGS = 'dense<"0x0F01">', "tensor<16xi1>"
LISTED = f"dense<{[True] * 4 + [False] * 4 + [True] + [False] * 7}>".lower()


@pytest.mark.parametrize(
    "text",
    [
        reading(f"tosa.variable @v = {BITS} : {FLAGS}", FLAGS),
        reading(
            f'#bits = {BITS} : {FLAGS}\n"tosa.variable"() <{{sym_name = "v", type = i1, initial_value = #bits, '
            "var_shape = dense<16> : tensor<1xindex>}> : () -> ()",
            FLAGS,
        ),
        f"!flags = {FLAGS}\n" + holding(BITS, "!flags"),
        function(f"%0 = arith.constant {BITS} : {FLAGS}", type=FLAGS),
    ],
    ids=["variable", "alias", "type alias", "arith"],
)
def test_booleans_in_hex_reach_every_tool(text, saved):
    assert LISTED in verified(text)
    assert LISTED in tosashape.solve(tosashape.parse(text)).apply(generic=True).text
    assert LISTED in as_text(saved(text))


def test_a_variable_may_have_no_value_or_one_in_a_resource(saved):
    declarations = f"tosa.variable @u : {F32}\ntosa.variable @v = dense_resource<w> : {F32}\n"
    ops = f"tosa.variable_write @u, %x : {F32}", f"%0 = tosa.variable_read @v : {F32}"
    back = verified(as_text(saved(declarations + function(*ops) + blob("0000803F00000040"))), "tosa-opt")
    assert f"tosa.variable @u : {F32}\n" in back
    assert f"tosa.variable @v = dense<[1.000000e+00, 2.000000e+00]> : {F32}\n" in back


def test_a_byte_order_mark_changes_nothing(saved):
    text = "// a comment\n" + function(ABS)
    clean = saved(text).read_bytes()
    assert saved("\ufeff" + text).read_bytes() == clean
    assert cli("infer", "-", "--generic", stdin="\ufeff" + text).stdout.startswith("// a comment")


def test_names_with_a_nul_stay_apart(saved):
    text = one_op("sub", ["2xf32", "2xf32"], "2xf32")
    for at, name in enumerate(["a\\00b", "a\\00c"]):
        text = text.replace(f"%v{at}: {F32}", f'%v{at}: {F32} {{tosa.tensor_name = "{name}"}}')
    (output,) = evaluated(saved(text), {"a_b": np.float32([5, 7]), "a_c": np.float32([1, 2])})
    assert output.tolist() == [4, 5]
    with pytest.raises(tosashape.UsageError, match="a NUL in a variable's name"):
        saved(reading(f"tosa.variable @v : {F32}", F32).replace("@v", '@"v\\00"'))
