"""What each op without a region or a stride computes, and what it requires. Each takes the op and its operands."""

import math
import re

import numpy as np
from interpreter_parser import Unreadable, read_number


class Refused(Exception):
    """The program does not accept these inputs."""


def need(holds, what):
    if not holds:
        raise Refused(what)


def need_rank(rank, *tensors):
    need(all(tensor.ndim == rank for tensor in tensors), f"the rank must be {rank}")


def single(tensor):
    need(tensor.shape == (1,), "a zero point, a shift or a padding value must have shape [1]")
    return tensor[0]


def widened(tensor, zero_point=None):
    """In a type that holds any sum or product, and less the zero point."""
    wide = tensor.astype("float64" if tensor.dtype.kind == "f" else "int64")
    return wide if zero_point is None else wide - single(zero_point)


def element_type(op):
    return op.result_types[0].dtype


def _axis(op, tensor):
    need(0 <= op.integer("axis") < tensor.ndim, "the axis must exist")
    return op.integer("axis")


def _need_broadcast(*shapes):
    need(len(set(map(len, shapes))) == 1, "the ranks must be equal")
    need(all(len(set(sizes) - {1}) <= 1 for sizes in zip(*shapes)), "the dims must broadcast")


def _elementwise(function):
    def compute(op, *tensors):
        _need_broadcast(*(tensor.shape for tensor in tensors))
        return function(*tensors)

    return compute


def _truncated_quotient(a, b):
    need(np.all(b != 0), "a divisor must not be 0")
    return np.sign(a) * np.sign(b) * (np.abs(a) // np.abs(b))


def _rounded_shift(value, shift):
    return (value + ((1 << shift) >> 1)) >> shift


def _saturated(value, dtype):
    return np.clip(value, np.iinfo(dtype).min, np.iinfo(dtype).max)


def mul(op, a, b, shift):
    _need_broadcast(a.shape, b.shape)
    bits = int(single(shift))
    return _rounded_shift(widened(a) * b, bits) if bits else widened(a) * b


def negate(op, x, input_zero, output_zero):
    result = single(output_zero) - widened(x, input_zero)
    return result if x.dtype.kind == "f" else _saturated(result, x.dtype)


def cast(op, x):
    rounds = x.dtype.kind == "f" and element_type(op).kind == "i"
    return _saturated(np.rint(widened(x)), element_type(op)) if rounds else x


def clamp(op, x):
    return np.clip(x, *(read_number(op.word(key), x.dtype) for key in ("min_val", "max_val")))


def table(op, x, entries):
    need(entries.shape == ((256,) if x.itemsize == 1 else (513,)), "the table must have its size")
    if x.itemsize == 1:
        return entries[widened(x) + 128]
    index, fraction = np.divmod(widened(x) + 32768, 128)
    return widened(entries)[index] * (128 - fraction) + widened(entries)[index + 1] * fraction


def rescale(op, x, multiplier, shift, input_zero, output_zero):
    channels = x.shape[-1:] if op.flag("per_channel") else (1,)
    need(multiplier.shape == shift.shape == channels, "there must be a multiplier and a shift for each channel")
    if op.flag("input_unsigned"):
        x, input_zero = (each.view(f"u{each.itemsize}") for each in (x, input_zero))
    if op.flag("output_unsigned"):
        output_zero = output_zero.view(f"u{output_zero.itemsize}")
    value, shift = widened(x, input_zero), widened(shift)
    product = value * multiplier
    if op.word("rounding_mode") == "DOUBLE_ROUND":
        product = product + (shift > 31) * np.where(value < 0, -(2**30), 2**30)
    return _saturated(_rounded_shift(product, shift) + single(output_zero), output_zero.dtype).reshape(x.shape)


def matmul(op, a, b, a_zero, b_zero):
    """By TOSA 1.0, where batches do not broadcast."""
    need_rank(3, a, b)
    need(a.shape[0] == b.shape[0] and a.shape[2] == b.shape[1], "the batches and the inner dims must agree")
    return widened(a, a_zero) @ widened(b, b_zero)


def reshape(op, x, shape):
    sizes = shape.tolist()
    need(sizes.count(-1) <= 1 and all(size >= 1 or size == -1 for size in sizes), "each size must be at least 1")
    given = abs(math.prod(sizes))
    need(x.size % given == 0 if -1 in sizes else x.size == given, "the element counts must agree")
    return x.reshape(sizes)


def transpose(op, x):
    need(sorted(op.integers("perms")) == list(range(x.ndim)), "perms must name each axis once")
    return x.transpose(op.integers("perms"))


def concat(op, *tensors):
    need_rank(tensors[0].ndim, *tensors)
    axis = _axis(op, tensors[0])
    need(len({each.shape[:axis] + each.shape[axis + 1 :] for each in tensors}) == 1, "the other dims must agree")
    return np.concatenate(tensors, axis)


def padded(x, amounts, fill=0):
    """With a (before, after) pair for each axis. Several times as fast as `np.pad` on small arrays."""
    result = np.full([before + size + after for size, (before, after) in zip(x.shape, amounts)], fill, x.dtype)
    result[tuple(slice(before, before + size) for size, (before, _) in zip(x.shape, amounts))] = x
    return result


def pad(op, x, amounts, fill):
    need(len(amounts) == 2 * x.ndim > 0 and amounts.min() >= 0, "each axis needs two amounts, of at least 0")
    return padded(x, amounts.reshape(-1, 2).tolist(), single(fill))


def slice_(op, x, starts, sizes):
    need(len(starts) == len(sizes) == x.ndim > 0, "each axis needs a start and a size")
    ends = np.where(sizes == -1, x.shape, starts + sizes)
    need(np.all((starts >= 0) & (starts < ends) & (ends <= x.shape)), "the slice must lie inside the tensor")
    return x[tuple(map(slice, starts, ends))]


def tile(op, x, multiples):
    need(len(multiples) == x.ndim > 0 and multiples.min() >= 1, "each axis needs a multiple, of at least 1")
    need(x.size * np.prod(multiples, dtype=float) < 2**24, "a tile in nested loops has outgrown the memory")
    return np.tile(x, multiples)


def _rows(values, indices):
    need_rank(3, values)
    need(indices.ndim == 2 and len(indices) == len(values), "each batch needs its indices")
    need(indices.min() >= 0 and indices.max() < values.shape[1], "the indices must lie inside the tensor")
    return np.arange(len(values))[:, None], indices


def scatter(op, values, indices, updates):
    rows = _rows(values, indices)
    need(updates.shape == (*indices.shape, values.shape[2]), "each index needs a row")
    need(all(len(set(each)) == len(each) for each in indices.tolist()), "no index may repeat")
    result = values.copy()
    result[rows] = updates
    return result


def _reduction(function, keepdims=True):
    return lambda op, x: function(widened(x), _axis(op, x), keepdims=keepdims)


def _on_shapes(function, allowed=lambda *shapes: True):
    def compute(op, *shapes):
        need(len(set(map(len, shapes))) == 1, "the lengths must be equal")
        need(np.all(allowed(*shapes)), "an operand is out of range")
        return function(*shapes)

    return compute


def _shape_division(function):
    return _on_shapes(function, lambda a, b: (a >= 0) & (b >= 1))


def slice_shape(op, shape, start, size):
    start, size = single(start), single(size)
    need(0 <= start < start + size <= len(shape), "the slice must lie inside the shape")
    return shape[start : start + size]


def assert_equal_shape(op, a, b):
    need(len(a) == len(b), "the lengths must be equal")
    need(np.all((a == b) | (op.flag("allow_broadcast") & ((a == 1) | (b == 1)))), "the assertion must hold")
    return []


def _groups(op):
    listed = re.search(r"\[((?:\s*\[[^\]]*\],?)*)\s*\]", op.text)[1]
    return [[int(axis) for axis in re.findall(r"\d+", group)] for group in re.findall(r"\[[^\]]*\]", listed)]


def _collapsed(shape, groups):
    need(sum(map(len, groups)) == len(shape) if groups else math.prod(shape) == 1, "the groups must cover the axes")
    return tuple(math.prod(shape[axis] for axis in group) for group in groups)


def expand_shape(op, x, *computed):
    found = re.search(r"output_shape\s*(?:\[|= array<i64:?)([^\]>]*)", op.text)
    if not found:
        raise Unreadable(f"line {op.line}: an expansion without output_shape")
    computed = iter(computed)
    sizes = [int(word) if word.isdigit() else int(next(computed)) for word in re.findall(r"[^,\s]+", found[1])]
    need(min(sizes) >= 0 and _collapsed(sizes, _groups(op)) == x.shape, "each group must have its axis's size")
    return x.reshape(sizes)


def tensor_dim(op, x, axis):
    need(0 <= axis < x.ndim, "the axis must exist")
    return x.shape[axis]


def cf_assert(op, condition):
    need(condition, "the assertion must hold")
    return []


def cmpi(op, a, b):
    comparisons = {"eq": a == b, "ne": a != b, "slt": a < b, "sle": a <= b, "sgt": a > b, "sge": a >= b}
    generic = re.search(r"predicate = (\d)", op.text)
    return list(comparisons.values())[int(generic[1])] if generic else comparisons[op.text.split(",")[0].strip()]


_SAME_IN_NUMPY = "abs add bitwise_and bitwise_not bitwise_or bitwise_xor ceil cos equal exp floor greater greater_equal"
_SAME_IN_NUMPY += " log logical_and logical_not logical_or logical_xor maximum minimum reciprocal sin tanh"
_ELEMENTWISE = {name: getattr(np, name) for name in _SAME_IN_NUMPY.split()} | {
    "erf": np.vectorize(math.erf),
    "identity": np.asarray,
    "intdiv": _truncated_quotient,
    "logical_left_shift": np.left_shift,
    "logical_right_shift": lambda a, b: a.view(f"u{a.itemsize}") >> b,
    "pow": np.power,
    "rsqrt": lambda x: x**-0.5,
    "select": np.where,
    "sigmoid": lambda x: (1 + np.tanh(widened(x) / 2)) / 2,
    "sub": np.subtract,
}
# How many of each op's operands broadcast, where None is all.
BROADCASTING = {f"tosa.{name}": None for name in _ELEMENTWISE} | {"tosa.mul": 2}

OPS = {f"tosa.{name}": _elementwise(function) for name, function in _ELEMENTWISE.items()}
OPS |= {f"tosa.{each.__name__}": each for each in (mul, negate, cast, clamp, table, rescale, matmul, scatter)}
OPS |= {f"tosa.{each.__name__}": each for each in (reshape, transpose, concat, pad, tile)}
OPS |= {
    "tosa.const": lambda op: op.constant,
    "tosa.slice": slice_,
    "tosa.reverse": lambda op, x: np.flip(x, _axis(op, x)),
    "tosa.gather": lambda op, values, indices: values[_rows(values, indices)],
    "tosa.argmax": _reduction(np.argmax, keepdims=False),
    "tosa.argmin": _reduction(np.argmin, keepdims=False),
    "tosa.reduce_all": _reduction(np.all),
    "tosa.reduce_any": _reduction(np.any),
    "tosa.reduce_max": _reduction(np.max),
    "tosa.reduce_min": _reduction(np.min),
    "tosa.reduce_product": _reduction(np.prod),
    "tosa.reduce_sum": _reduction(np.sum),
    "tosa.const_shape": lambda op: op.constant,
    "tosa.dim": lambda op, x: np.array([x.shape[_axis(op, x)]]),
    "tosa.concat_shape": lambda op, *shapes: np.concatenate(shapes),
    "tosa.slice_shape": slice_shape,
    "tosa.assert_equal_shape": assert_equal_shape,
    "tosa.add_shape": _on_shapes(np.add),
    "tosa.sub_shape": _on_shapes(np.subtract),
    "tosa.mul_shape": _on_shapes(np.multiply),
    "tosa.max_shape": _on_shapes(np.maximum),
    "tosa.min_shape": _on_shapes(np.minimum),
    "tosa.mod_shape": _shape_division(np.mod),
    "tosa.div_floor_shape": _shape_division(np.floor_divide),
    "tosa.div_ceil_shape": _shape_division(lambda a, b: (a + b - 1) // b),
    "tosa.exp2_shape": _on_shapes(lambda a: 1 << a, lambda a: (a >= 0) & (a < 63)),
    "tosa.log2_floor_shape": _on_shapes(np.vectorize(lambda a: int(a).bit_length() - 1), lambda a: a >= 1),
    "tosa.log2_ceil_shape": _on_shapes(np.vectorize(lambda a: int(a - 1).bit_length()), lambda a: a >= 1),
    "tensor.cast": lambda op, x: x,
    "tensor.dim": tensor_dim,
    "tensor.extract": lambda op, x, *indices: x[indices],
    "tensor.collapse_shape": lambda op, x: x.reshape(_collapsed(x.shape, _groups(op))),
    "tensor.expand_shape": expand_shape,
    "tensor.from_elements": lambda op, *entries: np.reshape(entries, op.result_types[0].dims),
    "arith.constant": lambda op: op.constant,
    "arith.addi": _elementwise(np.add),
    "arith.subi": _elementwise(np.subtract),
    "arith.muli": _elementwise(np.multiply),
    "arith.andi": _elementwise(np.bitwise_and),
    "arith.addf": _elementwise(np.add),
    "arith.divsi": _elementwise(_truncated_quotient),
    "arith.remsi": _elementwise(lambda a, b: a - b * _truncated_quotient(a, b)),
    "arith.cmpi": cmpi,
    "cf.assert": cf_assert,
}
