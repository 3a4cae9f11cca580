"""`--to` and `--from`, which every command has."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from tosashape.model import Model

# The keywords of `solve` that say how the ops before a new input are read.
_READING = ("function", "rules", "spec", "padding", "floor_division", "equalize_ranks", "forget", "budget")


def add_cut(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("cutting, which comes first: all else is about the part that is kept").add_argument
    add("--to", action="append", default=[], metavar="VALUE,...", help="end the model at these values")
    add("--from", dest="from_", action="append", default=[], metavar="VALUE,...", help="make these values inputs")


def cut_as_asked(model: Model, args: Namespace) -> Model:
    if not (args.to or args.from_):
        return model
    from tosashape.cutting.cut import cut

    return cut(model, args.to, args.from_, **{name: getattr(args, name) for name in _READING if name in args})
