"""Scalar and elementwise ops of the arith, index, math, affine and cf dialects. Only integers are followed."""

from __future__ import annotations

import operator
from collections.abc import Callable

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.dialect import INDEX_OPS, PREDICATES
from tosashape.ir.symbolic.affine import parse_affine_map
from tosashape.ir.symbolic.conditions import all_of, any_of, equal, unequal
from tosashape.ir.symbolic.dims import Dim, Poly, floordiv, maximum, minimum, mod
from tosashape.ir.symbolic.substitution import atoms_in
from tosashape.ir.types import Type
from tosashape.rules import integers
from tosashape.rules.common import SAME, same_shape
from tosashape.rules.integers import signed, truncated_quotient, wrap
from tosashape.rules.op import Blocked, Dims, Entries, Known, Op, Outcomes, as_entries, as_values
from tosashape.rules.registry import rule
from tosashape.rules.shape_values import constant_entries

Binary = Callable[[Dim, Dim], Dim]
_EITHER = {"either": "the result must have the shape of one of the operands"}
_MOST_DIVIDED_ATOMS = 16  # each division by a symbol of unknown sign repeats its operands several times

_WRAPPING: dict[str, Binary] = {
    "arith.addi": operator.add,
    "arith.subi": integers.difference,
    "arith.muli": operator.mul,
}
_SIGNED: dict[str, Binary] = {
    "arith.divsi": truncated_quotient,
    "arith.remsi": lambda left, right: left - right * truncated_quotient(left, right),
    "arith.floordivsi": floordiv,
    "arith.ceildivsi": integers.quotient_rounded_up,
    "arith.maxsi": integers.larger,
    "arith.minsi": integers.smaller,
}
_UNSIGNED: dict[str, Binary] = {
    "arith.divui": floordiv,
    "arith.remui": mod,
    "arith.ceildivui": integers.quotient_rounded_up,
    "arith.maxui": integers.larger,
    "arith.minui": integers.smaller,
}
# On numbers, and on booleans.
_BITWISE: dict[str, tuple[Callable[[int, int], int], Binary]] = {
    "arith.andi": (operator.and_, minimum),
    "arith.ori": (operator.or_, maximum),
    "arith.xori": (operator.xor, integers.either),
}
_COMPARISONS: dict[str, Binary] = {
    "eq": integers.same,
    "ne": integers.different,
    "lt": integers.less,
    "le": integers.no_more,
    "gt": integers.more,
    "ge": integers.no_less,
}


def _with_index(*names: str) -> list[str]:
    """These ops of arith, and those of index that compute the same."""
    return [*names, *[name for name, same in INDEX_OPS.items() if same in names]]


def _arith_name(op: Op) -> str:
    return INDEX_OPS.get(op.form.name, op.form.name)


def _bits(type: Type) -> int:
    """0 for a type whose values we do not follow."""
    bits = type.integer_bits or 0
    return bits if bits <= 64 and type.kind in ("scalar", "tensor") else 0


def _result_bits(op: Op) -> int:
    op.expect_results(1)
    return _bits(op.form.result_types[0])


def _entries(op: Op, index: int, name_unknown: bool = True) -> Entries | None:
    """A scalar that only a run can tell gets a symbol, so that what is computed from it stays related."""
    type = op.form.operand_types[index]
    if name_unknown and type.kind == "scalar" and _bits(type) > 1:
        return op.operand_entries(index)
    return op.known_entries(index) if _bits(type) else None


def _pairwise(op: Op, compute: Callable[[Dim, Dim, int], Dim | None], name_unknown: bool = True) -> Known:
    shape, bits = same_shape(op), _bits(op.form.operand_types[0])
    left, right = _entries(op, 0, name_unknown), _entries(op, 1, name_unknown)
    if left is None or right is None:
        return Known(shape, None)
    results = tuple([compute(one, other, bits) for one, other in zip(as_values(left), as_values(right))])
    return Known(shape, None if None in results else results)


@rule("arith.*", "math.*", requires=SAME, retypes=False)
def elementwise(op: Op) -> Outcomes:
    return [same_shape(op)] * len(op.form.result_types)


@rule(*_with_index("arith.constant"), operands="")
def constant(op: Op) -> Known | None:
    bits = _result_bits(op)
    if bits and op.form.result_types[0].kind == "scalar":
        return Known((), as_entries([wrap(op.attributes.integer("value"), bits)]))
    known = constant_entries(op) if bits else None
    if known and known.entries and bits == 1:
        return Known(known.dims, tuple([value % 2 for value in as_values(known.entries)]))
    return known


@rule(
    *_with_index(*_WRAPPING, *_SIGNED, *_UNSIGNED),
    operands="lhs rhs",
    requires=SAME | {"divisor": "a divisor must not be 0"},
    retypes=False,
)
def arithmetic(op: Op) -> Known:
    name = _arith_name(op)
    divides = "div" in name or "rem" in name

    def compute(left: Dim, right: Dim, bits: int) -> Dim | None:
        if name in _WRAPPING:
            return wrap(_WRAPPING[name](left, right), bits)
        if divides and isinstance(right, Poly) and len(atoms_in([left, right])) > _MOST_DIVIDED_ATOMS:
            return _not_followed(op)
        if name in _UNSIGNED:
            return integers.as_unsigned(_UNSIGNED[name], left, right, bits)
        result = _SIGNED[name](signed(left, bits), signed(right, bits))
        return wrap(result, bits) if bits == 1 or isinstance(result, int) else result

    if divides:
        for divisor in as_values(op.known_entries(1) or ()):
            op.require("divisor", unequal(divisor, 0), ("it is {}", divisor))
    return _pairwise(op, compute)


@rule(*_with_index(*_BITWISE), operands="lhs rhs", requires=SAME, retypes=False)
def bitwise(op: Op) -> Known:
    on_numbers, on_booleans = _BITWISE[_arith_name(op)]

    def compute(left: Dim, right: Dim, bits: int) -> Dim | None:
        if isinstance(left, int) and isinstance(right, int):
            return on_numbers(left, right)
        if bits == 1:
            return on_booleans(left, right)
        mask, value = (left, right) if isinstance(left, int) else (right, left)
        if _arith_name(op) == "arith.andi" and isinstance(mask, int):
            low = mask if mask >= 0 else ~mask
            if low & (low + 1) == 0:
                return mod(value, low + 1) if mask >= 0 else value - mod(value, low + 1)
        return _not_followed(op)

    return _pairwise(op, compute, name_unknown=False)


@rule(*_with_index("arith.shli", "arith.shrsi", "arith.shrui"), operands="lhs rhs", requires=SAME, retypes=False)
def shift(op: Op) -> Known:
    def compute(value: Dim, amount: Dim, bits: int) -> Dim | None:
        if not isinstance(amount, int) or not 0 <= amount < bits:
            return _not_followed(op)
        if _arith_name(op) == "arith.shli":
            return wrap(value * (1 << amount), bits)
        if _arith_name(op) == "arith.shrui" and amount:
            value = integers.unsigned(value, bits)
        return floordiv(value, 1 << amount)

    return _pairwise(op, compute, name_unknown=False)


def _not_followed(op: Op) -> Dim | None:
    op.inexact(f"the value of this '{op.form.written_name}' has no closed form")
    return None


def _predicate(op: Op) -> str:
    if op.form.name == "index.cmp":
        word = op.attributes["pred"].rpartition("cmp_predicate")[2].strip("<> ")
        if word not in PREDICATES:
            raise BadAttribute(f"the predicate must be one of {', '.join(PREDICATES)}")
        return word
    number = op.attributes.integer("predicate")
    if not 0 <= number < len(PREDICATES):
        raise BadAttribute(f"there is no predicate {number}")
    return PREDICATES[number]


@rule(*_with_index("arith.cmpi"), operands="lhs rhs", requires=SAME, retypes=False)
def cmpi(op: Op) -> Known:
    predicate = _predicate(op)
    compare = _COMPARISONS[predicate[-2:]]

    def compute(left: Dim, right: Dim, bits: int) -> Dim:
        if predicate.startswith("u"):
            return integers.compare_unsigned(compare, left, right)
        return compare(signed(left, bits), signed(right, bits))

    known = [entry for index in (0, 1) for entry in op.known_entries(index) or ()]
    return _pairwise(op, compute, name_unknown=Poly in map(type, known))


@rule("arith.select", operands="condition on_true on_false", requires=SAME | _EITHER, retypes=False)
def select(op: Op) -> Known:
    conditions, yes, no = map(op.known_entries, range(3))
    if op.form.operand_types[0].kind != "scalar":
        shape = same_shape(op)
    elif conditions in ((0,), (1,)):
        chosen = 1 if conditions == (1,) else 2
        return Known(op.operand(chosen, op.result_rank()), op.known_entries(chosen))
    else:
        shape = _either_shape(op, conditions[0] if conditions else None)
        conditions = conditions and conditions * len(yes or ())
    if conditions is None or yes is None or no is None or len(yes) != len(no):
        return Known(shape, yes if yes == no else None)
    return Known(shape, tuple(map(integers.choose, *map(as_values, (conditions, yes, no)))))


def _either_shape(op: Op, condition: Dim | None) -> Dims:
    """A scalar condition picks a whole tensor, so the two may differ in size, or if unranked, in rank."""
    yes, no = op.operand(1), op.operand(2)
    if len(yes) != len(no):
        raise Blocked("the rank depends on the condition")
    if condition is not None or yes == no:
        return tuple([integers.choose(condition or 0, one, other) for one, other in zip(yes, no)])
    reason = "the size depends on the condition"
    shape = tuple([one if one == other else op.unknown(reason) for one, other in zip(yes, no)])
    op.require("either", any_of([all_of(map(equal, shape, option)) for option in (yes, no)]))
    return shape


@rule(
    *_with_index(*[f"arith.{name}" for name in ("index_cast", "index_castui", "extsi", "extui", "trunci")]),
    operands="input",
    retypes=False,
)
def convert(op: Op) -> Known:
    source, target = _bits(op.form.operand_types[0]), _result_bits(op)
    entries = _entries(op, 0) if target else None
    is_unsigned = _arith_name(op).endswith("ui")
    if entries is None or source == target or (1 < source < target and not is_unsigned):
        return Known(same_shape(op), entries)
    if target < source:
        return Known(same_shape(op), tuple([wrap(value, target) for value in as_values(entries)]))
    extend = integers.unsigned if is_unsigned else signed
    return Known(same_shape(op), tuple([extend(value, source) for value in as_values(entries)]))


@rule("affine.apply", "affine.min", "affine.max")
def affine(op: Op) -> Known:
    affine_map = parse_affine_map(op.attributes["map"])
    if len(affine_map.variables) != op.operand_count or not affine_map.results:
        raise BadAttribute("the map must have a result, and one variable for each operand")
    values = as_values([entry for index in range(op.operand_count) for entry in op.operand_entries(index, 1)[:1]])
    return Known((), ((maximum if op.form.name == "affine.max" else minimum)(*affine_map.at(values)),))


@rule("cf.assert", operands="condition", requires={"holds": "the assertion must hold"})
def assertion(op: Op) -> Outcomes:
    entries = op.known_entries(0)
    if entries is None:
        op.inexact("this assertion depends on what only a run can tell")
    for condition in as_values(entries or ()):
        op.require("holds", integers.is_true(condition), None if isinstance(condition, Poly) else ("it is false",))
    return []
