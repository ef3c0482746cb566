"""Put new attributes on PyG data, so that batches and data sets still come apart correctly."""

from typing import Any

import torch
from torch import Tensor
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from spectral_engine import InputError

DEFAULT_NAME = "spectral_pe"


class DescribedTransform(BaseTransform):
    """Prints every option, as a data set compares its `pre_transform` by the printed form."""

    def __repr__(self) -> str:
        options = (f"{name}={value!r}" for name, value in vars(self).items() if not name.startswith("_"))
        return f"{type(self).__name__}({', '.join(options)})"


def checked_name(attr_name: str | None) -> str | None:
    if attr_name is None:
        return None
    if not isinstance(attr_name, str) or attr_name[:1] in ("", "_") or attr_name in ("x", "face", "ptr"):
        raise InputError(f"attr_name={attr_name!r} cannot be used; give a new name, or None to append to x")
    if "index" in attr_name or "batch" in attr_name:
        raise InputError(f"batching would add offsets to an attribute named {attr_name!r}; choose another")
    return attr_name


def node_attribute(data: Data, name: str | None, rows: Tensor) -> dict[str, Tensor]:
    """`rows` under `name` or, for None, as further columns of x, in a type that holds both."""
    if name is not None:
        return {name: rows}
    if (x := data.x) is None:
        return {"x": rows}
    if not x.is_floating_point():
        exact = not x.numel() or max(-int(x.min()), int(x.max())) <= 2**24
        x = x.to(rows.dtype if exact else torch.float64)
    x = x.to_dense() if x.layout != torch.strided else x
    return {"x": torch.cat([x[:, None] if x.dim() == 1 else x, rows.to(x.device)], dim=1)}


def assign(data: Any, of_nodes: dict[str, Tensor], of_graphs: dict[str, Tensor]) -> Data:
    """Set attributes that have a row per node or per graph, on the device of the edges."""
    stored, attributes = data._store._mapping, of_nodes | of_graphs  # PyG's setters are slow
    if (ends := stored.get("edge_index")) is not None and not ends.is_cpu:
        attributes = {name: rows.to(ends.device) for name, rows in attributes.items()}
    stored.update(attributes)
    if isinstance(data, Batch) and hasattr(data, "_slice_dict"):  # what `to_data_list` reads
        added = slices_of(data.ptr.cpu(), of_nodes, of_graphs)
        data._slice_dict = data._slice_dict | added
        data._inc_dict = data._inc_dict | dict.fromkeys(added)
    return data


def slices_of(ptr: Tensor, of_nodes: dict[str, Tensor], of_graphs: dict[str, Tensor]) -> dict[str, Tensor]:
    return dict.fromkeys(of_nodes, ptr) | dict.fromkeys(of_graphs, torch.arange(len(ptr)))
