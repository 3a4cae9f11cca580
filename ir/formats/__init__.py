"""The files that hold a program. Each format reads a module and applies a patch."""
