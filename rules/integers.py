"""Machine integers as dims. One of 2 to 64 bits is held as its signed value, and a boolean as 0 or 1.

A rule cannot ask for a dim's sign, so each function here is an identity built from minima and maxima, which the solver
folds as soon as it knows the ranges.
"""

from __future__ import annotations

from collections.abc import Callable

from tosashape.ir.symbolic.conditions import Claim, all_of, any_of, at_least, equal, unequal
from tosashape.ir.symbolic.dims import Dim, Max, Min, Poly, atom_of, floordiv, maximum, minimum, mod
from tosashape.ir.symbolic.substitution import atoms_in

# Sizes, and what ordinary coefficients make of them, are taken to stay below this. No memory holds such a tensor.
_BEYOND_ANY_SIZE = 2**62
_ORDINARY = 2**40


def is_ordinary(dim: Poly, limit: int = _ORDINARY) -> bool:
    for part in (dim, *[argument for atom in atoms_in([dim]) for argument in atom.args]):
        numbers = [part] if isinstance(part, int) else [part.constant, *[number for _, number in part.terms]]
        if max(map(abs, numbers)) >= limit:
            return False
    return True


def wrap(value: Dim, bits: int) -> Dim:
    """What is left of a value in this many bits."""
    if bits == 64 and isinstance(value, Poly) and is_ordinary(value):
        return value
    return as_signed(value, bits)


def as_signed(value: Dim, bits: int) -> Dim:
    """As `wrap`, for what may be far beyond any size."""
    half = 0 if bits == 1 else 1 << (bits - 1)
    return mod(value + half, 1 << bits) - half


def difference(left: Dim, right: Dim) -> Dim:
    """The length from a clamped start to the end, `n - max(0, n - 3)`, is `min(3, n)`."""
    if isinstance(atom := atom_of(right), Min | Max) and isinstance(left, Poly):
        members = [left - member for member in atom.args]
        if int in map(type, members):
            return (minimum if isinstance(atom, Max) else maximum)(*members)
    return left - right


def signed(value: Dim, bits: int) -> Dim:
    return -value if bits == 1 else value


def unsigned(value: Dim, bits: int) -> Dim:
    return value if bits == 1 else value + less(value, 0) * (1 << bits)


def _gap(left: Dim, right: Dim) -> Dim:
    """`left - right`, or a number of the same sign. Exporters write "to the end" as the largest integer."""
    for number, other, sign in ((left, right, 1), (right, left, -1)):
        is_huge = isinstance(number, int) and abs(number) >= _BEYOND_ANY_SIZE
        if is_huge and isinstance(other, Poly) and is_ordinary(other):
            return sign * number
    return left - right


def _is_positive(value: Dim) -> Dim:
    return minimum(1, maximum(0, value))


def less(left: Dim, right: Dim) -> Dim:
    return _is_positive(_gap(right, left))


def no_more(left: Dim, right: Dim) -> Dim:
    return _is_positive(_gap(right, left) + 1)


def more(left: Dim, right: Dim) -> Dim:
    return less(right, left)


def no_less(left: Dim, right: Dim) -> Dim:
    return no_more(right, left)


def same(left: Dim, right: Dim) -> Dim:
    gap = _gap(left, right)
    return _is_positive(minimum(gap + 1, 1 - gap))


def different(left: Dim, right: Dim) -> Dim:
    gap = _gap(left, right)
    return _is_positive(maximum(gap, -gap))


def either(left: Dim, right: Dim) -> Dim:
    """One boolean but not both. As a remainder, a chain of these stays one sum."""
    if isinstance(left, Poly) and isinstance(right, Poly):
        return mod(left + right, 2)
    return choose(left, 1 - right, right)


def larger(left: Dim, right: Dim) -> Dim:
    gap = _gap(left, right)
    return maximum(left, right) if isinstance(gap, Poly) else left if gap > 0 else right


def smaller(left: Dim, right: Dim) -> Dim:
    return -larger(-left, -right) if isinstance(_gap(left, right), int) else minimum(left, right)


def choose(condition: Dim, yes: Dim, no: Dim) -> Dim:
    """A choice by comparing the two options is their maximum or minimum."""
    if isinstance(condition, Poly):
        tested = condition
        for kind, limit in ((Min, 1), (Max, 0)):
            if isinstance(atom := atom_of(tested), kind) and len(atom.args) == 2 and atom.args[0] == limit:
                assert isinstance(atom.args[1], Poly)
                tested = atom.args[1]
        if tested - (yes - no) in (0, 1):
            return maximum(yes, no)
        if tested - (no - yes) in (0, 1):
            return minimum(yes, no)
    return no + condition * (yes - no)


def as_unsigned(compute: Callable[[Dim, Dim], Dim], left: Dim, right: Dim, bits: int) -> Dim:
    """Where neither operand is negative nothing wraps, and the result has that simple form."""
    plain = compute(left, right)
    if bits == 1 or (right == 1 and compute is floordiv):
        return plain
    if compute is floordiv and isinstance(right, int) and right > 1:  # the quotient is too small to wrap
        return floordiv(unsigned(left, bits), right)
    wrapped = wrap(compute(unsigned(left, bits), unsigned(right, bits)), bits)
    return choose(less(minimum(left, right), 0), wrapped, plain)


def compare_unsigned(compare: Callable[[Dim, Dim], Dim], left: Dim, right: Dim) -> Dim:
    """Negative numbers come after the others, so the order turns round just where the signs differ."""
    plain = compare(left, right)
    return choose(different(less(left, 0), less(right, 0)), 1 - plain, plain)


def truncated_quotient(dividend: Dim, divisor: Dim) -> Dim:
    """Division that rounds towards zero."""
    size = maximum(divisor, -divisor)
    quotient = floordiv(maximum(dividend, 0), size) - floordiv(maximum(-dividend, 0), size)
    return choose(less(divisor, 0), -quotient, quotient)


def quotient_rounded_up(dividend: Dim, divisor: Dim) -> Dim:
    """For a divisor of either sign."""
    return -floordiv(-dividend, divisor)


def is_true(boolean: Dim) -> Claim:
    """The comparisons that a boolean was built from, as a condition."""
    return _not_negative(boolean - 1)


def _not_negative(gap: Dim) -> Claim:
    if isinstance(gap, Poly) and len(gap.terms) == 1:
        (atom, *others), sign = gap.terms[0]
        if isinstance(atom, Min | Max) and not others and abs(sign) == 1:
            members = [member * sign + gap.constant for member in atom.args]
            symbolic = [member for member in members if isinstance(member, Poly)]
            claims = [member >= 0 for member in members if isinstance(member, int)]
            every = isinstance(atom, Min) == (sign > 0)
            if len(symbolic) == 2 and symbolic[0] + symbolic[1] == (0 if every else -2):
                paired = equal(symbolic[0], 0) if every else unequal(symbolic[0], -1)
                return (all_of if every else any_of)([*claims, paired])
            return (all_of if every else any_of)([*claims, *map(_not_negative, symbolic)])
    return at_least(gap, 0)
