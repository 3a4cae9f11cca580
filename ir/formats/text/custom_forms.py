"""What the custom forms of tensor, arith, index, math, linalg, affine and shapex ops leave implicit.

Each op comes out with the types and the named attributes that its generic form has, so a rule is written once.
"""

from __future__ import annotations

import re

from tosashape.ir.dialect import INDEX_OPS, PREDICATES, QUANT_CASTS
from tosashape.ir.formats.text.foreign import CustomForm
from tosashape.ir.formats.text.op_parts import OpParts
from tosashape.ir.formats.text.scanner import Mention
from tosashape.ir.program import VALUE_NAME
from tosashape.ir.syntax import BLANK, group_end, without_comments
from tosashape.ir.types import DYNAMIC, UNKNOWN_TYPE, Type, scalar_type

_RANKED_DIMS = ("shapex.ranked_dim", "shapex.ranked_dims")
_CONVERSION = "builtin.unrealized_conversion_cast"
_SLICE = ("static_offsets", "static_sizes", "static_strides")
_LISTS = {
    "tensor.extract_slice": _SLICE,
    "tensor.insert_slice": _SLICE,
    "tensor.collapse_shape": ("reassociation",),
    "tensor.expand_shape": ("reassociation", "static_output_shape"),
    "tensor.pad": ("static_low", "static_high"),
    "shapex.ranked_dim": ("index",),
}
_NAMED_LISTS = ("indexing_maps", "permutation", "dimensions")
_FIRST_WORD = re.compile(rf'{BLANK}"?(#?[\w$.]*+)')
_UNSTATED: Mention = (0, 0, UNKNOWN_TYPE)

# These write all their types, as in `: A, B -> C` or `: A to B`.
_WITH_SIGNATURE = (
    *("func.call", "tensor.cast", "tensor.bitcast", "tensor.concat", "tensor.reshape", _CONVERSION),
    *("shapex.get_ranked_shape", "shapex.make_ranked_shape", "index.casts", "index.castu", *QUANT_CASTS),
)
# The types of the other ops' operands and results. A `T` is the next one that is written, and the rest are implied:
# the `first` or `last` written type, the last one's `element`, or `booleans` in the first one's shape. A `*` repeats.
_GRAMMARS_BY_NAMES = {
    "tensor.collapse_shape tensor.expand_shape tensor.extract_slice tensor.pad": "T index* -> T",
    "tensor.empty tensor.generate": "index* -> T",
    "tensor.dim tensor.rank": "T index* -> index",
    "tensor.extract": "T index* -> element",
    "tensor.insert": "element last index* -> T",
    "tensor.insert_slice": "T last index* -> T",
    "tensor.from_elements": "element* -> T",
    "tensor.splat": "element index* -> T",
    "affine.apply affine.min affine.max index.sizeof": "index* -> index",
    "index.cmp index.bool.constant": "index* -> i1",
    "arith.constant shapex.const_ranked_shape": "-> T",
    "arith.cmpi arith.cmpf math.isnan math.isinf math.isfinite math.isnormal": "T first* -> booleans",
    "arith.select": "i1 last last -> T | T last last -> T",
    "cf.assert": "i1 ->",
    "shapex.tie_shape": "T T -> first",
}
_GRAMMARS = dict.fromkeys(INDEX_OPS, "index* -> index")
_GRAMMARS |= {name: text for names, text in _GRAMMARS_BY_NAMES.items() for name in names.split()}
_ELEMENTWISE = "first* -> T | first* -> T T | T first* -> first first | T T -> first"


def read_custom_form(parts: OpParts) -> None:
    custom, form = CustomForm(parts), parts.form
    custom.read()
    if not _find_types(custom):
        # The last type need not be the result's: `memref.load %m[] : memref<f32>` gives an f32.
        form.guessed, parts.result_types = True, [_UNSTATED] * parts.result_count
    if attributes := _attributes(custom):
        # They come first, since a dictionary's entry of the same name wins.
        form.text = "{" + ", ".join([f"{name} = {text}" for name, text in attributes.items()]) + "} " + form.text


def _find_types(custom: CustomForm) -> bool:
    """Whether we know the op's grammar."""
    parts, name = custom.parts, custom.parts.form.name
    is_elementwise = name.startswith(("arith.", "math."))
    if name == "arith.constant" and custom.arrow is not None:
        return False  # up to LLVM 14, `constant @f : () -> T` gave a function
    if name.startswith("linalg.") and parts.form.outs:
        _structured(custom)
    elif name == "linalg.fill":  # LLVM 14 wrote `linalg.fill(%value, %out) : f32, tensor<...> -> tensor<...>`
        _signature(custom)
        parts.form.outs = range(1, len(parts.operands))
    elif name in _WITH_SIGNATURE or (custom.arrow is not None and (is_elementwise or name in _RANKED_DIMS)):
        _signature(custom)
    elif name in _RANKED_DIMS:  # the earliest syntax left the dim type to the shape
        return _written_types(custom, "T ->" + " element" * parts.result_count)
    else:
        grammars = _GRAMMARS.get(name, _ELEMENTWISE if is_elementwise else None)
        return grammars is not None and any(_written_types(custom, each) for each in grammars.split("|"))
    return True


def _attributes(custom: CustomForm) -> dict[str, str]:
    form, text = custom.parts.form, custom.parts.scanner.text
    if form.name in _LISTS:
        lists = [VALUE_NAME.sub(str(DYNAMIC), without_comments(text[slice(*span)])) for _, span in custom.lists]
        return dict(zip(_LISTS[form.name], [each[1:-1] for each in lists] if "shapex" in form.name else lists))
    if form.name.startswith("linalg."):
        return {word: text[slice(*span)] for word, span in custom.lists if word in _NAMED_LISTS}
    if INDEX_OPS.get(form.name, form.name) == "arith.constant":
        start = _first_word(form.text).start(1)
        cut = group_end(form.text, start) if form.text.startswith("{", start) else start
        form.text, value = form.text[:cut], form.text[cut:]
        return {"value": value}
    if form.name == "tosa.variable" and custom.types:
        return {"type": str(custom.types[-1][2])}
    if form.name == "arith.cmpi":
        word = _first_word(form.text)[1]
        return {"predicate": str(PREDICATES.index(word)) if word in PREDICATES else word}
    if form.name == "index.cmp":
        return {"pred": f"#index<cmp_predicate {_first_word(form.text)[1]}>"}
    if form.name.startswith("affine."):
        first = _first_word(form.text)
        inline = form.text.startswith("<", first.end())
        return {"map": form.text[first.start(1) : group_end(form.text, first.end())] if inline else first[1]}
    return {}


def _first_word(text: str) -> re.Match[str]:
    match = _FIRST_WORD.match(text)
    assert match
    return match


def _written_types(custom: CustomForm, grammar: str) -> bool:
    """Type the op by one of its grammars, if that has places for just its types and results."""
    parts, types = custom.parts, custom.types
    operands, results = (side.split() for side in grammar.split("->"))
    if grammar.count("T") != len(types) or parts.result_count not in (0, len(results)):
        return False
    if operands and operands[-1].endswith("*"):
        operands[-1:] = [operands[-1][:-1]] * (len(parts.operands) - len(operands) + 1)
    if len(operands) != len(parts.operands):
        return False
    written, place = iter(types), parts.uses[0][0] if parts.uses else 0
    mentions = [next(written) if role == "T" else (place, place, _implied(role, types)) for role in operands + results]
    parts.typed(mentions[: len(operands)], mentions[len(operands) :])
    return True


def _implied(role: str, types: list[Mention]) -> Type:
    match role:
        case "first":
            return types[0][2]
        case "last":
            return types[-1][2]
        case "element":
            element = types[-1][2].element
            return scalar_type(element) if element.isalnum() else Type("other", (), element)
        case "booleans":
            return UNKNOWN_TYPE if types[0][2].kind == "other" else types[0][2]._replace(element="i1")
    return scalar_type(role)


def _signature(custom: CustomForm) -> None:
    parts, types = custom.parts, custom.types
    if custom.arrow is None and types and types[0][2].element.startswith("(") and parts.form.name != _CONVERSION:
        parts.typed(*parts.scanner.aliased_function_type(types[0]))
    else:
        arrow = len(parts.operands) if custom.arrow is None else custom.arrow
        parts.typed(types[:arrow], types[arrow:])


def _structured(custom: CustomForm) -> None:
    """The result types follow an arrow, or else are those of the `outs`."""
    parts = custom.parts
    if parts.result_count:
        implied = [(0, 0, parts.operand_types.get(index, _UNSTATED)[2]) for index in parts.form.outs]
        parts.result_types = custom.types[-parts.result_count :] or implied
