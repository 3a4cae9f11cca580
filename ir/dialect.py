"""What each era of the dialect wrote differently, and which era a file is from."""

from __future__ import annotations

import re
from typing import Literal

from tosashape.ir.program import Form, Module, Operation
from tosashape.ir.syntax import compiled, without_comments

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
    "call_indirect": "func.call_indirect",
    "func": "func.func",
    "builtin.func": "func.func",
    **{f"util.{name}": f"func.{name}" for name in ("func", "call", "return")},
    **{f"ml_program.{name}": f"func.{name}" for name in ("func", "return")},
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

# The cases of `arith.cmpi`, in the order of their numbers.
PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")

SCF_OPS = ("scf.if", "scf.for", "scf.while")
BRANCHES = ("tosa.cond_if", "scf.if")
WITH_REGIONS = ("tosa.cond_if", "tosa.while_loop", *SCF_OPS)  # the ops whose regions are read
QUANT_CASTS = ("quant.qcast", "quant.dcast", "quant.scast")
# These pass their first operand's numbers on, in another layout or type.
MOVES = ("tosa.reshape", "tosa.transpose", "tosa.identity", "tosa.cast", "tensor.cast")
ANNOTATED_INPUTS = "tosashape.inputs"

# The op of `arith` that computes what each op of `index` does.
INDEX_OPS = {
    **{f"index.{name}": f"arith.{name}i" for name in ("add", "sub", "mul", "shl", "and", "or", "xor", "cmp")},
    **{
        f"index.{name}{sign}": f"arith.{name}{sign}i"
        for name in ("div", "ceildiv", "rem", "max", "min", "shr")
        for sign in "su"
    },
    "index.floordivs": "arith.floordivsi",
    "index.casts": "arith.index_cast",
    "index.castu": "arith.index_castui",
    "index.constant": "arith.constant",
    "index.bool.constant": "arith.constant",
}

# The most operands that an op had before 1.0 turned its attributes into operands.
_OLD_OPERAND_COUNTS = {
    **dict.fromkeys(["reshape", "slice", "tile", "resize", "avg_pool2d", "negate", "rescale"], 1),
    **dict.fromkeys(["matmul", "mul", "pad"], 2),
    **dict.fromkeys(["conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d", "fully_connected"], 3),
}
_ADDED_IN_1_1 = ("tosa.dim", "tosa.argmin", "tosa.matmul_t", "tosa.row_gather")
_ENDINGS_OF_1_1 = ("_adaptive", "_block_scaled", "_shape")
_WITH_AXIS = ("argmax", "concat", "reverse", "reduce_")
_TIED = r"(?>[^\n-]++|-(?!>))*+->[^\n%{]*+%"
_STAMP = r'(?:specification_version|tosa\.fbs_version)"?\s*=\s*"?([0-9]{1,3})\.([0-9]{1,3})'


def todays_name(head: re.Match[str]) -> str:
    """Of the op whose name this is. IREE may tie a result to an operand, as in `-> %0`: that is no plain function."""
    written = head[1] or head[2]
    is_tied = written in ("util.func", "util.call") and compiled(_TIED).match(head.string, head.end())
    return written if is_tied else TODAYS_NAMES.get(written, written)


def rule_name(form: Form) -> str:
    """Forms whose result size an attribute set have rules of their own. On a later form it means nothing."""
    match form.name:
        case "tosa.transpose_conv2d" if len(form.operand_types) == 3 and "out_shape" in form.attributes:
            return "tosa.sized_transpose_conv2d"
        case "tosa.resize" if len(form.operand_types) == 1 and "scale" not in form.attributes:
            return "tosa.sized_resize" if "output_size" in form.attributes else form.name
    return form.name


def is_before_1_0(form: Form) -> bool:
    name, count, attributes = form.written_name.removeprefix("tosa."), len(form.operand_types), form.attributes
    match name:
        case "const" | "const_shape":
            plainly_new = form.text.startswith((" {values ", "<{values "))  # which saves reading each constant
            return not plainly_new and "value" in attributes and "values" not in attributes
        case "transpose":
            return count == 2
        case "clamp":
            return ("max_fp" in attributes or "max_int" in attributes) and "max_val" not in attributes
        case "max_pool2d":
            is_entry = compiled(r'kernel"?\s*+=\s*+\[').search(form.text)  # today's clause has brackets too
            return bool(is_entry) and attributes.entries.get("kernel", "").startswith("[")
    if "i64" in form.text and name.startswith(_WITH_AXIS) and attributes.entries.get("axis", "").endswith("i64"):
        return True
    return form.written_name in _OLD_NAMES or 0 < count <= _OLD_OPERAND_COUNTS.get(name, 0)


def has_forms_before_1_0(module: Module) -> bool:
    return module.old_functions or any(form.name.startswith("tosa.") and is_before_1_0(form) for form in module.forms)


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
    forms = [form for form in module.forms if form.name.startswith("tosa.")]
    if any(map(is_after_1_0, forms)):
        return "1.1"
    if has_forms_before_1_0(module):
        return "0.80"
    changed = {"const", "const_shape", "transpose", "clamp", "intdiv", "reduce_product", *_OLD_OPERAND_COUNTS}
    return "1.0" if any(form.name.removeprefix("tosa.") in changed for form in forms) else default


def shows(module: Module, pattern: str) -> bool:
    """Whether the attributes of some TOSA op are written so."""
    search = re.compile(pattern).search
    return any(form.name.startswith("tosa.") and search(form.text) for form in module.forms)


def has_tflite_ops(module: Module) -> bool:
    return any(form.name.startswith("tfl.") for form in module.forms)


def has_bracket_lists(module: Module) -> bool:
    """As up to LLVM 15."""
    return module.old_functions or shows(module, r"\b(?:new_shape|start|multiples|stride)\s*=\s*\[")


def has_output_shape(module: Module) -> bool:
    """Whether `tensor.expand_shape` is told its sizes, as from LLVM 19."""
    for form in module.forms:
        if form.name == "tensor.expand_shape":
            return "output_shape" in form.text
    return not (has_bracket_lists(module) or any(form.written_name == "tosa.div" for form in module.forms))


def has_place_for_attributes(op: Operation) -> bool:
    """Whether we know where its form writes discardable attributes."""
    if op.form.generic or op.name.startswith("tosa."):
        return True
    return not op.regions and bool(re.match(r"arith\.|func\.|tensor\.(?!pad|generate)|linalg\.generic$", op.name))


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
