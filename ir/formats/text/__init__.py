"""MLIR text."""
