"""The entry point: a graph, or eigenpairs already solved, to an Embedding."""

from dataclasses import asdict
from os import PathLike
from typing import Any, Literal

from numpy.typing import DTypeLike

from ..batch.result import BatchEigenpairs
from ..checkpoints import Checkpoints
from ..errors import InputError
from ..graph import as_graph
from ..options import ComponentMode, Device, FilterKind, LaplacianKind, Method, PreconditionerKind
from ..progress import Reporter
from ..spectrum import Eigenpairs, eigenpairs
from ..spectrum.result import is_lazy
from ..version import __version__
from .auto_k import k_for_graph, k_for_stored
from .embedding import Embedding
from .encode import Encoder
from .provenance import graph_record, solve_record
from .reuse import reuse
from .settings import EncodingKind, EncodingSettings, Standardization


def embed(
    source: Any,
    k: int | Literal["auto"] | None = None,
    *,
    band: tuple[int, int] | None = None,
    encoding: EncodingKind | None = None,
    t: float | Literal["auto"] | None = None,
    dim: int | None = None,
    standardize: Standardization | None = None,
    dtype: DTypeLike | None = None,
    laplacian: LaplacianKind | None = None,
    components: ComponentMode | None = None,
    include_zero: bool | None = None,
    tol: float | None = None,
    seed: int | None = None,
    method: Method = "auto",
    filter: FilterKind = "auto",
    preconditioner: PreconditionerKind = "auto",
    device: Device = "auto",
    keep_on_device: bool = False,
    client: Any = None,
    checkpoint: str | PathLike[str] | Checkpoints | None = None,
    progress: Reporter | None = None,
) -> Embedding:
    """Coordinates e^(−tλ) φ for every node, standardised, from a band of Laplacian eigenpairs.

    `source` is a graph (whatever `as_graph` takes, or a file's path), or else an Eigenpairs, a
    BatchEigenpairs, an Embedding or a .zarr store's path, whose eigenpairs are used with no new solve.

    The encodings "squares" and "psi" do not depend on the eigenvectors' signs, and "heat", of `dim`
    columns, not on their basis either. `k="auto"` ends the band at the widest gap among the first 65
    eigenvalues, and `t="auto"` is 1/λ of the band's last pair.

    An option left at None takes the stored value if there is one. Otherwise `encoding` is "diffusion",
    `t` 0, `standardize` "none", `dtype` float32 and `laplacian` "rw", and the rest are as in
    `eigenpairs`. The result keeps the float64 eigenvectors beside the coordinates: 12 n k bytes in all.
    With `keep_on_device`, a new solve on a GPU leaves both there, as CuPy arrays. With a Dask
    `client`, both are lazy Dask arrays, which the workers write when the embedding is saved.

    >>> embed([(0, 1), (1, 2)], k=2, t=1).eigenvalues.round(6)
    array([1., 2.])
    """
    source, fragments = load_if_output(source), None
    if isinstance(source, BatchEigenpairs):
        if not len(source.vectors):
            raise InputError("the batch has no nodes")
        source, fragments = source.as_components(), source.fragment
    provenance = source.provenance if isinstance(source, Embedding) else {}
    stored = provenance.get("encoding", {}) | ({} if encoding in (None, "heat") else {"dim": None})
    chosen = _given(encoding=encoding, t=t, dim=dim, standardize=standardize, dtype=dtype)
    settings = EncodingSettings(**stored | chosen)
    automatic_k = isinstance(k, str) and k == "auto" and band is None
    options = _given(
        k=k,
        band=band,
        laplacian=laplacian,
        components=components,
        include_zero=include_zero,
        tol=tol,
        seed=seed,
        method=method,
        filter=filter,
        preconditioner=preconditioner,
        device=device,
    )
    if isinstance(source, Embedding | Eigenpairs):
        pairs = eigenpairs_of(source).to_host()
        if automatic_k and fragments is not None:
            raise InputError("k='auto' would make a graph's result depend on its batch; give a number")
        pairs = reuse(pairs, options | ({"k": k_for_stored(pairs)} if automatic_k else {}))
        if client is not None and not is_lazy(pairs.vectors):
            raise InputError(
                "a cluster has no effect on stored eigenpairs, which are not solved again; leave it out"
            )
    else:
        graph = as_graph(source, client=client)
        options.setdefault("laplacian", "rw")
        if automatic_k:
            options["k"] = k_for_graph(graph, options | {"client": client, "progress": progress})
        pairs = eigenpairs(
            graph,
            **options,
            keep_on_device=keep_on_device,
            client=client,
            checkpoint=checkpoint,
            progress=progress,
        )
        provenance = {"graph": graph_record(graph, client)}
    del source  # frees a loaded store's old coordinates before the new ones are made

    encoder = Encoder(pairs, settings, fragments)
    time = float(encoder.t[0])  # as used; the largest component's, if each has its own
    made = {"version": __version__, "solve": solve_record(pairs), "encoding": asdict(settings), "time": time}
    return Embedding(
        coordinates=encoder.coordinates(),
        node_ids=pairs.node_ids,
        eigenvalues=pairs.values,
        mask=pairs.mask,
        component=pairs.component,
        row_mask=encoder.row_mask,
        eigenpairs=pairs,
        provenance=provenance | made,
    )


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def load_if_output(source: Any) -> Any:
    if not isinstance(source, str | PathLike):
        return source
    from ..store import is_output, load

    return load(source) if is_output(source) else source


def eigenpairs_of(source: Embedding | Eigenpairs) -> Eigenpairs:
    pairs = source.eigenpairs if isinstance(source, Embedding) else source
    if pairs is None:
        raise InputError(
            "this embedding has coordinates but no eigenpairs, which only a .zarr store keeps; "
            "embed the graph again"
        )
    return pairs
