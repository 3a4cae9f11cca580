"""The model that a command reads, and the one that it writes."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from tosashape.cli import progress
from tosashape.ir.errors import UsageError
from tosashape.model import Model, load, read


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the model's file, or - for standard input")
    parser.add_argument("--mlir-opt", metavar="PATH", help="the tool for MLIR bytecode; default: one on PATH")


def load_model(args: Namespace) -> Model:
    progress.begin("reading")
    path, mlir_opt = args.model, args.mlir_opt
    model = read(sys.stdin.buffer, "<stdin>", mlir_opt) if path == "-" else load(path, mlir_opt=mlir_opt)
    progress.begin("solving")
    return model


def write_model(model: Model, args: Namespace) -> None:
    progress.begin("writing")
    suffix = ".mlir" if args.generic else model.suffix
    if args.output != "-":
        model.save(args.output, mlir_opt=args.mlir_opt, tosa_translate=args.tosa_translate)
    elif suffix != ".mlir" and sys.stdout.isatty():
        raise UsageError(f"the model is binary, so it is not written to a terminal: add -o OUT{suffix}")
    else:
        sys.stdout.buffer.writelines(model.chunks_as(suffix, args.mlir_opt, args.tosa_translate))
