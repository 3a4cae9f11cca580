"""What each era of the dialect wrote differently, and which era a file is from."""

from __future__ import annotations

import re
from typing import Literal

from tosashape.ir.program import Form, Module

Version = Literal["0.80", "1.0", "1.1"]
# How the file writes a TOSA op's attributes. Every toolchain reads the generic form.
Style = Literal["generic", "dictionary", "clauses"]

_OLD_NAMES = {
    "tosa.div": "tosa.intdiv",
    "tosa.int_div": "tosa.intdiv",
    "tosa.reduce_prod": "tosa.reduce_product",
    "tosa.reluN": "tosa.clamp",
    "tosa.variable.read": "tosa.variable_read",
    "tosa.variable.write": "tosa.variable_write",
}
TODAYS_NAMES = _OLD_NAMES | {
    "return": "func.return",
    "std.return": "func.return",
    "call": "func.call",
    "std.call": "func.call",
    "func": "func.func",
    "builtin.func": "func.func",
    "module": "builtin.module",
    "constant": "arith.constant",
    "assert": "cf.assert",
    "select": "arith.select",
    "std.select": "arith.select",
    "std.assert": "cf.assert",
    "std.constant": "arith.constant",
    "index_cast": "arith.index_cast",
    "std.index_cast": "arith.index_cast",
    "linalg.init_tensor": "tensor.empty",
    "linalg.pad_tensor": "tensor.pad",
    "linalg.tensor_collapse_shape": "tensor.collapse_shape",
    "linalg.tensor_expand_shape": "tensor.expand_shape",
    "unrealized_conversion_cast": "builtin.unrealized_conversion_cast",
}

# The attribute that stood where an operand of another name now does.
OLD_ATTRIBUTES = {"shape": "new_shape"}

# The most operands that an op had before 1.0 turned its attributes into operands.
_OLD_OPERAND_COUNTS = {
    **dict.fromkeys(["reshape", "slice", "tile", "resize", "avg_pool2d", "negate", "rescale"], 1),
    **dict.fromkeys(["matmul", "mul", "pad"], 2),
    **dict.fromkeys(["conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d", "fully_connected"], 3),
}
_ADDED_IN_1_1 = re.compile(
    r"tosa\.(?:dim|argmin|matmul_t|row_gather|\w+_adaptive|\w+_block_scaled|(?!const_shape)\w+_shape)"
)
_OLD_VALUE = re.compile(r"[\s<]*+\{\s*+value\s*+=")
_STAMP = re.compile(r'(?:specification_version|tosa\.fbs_version)"?\s*=\s*"?([0-9]{1,3})\.([0-9]{1,3})')


def is_before_1_0(form: Form) -> bool:
    name = form.name.removeprefix("tosa.")
    if name in ("const", "const_shape"):
        return bool(_OLD_VALUE.match(form.text))
    if name == "transpose":
        return len(form.operand_types) == 2
    return form.written_name in _OLD_NAMES or 0 < len(form.operand_types) <= _OLD_OPERAND_COUNTS.get(name, 0)


def is_after_1_0(form: Form) -> bool:
    if form.name == "tosa.matmul":
        return any(type.dims is not None and len(type.dims) != 3 for type in form.operand_types[:2])
    return bool(_ADDED_IN_1_1.fullmatch(form.name))


def version_of(module: Module) -> Version:
    """The file's target or version attribute; else what its op forms show; else 1.0."""
    stamps = [stamp for attributes in module.attributes for stamp in _STAMP.finditer(attributes.text)]
    if stamps:
        stamp = min(stamps, key=lambda stamp: stamp[0].startswith("tosa.fbs"))
        number = int(stamp[1]), int(stamp[2])
        return "0.80" if number < (1, 0) else "1.0" if number == (1, 0) else "1.1"
    forms = [form for form in module.forms if form.name.startswith("tosa.")]
    if any(map(is_after_1_0, forms)):
        return "1.1"
    return "0.80" if module.old_functions or any(map(is_before_1_0, forms)) else "1.0"


def style_of(module: Module) -> Style:
    """A dictionary of extra attributes may follow in any style, so only attributes that the ops own count."""
    for form in module.forms:
        if form.name.startswith("tosa.") and not form.generic and form.name != "tosa.variable":
            if re.match(r"\s*+\w++[(<]", form.text):
                return "clauses"
            if re.search(r"[{\s](?:values?|axis|perms|stride|new_shape)\s*+=", form.text):
                return "dictionary"
    return "generic"
