"""The transform that computes spectral encodings."""

from collections.abc import Iterable, Iterator
from copy import copy
from itertools import pairwise, tee
from typing import Any

import numpy as np
import torch
from torch import Tensor, from_numpy
from torch_geometric.data import Batch, Data, HeteroData, InMemoryDataset

import spectral_engine as se

from .attributes import DEFAULT_NAME, DescribedTransform, assign, checked_name, node_attribute, slices_of

_SOLVING = ("k", "laplacian", "include_zero", "tol", "seed", "device")
_ENCODING = ("encoding", "t", "dim", "standardize", "dtype")


class AddSpectralEncoding(DescribedTransform):
    """Add each graph's first `k` non-zero Laplacian eigenvectors, or an encoding made from them.

    Takes a Data, a Batch, an InMemoryDataset, or any other iterable of Data, for which it returns a list.
    The input is not changed. With the default `attr_name`, a graph of n nodes gets:

    - `spectral_pe` (n, k), padded with zeros; `attr_name=None` appends it to `x` instead;
    - `spectral_pe_values` and `spectral_pe_mask` (1, k): the eigenvalues, and False for padding;
    - `spectral_pe_next_value` (1,): the first eigenvalue left out; infinite if there is none.

    `edge_weight` is used, and direction never is, so PyG's `is_undirected` has no effect. The other
    options are those of `spectral_engine.embed`.
    """

    def __init__(
        self,
        k: int = 32,
        attr_name: str | None = DEFAULT_NAME,
        is_undirected: bool = False,
        *,
        laplacian: str = "sym",
        include_zero: bool = False,
        encoding: str = "diffusion",
        t: float | str = 0.0,
        dim: int | None = None,
        standardize: str = "none",
        tol: float = 1e-4,
        dtype: Any = "float32",
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        self.k, self.attr_name, self.is_undirected = k, checked_name(attr_name), is_undirected
        self.laplacian, self.include_zero = laplacian, include_zero
        self.encoding, self.t, self.dim, self.standardize = encoding, t, dim, standardize
        self.tol, self.seed, self.device = tol, seed, device
        self.dtype = str(dtype).removeprefix("torch.") if isinstance(dtype, torch.dtype) else dtype
        self._arrays(self._lone_node())  # a mistake shows now, not in a loader's worker

    def __call__(self, data: Any) -> Any:
        if isinstance(data, Data):
            return self.forward(copy(data))
        if isinstance(data, InMemoryDataset):
            return self._encoded_dataset(data)
        return list(self.stream(data))

    def forward(self, data: Data) -> Data:
        pairs = se.eigenpairs_batch(data if isinstance(data, Batch) else [data], **self._solving)
        return assign(data, *self._attributes(data, *self._arrays(pairs)))

    def stream(self, graphs: Iterable[Data]) -> Iterator[Data]:
        """The encoded graphs in order, solved a few thousand at a time, in constant memory."""
        if isinstance(graphs, HeteroData):
            raise se.InputError("a heterogeneous graph has no single Laplacian; pass data.to_homogeneous()")
        if not (isinstance(graphs, Iterable) or hasattr(graphs, "__getitem__")):
            raise se.InputError(f"the transform takes Data or a data set, not a {type(graphs).__name__}")
        ahead, behind = tee(map(_plain_data, graphs))
        for pairs in se.eigenpairs_stream(ahead, **self._solving):
            rows, values, mask, following = self._arrays(pairs)
            for i, (start, stop) in enumerate(pairwise(pairs.ptr.tolist())):
                data, own = copy(next(behind)), slice(i, i + 1)
                # NumPy slices, as a slice of a tensor would be saved with all of its storage.
                parts = rows[start:stop], values[own], mask[own], following[own]
                yield assign(data, *self._attributes(data, *parts))

    def _encoded_dataset(self, dataset: InMemoryDataset) -> InMemoryDataset:
        """A copy. Like a `pre_transform`, this sees the stored graphs, before the data set's `transform`."""
        out = copy(dataset)
        out._data_list = None
        if not len(dataset):
            return out
        if (ptr := _node_slices(dataset)) is None:
            graphs = (dataset.get(number) for number in dataset.indices())
            out._data, out.slices = InMemoryDataset.collate(list(self.stream(graphs)))
            out._indices = None
            return out
        stored, slices = dataset._data, dataset.slices
        offsets = np.repeat(ptr[:-1].numpy(), slices["edge_index"].diff().numpy())
        ends, weights = np.asarray(stored.edge_index.cpu()) + offsets, stored.edge_weight
        pairs = se.eigenpairs_batch(edge_index=ends, ptr=ptr, edge_weight=weights, **self._solving)
        attributes = self._attributes(stored, *self._arrays(pairs))
        out._data, out.slices = assign(copy(stored), *attributes), slices | slices_of(ptr, *attributes)
        return out

    @property
    def _is_plain(self) -> bool:
        return (self.encoding, self.t, self.dim, self.standardize) == ("diffusion", 0, None, "none")

    @property
    def _solving(self) -> dict[str, Any]:
        options = {name: getattr(self, name) for name in _SOLVING}
        return options | {"dtype": self.dtype if self._is_plain else "float64"}

    def _lone_node(self) -> se.BatchEigenpairs:
        """Never on a GPU, which a loader's forked workers could not use after their parent."""
        options = self._solving
        if self.device == "cuda":
            options["device"] = "cpu"
        return se.eigenpairs_batch([Data(num_nodes=1)], **options)

    def _arrays(self, pairs: se.BatchEigenpairs) -> tuple[np.ndarray, ...]:
        """The encoding, the eigenvalues, their mask and the next eigenvalues."""
        rows = pairs.vectors
        if not self._is_plain:
            options = {name: getattr(self, name) for name in _ENCODING}
            source = pairs if len(rows) else self._lone_node()  # which gives the width
            rows = se.embed(source, **options).coordinates[: len(rows)]
        following = np.fmin(pairs.next_value, np.inf, dtype=rows.dtype)
        return rows, pairs.values.astype(rows.dtype), pairs.mask, following

    def _attributes(
        self, data: Data, rows: np.ndarray, values: np.ndarray, mask: np.ndarray, following: np.ndarray
    ) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        name = self.attr_name or DEFAULT_NAME
        return node_attribute(data, self.attr_name, from_numpy(rows)), {
            f"{name}_values": from_numpy(values),
            f"{name}_mask": from_numpy(mask),
            f"{name}_next_value": from_numpy(following),
        }


def _plain_data(item: Any) -> Data:
    if not isinstance(item, Data) or isinstance(item, Batch):
        raise se.InputError(
            f"a data set must hold Data, not {type(item).__name__}; transform a batch by itself, and convert "
            "other graphs first"
        )
    return item


def _node_slices(dataset: InMemoryDataset) -> Tensor | None:
    """Where each graph's nodes start, if the storage can be solved as it is: all of it, and plain Data."""
    stored, slices = dataset._data, dataset.slices
    whole = dataset._indices is None and type(dataset).get is InMemoryDataset.get
    if not (whole and isinstance(stored, Data) and slices and "edge_index" in slices):
        return None
    if hasattr(stored, "_num_nodes"):
        return from_numpy(np.cumsum([0, *stored._num_nodes]))
    return slices.get("x", slices.get("pos"))
