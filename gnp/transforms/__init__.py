"""PyTorch Geometric transforms that add, attach or perturb spectral encodings."""

from ..extras import needing_learn_extra

with needing_learn_extra():
    from .attach import AttachEmbedding
    from .perturb import PerturbEigenvectors
    from .spectral import AddSpectralEncoding

__all__ = ["AddSpectralEncoding", "AttachEmbedding", "PerturbEigenvectors"]
