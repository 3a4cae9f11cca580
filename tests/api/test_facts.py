"""Every spelling of a fact is understood, or refused with the right one shown."""

import numpy
import pytest

import tosashape
from support import EXAMPLES, cli, one_op, solve, texts
from tosashape import ShapeConflict, UsageError
from tosashape.ir.errors import TooComplex
from tosashape.ir.symbolic.expressions import parse_condition, parse_dim
from tosashape.shape_syntax import split_settings

IMAGE = one_op("abs", ["?x?x?x?xf32"])
UNRANKED = one_op("abs", ["*xf32"])
UNET = tosashape.load(EXAMPLES / "unet.dynamic.mlir")


def named(*names):
    arguments = ", ".join(f'%arg{at}: tensor<?xf32> {{tosa.tensor_name = "{name}"}}' for at, name in enumerate(names))
    return f"func.func @main({arguments}) {{\n  return\n}}"


@pytest.mark.parametrize("program", [IMAGE, UNRANKED])
@pytest.mark.parametrize(
    "fact",
    [
        "arg0:1x224x224x3",
        "arg0:1X224X224X3",
        "arg0:1x224X224x3",
        "arg0:1\u00d7224\u00d7224\u00d73",
        "arg0:[1,224,224,3]",
        "arg0:(1, 224, 224, 3,)",
        "arg0:[1x224x224x3]",
        "arg0:[1, 7*32, (440 + 8)//2, min(3, 4)]",
        "%v0:1x224x224x3",
        "v0:1x224x224x3",
        "0:1x224x224x3",
        "arg0:tensor<1x224x224x3xf32>",
        "arg0:tensor<1x224x224x3>",
        "arg0:1x224x224x3xf32",
        " arg0 : 1 x 224 x 224 x 3 ",
        "arg0:1x?x224x?,arg0:[None, 224, ?, 3]",
        {"arg0": numpy.array([1, 224, 224, 3])},
        {0: "1x224x224x3"},
        [(1, "224", 224, 3)],
    ],
)
def test_spellings_of_one_shape(program, fact):
    assert solve(program, fact).inputs == [(1, 224, 224, 3)]


@pytest.mark.parametrize("program", [IMAGE, UNRANKED])
@pytest.mark.parametrize(
    "fact",
    [
        "arg0",
        "1x224x224x3",
        "arg0=1x224x224x3",
        "arg0:",
        "arg0:1,224,224,3",
        "arg0:1 224 224 3",
        "arg0:[1 224 224 3]",
        "arg0:1*224*224*3",
        "arg0:1x224xx3",
        "arg0:1x224x224x3x",
        "arg0:1x224x224x3,",
        "arg0:[1, 224, 224, 3",
        "arg0:[1, , 224, 3]",
        "arg0:[1, 0x10, 224, 3]",
        "arg0:[1, 1_0, 224, 3]",
        "arg0:[1, 2.0, 224, 3]",
        "arg0:[[1, 224], [224, 3]]",
        "arg0:{1, 224, 224, 3}",
        "arg0:tensor<1x224x224x3xi8>",
        "arg0:tensor<*xf32>",
        "arg0:1xmax_len",
        "arg0:1xcontext",
        "arg0:[1, __import__('os'), 2, 3]",
    ],
)
def test_a_doubtful_spelling_is_refused_with_the_right_one(program, fact):
    with pytest.raises(UsageError, match=r"(it as arg0:|shape as )1x224x224x3"):
        solve(program, fact)


@pytest.mark.parametrize(
    ("shape", "dims"),
    [
        ("NxHxWx3", "N H W 3"),
        ("NXHXWX3", "N H W 3"),
        ("batchxHxWx3", "batch H W 3"),
        ("XxYxMAX_LENx3", "X Y MAX_LEN 3"),
        ("[max_len, H, 32*k, 3]", "max_len H 32*k 3"),
        ("2*bxHxWx3", "2*b H W 3"),
    ],
)
def test_names(shape, dims):
    assert texts(solve(IMAGE, {0: shape}).inputs[0]) == dims.split()


@pytest.mark.parametrize("shape", ["[]", "()", "tensor<f32>", ()])
def test_rank_0(shape):
    assert solve(UNRANKED, {0: shape}).results == [()]


@pytest.mark.parametrize("element", ["index", "complex<f32>", "!quant.uniform<i8:f32, 0.5:-3>"])
def test_a_whole_type_may_be_pasted(element):
    assert solve(one_op("identity", [f"?x{element}"], f"?x{element}"), f"arg0:tensor<4x{element}>").inputs == [(4,)]


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ("arg0:-1x2x3x4", r"write \? to leave a dim alone"),
        ("arg0:[1, 2, 3, 2**63]", "signed 64-bit"),
        ({0: (1, 2, 3, 10**5000)}, "signed 64-bit"),
        ("arg1:1x2x3x4", "no input 'arg1': @main has arg0"),
        ({-1: (1, 2, 3, 4)}, "no input '-1'"),
        ("arg0:[1, 2, 3, max]", "cannot name a dim"),
        ("arg0:[1, 2, 3, %r0[0]]", "use --assume"),
        ({0: (1, 2, 3, 4.0)}, "not 4.0"),
        ({0: (1, 2, 3, True)}, "not True"),
        ({0: {1, 2, 3, 4}}, "a shape is a sequence"),
        ((1, 2, 3, 4), "a shape is a sequence"),
        (4, "give facts in a dict"),
        ({0: [1] * 65}, "at most 64 dims"),
    ],
)
def test_other_refusals(facts, message):
    with pytest.raises(UsageError, match=message):
        solve(IMAGE, facts)


def test_an_argument_that_is_no_tensor_is_refused():
    with pytest.raises(UsageError, match="arg0 is not a tensor, but i32"):
        solve("func.func @main(%a: i32) {\n  return\n}", "arg0:3")


@pytest.mark.parametrize("facts", ["arg0:1x2x3", "arg0:1x2x3x4,arg0:1x2x3x5", "arg0:1x2x3x4,0:1x2", "arg0:0x2x3x4"])
def test_facts_that_cannot_hold_conflict(facts):
    with pytest.raises(ShapeConflict):
        solve(IMAGE, facts)


def test_names_of_inputs_may_hold_anything():
    program = named("x", "x:0", "a,b", "my input[0]", "gr\u00f6\u00dfe")
    solution = solve(program, "x:0:2,a,b:[3],x:1, my input[0]:4,gr\u00f6\u00dfe:5")
    assert solution.inputs == [(1,), (2,), (3,), (4,), (5,)]


@pytest.mark.parametrize(("names", "key"), [(("x", "x"), "x"), (("1", "y"), "1")])
def test_a_key_with_two_meanings_is_refused(names, key):
    with pytest.raises(UsageError, match=r"more than one input.*arg0 .*arg1 "):
        solve(named(*names), f"{key}:3")


def test_a_position_always_means_itself():
    assert solve(named("arg1", "0"), {"arg1": [3], 0: [2]}).inputs == [(2,), (3,)]


def test_a_name_that_show_prints_means_that_dim():
    assert texts(solve(named("a", "b"), "arg1:[2*arg0_0]").inputs) == ["(arg0_0,)", "(2*arg0_0,)"]
    assert solve(named("a", "b"), "arg0:3,arg1:[2*arg0_0]").inputs == [(3,), (6,)]
    assert tosashape.solve(UNET, results="0:1x2x96xH").inputs == [(1, 3, 96, 96)]


def test_set_takes_lists():
    assert split_settings("N=2, H = max(W, 3),N=2") == {"N": "2", "H": "max(W, 3)"}
    assert (
        "(1, 2, 64, 128)" in cli("show", EXAMPLES / "unet.dynamic.mlir", "--set", "H=64,W=2*H", "--set=arg0_0=1").stdout
    )


@pytest.mark.parametrize("text", ["N", "N=", "=2", "N==2", "N:2", "N=2 H=3", "N=2,", "N=1,2"])
def test_a_malformed_set_is_refused(text):
    with pytest.raises(UsageError, match="write it as N=2"):
        split_settings(text)


def test_a_symbol_has_one_value_and_must_exist():
    with pytest.raises(UsageError, match="two values"):
        split_settings("N=1,N=2")
    with pytest.raises(UsageError, match=r"no symbol 'h'.*H, W"):
        tosashape.solve(UNET, set={"h": 8})


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("H = W", "write == to compare"),
        ("H / 2 == W", "write // to divide"),
        ("H == 1 && W == 1", "write 'and' and 'or'"),
        ("H == 1, W == 1", "write 'and' between"),
        ("H == 2^5", r"write \*\* for a power"),
        ("H == 32k", r"\* to multiply"),
        ("H == 0x20", "decimal"),
        ("H == 8 # or 16", "comments"),
        ("H % 8", "expected a comparison"),
        ("H in range(8)", "takes a list"),
        ("H // 0 == 1", "divides by zero"),
        ("3**H == 9", "only 2"),
        ("H.real == 1", "a dim is made of"),
        ("%1[0] %2[0] == 1", "cannot read"),
    ],
)
def test_a_malformed_condition_is_refused(text, hint):
    with pytest.raises(UsageError, match=hint):
        parse_condition(text)


@pytest.mark.parametrize(
    "text",
    [
        "2**99999999999",
        "9**9**9**9",
        "((2**128)**128)**128",
        "1" * 41,
        "a+" * 60_000 + "a",
        "(" * 500 + "a" + ")" * 500,
        "-" * 50_000 + "a",
        "(a+b+c+d+e+f)**100",
        "+".join(["(a+b)**100"] * 5000),
        "*4 %W % V%U".join("abcdefghijkl"),
        "a" + "".join(f" % b{index}" for index in range(50)),
    ],
    ids=lambda text: text[:20],
)
def test_expressions_past_the_limits_are_refused(text):
    with pytest.raises(UsageError) as refusal:
        parse_dim(text)
    assert isinstance(refusal.value, TooComplex) or "too many nested" in str(refusal.value)
    assert len(str(refusal.value)) < 200


def test_a_symbolic_power_keeps_its_exponent_in_range():
    assert solve(UNRANKED, "arg0:[2**N]", set={"N": 62}).inputs == [(2**62,)]
    for facts in ({"inputs": "arg0:[2**N]"}, {"inputs": "arg0:[N]", "assume": "2**N == 2**64"}):
        with pytest.raises(ShapeConflict):
            solve(UNRANKED, **facts, set={"N": 10**15})
