"""What the custom forms of tensor, arith, math, linalg, affine and shapex ops leave implicit.

Each op comes out with the types and the named attributes that its generic form has, so a rule is written once.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from tosashape.ir.dialect import PREDICATES
from tosashape.ir.formats.text.foreign import CustomForm
from tosashape.ir.formats.text.op_parts import OpParts
from tosashape.ir.formats.text.scanner import Mention
from tosashape.ir.program import VALUE_NAME
from tosashape.ir.syntax import BLANK, group_end, without_comments
from tosashape.ir.types import DYNAMIC, UNKNOWN_TYPE, Type, scalar_type

_INDEX, _BOOLEAN = scalar_type("index"), scalar_type("i1")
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
_TESTS = ("arith.cmpi", "arith.cmpf", "math.isnan", "math.isinf", "math.isfinite", "math.isnormal")


def read_custom_form(parts: OpParts) -> None:
    custom, form = CustomForm(parts), parts.form
    custom.read()
    # The last type of an op need not be its result's: `memref.load %m[] : memref<f32>` gives an f32.
    _give(custom, UNKNOWN_TYPE)
    if typing := _typing(custom):
        typing(custom)
    else:
        form.guessed = True
    if attributes := _attributes(custom):
        # They come first, since a dictionary's entry of the same name wins.
        form.text = "{" + ", ".join([f"{name} = {text}" for name, text in attributes.items()]) + "} " + form.text


def _typing(custom: CustomForm) -> Callable[[CustomForm], None] | None:
    form = custom.parts.form
    if form.name.startswith("linalg.") and form.outs:
        return _structured
    typing = _TYPINGS.get(form.name) or (_elementwise if form.name.startswith(("arith.", "math.")) else None)
    return typing if custom.types or typing in (_constant, _affine, _signature) else None


def _attributes(custom: CustomForm) -> dict[str, str]:
    form, text = custom.parts.form, custom.parts.scanner.text
    if form.name in _LISTS:
        lists = [VALUE_NAME.sub(str(DYNAMIC), without_comments(text[slice(*span)])) for _, span in custom.lists]
        return dict(zip(_LISTS[form.name], [each[1:-1] for each in lists] if "shapex" in form.name else lists))
    if form.name.startswith("linalg."):
        return {word: text[slice(*span)] for word, span in custom.lists if word in _NAMED_LISTS}
    if form.name == "arith.constant":
        start = _first_word(form.text).start(1)
        cut = group_end(form.text, start) if form.text.startswith("{", start) else start
        form.text, value = form.text[:cut], form.text[cut:]
        return {"value": value}
    if form.name == "tosa.variable" and custom.types:
        return {"type": str(custom.types[-1][2])}
    if form.name == "arith.cmpi":
        word = _first_word(form.text)[1]
        return {"predicate": str(PREDICATES.index(word)) if word in PREDICATES else word}
    if form.name.startswith("affine."):
        first = _first_word(form.text)
        inline = form.text.startswith("<", first.end())
        return {"map": form.text[first.start(1) : group_end(form.text, first.end())] if inline else first[1]}
    return {}


def _first_word(text: str) -> re.Match[str]:
    match = _FIRST_WORD.match(text)
    assert match
    return match


def _imply(custom: CustomForm, operands: Iterable[int], type: Type) -> None:
    """These operands, where they exist and have no type written, have this one."""
    parts = custom.parts
    for index in operands:
        if index < len(parts.operands) and index not in parts.operand_types:
            parts.operand_types[index] = (parts.uses[index][0], parts.uses[index][0], type)


def _give(custom: CustomForm, type: Type) -> None:
    custom.parts.result_types = [(0, 0, type)] * custom.parts.result_count


def _lead(custom: CustomForm, types: list[Mention], rest: Type | None = _INDEX) -> None:
    """The first operands have these types, and the others `rest`."""
    parts = custom.parts
    parts.operand_types.update(zip(range(len(parts.operands)), types))
    if rest:
        _imply(custom, range(len(parts.operands)), rest)


def _element(custom: CustomForm) -> Type:
    element = custom.types[-1][2].element
    return scalar_type(element) if element.isalnum() else Type("other", (), element)


def _signature(custom: CustomForm) -> None:
    """`: A, B -> C`, or with `to`."""
    parts, types = custom.parts, custom.types
    if custom.arrow is None and types and types[0][2].element.startswith("(") and parts.form.name != _CONVERSION:
        parts.typed(*parts.scanner.aliased_function_type(types[0]))
    else:
        arrow = len(parts.operands) if custom.arrow is None else custom.arrow
        parts.typed(types[:arrow], types[arrow:])


def _source_and_result(custom: CustomForm) -> None:
    _lead(custom, custom.types[:-1])
    custom.parts.result_types = custom.types[-1:]


def _measure(custom: CustomForm) -> None:
    _lead(custom, custom.types)
    _give(custom, _INDEX)


def _extract(custom: CustomForm) -> None:
    _lead(custom, custom.types)
    _give(custom, _element(custom))


def _insert(custom: CustomForm) -> None:
    """The second operand has the result's type."""
    _imply(custom, [1], custom.types[-1][2])
    if len(custom.types) == 1:
        _imply(custom, [0], _element(custom))
    _source_and_result(custom)


def _from_elements(custom: CustomForm) -> None:
    _lead(custom, [], _element(custom))
    custom.parts.result_types = custom.types[-1:]


def _splat(custom: CustomForm) -> None:
    _imply(custom, [0], _element(custom))
    _source_and_result(custom)


def _constant(custom: CustomForm) -> None:
    """`true` and `false` have no type written, nor has an alias."""
    if custom.types:
        custom.parts.result_types = custom.types[-1:]
    elif custom.parts.form.text.split()[-1:] in (["true"], ["false"]):
        _give(custom, _BOOLEAN)


def _affine(custom: CustomForm) -> None:
    _lead(custom, [])
    _give(custom, _INDEX)


def _elementwise(custom: CustomForm) -> None:
    name, types = custom.parts.form.name, custom.types
    first = types[0][2]
    if custom.arrow is not None:
        _signature(custom)
    elif name in _TESTS:
        _lead(custom, types, first)
        _give(custom, _booleans_like(first))
    elif name == "arith.select":
        _imply(custom, [1, 2], types[-1][2])
        _lead(custom, types[:-1], _BOOLEAN)
        custom.parts.result_types = types[-1:]
    elif len(types) == custom.parts.result_count:
        _lead(custom, [], first)
        custom.parts.result_types = types
    else:
        _lead(custom, types, first)
        _give(custom, first)


def _booleans_like(type: Type) -> Type:
    if type.kind != "other":
        return type._replace(element="i1")
    vector = re.fullmatch(r"(vector<(?>[0-9[\]]++x)*+)\w++>", type.element)
    return type._replace(element=f"{vector[1]}i1>") if vector else UNKNOWN_TYPE


def _old_fill(custom: CustomForm) -> None:
    """LLVM 14 wrote `linalg.fill(%value, %out) : f32, tensor<...> -> tensor<...>`."""
    _signature(custom)
    custom.parts.form.outs = range(1, len(custom.parts.operands))


def _structured(custom: CustomForm) -> None:
    """The result types follow an arrow, or else are those of the `outs`."""
    parts = custom.parts
    if parts.result_count:
        implied = [(0, 0, parts.operand_types.get(index, (0, 0, UNKNOWN_TYPE))[2]) for index in parts.form.outs]
        parts.result_types = custom.types[-parts.result_count :] or implied


def _tie_shape(custom: CustomForm) -> None:
    _lead(custom, custom.types, None)
    _give(custom, custom.types[0][2])


def _ranked_dims(custom: CustomForm) -> None:
    """The earliest syntax left the dim type to the shape."""
    if custom.arrow is None:
        _extract(custom)
    else:
        _signature(custom)


_TYPINGS: dict[str, Callable[[CustomForm], None]] = {
    **dict.fromkeys(["tensor.cast", "tensor.bitcast", "tensor.concat", "tensor.reshape"], _signature),
    **dict.fromkeys(["tensor.collapse_shape", "tensor.expand_shape", "tensor.extract_slice"], _source_and_result),
    **dict.fromkeys(["tensor.pad", "tensor.empty", "tensor.generate"], _source_and_result),
    **dict.fromkeys(["tensor.dim", "tensor.rank"], _measure),
    **dict.fromkeys(["tensor.insert", "tensor.insert_slice"], _insert),
    **dict.fromkeys(["affine.apply", "affine.min", "affine.max"], _affine),
    **dict.fromkeys(["shapex.get_ranked_shape", "shapex.make_ranked_shape"], _signature),
    **dict.fromkeys(["shapex.ranked_dim", "shapex.ranked_dims"], _ranked_dims),
    "tensor.extract": _extract,
    "tensor.from_elements": _from_elements,
    "tensor.splat": _splat,
    "arith.constant": _constant,
    "shapex.const_ranked_shape": _constant,
    "func.call": _signature,
    "linalg.fill": _old_fill,
    _CONVERSION: _signature,
    "shapex.tie_shape": _tie_shape,
}
