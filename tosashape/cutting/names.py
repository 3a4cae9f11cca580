"""Finds the values at which a model is to be cut, by what users call them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from typing import TypeAlias

from tosashape.facts import GivenReader, Ports
from tosashape.ir.constants import is_constant
from tosashape.ir.errors import Location, UnknownName, UsageError, shorten
from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.ir.syntax import STRING, compiled, unquote

Names: TypeAlias = str | Iterable[str]  # in each, commas may separate several
_LOCATION = rf"\s*+loc\((?:(#[\w$.-]++)|({STRING}))"
_LOCATION_ALIAS = rf"(?m)^(#[\w$.-]++) = loc\(({STRING})(?!:)"


class Finder:
    def __init__(self, module: Module, function: Function) -> None:
        self.module, self.function = module, function
        self._reader, self._results = GivenReader(module, function), Ports(module, function, "result")

    def values(self, names: Names, flag: str) -> dict[Value, str | None]:
        """Each with the name that its location gives it, if it was found by that."""
        listed = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
        found: dict[Value, str | None] = {}
        for text in listed:
            if not isinstance(text, str):
                raise UsageError(f"name a value as the file does, such as '%5', not {shorten(repr(text))}")
            for value, name in self._each(text, flag):
                if value in found:
                    raise UsageError(f"{flag} names {self.shown(value)} twice", self.module.locate(value))
                self._check(value, flag)
                found[value] = name
        return found

    def shown(self, value: Value) -> str:
        return shorten(self.module.source.shown(value.name), 200)

    def _each(self, text: str, flag: str) -> list[tuple[Value, str | None]]:
        if "," in text:
            with suppress(UnknownName):  # a tensor's own name may have commas
                return [self._one(text)]
        names = [name.strip() for name in text.split(",")]
        if "" in names:
            raise UsageError(f"a name in {flag} is empty: write it as {flag} %5, or {flag} %5,%9 for several")
        try:
            return list(map(self._one, names))
        except UnknownName as error:
            raise UnknownName(f"{flag}: {error.message}", Location(self.module.source.name)) from None

    def _one(self, name: str) -> tuple[Value, str | None]:
        try:
            return self._reader.value(name), None
        except UnknownName as error:
            if name in self._results.keys and not name.isdigit():
                return self._results.values[self._results.index(name)], None
            if name not in self._located:
                raise UnknownName(f"{error.message}; {self._help(name)}", error.location) from None
        ops = set(self._located[name])
        used = {value for op in self.function.body.ops if op not in ops for value in op.inputs()}
        values = [value for op in self._located[name] for value in op.results if value in used]
        values = [value for value in values if not is_constant(value)] or values
        if len(values) != 1:
            choices = shorten(", ".join(map(self.shown, values)), 200)
            raise UnknownName(f"'{shorten(name)}' is the location of {len(values)} values; name one: {choices}")
        return values[0], name

    def _help(self, name: str) -> str:
        ports = [*self.function.input_names, *self.function.result_names]
        known = [
            *filter(None, ports),
            *self._located,
            *[self.module.source.shown(each.name) for each in self._outermost],
        ]
        # One number is no more like another for sharing its digits.
        if not name.removeprefix("%").isdigit() and (close := get_close_matches(name, known, 1, 0.8)):
            return f"did you mean '{shorten(close[0], 200)}'?"
        return "tosashape show --all lists the values"

    @cached_property
    def _located(self) -> dict[str, list[Operation]]:
        """TFLite's converter gives the ops that compute a tensor its name as their location."""
        text, found = self.module.source.text, dict[str, list[Operation]]()
        aliases = dict(re.findall(_LOCATION_ALIAS, text))
        for op in self.function.body.ops:
            if (location := compiled(_LOCATION).match(text, op.end)) and (
                name := location[2] or aliases.get(location[1])
            ):
                found.setdefault(unquote(name), []).append(op)
        return found

    def _check(self, value: Value, flag: str) -> None:
        body, where = self.function.body, self.module.locate(value)
        if value not in self._outermost:
            holder = next(op for op in body.ops if any(value in region.values() for region in op.regions))
            instead = f": cut at {self.shown(holder.results[0])}, its result" if holder.results else ""
            name = shorten(holder.form.written_name)
            raise UsageError(f"{flag}: {self.shown(value)} lies in a region of a '{name}'{instead}", where)
        if value.type.kind != "tensor":
            raise UsageError(f"{flag}: {self.shown(value)} is not a tensor, but {shorten(str(value.type))}", where)

    @cached_property
    def _outermost(self) -> set[Value]:
        return {*self.function.body.arguments, *[value for op in self.function.body.ops for value in op.results]}
