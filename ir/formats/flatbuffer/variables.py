"""Gives initial values to the variables of a .tosa file that have none."""

from __future__ import annotations

import io
from collections.abc import Iterable
from typing import cast

from tosashape.ir.errors import Location, UsageError, shorten
from tosashape.ir.formats.flatbuffer.contents import Graph, data_size, is_variable, name_of_variable, type_of
from tosashape.ir.formats.flatbuffer.file import OutlineSource, read_flatbuffer
from tosashape.ir.formats.flatbuffer.tables import Edit, Record
from tosashape.ir.types import Type


def with_initial_values(source: OutlineSource) -> tuple[Iterable[bytes], dict[str, Type]]:
    """The file with zeros in those variables, and their types by name."""
    bare = _bare_variables(source.outline.graph)
    if not bare:
        return source.file_chunks(), bare
    for name, type in bare.items():
        if not type.is_static:
            fault = f"tosa-translate cannot read the variable '{shorten(name)}', which has no value and no static shape"
            raise UsageError(f"cannot write MLIR: {fault}", Location(source.name))

    def filled(entry: Record) -> Record | Edit:
        is_bare = is_variable(entry) and name_of_variable(entry) in bare
        return Edit(entry, {"data": bytes(data_size(type_of(entry)))}) if is_bare else entry

    def region(old: Record) -> Edit:
        blocks = [Edit(block, {"tensors": list(map(filled, block["tensors"]))}) for block in old["blocks"]]
        return Edit(old, {"blocks": blocks})

    saved = cast(OutlineSource, read_flatbuffer(io.BytesIO(b"".join(source.file_chunks())), source.name))
    root = saved.outline.graph.root
    return saved.chunks_with_root(lambda: Edit(root, {"regions": list(map(region, root["regions"]))})), bare


def _bare_variables(graph: Graph) -> dict[str, Type]:
    """Each block that uses a variable has a tensor for it, and any of those may hold its value."""
    entries = [entry for block in graph.blocks.values() for entry in block["tensors"] if is_variable(entry)]
    valued = {name_of_variable(entry) for entry in entries if (span := graph.data(entry)).stop > span.start}
    return {name: type_of(entry) for entry in entries if (name := name_of_variable(entry)) not in valued}
