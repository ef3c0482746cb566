"""What a command's first argument names: a graph, or one of our outputs."""

from typing import Any

from ..encoding import Embedding
from ..errors import InputError
from ..graph import Graph
from ..readers import read_graph
from ..store import is_output, load
from .options import READING


def download(name: str) -> None:
    """Fetch a remote graph ahead of reading: it shows its own bar, and needs the main thread to clean up."""
    if name.startswith("snap:"):
        from ..readers.snap import fetch

        fetch(name.removeprefix("snap:"))


def open_source(name: str, parameters: dict[str, Any], client: Any = None) -> Graph | Embedding:
    """`parameters` are the command's; those that concern reading are used."""
    reading = {option: parameters[option] for option in READING if parameters[option] is not None}
    if not is_output(name):
        return read_graph(name, **reading, client=client)
    if reading:
        raise InputError(
            f"--{next(iter(reading))} is for reading a graph, and {name} is an embedding; leave it out"
        )
    return load(name)
