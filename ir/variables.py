"""The names and shapes that `tosa.variable` ops declare."""

from __future__ import annotations

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import ReadError
from tosashape.ir.program import Form, Module, Operation
from tosashape.ir.types import DeclaredDims


def variable_name(form: Form) -> str:
    name = form.attributes.symbol("sym_name" if "sym_name" in form.attributes else "name")
    if name is None:
        raise BadAttribute("the variable's name is missing")
    return name


def variable_dims(form: Form) -> DeclaredDims | None:
    """From 1.0 the generic form holds the shape apart from the type; every other form has a tensor type."""
    attributes = form.attributes
    if "var_shape" in attributes:
        sizes = attributes.elements("var_shape", attributes.element_count("var_shape"), bits=64) or ()
        return tuple([None if size < 0 else size for size in sizes])
    return attributes.type("type").dims


def declarations(module: Module) -> dict[str, tuple[Operation, DeclaredDims | None]]:
    """They stand in the module from LLVM 22, and inside a function before."""
    found = {}
    for op in [*module.ops, *[op for function in module.functions for op in function.body.walk()]]:
        if op.name == "tosa.variable":
            try:
                found[variable_name(op.form)] = op, variable_dims(op.form)
            except BadAttribute as error:
                raise ReadError(f"'tosa.variable': {error}", module.locate(op)) from None
    return found
