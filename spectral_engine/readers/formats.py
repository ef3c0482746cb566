"""The formats, and how a file's own is told from its first bytes and its name."""

import re
from collections.abc import Callable
from pathlib import PurePath

from ..errors import InputError
from ..graph.edges import Edges
from .binary import read_npz, read_parquet
from .dimacs import read_dimacs
from .edge_list import read_edge_list
from .markup import read_gml, read_graphml
from .matrix_market import read_matrix_market
from .metis import read_metis
from .options import ReadOptions
from .streams import Content

READERS: dict[str, Callable[[Content, ReadOptions], Edges]] = {
    "edgelist": read_edge_list,
    "mtx": read_matrix_market,
    "metis": read_metis,
    "dimacs": read_dimacs,
    "graphml": read_graphml,
    "gml": read_gml,
    "parquet": read_parquet,
    "npz": read_npz,
}
ALIASES = dict.fromkeys(("csv", "tsv", "txt", "snap", "konect"), "edgelist")

_SIGNATURES = {
    "parquet": rb"PAR1[\x00-\x08\x0e-\x1f]",
    "mtx": rb"(?i)\s*%%?\s*MatrixMarket",
    "graphml": rb"(?s)\s*<[?!g].*<graphml\b|\s*<graphml\b",
    "gml": rb"(?:\s++|(?:#|Creator|Version)[^\r\n]*+)*+graph\s*\[",
    "dimacs": rb"(?:\s++|c\b[^\r\n]*+)*+p[ \t]+(?:sp|edges?|col|max|min|asn|tw|td|ds)[ \t]+\d+[ \t]+\d+\s",
}
_SUFFIXES = {
    "mtx": (".mtx", ".mm"),
    "metis": (".graph", ".metis", ".chaco"),
    "dimacs": (".gr", ".dimacs", ".col", ".clq"),
    "graphml": (".graphml", ".graphmlz"),
    "gml": (".gml",),
    "parquet": (".parquet", ".pq"),
    "npz": (".npz",),
}
# Read as edge lists, some of these would give a wrong graph and no error.
_UNSUPPORTED_SUFFIXES = (
    ".adjlist .dot .gexf .gpickle .gv .json .jsonl .npy .ods .pickle .pkl .pt .sif .xls .xlsx"
)
_UNSUPPORTED_START = rb"(?i)\s*(?:<[?!]|<html|\*(?:vertices|network)\b)"


def detect_format(content: Content) -> str:
    head = content.head.removeprefix(b"\xef\xbb\xbf")
    suffix = PurePath(content.name).suffix.lower()
    for format, signature in _SIGNATURES.items():
        if re.match(signature, head):
            return format
    for format, suffixes in _SUFFIXES.items():
        if suffix in suffixes:
            return format
    if suffix in _UNSUPPORTED_SUFFIXES.split() or re.match(_UNSUPPORTED_START, head):
        raise InputError(
            f"this format is not read; save the graph as CSV, or as one of {', '.join(READERS)}, "
            "or name the format with --format"
        )
    return "edgelist"
