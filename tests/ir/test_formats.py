"""MLIR bytecode, and files of kinds that we do not read."""

import gzip
import io
import os
import random
import shutil
import subprocess
import zipfile

import pytest

import tosashape
from support import MODELS, cli, needs_shared, one_op, tool, verified

TEXT = one_op("add", ["?x3xf32", "2x?xf32"], "?x?xf32").replace(">)\n  return", '>) loc("layer/add")\n  return')


def bytecode(name, text, path, *flags):
    subprocess.run([tool(name), "--emit-bytecode", "-o", path, *flags], input=text.encode(), check=True)
    return path


def printed(name, path):
    return subprocess.run(
        [tool(name), path, "--mlir-print-debuginfo"], capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("name", ["mlir-opt-19", "mlir-opt-22", "tosa-opt"])
def test_the_output_opens_in_the_tool_that_wrote_the_input(name, tmp_path):
    path = bytecode(name, TEXT, tmp_path / "m.mlirbc")
    search = os.pathsep.join([os.environ["PATH"], os.path.dirname(tool(name))])
    assert cli("infer", path, "-o", path, env={"PATH": search}).returncode == 0
    assert path.read_bytes().startswith(b"ML\xefR")
    assert "-> tensor<2x3xf32>" in (text := printed(name, path))
    assert 'loc("layer/add")' in text


@pytest.mark.parametrize("version", [0, 1, 5, 6])
def test_the_output_has_the_inputs_bytecode_version(version, tmp_path):
    path = bytecode("mlir-opt-22", TEXT, tmp_path / "m.mlirbc", f"--emit-bytecode-version={version}")
    assert cli("infer", path, "-o", out := tmp_path / "out.mlirbc").returncode == 0
    assert out.read_bytes()[:5] == path.read_bytes()[:5]
    assert "-> tensor<2x3xf32>" in printed("mlir-opt-22", out)


def weighted():
    """Constants of each kind that bytecode stores in its own way, large and small."""
    data = random.Random(0).randbytes
    constants = [
        ("300000xf32", f'dense<"0x{data(1_200_000).hex()}">'),
        ("2x3000xi8", f'dense<"0x{data(6000).hex()}">'),
        ("200xi16", f'dense<"0x{data(400).hex()}">'),
        ("40000xi1", f"dense<{[byte > 127 for byte in data(40000)]}>".lower()),
        ("3xi8", "dense_resource<small>"),
        ("5001xi8", "dense_resource<odd>"),
        ("9xf32", "dense_resource<__elided__>"),
        ("2000xf32", "dense_resource<aligned>"),
    ]
    ops = [
        f'%c{at} = "tosa.const"() {{VALUES = {value} : tensor<{type}>}} : () -> tensor<{type}> loc("c{at}")\n  '
        for at, (type, value) in enumerate(constants)
    ]
    blobs = f'small: "0x01000000010203", odd: "0x02000000{data(5001).hex()}", aligned: "0x40000000{data(8000).hex()}"'
    text = TEXT.replace("%r0 =", "".join(ops) + "%r0 =")
    return text + f"{{-# dialect_resources: {{builtin: {{{blobs}}}}} #-}}"


@pytest.mark.parametrize(
    ("name", "version"), [("mlir-opt-19", 6), ("mlir-opt-22", 0), ("mlir-opt-22", 6), ("tosa-opt", 6)]
)
def test_weights_bypass_the_tool_and_arrive_as_they_were(name, version, tmp_path):
    text = weighted().replace("VALUES", "value" if name == "mlir-opt-19" else "values")
    path = bytecode(name, text, tmp_path / "m.mlirbc", f"--emit-bytecode-version={version}")
    before, model = printed(name, path), tosashape.load(path, mlir_opt=tool(name))
    assert len(model.source.weights.marks.stored) == 4
    assert model.text == before
    (refined := tosashape.solve(model).apply()).save(path)
    assert printed(name, path) == refined.text != before
    assert path.read_bytes()[4] >> 1 == version


def test_damaged_bytecode_with_weights_is_refused(tmp_path):
    data = bytecode("mlir-opt-22", weighted().replace("VALUES", "values"), tmp_path / "m.mlirbc").read_bytes()
    for damaged in (data[:-2000], data[:20] + data[30:], data[:4] + b"\x7f" + data[5:]):
        with pytest.raises(tosashape.ReadError, match="cannot open this MLIR bytecode"):
            tosashape.model.read(io.BytesIO(damaged), "m", "mlir-opt-22")


def test_a_numbered_tool_is_found_with_the_suffix_that_windows_gives_it(tmp_path, monkeypatch):
    (program := tmp_path / "mlir-opt-22.exe").symlink_to(tool("mlir-opt-22"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(shutil, "which", lambda name: str(program) if f"{name}.exe" == program.name else None)
    tosashape.parse(TEXT).save(tmp_path / "m.mlirbc")
    assert (tmp_path / "m.mlirbc").read_bytes().startswith(b"ML\xefR")


def test_the_suffix_chooses_between_text_and_bytecode(tmp_path):
    tool("mlir-opt-22")
    tosashape.solve(tosashape.parse(TEXT)).apply().save(tmp_path / "m.mlirbc")
    tosashape.load(tmp_path / "m.mlirbc").save(tmp_path / "m.mlir")
    assert (tmp_path / "m.mlirbc").read_bytes().startswith(b"ML\xefR")
    assert "-> tensor<2x3xf32>" in (tmp_path / "m.mlir").read_text()


def test_bytecode_that_does_not_verify_is_diagnosed(tmp_path):
    flags = "--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false"
    path = bytecode("mlir-opt-22", one_op("add", ["3xf32", "2xf32"]), tmp_path / "m.mlirbc", *flags)
    done = cli("show", path)
    assert done.returncode == 1
    assert done.stderr.startswith(f"{path}: %0 = tosa.add: error:")


def test_a_tool_that_is_missing_or_cannot_open_the_file(tmp_path):
    path = bytecode("tosa-opt", TEXT, tmp_path / "m.mlirbc")
    for done, message in (
        (cli("show", path, env={"PATH": str(tmp_path)}), "pip install tosa-tools"),
        (cli("show", path, "--mlir-opt", tool("mlir-opt-22")), "mlir-opt-22 says"),
        (cli("show", path, "--mlir-opt", tmp_path / "absent"), "there is no program"),
    ):
        assert done.returncode == 2
        assert message in done.stderr
    assert tosashape.solve(tosashape.load(path, mlir_opt=tool("tosa-opt"))).exact
    with pytest.raises(tosashape.ReadError, match="cannot open this MLIR bytecode"):
        tosashape.parse(path.read_bytes()[:40])


@needs_shared
def test_the_converters_bytecode_gives_its_text_twins_answer():
    tool("mlir-opt-22")
    ours, twin = (tosashape.load(MODELS / "tflite" / f"espcn.dynbatch.{suffix}") for suffix in ("mlirbc", "mlir"))
    assert repr(tosashape.solve(ours)) == repr(tosashape.solve(twin))


def holding(*lines, metadata=""):
    return TEXT.replace("%r0 =", "\n".join([*lines, "%r0 ="])) + (metadata and f"{{-# {metadata} #-}}")


def constant(literal, type, op="tosa.const", result=None):
    return f'%c{len(literal)} = "{op}"() {{values = {literal} : {type}}} : () -> {result or type}'


BLOB = f'"0x40000000{bytes(range(200)).hex()}"'
ALIGNED = constant("dense_resource<a>", "tensor<50xf32>")
LARGE = constant(f"dense<{list(range(2000))}>", "tensor<2000xi32>")
SPARSE = f"sparse<{[[at] for at in range(1100)]}, {list(range(1100))}>"
RARE = {
    "sparse": holding(LARGE, constant(SPARSE, "tensor<2000xi32>")),
    "long shape": holding(
        ALIGNED,
        constant(f"dense<{list(range(600))}>", "tensor<600xindex>", "tosa.const_shape", "!tosa.shape<600>"),
        metadata=f"dialect_resources: {{builtin: {{a: {BLOB}}}}}",
    ),
    "external resources": holding(
        LARGE,
        ALIGNED,
        metadata=f"""dialect_resources: {{builtin: {{a: {BLOB}}}}},
            external_resources: {{mine: {{note: "hello", blob: {BLOB}, flag: true}}, yours: {{note: "bye"}}}}""",
    ),
}


@pytest.mark.parametrize("version", [1, 6])
@pytest.mark.parametrize("name", RARE)
def test_rare_constants_and_resources_arrive_as_they_were(name, version, tmp_path):
    path = bytecode("mlir-opt-22", RARE[name], tmp_path / "m.mlirbc", f"--emit-bytecode-version={version}")
    model = tosashape.load(path)
    assert verified(model.text) == verified(RARE[name])
    model.save(path)
    assert verified(tosashape.load(path).text) == verified(RARE[name])


def test_a_byte_order_mark_does_not_reach_the_tool(tmp_path):
    tool("mlir-opt-22")
    tosashape.parse("\ufeff" + TEXT).save(tmp_path / "marked.mlirbc")
    assert "tosa.add" in printed("mlir-opt-22", tmp_path / "marked.mlirbc")


def zipped(name):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), b"")
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "kind"), [("m.pt2", "PyTorch"), ("m.ONNX", "ONNX"), ("m.pte", "ExecuTorch"), ("m.vgf", "VGF")]
)
def test_where_the_first_bytes_say_too_little_the_suffix_names_the_format(name, kind):
    with pytest.raises(tosashape.ReadError, match=f"this is an? {kind}"):
        tosashape.parse(zipped("other"), name)


@pytest.mark.parametrize("suffix", [".vgf", ".VGF", ".tflite", ".pte", ".pt2", ".onnx", ".vmfb", ".npz"])
@pytest.mark.parametrize("is_own", [False, True])
def test_a_model_is_not_written_under_another_formats_suffix(suffix, is_own, tmp_path):
    with pytest.raises(tosashape.UsageError, match=f"cannot be written as {suffix.lower()}"):
        tosashape.parse(TEXT, f"in{suffix * is_own}").save(tmp_path / f"out{suffix}")
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"\x1c\0\0\0ET12eh00\0", "ExecuTorch program.*docs/exporters/executorch.md"),
        (b"VGF1\0\0\0\0", "VGF file.*give the TOSA file"),
        (zipped("model/data/weights/weight_0"), "PyTorch model.*docs/exporters/torch-mlir.md"),
        (b"\x08\x08\x12\x07pytorch\x1a\x052.1.0:", "ONNX.*docs/exporters/onnx.md"),
        (TEXT.encode("utf-16"), "UTF-16"),
        (TEXT.encode("utf-16-be"), "UTF-16"),
        (gzip.compress(TEXT.encode(), mtime=0), "gzip"),
        (b"PK\x03\x04\0\0", "zip archive"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\x89HDF\r\n\x1a\n\0\0", "some other binary file"),
    ],
    ids=lambda item: item if isinstance(item, str) else "",
)
def test_another_kind_of_file_is_told_what_we_read(data, kind):
    with pytest.raises(tosashape.ReadError, match=f"{kind}.*tosashape reads MLIR text"):
        tosashape.parse(data)
