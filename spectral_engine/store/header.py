"""The versioned JSON header that .zarr, .npz and .parquet outputs carry."""

from pathlib import Path
from typing import Any

from ..encoding.embedding import Embedding
from ..errors import InputError
from .ids import IdKind

FORMAT_VERSION = 1
HEADER_KEY = "spectral_engine"


def make_header(embedding: Embedding, id_kind: IdKind) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "id_kind": id_kind, "provenance": embedding.provenance}


def check_version(header: dict[str, Any], path: Path) -> None:
    if (version := header["format_version"]) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this spectral-engine reads up to version "
            f"{FORMAT_VERSION}; upgrade spectral-engine"
        )
