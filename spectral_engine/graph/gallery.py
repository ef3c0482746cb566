"""Generated graphs, for trying the product without a download."""

import numpy as np

from .edges import Edges


def web(n_pages: int = 50_000, n_sites: int = 400, seed: int = 0) -> Edges:
    """A connected web crawl: sites of very unequal size, with hub pages inside and few links between."""
    rng = np.random.default_rng(seed)
    shares = rng.lognormal(0, 1.1, n_sites)
    site = np.sort(rng.choice(n_sites, n_pages, p=shares / shares.sum()))
    pages = np.arange(n_pages)
    home, size = np.searchsorted(site, site), np.bincount(site)[site]

    def popular(first: np.ndarray, count: np.ndarray) -> np.ndarray:
        """One of `count` pages from `first` on, strongly favouring the early ones."""
        return first + (count * rng.random(len(first)) ** 3).astype(np.int64)

    # Each page hangs from an earlier one of its site, and each home page from any earlier page.
    parents = np.where(pages == home, rng.integers(0, np.maximum(pages, 1)), popular(home, pages - home))
    linking = np.repeat(pages, np.minimum(3 * rng.pareto(1.8, n_pages), size).astype(np.int64) + 1)
    leaves_site = rng.random(len(linking)) < 0.015
    linked_site = np.where(leaves_site, rng.integers(0, n_pages, len(linking)), linking)
    linked = popular(home[linked_site], size[linked_site])
    return Edges(pages, np.concatenate([pages, linking]), np.concatenate([parents, linked]))


DEMOS = {"web": web}
