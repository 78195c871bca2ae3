"""A map on disk: a PNG and, when retrolight wrote it, a stamp that says how it was made."""

import io
import json
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from retrolight.arrays import Colors, Indices, Pixels, Plane
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.files.ownership import Existing
from retrolight.formats.art import image

VERSION = 1
HEIGHT_STEPS = 8
"""The height that travels inside a normal map is kept to this many steps a pixel."""

_STAMP = "retrolight"
_HEIGHT = b"rlHT"  # a private chunk, marked as one that an editor must drop


@dataclass(frozen=True, eq=False)
class MapFile:
    """A map, which is decoded only when its pixels are needed."""

    path: Path
    data: bytes

    @classmethod
    def read(cls, path: Path) -> "MapFile":
        return cls(path, read_bytes(path, image.MAX_BYTES))

    @cached_property
    def pixels(self) -> Pixels:
        return image.decode(str(self.path), self.data)

    @cached_property
    def stamp(self) -> dict[str, Any]:
        """What `encode` was told; empty for another tool's map. Some editors keep it."""
        try:
            stamp = dict(json.loads(self._header.info[_STAMP]))
        except (OSError, KeyError, TypeError, ValueError, Image.DecompressionBombError):
            return {}
        if stamp.get("version") != VERSION:
            raise RetrolightError(f"{self.path} was written by a later retrolight; upgrade")
        return stamp

    @cached_property
    def baked(self) -> bool:
        """Whether `bake` wrote it and nobody has touched it. Any other map is the artist's."""
        return "art" in self.stamp and not Existing(self.path, self.data).edited

    @property
    def indices(self) -> Indices:
        """The codes of a baked normal sprite."""
        return np.array(self._header)

    @property
    def height(self) -> Plane:
        """The height inside a baked normal map."""
        chunks = dict(chunk[:2] for chunk in self._header.private_chunks)
        width, height = self._header.size
        data = zlib.decompressobj().decompress(chunks[_HEIGHT], width * height * 2)
        steps = np.frombuffer(data, "<u2").reshape(height, width)
        return np.asarray(steps / np.float32(HEIGHT_STEPS))

    @cached_property
    def _header(self) -> Any:
        return Image.open(io.BytesIO(self.data), formats=["PNG"])


def encode(
    pixels: Pixels, stamp: dict[str, Any], colors: Colors | None = None, height: Plane | None = None
) -> bytes:
    """A map as a PNG file. With `colors` it is indexed, and index 0 is transparent."""
    info = PngInfo()
    info.add_text(_STAMP, json.dumps({"version": VERSION, **stamp}))
    if height is not None:
        info.add(_HEIGHT, zlib.compress((height * HEIGHT_STEPS).astype("<u2").tobytes(), 1))
    # Run lengths alone pack a smooth map nearly as well as a full search, in a third of the time.
    options = {"pnginfo": info, "compress_type": zlib.Z_RLE}
    if colors is None:
        return image.encode_png(pixels, **options)
    return image.encode_indexed_png(pixels, colors, 0, **options)
