"""How the loops of a linalg op index each of its operands, whether the op says so or its name implies it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.program import Form
from tosashape.ir.symbolic.affine import parse_affine_map
from tosashape.ir.symbolic.dims import Dim, symbol

Maps = list[tuple[Dim, ...]]

_CONTRACTIONS = {
    "dot": "k,k,",
    "matvec": "mk,k,m",
    "vecmat": "k,kn,n",
    "matmul": "mk,kn,mn",
    "matmul_transpose_a": "km,kn,mn",
    "matmul_transpose_b": "mk,nk,mn",
    "quantized_matmul": "mk,kn,,,mn",
    "batch_matvec": "bmk,bk,bm",
    "batch_vecmat": "bk,bkn,bn",
    "batch_matmul": "bmk,bkn,bmn",
    "batch_matmul_transpose_a": "bkm,bkn,bmn",
    "batch_matmul_transpose_b": "bmk,bnk,bmn",
    "batch_reduce_matmul": "bmk,bkn,mn",
    "mmt4d": "mkab,nkcb,mnac",
    "quantized_batch_matmul": "bmk,bkn,,,bmn",
}
_ELEMENTWISE = re.compile(
    "fill|copy|map|softmax|elementwise|elemwise_unary|elemwise_binary|add|sub|mul|div|div_unsigned|max|min|powf|select"
    "|abs|ceil|erf|exp|floor|log|negf|reciprocal|round|rsqrt|sqrt|square|tanh"
)
_CONVOLUTION = re.compile(r"(depthwise_)?conv_[123]d_(n[dhwcg]++)_([dhwcfgm]++)(_q)?")
_POOLING = re.compile(r"pooling_(n[dhwc]++)_(?:sum|max|min)(?:_unsigned)?")
_SPATIAL = "dhw"


def indexing_maps(form: Form, outs: range) -> Maps | None:
    """One map for each of the `ins` and `outs`, or None if we do not know them."""
    types = form.operand_types[: outs.stop]
    ranks = [len(type.dims) for type in types if type.dims is not None and type.kind in ("tensor", "scalar")]
    if not form.name.startswith("linalg.") or not outs or len(ranks) < len(types):
        return None
    maps = _maps(form, form.name.removeprefix("linalg."), ranks)
    if maps is not None and len(maps) != len(ranks):
        raise BadAttribute(f"expected {len(maps)} operands, one for each indexing map, found {len(ranks)}")
    return maps


def _loops(names: Iterable[object]) -> tuple[Dim, ...]:
    return tuple([symbol(f"d{name}") for name in names])


def _maps(form: Form, name: str, ranks: list[int]) -> Maps | None:
    attributes = form.attributes
    if "indexing_maps" in attributes:
        return [parse_affine_map(text).results for text in attributes.items("indexing_maps")]
    if name in _CONTRACTIONS:
        return list(map(_loops, _CONTRACTIONS[name].split(",")))
    if _ELEMENTWISE.fullmatch(name):
        return [_loops(range(ranks[-1] if rank else 0)) for rank in ranks]
    if name == "transpose":
        return [_loops(range(ranks[0])), _loops(attributes.integers("permutation"))]
    if name in ("broadcast", "reduce"):
        every = range(ranks[-1] if name == "broadcast" else ranks[0])
        added = attributes.integers("dimensions")
        fewer = _loops([axis for axis in every if axis not in added])
        half = len(ranks) // 2
        return [fewer, _loops(every)] if name == "broadcast" else [_loops(every)] * half + [fewer] * half
    if match := _CONVOLUTION.fullmatch(name):
        depthwise, image, kernel, quantized = match.groups()
        result = image + "m" * ("m" in kernel) if depthwise else image.replace("c", "f")
        return [*_window(form, image, kernel), *[(), ()] * bool(quantized), _loops(result)]
    if name in ("conv_1d", "conv_2d", "conv_3d"):
        axes = _SPATIAL[-int(name[-2]) :]
        return [*_window(form, axes, axes), _loops(axes)]
    if match := _POOLING.fullmatch(name):
        return [*_window(form, match[1], match[1].strip("nc")), _loops(match[1])]
    return None


def _window(form: Form, image: str, kernel: str) -> Maps:
    """The maps of an image and of the kernel that slides over it, from their layouts, such as `nhwc` and `hwcf`."""
    axes = [letter for letter in image if letter in _SPATIAL]
    strides, dilations = (dict(zip(axes, _steps(form, name, len(axes)))) for name in ("strides", "dilations"))
    indices = [
        loop * strides[letter] + symbol(f"d{letter.upper()}") * dilations[letter] if letter in axes else loop
        for letter, loop in zip(image, _loops(image))
    ]
    return [tuple(indices), _loops([letter.upper() if letter in axes else letter for letter in kernel])]


def _steps(form: Form, name: str, count: int) -> tuple[int, ...]:
    return form.attributes.dense_list(name, count) if name in form.attributes else (1,) * count
