"""Writes a solution's types and constants into its model."""
