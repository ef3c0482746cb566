"""The entry point: a graph in, a verified band of eigenpairs out."""

import operator
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..checkpoints import Checkpoints
from ..errors import ConvergenceError, InputError
from ..graph import Graph, as_graph
from ..memory import require_memory
from ..options import (
    ComponentMode,
    Device,
    FilterKind,
    LaplacianKind,
    Method,
    PreconditionerKind,
    check_choice,
)
from ..progress import Reporter, announcing_compilation
from ..solvers.contract import residual_target
from ..solvers.settings import Settings
from ..spaces.devices import Placement
from .bands import band_of_each, whole_band
from .layout import lay_out
from .parts import Part, PartSolver
from .problem import Problem
from .request import band_of, float_type, settings_of
from .result import Eigenpairs, Work, on_host


def eigenpairs(
    graph: Any,
    k: int | None = None,
    *,
    band: tuple[int, int] | None = None,
    laplacian: LaplacianKind = "sym",
    components: ComponentMode = "all",
    include_zero: bool = False,
    tol: float = 1e-4,
    dtype: DTypeLike = "float64",
    seed: int = 0,
    method: Method = "auto",
    filter: FilterKind = "auto",
    preconditioner: PreconditionerKind = "auto",
    device: Device = "auto",
    keep_on_device: bool = False,
    client: Any = None,
    checkpoint: str | PathLike[str] | Checkpoints | None = None,
    progress: Reporter | None = None,
) -> Eigenpairs:
    """The lowest `k` (by default 32) eigenpairs of a graph's Laplacian, or those numbered `band`.

    `graph` is anything that `as_graph` takes. Pairs are numbered from 1, ascending, after the zero
    eigenvalues unless `include_zero`; a band includes both ends. `laplacian` is "sym" for
    I − D^(−1/2) A D^(−1/2), "rw" for I − D⁻¹A, "combinatorial" for D − A or "unsigned" for D + A.

    Each pair satisfies ‖Lv − λv‖ ≤ tol × (the largest λ returned), recomputed in float64, and no
    eigenvalue is skipped. A miss raises ConvergenceError, with the best result as its `partial`.
    Memory is about 8 bytes × nodes × (the band's last number + 150), beside the result.

    `device="auto"` takes a GPU where it should gain. With `keep_on_device`, vectors made on a GPU stay
    there as a CuPy array, which `torch.from_dlpack` takes without a copy.

    With a `distributed.Client`, its workers read and solve, and `vectors` is a lazy Dask array. With a
    `checkpoint` folder, a solve of over a minute that was stopped carries on when it is called again.

    >>> eigenpairs([(0, 1), (1, 2)], k=2).values.round(6)
    array([1., 2.])
    """
    started = time.perf_counter()
    first, last = band_of(k, band)
    check_choice("laplacian", laplacian, LaplacianKind)
    check_choice("components", components, ComponentMode)
    settings, dtype = settings_of(tol, seed, method, filter, preconditioner), float_type(dtype)
    placement, solver_kind, call = place(device, settings, keep_on_device, client)
    checkpoints = checkpoint if isinstance(checkpoint, Checkpoints | None) else Checkpoints(checkpoint)
    report = progress or (lambda _: None)
    with announcing_compilation(report), checkpoints or nullcontext():
        graph = as_graph(graph, client=client)
        if not graph.n_nodes:
            raise InputError("the graph has no nodes")
        problem, kept = call(_pose, replace(graph, node_ids=graph.node_ids[:0]), laplacian, components)
        layout, node_ids = problem.layout, graph.node_ids[kept]
        n, n_zero = len(node_ids), int(problem.singular.sum())
        if components != "each":
            _require_pairs(last, n if include_zero else n - n_zero, n, n_zero, include_zero)
        result_bytes = (
            8 * (last - first + 1) * (n * (client is None) + 8 * len(layout.sizes) * (components == "each"))
        )
        require_memory(
            result_bytes, f"a band of {last - first + 1:,} vectors on {n:,} nodes", "narrow the band"
        )
        solver = solver_kind(problem, settings, placement, report, checkpoints)
        if components == "each":
            found = band_of_each(solver, first, last, include_zero)
        else:
            found = whole_band(solver, first, last, n_zero if include_zero else 0)

        labels, factors = np.empty(n, np.int32), np.ones(n)
        labels[layout.order] = np.repeat(np.arange(len(layout.sizes), dtype=np.int32), layout.sizes)
        if laplacian == "rw":
            factors[layout.order] = problem.mass**-0.5 * problem.weight_unit**-0.5
        vectors = found.vectors.oriented(labels if components == "each" else 0 * labels, factors, dtype)
        vectors = vectors if keep_on_device else on_host(vectors)

    mask = np.isfinite(found.values[:, 1:-1])
    values = np.where(mask, found.values[:, 1:-1], 0)
    neighbours = np.where(np.isfinite(found.values), found.values, np.nan)
    row: slice | int = slice(None) if components == "each" else 0
    pairs = Eigenpairs(
        values=values[row],
        vectors=vectors,
        residuals=found.residuals[row],
        mask=mask[row],
        node_ids=node_ids,
        component=labels,
        row_mask=found.present[labels],
        n_zero=n_zero,
        n_dropped=graph.n_nodes - n,
        previous_value=neighbours[row, 0],
        next_value=neighbours[row, -1],
        band=(first, last),
        laplacian=laplacian,
        components=components,
        include_zero=bool(include_zero),
        tol=settings.tol,
        seed=settings.seed,
        work=_work(found.parts, device, time.perf_counter() - started),
    )
    _enforce(pairs, found.residuals, residual_target(tol, values.max(axis=1, keepdims=True), found.units))
    if not all(part.complete for part in found.parts):
        raise ConvergenceError(
            "the solver could not confirm that no eigenvalue below the band's end is missing; "
            "try method='lobpcg', or another band",
            pairs,
        )
    return pairs


def place(
    device: Device, settings: Settings, keep_on_device: bool, client: Any
) -> tuple[Placement, type[PartSolver], Callable[..., Any]]:
    """Where solvers run, what shares out the components, and how to call a function on the whole graph."""
    if client is None:
        return Placement.of(device, settings, keep_on_device), PartSolver, operator.call
    from ..cluster.components import ClusterSolver
    from ..cluster.placement import ClusterPlacement

    placement = ClusterPlacement.on(client, device, settings, keep_on_device)
    return placement, ClusterSolver, placement.cluster.call


def _pose(
    graph: Graph, laplacian: LaplacianKind, components: ComponentMode
) -> tuple[Problem, np.ndarray | slice]:
    """The problem, and the nodes that it keeps."""
    layout = lay_out(graph)
    layout, kept = layout.largest() if components == "largest" else (layout, slice(None))
    return Problem(layout, laplacian), kept


def _work(parts: list[Part], device: Device, seconds: float) -> Work:
    largest, applications = parts[0], sum(part.applications for part in parts)
    left = [part for part in parts if part.device == "cpu"] if "cuda" in (device, largest.device) else []
    return Work(
        largest.method, largest.device, applications, seconds, sum(len(part.components) for part in left)
    )


def _require_pairs(last: int, existing: int, n: int, n_zero: int, include_zero: bool) -> None:
    if last > existing:
        zeros = "" if include_zero else f", of which {n_zero:,} zero and skipped"
        remedy = f"ask for at most {existing:,}, or use" if existing else "use"
        raise InputError(
            f"eigenpair {last:,} does not exist: the graph has {n:,} eigenvalues{zeros}; "
            f"{remedy} components='each', which pads with zeros"
        )


def _enforce(pairs: Eigenpairs, residuals: np.ndarray, targets: np.ndarray) -> None:
    missed = ~(residuals <= targets)
    if missed.any():
        allowed = np.broadcast_to(targets, missed.shape)[missed]
        worst = np.argmax(residuals[missed] - allowed)
        raise ConvergenceError(
            f"{missed.sum():,} of {pairs.mask.sum():,} eigenpairs miss tol={pairs.tol:g}: "
            "the worst residual is "
            f"{residuals[missed][worst]:.2e}, where {allowed[worst]:.2e} is allowed; raise tol, or leave the "
            "method to the engine if you chose one",
            pairs,
        )
