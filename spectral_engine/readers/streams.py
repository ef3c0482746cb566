"""Open a file through its compression and its archive, without outgrowing memory."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

import pyarrow as pa

from ..errors import InputError
from ..memory import available_memory, require_memory

# What the decompressors raise for bad data.
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
_COMPRESSED_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_NOT_A_GRAPH = re.compile(r"^(\.|readme|licen[cs]e|(meta|ent|rel)\.)|\.(html?|md|pdf|bib)$", re.IGNORECASE)
_HEAD_BYTES = 2**16
_CHUNK_BYTES = 2**22
_SMALL_JOB_BYTES = 2**25


def damaged(error: BaseException, place: str = "") -> InputError:
    return InputError(f"{place}the file is cut short or damaged ({error}); download or copy it again")


class Content:
    """A file's decompressed bytes. `name` is the innermost one, and `head` shows how they begin."""

    def __init__(self, stream: io.BufferedReader, name: str, share_read: Callable[[], float]) -> None:
        self.stream = stream
        self.name = name
        self.head = stream.peek(_HEAD_BYTES)
        self._share_read = share_read
        self._charged = 0.0
        self._available = available_memory()

    def charge(self, n_bytes: float) -> None:
        """Count the memory that the part just read will take, and refuse if the whole file would not fit."""
        self._charged += n_bytes
        if self._charged > _SMALL_JOB_BYTES:
            remedy = "use a machine with more memory, or a smaller graph"
            require_memory(self._charged / self._share_read(), "reading it", remedy, self._available)

    def text(self) -> io.TextIOWrapper:
        """As UTF-8 with any line ends. Bad bytes are escaped, so that the caller can give their line."""
        self._text = io.TextIOWrapper(self.stream, "utf-8-sig", "surrogateescape")
        return self._text  # kept, as dropping it would close the stream

    def in_memory(self, expansion: float) -> io.BytesIO:
        """All the bytes, for a reader that takes `expansion` times their size."""
        whole = io.BytesIO()
        while chunk := self.stream.read(_CHUNK_BYTES):
            self.charge(expansion * len(chunk))
            whole.write(chunk)
        whole.seek(0)
        return whole


@contextmanager
def open_content(path: Path) -> Iterator[Content]:
    """Compression is known by its signature. An archive must hold one graph file."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(open(path, "rb", buffering=_HEAD_BYTES))
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"cannot be opened ({reason}); give the path of a graph file") from None
        size = path.stat().st_size if path.is_file() else 0
        yield stack.enter_context(stream_content(file, path.name, size))


@contextmanager
def stream_content(file: BinaryIO, name: str, size: int) -> Iterator[Content]:
    """As `open_content`, for an open file of `size` bytes, or 0 if that is unknown."""
    with ExitStack() as stack:
        try:
            yield _unwrap(file, name, lambda: file.tell() / size if size else 1, stack)
            stack.close()  # reads an archive to its end
        except DAMAGE as error:
            raise damaged(error) from None


def _unwrap(stream: Any, name: str, share_read: Callable[[], float], stack: ExitStack) -> Content:
    if stream.peek(4).startswith(b"PK\x03\x04") and not name.lower().endswith((".npz", ".xlsx", ".ods")):
        archive = stack.enter_context(zipfile.ZipFile(stream))
        if "format.npy" in archive.namelist():
            stream.seek(0)
            return Content(stream, f"{name}.npz", share_read)
        stream, name, share_read = _zip_member(archive, stack)
    for signature, decompress in _DECOMPRESSORS.items():
        if re.match(signature, stream.peek(10)):
            stream = _buffered(decompress(stream), stack)
            break
    if stream.peek(512)[257:263] in (b"ustar\0", b"ustar "):
        stream, name = stack.enter_context(_tar_member(stream))
    return Content(stream, _COMPRESSED_SUFFIX.sub("", name), share_read)


def _zip_member(archive: zipfile.ZipFile, stack: ExitStack) -> tuple[Any, str, Callable[[], float]]:
    members = [member for member in archive.infolist() if _may_be_graph(member.filename)]
    if len(members) != 1:
        raise _not_one_graph([member.filename for member in members])
    try:
        stream = _buffered(archive.open(members[0]), stack)
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise InputError(f"the archive cannot be read ({error}); unpack it first") from None
    return stream, members[0].filename, lambda: stream.tell() / members[0].file_size


@contextmanager
def _tar_member(stream: Any) -> Iterator[tuple[Any, str]]:
    with tarfile.open(fileobj=stream, mode="r|") as archive, ExitStack() as stack:
        members = (member for member in archive if member.isfile() and _may_be_graph(member.name))
        first = next(members, None)
        if first is None:
            raise _not_one_graph([])
        yield _buffered(_Forward(archive.extractfile(first)), stack), first.name
        if others := [member.name for member in members]:
            raise _not_one_graph([first.name, *others])
    while stream.read(_CHUNK_BYTES):  # the compression's checksum comes last
        pass


class _Forward(io.RawIOBase):
    """A member of a streamed tar archive, which fails when merely asked whether it can seek."""

    def __init__(self, member: Any) -> None:
        self._member = member

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._member.readinto(buffer)


def _buffered(stream: Any, stack: ExitStack) -> io.BufferedReader:
    return stack.enter_context(io.BufferedReader(stream, _HEAD_BYTES))


def _may_be_graph(member: str) -> bool:
    return not member.endswith("/") and not _NOT_A_GRAPH.search(PurePosixPath(member).name)


def _not_one_graph(names: list[str]) -> InputError:
    found = f"several files ({', '.join(names[:5])})" if names else "no graph file"
    return InputError(f"the archive holds {found}; unpack it and give the path of the graph")
