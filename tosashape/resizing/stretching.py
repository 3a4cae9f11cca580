"""Writes new sizes into a static function: its types, its lists, and what the selected options mean."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from tosashape.ir.constants import Dense, is_constant
from tosashape.ir.patch import Case, Patch
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import total
from tosashape.ir.types import DeclaredDims, Type
from tosashape.resizing import families
from tosashape.resizing.constants import give_repeated
from tosashape.resizing.factors import Axes, Factor, cells_of, leaves_of
from tosashape.resizing.question import Meaning, Obstacle, Site
from tosashape.resizing.regathering import regather
from tosashape.resizing.sizing import Sizing
from tosashape.resizing.structure import WEIGHTS
from tosashape.resizing.writer import Unwritable, Writer
from tosashape.rewrites.building.new_ops import new_ops
from tosashape.rewrites.building.run_time import NotComputable, RunTime
from tosashape.rewrites.building.sites import NotKnown
from tosashape.rules.op import declared

READINGS = {
    "reshape": "a reshape's sizes follow the dims that they were made of",
    "tile": "a tile repeats as often as its users need",
    "whole": "a slice that took a whole dim still does",
    "uniform": "a constant that is the same all along a dim takes any length",
    "sum": "a sum over a dim goes over all of it",
}


class Stretching:
    """If there are `obstacles`, the patch is of no use."""

    def __init__(
        self, sizing: Sizing, meanings: Mapping[Site, Meaning], stand_ins: Sequence[Site], patch: Patch
    ) -> None:
        self.obstacles: list[Obstacle] = list(sizing.obstacles)
        self.readings: dict[str, list[Operation]] = defaultdict(list)
        self._sizing, self._survey, self._structure, self._patch = sizing, sizing.survey, sizing.survey.structure, patch
        self._moves, dim = cache(sizing.moves), cache(sizing.of)
        self._sizes: dict[Axes, DeclaredDims | None] = {}  # None where they stay
        self._with_dims = cache(Type.with_dims)  # one object for each type, by which a patch remembers its work
        self._meanings: dict[Operation, list[tuple[Site, Meaning]]] = defaultdict(list)
        for site, meaning in [*meanings.items(), *[(site, _blank(site)) for site in stand_ins]]:
            self._meanings[site.op].append((site, meaning))
        structure = self._structure
        inputs = [
            (value, axis, dim(each)) for value in structure.arguments for axis, each in enumerate(structure.axes[value])
        ]
        for op, factors, reason in structure.fixed:
            self._refuse(op, reason, factors)
        with new_ops(patch, structure.result.function) as new:
            self.writer = Writer(
                structure, dim, RunTime(new, {dim: (value, axis) for value, axis, dim in reversed(inputs)})
            )
            for value in structure.arguments:
                self._retype(value)
            self._write_all()

    def _refuse(self, op: Operation, reason: str, factors: Sequence[Factor]) -> None:
        """Nothing happens unless one of them changes."""
        if origins := any(map(self._moves, factors)) and self._sizing.origins(factors):
            self.obstacles.append(Obstacle(op, reason, origins))

    def _write_all(self) -> None:
        structure, idle, writer = self._structure, self._survey.gathers.idle, self.writer
        gathering = structure.gathering
        writer.new.released.update(op.results[0] for op in gathering.inner)
        moving: dict[int, list[int]] = {}
        for op, operands in structure.operands.items():
            if op in structure.opaque and op not in gathering.idioms:
                continue
            if id(operands) not in moving:  # repeated ops share their list
                moving[id(operands)] = [index for index, axes in enumerate(operands) if any(map(self._moves, axes))]
            if op in idle:
                writer.new.released.update(op.results, filter(is_constant, op.operands))
                continue
            has_moved = sum(map(self._retype, op.results)) or moving[id(operands)] or op in gathering.entangled
            if has_moved or op in self._meanings or op in writer.postponed or op.name == "func.return":
                self._write(op, moving[id(operands)])

    def _write(self, op: Operation, moved: list[int]) -> None:
        writer, operands = self.writer, self._structure.operands[op]
        writer.visit(op)
        blamed = [axis for axes in [*operands, *map(self._structure.axes.__getitem__, op.results)] for axis in axes]
        try:
            if op.name in _WRITERS:
                _WRITERS[op.name](self, op)
            elif op in self._structure.gathering.idioms:
                writer.at_last(regather)
            for site, meaning in self._meanings.get(op, ()):
                blamed, others = list(site.over), blamed
                if meaning.obstacle:
                    raise Unwritable(meaning.obstacle)
                if meaning.write:
                    meaning.write(writer)
                blamed = others + blamed
            writer.finish()
            for index in moved:
                if index not in writer.given and is_constant(op.operands[index]):
                    blamed = list(operands[index])
                    give_repeated(writer, index, self._survey.constants.grid(op, index))
                    self.readings["uniform"].append(op)
        except (Unwritable, NotKnown, NotComputable) as error:
            reason = "a size here does not follow from the inputs'" if isinstance(error, NotComputable) else str(error)
            self.obstacles.append(Obstacle(op, reason, self._sizing.origins(blamed) or self._sizing.changed))

    def _retype(self, value: Value) -> bool:
        axes = self._structure.axes[value]
        if axes not in self._sizes:
            self._sizes[axes] = declared(self.writer.dims(axes)) if any(map(self._moves, axes)) else None
        if sizes := self._sizes[axes]:
            self._patch.retype(value, self._with_dims(value.type, sizes))
        return bool(sizes)

    def reshape(self, op: Operation) -> None:
        source, result = self._structure.operands[op][0], self._structure.axes[op.results[0]]
        if (
            any(map(self._moves, cells_of(source)))
            and leaves_of(source) != leaves_of(result)
            and len(source) == len(result)
        ):
            # On one cell, a transpose moves nothing, and exporters write it as a reshape.
            spare = iter([at for at, axis in enumerate(source) if not axis.leaves()])
            if not all(axis in source for axis in result):
                raise Unwritable(
                    "it reshapes a map of one cell, which does not say in what order more cells would come"
                )
            perms = [source.index(axis) if axis.leaves() else next(spare) for axis in result]
            dims = declared(self.writer.result_dims)
            return self.writer.replace(
                self.writer.new.like("tosa.transpose", self._patch.operands(op)[:1], dims, perms=perms)
            )
        self.readings["reshape"].append(op)
        return self.writer.new.set_list("shape", self.writer.run_time.new_shape(self.writer.result_dims))

    def tile(self, op: Operation) -> None:
        if any(map(self._moves, multiples := self._structure.multiples[op])):
            self.readings["tile"].append(op)
            self.writer.edit("multiples", dict(enumerate(self.writer.dims(multiples))))

    def slice(self, op: Operation) -> None:
        structure, writer = self._structure, self.writer
        for axis, (source, part) in enumerate(zip(structure.operands[op][0], structure.axes[op.results[0]])):
            if (op, axis) in structure.skipped:
                writer.edit("start", {axis: total(writer.dims(structure.skipped[op, axis]))})
            if self._moves(part):
                writer.edit("size", {axis: writer.dim(part)})
                self.readings["whole"] += [op] * (source is part)
        if structure.axes[op.results[0]] != structure.operands[op][0] and writer.result_dims == writer.source_dims:
            writer.at_last(_drop_if_idle)

    def summed(self, op: Operation) -> None:
        self.readings["sum"] += [op] * self._moves(self._structure.along(op))

    def matmul(self, op: Operation) -> None:
        """A table may be an operand, but what the op sums over is as fixed as the weights are."""
        for value, axes in zip(op.operands[:2], self._structure.operands[op]):
            if value not in self._structure.dependent and op.results[0] in self._structure.dependent:
                self._refuse(op, WEIGHTS, axes[-2:])

    def resize(self, op: Operation) -> None:
        """One from 1x1 is a tile. On integers, a bilinear one also multiplies by the numerators of its scale."""
        source, result, writer = self._structure.operands[op][0], self._structure.axes[op.results[0]], self.writer
        spread = [axis for axis in (1, 2) if source[axis].size == 1 and self._moves(result[axis])]
        if spread and source[1].size * source[2].size > 1:
            raise Unwritable("it spreads one row to a size that changes, and resizes the other axis")
        if not spread:
            return
        value, element = self._patch.operands(op)[0], op.results[0].type.element
        if value.type.element != element:
            type, zeros = self._patch.type(value)._replace(element=element), writer.new.shape([0, 0])
            value = writer.new.op(
                "tosa.resize", [value, op.operands[1], zeros, zeros], type, mode=Case("resize_mode", "BILINEAR")
            )
        self.readings["tile"].append(op)
        multiples = writer.run_time.entries([1, *writer.dims(result[1:3]), 1])
        self._patch.replace(op, "tosa.tile", [value, writer.new.shape(multiples)])
        writer.new.released.update(filter(is_constant, op.operands[1:]))

    def returned(self, op: Operation) -> None:
        """What nothing ties to the inputs may still have been sized by them."""
        for value, axes in zip(op.operands, self._structure.operands[op]):
            is_loose = value not in self._structure.dependent and not any(map(self._moves, axes))
            if is_loose and any(axis.size > 1 for axis in axes):
                reason = f"it returns {value.name}, which may have been made for that size"
                self.obstacles.append(Obstacle(op, reason, self._sizing.changed))


def _drop_if_idle(writer: Writer) -> None:
    """A slice that now takes everything, as an exporter's cut does once it is undone."""
    op, source = writer.op, writer.patch.operands(writer.op)[0]
    if not any(writer.edited("start")) and writer.edited("size") == writer.source_dims:
        writer.replace(source)
        if all(user.name != "func.return" for user in writer.structure.users[op.results[0]]):
            writer.patch.replace_uses(op.results[0], source)
            writer.patch.remove(op)


def _blank(site: Site) -> Meaning:
    """Zeros of the right shape, for a constant whose contents are not settled."""
    if (index := site.operand) is None:
        return Meaning()
    zero = Dense.of(site.op.operands[index].type.with_dims(()), [0])
    return Meaning(write=lambda writer: writer.give_uniform(index, zero))


_WRITERS: dict[str, Callable[[Stretching, Operation], None]] = {
    **dict.fromkeys(families.MATMULS, Stretching.matmul),
    "tosa.reshape": Stretching.reshape,
    "tosa.tile": Stretching.tile,
    "tosa.slice": Stretching.slice,
    "tosa.reduce_sum": Stretching.summed,
    "tosa.resize": Stretching.resize,
    "func.return": Stretching.returned,
}
