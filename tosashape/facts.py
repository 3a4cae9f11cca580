"""Turns the facts that users type or pass into the solver's terms. A malformed one is always an error."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import prod
from typing import TypeAlias, TypeVar

from tosashape.ir.errors import Location, UsageError, shorten
from tosashape.ir.program import Function, Module, Value
from tosashape.ir.symbolic.conditions import AllOf, Condition, Equal, as_condition, between
from tosashape.ir.symbolic.dims import MAX_EXPONENT, Dim, Exp2, Symbol, symbol
from tosashape.ir.symbolic.substitution import atoms_in, symbols_in
from tosashape.shape_syntax import ContentsLike, DimLike, ShapeLike, read_contents, read_dim, read_shape, split_facts
from tosashape.solver.problem import Given, GivenCondition, GivenShape, default_functions, format_list, format_shape

Key: TypeAlias = "str | int"
# By name or position; as a list, one shape for each in order; or as text, the way the command line takes it.
ShapeFacts: TypeAlias = (
    "Mapping[str, ShapeLike] | Mapping[int, ShapeLike] | Mapping[Key, ShapeLike] | Sequence[ShapeLike | None] | str"
)
_Fact = TypeVar("_Fact")
FIGURES = ("macs", "weight_bytes", "peak_bytes")


def _no_function(module: Module) -> UsageError:
    """It names the op that the user may take for one: by its name, or else by its having a body."""
    named = [op for op in module.ops if op.name.lower().endswith(("func", "function", "graph"))]
    with_body = [op for op in module.ops if "\n" in module.source.text[op.start : op.end]]
    for op in named + with_body:
        message = f"there is no function to solve: this '{shorten(op.form.written_name)}' is not read as one"
        return UsageError(message, module.locate(op))
    return UsageError("there is no function to solve", Location(module.source.name))


def entry_functions(module: Module, name: str | None) -> list[Function]:
    """The one asked for, or else those that are solved by default."""
    defined = [function for function in module.functions if function.has_body]
    if not defined:
        raise _no_function(module)
    chosen = [function for function in defined if name is not None and function.name == name.removeprefix("@")]
    if name is not None and not chosen:
        listed = shorten(", ".join(map(repr, defined)), 300)
        raise UsageError(f"there is no function '{shorten(name)}', only {listed}", Location(module.source.name))
    return chosen or default_functions(module)


class Ports:
    """A function's inputs or its results, by all that users may call them."""

    def __init__(self, module: Module, function: Function, kind: str) -> None:
        self.module, self.function, self.kind = module, function, kind
        self.prefix, self.values, names = (
            ("arg", tuple(function.body.arguments), function.input_names)
            if kind == "input"
            else ("result", function.results, function.result_names)
        )
        self.names = names[: len(self.values)]

    @cached_property
    def keys(self) -> dict[str, set[int]]:
        keys: dict[str, set[int]] = {}
        for index, (value, name) in enumerate(zip(self.values, self.names)):
            for key in (name, str(index), None if value.name[1:].isdigit() else value.name[1:]):
                if key:
                    keys.setdefault(key, set()).add(index)
        # Exporters' names may be anything, so these two spellings mean themselves even if another is called that.
        for index, value in enumerate(self.values):
            keys[f"{self.prefix}{index}"] = keys[value.name] = {index}
        # MLIR prints an input as %argN, whatever the file calls it.
        for index, value in enumerate(self.values if self.kind == "input" else ()):
            if value.name != (printed := f"%arg{index}") and printed not in self.function.values_by_name:
                keys[printed] = {index}
        return keys

    def index(self, key: Key) -> int:
        found = sorted(self.keys.get(key if isinstance(key, str) else f"{self.prefix}{key}", ()))
        if len(found) == 1:
            return found[0]
        places = found or range(len(self.values))
        listed = ", ".join(f"{self.prefix}{at}" + (f" ({self.names[at]})" if self.names[at] else "") for at in places)
        problem = "more than one" if found else "no"
        has = f"@{shorten(self.function.name)} has {shorten(listed, 300) or 'none'}"
        message = f"there is {problem} {self.kind} '{shorten(str(key))}': {has}"
        raise UsageError(message, self.module.locate(self.function))

    def listed(self, facts: Mapping[str, _Fact] | str | None, example: str) -> Iterable[tuple[str, _Fact | str]]:
        if facts is None or isinstance(facts, str):
            return split_facts(facts, self.keys, example) if facts else ()
        if not isinstance(facts, Mapping):
            raise UsageError(f"give facts in a dict, or as text such as '{example}', not {shorten(repr(facts))}")
        return facts.items()


class GivenReader:
    def __init__(self, module: Module, function: Function) -> None:
        self.module = module
        self.function = function
        self._inputs = Ports(module, function, "input")

    def inputs(self, facts: ShapeFacts) -> list[GivenShape]:
        return self._of_ports(self._inputs, facts, "arg0:1x224x224x3 or arg0:[1, 224, 224, 3]")

    def results(self, facts: ShapeFacts) -> list[GivenShape]:
        return self._of_ports(Ports(self.module, self.function, "result"), facts, "0:1x1000 or 0:[1, 1000]")

    def shapes(self, facts: Mapping[str, ShapeLike] | str) -> list[GivenShape]:
        listed = self._inputs.listed(facts, "%5:1x8x8x3 or %5:[1, 8, 8, 3]")
        return [self._shape(value := self.value(key), value.name, shape, "--shape") for key, shape in listed]

    def values(self, facts: Mapping[str, ContentsLike] | str) -> list[GivenShape]:
        return [self._contents(self.value(key), each) for key, each in self._inputs.listed(facts, "%arg1:[2, 3]")]

    def value(self, key: str) -> Value:
        """Any value by its name in the file, or an input by its own."""
        if not isinstance(key, str):
            raise UsageError(f"name a value as the file does, such as '%5', not {shorten(repr(key))}")
        if key in self._inputs.keys and not key.isdigit():
            return self._inputs.values[self._inputs.index(key)]
        return self.module.value(self.function, key)

    def _of_ports(self, ports: Ports, facts: ShapeFacts, example: str) -> list[GivenShape]:
        if isinstance(facts, Iterable) and not isinstance(facts, str | Mapping):
            facts = {index: shape for index, shape in enumerate(facts) if shape is not None}
        found = []
        for key, shape in ports.listed(facts, example):  # type: ignore[arg-type]
            index = ports.index(key)
            found.append(self._shape(ports.values[index], f"{ports.prefix}{index}", shape, f"--{ports.kind}"))
        return found

    def _shape(self, value: Value, label: str, shape: ShapeLike, flag: str) -> GivenShape:
        if not value.type.refinable:
            raise UsageError(f"{label} is not a tensor, but {shorten(str(value.type))}", self.module.locate(value))
        dims = read_shape(shape, value.type)
        return GivenShape(value, dims, flag, f"{label} is {shorten(format_shape(dims), 200)}")

    def _contents(self, value: Value, contents: ContentsLike) -> GivenShape:
        type, bits = value.type, integer_bits(self.module, value)
        shape, entries = read_contents(contents)
        # As in a constant, one flat list may fill a tensor of any rank, and one number a tensor of one element.
        sizes = tuple([size for size in type.dims or () if size is not None])
        dims = sizes if type.is_static and len(shape) < 2 and prod(sizes) == len(entries) else shape
        low = 0 if type.element.startswith("u") or bits == 1 else -(2**bits // 2)
        for entry in entries:
            if isinstance(entry, int) and not low <= entry < low + 2**bits:
                raise UsageError(f"{entry} does not fit the {type.element} of {value.name}", self.module.locate(value))
        return GivenShape(value, dims, "--value", f"{value.name} holds {shorten(format_list(entries), 200)}", entries)


def integer_bits(module: Module, value: Value) -> int:
    """The width of a value's entries, which must be integers. Past 64 it makes no difference to a dim."""
    if bits := value.type.integer_bits:
        return min(bits, 64)
    raise UsageError(f"{value.name} holds no integers: it is a {shorten(str(value.type))}", module.locate(value))


def read_condition(condition: str | Condition) -> Condition:
    if isinstance(condition, Condition):
        return condition
    if not isinstance(condition, str):
        raise UsageError(f"write a condition as text, such as 'H == W', not {shorten(repr(condition))}")
    from tosashape.ir.symbolic.expressions import parse_condition

    return parse_condition(condition)


def assumptions(conditions: str | Condition | Iterable[str | Condition]) -> list[GivenCondition]:
    listed = conditions if isinstance(conditions, Iterable) and not isinstance(conditions, str) else [conditions]
    return [GivenCondition(read_condition(each), "--assume", shorten(str(each), 200)) for each in listed]


def settings(values: Iterable[tuple[str, DimLike]], flag: str = "--set") -> list[GivenCondition]:
    found = []
    for name, value in values:
        if not isinstance(name, str):
            name = str(name)  # a symbol, as a solution's shapes hold them
        if (dim := read_dim(value)) is None:
            raise UsageError(f"'{shorten(name)}' needs a value, as in {shorten(name)}=2")
        found.append(GivenCondition(Equal(symbol(name), dim), flag, shorten(f"{name} is {dim}", 200)))
    return found


def figures_in(dims: Iterable[Dim], givens: Iterable[Given]) -> list[Symbol]:
    """The symbols that stand for a figure of the cost, since the user gave no dim that name."""
    figures = [each for each in symbols_in(dims) if each.name in FIGURES]
    shapes = [given for given in givens if isinstance(given, GivenShape)] if figures else []
    own = symbols_in(dim for given in shapes for dim in given.dims + (given.entries or ()) if dim is not None)
    return [each for each in figures if each not in own]


def exponent_limits(givens: Iterable[Given]) -> list[GivenCondition]:
    """The algebra follows `2**N` only so far, and no size lies beyond. A fact that uses it says that N stays there."""
    found = []
    for given in givens:
        dims: Iterable[Dim | None] = (
            given.condition.dims if isinstance(given, GivenCondition) else given.dims + (given.entries or ())
        )
        atoms = atoms_in(dim for dim in dims if dim is not None)
        most = MAX_EXPONENT - 2  # 2**62 is the last power that a signed 64-bit dim holds
        if limits := [as_condition(between(0, atom.args[0], most)) for atom in atoms if isinstance(atom, Exp2)]:
            found.append(GivenCondition(AllOf(limits), given.flag, f"an exponent must lie between 0 and {most}"))
    return found
