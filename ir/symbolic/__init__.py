"""Symbolic integer arithmetic: dims, conditions, their parser and their printer."""
