"""Run-length encode pixels of 16 colours as a string that is safe in code, one character a run."""

import re

import numpy as np

from retrolight.arrays import Indices

_FIRST = ord("#")  # after the space and the double quote
_RUN = re.compile(rb"(.)\1{0,4}", re.DOTALL)


def pack(pixels: Indices) -> str:
    """Runs of up to five pixels, without the zeros at the end.

    >>> pack(np.array([0, 0, 7, 0], np.uint8)), unpack("3*", 4).tolist()
    ('3*', [0, 0, 7, 0])
    """
    runs = _RUN.finditer(pixels.tobytes().rstrip(b"\0"))
    return "".join(chr(_FIRST + (len(run[0]) - 1) * 16 + run[1][0]) for run in runs)


def unpack(text: str, size: int) -> Indices:
    """The reverse of `pack`."""
    runs = np.frombuffer(text.encode(), np.uint8) - np.uint8(_FIRST)
    pixels = np.repeat(runs & 15, (runs >> 4) + 1)[:size]
    return np.pad(pixels, (0, size - len(pixels)))
