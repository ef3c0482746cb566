"""Checkpoints on disk: tall panels and small arrays, with no pickle, replaced in one atomic step.

    FOLDER/KEY/state.npz        a JSON header and the small arrays; it names the generation that is valid
    FOLDER/KEY/GENERATION/P-R.npy   panel P from row R on

KEY is a hash of the operator and of the request, so nothing else ever finds the checkpoint.
"""

import hashlib
import json
import os
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np

from .errors import ConvergenceError, InputError
from .filesystem import flush
from .laplacian import Laplacian
from .progress import Progress, Reporter
from .spaces import Block, Space
from .version import __version__

FORMAT_VERSION = 1
_STATE = "state.npz"
_WORK_PER_SAVE = 10  # times as long as the last save took

Stretch = tuple[int, int, list[int]]  # rows from and to, and each panel's checksum over them


class Checkpoints:
    """A folder for the state of long solves, saved once `every` seconds have passed, and not before.

    It is a context: its checkpoints are removed when the outermost block ends well. A solve enters it by
    itself, so a caller need only do so to keep them until the result is safely stored.
    """

    def __init__(self, folder: str | os.PathLike[str], every: float = 60) -> None:
        if not isinstance(folder, str | os.PathLike):
            raise InputError(f"checkpoint={folder!r:.80} must be the path of a folder, or a Checkpoints")
        if not isinstance(every, int | float | np.integer | np.floating) or not every >= 0:
            raise InputError(f"a checkpoint every {every!r} seconds is impossible; give a number, 0 or more")
        self.folder, self.every = Path(folder).expanduser().resolve(), float(every)
        self.started = self.next_save = 0.0
        self.used: set[Path] = set()
        self._depth, self._folder_is_ours = 0, False

    def __enter__(self) -> Self:
        nearest = next(folder for folder in (self.folder, *self.folder.parents) if folder.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"cannot write checkpoints in {self.folder}; choose another folder")
        if not self._depth:
            self.started, self._folder_is_ours = time.monotonic(), nearest != self.folder
            self.next_save = self.started + self.every
        self._depth += 1
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._depth -= 1
        if not self._depth and self.used and (error is None or isinstance(error, ConvergenceError)):
            self._remove(self.used)

    def clear(self) -> None:
        """Remove every checkpoint here, those of other solves too, and the folder if that empties it."""
        self._folder_is_ours = True
        self._remove({path for path in self.folder.glob("*") if re.fullmatch("[0-9a-f]{64}", path.name)})

    def _remove(self, folders: set[Path]) -> None:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        if self._folder_is_ours:
            with suppress(OSError):
                self.folder.rmdir()


@dataclass(frozen=True)
class Snapshot:
    facts: dict[str, Any]  # plain JSON values
    arrays: dict[str, np.ndarray]
    panels: Block


class Checkpoint:
    """The place for one request, in JSON values, on one space. The workers of a cluster write its panels."""

    def __init__(
        self, checkpoints: Checkpoints, space: Space, request: dict[str, Any], report: Reporter
    ) -> None:
        self._all, self._space, self._request, self._report = checkpoints, space, request, report
        self._resumed = ""  # stays, as a cluster reads it again if it loses a worker

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._all.next_save

    @property
    def solve_is_long(self) -> bool:
        return time.monotonic() >= self._all.started + self._all.every

    def save(self, snapshot: Snapshot) -> None:
        """A failure costs the checkpoint, and not the solve."""
        started, generation = time.monotonic(), self._folder / uuid4().hex
        try:
            self._write(snapshot, generation)
        except OSError as error:
            shutil.rmtree(generation, ignore_errors=True)
            self._report(Progress(f"no checkpoint could be written ({error.strerror or error})"))
        else:
            for other in self._folder.glob("*/"):
                if other.name not in (generation.name, self._resumed):
                    shutil.rmtree(other, ignore_errors=True)
        now = time.monotonic()
        self._all.next_save = now + max(
            self._all.every, _WORK_PER_SAVE * (now - started) * (self._all.every > 0)
        )

    def load(self) -> Snapshot | None:
        """None if there is no checkpoint, or none that is whole."""
        if not self._all.folder.is_dir() or not (self._folder / _STATE).exists():
            return None
        try:
            with np.load(self._folder / _STATE, allow_pickle=False) as archive:
                arrays = dict(archive)
            header = json.loads(arrays.pop("header").item())
            if (header["format_version"], header["key"]) != (FORMAT_VERSION, self._folder.name):
                raise ValueError("it has another format or key")
            generation, stretches = self._folder / header["generation"], header["stretches"]
            self._space.over_chunks(partial(_verify, generation, stretches), [])
        except (OSError, EOFError, ValueError, LookupError, TypeError, BadZipFile) as error:
            self._report(Progress(f"ignoring a damaged checkpoint ({error})"))
            return None
        self._report(Progress("resuming from a checkpoint"))
        self._resumed = generation.name
        readers = (partial(_read, generation, stretches, i) for i in range(len(stretches[0][2])))
        return Snapshot(
            header["facts"], arrays, [self._space.from_chunks(read, header["dtype"]) for read in readers]
        )

    @cached_property
    def _folder(self) -> Path:
        request = json.dumps([FORMAT_VERSION, __version__, self._request], sort_keys=True)
        digests = self._space.over_chunks(partial(_digest, self._space.laplacian), [])
        folder = self._all.folder / hashlib.sha256(request.encode() + b"".join(digests)).hexdigest()
        self._all.used.add(folder)
        return folder

    def _write(self, snapshot: Snapshot, generation: Path) -> None:
        generation.mkdir(parents=True)
        header = {
            "format_version": FORMAT_VERSION,
            "key": self._folder.name,
            "generation": generation.name,
            "dtype": snapshot.panels[0].dtype.name,
            "stretches": self._space.over_chunks(partial(_write_panels, generation), snapshot.panels),
            "facts": snapshot.facts,
        }
        np.savez(generation / _STATE, header=json.dumps(header), **snapshot.arrays)  # type: ignore[arg-type]
        for path in generation / _STATE, generation:
            flush(path)
        os.replace(generation / _STATE, self._folder / _STATE)
        flush(self._folder)


def _digest(laplacian: Laplacian, rows: slice, _: Iterator[np.ndarray]) -> bytes:
    """Of the operator's fixed stretches that start in `rows`, so that the chunks play no part in the key."""
    step, digests = 2**16, b""
    for start in range(-(-rows.start // step) * step, rows.stop, step):
        indptr, own = laplacian.indptr[start : start + step + 1], slice(start, start + step)
        edges = slice(indptr[0], indptr[-1])
        weights = np.empty(0) if laplacian.weights is None else laplacian.weights[edges]
        by_row = laplacian.scale[own], laplacian.diagonal[own], laplacian.mass[own]
        for array in (indptr, laplacian.indices[edges], weights, *by_row):
            digests += hashlib.sha256(array.data).digest()
    return digests


def _write_panels(generation: Path, rows: slice, panels: Iterator[np.ndarray]) -> Stretch:
    checksums = []
    for i, panel in enumerate(panels):
        np.save(path := generation / f"{i}-{rows.start}.npy", panel, allow_pickle=False)
        flush(path)
        checksums.append(zlib.crc32(panel.data))
    return rows.start, rows.stop, checksums


def _open_panel(generation: Path, panel: int, start: int) -> np.ndarray:
    return np.load(generation / f"{panel}-{start}.npy", mmap_mode="r", allow_pickle=False)


def _verify(generation: Path, stretches: list[Stretch], rows: slice, _: Iterator[np.ndarray]) -> None:
    for start, _stop, checksums in stretches:
        for i, checksum in enumerate(checksums if rows.start <= start < rows.stop else []):
            if zlib.crc32(_open_panel(generation, i, start).data) != checksum:
                raise ValueError(f"panel {i} was altered")


def _read(generation: Path, stretches: list[Stretch], panel: int, rows: slice) -> np.ndarray:
    """The chunks may be other than those that were saved."""
    return np.concatenate(
        [
            _open_panel(generation, panel, start)[max(rows.start - start, 0) : rows.stop - start]
            for start, stop, _ in stretches
            if start < rows.stop and rows.start < stop
        ]
    )
