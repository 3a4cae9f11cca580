"""Stamps a model with a version of TOSA, and lists the ops that the version lacks."""

from __future__ import annotations

import re

from tosashape.ir.eras import is_after_1_0, is_before_1_0, version_of
from tosashape.ir.errors import Location, UsageError, shorten
from tosashape.ir.patch import Patch, Stamp
from tosashape.ir.program import Form
from tosashape.model import Model
from tosashape.rules import BUILTIN_RULES
from tosashape.rules.spec import Spec

_VERSIONS = ("1.0", "1.1")
_WITHOUT_RULES = re.compile(r"func\.return|tosa\.(?:yield|cond_if|while_loop|custom|variable(?:_read|_write)?)")


def stamped(model: Model, spec: Spec, keep_places: bool = False) -> Model:
    patch = Patch(model.module)
    if spec.version in _VERSIONS and version_of(model.module) != "0.80":
        patch.stamp = Stamp(spec.version, spec.level.name if spec.level else None)
    return model.patched(patch, keep_places)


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
    if spec not in _VERSIONS:
        raise UsageError(f"the spec is one of {', '.join(_VERSIONS)}, not '{shorten(str(spec))}'")
    module = model.module
    objections = {form: _objection(form, spec) for form in module.forms}
    ops = [*module.ops, *[op for function in module.functions for op in function.body.walk()]]
    return [(module.locate(op), objection) for op in ops if (objection := objections[op.form])]
