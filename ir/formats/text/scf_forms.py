"""Reads the custom forms of `scf.if`, `scf.for` and `scf.while`. A type that several values share is written once."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tosashape.ir.formats.text.op_parts import OpParts
from tosashape.ir.formats.text.scanner import Mention
from tosashape.ir.program import VALUE_NAME, Block
from tosashape.ir.types import Type, scalar_type

ReadRegion = Callable[[Sequence[tuple[str, Type]]], Block]


def read_scf_form(parts: OpParts, region: ReadRegion) -> None:
    {"scf.if": _if, "scf.for": _for, "scf.while": _while}[parts.form.name](parts, region)
    parts.scanner.optional_group("{")


def _implied(parts: OpParts, types: Sequence[Type]) -> list[Mention]:
    place = parts.uses[0][0]
    return [(place, place, type) for type in types]


def _if(parts: OpParts, region: ReadRegion) -> None:
    scanner = parts.scanner
    parts.operand()
    parts.typed(_implied(parts, [scalar_type("i1")]), scanner.result_types() if scanner.take("->") else [])
    parts.regions.append(region(()))
    parts.regions.append(region(()) if scanner.take_word("else") else Block(scanner.position))


def _for(parts: OpParts, region: ReadRegion) -> None:
    scanner = parts.scanner
    parts.form.text = "{unsignedCmp}" if scanner.take_word("unsigned") else ""
    counter = scanner.require(VALUE_NAME, "the loop's counter, such as '%i'")
    for word in ("=", "to", "step"):
        scanner.expect(word)
        parts.operand()
    names = parts.bound_names() if scanner.take_word("iter_args") else []
    results = scanner.result_types() if scanner.take("->") else []
    counter_type = scanner.type()[2] if scanner.take(":") else scalar_type("index")
    carried = [type for _, _, type in results]
    parts.typed(_implied(parts, [counter_type] * 3 + carried), results)
    parts.regions.append(region([(counter[0], counter_type), *zip(names, carried)]))


def _while(parts: OpParts, region: ReadRegion) -> None:
    scanner = parts.scanner
    names = parts.bound_names()
    parts.signature()
    parts.regions.append(region([(name, type) for name, (_, _, type) in zip(names, parts.operand_types.values())]))
    scanner.expect("do")
    parts.regions.append(region(()))
    scanner.take_word("attributes")
