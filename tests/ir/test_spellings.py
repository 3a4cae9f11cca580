"""However a program is written, the answer is the same, and write-back keeps the way that it is written."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spellings import answer, reading, rewritten, sample, structure, tokens

import tosashape
from support import EXAMPLES, MODELS, cli, needs_shared, verified
from tosashape.ir.formats.text.reader import read_module
from tosashape.ir.source import Source

SAMPLES = {
    "llvm14": ("mlir-opt-14", "arg0:1x6x8x3"),
    "llvm19": ("mlir-opt-19", "arg0:1x6x8x3"),
    "llvm22": ("mlir-opt-22", "arg0:1x6x8x4,arg1:2x4,arg2:1x8x8,arg3:5x3"),
    "llvm24": ("tosa-opt", "arg0:2x6x8x64"),
}
COMMENT = '// 注釈 ü "0x%x = } ) > : tensor<9xf32> loc( dense<1> tosa.add value = "'


LAYOUTS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: "\t".join(tokens(text)),
    "bom": lambda text: "\ufeff" + text,
    "one line": lambda text: " ".join(tokens(text)),
    "a token a line": lambda text: "\n".join(tokens(text)),
    "a comment after each token": lambda text: f" {COMMENT}\n".join(tokens(text)),
    "a comment after each line": lambda text: text.replace("\n", f" {COMMENT}\r\n"),
    "bytes that are no UTF-8": lambda text: text.replace("\n", " // caf\udce9\n"),
    "no last line end": str.rstrip,
    "tight": lambda text: re.sub(r" ?(=|,|:) (?!0.5)", r"\1", text),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", SAMPLES)
def test_layout_changes_nothing(name, layout):
    clean, facts = sample(name), SAMPLES[name][1]
    text = LAYOUTS[layout](clean)
    assert tosashape.parse(text).text == text
    assert answer(text) == answer(clean)
    assert tokens(rewritten(text, facts).lstrip("\ufeff")) == tokens(rewritten(clean, facts))


@pytest.mark.parametrize("layout", ["a comment after each token", "tight"])
@pytest.mark.parametrize("name", SAMPLES)
def test_mlir_accepts_the_layouts_too(name, layout):
    tool, facts = SAMPLES[name]
    assert verified(rewritten(LAYOUTS[layout](sample(name)), facts), tool) == verified(
        rewritten(sample(name), facts), tool
    )


@pytest.mark.parametrize("layout", ["crlf", "bom", "a comment after each line", "bytes that are no UTF-8"])
def test_write_back_keeps_the_bytes_around_its_edits(layout):
    change, (_, facts) = LAYOUTS[layout], SAMPLES["llvm19"]
    assert rewritten(change(sample("llvm19")), facts) == change(rewritten(sample("llvm19"), facts))


PRINTINGS = [
    [],
    ["--mlir-print-op-generic"],
    ["--mlir-print-debuginfo"],
    ["--mlir-print-debuginfo", "--mlir-print-op-generic"],
    ["--mlir-print-debuginfo", "--mlir-print-local-scope"],
    ["--mlir-print-elementsattrs-with-hex-if-larger=0"],
]


@pytest.mark.parametrize("flags", PRINTINGS, ids=" ".join)
@pytest.mark.parametrize("name", SAMPLES)
def test_each_printing_of_mlir_gives_the_same_answer(name, flags):
    tool, facts = SAMPLES[name]
    printed = verified(sample(name), tool, *flags)
    assert answer(printed) == answer(sample(name))
    if "--mlir-print-local-scope" not in flags:  # which leaves out the resources
        assert verified(rewritten(printed, facts), tool) == verified(rewritten(sample(name), facts), tool)


@needs_shared
@pytest.mark.parametrize(
    ("file", "tool"),
    [
        ("tflite/mobilenet_v2_int8.dynbatch.mlir", "mlir-opt-22"),
        ("torch-mlir/espcn.dynamic.mlir", "mlir-opt-22"),
        ("executorch/bert_core.dynamic.mlir", "tosa-opt"),
    ],
)
def test_a_real_model_in_generic_form_with_locations(file, tool):
    text = (MODELS / file).read_text()
    assert answer(verified(text, tool, "--mlir-print-op-generic", "--mlir-print-debuginfo")) == answer(text)


def test_an_odd_file_name(tmp_path):
    path = tmp_path / "mön modèle (final) 'v2' \udce9.mlir"
    path.write_bytes((EXAMPLES / "unet.dynamic.mlir").read_bytes())
    assert cli("infer", path, "--result", "0:1x2x96x128", "-o", path).returncode == 0
    assert tuple(tosashape.solve(tosashape.load(path)).inputs[0]) == (1, 3, 96, 128)


TYPES = [
    "tensor<2xf32>",
    "tensor<?xf32>",
    "tensor<2xi8>",
    "!t",
    "tensor<2x!quant.uniform<i8:f32, 1.0>>",
    "!tosa.shape<1>",
]
ATTRIBUTES = [
    *("", " {}", " {a = 1 : i32}", "  {a = [1, -2], b = array<i64: 1>}", " axis(1) mode<A>", " axis(1) {a}"),
    *(' {a = " : ("}', ' {a = " loc(#a)"}', " {a = (i1) -> i1}", " <{a = dense<[1]>}>", " <{a}> {b}", " {a} // b"),
    *(" {a = [1}", " {a", " axis", " %a", " {a = affine_set<(d) : (d >= 0)>}"),
]
ENDINGS = ["\n"] * 4 + [" loc(#a)\n", ' loc("f":1:2)\r\n', "\n loc(#a)\n", " // c\n", " ", " \n\n", " loc(fused[#a])\n"]


@st.composite
def programs(draw):
    """A few spellings, each used several times, and now and then with a fault."""
    arguments = {f"%a{index}": type for index, type in enumerate(TYPES)}
    spelling = st.tuples(
        st.sampled_from(["tosa.add {}", '"tosa.add"({})', "tosa.resize {}", '"my.op"({})', "my.op {}"]),
        st.lists(st.sampled_from(TYPES), max_size=4),
        st.sampled_from(ATTRIBUTES[:5]) | st.sampled_from(ATTRIBUTES),
        st.sampled_from(TYPES),
    )
    spellings, values, body = draw(st.lists(spelling, min_size=1, max_size=2)), dict(arguments), ""
    for index in range(draw(st.integers(1, 5))):
        head, inputs, attributes, result = draw(st.sampled_from(spellings))
        fault = draw(st.integers(0, 30))
        names = [draw(st.sampled_from([name for name in values if values[name] == type])) for type in inputs]
        names[:1] = {1: ["%missing"], 2: ["%a1"], 3: ["%a0#0"], 4: []}.get(fault, names[:1])
        name = "%a0" if fault == 5 else f"%{index}"
        body += f"  {name} = {head.format(', '.join(names))}{attributes} : ({', '.join(inputs)}) -> {result}"
        body += draw(st.sampled_from(ENDINGS))
        values.setdefault(name, result)
    signature = ", ".join(f"{name}: {type}" for name, type in arguments.items())
    return f"!t = tensor<2xf32>\nfunc.func @f({signature}) {{\n{body}return\n}}"


@settings(max_examples=300, deadline=None, derandomize=True)
@given(programs())
def test_the_fast_path_reads_what_the_general_grammar_does(text):
    source = Source(text, "f")
    assert reading(source, reuse_forms=True) == reading(source, reuse_forms=False)


def test_the_fast_path_shares_forms_whatever_the_locations():
    ops = "".join(f"  %{i} = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32> loc(#loc{i})\r\n" for i in range(9))
    model = tosashape.parse(f"func.func @f(%x: tensor<2xf32>) {{\n{ops}return\n}}")
    assert [form.name for form in model.module.forms] == ["tosa.abs", "func.return"]
    assert structure(model.module) == structure(read_module(model.source, reuse_forms=False))
