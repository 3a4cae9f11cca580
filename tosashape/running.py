"""`run`: from a model and its inputs to its outputs. NumPy is loaded when it is called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tosashape.model import Model

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def run(
    model: Model,
    inputs: Sequence[ArrayLike] | Mapping[str, ArrayLike] = (),
    *,
    function: str | None = None,
    spec: str | None = None,
    padding: str | None = None,
    equalize_ranks: bool = False,
    forget: bool = False,
) -> list[NDArray[Any]]:
    """As `Model.run`, with these options of `solve`. The inputs come in a list, or by name in a dict."""
    from tosashape.evaluation import running

    if not isinstance(model, Model) or not isinstance(inputs, list | tuple | Mapping):
        raise TypeError("run takes a Model, and its inputs in a list or a dict, as in run(model, [x])")
    listed, named = ((), inputs) if isinstance(inputs, Mapping) else (inputs, {})
    return running.run(
        model,
        listed,
        named,
        function=function,
        spec=spec,
        padding=padding,
        equalize_ranks=equalize_ranks,
        forget=forget,
    )
