"""Typed edits to a module. The module itself never changes: its format applies the patch, or refuses it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from tosashape.ir.constants import CONSTANT_OPS, Dense, is_constant
from tosashape.ir.dialect import values_attribute
from tosashape.ir.eras import Version
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.program import Block, Form, Function, Module, Operation, Value, producer
from tosashape.ir.types import Type


class Case(NamedTuple):
    """One case of a TOSA enum, such as Case("resize_mode", "BILINEAR")."""

    enum: str
    name: str


# An `int` is an i32, and a scalar `Dense` a number of its type. Numbers make an array of i64, or for `perms`, i32.
Attribute: TypeAlias = (
    "bool | int | str | Case | Type | Dense | Sequence[int] | Sequence[str] | Sequence[Sequence[int]]"
)


class Rewritten(NamedTuple):
    """An op that is printed anew."""

    name: str
    attributes: dict[str, Attribute]  # in the order of the op's keyword clauses
    keeps_others: bool  # the attributes of the op that it replaces


class Stamp(NamedTuple):
    """The version of TOSA that a module says it is for."""

    version: Version  # from 1.0
    level: str | None  # None for the one that it has


class Port(NamedTuple):
    """An input or a result of a function."""

    value: Value
    name: str | None  # the tensor's, for callers
    position: int | None  # where the function had it, if it is to stay as it was written there


class Signature(NamedTuple):
    inputs: Sequence[Port]  # a new one is a new value that the function's body owns
    results: Sequence[Port]


class Patch:
    """Edits compose: each may apply to an op or a value that an earlier one made or changed."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.types: dict[Value, Type] = {}
        self.new_operands: dict[Operation, list[Value]] = {}
        self.substitutes: dict[Value, Value] = {}
        self.attributes: dict[Operation | Function, dict[str, Attribute | None]] = {}
        self.entries: dict[Operation, dict[str, Sequence[int | None]]] = {}
        self.sizes: dict[Operation, Mapping[int, int | None]] = {}
        self.rewritten: dict[Operation, Rewritten] = {}
        self.before: dict[Operation, list[Operation]] = {}
        self.after: dict[Operation | Block, list[Operation]] = {}  # for a block, the ops that come first in it
        self.inserted: set[Operation] = set()
        self.removed: set[Operation] = set()
        self.signatures: dict[Function, Signature] = {}
        self.stamp: Stamp | None = None

    def __bool__(self) -> bool:
        edits = self.types, self.new_operands, self.substitutes, self.attributes, self.rewritten, self.removed
        return any((*edits, self.entries, self.sizes)) or self.stamp is not None

    def type(self, value: Value) -> Type:
        return self.types.get(value, value.type)

    def operands(self, op: Operation) -> Sequence[Value]:
        operands = self.new_operands.get(op, op.operands)
        return operands if op in self.inserted or not self.substitutes else list(map(self.substitute, operands))

    def substitute(self, value: Value) -> Value:
        """What the module's own ops now use in its place."""
        while value in self.substitutes:
            value = self.substitutes[value]
        return value

    def retype(self, value: Value, type: Type) -> None:
        """Every mention follows: where it is defined, where it is used, and in its function's signature."""
        self.types[value] = type

    def set_operand(self, op: Operation, index: int, value: Value) -> None:
        self.new_operands.setdefault(op, list(op.operands))[index] = value

    def replace_uses(self, old: Value, new: Value) -> None:
        """In the module's own ops. An inserted op may go on using the old value."""
        self.substitutes[old] = new

    def set_attribute(self, owner: Operation | Function, name: str, value: Attribute | None) -> None:
        """Only a name with a dot, which any op may have, can be added, or dropped with None."""
        if isinstance(owner, Operation) and owner in self.rewritten and value is not None:
            own = self.rewritten[owner].attributes
            if name in own or "." in name:
                own[name] = value
                return
        is_own = isinstance(owner, Operation) and name in owner.form.attributes and owner not in self.rewritten
        if "." not in name and not (is_own and value is not None):
            raise self.refusal(owner, f"there is no attribute '{shorten(name)}' to set here")
        self.attributes.setdefault(owner, {})[name] = value

    def set_entries(self, op: Operation, name: str, entries: Sequence[int | None]) -> None:
        """Change a list of integers where it stands. None leaves an entry as it is."""
        self.entries.setdefault(op, {})[name] = entries

    def fix_sizes(self, op: Operation, sizes: Mapping[int, int | None]) -> None:
        """For all the size operands of an op such as `tensor.empty`, by index: each that gets a number goes."""
        self.sizes[op] = sizes

    def set_constant(self, value: Value, contents: Dense) -> None:
        if (op := producer(value, *CONSTANT_OPS)) is None:
            raise self.refusal(value, f"{shorten(value.name)} is no constant")
        self.retype(value, contents.type)
        if op.name == "arith.constant":
            self.replace(op, op.name, [], {"value": contents})
        else:
            self.set_attribute(op, "values" if op in self.rewritten else values_attribute(op.form), contents)

    def insert(
        self,
        place: Operation | Value,
        name: str,
        operands: Sequence[Value],
        type: Type,
        attributes: Mapping[str, Attribute] | None = None,
        hint: str | None = None,
    ) -> Value:
        """A new op with one result, just before an op or just after a value's definition. `hint` names the result."""
        anchor = place.owner if isinstance(place, Value) else place
        op = Operation(Form(name, name, generic=True), tuple(operands), anchor.start, anchor.start)
        op.form.attributes, op.uses = self.module.attributes_of(""), ()
        op.results = (Value(f"%{hint or name.rpartition('.')[2]}", type, op),)
        self.inserted.add(op)
        self.rewritten[op] = Rewritten(name, dict(attributes or {}), keeps_others=False)
        if isinstance(place, Value):
            self.after.setdefault(anchor, []).append(op)
        else:
            self.before.setdefault(place, []).append(op)
        return op.results[0]

    def replace(
        self,
        op: Operation,
        name: str,
        operands: Sequence[Value],
        attributes: Mapping[str, Attribute] | None = None,
        keep_others: bool = False,
    ) -> None:
        """Another op gives the same results, at the same location. It may keep the attributes that the old one had."""
        if op.regions:
            raise self.refusal(op, f"'{shorten(op.name)}' has regions, so it cannot be replaced")
        self.rewritten[op] = Rewritten(name, dict(attributes or {}), keep_others)
        self.new_operands[op] = list(operands)
        self.attributes.pop(op, None)

    def remove(self, op: Operation) -> None:
        self.removed.add(op)

    def set_signature(self, function: Function, signature: Signature) -> None:
        """The function returns these results. What only removed ops referred to, such as a resource, goes too.

        Its attributes can then only be dropped, and the ports that stay keep their types.
        """
        self.signatures[function] = signature
        self.remove(function.body.ops[-1])

    def ops(self, block: Block) -> list[Operation]:
        """Those that the block now has, in order."""
        return self.gather([*self.after.get(block, ()), *block.ops])

    def gather(self, ops: Sequence[Operation]) -> list[Operation]:
        """Those of the ops that stay, each among the ops that were inserted around it."""
        # A chain of ops that each follow the last one's result may be longer than Python's stack.
        found, stack = [], [(op, False) for op in reversed(ops)]
        while stack:
            op, is_due = stack.pop()
            if not is_due and (op in self.before or op in self.after):
                stack += [(each, False) for each in reversed(self.after.get(op, ()))]
                stack += [(op, True), *[(each, False) for each in reversed(self.before.get(op, ()))]]
            elif op not in self.removed:
                found.append(op)
        return found

    def remove_unused(self, block: Block, values: Iterable[Value]) -> None:
        """Remove the op of each of these values that nothing uses any more, and the constants that only they used."""
        self._sweep(block, set(values), set())

    def _sweep(self, block: Block, candidates: set[Value], used: set[Value]) -> None:
        for op in reversed(self.ops(block)):
            if op.results and candidates.issuperset(op.results) and used.isdisjoint(op.results):
                self.remove(op)
                candidates.update(value for value in self.operands(op) if is_constant(value))
            else:
                used.update(self.operands(op))
                for region in op.regions:
                    self._sweep(region, candidates, used)

    def refusal(self, place: Operation | Value | Function, message: str) -> UsageError:
        return UsageError(message, self.module.locate(place))
