"""Graphs of the Stanford Network Analysis Project, downloaded once into a cache."""

import gzip
import os
import re
from pathlib import Path
from typing import Any

import pooch
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from ..errors import InputError
from .streams import DAMAGE

_SITE = "https://snap.stanford.edu/data"


def fetch(name: str) -> Path:
    """The cached file of a graph such as "web-Google"."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", name):
        raise InputError("that is not the name of a SNAP graph; write it as in snap:web-Google")
    address = f"bigdata/communities/{name.lower()}.ungraph" if name.startswith("com-") else name
    url = f"{os.environ.get('SPECTRAL_ENGINE_SNAP_URL', _SITE).rstrip('/')}/{address}.txt.gz"
    cache = Path(os.environ.get("SPECTRAL_ENGINE_CACHE") or pooch.os_cache("spectral-engine")) / "snap"
    try:
        return Path(pooch.retrieve(url, None, f"{name}.txt.gz", cache, downloader=_download))
    except DAMAGE as error:  # network errors are OSErrors too
        raise InputError(
            f"downloading {url} into {cache} failed ({error}); check the name, letter case included, "
            "and try again, or download the file yourself and give its path"
        ) from None


def _download(url: str, temporary: str, registry: Any) -> None:
    """SNAP publishes no checksums, so gzip's own is tested before Pooch moves the file into the cache."""
    with Progress(
        *Progress.get_default_columns(), DownloadColumn(), console=Console(stderr=True)
    ) as progress:
        bar = _Bar(progress, url.rpartition("/")[2])
        pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=30)(url, temporary, registry)
    with gzip.open(temporary) as unpacked:
        if not sum(map(len, iter(lambda: unpacked.read(2**22), b""))):
            raise EOFError("the file is empty")


class _Bar:
    """A Rich progress bar behind the tqdm methods that Pooch calls."""

    def __init__(self, progress: Progress, title: str) -> None:
        self.total = 0
        self._progress = progress
        self._task = progress.add_task(title, total=None)

    def update(self, n_bytes: int) -> None:
        self._progress.update(self._task, total=self.total or None, advance=n_bytes)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.refresh()
