"""Random programs that the interpreter can run. Each step adds a few ops that use the tensor `x`."""

import re
from math import prod

import numpy as np
from interpreter_ops import need
from interpreter_parser import read_type
from program_writer import (
    UNRANKED,
    Attribute,
    Writer,
    axis_attribute,
    indented,
    list_attribute,
    plain_attribute,
    sample,
    tensor_type,
)

SIZES = [1, 2, 2, 3, 4, 4, 5, 6, 8]
ARITHMETIC = ["add", "sub", "mul", "min", "max", "mod", "mod", "div_floor", "div_floor", "div_ceil"]


def some_axis(w, x):
    return w.random.randrange(len(w.shape_of(x)))


def dim(w, x, axis):
    return w.shape_op("dim", [x], axis_attribute(axis))


def computed(w):
    """A shape of length 1 that depends on some tensor's size."""
    if w.scalars and w.one_in(4):
        return w.random.choice(w.scalars)
    x = w.some_tensor()
    value = dim(w, x, some_axis(w, x))
    for _ in range(w.random.choice([0, 1, 1, 1, 2])):
        other = computed(w) if w.one_in(6) else w.const_shape(w.random.randint(2, 4))
        value = w.shape_op(f"{w.random.choice(ARITHMETIC)}_shape", [value, other])
    w.scalars.append(value)
    return value


def entry(w, number):
    """A computed shape of length 1, which holds this number in the known run."""
    places = [(x, axis) for x in w.tensors for axis, size in enumerate(w.shape_of(x)) if size == number]
    if places and w.one_in(2):
        return dim(w, *w.random.choice(places))
    value = computed(w)
    gap = number - w.known[value].item()
    return w.shape_op("add_shape" if gap > 0 else "sub_shape", [value, w.const_shape(abs(gap))]) if gap else value


def joined(w, entries):
    return entries[0] if len(entries) == 1 else w.shape_op("concat_shape", entries, length=len(entries))


def shape(w, numbers, odds=3):
    """A shape that holds these numbers in the known run, with one entry in `odds` computed."""
    varies = [number != -1 and w.one_in(odds) for number in numbers]
    if not any(varies):
        return w.const_shape(*numbers)
    return joined(w, [entry(w, number) if each else w.const_shape(number) for number, each in zip(numbers, varies)])


def partner(w, sizes):
    """A tensor of this shape: an earlier one, a new input or a constant."""
    earlier = [x for x in w.tensors if w.shape_of(x) == tuple(sizes)]
    if earlier and w.one_in(3):
        return w.random.choice(earlier)
    return w.constant(sample(sizes)) if prod(sizes) <= 6 and w.one_in(2) else w.new_input(sample(sizes))


def unary(w, x):
    if w.one_in(2):
        w.op("abs", [x])
    else:
        w.op(w.random.choice(["reverse", "reduce_sum", "reduce_max"]), [x], axis_attribute(some_axis(w, x)))


def transpose(w, x):
    rank = len(w.shape_of(x))
    w.op("transpose", [x], list_attribute("perms", w.random.sample(range(rank), rank), 32))


def broadcast(w, x):
    sizes = [1 if w.one_in(4) else size for size in w.shape_of(x)]
    if w.laxness.get("equalize_ranks"):
        sizes = sizes[w.random.randint(1, len(sizes)) :] or sizes[-1:]
    operands = w.random.sample([x, partner(w, sizes)], 2)
    op = w.random.choice(["add", "sub", "maximum", "mul"])
    w.op(op, [*operands, w.constant([0], "i8")] if op == "mul" else operands)


def concat(w, x):
    axis, sizes = some_axis(w, x), list(w.shape_of(x))
    sizes[axis] = w.random.choice([sizes[axis], 1, 2])
    w.op("concat", [x, partner(w, sizes)], axis_attribute(axis))


def reshaped(w, x, sizes, odds=3):
    sizes = list(sizes)
    if not w.one_in(4):
        sizes[w.random.randrange(len(sizes))] = -1
    return w.op("reshape", [x, shape(w, sizes, odds)])


def regrouped(w, sizes):
    """With two axes merged, or one split."""
    axis = w.random.randrange(len(sizes))
    if axis and w.one_in(2):
        return [*sizes[: axis - 1], sizes[axis - 1] * sizes[axis], *sizes[axis + 1 :]]
    factor = w.random.choice([each for each in (2, 3, 4) if sizes[axis] % each == 0] or [1])
    return [*sizes[:axis], sizes[axis] // factor, factor, *sizes[axis + 1 :]]


def reshape_chain(w, x):
    """Reshapes in a row. Often the last undoes the others."""
    first = w.shape_of(x)
    chain = [x]
    for _ in range(w.random.randint(1, 2)):
        chain.append(reshaped(w, chain[-1], regrouped(w, w.shape_of(chain[-1])), odds=6))
    if w.one_in(2):
        chain.append(reshaped(w, chain[-1], first, odds=6))
    for inner in chain[1:-1]:
        w.tensors.remove(inner)


def round_trip(w, x):
    """Into rows and back, which requires nothing but that the rows come out even."""
    sizes = list(w.shape_of(x))
    row = prod(sizes[1:]) * w.random.choice([each for each in (2, 3, 4) if sizes[0] % each == 0] or [1])
    rows = w.op("reshape", [x, w.const_shape(-1, row)])
    w.op("reshape", [rows, w.const_shape(-1, *sizes[1:])])
    w.tensors.remove(rows)


def pinning_slice(w, x):
    """Its static type is all that limits the size that it computes."""
    sizes = [w.random.choice([size, w.random.randint(1, size)]) for size in w.shape_of(x)]
    operands = [x, w.const_shape(*[0] * len(sizes)), shape(w, sizes, odds=1 + (len(sizes) > 1))]
    w.tensors.append(w.op("slice", operands, declared=tensor_type(sizes)))


def slice_(w, x):
    starts = [w.random.randrange(min(size, 3)) for size in w.shape_of(x)]
    rests = [size - start for size, start in zip(w.shape_of(x), starts)]
    sizes = [w.random.choice([-1, rest, w.random.randint(1, rest)]) for rest in rests]
    w.op("slice", [x, shape(w, starts), shape(w, sizes, odds=2)])


def pad(w, x):
    amounts = [w.random.randint(0, 2) for _ in w.shape_of(x) * 2]
    # The verifier of LLVM 22 takes only constant amounts.
    padding = w.const_shape(*amounts) if w.form == "LLVM 22" else shape(w, amounts, odds=len(amounts))
    w.op("pad", [x, padding, w.constant([7.0])])


def tile(w, x):
    w.op("tile", [x, shape(w, [w.random.randint(1, 2) for _ in w.shape_of(x)])])


def assertion(w, x):
    need(w.form != "LLVM 22", "that release has no assertions")
    value = computed(w)
    other = shape(w, w.known[value].tolist())
    allows = plain_attribute("allow_broadcast", "true" if w.one_in(5) else "false")
    w.write(w.spelled("assert_equal_shape", [value, other], allows) + "()")


def as_image(w, x):
    if len(w.shape_of(x)) == 4:
        return x
    return w.op("reshape", [x, joined(w, [w.const_shape(1), dim(w, x, 0), w.const_shape(-1), w.const_shape(1)])])


def some_stride(w, span):
    return w.random.choice([each for each in (1, 2, 2, 2, 3) if span % each == 0 or w.laxness.get("floor_division")])


def window(w, x):
    x = as_image(w, x)
    kernel, stride, padding = [], [], []
    for size in w.shape_of(x)[1:3]:
        kernel.append(taps := w.random.randint(1, min(size + 1, 3)))
        before = w.random.randrange(taps)
        padding += [before, w.random.randrange(taps) if w.one_in(6) else before]
        stride.append(some_stride(w, size + sum(padding[-2:]) - taps))
    lists = {"kernel": kernel, "stride": stride, "pad": padding}
    accumulator = plain_attribute("acc_type", "f32")
    kind = w.random.choice(["max_pool2d", "avg_pool2d", "conv2d", "max_pool2d_adaptive"])
    if kind == "max_pool2d_adaptive" and w.form != "LLVM 22":
        w.op(kind, [x, *(shape(w, each, odds=8) for each in lists.values())])
    elif kind == "conv2d":
        weight, zero = w.constant(sample((1, *kernel, w.shape_of(x)[3]))), w.constant([0.0])
        lists = {"pad": padding, "stride": stride, "dilation": [1, 1]}
        w.op(kind, [x, weight, zero, zero, zero], *map(list_attribute, lists, lists.values()), accumulator)
    elif kind == "avg_pool2d":
        zero = w.constant([0.0])
        w.op(kind, [x, zero, zero], *map(list_attribute, lists, lists.values()), accumulator)
    else:
        w.op("max_pool2d", [x], *map(list_attribute, lists, lists.values()))


def resize(w, x):
    x = as_image(w, x)
    scale, border = [], []
    for size in w.shape_of(x)[1:3]:
        up = w.random.randint(1, 3)
        border.append(w.random.randrange(up))
        scale += [up, some_stride(w, (size - 1) * up + border[-1])]
    word = w.random.choice(["BILINEAR", "NEAREST_NEIGHBOR"])
    mode = Attribute("mode", word, f"<{word}>", f"#tosa.resize_mode<{word}>")
    w.op("resize", [x, w.const_shape(*scale), w.const_shape(0, 0), w.const_shape(*border)], mode)


def cast(w, x):
    w.define(f"tensor.cast {x} : {w.types[x]} to ")


def custom(w, x):
    names = {"operator_name": w.random.choice(["blur", "halve"]), "domain_name": "my", "implementation_attrs": ""}
    w.op("custom", [x], *(plain_attribute(key, f'"{name}"') for key, name in names.items()))


def foreign_generic(w, x):
    w.define(f'"my.{w.random.choice(["blur", "halve"])}"({x}) : ({w.types[x]}) -> ')


def foreign_custom(w, x):
    """Ops in forms of their own, where the last type need not be the result's. No tool here reads `flow`."""
    declared = w.types[x]
    need(w.form == "LLVM 22" and declared != UNRANKED and not w.laxness.get("forget"), "not for this program")
    if w.one_in(3):
        name = w.define(f"sparse_tensor.convert {x} : {declared} to {declared}", declared)
        w.tensors.append(name)
        return
    first = ", ".join([w.define("arith.constant 0 : index", "index")] * len(w.shape_of(x)))
    if w.one_in(4):
        element = w.define(f"flow.tensor.load {x}[{first}] : {declared}", "f32")
    else:
        memref = declared.replace("tensor", "memref")
        buffer = w.define(f"bufferization.to_buffer {x} : {declared} to {memref}", memref)
        element = w.define(f"memref.load {buffer}[{first}] : {memref}", "f32")
    doubled = w.define(f"arith.addf {element}, {element} : f32", "f32")
    w.tensors.append(w.define(f"tensor.from_elements {doubled} : tensor<1xf32>", "tensor<1xf32>"))


def condition(w):
    """An input, which the judge varies, or else a constant."""
    value = np.array(w.one_in(2))
    if w.in_callee or w.one_in(5):
        return w.constant(value, "i1")
    earlier = [name for name in w.inputs if w.types[name] == "tensor<i1>"]
    return earlier[0] if earlier else w.new_input(value, "tensor<i1>")


def body(w, argument):
    """Fills a region that starts from this tensor, and gives the last one."""
    inputs = len(w.inputs)
    add_step(w, argument)
    if w.one_in(3):
        add_step(w, w.tensors[-1])
    need(len(w.inputs) == inputs, "a region adds no input")
    return w.tensors[-1]


def block(w, arguments, lines, results, dialect="tosa"):
    label = [f"^bb0({w.typed(arguments)}):"] if arguments else []
    return "\n".join([*label, indented([*lines, f"{dialect}.yield {', '.join(results)} : {w.types_of(results)}"])])


def common_type(w, tensors):
    """One that holds for each of these in the known run."""
    shapes = [w.shape_of(x) for x in tensors]
    if len(set(map(len, shapes))) > 1:
        return UNRANKED
    return tensor_type([sizes[0] if len(set(sizes)) == 1 and w.one_in(8) else "?" for sizes in zip(*shapes)])


def branch(w, x):
    chooser, blocks, results = condition(w), [], []
    for _ in range(2):
        with w.region() as lines:
            argument = w.bind(w.new_name(), w.types[x], w.known[x])
            results.append(argument if w.one_in(4) else body(w, argument))
        blocks.append(block(w, [argument], lines, results[-1:]))
    declared = common_type(w, results)
    if w.form == "generic":
        text = f'"tosa.cond_if"({chooser}, {x}) ({{\n{blocks[0]}\n}}, {{\n{blocks[1]}\n}})'
        text += f" : (tensor<i1>, {w.types[x]}) -> {declared}"
    else:
        text = f"tosa.cond_if {chooser} ({w.new_name()} = {x}) : tensor<i1> ({w.types[x]}) -> {declared}"
        text += f" {{\n{blocks[0]}\n}} else {{\n{blocks[1]}\n}}"
    w.tensors.append(w.define(text, declared))


def need_compatible(*types):
    """The verifier asks this even of a region that the known run does not enter."""
    columns = zip(*[read_type(each).dims or () for each in types])
    need(all(None in sizes or len(set(sizes)) == 1 for sizes in columns), "the types contradict each other")


def loop(w, x):
    """Two flags are shifted out, one in each round, so that it makes up to two rounds."""
    entering = [condition(w), condition(w), x]
    declared = w.types[x] if w.one_in(2) else tensor_type("?" * len(w.shape_of(x)))
    types = ["tensor<i1>", "tensor<i1>", declared]

    def arguments():
        return [w.bind(w.new_name(), kind, w.known[name]) for name, kind in zip(entering, types)]

    with w.region():
        tested = arguments()
    with w.region() as lines:
        carried = arguments()
        result = body(w, carried[2])
        need(len(w.shape_of(result)) == len(w.shape_of(x)), "the rank must stay")
        need_compatible(w.types[result], w.types[x])
        round_ = block(w, carried, lines, [carried[1], w.constant(False, "i1"), result])
    signature = f"({w.types_of(entering)}) -> ({', '.join(types)})"
    if w.form == "generic" or declared != w.types[x]:
        text = (
            f'"tosa.while_loop"({", ".join(entering)}) ({{\n{block(w, tested, [], tested[:1])}\n}}, {{\n{round_}\n}})'
        )
        text += f" : {signature}"
    else:
        text = f"tosa.while_loop ({', '.join(map('{} = {}'.format, tested, entering))}) : {signature}"
        text += f" {{\n{block(w, [], [], tested[:1])}\n}} do {{\n{round_}\n}}"
    names = [w.new_name() for _ in types]
    w.write(f"{', '.join(names)} = {text}")
    w.bind(names[2], declared, w.known[names[2]])


def index(w, number):
    need(w.form == "LLVM 22", "the other tool reads neither arith nor scf")
    return w.define(f"arith.constant {number} : index", "index")


def some_size(w):
    x = w.some_tensor()
    return w.define(f"tensor.dim {x}, {index(w, some_axis(w, x))} : {w.types[x]}", "index")


def compared(w, predicate, left, right):
    return w.define(f"arith.cmpi {predicate}, {left}, {right} : index", "i1")


def scalar_condition(w):
    """Mostly one that the sizes decide."""
    if w.form == "LLVM 22" and w.one_in(4):
        return w.define(f"tensor.extract {condition(w)}[] : tensor<i1>", "i1")
    other = some_size(w) if w.one_in(4) else index(w, w.random.choice(SIZES))
    return compared(w, w.random.choice(["eq", "ne", "slt", "sge"]), some_size(w), other)


def trip_count(w):
    """At most 2, since a round may multiply a tensor's size."""
    if w.one_in(2):
        return index(w, w.random.randint(0, 2))
    return w.define(f"arith.remsi {some_size(w)}, {index(w, 3)} : index", "index")


def as_type(w, x, declared):
    """scf wants the very same type wherever a value is passed on."""
    need(declared == UNRANKED or declared.count("x") == len(w.shape_of(x)), "a cast keeps the rank")
    need_compatible(w.types[x], declared)
    return x if w.types[x] == declared else w.define(f"tensor.cast {x} : {w.types[x]} to {declared}", declared)


def scf_branch(w, x):
    chooser, blocks = scalar_condition(w), []
    declared = w.random.choice([w.types[x], UNRANKED, *[tensor_type("?" * len(w.shape_of(x)))] * 4])
    for _ in range(2):
        with w.region() as lines:
            result = as_type(w, x if w.one_in(4) else body(w, x), declared)
        blocks.append(block(w, [], lines, [result], "scf"))
    if w.one_in(3):
        text = f'"scf.if"({chooser}) ({{\n{blocks[0]}\n}}, {{\n{blocks[1]}\n}}) : (i1) -> {declared}'
    else:
        text = f"scf.if {chooser} -> ({declared}) {{\n{blocks[0]}\n}} else {{\n{blocks[1]}\n}}"
    w.bind(name := w.define(text, declared), declared, w.known[name])


def scf_round(w, counter, carried):
    """Fills a loop's body, which may ask something of the counter, and gives the tensor for the next round."""
    if w.one_in(3):
        w.write(f'cf.assert {compared(w, w.random.choice(["slt", "ne"]), counter, some_size(w))}, ""')
    return as_type(w, body(w, carried), w.types[carried])


def carried_tensor(w, x):
    return as_type(w, x, w.types[x] if w.one_in(2) else tensor_type("?" * len(w.shape_of(x))))


def scf_for(w, x):
    x, bounds = carried_tensor(w, x), [index(w, 0), trip_count(w), index(w, w.random.choice([1, 1, 2]))]
    declared = w.types[x]
    with w.region() as lines:
        counter, carried = [w.bind(w.new_name(), w.types[each], w.known[each]) for each in (bounds[0], x)]
        result = scf_round(w, counter, carried)
    if w.one_in(3):
        text = f'"scf.for"({", ".join(bounds)}, {x}) ({{\n{block(w, [counter, carried], lines, [result], "scf")}\n}})'
        text += f" : (index, index, index, {declared}) -> {declared}"
    else:
        text = "scf.for {} = {} to {} step {}".format(counter, *bounds)
        text += f" iter_args({carried} = {x}) -> ({declared}) {{\n{block(w, [], lines, [result], 'scf')}\n}}"
    w.bind(name := w.define(text, declared), declared, w.known[name])


def scf_while(w, x):
    """Its test may change the tensor too, and passes the two values on in the other order."""
    entering, limit = [index(w, 0), carried_tensor(w, x)], trip_count(w)
    with w.region() as lines:
        tested = [w.bind(w.new_name(), w.types[each], w.known[each]) for each in entering]
        passed = [body(w, tested[1]) if w.one_in(3) else tested[1], tested[0]]
        goes_on = scalar_condition(w) if w.one_in(5) else None
        is_early = compared(w, "slt", tested[0], limit)
        goes_on = w.define(f"arith.andi {is_early}, {goes_on} : i1", "i1") if goes_on else is_early
    test = indented([*lines, f"scf.condition({goes_on}) {', '.join(passed)} : {w.types_of(passed)}"])
    with w.region() as lines:
        carried = [w.bind(w.new_name(), w.types[each], w.known[each]) for each in passed]
        result = as_type(w, scf_round(w, carried[1], carried[0]), w.types[entering[1]])
        counter = w.define(f"arith.addi {carried[1]}, {index(w, 1)} : index", "index")
    round_ = block(w, carried, lines, [counter, result], "scf")
    signature = f"({w.types_of(entering)}) -> ({w.types_of(passed)})"
    if w.one_in(3):
        text = f'"scf.while"({", ".join(entering)}) ({{\n^bb0({w.typed(tested)}):\n{test}\n}}, {{\n{round_}\n}})'
        text += f" : {signature}"
    else:
        text = f"scf.while ({', '.join(map('{} = {}'.format, tested, entering))}) : {signature}"
        text += f" {{\n{test}\n}} do {{\n{round_}\n}}"
    name = w.new_name()
    w.write(f"{name}, {w.new_name()} = {text}")
    w.bind(name, w.types[passed[0]], w.known[name])


def call(w, x):
    """A new private function, called once or at two sites."""
    with w.region(isolated=True) as lines:
        argument = w.bind(w.new_name(), w.types[x], w.known[x])
        result = body(w, argument)
    callee = w.new_name().replace("%v", "@f")
    w.add_callee(w.function(f"private {callee}", [argument], lines, [result]))
    operands = [x]
    if w.one_in(2):
        sizes = [size * w.random.randint(1, 2) for size in w.shape_of(x)]
        operands.append(w.new_input(sample(sizes), w.types[x]))
    for operand in operands:
        text = f"func.call {callee}({operand}) : ({w.types[x]}) -> {w.types[result]}"
        w.tensors.append(w.define(text, w.types[result]))


_FLAT = [unary, transpose, broadcast, broadcast, concat, reshape_chain, reshape_chain, slice_, slice_, slice_, pad]
_FLAT += [tile, assertion, assertion, window, window, resize, cast, custom, foreign_generic, foreign_custom]
_FLAT += [round_trip, pinning_slice]
_NESTING = [branch, branch, loop, loop, call, call, scf_branch, scf_branch, scf_for, scf_for, scf_while]


def add_step(w, x, favourites=()):
    steps = _FLAT + (_NESTING if w.depth < 2 else [])
    before = len(w.lines)
    while len(w.lines) == before:
        with w.attempt():
            w.random.choice(favourites if favourites and w.one_in(2) else steps)(w, x)


def random_program(random, laxness, favourites=()):
    """Its writer, its text and its results: each tensor that nothing uses, so that no value goes unseen."""
    w = Writer(random, laxness)
    rank = 4 if window in favourites else random.choice([1, 1, 1, 2, 2, 3, 4])
    sizes = [random.choice(SIZES) for _ in range(rank)]
    w.new_input(sample([1, *sizes[1:3], random.randint(1, 2)] if rank == 4 else sizes))
    for _ in range(random.choice([1, 1, 2, 2, 3, 4, 6])):
        add_step(w, w.some_tensor(), favourites)
    mentions = re.findall(r"%\w+", "\n".join(w.lines))
    results = [x for x in w.tensors if x not in w.inputs and mentions.count(x) == 1] or w.tensors[-1:]
    text = "".join(w.callees) + w.function("@main", w.inputs, w.lines, results)
    return w, text, results
