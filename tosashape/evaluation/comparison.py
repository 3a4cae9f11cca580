"""Whether a computed output is the wanted one."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

import numpy as np

from tosashape.evaluation.elements import Array, as_unsigned, is_floating, quantisation_of
from tosashape.evaluation.ports import layout_advice, require_whole
from tosashape.ir.types import Type
from tosashape.solver.problem import format_shape

# As shares of an output's scale. Exporters use f64 only for parts of an f32 network.
_SHARES = {"float64": 1e-4, "float32": 1e-4, "float16": 5e-3, "bfloat16": 4e-2}
_FP8_SHARE = 0.25
_STEPS = 1  # of a quantised integer, since frameworks round a rescale in different ways
_LEAST_MASK = 1e9


class Comparison(NamedTuple):
    """All three figures are in the units of the wanted output."""

    error: float  # the largest; infinite for another shape, or where a NaN or an infinity meets anything else
    scale: float  # the wanted output's largest finite magnitude
    tolerance: float
    matches: bool
    fault: str = ""  # why the error is infinite
    remark: str = ""  # on a mismatch, what the figures do not show

    @property
    def relative_error(self) -> float:
        return self.error / self.scale if self.scale else inf if self.error else 0.0

    def __str__(self) -> str:
        figures = f"largest error {self.error:.3g}, scale {self.scale:.3g}, tolerance {self.tolerance:.3g}"
        remark = f" ({self.remark})" if self.remark else ""
        return f"{self.fault or figures}{remark}: {'matches' if self.matches else 'MISMATCH'}"


def compare(got: Array, wanted: Array, type: Type, tolerance: float | None = None, label: str = "it") -> Comparison:
    """`tolerance` is a share of the scale; for integers, one of 1 or more counts steps.

    Raises `UsageError` if integers meet real numbers and the type has no quantisation. `label` names the data there.
    """
    if got.shape != wanted.shape:
        shapes = f"the data is {format_shape(wanted.shape)} and the model gives {format_shape(got.shape)}"
        return Comparison(
            inf, _scale(wanted.astype(np.float64)), 0, False, layout_advice(wanted.shape, got.shape) or shapes
        )
    if is_floating(got.dtype):
        shares = [_SHARES.get(each.dtype.name, _FP8_SHARE) for each in (got, wanted) if is_floating(each.dtype)]
        error, scale, fault = _distance(got, wanted)
        allowed = scale * (max(shares) if tolerance is None else tolerance)
        return Comparison(error, scale, allowed, error <= allowed and not fault, fault)
    if is_floating(wanted.dtype) and (quantisation := quantisation_of(type, got.ndim)):
        error, scale, fault = _distance(quantisation.real(got), wanted)
        step, steps = float(quantisation.scale.max()), _STEPS + 0.5  # the data itself lies between two steps
    else:
        require_whole(wanted, type, label)
        if type.element.startswith("ui"):  # Arm's tools hold the same bits in a signed type
            got, wanted = as_unsigned(got), as_unsigned(wanted) if wanted.itemsize == got.itemsize else wanted
        error, scale, fault = _distance(got, wanted)
        error = error or float(not is_floating(wanted.dtype) and (got != wanted).any())  # past a float's 53 bits
        step, steps = 1, _STEPS if type.storage_bits in (8, 16) else 0
    allowed = step * steps if tolerance is None else tolerance * (step if tolerance >= 1 else scale)
    matches = error <= allowed and not fault
    return Comparison(error, scale, allowed, matches, fault, "" if matches else _remark_on_integers(got, wanted))


def _remark_on_integers(got: Array, wanted: Array) -> str:
    """Where they are labels, as after an argmax, the largest error says nothing of how close the model is."""
    if is_floating(wanted.dtype):
        return ""
    if got.dtype == np.int8 and wanted.dtype == np.uint8:
        return (
            "the data is uint8 and the model gives int8; TFLite's converter holds an inner uint8 tensor 128 lower, "
            "so for one of those save (y - 128).astype('int8')"
        )
    return f"{np.count_nonzero(got != wanted):,} of {got.size:,} elements differ"


def _scale(wanted: Array) -> float:
    return float(np.abs(wanted).max(initial=0, where=np.isfinite(wanted)))


def _distance(got: Array, wanted: Array) -> tuple[float, float, str]:
    """The largest error, the scale, and the fault if there is one."""
    got, wanted = (np.atleast_1d(each).astype(np.float64) for each in (got, wanted))
    same = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
    # A mask's -1e9 or -3e38 would hide any error beside it.
    scale = _scale(wanted[~same | (np.abs(wanted) < _LEAST_MASK)])
    if (broken := ~same & ~(np.isfinite(got) & np.isfinite(wanted))).any():
        place = list(map(int, np.unravel_index(broken.argmax(), broken.shape)))
        return inf, scale, f"at {place} the model gives {got[*place]:.6g} and the data has {wanted[*place]:.6g}"
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.abs(got - wanted).max(initial=0, where=~same)), scale, ""
