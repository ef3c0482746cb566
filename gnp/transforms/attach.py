"""The transform that reads an embedding made earlier."""

from os import PathLike
from typing import Any, Literal
from zlib import crc32

import numpy as np
import torch
from torch_geometric.data import Data

import spectral_engine as se

from .attributes import DEFAULT_NAME, DescribedTransform, assign, checked_name, node_attribute


class AttachEmbedding(DescribedTransform):
    """Give each node its row of a saved embedding (or of an Embedding), found by id.

    `node_ids[i]` is the id of the full graph's node i; by default it is i. A sampled mini-batch names its
    nodes in `n_id`, and only their rows are read from a .zarr store. `missing="zero"` allows nodes that
    the embedding lacks, such as isolated ones that its edge list did not mention.
    """

    def __init__(
        self,
        source: str | PathLike[str] | se.Embedding,
        attr_name: str | None = DEFAULT_NAME,
        *,
        node_ids: Any = None,
        missing: Literal["error", "zero"] = "error",
        array: Literal["coordinates", "vectors"] = "coordinates",
    ) -> None:
        self._rows = se.open_rows(source, array)
        self._rows.of_nodes([], missing)  # a mistake shows now
        self._ids = None if node_ids is None else _id_array(node_ids)
        self.source = source if isinstance(source, se.Embedding) else str(source)
        self.attr_name, self.missing, self.array = checked_name(attr_name), missing, array
        self.node_ids = (
            None if self._ids is None else f"checksum {crc32(repr(self._ids.tolist()).encode()):08x}"
        )

    def forward(self, data: Data) -> Data:
        if not isinstance(data, Data):
            raise se.InputError(f"an embedding attaches to Data, not to {type(data).__name__}")
        sampled = "n_id" in data
        if not sampled and getattr(data, "num_graphs", 1) > 1:
            raise se.InputError("the nodes of a batch of graphs are renumbered; give their numbers as n_id")
        nodes = data.n_id.cpu().numpy() if sampled else np.arange(data.num_nodes)
        if self._ids is not None:
            if nodes.max(initial=-1) >= len(self._ids) or not (sampled or len(nodes) == len(self._ids)):
                raise se.InputError(
                    f"node_ids has {len(self._ids):,} entries; give one for each node of the graph"
                )
            nodes = self._ids[nodes]
        rows = torch.from_numpy(self._rows.of_nodes(nodes, self.missing))
        return assign(data, node_attribute(data, self.attr_name, rows), {})


def _id_array(ids: Any) -> np.ndarray:
    if hasattr(ids, "__array__"):
        return np.asarray(ids.cpu() if isinstance(ids, torch.Tensor) else ids)
    return np.fromiter(ids, object)
