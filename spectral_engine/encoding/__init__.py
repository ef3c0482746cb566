"""From eigenpairs to coordinates for the nodes."""

from .embed import embed
from .embedding import Embedding

__all__ = ["Embedding", "embed"]
