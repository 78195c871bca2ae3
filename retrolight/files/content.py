"""Digests that say whether a file was edited, and not merely saved again."""

import hashlib
import io
import struct
import warnings
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageSequence

PNG = b"\x89PNG"

_MAX_PIXELS = 1 << 28  # over all frames; more than any picture that retrolight writes
PILLOW_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, TypeError, struct.error)
"""What Pillow raises for a damaged file."""


def digest(parts: Iterable[bytes]) -> str:
    """A short name for exactly these bytes.

    >>> digest([b"a", b"b"]) == digest([b"ab"])
    True
    """
    running = hashlib.sha256()
    for part in parts:
        running.update(part)
    return running.hexdigest()[:32]


def content_digest(data: bytes) -> str:
    """A short name for what a file holds: a picture's pixels, or text whatever its line ends.

    >>> content_digest(b"a\\r\\nb") == content_digest(b"a\\nb")
    True
    """
    if data.startswith((PNG, b"GIF8")):
        try:
            return digest(_frames(data))
        except (*PILLOW_ERRORS, Image.DecompressionBombError):
            return digest([data])
    return digest([data if b"\0" in data else plain_text(data)])


def pixels_digest(pixels: NDArray[np.uint8]) -> str:
    """The `content_digest` of a still picture, from its RGBA pixels."""
    return digest([repr(pixels.shape[1::-1]).encode(), b"0", _visible(pixels)])


def plain_text(data: bytes) -> bytes:
    """Text with Unix line ends and no byte order mark."""
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _visible(pixels: NDArray[np.uint8]) -> bytes:
    words = np.ascontiguousarray(pixels).view("<u4")
    return np.asarray(words * (words >= 1 << 24)).tobytes()


def _frames(data: bytes) -> Iterator[bytes]:
    """What a picture shows, without the things that a lossless optimiser is free to change: its
    colour type, the colour under transparent pixels, and how a still stretch is cut into frames."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow's size warning
        image = Image.open(io.BytesIO(data), formats=["PNG", "GIF"])
    if image.width * image.height * getattr(image, "n_frames", 1) > _MAX_PIXELS:
        raise ValueError
    yield repr(image.size).encode()
    shown, elapsed = b"", 0
    for frame in ImageSequence.Iterator(image):
        pixels = _visible(np.asarray(frame.convert("RGBA")))
        if pixels != shown:
            yield from (b"%d" % elapsed, shown := pixels)
        elapsed += int(frame.info.get("duration", 0))
