"""Ops outside TOSA. Each file in dialects/ starts with its answer, which must come out however the file is spelled."""

import re
import subprocess
import sys

import pytest

import tosashape
from support import EXAMPLES, ROOT, evaluate, solve, texts, verified

FILES = sorted((ROOT / "tests" / "data" / "dialects").glob("*.mlir"))


def header(path):
    return {name: value.strip() for name, value in re.findall(r"^// (\w+):(.*)", path.read_text(), re.MULTILINE)}


def toolchain(path):
    return "mlir-opt-14" if path.stem == "llvm14" else "mlir-opt-22"


def without_comments(path):
    return re.sub("//.*", "", path.read_text())


SPELLINGS = {
    "as written": lambda path: path.read_text(),
    "printed": lambda path: verified(path.read_text(), toolchain(path), "--mlir-print-debuginfo"),
    "generic": lambda path: verified(path.read_text(), toolchain(path), "--mlir-print-op-generic"),
    "one line": lambda path: " ".join(without_comments(path).split()),
    "a line for each word": lambda path: re.sub(
        r'("[^"]*")|\s+', lambda m: m[1] or " // , %x ]\n", without_comments(path)
    ),
}
each_spelling = pytest.mark.parametrize("spelling", SPELLINGS)
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


@each_file
@each_spelling
def test_symbolic_answers(path, spelling):
    expected = header(path)
    solution = solve(SPELLINGS[spelling](path), expected["inputs"])
    assert " ".join(texts(solution.results)) == expected["results"]
    assert set(texts(solution.conditions)) == set(filter(None, expected["conditions"].split("; ")))
    assert solution.exact


@each_file
@each_spelling
def test_write_back_leaves_nothing_dynamic(path, spelling):
    text = solve(SPELLINGS[spelling](path), header(path)["at"]).apply().text
    assert not re.search(r"\?|tensor\.cast", verified(text, toolchain(path)))
    assert solve(text).apply().text == text


@each_file
@pytest.mark.parametrize("spelling", ["as written", "generic"])
@pytest.mark.parametrize("keep_signature", [False, True])
def test_write_back_of_one_input_verifies(path, spelling, keep_signature):
    for fact in header(path)["at"].split(","):
        text = solve(SPELLINGS[spelling](path), fact).apply(keep_signature=keep_signature).text
        verified(text, toolchain(path))


@pytest.mark.parametrize("name", ["tensor", "linalg", "convolution"])
@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]])
def test_llvm_19(name, flags):
    path = FILES[0].with_stem(name)
    text = solve(verified(path.read_text(), "mlir-opt-19", *flags), header(path)["at"]).apply().text
    assert "?" not in verified(text, "mlir-opt-19")


def program(body, result="tensor<?xf32>", arguments="%a: tensor<?xf32>"):
    """The body defines %r. It can use %n, the first dim of %a, and the constants %c0 to %c2."""
    first = re.match(r"%a: (tensor<.*?>)", arguments)[1]
    constants = "".join(f"  %c{number} = arith.constant {number} : index\n" for number in range(3))
    head = f"func.func @main({arguments}) -> {result} {{\n{constants}  %n = tensor.dim %a, %c0 : {first}\n"
    return f"{head}  {body}\n  return %r : {result}\n}}\n"


TWO = "%a: tensor<?xf32>, %b: tensor<?xf32>"
EMPTY = "\n%r = tensor.empty(%size) : tensor<?xf32>"
SAME = 'indexing_maps = [affine_map<(i) -> ({})>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]'
GENERIC = (
    "%r = linalg.generic {{" + SAME + "}} ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) {{\n"
    "^bb0(%in: f32, %out: f32):\n{}\nlinalg.yield %in : f32\n}} -> tensor<?xf32>"
)


@pytest.mark.parametrize(
    ("requirement", "body"),
    [
        ("tensor.empty.size", "%size = arith.subi %c2, %n : index" + EMPTY),
        ("tensor.dim.axis", "%size = tensor.dim %a, %n : tensor<?xf32>" + EMPTY),
        ("tensor.extract.index", "%x = tensor.extract %a[%n] : tensor<?xf32>\n%r = math.exp %a : tensor<?xf32>"),
        ("tensor.extract_slice.bounds", "%r = tensor.extract_slice %b[1] [%n] [1] : tensor<?xf32> to tensor<?xf32>"),
        ("tensor.extract_slice.bounds", "%r = tensor.extract_slice %a[0] [%n] [2] : tensor<?xf32> to tensor<?xf32>"),
        (
            "tensor.insert_slice.source",
            "%r = tensor.insert_slice %b into %a[0] [%n] [1] : tensor<?xf32> into tensor<?xf32>",
        ),
        (
            "tensor.reshape.count",
            "%s = tensor.from_elements %n : tensor<1xindex>\n"
            "%r = tensor.reshape %b(%s) : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32>",
        ),
        (
            "tensor.expand_shape.group",
            "%r = tensor.expand_shape %b [[0]] output_shape [%n] : tensor<?xf32> into tensor<?xf32>",
        ),
        ("arith.addf.same", "%r = arith.addf %a, %b : tensor<?xf32>"),
        ("arith.divsi.divisor", "%zero = arith.subi %n, %n : index\n%size = arith.divsi %n, %zero : index" + EMPTY),
        ("cf.assert.holds", '%x = arith.cmpi slt, %n, %c2 : index\ncf.assert %x, ""\n%r = math.exp %a : tensor<?xf32>'),
        ("linalg.generic.loop", GENERIC.format("i", "")),
        ("linalg.generic.bounds", GENERIC.format("i + 2", "")),
        ("linalg.generic.bounds", GENERIC.format("1 - i", "")),
    ],
)
def test_each_requirement_can_fail(requirement, body):
    with pytest.raises(tosashape.ShapeConflict, match=re.escape(requirement)):
        solve(program(body, arguments=TWO), [(4,), (3,)])


def test_a_dim_may_be_0_until_tosa_touches_it():
    body = """%size = arith.subi %n, %c1 : index
      %t = tensor.extract_slice %a[1] [%size] [1] : tensor<?xf32> to tensor<?xf32>"""
    plain = program(f"{body}\n%r = math.exp %t : tensor<?xf32>")
    assert solve(plain).conditions == []
    assert solve(plain, [(1,)]).results == [(0,)]
    verified(solve(plain, [(1,)]).apply().text)
    touched = program(f"{body}\n%r = tosa.exp %t : (tensor<?xf32>) -> tensor<?xf32>")
    assert texts(solve(touched, "0:N").conditions) == ["N >= 2"]


def test_a_stride_or_a_padding_of_minus_1_is_a_number():
    body = """%last = arith.subi %n, %c1 : index
      %t = tensor.extract_slice %a[%last] [%n] [-1] : tensor<?xf32> to tensor<?xf32>
      %r = tensor.pad %t low[-1] high[%c2] {
      ^bb0(%i: index):
        %zero = arith.constant 0.0 : f32
        tensor.yield %zero : f32
      } : tensor<?xf32> to tensor<?xf32>"""
    solution = solve(program(body), "0:N")
    assert (texts(solution.results), texts(solution.conditions)) == (["(N + 1,)"], ["N >= 0"])


def test_the_last_three_elements_are_fewer_in_a_short_tensor():
    body = """%c3 = arith.constant 3 : index
      %from_end = arith.subi %n, %c3 : index
      %before = arith.cmpi slt, %from_end, %c0 : index
      %start = arith.select %before, %c0, %from_end : index
      %size = arith.subi %n, %start : index
      %r = tensor.extract_slice %a[%start] [%size] [1] : tensor<?xf32> to tensor<?xf32>"""
    solution = solve(program(body), "0:N")
    assert (texts(solution.results), texts(solution.conditions)) == (["(min(3, N),)"], ["N >= 0"])


def test_a_narrow_integer_wraps_unless_the_size_is_bounded():
    text = program("%x = arith.index_cast %n : index to i8\n%size = arith.index_castui %x : i8 to index" + EMPTY)
    assert solve(text).at(arg0_0=300).results == solve(text, [(300,)]).results == [(44,)]
    assert texts(solve(text, "0:N", assume="N < 100").results) == ["(N,)"]


def test_a_minus_1_reaches_tosa_reshape_as_written():
    body = """%minus = arith.constant -1 : index
      %list = tensor.from_elements %minus, %c2 : tensor<2xindex>
      %shape = builtin.unrealized_conversion_cast %list : tensor<2xindex> to !tosa.shape<2>
      %r = tosa.reshape %a, %shape : (tensor<?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>"""
    assert texts(solve(program(body, "tensor<?x?xf32>"), "0:N").results) == ["(N // 2, 2)"]


def test_a_size_from_data_is_inexact_but_stays_related():
    text = program(
        "%size = arith.addi %k, %c1 : index\n%t = tensor.empty(%k) : tensor<?xf32>" + EMPTY,
        arguments="%a: tensor<?xf32>, %k: index",
    )
    solution = solve(text)
    assert solution.results[0][0] - solution["%t"][0] == 1
    assert ["%k" in note.message for note in solution.reasons] == [True]


@pytest.mark.parametrize(
    ("body", "shape", "reason"),
    [
        ("%r = my.op ins(%b : tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>", 4, "requires of its inputs"),
        ("%r = my.op outs(%a : tensor<?xf32>)", 4, None),
        ('%r = "tfl.relu"(%a) {note = "} %b"} : (tensor<?xf32>) -> tensor<?xf32>', None, "no rule for 'tfl.relu'"),
        ("%r = util.optimization_barrier %a : tensor<?xf32>", None, "no rule for 'util.optimization_barrier'"),
        ("%r = my.loop %i = %c0 until %i < %n with(%a) -> (tensor<?xf32>) {\nmy.yield %b\n}", None, "no rule"),
        ("%r = builtin.unrealized_conversion_cast %a, %b : tensor<?xf32>, tensor<?xf32> to tensor<?xf32>", None, "may"),
    ],
)
def test_other_ops_stay_as_they_are(body, shape, reason):
    solution = solve(program(body, arguments=TWO), [(4,), (3,)])
    assert (solution.results == [(4,)]) == (shape == 4)
    assert [reason in note.message for note in solution.reasons] == [True] * bool(reason)
    text = solution.apply().text
    assert body in text.replace("%cast_", "%")
    assert solve(text).apply().text == text


def test_a_size_from_an_unknown_op_is_an_integer_whatever_type_trails_it():
    solution = solve(program("%size = my.count %a : tensor<?xf32>" + EMPTY), [(4,)])
    assert len(solution.results[0]) == 1
    assert not solution.exact


@pytest.mark.parametrize(
    "body",
    [
        GENERIC.format("i", '"my.use"(%a) : (tensor<?xf32>) -> ()'),
        # The product is 4, but neither factor is known.
        "%m = tensor.dim %c, %c0 : tensor<?xf32>\n%k = arith.divsi %n, %m : index\n"
        "%t = tensor.expand_shape %a [[0, 1]] output_shape [%m, %k] : tensor<?xf32> into tensor<?x?xf32>\n"
        "%r = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>",
    ],
)
def test_an_op_that_would_not_verify_stays_behind_casts(body):
    text = solve(program(body, arguments=TWO + ", %c: tensor<?xf32>"), "0:4").apply().text
    assert "-> tensor<4xf32> {" in verified(text)
    assert "tensor.cast" in text
    assert solve(text).apply().text == text


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%r = tensor.empty() : tensor<?xf32>", "expected an integer as operand 0"),
        ('%r = "tensor.empty"(%a) : (tensor<?xf32>) -> tensor<?xf32>', "expected an integer as operand 0"),
        ("%r = tensor.collapse_shape %a [[1]] : tensor<?xf32> into tensor<?xf32>", "axes in order"),
        ("%r = tensor.extract_slice %a[0, 0] [%n] [1] : tensor<?xf32> to tensor<?xf32>", "must have 1 entries"),
        ("%r = tensor.extract_slice %a[0] [%n : tensor<?xf32> to tensor<?xf32>", "closing bracket|not defined"),
        ("%x = arith.cmpi less, %n, %n : index\n%r = math.exp %a : tensor<?xf32>", "'predicate' must be"),
        (GENERIC.format("i +", ""), "expected an affine map"),
        (GENERIC.format("(" * 9999 + "i" + ")" * 9999, ""), "expected an affine map"),
        (GENERIC.format("(" * 99 + "i" + " floordiv 2 * 3 + i)" * 99, ""), "an expression"),
        (GENERIC.format("i floordiv 0", ""), "expected an affine map"),
    ],
)
def test_a_malformed_op_is_a_located_error(body, message):
    with pytest.raises(tosashape.Error, match=rf"(?s):\d+:\d+.*(?:{message})"):
        solve(program(body, arguments=TWO))


def test_pure_tosa_loads_none_of_this():
    model = str(EXAMPLES / "unet.dynamic.mlir")
    script = f"import sys, tosashape as t; t.solve(t.load({model!r})).apply(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=ROOT).stdout
    assert "tosashape.rules.layout" in loaded
    assert not re.search(r"tosashape\.\w+\.(arith|tensor|linalg|shapex|custom_forms|dialects)\b", loaded)


def test_a_chain_of_exclusive_ors_stays_short():
    lines = ["%c0 = arith.constant 0 : index", "%n = tensor.dim %a, %c0 : tensor<?xf32>", "%x0 = arith.constant false"]
    for at in range(1, 21):
        lines += [f"%c{at} = arith.constant {at} : index", f"%b{at} = arith.cmpi sgt, %n, %c{at} : index"]
        lines += [f"%x{at} = arith.xori %x{at - 1}, %b{at} : i1"]
    lines += ["%s = arith.select %x20, %c7, %c3 : index", "%r = tensor.empty(%s) : tensor<?xf32>"]
    text = "\n".join(
        ["func.func @main(%a: tensor<?xf32>) -> tensor<?xf32> {", *lines, "return %r : tensor<?xf32>", "}"]
    )
    (size,) = solve(text, ["N"]).results[0]
    assert [evaluate(size, N=n) for n in (1, 2, 3, 20, 99)] == [3, 7, 3, 7, 3]
