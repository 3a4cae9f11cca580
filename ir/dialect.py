"""The names of ops: today's for those of each era, and the groups that several parts of the program treat alike."""

from __future__ import annotations

import re

from tosashape.ir.program import Form, Module, Operation
from tosashape.ir.syntax import compiled

OLD_NAMES = {
    "tosa.div": "tosa.intdiv",
    "tosa.int_div": "tosa.intdiv",
    "tosa.reduce_prod": "tosa.reduce_product",
    "tosa.reluN": "tosa.clamp",
    "tosa.variable.read": "tosa.variable_read",
    "tosa.variable.write": "tosa.variable_write",
}
_ONCE_IN_STD = ("func.return", "func.call", "cf.assert", "arith.constant", "arith.select", "arith.index_cast")
TODAYS_NAMES = OLD_NAMES | {
    **{prefix + name.partition(".")[2]: name for name in _ONCE_IN_STD for prefix in ("", "std.")},
    "call_indirect": "func.call_indirect",
    "func": "func.func",
    "builtin.func": "func.func",
    **{f"util.{name}": f"func.{name}" for name in ("func", "call", "return")},
    **{f"ml_program.{name}": f"func.{name}" for name in ("func", "return")},
    "module": "builtin.module",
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
# The `tosa.custom` that MediaPipe's models hold. It is named as a user's rule would name it.
MEDIAPIPE_CONVOLUTION = "tosa.custom:Convolution2DTransposeBias"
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

_TIED = r"(?>[^\n-]++|-(?!>))*+->[^\n%{]*+%"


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


def operator_name(form: Form) -> str:
    """An op's name, with its operator's after it if it is a `tosa.custom`."""
    return f"{form.name}:{form.attributes.string('operator_name')}" if form.name == "tosa.custom" else form.name


def has_tflite_ops(module: Module) -> bool:
    named = module.forms_by_name
    customs = map(operator_name, named.get("tosa.custom", []))
    return any(name.startswith("tfl.") for name in named) or MEDIAPIPE_CONVOLUTION in customs


def has_place_for_attributes(op: Operation) -> bool:
    """Whether we know where its form writes discardable attributes."""
    if op.form.generic or op.name.startswith("tosa."):
        return True
    return not op.regions and bool(re.match(r"arith\.|func\.|tensor\.(?!pad|generate)|linalg\.generic$", op.name))


def values_attribute(form: Form) -> str:
    """Of a constant. Before 1.0, TOSA's `values` was `value`, as that of arith is."""
    is_old = "values" not in form.attributes and "value" in form.attributes
    return "value" if is_old or not form.name.startswith("tosa.") else "values"
