"""Stamps a model with a version of TOSA, and lists the ops that the version lacks."""

from __future__ import annotations

import re
from itertools import pairwise

from tosashape.ir.attributes import Attributes
from tosashape.ir.dialect import is_after_1_0, is_before_1_0, version_of
from tosashape.ir.errors import Location, UsageError, shorten
from tosashape.ir.formats.text.attribute_edits import update_dictionary
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Form, TopLevel
from tosashape.model import Model
from tosashape.rules import BUILTIN_RULES
from tosashape.rules.spec import Spec

# How `tosa.target_env` and `tosa.fbs_version` spell each version.
_SPELLINGS = {"1.0": ("1.0", "1.0.0"), "1.1": ("1.1.draft", "1.1.0d")}
_EXTENSIONS_1_0 = "int16, int4, bf16, fp8e4m3, fp8e5m2, fft, variable, controlflow, doubleround, inexactround"
_EXTENSIONS = {"1.0": _EXTENSIONS_1_0, "1.1": f"{_EXTENSIONS_1_0}, mxfp, int64, shape"}
_WITHOUT_RULES = re.compile(r"func\.return|tosa\.(?:yield|cond_if|while_loop|custom|variable(?:_read|_write)?)")
# LLVM 21 writes its enums as strings, and cannot parse a `tosa.target_env`.
_LLVM_21 = re.compile(r'\b(?:mode|nan_mode|rounding_mode)\s*+=\s*+"')


def stamped(model: Model, spec: Spec) -> Model:
    module = model.module
    if spec.version not in _SPELLINGS or version_of(module) == "0.80":
        return model
    editor = Editor(module)
    match module.top_level:
        case [TopLevel(attributes_span=(start, end)) as only]:
            new = _stamp(editor, spec, Attributes(editor.text[start:end], module.definitions))
            update_dictionary(editor, (start, end), "" if only.generic else "attributes ", new)
        case _:
            _wrap(editor, _stamp(editor, spec, Attributes("", module.definitions)))
    return model.with_source(editor.finish())


def _stamp(editor: Editor, spec: Spec, old: Attributes) -> dict[str, str]:
    """Validation and serialisation read the target. One that is there keeps its profiles and its level."""
    version, serialized = _SPELLINGS[spec.version]
    is_llvm_21 = any(form.name.startswith("tosa.") and _LLVM_21.search(form.text) for form in editor.module.forms)
    new = {"tosa.fbs_version": f'"{serialized}"'} if is_llvm_21 or "tosa.fbs_version" in old else {}
    if is_llvm_21:
        return new
    target = old.entries.get("tosa.target_env", "")
    target = editor.module.aliases.get(target, target)

    def field(name: str, default: str) -> str:
        found = re.search(rf'\b{name}\s*+=\s*+(?:\[([^]]*+)\]|("?\w++"?))', target)
        return found[2] or found[1] if found else default

    level = field("level", "none") if spec.level is None else '"8k"' if spec.level.name == "8K" else "none"
    extensions = [name.strip() for name in field("extensions", _EXTENSIONS[spec.version]).split(",")]
    if spec.version == "1.0":
        extensions = [name for name in extensions if name in [*_EXTENSIONS_1_0.split(", "), "dynamic"]]
    fields = f"profiles = [{field('profiles', 'pro_int, pro_fp')}], extensions = [{', '.join(extensions)}]"
    return new | {
        "tosa.target_env": f'#tosa.target_env<specification_version = "{version}", level = {level}, {fields}>'
    }


def _wrap(editor: Editor, attributes: dict[str, str]) -> None:
    """Write out the module that was implied. Aliases cannot stand inside it, so they move ahead of it."""
    spans = [item.span for item in editor.module.top_level]
    newline = "\r\n" if "\r\n" in editor.text[: spans[0][1]] else "\n"
    moved = ""
    for (_, start), (end, _) in pairwise(spans):
        if re.search(r"^\s*+(?:[#!]|\{-#)", editor.text[start:end], re.MULTILINE):
            moved += editor.text[start:end].strip() + newline
            editor.replace((start, end), newline)
    entries = ", ".join(f"{key} = {value}" for key, value in attributes.items())
    editor.replace((spans[0][0], spans[0][0]), f"{moved}module attributes {{{entries}}} {{{newline}")
    editor.replace((spans[-1][1], spans[-1][1]), f"{newline}}}")


def _objection(form: Form, version: str) -> str | None:
    name = f"'{shorten(form.written_name)}'"
    is_tosa = form.name.startswith("tosa.") and form.name in BUILTIN_RULES and form.name != "tosa.apply_scale"
    if not is_tosa:
        return None if _WITHOUT_RULES.fullmatch(form.name) else f"TOSA {version} has no {name}"
    if is_before_1_0(form):
        return f"this {name} is written as it was before TOSA 1.0"
    if version == "1.0" and is_after_1_0(form):
        return f"TOSA 1.0 has no {name}" + " of these ranks" * (form.name == "tosa.matmul")
    return None


def ops_outside(model: Model, spec: str = "1.0") -> list[tuple[Location, str]]:
    """Each op that this version of TOSA lacks, those of other dialects too, with the reason."""
    if spec not in _SPELLINGS:
        raise UsageError(f"the spec is one of {', '.join(_SPELLINGS)}, not '{shorten(str(spec))}'")
    module = model.module
    objections = {form: _objection(form, spec) for form in module.forms}
    ops = [*module.ops, *[op for function in module.functions for op in function.body.walk()]]
    return [(module.locate(op), objection) for op in ops if (objection := objections[op.form])]
