"""Removes what only removed ops referred to: resources, aliases, variables and private functions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tosashape.ir.formats.text.attribute_edits import entries_in, pieces
from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.formats.text.splicer import Splicer
from tosashape.ir.program import Function, Span
from tosashape.ir.syntax import BLANK, STRING, compiled, unquote

_NAME = rf"[\w$.-]++|{STRING}"
# Each starts with a literal, which makes the search for it quick. The first character is the kind of name.
_MENTIONS = (
    ("#", r"#([\w$.-]++)"),
    ("@", rf"@({_NAME})"),
    ("@", rf"name{BLANK}={BLANK}({STRING})"),
    ("<", rf"dense_resource{BLANK}<{BLANK}({_NAME})"),
)
_ALIAS = rf"(?m)^[ \t]*+#([\w$.-]++){BLANK}={BLANK}(?:dense|dense_resource|sparse|loc)(?={BLANK}[<(])"
_LINE_END = r"[ \t]*+(?:\r?\n)?"


def remove_orphans(splicer: Splicer) -> None:
    """For a splicer that has all its other edits."""
    text = splicer.text
    resources = list(_resources(splicer))
    definitions = dict(_aliases(splicer)) | dict(_symbols(splicer))
    if not definitions and not resources:
        return
    counts = Counter(_mentions(text))
    counts.update(_mentions("\n".join([new for _, _, new in splicer.edits])))
    lost = list(_mentions("\n".join([text[start:end] for start, end, _ in splicer.edits])))
    own = {name: list(_mentions(text[slice(*span)])) for name, span in definitions.items()}
    for name, mentions in own.items():
        counts[name] -= mentions.count(name)
    while lost:
        counts[name := lost.pop()] -= 1
        if not counts[name] and name in definitions:
            splicer.replace(definitions.pop(name), "")
            lost += [each for each in own[name] if each != name]
    for (start, end), entries in resources:
        kept = [text[slice(*span)] for name, span in entries if counts[f"<{name}"] > 0]
        if len(kept) < len(entries):
            splicer.replace((start + 1, end - 1), ",".join(kept))


def _mentions(text: str) -> Iterator[str]:
    for kind, pattern in _MENTIONS:
        yield from [kind + unquote(name) for name in compiled(pattern).findall(text)]


def _to_line_end(scanner: Scanner) -> int:
    return compiled(_LINE_END).match(scanner.text, scanner.position).end()  # type: ignore[union-attr]


def _aliases(splicer: Splicer) -> Iterator[tuple[str, Span]]:
    scanner = Scanner(splicer.module.source)
    scanner.types = splicer.module.definitions.types
    for alias in compiled(_ALIAS).finditer(splicer.text):
        scanner.position = alias.end()
        scanner.group()
        if scanner.take(":"):
            scanner.type()
        yield f"#{alias[1]}", (alias.start(), _to_line_end(scanner))


def _symbols(splicer: Splicer) -> Iterator[tuple[str, Span]]:
    """Where modules share a name, what it stands for stays."""
    module, found = splicer.module, []
    for function in module.functions:
        if function.has_body and not function.public and function.body.terminator:
            found.append((f"@{function.name}", (function.start, _end_of(splicer, function))))
    for op in module.ops:
        written = splicer.text[op.start : op.end]
        names = [name for name in _mentions(written) if name[0] == "@"]
        if names and (
            op.name == "tosa.variable" or (op.name.endswith(".global") and re.search(r"\bprivate\b", written))
        ):
            found.append((names[0], (op.start, splicer.end_of(op))))
    counts = Counter(name for name, _ in found)
    return (each for each in found if counts[each[0]] == 1)


def _end_of(splicer: Splicer, function: Function) -> int:
    scanner = Scanner(splicer.module.source)
    if function.generic:
        scanner.position = function.attributes_span[1]
        scanner.expect(":")
        scanner.function_type()
    else:
        scanner.position = splicer.end_of(function.body.ops[-1])
        scanner.expect("}")
    scanner.skip_location()
    return scanner.position


def _resources(splicer: Splicer) -> Iterator[tuple[Span, Sequence[tuple[str, Span]]]]:
    """Each dictionary of the builtin dialect's blobs, with its entries."""
    text, start = splicer.text, 0
    for metadata in splicer.module.definitions.metadata:
        start = text.index(metadata, start)
        tokens = list(pieces(text, start + 1, start := start + len(metadata) - 1))
        for key, group in zip(tokens, tokens[2:]):
            for dialect, entry in entries_in(text, group) if text[slice(*key)] == "dialect_resources" else ():
                if dialect == "builtin":
                    blobs = list(pieces(text, *entry))[-1]
                    yield blobs, list(entries_in(text, blobs))
