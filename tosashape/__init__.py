"""A constraint-based shape solver for TOSA programs.

The names that users call are those of `public`. They load on first use, so that the command line can switch the cycle
collector off before it imports anything.
"""

__version__ = "0.3.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tosashape.public import *  # noqa: F403
else:

    def __dir__() -> list[str]:
        import tosashape.public as public

        for name in ("__all__", *public.__all__):
            globals().setdefault(name, getattr(public, name))
        return list(globals())

    def __getattr__(name: str) -> object:
        if name not in __dir__():
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return globals()[name]
