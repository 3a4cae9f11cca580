"""Keeps the part of a function that lies between some of its values."""

from tosashape.cutting.advice import cut_before
from tosashape.cutting.cut import cut, cut_with_types

__all__ = ["cut", "cut_before", "cut_with_types"]
