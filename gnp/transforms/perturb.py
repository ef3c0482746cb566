"""The transform that redraws what is arbitrary in eigenvectors."""

import numpy as np
import torch
from torch_geometric.data import Data

import spectral_engine as se

from .attributes import DEFAULT_NAME, DescribedTransform


class PerturbEigenvectors(DescribedTransform):
    """Flip signs and turn repeated eigenspaces, independently for each graph of a Data or a Batch.

    It follows `AddSpectralEncoding` with the "diffusion" encoding, and draws from torch's generator.
    `flip` is each sign's chance to change, and `rotation` runs from 0 (none) to 1 (uniform).
    """

    def __init__(self, flip: float = 0.5, rotation: float = 0.0, attr_name: str = DEFAULT_NAME) -> None:
        se.random_bases(np.ones((0, 1)), np.ones((0, 1), bool), flip=flip, rotation=rotation)  # checks them
        self.flip, self.rotation, self.attr_name = flip, rotation, attr_name

    def forward(self, data: Data) -> Data:
        name = self.attr_name
        vectors, values, mask = (getattr(data, name + part, None) for part in ("", "_values", "_mask"))
        if vectors is None or values is None or mask is None or vectors.shape[1] != values.shape[1]:
            raise se.InputError(
                f"the data has no eigenvectors named {name!r}; apply AddSpectralEncoding first"
            )
        spectra, seed = (values.detach().cpu().numpy(), mask.cpu().numpy()), int(torch.randint(2**62, ()))
        bases = torch.from_numpy(se.random_bases(*spectra, flip=self.flip, rotation=self.rotation, seed=seed))
        bases = bases.to(vectors)
        data[name] = vectors @ bases[0] if len(bases) == 1 else (vectors[:, None] @ bases[data.batch])[:, 0]
        return data
