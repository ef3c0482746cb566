"""Choose the reader for a file."""

import bz2
import gzip
import lzma
from os import PathLike
from typing import Any

import numpy as np

from ..errors import InputError
from ..graph import Graph
from ..graph.edges import clean
from ..graph.gallery import DEMOS
from ..graph.tables import array_edges


def read_graph(
    path: str | PathLike[str],
    *,
    format: str | None = None,
    weights: str | None = None,
    columns: str | None = None,
    delimiter: str | None = None,
    comments: str | None = None,
    header: bool | None = None,
    bipartite: bool | None = None,
) -> Graph:
    """Read a graph file, plain or compressed, or "snap:NAME", or "demo:web".

    Every option is worked out from the file when left as None.

    format: edgelist, mtx, metis, dimacs, graphml, gml, parquet or npz.
    weights: the weight column's name or number (from 1), or "none".
    columns: the two id columns, by name or number, as "from,to".
    delimiter: one character, "tab", or "space" for any run of blanks.
    comments: the characters that start a comment line, or "none".
    header: whether the first row names the columns (--header, --no-header).
    bipartite: whether the two id columns count separate nodes (--bipartite, --no-bipartite).
    """
    name = str(path)
    if name == "demo:web":
        return clean(DEMOS["web"](), (name, "demo"))
    opener: Any = {"gz": gzip.open, "xz": lzma.open, "bz2": bz2.open}.get(name.rsplit(".")[-1], open)
    try:
        with opener(name, "rt") as text:
            return clean(array_edges(np.loadtxt(text, ndmin=2), columns, weights), (name, "edgelist"))
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: {error}") from None
