"""Random source models, which can be exported at any size. Each op that a file leaves open has a random meaning.

A step draws its numbers for the shape that it meets at the old size, and gives a layer that writes it for any.
"""

from contextlib import suppress
from math import log, prod
from random import Random

import numpy as np
from interpreter_ops import Refused, need
from styled_exporter import STYLES, StyledExporter

LONGEST = 72


def crop(random, w, x):
    axis = random.choice(w.spatial)
    old = w.shape_of(x)[axis]
    near, far, size = random.choice([0, 0, 1, 2]), random.randint(1, 4), random.randint(2, max(old - 2, 2))
    parts = random.choice([2, 3, 4, 6])
    option, bounds = random.choice(
        [
            ("margins", lambda n: (near, -far)),
            ("margins", lambda n: (far, n - near)),
            ("length", lambda n: (near, near + size)),
            ("length", lambda n: (-near - size, n - near)),
            ("length", lambda n: (max(n - size, 0) // 2, max(n - size, 0) // 2 + size)),
            ("fraction", lambda n: (0, n // parts)),
            ("fraction", lambda n: (n // parts, n)),
            ("fraction", lambda n: (n // 4, 3 * n // 4)),
        ]
    )
    need(1 < len(range(old)[slice(*bounds(old))]) < old, "an exporter drops a slice of everything")
    need(option != "length" or near + size < old, "only by chance does a length reach the far end")
    need(option != "fraction" or old >= 6, "a share must show")
    need(min(bounds(old)) >= -old and max(bounds(old)) <= old, "one that clamps already hides its length")
    return lambda w, x: w.meaning(slice=option).cut(x, axis, *bounds(w.shape_of(x)[axis]))


def roll(random, w, x):
    axis, steps, parts = random.choice(w.spatial), random.randint(1, 4), random.choice([2, 3, 4, 6])
    option, place = random.choice(
        [("margins", lambda n: n - steps), ("length", lambda n: steps), ("fraction", lambda n: n - n // parts)]
    )
    old = w.shape_of(x)[axis]
    need(old > 2 * steps and old >= 2 * parts, "too short")

    def layer(w, x):
        n = w.meaning(slice=option).shape_of(x)[axis]
        need(0 < place(n) < n, "too short")
        return w.concat(axis, w.cut(x, axis, place(n), n), w.cut(x, axis, 0, place(n)))

    return layer


def chunk(random, w, x):
    axis, count = random.choice(w.spatial), random.choice([2, 3, 4])
    need((old := w.shape_of(x)[axis]) - (count - 1) * -(-old // count) > 1, "a 1 fits anywhere")

    def layer(w, x):
        size = -(-w.meaning(slice="fraction").shape_of(x)[axis] // count)
        parts = [w.cut(x, axis, at * size, (at + 1) * size) for at in range(count)]
        return w.concat(axis, *[w.op("sub", [part, w.reduce("max", part, axis)]) for part in parts])

    return layer


def resize(random, w, x):
    grid, (up, down) = w.some_grid(random), random.choice([(2, 1), (2, 1), (3, 1), (3, 2), (1, 2)])
    sizes = [random.randint(3, 20) for _ in w.spatial]
    if random.random() < 0.5:
        need(sizes != w.lengths(x), "an exporter drops it")
        return lambda w, x: w.meaning(resize="size").interpolate(x, sizes, grid)
    return lambda w, x: w.meaning(resize="factor").interpolate(x, [n * up // down for n in w.lengths(x)], grid)


def pool(random, w, x):
    kind, side = random.choice(["avg", "max"]), random.randint(2, 4)
    if random.random() < 0.5:
        return lambda w, x: w.meaning(pool="kernel").windows(f"{kind}_pool2d", x, side, side, 0)
    need(all(n % side == 0 and n > side for n in w.lengths(x)), "its cells must divide the map")
    w.is_coincidence |= kind == "max" and set(w.lengths(x)) == {2 * side}
    return lambda w, x: w.meaning(pool="cells").cells(kind, x, side)


def strided(random, w, x):
    name = random.choice(["conv2d", "conv2d", "max_pool2d", "avg_pool2d"])
    taps, stride = random.choice([(3, 1), (3, 2), (3, 2), (1, 2), (5, 2), (4, 2), (2, 2), (3, 3), (5, 3)])
    paddings = [0, (taps - 1) // 2, *["same"] * 2 * (w.style == "tflite")]
    padding = random.choice(paddings + ["ceil"] * (w.style != "tflite" and name == "max_pool2d" and taps > 1))
    truth = padding if isinstance(padding, str) else "symmetric"
    return lambda w, x: w.meaning(padding=truth, pool="kernel").windows(name, x, taps, stride, padding)


def transposed(random, w, x):
    taps, padding = random.choice([(2, 0), (4, 1), (3, 1)])
    return lambda w, x: w.meaning().spread(x, taps, padding)


def split(random, w, x):
    axis = random.choice(w.spatial)
    old = w.shape_of(x)[axis]
    need(divisors := [each for each in range(2, 7) if old % each == 0 and each < old], "nothing divides it")
    # Two splits of one dim into the same parts are one question.
    number, option = random.choice(divisors), w.habits.setdefault("split", random.choice(["size", "count"]))

    def layer(w, x):
        shape = w.meaning(split=option).shape_of(x)
        parts = (-1, number) if option == "size" else (number, -1)
        y = w.reshape(x, *shape[:axis], *parts, *shape[axis + 1 :])
        return w.reshape(w.op("sub", [y, w.reduce("max", y, axis + 1)]), *shape)

    return layer


def centre(random, w, x):
    """Takes off a sum that is a mean, or has another scale."""
    axes = random.choice([w.spatial, w.spatial[:1], w.spatial[-1:]])
    option, scale = random.choice(
        [
            *[("count", each) for each in (lambda n: 1 / n, lambda n: 1 / max(n - 1, 1), lambda n: n**-0.5)],
            *[("fixed", each) for each in (lambda n: 0.1, lambda n: 0.03)],
        ]
    )
    w.is_coincidence |= option == "fixed" and prod(w.shape_of(x)[axis] for axis in axes) in (10, 11)

    need(scale(prod(w.shape_of(x)[axis] for axis in axes)) != 1, "an exporter drops it")

    def layer(w, x):
        total = x
        for axis in axes:
            total = w.meaning(scale=option).reduce("sum", total, axis)
        return w.op("sub", [x, w.times(total, scale(prod(w.shape_of(x)[axis] for axis in axes)))])

    return layer


def scale(random, w, x):
    axis, formula = random.choice(w.spatial), random.choice([lambda n: 4 / (4 * n), lambda n: n**-0.5, log])
    need((old := w.shape_of(x)[axis]) >= 5, "halves and thirds are everywhere")
    if random.random() < 0.5:
        return lambda w, x: w.meaning(scale="fixed").times(x, formula(old))
    return lambda w, x: w.meaning(scale="count").times(x, formula(w.shape_of(x)[axis]))


def pad(random, w, x):
    axis, number, multiple = random.choice(w.spatial), random.randint(1, 5), random.choice([4, 8, 16])
    old, place = (
        w.shape_of(x)[axis],
        random.choice([lambda k: (0, k), lambda k: (k, 0), lambda k: (k // 2, k - k // 2)]),
    )
    option, amount = random.choice(
        [
            ("fixed", lambda n: number),
            (f"multiple:{multiple}", lambda n: -n % multiple),
            ("total", lambda n: old + 3 * number - n),
        ]
    )
    need(amount(old) > 0, "an exporter drops it")
    need(option == "fixed" or place(amount(old)) == place(amount(old) + 2) or amount(old) > 1, "1 has no middle")
    return lambda w, x: w.meaning(pad=option).pad(x, {axis: place(amount(w.shape_of(x)[axis]))})


def reflect(random, w, x):
    axis = random.choice(w.spatial)
    need(w.shape_of(x)[axis] > 4, "too short")
    return lambda w, x: w.meaning().concat(axis, w.cut(x, axis, 1, 2), x, w.cut(x, axis, -2, -1))


def positions(random, w, x):
    axis = random.choice(w.spatial)
    option, step = random.choice(
        [("count", lambda n: 1 / n), ("count", lambda n: 2 / max(n - 1, 1)), ("fixed", lambda n: 0.1)]
    )
    need(w.shape_of(x)[axis] > 4, "too short")
    return lambda w, x: w.meaning(scale=option).op("add", [x, w.times(w.counted(x, axis), step(w.shape_of(x)[axis]))])


def next_position(random, w, x):
    """As in a decode step."""
    axis, option = random.choice(w.spatial), random.choice(["length", "fixed"])
    need((old := w.shape_of(x)[axis]) > 2, "too short")
    return lambda w, x: w.meaning(position=option).with_row(x, w.shape_of(x)[axis] if option == "length" else old)


def attend(random, w, x):
    need(len(w.spatial) == 1 and w.lengths(x)[0] > 2, "only sequences have a mask")
    window = random.choice([2 * LONGEST, w.lengths(x)[0] + random.randint(0, 3)])
    return lambda w, x: w.meaning(mask="causal" if window == 2 * LONGEST else f"window:{window}").attend(x, window)


def activate(random, w, x):
    return lambda w, x: w.meaning().op("tanh", [x])


def residual(random, w, x):
    inner = chain(random, w, x, random.randint(1, 2), KEEPING)
    return lambda w, x: w.op("add", [x, inner(w, x)])


def skip(random, w, x):
    """The branch comes back to the size of the map that it joins, by a resize or by a crop of that map."""
    with w.trial():
        inner = chain(random, w, x, random.randint(1, 2), [pool, strided, crop, resize])
        pairs = list(zip(w.lengths(inner(w, x)), w.lengths(x)))
    need(all(new != old for new, old in pairs), "an exporter drops what changes nothing")
    grid, is_cropped = w.some_grid(random), all(1 < new < old - 1 for new, old in pairs) and random.random() < 0.3

    def layer(w, x):
        y = w.op("tanh", [inner(w, x)])
        if not is_cropped:
            return w.op("add", [x, w.meaning(resize="match").interpolate(y, w.lengths(x), grid)])
        for axis, size, n in zip(w.spatial, w.lengths(y), w.lengths(x)):
            need(size <= n, "too short")
            x = w.meaning(slice="match").cut(x, axis, (n - size) // 2, (n - size) // 2 + size)
        return w.op("add", [x, y])

    return layer


def side_output(random, w, x):
    inner = chain(random, w, x, random.randint(1, 2), SIMPLE)
    head = random.choice([None, None, "avg", "max"])

    def layer(w, x):
        y = inner(w, x)
        w.results.append(w.meaning(pool="cells").cells(head, y, 1) if head else y)
        return x

    return layer


KEEPING = [roll, chunk, split, centre, scale, positions, next_position, attend, activate]
SIMPLE = [*KEEPING, crop, crop, resize, pool, strided, strided, transposed, pad, pad, reflect]
STEPS = [*SIMPLE, residual, skip, skip, side_output]


def chain(random, w, x, length, steps):
    """It leaves nothing written. A map keeps at least two rows, since a 1 fits anywhere."""
    layers = []
    with w.trial():
        while len(layers) < length:
            with suppress(Refused):
                layer = random.choice(steps)(random, w, x)
                w.takes_back = False
                y = layer(w, x)
                need(not w.takes_back, "such a slice is taken to follow that piece")
                need(all(1 < n <= LONGEST for n in w.lengths(y)), "out of range")
                x, layers = y, [*layers, layer]

    def whole(w, x):
        for layer in layers:
            x = layer(w, x)
        return x

    return whole


class Source:
    def __init__(self, seed):
        self.random = random = Random(seed)
        self.style, rank = random.choice(STYLES), random.choice([1, 2])
        self.old = [random.choice([8, 12, 12, 16, 18, 24, random.randint(7, 25)]) for _ in range(rank)]
        w = StyledExporter(self.style, self.old)
        self._layers = chain(random, w, w.inputs[0], random.randint(1, 4), STEPS)
        self.is_coincidence = w.is_coincidence

    def export(self, lengths):
        """Raises `Refused` if the source does not take that size."""
        w = StyledExporter(self.style, lengths)
        w.results.append(self._layers(w, w.inputs[0]))
        return w

    def at_another_size(self):
        """None if none of a few sizes will do."""
        for _ in range(20):
            choices = [[n, 2 * n, n + 12, n * 3 // 2, n * 2 // 3, self.random.randint(5, 40)] for n in self.old]
            if (lengths := list(map(self.random.choice, choices))) != self.old:
                with suppress(Refused):
                    return self.export(lengths)
        return None


def random_input(shape, seed):
    return np.random.default_rng(seed).standard_normal(shape).astype("f4")
