"""Brings a module to the one graph that `tosa-translate` serialises, or says what a flatbuffer cannot hold.

The tool itself lets much pass: it writes f64 as f32, cuts sizes to 32 bits, and merges tensors of one name.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import prod

from tosashape.ir.attributes import ALIGNMENT_BYTES
from tosashape.ir.constants import storage
from tosashape.ir.eras import is_before_1_0, stamped_version, version_of
from tosashape.ir.errors import Location, UsageError, shorten
from tosashape.ir.formats.text.op_printer import signature
from tosashape.ir.formats.text.splicer import Splicer
from tosashape.ir.limits import MAX_INT32
from tosashape.ir.program import Form, Function, Module, Operation, Value
from tosashape.ir.source import Source
from tosashape.ir.syntax import COMMENT, STRING, compiled, group_end, quote, spliced, unquote
from tosashape.ir.types import Type
from tosashape.ir.variables import declarations, variable_name

_ELEMENTS_OF_1_0 = r"i(?:1|4|8|16|32|48)|b?f16|f32|f8E4M3FN|f8E5M2"
_ELEMENTS_OF_1_1 = r"i64|f8E8M0FNU|f6E2M3FN|f6E3M2FN|f4E2M1FN|!tosa\..*"
_STAND_INS = ("func.return", "arith.constant", "tensor.cast")
# These only move their elements, so signs mean nothing to them.
_SIGN_BLIND = (
    r"tosa\.(?:const|identity|reshape|transpose|slice|concat|tile|reverse|pad|gather|scatter|select|equal"
    r"|yield|cond_if|while_loop|variable\w*|custom)"
)
_RESOURCE = rf"dense_resource\s*+<\s*+([\w$.-]++|{STRING})\s*+>"
_PACKED_BITS = (4, 6)  # a flatbuffer packs such elements, while MLIR gives each a byte
_LISTS = ("kernel", "stride", "dilation", "pad", "out_pad")
_CUSTOM_NAMES = ("operator_name", "domain_name")
_SIGNED_TYPE = rf"{STRING}|{COMMENT}|(?P<quantised>!quant\.\w++)\s*+(?=<)|(?<=[x<= ])u(?=i[0-9]++\b)"
_TOOLS_OWN_NAME = r"(?:layer|TosaInput|TosaOutput)_[0-9]+"


def graph_form(module: Module) -> Source:
    """A module with a target, its variables and one function, whose tensors have their names. Places are kept."""
    function = _only_function(module)
    _check(module, function)
    splicer, terminator = Splicer(module), function.body.ops[-1]
    for op in function.body.walk():
        if op.name == "arith.constant" or (op.name == "tosa.const" and _is_packed(op.form)):
            type, values = op.results[0].type, op.form.attributes["values" if op.name == "tosa.const" else "value"]
            values = _unpacked(module, values, type) if _is_packed(op.form) else values
            splicer.replace((module.place(op), op.end), f'"tosa.const"() {{values = {values}}} : () -> {type}')
        elif op.name == "tosa.variable":
            splicer.replace((op.start, op.end), _declaration(module, op))
        elif op.name == "tensor.cast":
            splicer.replace((module.place(op), op.end), _identity(op.operands[0], op.results[0].type))
    for item in module.top_level:
        start, end = item.span
        if start <= function.start < end:
            splicer.replace((start, function.body.start), _opening(module, function))
            splicer.replace((terminator.start, end), f"{_returning(splicer, function)}\n}}\n}}")
        else:
            splicer.replace(item.span, "")
    return splicer.finish(keep_places=True)


def _is_packed(form: Form) -> bool:
    return any(type.storage_bits in _PACKED_BITS and type.block_size == 1 for type in form.result_types)


def _unpacked(module: Module, values: str, type: Type) -> str:
    """The tool packs a `dense` constant, but copies a resource as it is."""
    resource, count = compiled(_RESOURCE).match(values), prod(type.sizes)
    if resource is None or len(data := module.definitions.literal(values, count) or b"") != count:
        return values
    assert isinstance(data, bytes)
    low_bits = bytes([byte % 2**type.storage_bits for byte in range(256)])  # the others may repeat a sign
    return f'dense<"0x{data.translate(low_bits).hex()}">{values[resource.end() :]}'


def _declaration(module: Module, variable: Operation) -> str:
    """The tool takes no resource for an initial value."""

    def inline(resource: re.Match[str]) -> str:
        blob = b"".join(module.source.filled(module.definitions.resources[unquote(resource[1])])).decode()
        return f'dense<"0x{blob[len("0x") + 2 * ALIGNMENT_BYTES :]}">'

    return compiled(_RESOURCE).sub(inline, module.source.text[variable.start : variable.end])


def with_storage_types(text: str) -> str:
    """A flatbuffer's integers have neither sign nor scale: its ops say all that matters of those. Lines stay."""
    if "!quant." not in text and "ui" not in text:
        return text
    edits, done = [], 0
    for found in compiled(_SIGNED_TYPE).finditer(text):
        if found.start() >= done and found["quantised"]:
            element = text[found.start() : (done := group_end(text, found.end()))]
            edits.append((found.start(), done, _signless(element) + "\n" * element.count("\n")))
        elif found.start() >= done and found[0] == "u":
            edits.append((*found.span(), ""))
    return spliced(text, edits)


def without_initial_values(module: Module, variables: dict[str, Type]) -> Source:
    """On the way back from a flatbuffer, for the variables that were lent a value."""
    splicer = Splicer(module)
    for name, (op, _) in declarations(module).items():
        if name in variables:
            splicer.replace((op.start, op.end), f"tosa.variable @{quote(name)} : {variables[name]}")
    return splicer.finish()


def _signless(element: str) -> str:
    return storage(element).removeprefix("u")


def _cannot_hold(what: str, place: Location) -> UsageError:
    return UsageError(f"a flatbuffer cannot hold {what}", place)


def _only_function(module: Module) -> Function:
    functions = [function for function in module.functions if function.has_body]
    if not functions:
        raise _cannot_hold("a model without a function", Location(module.source.name))
    if len(functions) > 1:
        raise _cannot_hold(f"a second function, @{shorten(functions[1].name)}", module.locate(functions[1]))
    return functions[0]


def _check(module: Module, function: Function) -> None:
    firsts: dict[Form, Operation] = {}
    for op in [*module.ops, *function.body.walk()]:
        firsts.setdefault(op.form, op)
    # An op that has to go anyway says more than the types around it, or than a `tfl.no_value` that it takes.
    for op in sorted(firsts.values(), key=lambda op: not op.operands):
        if what := _objection_to_op(op):
            raise _cannot_hold(what, module.locate(op))
    for op in firsts.values():
        if what := next(_objections_to_contents(module, op), None):
            raise _cannot_hold(what, module.locate(op))
    for value in function.body.arguments:
        if what := _objection_to_type(value.type):
            raise _cannot_hold(what, module.locate(value))


def _objection_to_op(op: Operation) -> str | None:
    name = f"'{shorten(op.form.written_name)}'"
    if not op.name.startswith("tosa.") and op.name not in _STAND_INS:
        return f"{name}, which is no TOSA op"
    if op.name == "tosa.apply_scale":
        return f"{name}, which the specification lacks"
    if op.name.startswith("tosa.") and is_before_1_0(op.form):
        return f"this {name}, which is written as it was before TOSA 1.0"
    return None


def _objections_to_contents(module: Module, op: Operation) -> Iterator[str]:
    form = op.form
    yield from filter(None, map(_objection_to_type, form.operand_types + form.result_types))
    if op.name == "tosa.variable" and "\0" in variable_name(form):
        yield "a NUL in a variable's name"
    if op.name == "tosa.custom" and any("\0" in unquote(form.attributes.entries.get(key, "")) for key in _CUSTOM_NAMES):
        yield "a NUL in a custom op's name"
    if op.name in ("tosa.const", "arith.constant", "tosa.variable"):
        resource = compiled(_RESOURCE).search(module.source.text, op.start, op.end)
        if resource and unquote(resource[1]) not in module.definitions.resources:
            yield "a constant whose data is not in the file"
    for name in _LISTS if "conv" in op.name or "pool" in op.name else ():
        if name in form.attributes and any(abs(entry) > MAX_INT32 for entry in form.attributes.integers(name)):
            yield f"a '{name}' beyond 32 bits"
    if op.name == "tosa.rescale":
        sides = ("input_unsigned", form.operand_types[:1]), ("output_unsigned", form.result_types)
        signed = [type for flag, types in sides if not form.attributes.flag(flag) for type in types]
    else:
        is_blind = op.name in _STAND_INS or compiled(_SIGN_BLIND).fullmatch(op.name)
        signed = [] if is_blind else [*form.operand_types, *form.result_types]
    if any(storage(type.element).startswith("ui") for type in signed):
        yield f"unsigned elements that this '{shorten(op.name)}' would take for signed ones"


def _objection_to_type(type: Type) -> str | None:
    if type.kind == "shape":
        return None
    if type.kind != "tensor":
        return f"a value of type {shorten(str(type))}"
    if not compiled(f"{_ELEMENTS_OF_1_0}|{_ELEMENTS_OF_1_1}").fullmatch(_signless(type.element)):
        return f"elements of type {shorten(type.element)}" + "; infer --narrow writes f32" * (type.element == "f64")
    return "a dim beyond 32 bits" if any(size > MAX_INT32 for size in type.sizes) else None


def _version(module: Module) -> str:
    """Without a target, the tool would stamp every file as a draft of 1.1."""
    types = {type for form in module.forms for type in form.operand_types + form.result_types}
    has_new_types = any(compiled(_ELEMENTS_OF_1_1).fullmatch(type.element) for type in types)
    is_new = version_of(module) == "1.1" or (has_new_types and stamped_version(module) is None)
    return "1.1.draft" if is_new else "1.0"


def _opening(module: Module, function: Function) -> str:
    """All before the function's first op."""
    arguments, taken = function.body.arguments, set[str]()
    inputs = _named([value.type for value in arguments], function.input_names, "TosaInput", taken)
    outputs = _named(function.result_types, function.result_names, "TosaOutput", taken)
    target = f'specification_version = "{_version(module)}", level = none, profiles = [], extensions = []'
    lines = [f"module attributes {{tosa.target_env = #tosa.target_env<{target}>}} {{"]
    lines += [_declaration(module, op) for op in module.ops]
    declared = ", ".join([f"{value.name}: {text}" for value, text in zip(arguments, inputs)])
    return "\n".join([*lines, f"func.func @main({declared}) -> ({', '.join(outputs)}) {{"])


def _named(types: Sequence[Type], names: Sequence[str | None], stem: str, taken: set[str]) -> list[str]:
    """A name that another tensor has, or may get from the tool, is lengthened. The tool ends a name at a NUL."""
    texts = []
    for index, (type, given) in enumerate(zip(types, names)):
        name = given.replace("\0", "_") if given else f"{stem}_{index}"
        while name in taken or (name != f"{stem}_{index}" and re.fullmatch(_TOOLS_OWN_NAME, name)):
            name += "_"
        taken.add(name)
        texts.append(f"{type} {{tosa.tensor_name = {quote(name)}}}")
    return texts


def _identity(value: Value, type: Type) -> str:
    return f'"tosa.identity"({value.name}) : ({value.type}) -> {type}'


def _returning(splicer: Splicer, function: Function) -> str:
    """Each output needs a tensor of its own, to carry its name."""
    lines, names, named = [], [], set(function.body.arguments)
    for value, type in zip(function.results, function.result_types):
        if value in named or value.type != type:
            names.append(splicer.new_name("output"))
            lines.append(f"{names[-1]} = {_identity(value, type)}")
        else:
            names.append(value.name)
        named.add(value)
    return "\n".join([*lines, f'"func.return"({", ".join(names)}) {signature(function.result_types, [])}'])
