"""Cut long ranges into short ones, so that no thread has much more to sum than the others."""

from typing import NamedTuple

import numpy as np


class Segments(NamedTuple):
    """Range r owns segments firsts[r] to firsts[r + 1]; an empty range owns none."""

    owners: np.ndarray
    starts: np.ndarray
    firsts: np.ndarray


def cut(starts: np.ndarray, lengths: np.ndarray, longest: int) -> Segments:
    counts = -(-lengths // longest)
    firsts, owners = np.append(0, np.cumsum(counts)), np.repeat(np.arange(len(counts)), counts)
    return Segments(owners, starts[owners] + longest * (np.arange(len(owners)) - firsts[owners]), firsts)
