"""The arguments and options of the commands. One left out is None, and the library supplies its default."""

from typing import Annotated, Any

import typer

from ..errors import InputError
from ..options import ComponentMode, Device, FilterKind, LaplacianKind, Method, PreconditionerKind


def _option(panel: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, show_default=False, **settings)


_OUTPUT, _SPECTRUM, _COORDINATES, _SOLVER, _READING = "Output", "Spectrum", "Coordinates", "Solver", "Reading"

Output = Annotated[
    str, _option(_OUTPUT, "Ends in .zarr, .npz, .parquet or .csv.", "--output", "-o", metavar="OUT")
]
Overwrite = Annotated[bool, _option(_OUTPUT, "Replace an existing output.", "--overwrite")]
Quiet = Annotated[bool, _option(_OUTPUT, "Show no progress.", "--quiet", "-q")]

K = Annotated[
    str | None, _option(_SPECTRUM, "The first K eigenpairs (32), or auto.", "--k", "-k", metavar="K")
]
Band = Annotated[str | None, _option(_SPECTRUM, "Eigenpairs by number, both ends included.", metavar="33:64")]
Laplacian = Annotated[
    LaplacianKind | None, _option(_SPECTRUM, "rw (default), sym, combinatorial or unsigned.", metavar="NAME")
]
Components = Annotated[
    ComponentMode | None,
    _option(
        _SPECTRUM, "all: one spectrum (default); largest: keep one; each: a spectrum each.", metavar="NAME"
    ),
]
IncludeZero = Annotated[bool | None, _option(_SPECTRUM, "Number the zero eigenpairs too.", "--include-zero")]

Encoding = Annotated[
    str | None, _option(_COORDINATES, "diffusion (default), squares, psi or heat.", metavar="NAME")
]
Time = Annotated[
    str | None, _option(_COORDINATES, "Diffusion time in exp(-tλ) φ (0), or auto.", "--t", "-t", metavar="T")
]
Dim = Annotated[int | None, _option(_COORDINATES, "Columns of heat (as many as pairs).", metavar="N")]
Standardize = Annotated[
    str | None, _option(_COORDINATES, "none (default), center, rms or zscore.", metavar="NAME")
]
Dtype = Annotated[str | None, _option(_COORDINATES, "float32 (default) or float64.", metavar="NAME")]

Tol = Annotated[float | None, _option(_SOLVER, "Residual over the largest eigenvalue (1e-4).", metavar="X")]
Seed = Annotated[int | None, _option(_SOLVER, "Seed of the random start (0).", metavar="N")]
SolverMethod = Annotated[Method, _option(_SOLVER, "auto, lanczos, lobpcg or dense.", metavar="NAME")]
Filter = Annotated[FilterKind, _option(_SOLVER, "For lanczos: auto, polynomial or inverse.", metavar="NAME")]
Preconditioner = Annotated[
    PreconditionerKind, _option(_SOLVER, "For lobpcg: auto, polynomial, inverse or amg.", metavar="NAME")
]
SolverDevice = Annotated[Device, _option(_SOLVER, "auto, cpu or cuda.", metavar="NAME")]

Format = Annotated[
    str | None,
    _option(_READING, "edgelist, mtx, metis, dimacs, graphml, gml, parquet or npz.", metavar="NAME"),
]
Weights = Annotated[str | None, _option(_READING, "A column's name or number, or none.", metavar="COLUMN")]
Columns = Annotated[
    str | None, _option(_READING, "The two id columns, by name or number.", metavar="FROM,TO")
]
Delimiter = Annotated[str | None, _option(_READING, "One character, tab, or space.", metavar="CHAR")]
Comments = Annotated[
    str | None, _option(_READING, "Characters that start a comment, or none.", metavar="CHARS")
]
Header = Annotated[bool | None, _option(_READING, "Whether the first row names the columns.")]
Bipartite = Annotated[bool | None, _option(_READING, "Whether the id columns count separate nodes.")]

_CLUSTER = "Cluster and checkpoints"

Workers = Annotated[int | None, _option(_CLUSTER, "Start N Dask workers on this machine.", metavar="N")]
MemoryLimit = Annotated[
    str | None, _option(_CLUSTER, "Of each of those workers (an even share).", metavar="4GB")
]
Scheduler = Annotated[
    str | None, _option(_CLUSTER, "Use the Dask cluster at this address.", metavar="ADDRESS")
]
Scratch = Annotated[
    str | None, _option(_CLUSTER, "A folder that all workers share (temporary).", metavar="FOLDER")
]
CheckpointEvery = Annotated[
    float, _option(_CLUSTER, "Save a long solve beside OUT this often (60); inf: never.", metavar="SECONDS")
]

CLUSTER = ("workers", "memory_limit", "scheduler", "scratch")
READING = ("format", "weights", "columns", "delimiter", "comments", "header", "bipartite")


def number_or_auto(option: str, text: str | None, kind: type) -> Any:
    try:
        return text if text in (None, "auto") else kind(text)
    except ValueError:
        raise InputError(f"{option} {text} is neither a {'whole ' * (kind is int)}number nor auto") from None


def parse_band(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    try:
        first, last = map(int, text.split(":"))
    except ValueError:
        raise InputError(f"--band {text} is not a band; write FIRST:LAST, as in --band 33:64") from None
    return first, last
