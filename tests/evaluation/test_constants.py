"""Constants to arrays and back, in every format, and values that follow from constants alone."""

import os

import numpy as np
import pytest

import tosashape
from support import one_op, tool
from tosashape.evaluation.computing import compute
from tosashape.evaluation.constants import array_of, constant_array, dense_of
from tosashape.evaluation.elements import CannotCompute
from tosashape.evaluation.folding import Folder
from tosashape.ir.patch import Patch

LONG = np.arange(3000, dtype="float32")


def program(type, literal, blob=None):
    text = f"""func.func @main() -> tensor<{type}> {{
  %c = "tosa.const"() <{{values = {literal} : tensor<{type}>}}> : () -> tensor<{type}>
  return %c : tensor<{type}>\n}}\n"""
    return text + (f'{{-# dialect_resources: {{builtin: {{w: "0x04000000{blob}"}}}} #-}}\n' if blob else "")


def constant(model):
    return constant_array(model.module, model.module.functions[0].results[0])


CONSTANTS = [
    (program("2x2xf32", "dense<[[1.5, -2.0e+00], [0x7F800000, 0xFF800000]]>"), [[1.5, -2], [np.inf, -np.inf]]),
    (program("3xf16", "dense<0.5>"), [0.5] * 3),
    (program("2xbf16", 'dense<"0xC03F00C0">'), [1.5, -2]),
    (program("2xf8E4M3FN", "dense<[1.5, -448.0]>"), [1.5, -448]),
    (program("3xi8", "dense<[255, -128, 0x10]>"), [-1, -128, 16]),
    (program("3xi4", "dense<[-7, 7, -1]>"), [-7, 7, -1]),
    (program("2xi48", 'dense<"0xFEFFFFFFFFFF000000000001">'), [-2, 2**40]),
    (program("3xi1", "dense<[true, false, true]>"), [True, False, True]),
    (program("2xi32", "dense_resource<w>", "01000000FFFFFFFF"), [1, -1]),
    (program("3000xf32", f'dense<"0x{LONG.tobytes().hex()}">'), LONG.tolist()),
    (program("3000xf32", "dense_resource<w>", LONG.tobytes().hex()), LONG.tolist()),
]


@pytest.mark.parametrize("suffix", [".mlir", ".mlirbc", ".tosa"])
@pytest.mark.parametrize(("text", "wanted"), CONSTANTS, ids=range(len(CONSTANTS)))
def test_every_format_gives_the_same_numbers(text, wanted, suffix, tmp_path):
    if "bf16" in text or "f8" in text:
        pytest.importorskip("ml_dtypes")
    if suffix != ".mlir":
        tool("mlir-opt-22" if suffix == ".mlirbc" else "tosa-translate")
    tosashape.parse(text).save(path := tmp_path / f"model{suffix}")
    assert tosashape.load(path).run()[0].tolist() == wanted


@pytest.mark.parametrize(
    ("type", "literal", "wanted"),
    [
        ("2x2xf32", "sparse<[[1, 0], [0, 1]], [1.5, -2.0]>", [[0, -2], [1.5, 0]]),
        ("2x2xi8", "sparse<1, 7>", [[0, 0], [0, 7]]),
        ("3xi8", "sparse<[2, 0], 7>", [7, 0, 7]),
        ("2xi1", "sparse<>", [False, False]),
        ("3001xf32", f'sparse<{[[at + 1] for at in range(3000)]}, "0x{LONG.tobytes().hex()}">', [0, *LONG.tolist()]),
    ],
    ids=range(5),
)
def test_a_sparse_constant_is_zero_elsewhere(type, literal, wanted):
    assert tosashape.parse(program(type, literal)).run()[0].tolist() == wanted


@pytest.mark.parametrize(("literal", "wanted"), [("0x0501", [1, 0, 1, 0, 0, 0, 0, 0, 1]), ("0xFF", [1] * 9)])
def test_booleans_may_be_bits(literal, wanted):
    assert constant(tosashape.parse(program("9xi1", f'dense<"{literal}">'))).tolist() == wanted


@pytest.mark.parametrize(
    ("literal", "reason"),
    [
        ("dense_resource<__elided__>", "not in the file"),
        ("dense_resource<absent>", "not in the file"),
        ("dense<[1.0, 2.0]>", "has 2 elements, and its type 3"),
        ("dense<[1.0, two, 3.0]>", "does not hold numbers"),
        (f'dense<"0x{"zz" * 300}">', "not hex"),
        ("sparse<[[3]], [1.0]>", "indices do not fit"),
        ("sparse<[[0], [1]], [1.0, 2.0, 3.0]>", "has 3 elements, and its type 2"),
        ('opaque<"mine", "0x00">', "no dense literal"),
    ],
)
def test_a_constant_without_numbers_is_a_located_error(literal, reason):
    with pytest.raises(CannotCompute, match=f"<string>:2:8: .*{reason}"):
        tosashape.parse(program("3xf32", literal)).run()


def test_a_splat_takes_no_memory_in_either_direction():
    model = tosashape.parse(program("1000000x1000000xf32", "dense<2.0>"))
    dense = dense_of(constant(model), model.module.functions[0].result_types[0])
    assert (dense.data, array_of(dense).shape) == (np.float32(2).tobytes(), (10**6, 10**6))


@pytest.mark.parametrize("element", ["f32", "f16", "i1", "i8", "i48", "i64"])
def test_an_array_is_written_as_it_is_read(element):
    model = tosashape.parse(program(f"1x{element}", "dense<0.0>" if "f" in element else "dense<0>"))
    (value,), patch = model.module.functions[0].results, Patch(model.module)
    array = np.broadcast_to(np.array([-3, 0, 1]).astype(constant(model).dtype), (2, 3)).T
    patch.set_constant(value, dense_of(array, value.type))
    np.testing.assert_array_equal(constant(model.patched(patch)), array)


def test_edited_models_share_their_decoded_weights_and_no_caller_can_change_them():
    model = tosashape.parse(CONSTANTS[-1][0])
    edited = tosashape.solve(model).apply(annotate=True, stamp=True)
    assert edited.module is not model.module
    assert not np.shares_memory(constant(model), constant(edited))  # the first is not kept
    assert np.shares_memory(constant(model), constant(edited))
    model.run()[0][:] = 0
    assert not constant(model).flags.writeable
    np.testing.assert_array_equal(edited.run()[0], LONG)


TABLE = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %step = "tosa.const"() <{values = dense<0.5> : tensor<1xf32>}> : () -> tensor<1xf32>
  %lost = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1xf32>}> : () -> tensor<1xf32>
  %n = tosa.dim %x {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  %steps = tosa.tile %step, %n : (tensor<1xf32>, !tosa.shape<1>) -> tensor<?xf32>
  %table = tosa.exp %steps : (tensor<?xf32>) -> tensor<?xf32>
  %y = tosa.add %x, %table : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}"""


def folded(text, *facts):
    result = tosashape.solve(tosashape.parse(text), *facts).answer
    return Folder(result), lambda name: result.module.value(result.function, name)


def test_a_table_is_known_once_the_sizes_that_it_reads_are():
    folder, value = folded(TABLE, [(3,)])
    np.testing.assert_allclose(folder.array(value("%table")), [np.exp(0.5)] * 3, rtol=1e-6)
    assert folder.array(value("%table")) is folder.array(value("%table"))
    with pytest.raises(CannotCompute, match="%y depends on the inputs"):
        folder.array(value("%y"))
    folder, value = folded(TABLE)
    assert [folder.is_known(value(name)) for name in ("%step", "%table")] == [True, False]


def test_a_long_chain_of_constants_folds():
    ops = "".join(
        f"%v{at + 1} = tosa.add %v{at}, %v0 : (tensor<i32>, tensor<i32>) -> tensor<i32>\n" for at in range(3000)
    )
    folder, value = folded(program("i32", "dense<1>").replace("%c", "%v0").replace("return", f"{ops} return"))
    assert folder.array(value("%v3000")) == 3001


def test_one_op_is_computed_at_other_sizes_than_its_types():
    result = tosashape.solve(tosashape.parse(one_op("concat", ["1xf32"] * 2, "2xf32", "axis = 0 : i32"))).answer
    (joined,) = compute(result.module, result.function.body.ops[0], [LONG[:2], LONG[:1]], result.options)
    assert joined.tolist() == [0, 1, 0]


@pytest.mark.skipif(os.name == "nt", reason="there a model is read from a copy of its file")
def test_a_mapped_flatbuffer_that_was_written_over_is_not_run(tmp_path):
    tool("tosa-translate")
    tosashape.parse(program("2000000xf32", "dense<1.0>")).save(path := tmp_path / "model.tosa")
    model = tosashape.load(path)
    path.write_bytes(bytes(path.stat().st_size + 8))
    with pytest.raises(tosashape.ReadError, match="the file changed"):
        model.run()
