"""Changes to the attributes of ops, functions and modules, as edits over their text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise, takewhile

from tosashape.ir.dialect import has_place_for_attributes
from tosashape.ir.eras import Style
from tosashape.ir.formats.text.splicer import Splicer
from tosashape.ir.program import Module, Operation, Span
from tosashape.ir.syntax import BLANK, STRING, group_end, unquote

_TOKEN = re.compile(rf"{BLANK}({STRING}|->|[\w$.]++|\S)")


def pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """The tokens of some text, where a bracket with all that it holds is one."""
    while token := _TOKEN.match(text, start, end):
        start = group_end(text, token.start(1)) if token[1] in ("(", "[", "{", "<") else token.end()
        yield token.start(1), start


def entries_in(text: str, dictionary: Span) -> Iterator[tuple[str, Span]]:
    """Each key, with all the text between the commas around its entry."""
    start, end = dictionary[0] + 1, dictionary[1] - 1
    commas = [first for first, _ in pieces(text, start, end) if text[first] == ","]
    for before, after in pairwise([start - 1, *commas, end]):
        if key := _TOKEN.match(text, before + 1, after):
            yield unquote(key[1]), (before + 1, after)


def _head(module: Module, op: Operation) -> list[Span]:
    """The pieces of an op from its name up to its types."""
    text = module.source.text
    return list(takewhile(lambda piece: text[piece[0]] != ":", pieces(text, module.place(op), op.end)))


def value_of(module: Module, op: Operation, name: str) -> tuple[Span, Style] | None:
    """Where an attribute's value is written: in a keyword clause, a property or a dictionary, whichever is first."""
    text = module.source.text
    for (first, last), (start, end) in pairwise(_head(module, op)):
        if text[start] in "(<" and text[first:last] == name:
            return (start + 1, end - 1), "clauses"
        if text[start] in "<{":
            inside = next(pieces(text, start + 1, end)) if text[start] == "<" else (start, end)
            for key, span in entries_in(text, inside) if text[inside[0]] == "{" else ():
                if key == name and (value := list(pieces(text, *span))[2:]):
                    return (value[0][0], value[-1][1]), "generic" if op.form.generic else "dictionary"
    return None


def dictionary_of(module: Module, op: Operation) -> tuple[Span, str] | None:
    """An op's dictionary, or the empty place for one, and the keyword before it. None if its form is unknown to us."""
    text = module.source.text
    if not has_place_for_attributes(op):
        return None
    if op.regions and not op.form.generic:
        braces = [piece for piece in pieces(text, op.start, op.end) if text[piece[0]] == "{"]
        place = braces[-1] if len(braces) > len(op.regions) else (op.end, op.end)
        return place, "attributes " * (op.name == "tosa.while_loop")
    if op.name == "linalg.generic" and not op.form.generic:
        return _head(module, op)[1], ""
    start, end = _head(module, op)[-1]  # the others write it just before their types
    return (start if text[start] == "{" else end, end), ""


def update_dictionary(
    splicer: Splicer, place: Span, keyword: str, new: Mapping[str, str | None], changed: Mapping[str, str] = {}
) -> None:
    """Put the new entries last, or for None drop them, and give the changed ones their values where they stand.

    `keyword` goes before a dictionary that was not there.
    """
    text, (start, end) = splicer.text, place
    old = list(entries_in(text, place)) if start < end else []
    kept = [f" {key} = {changed[key]}" if key in changed else text[a:b] for key, (a, b) in old if key not in new]
    added = [f" {key} = {value}" for key, value in new.items() if value is not None]
    if not (added or changed) and len(kept) == len(old):
        return
    entries = ",".join(kept + added).lstrip(" ")
    if start == end:
        splicer.replace(place, f" {keyword}{{{entries}}}")
    elif entries or keyword:
        splicer.replace(place, f"{{{entries}}}")
    else:
        splicer.replace((start - (text[start - 1] == " "), end), "")
