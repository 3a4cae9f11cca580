"""The model that a command reads, and the one that it writes."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from tosashape.model import Model, load, read


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the model's file, or - for standard input")


def load_model(args: Namespace) -> Model:
    return read(sys.stdin.buffer, "<stdin>") if args.model == "-" else load(args.model)


def write_model(model: Model, path: str | None) -> None:
    if path in (None, "-"):
        sys.stdout.buffer.writelines(model.chunks())
    elif path is not None:
        model.save(path)
