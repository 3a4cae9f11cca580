"""One module for each kind of question. Each finds its sites, and lists their options. None of them decides."""

# The families of each kind's options, for `--choose`.
KINDS = {
    "slice": ("margins", "length", "fraction", "match"),
    "resize": ("factor", "size", "match"),
    "pool": ("kernel", "cells"),
    "split": ("size", "count", "square", "part"),
    "scale": ("count", "fixed"),
    "pad": ("fixed", "multiple", "total", "match", "fraction"),
    "padding": ("symmetric", "same", "as-written", "ceil"),
    "position": ("length", "fixed"),
    "mask": ("causal", "window"),
    "table": ("cut", "extend", "stretch", "bilinear", "bicubic", "file"),
    "one": ("grows", "stays"),
    "batch": ("axis", "length"),
    "range": ("keep",),
}
