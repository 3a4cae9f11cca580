"""Fuzzes the parsers of facts and expressions with atheris, from the seeds below.

    python tests/fuzz/fuzz_facts.py -max_total_time=1200 -timeout=10 -max_len=400

A fact must be understood, or refused with a short `tosashape.Error`. What was understood must print as text that reads
back, and an expression must have the value that Python gives it.
"""

import contextlib
import re
import sys
import tempfile
from pathlib import Path

import atheris
import instrumented  # noqa: F401

import tosashape
from tosashape.facts import GivenReader, assumptions, settings
from tosashape.ir.errors import TooComplex
from tosashape.ir.symbolic.expressions import parse_condition, parse_dim
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.shape_syntax import read_shape, split_settings
from tosashape.solver.problem import format_shape

MODULE = tosashape.parse("""
func.func @main(%arg0: tensor<?x?x?x3xf32> {tosa.tensor_name = "x:0"}, %arg1: tensor<*xi8> {tosa.tensor_name = "a,b"},
                %arg2: !tosa.shape<2>, %arg3: tensor<2x2xi32>) -> tensor<*xi8> {
  %0 = tosa.abs %arg1 : (tensor<*xi8>) -> tensor<*xi8>
  return %0 : tensor<*xi8>
}""").module
READER = GivenReader(MODULE, MODULE.functions[0])


@contextlib.contextmanager
def reading_back():
    """Written out, an expression may pass a limit. Nothing else may be wrong with it."""
    try:
        yield
    except TooComplex:
        pass
    except tosashape.Error as error:
        raise AssertionError("what was printed does not read back") from error


def check_shapes(text):
    for given in READER.inputs(text):
        with reading_back():
            assert len(read_shape(format_shape(given.dims), given.value.type)) == len(given.dims)


def agrees_with_python(text, dims, ours):
    # Powers and logarithms saturate far beyond any size, and Python has no references.
    if not text.isascii() or re.search(r"\*\*|log2|%[\w$.#@-]+\[", text):
        return
    symbols = symbols_in(dims)
    point = {name: 3 + 2 * index for index, name in enumerate(sorted(set(re.findall(r"[A-Za-z_]\w*", text))))}
    point = {name: value for name, value in point.items() if name not in ("min", "max")}
    if all(each.name in point for each in symbols):
        try:
            theirs = eval(" ".join(text.split()), {"__builtins__": {"min": min, "max": max}}, point)
        except (ZeroDivisionError, TypeError):
            return
        assert ours(Substitution({each: point[each.name] for each in symbols})) == theirs


def check_dim(text):
    dim = parse_dim(text)
    agrees_with_python(text, [dim], lambda value_of: value_of(dim))
    with reading_back():
        parse_dim(str(dim))


def check_condition(text):
    condition = parse_condition(text)
    agrees_with_python(text, condition.dims, condition.holds)
    assumptions(condition)


CHECKS = {
    check_shapes: ["arg0:1x224x224x3,arg1:?xH", "x:0:[b, 3, 32*k + 1, W]", "a,b:tensor<1x2xi8>", "%arg0:1X2X3X3"],
    READER.results: ["0:1x2", "result0:(N, 2**k,)"],
    READER.shapes: ["%0:[N, min(a, b)]", "%0@4:None x 3"],
    READER.values: ["%arg2:[2, -1]", "arg3:[[0, ?], [B, 4]]", "arg1:5"],
    (lambda text: settings(split_settings(text).items())): ["N=2, H=max(W, 3)"],
    check_dim: ["(H + 31) // 32 * 4 - W % 3", "max(a, b, 1)**2 + log2_ceil(n)", "-%42[1] + 2**k", "a*b // (c + 1) % d"],
    check_condition: ["H == W and not 1 <= N < 8", "N in (1, 4) or %5[-1] % 2 != 0", "a not in [b, 2] and True"],
}


def run_one(data):
    if data:
        try:
            list(CHECKS)[data[0] % len(CHECKS)](data[1:].decode("utf-8", "surrogateescape"))
        except tosashape.Error as error:
            assert len(str(error)) < 1000
            str(error).encode()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for kind, seeds in enumerate(CHECKS.values()):
            for index, seed in enumerate(seeds):
                Path(corpus, f"{kind}-{index}").write_bytes(bytes([kind]) + seed.encode())
        atheris.Setup([*sys.argv, corpus], run_one)
        atheris.Fuzz()
