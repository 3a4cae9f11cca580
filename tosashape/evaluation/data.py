"""The cases in a data file: inputs for a function, and perhaps the outputs that they should give."""

from __future__ import annotations

import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from tokenize import TokenError
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tosashape.evaluation.elements import Array, widened
from tosashape.evaluation.ports import arguments_of, numbers_of, port_keys, port_labels
from tosashape.ir.errors import Location, ReadError, UsageError, shorten
from tosashape.ir.program import Function, Module
from tosashape.ir.weights import CHUNK

Data: TypeAlias = str | os.PathLike[str] | Mapping[str, ArrayLike]
_NUMBERED = re.compile(r"(?:in|out)[0-9]+")
_MAGIC = (b"PK", b"\x93NUMPY")


class Case(NamedTuple):
    name: str  # the prefix of its keys, without the dot; empty if they have none
    inputs: list[Array]  # in the order of the arguments and of their element types, shaped as they were saved
    outputs: list[Array] | None  # as they were saved

    def key(self, port: str) -> str:
        return f"{self.name}.{port}" if self.name else port


def cases_of(data: Data, module: Module, function: Function) -> list[Case]:
    """In the order of the file. Raises `ReadError`, `UsageError`, or `OSError` if the file cannot be opened."""
    arrays = dict(data) if isinstance(data, Mapping) else _load(os.fspath(data))
    ports = port_keys(module, function, "input") | port_keys(module, function, "result")
    count = len(function.body.arguments)
    if count and list(arrays) == [f"arr_{index}" for index in range(count)]:  # saved without names
        arrays = {f"in{index}": array for index, array in enumerate(arrays.values())}
    try:
        return [_case(*each, module, function) for each in (_groups(arrays, ports) or {"": {}}).items()]
    except UsageError as error:
        raise UsageError(error.message, None if isinstance(data, Mapping) else Location(os.fspath(data))) from None


def _load(path: str) -> dict[str, ArrayLike]:
    with open(path, "rb") as file:
        if not file.peek(8).startswith(_MAGIC):
            raise ReadError("this is not a file from numpy.savez or numpy.save", Location(path))
        try:
            loaded = np.load(file, allow_pickle=False)
            return {"arr_0": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except (ValueError, EOFError, MemoryError, RuntimeError, TokenError, zipfile.BadZipFile, zlib.error) as error:
            pickled = "it holds pickled objects, which are never loaded: save plain arrays, as savez(path, in0=x)"
            reason = pickled if "allow_pickle" in str(error) else shorten(str(error), 200)
            raise ReadError(f"cannot read the data: {reason}", Location(path)) from None


def _groups(arrays: Mapping[str, ArrayLike], ports: Mapping[str, int]) -> dict[str, dict[str, ArrayLike]]:
    """By the name of their case. Only a key without a prefix is left out: with one, it may be a misspelt case."""
    splits = {key: _splits(str(key)) for key in arrays}
    known = {key: next((each for each in splits[key] if each[1] in ports), splits[key][-1]) for key in arrays}
    names = {name for name, port in known.values() if port in ports or _NUMBERED.fullmatch(port)}
    groups: dict[str, dict[str, ArrayLike]] = {}
    for key, array in arrays.items():
        name, port = next((each for each in [known[key], *reversed(splits[key])] if each[0] in names), known[key])
        if name or name in names or not names:
            groups.setdefault(name, {})[port] = array
    return groups


def _splits(key: str) -> list[tuple[str, str]]:
    """Each way to read it as a case's name and a port's. Both may hold dots."""
    return [("", key), *[(key[: dot.start()], key[dot.end() :]) for dot in re.finditer(r"\.", key)]]


def _among(arrays: Mapping[str, ArrayLike], keys: Mapping[str, int], prefix: str) -> dict[str, ArrayLike]:
    """`out0` goes before another name of that result, as `run --all` saves both."""
    numbered = {key: f"{prefix}{keys[key]}" for key in arrays if key in keys}
    return {key: arrays[key] for key, twin in numbered.items() if key == twin or twin not in arrays}


def _case(name: str, arrays: Mapping[str, ArrayLike], module: Module, function: Function) -> Case:
    input_keys, output_keys = (port_keys(module, function, kind) for kind in ("input", "result"))
    inputs = _among(arrays, input_keys, "in")
    outputs = _among({key: array for key, array in arrays.items() if key not in input_keys}, output_keys, "out")
    unused = arrays.keys() - input_keys.keys() - output_keys.keys()
    takes, gives = port_labels(function, "input"), port_labels(function, "result")
    where = f"the case '{shorten(name)}'" if name else "the data"
    # An unused array in a case without outputs may be an output under a wrong name, which would go unchecked.
    if (
        sorted(map(input_keys.__getitem__, inputs)) != list(range(len(takes)))
        or sorted(map(output_keys.__getitem__, outputs)) not in ([], list(range(len(gives))))
        or any(not outputs or _NUMBERED.fullmatch(key) for key in unused)
    ):
        found, needed, optional = (shorten(", ".join(each), 300) or "no arrays" for each in (arrays, takes, gives))
        raise UsageError(f"{where} has {found}, but the model wants {needed} and, to compare its results, {optional}")
    try:
        ordered = [outputs[key] for key in sorted(outputs, key=output_keys.__getitem__)]
        wanted = [numbers_of(*each) for each in zip(ordered, [value.type for value in function.results], gives)]
        return Case(name, arguments_of(module, function, (), inputs), wanted or None)
    except UsageError as error:
        raise UsageError(f"in {where}, {error.message}" if name else error.message) from None


def npz_chunks(arrays: Mapping[str, Array]) -> Iterator[bytes]:
    """As `numpy.savez` writes them, but under any key. It cannot read bf16 or fp8 back, so those become float32."""
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w") as archive:
            for key, array in arrays.items():
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    np.save(member, array if array.dtype.type.__module__ == "numpy" else widened(array))
        file.seek(0)
        while chunk := file.read(CHUNK):
            yield chunk
