"""Integer arith on symbols, against what MLIR's own folder makes of the same ops on numbers."""

import itertools
import re

import pytest

import tosashape
from support import solve, verified

OFFSET = 200  # lets a dim, which is positive, stand for a negative operand
OPERANDS = [-128, -127, -7, -2, -1, 0, 1, 3, 7, 127]
BINARY = "addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui maxsi minsi maxui minui"
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"


def expressions(type):
    """Lines that compute %r from %x and %y, with its type."""
    for name in BINARY.split() + ["andi", "ori", "xori"] * (type == "i1"):
        yield f"%r = arith.{name} %x, %y : {type}", type
    for predicate in PREDICATES.split():
        compared = f"arith.cmpi {predicate}, %x, %y : {type}"
        yield f"%r = {compared}", "i1"
        yield f"%c = {compared}\n%r = arith.select %c, %y, %x : {type}", type
    if type != "i1":
        for name, amount in [("shli", 3), ("shrsi", 2), ("shrui", 2), ("andi", 7), ("andi", -8)]:
            yield f"%k = arith.constant {amount} : {type}\n%r = arith.{name} %x, %k : {type}", type
    if type != "i64":
        yield from [(f"%r = arith.{name} %x : {type} to i32", "i32") for name in ("extsi", "extui")]


def folded(cases, type):
    """MLIR's value for each case, or None where it folds nothing, as for a quotient that overflows."""
    functions = [
        f"func.func @f{index}() -> {result} {{\n%x = arith.constant {x} : {type}\n%y = arith.constant {y} : {type}\n"
        f"{body}\nreturn %r : {result}\n}}"
        for index, ((body, result), (x, y)) in enumerate(cases)
    ]
    for function in verified("\n".join(functions), "mlir-opt-22", "--canonicalize").split("func.func")[1:]:
        found = re.findall(r"= (\S+) (\S+)", function)
        is_constant = [name for name, _ in found] == ["arith.constant"]
        yield int({"true": "1", "false": "0"}.get(found[0][1], found[0][1])) if is_constant else None


def symbolic(body, type):
    operands = "".join(
        f"%{name}0 = tensor.dim %a, %c{axis} : tensor<?x?xf32>\n%{name}1 = arith.subi %{name}0, %offset : index\n"
        f"%{name} = arith.index_cast %{name}1 : index to {type}\n"
        for axis, name in enumerate("xy")
    )
    constants = "".join(
        f"%{name} = arith.constant {n} : index\n" for name, n in [("c0", 0), ("c1", 1), ("offset", OFFSET)]
    )
    solution = solve(f"func.func @main(%a: tensor<?x?xf32>) {{\n{constants}{operands}{body}\nreturn\n}}", "0:XxY")
    return compile(str(solution.value_as_shape("%r")[0]), "dim", "eval")


@pytest.mark.parametrize("type", ["i1", "i8", "i64"])
def test_agrees_with_mlir(type):
    pairs = itertools.product([0, 1] if type == "i1" else OPERANDS, repeat=2)
    cases = [
        (each, pair) for pair in pairs for each in expressions(type) if pair[1] or not re.search("div|rem", each[0])
    ]
    expected = {(each[0], pair): value for (each, pair), value in zip(cases, folded(cases, type)) if value is not None}
    ours = {body: symbolic(body, type) for body, _ in expressions(type)}
    assert {body for body, _ in expected} == set(ours)
    for (body, (x, y)), value in expected.items():
        assert eval(ours[body], {"X": x + OFFSET, "Y": y + OFFSET}) == value, (body, x, y)


@pytest.mark.parametrize("stride", [1, 2, 3, 4])
def test_unsigned_division_by_a_number_agrees_with_mlir(stride):
    body = f"%k = arith.constant {stride} : i64\n%r = arith.divui %x, %k : i64"
    ours = symbolic(body, "i64")
    expected = folded([((body, "i64"), (x, 0)) for x in OPERANDS], "i64")
    assert [eval(ours, {"X": x + OFFSET}) for x in OPERANDS] == list(expected)


def test_lowered_pools_take_the_sizes_at_which_nothing_wraps():
    image, window = "tensor<1x?x2x1xf32>", "kernel = array<i64: 2, 1>, stride = array<i64: 2, 1>"
    pools = "".join(
        f"%x{at + 1} = tosa.max_pool2d %x{at} {{{window}, pad = array<i64: 0, 0, 0, 0>}} : ({image}) -> {image}\n"
        for at in range(5)
    )
    text = f"func.func @main(%x0: {image}) -> {image} {{\n{pools}return %x5 : {image}\n}}"
    lowered = verified(text, "mlir-opt-22", "--pass-pipeline=builtin.module(func.func(tosa-to-linalg-named))")
    solution = solve(lowered, "0:1xHx2x1")
    assert (solution.exact, str(solution.conditions), str(solution.results)) == (
        True,
        "[H >= 32]",
        "[(1, H // 32, 2, 1)]",
    )
    assert solve(lowered, "0:1x32x2x1").results == [(1, 1, 2, 1)]
    with pytest.raises(tosashape.ShapeConflict):
        solve(lowered, "0:1x31x2x1")
