"""How the palette path writes art into the G-buffer.

A colour word is the start of that colour's row in the table of shades. A normal word is four
weights, one to a byte, that say how much the pixel takes of the light from the right, above, the
left and below. They always add up to 4:

    flat 1 1 1 1      right 4 0 0 0      up-right 2 2 0 0      between those 3 1 0 0
"""

from collections.abc import Hashable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from retrolight import faces
from retrolight.arrays import Colors, Indices, Normals
from retrolight.colour.oklab import oklab
from retrolight.colour.palette import Palette
from retrolight.colour.shades import shades
from retrolight.runtime import planes
from retrolight.runtime.gbuffer.encoding import upright_normals
from retrolight.runtime.planes import Words
from retrolight.sprite.sprite import Sprite

ROW_BITS = 9


class PaletteEncoding:
    """Rows for a palette's colours, followed by rows for each sprite that brings its own ramps."""

    flat = np.uint32(0x01010101)

    def __init__(self, palette: Palette) -> None:
        self.key: Hashable = self
        self.palette = palette
        self.pixels = planes.pack(palette.colors)
        self.darkest = self.pixels[oklab(palette.colors)[:, 0].argmin()]
        self.rows = len(palette)
        self._guests: dict[bytes, tuple[Palette, int]] = {}
        """Each set of ramps that a sprite has brought, by content, and its first row."""
        self._decoded: dict[tuple[float, int], Words] = {}

    def shades(self, levels: ArrayLike) -> Indices:
        """The palette index that each row shows at each level."""
        own, guests = self.palette, [guest for guest, _ in self._guests.values()]
        tables = [own.nearest(guest.colors)[shades(guest, levels)] for guest in guests]
        return np.vstack([shades(own, levels), *tables])

    def colors(self, pixels: Colors, sprite: Sprite | None) -> Words:
        if sprite and sprite.own_ramps:
            if (content := sprite.palette.ramp_file()) not in self._guests:
                self._guests[content] = sprite.palette, self.rows
                self.rows += len(sprite.palette)
            rows = sprite.indices.astype(np.uint32) + np.uint32(self._guests[content][1])
        elif sprite and np.array_equal(sprite.palette.colors, self.palette.colors):
            rows = sprite.indices.astype(np.uint32)
        elif pixels.shape[2:] == (4,):  # a whole picture, whose shades should stay apart
            rows = self.palette.match(pixels).astype(np.uint32)
        else:
            rows = self.palette.nearest(pixels).astype(np.uint32)
        return rows << np.uint32(ROW_BITS)

    def between(self, one: Words, other: Words, share: float) -> Words:
        return other if share > 0.5 else one

    def normals(self, sprite: Sprite) -> Words:
        return _face_weights(sprite.face_count, sprite.stands).take(sprite.faces)

    def nearest(self, pixels: Words) -> Words:
        rows = self.palette.nearest(planes.channels(pixels)).astype(np.uint32)
        return rows << np.uint32(ROW_BITS)

    def decode(self, colors: Words, level: float = 1) -> Words:
        if (level, self.rows) not in self._decoded:
            if len(self._decoded) > 8:
                self._decoded.clear()
            self._decoded[level, self.rows] = self.pixels[self.shades([level])[:, 0]]
        return planes.lookup(self._decoded[level, self.rows], colors >> np.uint32(ROW_BITS))


encoding_for = lru_cache(maxsize=16)(PaletteEncoding)
"""One encoding for all the canvases on a palette, so that a sprite is encoded once for them all."""


@cache
def _face_weights(count: int, stands: bool) -> Words:
    normals = faces.directions(count)
    return weights(upright_normals(normals) if stands else normals)


def weights(normals: Normals) -> Words:
    """The normal word for the direction in which each normal leans.

    >>> [f"{word:08x}" for word in weights(faces.directions()[:4])]
    ['01010101', '04000000', '02020000', '00040000']
    """
    x, y = normals[:, 0], normals[:, 1]
    lean = np.abs(x) + np.abs(y)
    across = np.rint(4 * np.abs(x) / np.maximum(lean, 1e-6)).astype(np.uint32)
    along = 4 - across
    packed = (across << np.where(x > 0, 24, 8)) + (along << np.where(y > 0, 16, 0))
    return np.asarray(np.where(lean < 0.05, PaletteEncoding.flat, packed), np.uint32)
