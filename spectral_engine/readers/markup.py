"""GraphML and GML, through NetworkX. Nodes keep the file's order.

Both are read as directed multigraphs, whatever they declare, so that the cleaning rules see every
edge as it was listed. NetworkX would otherwise refuse repeats, or add an edge to its reverse.
"""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any
from xml.parsers import expat

from ..errors import InputError
from ..graph.edges import Edges
from ..graph.libraries import networkx_edges
from ..graph.node_ids import id_array
from .ids import integers_if_all
from .lines import read_blocks
from .options import ReadOptions
from .streams import Content

_EXPANSION = 25  # bytes of NetworkX objects for each byte of the file
_UNDIRECTED = re.compile(rb""" (edgedefault=["']undirected|directed=["']false)["']""")
_GML_OPENING = re.compile(r'"[^"]*"|#.*|(\bgraph\s*\[)')


def read_graphml(content: Content, options: ReadOptions) -> Edges:
    import networkx as nx

    options.allow_only("weights")
    document = content.in_memory(_EXPANSION)
    with _parsing("GraphML"):
        elements = _count_elements(document)
        directed = _UNDIRECTED.sub(rb' edgedefault="directed"', document.getvalue())
        graph = nx.read_graphml(io.BytesIO(directed), force_multigraph=True)
    if elements["edge"] != graph.number_of_edges() or elements["node"] > len(graph):
        raise InputError(
            f"only {len(graph):,} of {elements['node']:,} nodes and {graph.number_of_edges():,} of "
            f"{elements['edge']:,} edges can be read; save one flat graph, with no id used twice"
        )
    defaults = graph.graph.get("edge_default", {})
    name = options.weights or _weight_attribute(graph, ("weight", "Weight"))
    edges = networkx_edges(graph, name, defaults.get(name, 1))
    return replace(edges, node_ids=integers_if_all(edges.node_ids))


def read_gml(content: Content, options: ReadOptions) -> Edges:
    """Nodes are known by their labels if all have distinct ones. Edges may call their weight `value`."""
    import networkx as nx

    options.allow_only("weights")
    text = "".join(block.text for block in read_blocks(content, _EXPANSION))
    opening = next((match for match in _GML_OPENING.finditer(text) if match[1]), None)
    if opening:
        text = f"{text[: opening.end()]} directed 1 multigraph 1 {text[opening.end() :]}"
    with _parsing("GML"):
        graph = nx.parse_gml(text.split("\n"), label=None)
    edges = networkx_edges(graph, options.weights or _weight_attribute(graph, ("weight", "value")))
    labels = [label for _, label in graph.nodes(data="label") if isinstance(label, str | int)]
    if len(set(labels)) < len(graph):
        return edges
    return replace(edges, node_ids=integers_if_all(id_array(labels)))


def _weight_attribute(graph: Any, names: tuple[str, ...]) -> str | None:
    present = {name for _, _, attributes in graph.edges(data=True) for name in attributes}
    return next((name for name in names if name in present), None)


def _count_elements(document: IO[bytes]) -> Counter[str]:
    """Also refuses entities, which can expand without bound or pull in other files."""
    counts: Counter[str] = Counter()
    parser = expat.ParserCreate()

    def count(tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        counts[tag] += 1
        for name in {"node": ["id"], "edge": ["source", "target"]}.get(tag, ()):
            if name not in attributes:
                raise InputError(f"line {parser.CurrentLineNumber}: <{tag}> has no {name}; add it")

    def refuse_entity(*_: object) -> None:
        raise InputError(f"line {parser.CurrentLineNumber}: XML entities are not read; write them out")

    parser.StartElementHandler, parser.EntityDeclHandler = count, refuse_entity
    parser.ParseFile(document)
    return counts


@contextmanager
def _parsing(format: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # on ports and untyped keys
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # on a malformed file, NetworkX fails in any way at all
        raise InputError(
            f"this is not valid {format} ({error!s:.200}); correct it, or check --format"
        ) from None
