"""Random programs built around one valid run, with a concrete evaluator that shares no code with the rules."""

import operator
from collections import namedtuple
from math import prod

from hypothesis import strategies as st

MOST_VARIABLES = 5
ARITHMETIC = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "max": max,
    "min": min,
    "div_floor": operator.floordiv,
    "div_ceil": lambda a, b: -(-a // b),
    "mod": operator.mod,
}
# `compute` takes the operands' values: a tensor's shape, or a shape's entries. `declared` is None for a shape.
Step = namedtuple("Step", "name op operands attributes compute declared")


class Invalid(Exception):
    pass


def need(holds):
    if not holds:
        raise Invalid


def fits(shape, declared):
    return declared == "*" or all(size in ("?", actual) for size, actual in zip(declared, shape, strict=True))


def broadcast(*shapes):
    need(all(len(set(column) - {1}) <= 1 for column in zip(*shapes)))
    return tuple(map(max, zip(*shapes)))


def replaced(shape, axis, size):
    return (*shape[:axis], size, *shape[axis + 1 :])


def array(numbers, bits=64):
    return f"array<i{bits}: {', '.join(map(str, numbers))}>"


class Program:
    def __init__(self, integer):
        self.integer = integer
        self.spec = self.pick(["1.0", "1.1"])
        self.floors = self.one_in(4)
        self.variables = {}  # what a run may vary, with its value in the known run
        self.hidden = []  # the variables that no input shows
        self.inputs = {}  # each input's dims, as expressions of the variables
        self.named = {}  # the inputs that the user describes with those expressions
        self.steps, self.types, self.known, self.tensors, self.scalars = [], {}, {}, [], []
        self.results, self.assumptions, self._compiled = {}, [], {}
        self.new_input([self.pick([1, 2, 3, 4, 5, 6, 8, 9]) for _ in range(self.integer(1, 4))])
        for _ in range(self.integer(1, 8)):
            self.pick(_BUILDERS)(self, self.pick(self.tensors[-3:] if self.one_in(2) else self.tensors))
        self.returned = self.tensors[-1]
        if self.one_in(4):
            self.results[0] = [size if self.one_in(2) else "?" for size in self.known[self.returned]]
        while len(self.assumptions) < 3 and self.one_in(3):
            self.assumptions.append(self.true_fact())

    def pick(self, options):
        return options[self.integer(0, len(options) - 1)]

    def one_in(self, count):
        return self.integer(1, count) == count

    def value_of(self, expression, scope):
        if expression not in self._compiled:
            self._compiled[expression] = compile(expression.replace("%v", "v").replace("%arg", "arg"), "", "eval")
        return eval(self._compiled[expression], {}, scope)

    def run(self, variables):
        """Every value of the run, or None if it is invalid."""
        values = {name: tuple(self.value_of(dim, variables) for dim in dims) for name, dims in self.inputs.items()}
        self.varied = variables
        try:
            need(all(size >= 1 for shape in values.values() for size in shape))
            for step in self.steps:
                shape = values[step.name] = tuple(step.compute(*[values[name] for name in step.operands]))
                need(step.declared is None or (min(shape) >= 1 and fits(shape, step.declared)))
            need(all(fits(values[self.returned], shape) for shape in self.results.values()))
            need(all(self.value_of(fact, values) for fact in self.assumptions))
        except Invalid:
            return None
        return values

    def text(self, steps=None):
        lines = [f"func.func @main({', '.join(f'%{name}: {self.types[name]}' for name in self.inputs)})"]
        lines[0] += f" -> {self.types[self.returned]} {{"
        for name, op, operands, attributes, _, _ in steps or self.steps:
            uses, types = ", ".join(f"%{each}" for each in operands), ", ".join(map(self.types.get, operands))
            lines.append(f'  %{name} = "tosa.{op}"({uses}) {{{attributes}}} : ({types}) -> {self.types[name]}')
        return "\n".join([*lines, f"  return %{self.returned} : {self.types[self.returned]}", "}\n"])

    def options(self):
        facts = {"inputs": self.named, "results": self.results, "assume": self.assumptions}
        return facts | {"spec": self.spec, "padding": "as-written" if self.floors else None}

    def __repr__(self):
        return f"{self.text()}{self.options()}, known run {self.variables}"

    def shuffled_steps(self, integer):
        done, left = dict.fromkeys(self.inputs), list(self.steps)
        while left:
            ready = [step for step in left if all(name in done for name in step.operands)]
            left.remove(step := ready[integer(0, len(ready) - 1)])
            done[step.name] = step
        return [step for step in done.values() if step]

    def true_fact(self):
        """An assumption that the known run satisfies."""
        ranked = [name for name in self.tensors if "*" not in self.types[name]]
        dims = [f"%{name}[{axis}]" for name in ranked for axis in range(len(self.known[name]))] or ["1"]
        left, right, number = self.pick(dims), self.pick(dims), self.integer(2, 5)
        a, b = self.value_of(left, self.known), self.value_of(right, self.known)
        relation = "==" if a == b else self.pick(["!=", "<" if a < b else ">", "<=" if a < b else ">="])
        return self.pick(
            [
                f"{left} {relation} {right}",
                f"{left} == {a}",
                f"{left} <= {a + number - 2}",
                f"{left} >= {a}",
                f"{left} != {a + number - 3 or -1}" if number != 3 else f"{left} in ({a}, {right})",
                f"{left} % {number} == {a % number}",
                f"{left} // {number} == {a // number}",
                f"{left} + {right} == {a + b}",
                f"{b}*{left} == {a}*{right}",
                f"{left}*{right} <= {a * b + number}",
                f"{left} == {a} or {right} > {number}",
            ]
        )

    def _variable(self, value):
        self.variables[name := f"u{len(self.variables)}"] = value
        return name

    def _dim_expression(self, size, named):
        room = MOST_VARIABLES - len(self.variables)
        if room <= 0 or self.one_in(4):
            return str(size)
        if named and self.one_in(3):
            scale = self.integer(2, 3)
            return f"{scale}*{self._variable(size // scale)} + {size % scale}"
        if named and room > 1 and size > 1 and self.one_in(3):
            return f"{self._variable(1)} + {self._variable(size - 1)}"
        return self._variable(size)

    def new_input(self, shape):
        name, named = f"arg{len(self.inputs)}", self.one_in(5)
        dims = self.inputs[name] = [self._dim_expression(size, named) for size in shape]
        if named:
            self.named[name] = dims
        unranked = not any(map(str.isdigit, dims)) and self.one_in(6)
        return self._tensor(name, shape, "*" if unranked else [dim if dim.isdigit() else "?" for dim in dims])

    def _tensor(self, name, shape, declared):
        self.known[name] = tuple(shape)
        self.types[name] = f"tensor<{'x'.join(map(str, declared))}xf32>"
        self.tensors.append(name)
        return name

    def tensor(self, op, operands, compute, attributes=""):
        """Adds the op, with some of its result's dims or its rank erased. None if the known run would not survive."""
        try:
            self.varied = self.variables
            shape = tuple(compute(*map(self.known.get, operands)))
            need(min(shape) >= 1 and prod(shape) < 10**6)
        except Invalid:
            return None
        declared = "*" if self.one_in(5) else [size if self.one_in(14) else "?" for size in shape]
        self.steps.append(Step(name := f"v{len(self.steps)}", op, operands, attributes, compute, declared))
        return self._tensor(name, shape, declared)

    def shape(self, op, operands, compute, attributes=""):
        self.steps.append(Step(name := f"v{len(self.steps)}", op, operands, attributes, compute, None))
        self.known[name] = tuple(compute(*map(self.known.get, operands)))
        self.types[name] = f"!tosa.shape<{len(self.known[name])}>"
        return name

    def constant(self, *entries):
        """None is written as -1."""
        values = f"values = dense<{[-1 if each is None else each for each in entries]}> : tensor<{len(entries)}xindex>"
        return self.shape("const_shape", [], lambda: entries, values)

    def ones(self):
        name = f"v{len(self.steps)}"
        self.steps.append(Step(name, "const", [], "values = dense<0.0> : tensor<1xf32>", lambda: (1,), None))
        self.known[name], self.types[name] = (1,), "tensor<1xf32>"
        return name

    def dim(self, tensor, axis=None):
        axis = self.integer(0, len(self.known[tensor]) - 1) if axis is None else axis
        return self.shape("dim", [tensor], lambda shape: [shape[axis]], f"axis = {axis} : i32")

    def calculate(self, kind, left, right):
        def compute(a, b):
            need(kind not in ("div_floor", "div_ceil", "mod") or (a[0] >= 0 and b[0] >= 1))
            return [ARITHMETIC[kind](a[0], b[0])]

        return self.shape(f"{kind}_shape", [left, right], compute)

    def some_scalar(self):
        return self.pick(self.scalars) if self.scalars and self.one_in(2) else self.dim(self.pick(self.tensors))

    def scalar(self, value, odds=2):
        """A shape of one entry, which is `value` in the known run."""
        if value is None or not self.one_in(odds):
            return self.constant(value)
        equal = [(name, axis) for name in self.tensors for axis, size in enumerate(self.known[name]) if size == value]
        if equal and self.one_in(2):
            return self.dim(*self.pick(equal))
        (found,) = self.known[other := self.some_scalar()]
        if found == value:
            return other
        return self.calculate("add" if found < value else "sub", other, self.constant(abs(value - found)))

    def joined(self, scalars):
        return self.shape("concat_shape", scalars, lambda *parts: [part[0] for part in parts])

    def entries(self, values, odds=2):
        return self.joined([self.scalar(value, odds) for value in values])

    def reshaped(self, tensor, scalars):
        def compute(shape, entries):
            given = [entry for entry in entries if entry is not None]
            need(all(entry >= 1 for entry in given))
            result = [prod(shape) // prod(given) if entry is None else entry for entry in entries]
            need(prod(result) == prod(shape))
            return result

        return self.tensor("reshape", [tensor, self.joined(scalars)], compute)

    def partner(self, shape, suits):
        """An existing tensor that suits, or else one of this shape."""
        found = [name for name in self.tensors if len(self.known[name]) == len(shape) and suits(self.known[name])]
        if found and (len(self.variables) >= MOST_VARIABLES or self.one_in(2)):
            return self.pick(found)
        return self.new_input(shape)

    def of_rank(self, tensor, rank):
        shape = self.known[tensor]
        if len(shape) == rank:
            return tensor
        scalars = [self.dim(tensor, axis) for axis in range(min(len(shape), rank) - 1)] + [self.constant(None)]
        while len(scalars) < rank:
            scalars.insert(-len(scalars) if len(scalars) % 2 else len(scalars), self.constant(1))
        return self.reshaped(tensor, scalars)

    def steps_of(self, span, stride):
        need(span >= 0 and (self.floors or span % stride == 0))
        return span // stride + 1


def add(program, x):
    shape = program.known[x]
    other = [1 if program.one_in(4) else program.integer(1, 4) if size == 1 else size for size in shape]
    y = program.partner(other, lambda found: all(1 in (a, b) or a == b for a, b in zip(found, shape)))
    program.tensor("add", [x, y] if program.one_in(2) else [y, x], broadcast)


def concat(program, x):
    shape = program.known[x]
    axis = program.integer(0, len(shape) - 1)

    def compute(a, b):
        need(replaced(a, axis, 0) == replaced(b, axis, 0))
        return replaced(a, axis, a[axis] + b[axis])

    other = replaced(shape, axis, program.integer(1, 4))
    y = program.partner(other, lambda found: replaced(found, axis, 0) == replaced(shape, axis, 0))
    program.tensor("concat", [x, y], compute, f"axis = {axis} : i32")


def reshape(program, x):
    left, sizes = prod(program.known[x]), []
    for _ in range(program.integer(0, 3)):
        sizes.append(program.pick([size for size in range(min(left, 40), 0, -1) if left % size == 0]))
        left //= sizes[-1]
    sizes.insert(program.integer(0, len(sizes)), left if program.one_in(2) else None)
    program.reshaped(x, [program.scalar(size, program.integer(1, 2)) for size in sizes])


def slice_(program, x):
    def compute(shape, starts, sizes):
        sizes = [whole - start if size is None else size for whole, start, size in zip(shape, starts, sizes)]
        need(all(start >= 0 and start + size <= whole for whole, start, size in zip(shape, starts, sizes)))
        return sizes

    starts = [program.integer(0, min(size - 1, 2)) for size in program.known[x]]
    rests = [size - start for size, start in zip(program.known[x], starts)]
    sizes = [None if program.one_in(2) else program.integer(1, rest) for rest in rests]
    program.tensor("slice", [x, program.entries(starts, 6), program.entries(sizes)], compute)


def pad(program, x):
    def compute(shape, amounts, _):
        need(min(amounts) >= 0)
        return [size + before + after for size, before, after in zip(shape, amounts[::2], amounts[1::2])]

    amounts = program.entries([program.integer(0, 2) for _ in program.known[x] * 2], 5)
    program.tensor("pad", [x, amounts, program.ones()], compute)


def tile(program, x):
    multiples = [program.integer(1, 3) for _ in program.known[x]]
    if len(program.variables) < MOST_VARIABLES and program.one_in(3):
        program.hidden.append(hidden := program._variable(multiples[0]))
        multiples[0] = None

    def compute(shape, counts):
        return [size * (program.varied[hidden] if count is None else count) for size, count in zip(shape, counts)]

    program.tensor("tile", [x, program.entries(multiples, 4)], compute)


def transpose(program, x):
    left = list(range(len(program.known[x])))
    perms = [left.pop(program.integer(0, len(left) - 1)) for _ in program.known[x]]
    program.tensor("transpose", [x], lambda shape: [shape[axis] for axis in perms], f"perms = {array(perms, 32)}")


def reduce(program, x):
    axis = program.integer(0, len(program.known[x]) - 1)
    program.tensor("reduce_sum", [x], lambda shape: replaced(shape, axis, 1), f"axis = {axis} : i32")


def _window(program, size):
    """A kernel, a stride and padding that suit this size."""
    kernel = program.integer(1, min(size, 3))
    before, after = program.integer(0, kernel - 1), program.integer(0, kernel - 1)
    span = size + before + after - kernel
    return kernel, program.pick([s for s in (2, 3, 4, 1) if program.floors or span % s == 0]), before, after


def window(program, x):
    x = program.of_rank(x, 4)
    _, height, width, channels = program.known[x]
    (kh, sh, top, bottom), (kw, sw, left, right) = _window(program, height), _window(program, width)
    attributes = f"pad = {array([top, bottom, left, right])}, stride = {array([sh, sw])}"

    def slide(shape, kh=kh, kw=kw):
        n, h, w, c = shape
        return n, program.steps_of(h + top + bottom - kh, sh), program.steps_of(w + left + right - kw, sw), c

    def convolve(shape, weight, bias, *_):
        need(shape[3] == weight[3] and bias[0] in (1, weight[0]))
        return *slide(shape, weight[1], weight[2])[:3], weight[0]

    if program.one_in(3):
        weight, zero = program.new_input([2, kh, kw, channels]), program.ones()
        operands = [x, weight, program.new_input([program.integer(1, 2)]), zero, zero]
        program.tensor("conv2d", operands, convolve, f"{attributes}, dilation = {array([1, 1])}, acc_type = f32")
    else:
        program.tensor("max_pool2d", [x], slide, f"{attributes}, kernel = {array([kh, kw])}")


def resize(program, x):
    def compute(shape, scale, offsets, borders):
        axes = zip(shape[1:3], scale[::2], scale[1::2], offsets, borders)
        sizes = [program.steps_of((size - 1) * n - offset + border, d) for size, n, d, offset, border in axes]
        need(max(*shape[1:3], *sizes) < 16384)
        return shape[0], *sizes, shape[3]

    x, axes = program.of_rank(x, 4), []
    for size in program.known[x][1:3]:
        n = program.integer(1, 4)
        offset, border = program.integer(0, 1) * (size > 1), program.integer(0, n - 1)
        span = (size - 1) * n - offset + border
        axes.append((n, program.pick([d for d in (2, 3, 1) if program.floors or span % d == 0]), offset, border))
    lists = [axes[0][:2] + axes[1][:2], *list(zip(*axes))[2:]]
    program.tensor("resize", [x, *[program.constant(*each) for each in lists]], compute, 'mode = "BILINEAR"')


def matmul(program, x):
    def compute(a, b, *_):
        need(a[2] == b[1] and (a[0] == b[0] or program.spec == "1.1"))
        return *broadcast(a[:1], b[:1]), a[1], b[2]

    x, zero = program.of_rank(x, 3), program.ones()
    batch, _, inner = program.known[x]
    y = program.partner((batch, inner, program.integer(1, 4)), lambda found: found[:2] == (batch, inner))
    program.tensor("matmul", [x, y, zero, zero], compute)


def arithmetic(program, x):
    """Shape arithmetic, shown by a tensor that is tiled that often."""
    value = program.dim(x)
    for _ in range(program.integer(1, 3)):
        other = program.constant(program.integer(1, 5)) if program.one_in(2) else program.some_scalar()
        left, right = (other, value) if program.one_in(4) else (value, other)
        divisible = program.known[left][0] >= 0 and program.known[right][0] >= 1
        value = program.calculate(program.pick(list(ARITHMETIC)[: None if divisible else 5]), left, right)
        program.scalars.append(value)
    if program.known[value][0] < 1:
        value = program.calculate("add", value, program.constant(1 - program.known[value][0]))
    program.tensor("tile", [program.ones(), value], lambda _, multiples: multiples)


_BUILDERS = [add, add, add, concat, concat, reshape, reshape, slice_, pad, tile, transpose, reduce, window, window]
_BUILDERS += [resize, matmul, arithmetic, arithmetic]


@st.composite
def programs(draw):
    return Program(lambda low, high: draw(st.integers(low, high)))
