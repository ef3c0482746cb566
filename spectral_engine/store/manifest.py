"""A store's header, which lists every file of the store with its checksum.

Zarr itself reads a missing chunk as zeros, and its per-chunk checksums would not notice two chunks
swapped, or one from another run.
"""

import json
import zlib
from pathlib import Path
from typing import Any

from ..errors import InputError
from .header import HEADER_KEY, check_version

ROOT_FILE = "zarr.json"


def seal(header: dict[str, Any], store: Path) -> dict[str, Any]:
    """`header` with the checksums of the store's files, and then of itself."""
    checksums = {name: zlib.crc32((store / name).read_bytes()) for name in _files(store)}
    listed = header | {"files": checksums}
    return listed | {"checksum": _header_checksum(listed)}


def read_header(store: Path) -> dict[str, Any]:
    header = json.loads((store / ROOT_FILE).read_bytes())["attributes"][HEADER_KEY]
    check_version(header, store)
    if header.pop("checksum") != _header_checksum(header):
        raise ValueError(f"{ROOT_FILE} was altered")
    return header


def verify(name: str, content: memoryview | None, checksums: dict[str, int]) -> None:
    if content is None:
        raise ValueError(f"{name} is missing")
    if zlib.crc32(content) != checksums.get(name):
        raise ValueError(f"{name} was altered")


def check_replaceable(store: Path) -> None:
    """Refuse unless `store` is one of our stores and holds nothing but its own files."""
    try:
        own = read_header(store)["files"]
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(
            f"{store} exists and is not an intact spectral-engine store, so it is never replaced; "
            "remove it or choose another path"
        ) from None
    if foreign := next((name for name in _files(store) if name not in own), None):
        raise InputError(
            f"{store} holds {foreign}, which is not part of the store; move that out or choose another path"
        )


def _files(store: Path) -> list[str]:
    paths = (path for path in store.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted({path.relative_to(store).as_posix() for path in paths} - {ROOT_FILE})


def _header_checksum(header: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(header, sort_keys=True).encode())
