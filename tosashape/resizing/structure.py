"""Which axes of a static function are the same size, which are computed from others, and which cannot change.

The old sizes settle each choice: which side of a broadcast is 1, and which factors a reshape puts in which axis.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, cast

from tosashape.idioms.gather_indices import Gathered
from tosashape.idioms.gathers import gathering_of
from tosashape.idioms.means import scalar
from tosashape.idioms.picks import Unfolded
from tosashape.idioms.pools import is_lowered_pool
from tosashape.ir.attributes import BadAttribute
from tosashape.ir.constants import CONSTANT_OPS, is_constant
from tosashape.ir.errors import ReadError, shorten
from tosashape.ir.program import Form, Operation, Value, producer
from tosashape.ir.types import Type
from tosashape.readings import InputAxis
from tosashape.resizing import families
from tosashape.resizing.factors import ONE, Axes, Factor, align, cells_of, leaves_of, new_axes, regroup, unshared
from tosashape.rewrites.building.sites import OpSite
from tosashape.rules import BUILTIN_RULES
from tosashape.solver.result import Result

_MOST_COMPARED = 64  # concatenations, for one slice
_MOST_REACHED = 64  # ops that one search passes through, so that a long chain stays linear
_REPEATABLE = {*families.ELEMENTWISE, *families.REDUCTIONS, *families.MATMULS, "tosa.reshape", "tosa.transpose"}
WEIGHTS = "its weights are made for that size"
ONE_CELL = "it needs a map of one cell"
_UNPLACED = "it reshapes a map of one cell, which does not say in what order more cells would come"
_TANGLED = "the old sizes do not say how a reshape divides that dim among its axes"


class Derivation(NamedTuple):
    """An axis that the op computes from others."""

    op: Operation
    axis: int
    sources: Axes
    factor: Factor


class Fixed(NamedTuple):
    op: Operation
    factors: Sequence[Factor]
    reason: str

    @property
    def is_firm(self) -> bool:
        """No source could mean another size there. The other reasons only keep us from writing one."""
        return self.reason in (WEIGHTS, ONE_CELL)


class Structure:
    def __init__(self, result: Result, cells: Collection[InputAxis] = ()) -> None:
        """`cells` are the inputs' 1s that are to grow."""
        body = result.function.body
        self.result, self.module, self.arguments = result, result.module, body.arguments
        self._sizes: dict[Type, tuple[int, ...]] = {}
        self._followed: set[Form] = set()  # of ops whose types alone show that
        self._computes_lists = any(value.type.kind == "shape" and not is_constant(value) for value in body.values())
        self.axes: dict[Value, Axes] = {value: new_axes(self.sizes(value) or ()) for value in body.arguments}
        for index, axis in cells:
            axes = self.axes[value := body.arguments[index]]
            self.axes[value] = (*axes[:axis], Factor(1, is_cell=True), *axes[axis + 1 :])
        # Exporters merge equal constants that mean different things, so each use of one has axes of its own.
        self.operands: dict[Operation, list[Axes]] = {}
        self.derivations: list[Derivation] = []
        self.fixed: list[Fixed] = []
        self.multiples: dict[Operation, Axes] = {}  # of each tile
        self.opaque: set[Operation] = set()  # ops that stay as they are
        self.dependent: set[Value] = set(body.arguments)  # values that depend on the inputs
        self.caches: list[Factor] = []  # the lengths of inputs that something was appended to
        self.ruled: set[Operation] = set()  # ops that are followed by what their shape rule says
        self.skipped: dict[tuple[Operation, int], Axes] = {}  # where a slice takes a piece: the pieces before it
        self.taken_back: list[tuple[Operation, Factor, Axes]] = []  # each such slice, with that piece and all of them
        self._pieces: dict[int, list[tuple[Factor, Axes]]] = {}  # of each concatenation, by its size
        self._outcomes: dict[tuple[object, ...], tuple[Operation, list[Fixed]]] = {}
        self._has_cells = bool(cells)
        self._masked: dict[tuple[Value, int], Factor] = {}
        self._op: Operation
        self.gathering = gathering_of(result)  # each idiom counts as one opaque op, and its inner ops as none
        self.gathered_axes: dict[Operation, tuple[Axes, Axes]] = {}  # before and after each, as `Gathered` has them
        for op in body.ops:
            if op in self.gathering.idioms:
                self._add_gathered(op, self.gathering.idioms[op])
            elif op.name not in CONSTANT_OPS and op not in self.gathering.inner:
                self._add(op)
        self._join_levels()

    @cached_property
    def users(self) -> dict[Value, list[Operation]]:
        found = defaultdict(list)
        for op in self.result.function.body.ops:
            for value in () if op in self.gathering.inner else self.gathering.inputs(op):
                found[value].append(op)
        return found

    def reached(self, value: Value, through: Container[str]) -> list[Operation]:
        """The ops that use the value, or what ops with these names make of it."""
        found, seen = list(self.users[value]), set(self.users[value])
        for op in found:
            if op.name in through and len(found) < _MOST_REACHED:
                found += [user for user in self.users[op.results[0]] if user not in seen]
                seen.update(self.users[op.results[0]])
        return found

    def along(self, op: Operation) -> Factor:
        """The axis that a reduction or a matmul takes away."""
        return self.operands[op][0][-1 if op.name in families.MATMULS else op.form.attributes.integer("axis")]

    def sizes(self, value: Value) -> tuple[int, ...] | None:
        """None unless they are all known. What is no tensor has none."""
        return self._sizes.get(value.type) or self._solved_sizes(value)

    def _solved_sizes(self, value: Value) -> tuple[int, ...] | None:
        sizes = self.result.sizes(value) if value.type.kind == "tensor" else ()
        if sizes is None or None in sizes or 0 in sizes:
            return None
        known = cast("tuple[int, ...]", sizes)
        return self._sizes.setdefault(value.type, known) if value.type.is_static else known

    def numbers(self, op: Operation, name: str) -> tuple[int, ...]:
        """One of the lists of an op that is followed."""
        return cast("tuple[int, ...]", OpSite(op, self.result.function.body, self.result, runs=True).parameter(name))

    def word(self, op: Operation, name: str) -> str:
        """An enum that shapes do not depend on, so that no rule has checked it."""
        try:
            return op.form.attributes.word(name)
        except BadAttribute as error:
            raise ReadError(f"'{op.name}': {error}", self.module.locate(op)) from None

    def _add(self, op: Operation) -> None:
        self._op, known = op, self.axes
        values = op.inputs() if op.regions else op.operands
        is_dependent = not self.dependent.isdisjoint(values) or op.name == "tosa.variable_read"
        if is_dependent:
            self.dependent.update(op.results)
        # Deep models repeat themselves, and an op on the same axes as an earlier one says nothing new of them.
        key = op.form, *map(known.get, values)
        if is_dependent and key in self._outcomes:
            earlier, fixed = self._outcomes[key]
            self.operands[op], known[op.results[0]] = self.operands[earlier], known[earlier.results[0]]
            self.fixed += [Fixed(op, factors, reason) for _, factors, reason in fixed]
            return
        count, made = len(self.fixed), len(self.derivations)
        self._follow(op, [known.get(value) or new_axes(self.sizes(value) or ()) for value in values])
        if is_dependent and op.form in self._followed and op.name in _REPEATABLE and made == len(self.derivations):
            self._outcomes[key] = op, self.fixed[count:]

    def _add_gathered(self, op: Operation, idiom: Gathered) -> None:
        self._op, source = op, self.axes.get(idiom.source) or new_axes(idiom.source.type.sizes)
        self.opaque.add(op)
        self.operands[op] = [source] * len(op.operands)
        self.dependent.update(op.results if idiom.source in self.dependent else ())
        before = source if idiom.source.type.sizes == idiom.before else self.reshape([source], idiom.before)
        after, parts = list(before), [[axis] for axis in before]
        for axis, reading in idiom.readings.items():
            if idiom.before[axis] == 1:
                self._fix(before[axis].leaves(), ONE_CELL)
                after[axis] = new_axes([idiom.after[axis]])[0]  # as in a tile, its users size it
            else:
                after[axis] = self._derived(axis, idiom.after[axis], [before[axis]])
            parts[axis] = [after[axis]]
            if isinstance(reading, Unfolded):
                parts[axis].insert(not reading.is_size_first, Factor(reading.size))
                self._fix([parts[axis][not reading.is_size_first]], "its windows have that size")
        self.multiples[op] = tuple(
            [new if old.size == 1 and new is not old else ONE for old, new in zip(before, after)]
        )
        self.gathered_axes[op], axes = (before, tuple(after)), tuple([each for part in parts for each in part])
        sizes = op.results[0].type.sizes
        self.axes[op.results[0]] = (
            axes if sizes == idiom.after and len(axes) == len(sizes) else self.reshape([axes], sizes)
        )

    def _follow(self, op: Operation, operands: list[Axes]) -> None:
        known, self.operands[op] = self.axes, operands
        follow = _FOLLOWERS.get(op.name) if op.form in self._followed or self._is_followed(op) else None
        if follow:
            known[op.results[0]] = follow(self, operands, self.sizes(op.results[0]) or ())
        elif op.name != "func.return" and not self._follow_rule(op, operands):
            self.opaque.add(op)
            known.update((value, new_axes(self.sizes(value) or ())) for value in op.results)
            touched = [axis for axes in [*operands, *map(known.__getitem__, op.results)] for axis in axes]
            self._fix(touched, f"sizes are not followed through '{shorten(op.form.written_name)}'")

    def _follow_rule(self, op: Operation, operands: list[Axes]) -> bool:
        """An op that we know by its shape rule alone."""
        from tosashape.resizing.ruled_ops import ties_of

        if None in map(self.sizes, op.operands + op.results) or not (
            ties := ties_of(self.result, op, operands, self.dependent)
        ):
            return False
        for group in ties.equal:
            self._joined([(operands[index][axis],) for index, axis in group])
        self._fix([operands[index][axis] for index, axis in ties.fixed], WEIGHTS)
        self._fix([operands[index][axis] for index, axis in ties.unread], "its constants may hold that size")
        for value, dims in zip(op.results, ties.results):
            axes = []
            for axis, ((places, is_copy), size) in enumerate(zip(dims, self.sizes(value) or ())):
                sources = [operands[index][at] for index, at in places]
                axes.append(sources[0] if is_copy else self._derived(axis, size, sources))
            self._fix([axis for axis, (places, _) in zip(axes, dims) if not places], WEIGHTS)
            self.axes[value] = tuple(axes)
        self.ruled.add(op)
        return True

    def _is_followed(self, op: Operation) -> bool:
        """A user's own rule may mean anything, and so may a list that only a run can tell."""
        if self.result.options.rules.get(op.name) is not BUILTIN_RULES.get(op.name):
            return False
        lists = [value for value in op.operands if value.type.kind == "shape"]
        if not all(map(is_constant, lists)):
            return False
        if None in map(self.sizes, op.operands + op.results):
            return False
        if not (lists and self._computes_lists) and all(value.type.is_static for value in op.operands + op.results):
            self._followed.add(op.form)
        return True

    def _fix(self, factors: Sequence[Factor], reason: str) -> None:
        if factors:
            self.fixed.append(Fixed(self._op, factors, reason))

    def _join(self, one: Factor, other: Factor) -> Factor:
        """As in a broadcast, a 1 gives way."""
        if one.root() is other.root():
            return one
        if self._has_cells:
            self._join_cells(one, other)
        if one.size != 1 and other.size != 1:
            self._fix(align(*unshared(one, other)), _TANGLED)
        return other if one.size == 1 and (other.size != 1 or not one.leaves()) else one

    def _join_cells(self, one: Factor, other: Factor) -> None:
        ones, others = cells_of([one]), cells_of([other])
        if one.size == other.size and len(ones) == len(others):
            for cell, twin in zip(ones, others):
                cell.root().join(twin.root())
        else:
            self._fix(ones * (other.size > 1) + others * (one.size > 1), ONE_CELL)

    def _joined(self, shapes: Sequence[Axes]) -> Axes:
        found = shapes[0]
        for axes in shapes[1:]:
            if axes != found:
                rank = max(len(found), len(axes))
                found = tuple(map(self._join, *[(ONE,) * (rank - len(each)) + each for each in (found, axes)]))
        return found

    def _derived(self, axis: int, size: int, sources: Iterable[Factor], is_cell: bool = False) -> Factor:
        self._has_cells |= is_cell
        self.derivations.append(Derivation(self._op, axis, tuple(sources), Factor(size, is_cell=is_cell)))
        return self.derivations[-1].factor

    def elementwise(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        count = families.ELEMENTWISE[self._op.name]
        found = self._joined(operands[:count])
        if self.caches and count > 1:
            self._join_masked(operands)
        if self._op.name in ("tosa.rescale", "tosa.table"):
            self._fix([axis for axes in operands[count:] for axis in axes], WEIGHTS)
            self._fix(found[-1:] if self._op.form.attributes.flag("per_channel") else (), WEIGHTS)
        return found

    def _join_masked(self, operands: list[Axes]) -> None:
        """The layers of a decoder share one mask, so their caches have one length."""
        for value, axes in zip(self._op.operands, operands):
            for at, axis in enumerate(axes) if is_constant(value) else ():
                if any(axis.root() is cache.root() for cache in self.caches[-_MOST_COMPARED:]):
                    self._join(self._masked.setdefault((value, at), axis), axis)

    def reverse(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        return operands[0]

    def reduce(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        axes, axis = operands[0], self._op.form.attributes.integer("axis")
        if axes[axis].size > 1 and is_lowered_pool(self.module, self._op, self.users):
            return (*axes[:axis], self._derived(axis, 1, [axes[axis]], is_cell=True), *axes[axis + 1 :])
        return axes[:axis] + (ONE,) * (len(sizes) == len(axes)) + axes[axis + 1 :]

    def transpose(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        return tuple([operands[0][axis] for axis in self.numbers(self._op, "perms")])

    def reshape(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        axes, tangled = regroup(operands[0], sizes)
        self._fix(tangled, _TANGLED)
        return self._with_cells(operands[0], axes) if self._has_cells and cells_of(operands[0]) else axes

    def _with_cells(self, source: Axes, axes: Axes) -> Axes:
        """A 1 fits anywhere, so a reshape says where its cells go only in the layouts that exporters use."""
        cells = [axis for axis in source if axis.size == 1 and axis.leaves()]
        self._fix([leaf for leaf in cells_of(source) if leaf not in cells_of([*axes, *cells])], ONE_CELL)
        places, found = [at for at, axis in enumerate(axes) if at and axis is ONE], list(axes)
        if len(places) < len(cells) and len(places) < len(axes) - 1:  # flattened, to rows or to one vector
            at = next((at for at, axis in enumerate(axes) if at and axis not in (ONE, source[0])), len(axes) - 1)
            found[at] = Factor(axes[at].size, (*cells, axes[at]))
            is_clear = len(axes) > 2 and leaves_of(found) == leaves_of(source)
        else:
            for at, cell in zip(places, cells):
                found[at] = cell
            is_clear = len(places) == len(cells) and (len(source) == len(axes) or leaves_of(found) == leaves_of(source))
        # A dense layer treats each cell alike, wherever it lies.
        is_dense = all(map(self._is_dense, self.users[self._op.results[0]])) and leaves_of(found) == leaves_of(source)
        self._fix([] if is_clear or is_dense else cells, _UNPLACED)
        return tuple(found)

    def _is_dense(self, op: Operation) -> bool:
        return op.name == "tosa.conv2d" and (self.sizes(op.operands[1]) or ())[1:3] == (1, 1)

    def tile(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        multiples = self.multiples[self._op] = new_axes([size // axis.size for size, axis in zip(sizes, operands[0])])
        self._fix(cells_of(axis for axis, multiple in zip(operands[0], multiples) if multiple is not ONE), ONE_CELL)
        parts = zip(
            sizes,
            multiples,
            [axis if each is ONE or axis.size > 1 else ONE for each, axis in zip(multiples, operands[0])],
        )
        return tuple([axis if multiple is ONE else Factor(size, (multiple, axis)) for size, multiple, axis in parts])

    def concat(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        axis = self._op.form.attributes.integer("axis")
        others = self._joined([axes[:axis] + axes[axis + 1 :] for axes in operands])
        pieces = tuple([axes[axis] for axes in operands])
        whole = self._derived(axis, sizes[axis], pieces) if len(pieces) > 1 else pieces[0]
        self._pieces.setdefault(whole.size, []).append((whole, pieces))
        if len(pieces) == 2 and not isinstance(self._op.operands[0].owner, Operation):
            self.caches += [whole] if isinstance(self._op.operands[1].owner, Operation) else []
        return (*others[:axis], whole, *others[axis:])

    def _join_levels(self) -> None:
        """Concatenated constants, as a detector's grids are, meet a concatenation of maps piece by piece."""
        computed: dict[tuple[object, ...], Axes] = {}
        joins = [each for each in self.derivations if each.op.name == "tosa.concat"]
        for op, _, pieces, whole in sorted(joins, key=lambda each: each.op.results[0] not in self.dependent):
            self._op, key = op, (*whole.leaves(), *[piece.size for piece in pieces])
            if op.results[0] in self.dependent:
                computed.setdefault(key, pieces)
            elif key in computed:
                self._joined([computed[key], pieces])

    def pad(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        pairs = enumerate(zip(operands[0], sizes))
        return tuple(
            [source if source.size == size else self._derived(at, size, [source]) for at, (source, size) in pairs]
        )

    def slice(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        found = []
        for axis, (source, start, size) in enumerate(zip(operands[0], self.numbers(self._op, "start"), sizes)):
            piece = source if source.size == size else self._piece(axis, source, start, size)
            found.append(piece or self._derived(axis, size, [source]))
        pad = producer(self._op.operands[0], "tosa.pad")
        if pad and pad.operands[0] not in self.dependent and self.sizes(pad.operands[0]) == sizes:
            self._joined([tuple(found), self.operands[pad][0]])  # a shifted constant is sized by the users of the shift
        return tuple(found)

    def _piece(self, axis: int, whole: Factor, start: int, size: int) -> Factor | None:
        """The operand of a concatenation that a slice takes back, as when a class token is dropped again."""
        offset = 0
        for known, pieces in reversed(self._pieces.get(whole.size, [])[-_MOST_COMPARED:]):
            if known.root() is whole.root():
                for index, piece in enumerate(pieces):
                    if offset == start and piece.size == size:
                        self.skipped[self._op, axis] = pieces[:index]
                        self.taken_back.append((self._op, piece, pieces))
                        return piece
                    offset += piece.size
                break
        return None

    def window(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        op, (batch, *image, channels) = self._op, operands[0]
        if op.name in families.CONVOLUTIONS:
            weights = [axis for axes in operands[1:] for axis in axes]
            read, channels = channels, Factor(sizes[-1])
            self._fix([read, *weights, channels], WEIGHTS)
        steps = (1, 1) if op.name == "tosa.resize" else self.numbers(op, "stride")
        for axis, (source, size, step) in enumerate(zip(image, sizes[1:], steps)):
            if op.name == "tosa.resize" and source.size == 1:
                self._fix(source.leaves(), ONE_CELL)
                image[axis] = new_axes([size])[0]  # as in a tile, its users size it
            elif size != source.size or step != 1 or op.name == "tosa.resize":
                image[axis] = self._derived(axis + 1, size, [source], is_cell=size == 1 and bool(source.leaves()))
        return batch, *image, channels

    def matmul(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        left, right = operands[:2]
        inner, columns = right[-2:] if self._op.name == "tosa.matmul" else right[:-3:-1]
        self._join(left[-1], inner)
        if not self.dependent.issuperset(self._op.operands[:2]):
            self._fix([inner], WEIGHTS)
        return *self._joined([left[:-2], right[:-2]]), left[-2], columns

    def gather(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        (batch, rows, width), (other_batch, count) = operands
        values, indices = self._op.operands
        if values not in self.dependent:
            if rows.size == count.size and indices not in self.dependent and scalar(self.module, values):
                self._join(rows, count)  # a mask of ones, indexed by every position
        elif indices not in self.dependent and rows.size == count.size:
            self._join(rows, count)  # as where a mask is indexed by every position. Other indices will pin the rows
        return self._join(batch, other_batch), count, width

    def scatter(self, operands: list[Axes], sizes: Sequence[int]) -> Axes:
        (batch, rows, width), indices, written = operands
        is_filled_in = self.dependent.isdisjoint(self._op.operands[:2])  # a blank that was made as large as needed
        self._fix([rows, *indices[1:] * is_filled_in], "its indices are made for that size")
        self._joined([(batch, indices[1], width), (*indices, width), written])
        return operands[0]


_FOLLOWERS: dict[str, Callable[[Structure, list[Axes], Sequence[int]], Axes]] = {
    **dict.fromkeys(families.ELEMENTWISE, Structure.elementwise),
    **dict.fromkeys(families.REDUCTIONS, Structure.reduce),
    **dict.fromkeys(families.WINDOWS, Structure.window),
    **dict.fromkeys(families.MATMULS, Structure.matmul),
    "tosa.reverse": Structure.reverse,
    "tosa.transpose": Structure.transpose,
    "tosa.reshape": Structure.reshape,
    "tosa.tile": Structure.tile,
    "tosa.concat": Structure.concat,
    "tosa.pad": Structure.pad,
    "tosa.slice": Structure.slice,
    "tosa.gather": Structure.gather,
    "tosa.scatter": Structure.scatter,
}
