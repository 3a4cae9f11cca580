"""Which `--padding` is the way out of a conflict over a stride."""

from __future__ import annotations

from collections.abc import Callable

from tosashape.conflict import ShapeConflict
from tosashape.rules.spec import Padding, Spec

_SOURCES: dict[Padding, str] = {
    "symmetric": "if the model is from PyTorch, or from Keras with VALID or ZeroPadding",
    "same": "if the model is from TensorFlow or Keras with SAME",
}


def add_padding_advice(error: ShapeConflict, spec: Spec, works: Callable[[Spec], bool]) -> None:
    """`works` says whether a mode fits the file, and the facts solve under it."""
    strided = [each for each in error.conflicts if any(fact.name.endswith(".stride") for fact in each.core)]
    if not (strided and spec.exact_division):
        return
    modes = [mode for mode in _SOURCES if mode != spec.padding and works(spec._replace(padding=mode))]
    notes = [f"the shapes fit with --padding {mode}, {_SOURCES[mode]}" for mode in modes]
    # Flooring is harmless where no padding shows a cut. One who asked for it may also know better than the file.
    floored = spec._replace(exact_division=False, padding=None)
    if not modes and works(floored if spec.padding == "equal" else spec._replace(padding="equal")):
        notes.append("the shapes fit with --padding as-written, if the model was written by hand")
    strided[0].advice.extend(notes)
