"""Runs TOSA text with NumPy, as a judge of rewritten programs. It shares no code with the product.

It reads one op to a line, in generic form and in the custom forms of LLVM 22 and 24.
"""

import re

import numpy as np
from interpreter_ops import BROADCASTING, OPS, Refused, need
from interpreter_parser import Unreadable, parse
from interpreter_windows import STRIDED

__all__ = ["Interpreter", "Refused", "Unreadable", "run"]

_KNOWN_DIALECTS = ("tosa.", "tensor.", "arith.", "func.", "scf.")
_TERMINATORS = ("func.return", "tosa.yield", "scf.yield", "scf.condition")
# The ops of other dialects that the random programs use. They make up "blur" and "halve".
_FOREIGN = {
    **dict.fromkeys(("bufferization.to_buffer", "sparse_tensor.convert", "my.blur", "blur"), lambda x: x),
    **dict.fromkeys(("my.halve", "halve"), lambda x: x[::2]),
    **dict.fromkeys(("memref.load", "flow.tensor.load"), lambda x, *indices: x[indices]),
}
_MOST_ROUNDS = 10_000


def run(text, *arrays, **options):
    """The results of `main`, or of the first function. Raises `Refused` if it does not accept these inputs."""
    return Interpreter(text, **options).run(*arrays)


def _functions(ops):
    for op in ops:
        if op.name == "builtin.module":
            yield from _functions(op.regions[0].ops)
        elif op.name == "func.func" and op.regions:
            yield op.symbol, op


def _is_true(condition):
    need(condition.size == 1, "a condition must have one element")
    return condition.item()


def _of_one_rank(tensors):
    rank = max(tensor.ndim for tensor in tensors)
    return [tensor.reshape((1,) * (rank - tensor.ndim) + tensor.shape) for tensor in tensors]


class Interpreter:
    """A program that is read once, to be run many times.

    `foreign` maps the name of an op of an unknown dialect, or the `operator_name` of a `tosa.custom`, to a function of
    its operands. One that is not listed is `Unreadable`. The other options relax what is required:
    `floor_division` lets strides leave a remainder, `equalize_ranks` lets ranks differ in a broadcast, and `forget`
    ignores the declared shapes of all but the inputs.
    """

    def __init__(self, text, foreign=None, floor_division=False, equalize_ranks=False, forget=False):
        self.functions = dict(_functions(parse(text)))
        self.foreign = _FOREIGN | (foreign or {})
        self._computed = {}  # for each shape, by name: which entries came from arithmetic
        self.floor_division, self.equalize_ranks, self.forget = floor_division, equalize_ranks, forget

    def run(self, *arrays):
        return self.trace(*arrays)[0]

    def trace(self, *arrays):
        """The results, and by name each value of the function that is in no region."""
        if not self.functions:
            raise Unreadable("there is no function")
        main = self.functions.get("main") or next(iter(self.functions.values()))
        for (name, declared), array in zip(main.regions[0].arguments, arrays, strict=True):
            need(declared.admits(np.shape(array)), f"{name} is {np.shape(array)}, not {declared.text}")
        with np.errstate(all="ignore"):
            return self._call(main, arrays, scope := {}), scope

    def execute(self, op, scope):
        """Adds the op's results to the scope, which holds its operands."""
        if missing := [name for name in op.operands if name not in scope]:
            raise Unreadable(f"line {op.line}: {missing[0]} is not defined")
        try:
            operands = [scope[name] for name in op.operands]
            results = self._compute(op, operands, scope)
            self._follow_marks(op, operands, results)
            results = results if isinstance(results, list | tuple) else [results]
            scope.update(zip(op.results, self._typed(results, op.result_types), strict=True))
        except Refused as refusal:
            raise Refused(f"line {op.line}, {op.name}: {refusal}") from None

    def _follow_marks(self, op, operands, result):
        """Only a -1 that a constant holds asks an op to compute a size. One that arithmetic gives is a number."""

        def computed(index):
            return self._computed.get(op.operands[index], np.zeros(len(operands[index]), bool))

        if op.name in ("tosa.reshape", "tosa.slice") and len(operands) > 1:
            need(not np.any(computed(-1) & (operands[-1] == -1)), "a size must be at least 1")
        if op.name == "tosa.concat_shape":
            self._computed[op.results[0]] = np.concatenate([computed(index) for index in range(len(operands))])
        elif op.name == "tosa.slice_shape":
            self._computed[op.results[0]] = OPS[op.name](op, computed(0), *operands[1:])
        elif op.results and re.fullmatch(r"tosa\.(dim|\w+_shape)", op.name):
            self._computed[op.results[0]] = np.full(len(result), op.name != "tosa.const_shape")

    def _typed(self, values, types):
        values = [np.asarray(value) for value in values]
        if not types:
            return values
        for value, declared in zip(values, types, strict=True):
            if not (self.forget or declared.admits(value.shape)):
                raise Refused(f"{value.shape} is not {declared.text}")
        return [value.astype(declared.dtype, copy=False) for value, declared in zip(values, types)]

    def _enter(self, block, arguments, scope):
        if block.arguments:
            names, types = zip(*block.arguments)
            scope.update(zip(names, self._typed(arguments, types)))
        for op in block.ops:
            if op.name in _TERMINATORS:
                return [scope[name] for name in op.operands]
            self.execute(op, scope)
        return []

    def _call(self, function, arguments, scope):
        return self._typed(self._enter(function.regions[0], arguments, scope), function.result_types)

    def _loop(self, op, carried, scope):
        test, body = op.regions
        for _ in range(_MOST_ROUNDS):
            goes_on, *passed = self._enter(test, carried, dict(scope))
            carried = passed if op.name == "scf.while" else carried
            if not _is_true(goes_on):
                return carried
            carried = self._enter(body, carried, dict(scope))
        raise TimeoutError(f"line {op.line}: the loop does not end")

    def _counted_loop(self, op, operands, scope):
        carried = operands[3:]
        for counter in range(*map(int, operands[:3])):
            carried = self._enter(op.regions[0], [counter, *carried], dict(scope))
        return carried

    def _compute(self, op, operands, scope):
        name = op.name
        if name.startswith("tosa.") and not name.endswith("_shape"):
            tensors = operands[:1] if name == "tosa.reshape" else operands  # the shape of rank 0 is empty
            need(all(tensor.size for tensor in tensors), "each dim must be at least 1")
        if self.equalize_ranks and name in BROADCASTING:
            operands[: BROADCASTING[name]] = _of_one_rank(operands[: BROADCASTING[name]])
        if name in OPS:
            return OPS[name](op, *operands)
        if name in STRIDED:
            return STRIDED[name](op, *operands, exact=not self.floor_division)
        if name == "tosa.cond_if":
            return self._enter(op.regions[0 if _is_true(operands[0]) else 1], operands[1:], dict(scope))
        if name == "scf.if":
            taken = op.regions[0 if _is_true(operands[0]) else 1 :]
            return self._enter(taken[0], [], dict(scope)) if taken else []
        if name == "scf.for":
            return self._counted_loop(op, operands, scope)
        if name in ("tosa.while_loop", "scf.while"):
            return self._loop(op, operands, scope)
        if name == "func.call" and op.symbol in self.functions:
            return self._call(self.functions[op.symbol], operands, {})
        if name == "tosa.custom":
            name = op.word("operator_name")
        elif name.startswith(_KNOWN_DIALECTS) or op.regions:
            raise Unreadable(f"line {op.line}: {name} cannot be run")
        if name not in self.foreign:
            raise Unreadable(f"line {op.line}: nothing says what {name} computes")
        return self.foreign[name](*operands)
