"""Which columns of a table hold an edge's ends and its weight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from ..errors import InputError

# Words that mark the two ends, alone ("From") or within a name ("from_node_id").
_PLAIN_END_WORDS = [
    *product(("source", "src"), ("target", "destination", "dest", "dst", "tgt", "trg")),
    ("from", "to"),
]
_OTHER_END_WORDS = [
    ("origin", "destination"),
    ("origin", "dest"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("head", "tail"),
    ("parent", "child"),
    ("start", "end"),
    ("row", "col"),
    ("u", "v"),
    ("i", "j"),
    ("1", "2"),
    ("a", "b"),
]
_NODE_WORDS = {"id", "node", "nodeid", "vertex", "name"}
_ROW_LABELS = {"", "unnamed 0", "index", "index level 0", "edge", "edge id"}


@dataclass(frozen=True)
class EdgeColumns:
    """Positions, from 0."""

    source: int
    target: int
    weight: int | None

    @property
    def positions(self) -> list[int]:
        return [self.source, self.target] + ([] if self.weight is None else [self.weight])


def ignores_weights(option: str | None) -> bool:
    return option is not None and str(option).lower() == "none"


def words(name: str) -> list[str]:
    """The lower-case words of a name: "FromNodeId" gives from, node, id."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", name)]


def plainly_named_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The columns called source and target, or the like, if there are any."""
    bare = [[word for word in words(name) if word not in _NODE_WORDS] for name in names]
    for first, second in _PLAIN_END_WORDS:
        if [first] in bare and [second] in bare:
            return bare.index([first]), bare.index([second])
    return None


def named_ends(names: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of columns whose names differ only as two ends do: author1 and author2, or lat_a and lat_b."""
    position_of = {
        tuple(words(name)): position for position, name in enumerate(names) if not name.isdecimal()
    }
    return sorted(
        (source, position_of[twin])
        for first, second in _PLAIN_END_WORDS + _OTHER_END_WORDS
        for parts, source in position_of.items()
        if first in parts
        and (twin := tuple(second if word == first else word for word in parts)) in position_of
    )


def named_weight(names: Sequence[str]) -> int | None:
    """The column called "weight", allowing for "Edge Weights" and "weight (kg)"."""
    for position, name in enumerate(names):
        if [word for word in words(name.split("(")[0]) if word != "edge"] in (["weight"], ["weights"]):
            return position
    return None


def choose_columns(
    names: Sequence[str] | None, width: int, columns: str | None = None, weights: str | None = None
) -> EdgeColumns:
    """Apply the options to a table of `width` columns, whose header is `names` if it has one."""
    weight = named_weight(names) if names else None
    if weights is not None and not ignores_weights(weights):
        weight = _find_column(str(weights), names, width, "--weights")
    ends: Sequence[int]
    if columns is not None:
        ends = [_find_column(key.strip(), names, width, "--columns") for key in columns.split(",")]
        if len(set(ends)) != 2 or len(ends) != 2:
            raise InputError(f"--columns {columns} must name two different columns, as in --columns from,to")
    else:
        others = [position for position in range(width) if position != weight]
        ends = _ends_of_header(names, others) if names else others[:2]
        if len(ends) < 2:
            raise InputError("an edge needs two columns of node ids, beside any weight; check the columns")
        if not names and weights is None and width > 2:
            weight = 2
    if weight is not None and weight in ends:
        raise InputError(f"column {weight + 1} cannot hold both node ids and weights; check --weights")
    return EdgeColumns(ends[0], ends[1], None if ignores_weights(weights) else weight)


def _ends_of_header(names: Sequence[str], others: list[int]) -> Sequence[int]:
    """The first two columns, unless the names point elsewhere."""
    if plain := plainly_named_ends(names):
        return plain
    while len(others) > 2 and " ".join(words(names[others[0]])) in _ROW_LABELS:
        others = others[1:]
    pairs = named_ends(names)
    for pair in pairs:
        if set(pair) == set(others[:2]):
            return pair
    for pair in pairs:
        if {"node", "vertex", "u"} & set(words(names[pair[0]])):
            return pair
    numbered = len(others) > 2 and words(names[others[0]]) == ["id"]  # the node's id, or the row's
    apart = len(others) > 1 and others[1] - others[0] > 1
    if pairs or numbered or apart:
        source, target = pairs[0] if pairs else others[1:3] if numbered else others[:2]
        raise InputError(
            f"it is unclear which of the columns {', '.join(map(repr, names))} hold the nodes; "
            f"name them, as in --columns '{names[source]},{names[target]}'"
        )
    return others[:2]


def _find_column(key: str, names: Sequence[str] | None, width: int, option: str) -> int:
    folded = [name.strip().casefold() for name in names or ()]
    if names and key in names:
        return names.index(key)
    if key.casefold() in folded:
        return folded.index(key.casefold())
    if key.isdecimal() and 1 <= int(key) <= width:
        return int(key) - 1
    known = f"one of {', '.join(map(repr, names))}, or " if names else ""
    raise InputError(f"{option}: there is no column {key!r}; give {known}a number from 1 to {width}")
