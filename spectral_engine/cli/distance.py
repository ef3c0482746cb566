"""The `distance` command."""

from contextlib import suppress
from typing import Annotated, Any

import typer

from ..errors import InputError
from . import options


def distance(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="GRAPH_OR_STORE", help="A graph, or a .zarr store.")],
    node: Annotated[str, typer.Argument(metavar="NODE", help="A node's id.")],
    others: Annotated[list[str], typer.Argument(metavar="OTHER...", help="The ids to measure to.")],
    t: Annotated[str, typer.Option("--t", "-t", help="Diffusion time; for a store, also auto.")] = "1",
    laplacian: options.Laplacian = None,
    device: options.SolverDevice = "auto",
    format: options.Format = None,
    weights: options.Weights = None,
    columns: options.Columns = None,
    delimiter: options.Delimiter = None,
    comments: options.Comments = None,
    header: options.Header = None,
    bipartite: options.Bipartite = None,
) -> None:
    """Print diffusion distances from a node: exact from a graph, truncated to the band from a store."""
    from ..encoding import diffusion_distances
    from .interrupts import interruptibly
    from .source import download, open_source

    time = options.number_or_auto("--t", t, float)
    download(source)
    subject = interruptibly(lambda: open_source(source, context.params))
    node_pairs = [(_node(node, subject.node_ids), _node(other, subject.node_ids)) for other in others]
    found = interruptibly(
        lambda: diffusion_distances(subject, node_pairs, time, laplacian=laplacian, device=device)
    )
    for other, value in zip(others, found, strict=True):
        print(f"{other}\t{value:.9g}")


def _node(text: str, node_ids: Any) -> Any:
    """The id that prints as `text`."""
    if node_ids.dtype == object:
        return next((node for node in node_ids if str(node) == text), text)
    with suppress(ValueError):
        return int(text)
    raise InputError(f"there is no node {text!r}; the ids are whole numbers")
