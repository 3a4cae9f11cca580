"""Keeps the part of a function that lies between some of its values."""
