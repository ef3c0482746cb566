"""From a path or a name to a cleaned graph."""

import os
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import InputError, TooLargeError
from ..graph import Graph
from ..graph.edges import Edges, clean
from ..graph.gallery import DEMOS
from .formats import ALIASES, READERS, detect_format
from .options import ReadOptions
from .streams import open_content


def read_graph(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    weights: str | None = None,
    columns: str | None = None,
    delimiter: str | None = None,
    comments: str | None = None,
    header: bool | None = None,
    bipartite: bool | None = None,
    client: Any = None,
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
    client: a Dask client whose workers do the reading. `path` may then be a glob of parts, or an fsspec URL.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read_graph takes a path, not a {type(path).__name__}; for objects, use as_graph")
    name = shown = os.fspath(path)
    options = ReadOptions(weights, columns, delimiter, comments, header, bipartite)
    format = ALIASES.get(format, format) if format else None
    if format and format not in READERS:
        raise InputError(f"--format {format} is unknown; choose from {', '.join(READERS)}")
    try:
        if name.startswith("demo:"):
            return clean(_demo(name.removeprefix("demo:"), options), (name, "demo"))
        if name.startswith("snap:"):
            from .snap import fetch

            shown = str(fetch(name.removeprefix("snap:")))
        if client is not None:
            from ..cluster.reading import read_files

            return read_files(client, shown, name, format, options)
        with open_content(Path(os.path.expanduser(shown))) as content:
            format = format or detect_format(content)
            edges = READERS[format](content, options)
        pa.default_memory_pool().release_unused()  # Arrow would hold on to it throughout the solve
        return clean(edges, (name, format))
    except (InputError, TooLargeError) as error:
        raise type(error)(f"{shown}: {error}") from None
    except MemoryError:
        raise TooLargeError(f"{shown}: memory ran out while reading it; use a machine with more") from None


def _demo(name: str, options: ReadOptions) -> Edges:
    if name not in DEMOS:
        raise InputError(f"there is no such built-in graph; choose from demo:{', demo:'.join(DEMOS)}")
    options.allow_only("weights")
    options.keeps_weights()
    return DEMOS[name]()
