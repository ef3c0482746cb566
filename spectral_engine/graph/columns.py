"""Which columns of a table hold an edge's ends and its weight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError

# Words that mark the two ends, alone ("From") or within a name ("from_node_id").
_END_WORDS = (
    ("source", "target"),
    ("source", "destination"),
    ("source", "dest"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("src", "trg"),
    ("src", "target"),
    ("from", "to"),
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
)
_FILLERS = {"id", "node", "vertex", "name"}
_TIME_WORDS = {"time", "date", "year", "day", "ts", "timestamp"}
_ROW_LABELS = {"", "unnamed: 0", "index", "__index_level_0__"}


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


def named_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The columns whose names differ only as source and target do, if there are any."""
    split = [words(name) for name in names]
    if split and all(len(parts) == 1 and parts[0].isdigit() for parts in split):
        return None
    # Plain names first, so that "source" wins over "source_type".
    order = sorted(range(len(names)), key=lambda position: len(set(split[position]) - _FILLERS))
    pairs = [
        (source, target)
        for first, second in _END_WORDS
        for source in order
        if first in split[source] and not _TIME_WORDS & set(split[source])
        for target in order
        if target != source and split[target] == [second if word == first else word for word in split[source]]
    ]
    return pairs[0] if pairs else None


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
        unlabelled = names and width > 2 and names[0].strip().lower() in _ROW_LABELS
        others = [position for position in range(1 if unlabelled else 0, width) if position != weight]
        ends = (names and named_ends(names)) or others[:2]
        if len(ends) < 2:
            raise InputError("an edge needs two columns of node ids, beside any weight; check the columns")
        if not names and weights is None and width > 2:
            weight = 2
    if weight in ends:
        raise InputError(f"column {weight + 1} cannot hold both node ids and weights; check --weights")
    return EdgeColumns(ends[0], ends[1], None if ignores_weights(weights) else weight)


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
