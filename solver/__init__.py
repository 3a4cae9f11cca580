"""The dataflow graph, propagation, Z3, conflicts and queries."""
