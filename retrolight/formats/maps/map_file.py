"""A map on disk: a PNG and, when retrolight wrote it, its provenance: how it was made."""

import io
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from retrolight.arrays import Colors, Pixels, Plane
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.files.ownership import Existing
from retrolight.formats.art import image

Provenance: TypeAlias = dict[str, Any]
"""The `details` of a map's record. docs/baking.md lists its keys."""

VERSION = 1
HEIGHT_STEPS = 8
"""The height that travels inside a normal map is kept to this many steps a pixel."""

# Private chunks, marked as ones that an editor must drop.
_HEIGHT, _UNSHADED, _GLOW = b"rlHT", b"rlUN", b"rlGL"


@dataclass(frozen=True, eq=False)
class MapFile:
    """A map, which is decoded only when its pixels are needed."""

    file: Existing
    provenance: Provenance
    """Of what retrolight last wrote here, even if the file was edited since; or else empty."""

    @classmethod
    def read(cls, path: Path) -> "MapFile":
        file = Existing(path, read_bytes(path, image.MAX_BYTES))
        provenance = file.record.details if file.record else {}
        if provenance.get("version", VERSION) != VERSION:
            raise RetrolightError(f"{path} was written by a later retrolight; upgrade")
        return cls(file, provenance if is_sound(provenance) else {})

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def from_bake(self) -> bool:
        """Whether `bake` wrote it, or wrote the file that was here before."""
        return "art" in self.provenance

    @cached_property
    def pixels(self) -> Pixels:
        return image.decode(str(self.path), self.file.data)

    @cached_property
    def height(self) -> Plane | None:
        """The height inside a baked normal map, unless another program has dropped it."""
        steps = self._chunk(_HEIGHT, "<u2")
        return None if steps is None else np.asarray(steps / np.float32(HEIGHT_STEPS))

    @cached_property
    def unshaded(self) -> Pixels | None:
        """The unshaded colours inside a baked map, transparent where the art is as drawn."""
        words = self._chunk(_UNSHADED, "<u4")
        return None if words is None else words[..., None].view(np.uint8)

    @cached_property
    def glow(self) -> Pixels | None:
        """The glow strokes inside a baked map, opaque where they are painted."""
        words = self._chunk(_GLOW, "<u4")
        return None if words is None else words[..., None].view(np.uint8)

    def _chunk(self, name: bytes, dtype: str) -> NDArray[Any] | None:
        """A plane of the map's size from a private chunk. A damaged one counts as missing."""
        if name not in self.file.data:
            return None
        rows, columns = self.pixels.shape[:2]
        header = Image.open(io.BytesIO(self.file.data))
        chunks = dict(chunk[:2] for chunk in getattr(header, "private_chunks", ()))
        try:
            size = rows * columns * np.dtype(dtype).itemsize
            data = zlib.decompressobj().decompress(chunks[name], size)
            return np.frombuffer(data, dtype).reshape(rows, columns)
        except (KeyError, ValueError, zlib.error):
            return None


def is_sound(provenance: Provenance) -> bool:
    """Whether each entry has its proper type. A map whose provenance does not is someone else's.

    >>> is_sound({"art": "1f", "recipe": {"faces": 12}}), is_sound({"art": "1f", "recipe": 12})
    (True, False)
    """
    recipe = provenance.get("recipe", None if "art" in provenance else {})
    return (
        all(isinstance(provenance.get(key, {}), dict) for key in ("given", "saved"))
        and isinstance(provenance.get("art", ""), str)
        and isinstance(provenance.get("top", 0), int | float)
        and isinstance(recipe, dict)
        and isinstance(recipe.get("flat", 0), int | float)
        and isinstance(recipe.get("faces", 8), int)
    )


def encode(
    pixels: Pixels,
    colors: Colors | None = None,
    height: Plane | None = None,
    unshaded: Pixels | None = None,
    glow: Pixels | None = None,
) -> bytes:
    """A map as a PNG file. With `colors` it is indexed, and index 0 is transparent."""
    info = PngInfo()
    if height is not None:
        info.add(_HEIGHT, zlib.compress((height * HEIGHT_STEPS).astype("<u2").tobytes(), 1))
    for name, plane in (_UNSHADED, unshaded), (_GLOW, glow):
        if plane is not None:
            info.add(name, zlib.compress(plane.tobytes(), 1))
    # Run lengths alone pack a smooth map nearly as well as a full search, in a third of the time.
    options = {"pnginfo": info, "compress_type": zlib.Z_RLE}
    if colors is None:
        return image.encode_png(pixels, **options)
    return image.encode_indexed_png(pixels, colors, 0, **options)
