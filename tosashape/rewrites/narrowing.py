"""Writes f32 and i32 for the f64 and i64 of PyTorch's exports, which TOSA 1.0 lacks.

An op that we cannot narrow, such as one of linalg, keeps its types behind casts.
"""

from __future__ import annotations

import warnings
from contextlib import suppress
from functools import cached_property

import numpy as np

from tosashape.evaluation.constants import attribute_array, constant_array, dense_of
from tosashape.evaluation.elements import Array, CannotCompute, dtype_of
from tosashape.ir.constants import Dense, is_constant
from tosashape.ir.errors import shorten
from tosashape.ir.formats.text.unread import typed_out_of_sight
from tosashape.ir.patch import Patch
from tosashape.ir.program import Block, Function, Operation, Value
from tosashape.ir.types import Type, scalar_type
from tosashape.readings import Reading
from tosashape.rewrites.building.sites import Users, users_in
from tosashape.solver.result import Result

_NARROW = {"f64": "f32", "i64": "i32"}
# What these give depends on the width, even where every value fits.
_BY_WIDTH = ("tosa.clz", "tosa.logical_left_shift", "tosa.logical_right_shift", "tosa.arithmetic_right_shift")
_OPAQUE = ("tosa.custom", "tosa.variable", "tosa.apply_scale")
_BOUNDS = ("min_val", "max_val")


def rewrite(result: Result, patch: Patch) -> list[Reading]:
    """All functions change at once, since a call must agree with its callee."""
    if patch:
        return []
    module, notes, kept = patch.module, [], []
    fixed = typed_out_of_sight(module)
    signatures = {each for each in module.functions if each.body.terminator and each.name not in fixed}
    for function in module.functions:
        narrowing = _Narrowing(patch, function, signatures)
        narrowing.block(function.body, narrows_arguments=function in signatures)
        kept += narrowing.kept
        notes += _signature_note(patch, function) if function.public and function in signatures else []
    if kept:
        count = f", as do {len(kept) - 1} more ops" if len(kept) > 1 else ""
        name = shorten(kept[0].form.written_name)
        warnings.warn(f"{module.locate(kept[0])}: this '{name}' keeps its f64 or i64{count}", stacklevel=1)
    return notes


def _signature_note(patch: Patch, function: Function) -> list[Reading]:
    values = {f"arg{at}": each for at, each in enumerate(function.body.arguments)}
    values |= {f"result {at}": each for at, each in enumerate(function.results)}
    changed = [f"{name} is now {_NARROW[each.type.element]}" for name, each in values.items() if _is_wide(each.type)]
    text = shorten(", ".join(changed), 200)
    return [Reading("narrow", text, [(patch.module, function.body.ops[-1])])] if changed else []


def _is_wide(type: Type) -> bool:
    return type.kind == "tensor" and type.element in _NARROW


def _narrowed(type: Type) -> Type:
    return type._replace(element=_NARROW[type.element]) if _is_wide(type) else type


class _Narrowing:
    def __init__(self, patch: Patch, function: Function, signatures: set[Function]) -> None:
        """`signatures` are the functions whose types can change."""
        self._patch, self._module, self._function, self._signatures = patch, patch.module, function, signatures
        self._casts: dict[Value, Value] = {}  # each value in the other width
        self.kept: list[Operation] = []

    @cached_property
    def _users(self) -> Users:
        return users_in(self._function)

    def block(self, block: Block, narrows_arguments: bool) -> None:
        self._retype(block.arguments if narrows_arguments else [])
        for op in block.ops:
            narrows = self._can_narrow(op)
            if any(_is_wide(value.type) for value in op.operands + op.results):
                self._op(op, narrows)
            for region in op.regions:
                self.block(region, narrows)

    def _can_narrow(self, op: Operation) -> bool:
        if op.name == "func.call":
            return self._module.callee(self._function, op) in self._signatures
        if op.name == "func.return":
            return self._function in self._signatures
        is_tosa = op.name.startswith("tosa.") and not op.name.startswith(_OPAQUE)
        return is_tosa or op.name in ("tensor.cast", "arith.constant")

    def _retype(self, values: list[Value]) -> None:
        for value in values:
            if _is_wide(value.type):
                self._patch.retype(value, _narrowed(value.type))

    def _op(self, op: Operation, narrows: bool) -> None:
        patch = self._patch
        if op.name in _BY_WIDTH:
            raise patch.refusal(op, f"--narrow would change what this '{op.name}' computes")
        if op.results and is_constant(op.results[0]):
            return self._constant(op)
        for index, value in enumerate(patch.operands(op)):
            is_wide = _is_wide(patch.type(value))
            if _is_wide(op.operands[index].type) and is_wide == narrows and op.name != "tosa.cast":
                patch.set_operand(op, index, self._cast(value, op.operands[index].type.element))
        if not narrows:
            return self.kept.append(op)
        self._retype(list(op.results))
        self._attributes(op)
        if op.name == "tosa.cast":
            self._drop_if_idle(op)
        return None

    def _cast(self, value: Value, wide: str) -> Value:
        if value not in self._casts:
            type = self._patch.type(value)
            other = _narrowed(type) if _is_wide(type) else type._replace(element=wide)
            self._casts[value] = self._patch.insert(value, "tosa.cast", [value], other, hint=f"cast_{value.name[1:]}")
        return self._casts[value]

    def _drop_if_idle(self, cast: Operation) -> None:
        """TOSA has no cast from a type to itself."""
        patch = self._patch
        (source,), (result,) = patch.operands(cast), cast.results
        if patch.type(source) == patch.type(result):
            patch.replace_uses(result, source)
            patch.remove(cast)
        elif patch.type(source).element == patch.type(result).element:
            patch.replace(cast, "tosa.identity", [source])

    def _attributes(self, op: Operation) -> None:
        attributes = op.form.attributes
        if "acc_type" in attributes and (element := _NARROW.get(attributes.type("acc_type").element)):
            self._patch.set_attribute(op, "acc_type", scalar_type(element))
        for name in _BOUNDS if op.name == "tosa.clamp" and _BOUNDS[0] in attributes else ():
            type = scalar_type(_NARROW[op.results[0].type.element])
            bound = attribute_array(self._module, op, name)
            self._patch.set_attribute(op, name, self._fitted(op, bound, type, name == "min_val", name == "max_val"))

    def _constant(self, op: Operation) -> None:
        (value,), array = op.results, None
        with suppress(CannotCompute):  # its data is elided
            array = constant_array(self._module, value)
        if array is None:
            return self.kept.append(op)
        users = {user.name for user in self._users.get(value, ())}
        fitted = self._fitted(op, array, _narrowed(value.type), users <= {"tosa.maximum"}, users <= {"tosa.minimum"})
        return self._patch.set_constant(value, fitted)

    def _fitted(self, op: Operation, array: Array, type: Type, is_floor: bool, is_ceiling: bool) -> Dense:
        """Exporters write "no bound" as the last number of a type, so a floor or a ceiling may move to the new end."""
        dtype = dtype_of(type.element)
        limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
        distinct = array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]
        is_finite = np.isfinite(distinct)
        narrow = np.where(is_finite, np.clip(distinct, limits.min, limits.max), distinct).astype(dtype)
        too_low, too_high = (distinct < limits.min) & (not is_floor), (distinct > limits.max) & (not is_ceiling)
        lost = (is_finite & (too_low | too_high)) | ((narrow == 0) & (distinct != 0))
        if lost.any():
            number = np.asarray(distinct)[lost].flat[0]
            raise self._patch.refusal(op, f"this '{op.name}' holds {number}, which does not fit {type.element}")
        return dense_of(np.broadcast_to(narrow, array.shape), type)
