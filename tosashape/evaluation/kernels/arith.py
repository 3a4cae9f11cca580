"""The elementwise ops of the arith, index and math dialects, which exporters mix in with TOSA's."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from tosashape.evaluation.elements import Array, CannotCompute, as_unsigned
from tosashape.evaluation.kernels.elementwise import UNARY, truncated_quotient
from tosashape.evaluation.step import Step, kernel, require, require_within
from tosashape.ir.dialect import INDEX_OPS, PREDICATES

# Of `arith.cmpf`, in the order of their numbers. With a NaN, an "o" is false and a "u" is true.
_FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split()  # noqa: SIM905
_Table: TypeAlias = dict[str, Callable[..., Any]]


def _kept(x: Array) -> Array:
    """The conversion to the result's type does it all."""
    return x


_SIGNLESS: _Table = {
    **{f"{name}{kind}": getattr(operator, name) for name in ("add", "sub", "mul") for kind in "if"},
    **{f"{name}i": getattr(np, f"bitwise_{name}") for name in ("and", "or", "xor")},
    **dict.fromkeys(("extf", "truncf", "trunci"), _kept),
    **dict.fromkeys(("fptosi", "fptoui"), np.trunc),
    "shli": np.left_shift,
    "floordivsi": np.floor_divide,
    "divf": np.divide,
    "remf": np.fmod,
    "negf": np.negative,
    "maximumf": np.maximum,
    "minimumf": np.minimum,
    "maxnumf": np.fmax,
    "minnumf": np.fmin,
}
# Each has two names, with "si" and with "ui" in place of the braces.
_WITH_SIGN: _Table = {
    "div{}": truncated_quotient,
    "rem{}": np.fmod,
    "ceildiv{}": lambda a, b: a // b + (a % b != 0),
    "max{}": np.maximum,
    "min{}": np.minimum,
    "shr{}": np.right_shift,
    "ext{}": _kept,
    "{}tofp": _kept,
}
_UNSIGNED = {name.format("ui"): each for name, each in _WITH_SIGN.items()} | {"index_castui": _kept}
_SIGNED = {name.format("si"): each for name, each in _WITH_SIGN.items()} | {"index_cast": _kept}
_ARITH = {f"arith.{name}": each for name, each in (_SIGNLESS | _UNSIGNED | _SIGNED).items()}
_MATH: _Table = {
    **{f"math.{name}": UNARY[name] for name in ("ceil", "cos", "erf", "exp", "floor", "log", "rsqrt", "sin", "tanh")},
    **dict.fromkeys(("math.absf", "math.absi"), np.abs),
    "math.sqrt": np.sqrt,
    "math.powf": np.power,
    "math.roundeven": np.rint,
}


def _integers(operands: tuple[Array, ...], is_unsigned: bool) -> list[Array]:
    """An i1 is 1 without a sign, and -1 with one."""
    if is_unsigned:
        return [x.astype(np.uint8) if x.dtype == bool else as_unsigned(x) for x in operands]
    return [np.asarray(-x.astype(np.int8)) if x.dtype == bool else x for x in operands]


@kernel(*_ARITH, *[name for name, alike in INDEX_OPS.items() if alike in _ARITH])
def arithmetic(step: Step, *operands: Array) -> Array:
    name = INDEX_OPS.get(step.name, step.name)
    if re.search("(div|rem)[su]i", name):
        require(operands[1].all(), "it divides by 0")
    if name.startswith("arith.sh"):
        require_within("a shift", operands[1], 0, step.type.storage_bits - 1)
    result = _ARITH[name](*_integers(operands, name.removeprefix("arith.") in _UNSIGNED))
    return np.asarray(result).astype(np.int64) & 1 if step.dtype == bool else np.asarray(result)


@kernel(*_MATH)
def math(step: Step, *operands: Array) -> Array:
    return np.asarray(_MATH[step.name](*operands))


@kernel("arith.cmpi")
def cmpi(step: Step, *operands: Array) -> Array:
    predicate = PREDICATES[step.attributes.integer("predicate")]
    return np.asarray(getattr(operator, predicate[-2:])(*_integers(operands, predicate.startswith("u"))))


@kernel("arith.cmpf")
def cmpf(step: Step, a: Array, b: Array) -> Array:
    form = step.op.form
    predicate = (
        _FLOAT_PREDICATES[form.attributes.integer("predicate")] if form.generic else form.text.split(",")[0].strip(' "')
    )
    if predicate not in _FLOAT_PREDICATES:
        raise CannotCompute(f"its predicate must be one of {', '.join(_FLOAT_PREDICATES)}")
    unordered = np.isnan(a) | np.isnan(b)
    if predicate in ("false", "true", "ord", "uno"):
        return np.where(unordered, predicate in ("true", "uno"), predicate in ("true", "ord"))
    return np.where(unordered, predicate[0] == "u", getattr(operator, predicate[1:])(a, b))
