"""Which era a file is from: its version of TOSA, and the syntax of the tools that wrote it."""

from __future__ import annotations

import re
from typing import Literal

from tosashape.ir.dialect import OLD_NAMES
from tosashape.ir.program import Form, Module
from tosashape.ir.syntax import compiled, without_comments

Version = Literal["0.80", "1.0", "1.1"]
# How the file writes a TOSA op's attributes. Every toolchain reads the generic form.
Style = Literal["generic", "dictionary", "clauses"]

# The most operands that an op had before 1.0 turned its attributes into operands.
_OLD_OPERAND_COUNTS = {
    f"tosa.{name}": count
    for count, names in (
        (1, "reshape slice tile resize avg_pool2d negate rescale"),
        (2, "matmul mul pad"),
        (3, "conv2d conv3d depthwise_conv2d transpose_conv2d fully_connected"),
    )
    for name in names.split()
}
_CHANGED_IN_1_0 = [
    *_OLD_OPERAND_COUNTS,
    *[f"tosa.{name}" for name in ("const", "const_shape", "transpose", "clamp", "intdiv", "reduce_product")],
]
_ADDED_IN_1_1 = ("tosa.dim", "tosa.argmin", "tosa.matmul_t", "tosa.row_gather")
_ENDINGS_OF_1_1 = ("_adaptive", "_block_scaled", "_shape")
_WITH_AXIS = ("tosa.argmax", "tosa.concat", "tosa.reverse", "tosa.reduce_")
_STAMP = r'(?:specification_version|tosa\.fbs_version)"?\s*=\s*"?([0-9]{1,3})\.([0-9]{1,3})'


def is_before_1_0(form: Form) -> bool:
    name, attributes = form.written_name, form.attributes
    if name in _OLD_OPERAND_COUNTS:
        return 0 < len(form.operand_types) <= _OLD_OPERAND_COUNTS[name]
    match name:
        case "tosa.const" | "tosa.const_shape":
            plainly_new = form.text.startswith((" {values ", "<{values "))  # which saves reading each constant
            return not plainly_new and "value" in attributes and "values" not in attributes
        case "tosa.transpose":
            return len(form.operand_types) == 2
        case "tosa.clamp":
            return ("max_fp" in attributes or "max_int" in attributes) and "max_val" not in attributes
        case "tosa.max_pool2d":
            is_entry = compiled(r'kernel"?\s*+=\s*+\[').search(form.text)  # today's clause has brackets too
            return bool(is_entry) and attributes.entries.get("kernel", "").startswith("[")
    has_axis = "i64" in form.text and name.startswith(_WITH_AXIS)
    return name in OLD_NAMES or (has_axis and attributes.entries.get("axis", "").endswith("i64"))


def has_forms_before_1_0(module: Module) -> bool:
    return module.old_functions or any(map(is_before_1_0, module.forms))


def is_after_1_0(form: Form) -> bool:
    if form.name == "tosa.matmul":
        return any(type.dims is not None and len(type.dims) != 3 for type in form.operand_types[:2])
    return form.name in _ADDED_IN_1_1 or (form.name.endswith(_ENDINGS_OF_1_1) and form.name != "tosa.const_shape")


def stamped_version(module: Module) -> Version | None:
    """That of the file's target or version attribute."""
    texts = [without_comments(attributes.text) for attributes in module.attributes]
    texts += [text for text in module.aliases.values() if text.startswith("#tosa.target_env")]
    stamps = [stamp for text in texts if "_version" in text for stamp in re.finditer(_STAMP, text)]
    if not stamps:
        return None
    stamp = min(stamps, key=lambda stamp: stamp[0].startswith("tosa.fbs"))
    number = int(stamp[1]), int(stamp[2])
    return "0.80" if number < (1, 0) else "1.0" if number == (1, 0) else "1.1"


def version_of(module: Module, default: Version = "1.0") -> Version:
    """The file's stamp; else what its op forms show; else the default."""
    if stamp := stamped_version(module):
        return stamp
    named = {name: forms for name, forms in module.forms_by_name.items() if name.startswith("tosa.")}
    # But for a matmul, one form speaks for all of its name.
    if any(map(is_after_1_0, [*[forms[0] for forms in named.values()], *named.get("tosa.matmul", ())])):
        return "1.1"
    if has_forms_before_1_0(module):
        return "0.80"
    return default if named.keys().isdisjoint(_CHANGED_IN_1_0) else "1.0"


def shows(module: Module, pattern: str) -> bool:
    """Whether the attributes of some TOSA op are written so."""
    search = re.compile(pattern).search
    return any(form.name.startswith("tosa.") and search(form.text) for form in module.forms)


def has_bracket_lists(module: Module) -> bool:
    """As up to LLVM 15."""
    return module.old_functions or shows(module, r"\b(?:new_shape|start|multiples|stride)\s*=\s*\[")


def shows_quoted_cases(module: Module) -> bool:
    """As up to LLVM 21."""
    return shows(module, r'\b(?:mode|nan_mode|rounding_mode)\s*=\s*"')


def has_output_shape(module: Module) -> bool:
    """Whether `tensor.expand_shape` is told its sizes, as from LLVM 19."""
    if expansions := module.forms_by_name.get("tensor.expand_shape"):
        return "output_shape" in expansions[0].text
    return not (has_bracket_lists(module) or any(form.written_name == "tosa.div" for form in module.forms))


def style_of(module: Module) -> Style:
    """A dictionary of extra attributes may follow in any style, so only attributes that the ops own count."""
    for form in module.forms:
        if form.name.startswith("tosa.") and not form.generic and form.name != "tosa.variable":
            text = without_comments(form.text)
            if re.match(r"\s*+\w++\s*+[(<]", text):
                return "clauses"
            if re.search(r"[{\s](?:values?|axis|perms|stride|new_shape)\s*+=", text):
                return "dictionary"
    return "generic"
