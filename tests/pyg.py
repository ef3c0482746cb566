"""The gallery's graphs as PyG data."""

import numpy as np
import torch
from torch_geometric.data import Data


def to_data(adjacency, weighted=False, **attributes):
    entries = adjacency.tocoo()
    if weighted:
        attributes["edge_weight"] = torch.tensor(entries.data)
    ends = torch.from_numpy(np.array([entries.row, entries.col], np.int64))
    return Data(edge_index=ends, num_nodes=adjacency.shape[0], **attributes)
