"""The kernels' source, and the sizes that it shares with their callers."""

from importlib.resources import files

import numpy as np

WIDTH = 32  # columns of a panel: a row is one 128-byte cache line in float32
LANES = WIDTH // 4  # threads to a row, with four columns each
THREADS = 256  # to a thread block
SEGMENT = 64  # the most edges that one row's threads sum
GRAM_ROWS = 32  # rows staged in shared memory by `gram`
COMBINE_ROWS = 4 * THREADS // LANES  # and by `combine`


def kernel_source() -> str:
    return "".join(
        (files(__package__) / f"{name}.cu").read_text("ascii")
        for name in ("quad", "step", "blocks", "vectors")
    )


def compiler_options(dtype: np.dtype) -> tuple[str, ...]:
    """The source is compiled once for each precision."""
    macros = {
        "REAL": {"float32": "float", "float64": "double"}[dtype.name],
        "WIDTH": WIDTH,
        "LANES": LANES,
        "THREADS": THREADS,
        "SEGMENT": SEGMENT,
        "GRAM_ROWS": GRAM_ROWS,
        "COMBINE_ROWS": COMBINE_ROWS,
    }
    return tuple(f"-D{name}={value}" for name, value in macros.items())
