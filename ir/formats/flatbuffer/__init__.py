"""Arm's .tosa flatbuffers."""
