"""From eigenpairs to coordinates for the nodes."""

from .distances import diffusion_distances
from .embed import embed
from .embedding import Embedding
from .extension import extend
from .perturbation import perturb, random_bases

__all__ = ["Embedding", "diffusion_distances", "embed", "extend", "perturb", "random_bases"]
