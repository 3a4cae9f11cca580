"""The cost of a static model, counted from its text in the plainest way. It shares no code with the product."""

import re
from math import prod

_OP = re.compile(r'^\s*(?:(%[\w.$-]+) = )?"?(tosa\.\w+|(?:func\.)?return)\b(.*)', re.MULTILINE)
_TENSOR = re.compile(r"tensor<((?:\d+x)*)(?:!quant\.uniform<)?[a-z]+(\d+)")


def _tensor(text):
    """The dims and the bytes of the first tensor type."""
    sizes, bits = _TENSOR.search(text).groups()
    dims = [int(size) for size in sizes.split("x")[:-1]]
    return dims, prod(dims) * max(int(bits) // 8, 1)


def _macs(op, result, operands):
    match op:
        case "tosa.conv2d":
            (n, h, w, channels), (_, kh, kw, ic) = result, operands[1]
            return n * h * w * channels * kh * kw * ic
        case "tosa.depthwise_conv2d":
            (n, h, w, _), (kh, kw, c, m) = result, operands[1]
            return n * h * w * kh * kw * c * m
        case "tosa.transpose_conv2d":
            (n, h, w, _), (oc, kh, kw, ic) = operands[:2]
            return n * h * w * oc * kh * kw * ic
        case "tosa.matmul":
            return prod(operands[0]) * result[-1]
    return 0


def plain_count(text):
    """`macs`, `weight_bytes` and `peak_bytes`."""
    signature = re.search(r"func\.func @.*", text)[0]
    inputs = {name: _tensor(type) for name, type in re.findall(r"(%[\w.$-]+): (tensor<[^ ]*)", signature)}
    dims = {name: each[0] for name, each in inputs.items()}
    sizes = {name: each[1] for name, each in inputs.items()}
    ops, users, macs, weights = [], {}, 0, 0
    for name, op, rest in _OP.findall(text):
        if op.endswith("_shape") or op == "tosa.dim":
            continue
        operands = re.findall(r"%[\w.$-]+", rest)
        if name:
            dims[name], sizes[name] = _tensor(rest.rpartition("->")[2])
            macs += _macs(op, dims[name], [dims.get(each) for each in operands])
            weights += sizes[name] * (op == "tosa.const")
        ops.append((name, op, operands))
        for operand in operands:
            users.setdefault(operand, []).append((op, name))

    def read_by(name):
        """Past any reshapes."""
        return [op for user, own in users.get(name, ()) for op in (read_by(own) if user == "tosa.reshape" else [user])]

    buffers = {name: {name} for name in inputs}  # those that each activation keeps alive
    born, last = dict.fromkeys(inputs, 0), dict.fromkeys(inputs, 0)
    steps = 0
    for name, op, operands in ops:
        if read := {buffer for operand in operands for buffer in buffers.get(operand, ())}:
            if op == "tosa.reshape" or read_by(name) in (["tosa.rescale"], ["tosa.clamp"]):
                buffers[name] = read
                continue
            last.update(dict.fromkeys(read, steps))
            if name:
                buffers[name], born[name], last[name] = {name}, steps, steps
            steps += 1
    peak = max(sum(sizes[name] for name in born if born[name] <= step <= last[name]) for step in range(steps))
    return macs, weights, peak
