"""The files that a name stands for, on any file system that fsspec knows."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import fsspec

from ...errors import InputError
from ...readers.streams import Content, stream_content


@dataclass(frozen=True)
class File:
    system: Any
    path: str
    size: int

    def open(self) -> io.BufferedReader:
        try:
            return io.BufferedReader(self.system.open(self.path, "rb"), 2**16)
        except OSError as error:
            raise InputError(
                f"a worker cannot open {self.path} ({error.strerror or error}); all of them must see it"
            ) from None

    @contextmanager
    def content(self) -> Iterator[tuple[Content, bool]]:
        """The decompressed bytes, and whether they are the file's own, which can be read from any offset."""
        with self.open() as file, stream_content(file, PurePosixPath(self.path).name, self.size) as content:
            yield content, content.stream is file


def find_files(name: str) -> list[File]:
    """A file, or by name the files of a glob or a folder, less markers such as _SUCCESS."""
    try:
        system, path = fsspec.url_to_fs(os.path.expanduser(name))
        if system.isfile(path):
            return [File(system, path, system.size(path))]
        found = system.find(path, detail=True) if system.isdir(path) else system.glob(path, detail=True)
    except (ImportError, OSError, ValueError) as error:
        raise InputError(f"cannot be opened ({error}); give the path or URL of a graph") from None
    parts = [
        File(system, part, info["size"])
        for part, info in sorted(found.items())
        if info["type"] != "directory" and not PurePosixPath(part).name.startswith((".", "_"))
    ]
    if not parts:
        raise InputError("no such file; give the path of a graph file, of a folder of parts, or a glob")
    return parts
