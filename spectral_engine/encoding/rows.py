"""Tall arrays are worked on a few rows at a time, so that temporaries stay small."""

CHUNK_ENTRIES = 2**21  # of a chunk in a store, and of a block of a Dask array


def row_blocks(shape: tuple[int, ...], entries: int = 2**17) -> list[slice]:
    """Consecutive slices that cover the rows of a 2-D `shape`, each with about `entries` entries."""
    n_rows, width = shape
    step = max(entries // width, 1)
    return [slice(start, start + step) for start in range(0, n_rows, step)]
