"""The `info` command."""

import json
from typing import Annotated

import typer

from . import options


def info(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="GRAPH_OR_OUT", help="A graph, or an output of embed.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    format: options.Format = None,
    weights: options.Weights = None,
    columns: options.Columns = None,
    delimiter: options.Delimiter = None,
    comments: options.Comments = None,
    header: options.Header = None,
    bipartite: options.Bipartite = None,
) -> None:
    """Describe a graph, or check and describe an output."""
    from ..graph import Graph
    from .facts import embedding_facts, graph_facts
    from .interrupts import interruptibly
    from .source import download, open_source
    from .summary import embedding_lines, graph_lines, print_lines

    download(source)
    subject = interruptibly(lambda: open_source(source, context.params))
    if isinstance(subject, Graph):
        facts, lines = graph_facts(subject), graph_lines
    else:
        facts, lines = embedding_facts(subject), embedding_lines
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        print_lines(lines(facts))
