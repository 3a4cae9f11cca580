"""What the tests of strided ops share: their lists as text, and their windows in NumPy."""

import numpy as np


def arrays(**lists):
    return ", ".join(f"{name} = array<i64: {', '.join(map(str, entries))}>" for name, entries in lists.items())


def windows(image, kernel, stride, pad, dilation, fill):
    """Axes: batch, each output axis, channel, each kernel axis."""
    padded = np.pad(image, [(0, 0), *zip(pad[::2], pad[1::2]), (0, 0)], constant_values=fill)
    extents = [(size - 1) * gap + 1 for size, gap in zip(kernel, dilation)]
    view = np.lib.stride_tricks.sliding_window_view(padded, extents, axis=tuple(range(1, len(kernel) + 1)))
    return view[:, *[np.s_[::step] for step in stride], :, *[np.s_[::gap] for gap in dilation]]
