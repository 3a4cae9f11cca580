"""The functions that a rewrite covers, each with an answer that holds in all its runs."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from tosashape.rewrites.writeback.signatures import with_callees
from tosashape.solver.facts import Contradiction
from tosashape.solver.result import Result


def covered(entries: Sequence[Result], covers: str) -> list[Result]:
    """A callee is solved from what its call sites agree on, if they are all known, and otherwise from its own types."""
    module = entries[0].module
    if covers == "solved" or len(module.functions) == 1:
        return list(entries)
    from networkx import bfs_layers

    from tosashape.solver.graph import call_graph

    found = {each.function: each for each in with_callees(entries)}
    reached = [module.functions] if covers == "all" else list(bfs_layers(call_graph(module), list(found)))
    for function in [each for layer in reached for each in layer if each.has_body and each not in found]:
        with suppress(Contradiction):  # no valid run of what was solved reaches it
            found[function] = entries[0].of_callee(function, [])
    return list(found.values())
