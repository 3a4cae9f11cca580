"""Every change to a program: write-back, the rewrites that use a solution's shapes, and the utilities behind them.

The names that users call are those of `public`. They load on first use, since a plain `infer` needs none of them.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tosashape.rewrites.public import *  # noqa: F403


def __getattr__(name: str) -> object:
    # `from tosashape.rewrites import table` asks here before it looks for a module.
    if find_spec(f"{__name__}.{name}") is None:
        from tosashape.rewrites import public

        if name == "__all__" or name in public.__all__:
            return getattr(public, name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
