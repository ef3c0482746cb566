"""From files or a Dask data frame to a graph.

Edge lists and Parquet are read in parts. Any other format, and any list that the parts alone cannot settle
or that has an error, is read by one worker with the ordinary reader. So the graph is always that reader's.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import dask
from distributed import Client

from ...errors import InputError, TooLargeError
from ...graph import Graph
from ...graph.edges import clean
from ...readers.edge_list import Grammar, find_grammar, read_edge_blocks
from ...readers.formats import READERS, detect_format
from ...readers.lines import Block, read_blocks
from ...readers.options import ReadOptions
from .. import settings
from ..parcels import Parcel
from ..tasks import Cluster
from . import tables, text
from .assemble import assemble
from .files import File, find_files
from .pieces import NeedsWholeList, Piece, number


def read_files(client: Client, path: str, name: str, format: str | None, options: ReadOptions) -> Graph:
    """Several files are the parts of one list, as if joined in the order of their names."""
    cluster, files = Cluster(client), find_files(path)
    format, grammar = cluster.call(_survey, files, format, options)
    if len(files) > 1 and format not in ("edgelist", "parquet"):
        raise InputError(
            f"it names {len(files):,} files, and only edge lists and Parquet come in parts; name one"
        )
    try:
        if grammar and not (options.bipartite or grammar.declared_bipartite):
            return _read_text(cluster, files, grammar, (name, format))
        if format == "parquet" and not options.bipartite:
            return _read_parquet(cluster, files, options, (name, format))
        doubt = "this format or option"
    except NeedsWholeList as error:
        doubt = str(error)
    if len(files) > 1 and format == "parquet":
        raise InputError(f"{doubt} cannot be read in parts; correct that, or join the parts into one file")
    try:
        return cluster.call(_read_whole, files, options, (name, format))
    except TooLargeError as error:
        raise TooLargeError(f"one worker has to read all of it, because of {doubt}; {error}") from None


def read_frame(client: Client, frame: Any, columns: str | None, weights: str | None) -> Graph:
    cluster, parse = Cluster(client), dask.delayed(tables.parse_partition)
    tasks = [
        parse(part, i, columns, weights, cluster.scratch.folder) for i, part in enumerate(frame.to_delayed())
    ]
    try:
        return _join_tables(cluster, cluster.wait(client.compute(tasks)), None)
    except NeedsWholeList as error:
        raise InputError(f"{error} cannot be read in parts; change the frame, or compute it first") from None


def _read_text(cluster: Cluster, files: list[File], grammar: Grammar, origin: tuple[str, str]) -> Graph:
    size, folder = _part_size(cluster, files), cluster.scratch.folder
    splits = [(file, size, 0 if i else grammar.layout.first_line) for i, file in enumerate(files)]
    jobs = [
        (text.parse, part.file, len(files) > 1 and part.bytes is None, part, grammar, folder)
        for part in chain(*cluster.map(text.split, splits))
    ]
    parsed = cluster.map(_parse, jobs)
    pieces = _open_pieces(cluster, [parcels for parcels, _ in parsed])
    timestamps = all(timestamps for _, timestamps in parsed)
    del parsed
    ids, rows = _number(cluster, pieces)
    text.require_certain(grammar, pieces[0], ids, sum(len(piece.sources) for piece in pieces), timestamps)
    return assemble(cluster, pieces, ids, rows, origin)


def _read_parquet(
    cluster: Cluster, files: list[File], options: ReadOptions, origin: tuple[str, str]
) -> Graph:
    options.allow_only("weights", "columns", "bipartite")
    size, folder, jobs = _part_size(cluster, files), cluster.scratch.folder, []
    splits = cluster.map(tables.split, [(file, size, options) for file in files])
    for file, (picked, runs) in zip(files, splits, strict=True):
        if picked != splits[0][0]:
            raise InputError(
                f"{file.path} has the columns {picked}, not {splits[0][0]}; give parts of one table"
            )
        jobs += [
            (tables.parse, file, len(files) > 1 and len(runs) == 1, file, run, picked, folder) for run in runs
        ]
    return _join_tables(cluster, cluster.map(_parse, jobs), origin)


def _join_tables(cluster: Cluster, parsed: list[list[Parcel]], origin: tuple[str, str] | None) -> Graph:
    pieces = _open_pieces(cluster, parsed)
    if len({piece.is_text for piece in pieces}) > 1:
        raise NeedsWholeList("node ids that are numbers in one part and text in another")
    return assemble(cluster, pieces, *_number(cluster, pieces), origin)


def _part_size(cluster: Cluster, files: list[File]) -> int:
    """Small enough for every thread to have one, and for a thread's memory."""
    roster = cluster.roster
    even = max(sum(file.size for file in files) // roster.threads + 1, 2**20)
    return int(min(even, settings.part_size(), roster.memory_limit * cluster.slots / roster.threads / 40))


def _open_pieces(cluster: Cluster, parsed: list[list[Parcel]]) -> list[Piece]:
    if not any(parsed):
        raise NeedsWholeList("a list with no edges")
    return [cluster.open(parcel) for parcel in chain(*parsed)]


def _number(cluster: Cluster, pieces: list[Piece]) -> tuple[Any, list[Any]]:
    ids, rows = cluster.call(number, pieces, cluster.scratch.folder)
    return ids, [cluster.open(each) for each in rows]


def _survey(files: list[File], format: str | None, options: ReadOptions) -> tuple[str, Grammar | None]:
    with files[0].content() as (content, _):
        format = format or detect_format(content)
        try:
            return format, find_grammar(read_blocks(content), options)[0] if format == "edgelist" else None
        except InputError:  # the ordinary reader says why, unless the rows start in a later file
            return format, None


def _parse(parse: Callable[..., Any], file: File, is_whole_file: bool, *args: Any) -> Any:
    """Within a stretch of a file, an error's line is unknown, and the error may be due to the cut."""
    try:
        return parse(*args)
    except InputError as error:
        if is_whole_file:
            raise InputError(f"{file.path}: {error}") from None
        raise NeedsWholeList(f"an error within a part of {file.path} ({error})") from None


def _read_whole(files: list[File], options: ReadOptions, origin: tuple[str, str]) -> Graph:
    def blocks() -> Iterator[Block]:
        for file in files:
            with file.content() as (content, _):
                yield from read_blocks(content)

    if len(files) > 1:
        return clean(read_edge_blocks(blocks(), options), origin)
    with files[0].content() as (content, _):
        edges = READERS[origin[1]](content, options)
    return clean(edges, origin)
