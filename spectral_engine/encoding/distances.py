"""Diffusion distances between nodes (Coifman and Lafon, "Diffusion maps", 2006)."""

from contextlib import suppress
from typing import Any, Literal

import numpy as np

from ..errors import InputError
from ..graph import Graph, as_graph
from ..graph.node_index import NodeIndex
from ..options import Device, LaplacianKind, check_choice
from ..spectrum.eigenpairs import place
from ..spectrum.layout import lay_out
from ..spectrum.problem import Problem
from ..spectrum.request import settings_of
from ..spectrum.result import Eigenpairs, on_host
from ..threads import single_threaded_blas
from .embed import eigenpairs_of, load_if_output
from .embedding import Embedding
from .features import diffusion_time
from .heat_kernel import heat_recurrence
from .reuse import reuse
from .rows import row_blocks
from .settings import EncodingSettings

_PANELS = 4  # that the recurrence holds at once


def diffusion_distances(
    source: Any,
    node_pairs: Any,
    t: float | Literal["auto"] = 1.0,
    *,
    laplacian: LaplacianKind | None = None,
    device: Device = "auto",
    client: Any = None,
) -> np.ndarray:
    """The diffusion distance at time `t` for each (u, v) of `node_pairs`, which holds node ids.

    From a graph it is exact, ‖e^(−tL) (δ_u − δ_v)‖, and `laplacian` is "rw" by default. From an Eigenpairs,
    an Embedding or a .zarr store it is truncated to their band: √(Σ_j e^(−2tλ_j) (φ_j(u) − φ_j(v))²).

    >>> diffusion_distances([(0, 1)], [(0, 1), (1, 1)], t=0.5).round(6)  # √2 / e
    array([0.52026, 0.     ])
    """
    settings, source = EncodingSettings(t=t), load_if_output(source)
    if isinstance(source, Embedding | Eigenpairs):
        pairs = eigenpairs_of(source)
        reuse(pairs, {"laplacian": laplacian or pairs.laplacian, "device": device})
        return _truncated(pairs, _rows(pairs.node_ids, node_pairs), diffusion_time(pairs, settings))
    if t == "auto":
        raise InputError("t='auto' is read from eigenvalues; give a number, or pass eigenpairs for the graph")
    check_choice("laplacian", laplacian := laplacian or "rw", LaplacianKind)
    placement = place(device, settings_of(1e-4, 0, "auto", "auto", "auto"), False, client)[0]
    graph = as_graph(source, client=client)
    with single_threaded_blas():
        return _by_products(graph, laplacian, _rows(graph.node_ids, node_pairs), float(t), placement)


def _rows(node_ids: np.ndarray, node_pairs: Any) -> np.ndarray:
    """The rows of the two ends, in shape (m, 2)."""
    ends: Any = None
    if hasattr(node_pairs, "__array__"):
        listed = np.asarray(node_pairs)
        ends = listed.ravel() if listed.shape[1:] == (2,) else None
    else:
        with suppress(TypeError, ValueError):
            unpacked = ([pair] if isinstance(pair, str) else pair for pair in node_pairs)  # "ab" is no pair
            ends = [node for u, v in unpacked for node in (u, v)]
    if ends is None:
        raise InputError("node_pairs must list two node ids a row, as in [(u, v)]")
    return NodeIndex(node_ids).rows(ends).reshape(-1, 2)


def _truncated(pairs: Eigenpairs, ends: np.ndarray, times: np.ndarray) -> np.ndarray:
    decay = np.exp(-times * np.atleast_2d(pairs.values))
    spectra = pairs.component[ends] if len(decay) > 1 else np.zeros_like(ends)
    distances = np.empty(len(ends))
    for part in row_blocks((len(ends), decay.shape[1]), 2**21):
        u, v = (np.asarray(on_host(pairs.vectors[ends[part, i]])) * decay[spectra[part, i]] for i in (0, 1))
        shared = spectra[part, :1] == spectra[part, 1:]  # otherwise a column stands for two eigenvectors
        distances[part] = np.hypot.reduce(np.where(shared, abs(u - v), np.hypot(u, v)), axis=1)
    return distances


def _by_products(graph: Graph, kind: LaplacianKind, ends: np.ndarray, t: float, placement: Any) -> np.ndarray:
    problem = Problem(lay_out(graph), kind)
    rows = np.argsort(problem.layout.order)[ends]
    owners = np.searchsorted(problem.layout.starts, rows, "right") - 1
    owners[ends[:, 0] == ends[:, 1]] = -1
    # δ_u in the solvers' form. Under "rw" it is scaled by 1/√degree, as the eigenvectors are.
    mass = problem.mass[rows]
    impulses = problem.flip[rows] * [1, -1] / np.sqrt(mass)
    impulses /= np.sqrt(mass * problem.weight_unit) if kind == "rw" else 1

    squares = np.zeros(len(ends))
    for component in np.unique(owners[owners >= 0]):
        laplacian, start = problem.laplacian(component), problem.layout.starts[component]
        space = (placement.gpu_to_try(laplacian) or placement).space(laplacian, _PANELS)
        recurrence = heat_recurrence(t * float(problem.unit[component]) if laplacian.size > 1 else 0)
        involved = np.flatnonzero((owners == component).any(axis=1))
        for wanted in np.split(involved, range(space.width, len(involved), space.width)):
            column, end = np.nonzero(owners[wanted] == component)
            block = np.zeros((laplacian.size, space.width))
            block[rows[wanted[column], end] - start, column] = impulses[wanted[column], end]
            diffused = space.recur(space.from_host(block, np.float64), recurrence)
            squares[wanted] += space.dots(diffused, diffused)[: len(wanted)]
    return np.sqrt(squares)
