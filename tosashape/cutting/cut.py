"""The cut itself: a new signature, and the removal of all that it does not need."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from typing import Any

from tosashape.conflict import ShapeConflict
from tosashape.cutting.names import Finder, Names
from tosashape.cutting.parts import Parts
from tosashape.facts import Ports, entry_functions
from tosashape.ir.dialect import has_place_for_attributes
from tosashape.ir.errors import Location, Undecided, UsageError, shorten
from tosashape.ir.patch import Patch, Port, Signature
from tosashape.ir.program import Function, Module, Operation, Value, producer
from tosashape.ir.types import Type
from tosashape.model import Model
from tosashape.rewrites.writeback import write_back
from tosashape.solution import Solution
from tosashape.solving import solve

_ANNOTATION = "tosashape."  # what `--annotate` wrote is in terms of the old inputs
_SHAPES = "tosashape.shapes"


def cut(model: Model, to: Names = (), from_: Names = (), **solving: Any) -> Model:
    """Diagnostics go on pointing into `model`. A new input has the type that the ops before it show.

    `solving` has the keywords of `solve` that say how those ops are read.
    """
    cutter = _Cutter(model, _function(model.module, solving.get("function")))
    ends, starts = cutter.finder.values(to, "--to"), cutter.finder.values(from_, "--from")
    if not ends and not starts:
        raise UsageError("name a value to cut at, with to= or from_=")
    types = {value: value.type for value in starts}
    open_values = dict.fromkeys([value for value in starts if not value.type.is_static])
    if open_values and (before := _solution(cutter.cut(open_values, {}, {}), cutter.function, solving)):
        solved = zip(open_values, map(before.answer.sizes, before.answer.function.results))
        types |= {value: value.type.with_dims(dims) for value, dims in solved if dims is not None}
    return cutter.cut(ends, starts, types)


def cut_with_types(model: Model, to: Names, from_: Names, **solving: Any) -> Model:
    """With the solved types written in, unless the part has a conflict."""
    part = cut(model, to, from_, **solving)
    if solution := _solution(part, _function(part.module, solving.get("function")), solving, as_it_is=True):
        write_back(solution.answers, patch := Patch(part.module), keep_signature=False, fold=False)
        return part.patched(patch, keep_places=True).replaced(shapes=part.shapes)
    return part


def _solution(model: Model, function: Function, solving: Mapping[str, Any], as_it_is: bool = False) -> Solution | None:
    with suppress(ShapeConflict, Undecided):
        solution = solve(model, **{**solving, "function": function.name})
        return None if as_it_is and solution.model is not model else solution
    return None


def _function(module: Module, name: str | None) -> Function:
    function, *others = entry_functions(module, name)
    if others:
        names = shorten(", ".join(each.name for each in [function, *others]), 200)
        raise UsageError(
            f"a cut is of one function: choose among {names} with --function", Location(module.source.name)
        )
    if function.body.terminator is None:
        raise UsageError(f"@{shorten(function.name)} has several blocks, so it cannot be cut", module.locate(function))
    if call := module.first_call_of(function):
        raise UsageError(f"@{shorten(function.name)} cannot be cut, since this calls it", module.locate(call))
    return function


class _Cutter:
    def __init__(self, model: Model, function: Function) -> None:
        self.model, self.module, self.function = model, model.module, function
        self.finder, self.parts = Finder(model.module, function), Parts(model.module, function)
        self._is_flatbuffer = model.suffix == ".tosa"

    def cut(
        self, ends: Mapping[Value, str | None], starts: Mapping[Value, str | None], types: Mapping[Value, Type]
    ) -> Model:
        function, patch = self.function, Patch(self.module)
        kept = self.parts.needed(ends or function.results, starts, to_the_end=not ends)
        for value in starts:
            if value not in kept:
                wanted = "the values of --to" if ends else "the results"
                fault = f"{wanted} do not depend on {self.finder.shown(value)}"
                if len(starts) > 1:
                    fault += " once the other values of --from are inputs: leave it out"
                raise UsageError(f"--from: {fault}", self.module.locate(value))
        for op in function.body.ops:
            if op not in kept:
                patch.remove(op)
        self._drop_annotations(patch)
        old_inputs = zip(function.body.arguments, function.input_names)
        inputs = [Port(value, name, at) for at, (value, name) in enumerate(old_inputs) if value in kept]
        new_inputs = {value: name for value, name in starts.items() if isinstance(value.owner, Operation)}
        ports = {value: self._new_input(patch, value, name, types[value]) for value, name in new_inputs.items()}
        results = self._results(patch, ends, ports)
        patch.set_signature(function, signature := Signature([*inputs, *ports.values()], results))
        source = self.model.patched(patch, keep_places=True).source
        if self._is_flatbuffer:
            from tosashape.ir.formats.flatbuffer.cutting import as_cut

            source = as_cut(source, signature, {port.value: value for value, port in ports.items()})
        return Model(source, shapes=self._job_shapes(inputs))

    def _new_input(self, patch: Patch, value: Value, name: str | None, type: Type) -> Port:
        """It takes the value's own name, unless that is still in use."""
        name, text_name = name or self._name(value), value.name
        if value.owner not in patch.removed or "#" in text_name or producer(value, "tosa.variable_read"):
            taken = {
                *self.function.values_by_name,
                *self.module.source.reserved,
                *[each.name for each in patch.substitutes.values()],
            }
            text_name = _unused("%" + _identifier(value), taken)
            name = text_name[1:] if self._is_flatbuffer else name
        given = new = Value(text_name, type, self.function.body)
        users = [op for op in self.parts.graph.succ[value] if isinstance(op, Operation) and op not in patch.removed]
        if type != value.type and not all(op.name.startswith(("tosa.", "tfl.")) and not op.regions for op in users):
            given = patch.insert(new, "tensor.cast", [new], value.type)
        patch.replace_uses(value, given)
        return Port(new, name, None)

    def _results(self, patch: Patch, ends: Mapping[Value, str | None], inputs: Mapping[Value, Port]) -> list[Port]:
        function = self.function
        old = [Port(value, name, at) for at, (value, name) in enumerate(zip(function.results, function.result_names))]
        firsts = {port.value: port for port in reversed(old)}
        ports = [firsts.get(value) or Port(value, name or self._name(value), None) for value, name in ends.items()]
        results = []
        for port in ports or old:
            if port.value in inputs:
                port = inputs[port.value]
            elif port.position is not None and port.value.type != function.result_types[port.position]:
                port = Port(port.value, port.name or self._name(port.value), None)
            results.append(port)
        return results

    def _name(self, value: Value) -> str:
        """For a value that becomes an input or a result. It outlasts the file's format, as `%5` would not."""
        function = self.function
        named = zip([*function.body.arguments, *function.results], [*function.input_names, *function.result_names])
        if own := next((name for each, name in named if each is value and name), None):
            return own
        return self.module.source.shown(value.name).removeprefix("%") if self._is_flatbuffer else _identifier(value)

    def _drop_annotations(self, patch: Patch) -> None:
        if self.function.annotated_inputs:
            for name in ("inputs", "results", "conditions", "exact"):
                patch.set_attribute(self.function, _ANNOTATION + name, None)
            for op in [op for op in self.function.body.ops if op not in patch.removed]:
                for each in [op, *[inner for region in op.regions for inner in region.walk()]]:
                    if _SHAPES in each.form.text and has_place_for_attributes(each):
                        patch.set_attribute(each, _SHAPES, None)

    def _job_shapes(self, inputs: Sequence[Port]) -> dict[str, list[int | None]]:
        """What a job file says of the inputs that stay."""
        old, positions = (
            Ports(self.module, self.function, "input"),
            {port.position: at for at, port in enumerate(inputs)},
        )
        shapes = {old.index(key): shape for key, shape in self.model.shapes.items()}
        return {f"arg{positions[at]}": shape for at, shape in shapes.items() if at in positions}


def _identifier(value: Value) -> str:
    """A number, or `arg1`, would be taken for a position."""
    name = value.name[1:].replace("#", "_")
    return f"v{name}" if name[0].isdigit() else f"v_{name}" if re.fullmatch(r"(?:arg|result)[0-9]+", name) else name


def _unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_in"
    return name
