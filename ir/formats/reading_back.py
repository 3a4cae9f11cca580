"""Holds what an outside program wrote to the model that it was given, before that replaces any file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import zip_longest

from tosashape.ir.constants import CONSTANT_OPS, storage
from tosashape.ir.errors import ReadError, shorten
from tosashape.ir.formats.tools import Failure
from tosashape.ir.program import Module
from tosashape.ir.types import Type


def read_back(program: str, read: Callable[[], Module], model: Module) -> Module:
    """What `read` gives, if it has the model's signatures and constants of the same types. Raises `Failure`."""
    try:
        written = read()
    except ReadError as error:
        raise Failure(program, f"wrote a file that cannot be read back: {error.message}") from None
    if difference := next(_differences(model, written), None):
        raise Failure(program, f"changed the model: {difference}")
    return written


def constant_types(module: Module) -> Counter[Type]:
    ops = [op for function in module.functions for op in function.body.walk() if op.name in CONSTANT_OPS]
    return Counter([_stored(value.type) for op in ops for value in op.results if value.type.kind == "tensor"])


def _stored(type: Type) -> Type:
    """What every format keeps of a type, and every program spells alike."""
    element = storage(type.element).removeprefix("u")
    return Type(type.kind, type.dims, element if element.isalnum() else "...")


def _differences(model: Module, written: Module) -> Iterator[str]:
    ours, theirs = ([each for each in module.functions if each.has_body] for module in (model, written))
    if len(ours) != len(theirs):
        yield f"it has {len(theirs)} functions in place of {len(ours)}"
    for old, new in zip(ours, theirs):
        sides = ("input", old.input_types, new.input_types), ("result", old.result_types, new.result_types)
        for role, before, after in sides:
            for index, (was, now) in enumerate(zip_longest(map(_stored, before), map(_stored, after))):
                if was != now:
                    yield f"{role} {index} was {_shown(was)}, and is {_shown(now)}"
    had, has = constant_types(model), constant_types(written)
    for type in (had - has) + (has - had):
        yield f"it has {has[type]} constants of type {_shown(type)} in place of {had[type]}"


def _shown(type: Type | None) -> str:
    return shorten(str(type or "absent"))
