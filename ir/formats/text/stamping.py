"""Writes a version of TOSA into a module's attributes."""

from __future__ import annotations

import re
from itertools import pairwise

from tosashape.ir.attributes import Attributes
from tosashape.ir.eras import shows_quoted_cases
from tosashape.ir.formats.text.attribute_edits import update_dictionary
from tosashape.ir.formats.text.splicer import Splicer
from tosashape.ir.patch import Stamp
from tosashape.ir.program import Module, TopLevel

# How `tosa.target_env` and `tosa.fbs_version` spell each version.
_SPELLINGS = {"1.0": ("1.0", "1.0.0"), "1.1": ("1.1.draft", "1.1.0d")}
_EXTENSIONS_1_0 = "int16, int4, bf16, fp8e4m3, fp8e5m2, fft, variable, controlflow, doubleround, inexactround"
_EXTENSIONS = {"1.0": _EXTENSIONS_1_0, "1.1": f"{_EXTENSIONS_1_0}, mxfp, int64, shape"}


def write_stamp(splicer: Splicer, stamp: Stamp) -> None:
    module = splicer.module
    match module.top_level:
        case [TopLevel(attributes_span=(start, end)) as only]:
            new = _attributes(module, stamp, module.attributes_of(splicer.text[start:end]))
            update_dictionary(splicer, (start, end), "" if only.generic else "attributes ", new)
        case _:
            _wrap(splicer, _attributes(module, stamp, module.attributes_of("")))


def _attributes(module: Module, stamp: Stamp, old: Attributes) -> dict[str, str]:
    version = {"tosa.fbs_version": f'"{_SPELLINGS[stamp.version][1]}"'}
    if shows_quoted_cases(module):  # those releases cannot parse a target
        return version
    written = old.entries.get("tosa.target_env", "")
    target = {"tosa.target_env": _target(stamp, module.aliases.get(written, written))}
    return version | target if "tosa.fbs_version" in old else target


def _target(stamp: Stamp, old: str) -> str:
    """Validation and serialisation read it. One that is there keeps its profiles and its level."""

    def field(name: str, default: str) -> str:
        found = re.search(rf'\b{name}\s*+=\s*+(?:\[([^]]*+)\]|("?\w++"?))', old)
        return found[2] or found[1] if found else default

    level = field("level", "none") if stamp.level is None else '"8k"' if stamp.level == "8K" else "none"
    extensions = [name.strip() for name in field("extensions", _EXTENSIONS[stamp.version]).split(",")]
    if stamp.version == "1.0":
        extensions = [name for name in extensions if name in [*_EXTENSIONS_1_0.split(", "), "dynamic"]]
    fields = f"profiles = [{field('profiles', 'pro_int, pro_fp')}], extensions = [{', '.join(extensions)}]"
    return f'#tosa.target_env<specification_version = "{_SPELLINGS[stamp.version][0]}", level = {level}, {fields}>'


def _wrap(splicer: Splicer, attributes: dict[str, str]) -> None:
    """Write out the module that was implied. Aliases cannot stand inside it, so they move ahead of it."""
    spans = [item.span for item in splicer.module.top_level]
    newline = "\r\n" if "\r\n" in splicer.text[: spans[0][1]] else "\n"
    moved = ""
    for (_, start), (end, _) in pairwise(spans):
        if re.search(r"^\s*+(?:[#!]|\{-#)", splicer.text[start:end], re.MULTILINE):
            moved += splicer.text[start:end].strip() + newline
            splicer.replace((start, end), newline)
    entries = ", ".join(f"{key} = {value}" for key, value in attributes.items())
    splicer.replace((spans[0][0], spans[0][0]), f"{moved}module attributes {{{entries}}} {{{newline}")
    splicer.replace((spans[-1][1], spans[-1][1]), f"{newline}}}")
