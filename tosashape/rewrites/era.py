"""What a file shows of the toolchain that it is for, as far as new ops must match it."""

from __future__ import annotations

import re
from functools import cached_property

from tosashape.ir.dialect import Version, version_of
from tosashape.ir.program import Module

_BRACKET_LIST = re.compile(r"\b(?:new_shape|start|multiples|stride)\s*+=\s*+\[")


class Era:
    def __init__(self, module: Module, assumed: Version) -> None:
        self.module = module
        self.assumed = assumed  # where the file shows no sign

    @cached_property
    def version(self) -> Version:
        return version_of(self.module, default=self.assumed)

    @cached_property
    def has_bracket_lists(self) -> bool:
        """As up to LLVM 15."""
        module = self.module
        return module.old_functions or any(
            form.name.startswith("tosa.") and _BRACKET_LIST.search(form.text) for form in module.forms
        )

    @cached_property
    def has_output_shape(self) -> bool:
        """Whether `tensor.expand_shape` is told its sizes, as from LLVM 19."""
        forms = self.module.forms
        signs = ["output_shape" in form.text for form in forms if form.name == "tensor.expand_shape"]
        return signs[0] if signs else not (self.has_bracket_lists or any(f.written_name == "tosa.div" for f in forms))
