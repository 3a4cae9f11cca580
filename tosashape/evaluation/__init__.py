"""Runs a program with NumPy: one module for each family of ops, as in `rules`."""
