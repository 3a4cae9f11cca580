"""The job file of Arm's `infer_shapes`: a model's path, and its inputs' shapes by name."""

from __future__ import annotations

import json
import os
from typing import BinaryIO

from tosashape.ir.errors import Location, ReadError, shorten
from tosashape.ir.formats.detection import wrong_kind
from tosashape.ir.program import Module

_SPELLING = '{"tosa_file": "model.tosa", "shapes": {"input": [1, 224, 224, 3]}}'


def by_position(module: Module, shapes: dict[str, list[int | None]]) -> dict[str, list[int | None]]:
    """A job's keys are always names, even those that look like positions."""
    main = [function for function in module.functions if function.name == "main"]
    positions = {name: f"arg{at}" for function in main[:1] for at, name in enumerate(function.input_names)}
    return {positions.get(key, key): shape for key, shape in shapes.items()}


def read_job(file: BinaryIO, name: str) -> tuple[str, dict[str, list[int | None]]]:
    try:
        with file:
            job = json.load(file)
    except json.JSONDecodeError as error:
        raise ReadError(f"this is not valid JSON: {error.msg}", Location(name, error.lineno, error.colno)) from None
    except (ValueError, RecursionError) as error:
        raise ReadError(f"this is not valid JSON: {shorten(str(error), 100)}", Location(name)) from None
    if "regions" in job:
        raise wrong_kind("a flatbuffer in JSON; 'flatc -b tosa.fbs FILE' makes a .tosa file of it", name)
    path, shapes = job.get("tosa_file"), job.get("shapes", {})
    if not (isinstance(path, str) and path.isprintable() and isinstance(shapes, dict)):
        raise wrong_kind(f"JSON, but no job such as {_SPELLING}", name)
    for key, shape in shapes.items():
        if not isinstance(shape, list) or not all(type(size) is int for size in shape):
            raise ReadError(f"the shape of '{shorten(key)}' must be a list of integers", Location(name))
    # Arm's tool looks in the working directory, so that comes first.
    if not os.path.exists(path):
        path = os.path.join(os.path.dirname(name), path)
    return path, {key: [None if size == -1 else size for size in shape] for key, shape in shapes.items()}
