"""How the palette path writes art into the G-buffer.

A colour word is a row of the table of shades, shifted left by `ROW_BITS`. A normal word is four
weights, one to a byte, that say how much the pixel takes of the light from the right, above, the
left and below. They always add up to 4:

    flat 1 1 1 1      right 4 0 0 0      up-right 2 2 0 0      between those 3 1 0 0
"""

from collections.abc import Hashable
from functools import cache, lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from retrolight import faces
from retrolight.arrays import Colors, Indices, Normals, Plane, Words
from retrolight.colour.oklab import oklab
from retrolight.colour.palette import Palette
from retrolight.colour.shades import place_of, shades, shades_of
from retrolight.runtime import planes
from retrolight.runtime.gbuffer.encoding import upright_normals
from retrolight.sprite.sprite import Sprite

ROW_BITS = 9
"""The low bits are left for an amount (up to 255) and the flat flag (256), so that a colour word
plus those two is an index into the table."""

_Ramps: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]
"""A colour and the steps below it; the same colour and the steps above it."""


class PaletteEncoding:
    """Rows for a palette's colours, then one for each other ramp that a sprite has brought."""

    flat = np.uint32(0x01010101)

    def __init__(self, palette: Palette) -> None:
        self.key: Hashable = self
        self.palette = palette
        self.pixels = planes.pack(palette.colors)
        self.darkest = self.pixels[oklab(palette.colors)[:, 0].argmin()]
        self.rows = len(palette)
        self.has_odd_weights = False
        """Whether any face but the flat one has had an odd weight. None of the usual eight has."""
        self._extra_rows: dict[_Ramps, int] = {}
        self._extra_steps = np.zeros((2, 0, 1), np.uint8)
        """`_extra_rows` as tables of shadows and of highlights. It may lack the newest."""
        self._decoded: dict[tuple[float, int], Words] = {}

    def shades(self, lights: NDArray[np.float64], rows: int) -> Indices:
        """The index that each of the first rows shows, as the light grows along the first axis."""
        table, places = shades_of(self.palette), place_of(lights)
        shown = table.at(places)
        if rows > len(self.palette):
            shown = np.concatenate([shown, self._extra_shades(places, rows)], axis=-1)
        return table.rising(shown)

    def colors(self, pixels: Colors, sprite: Sprite | None) -> Words:
        if sprite and sprite.own_ramps:
            rows = self._rows_for_own_ramps(sprite)
        elif sprite and sprite.palette.colors.tobytes() == self.palette.colors.tobytes():
            rows = sprite.indices.astype(np.uint32)
        elif pixels.shape[2:] == (4,):  # a whole picture, whose shades should stay apart
            rows = self.palette.match(pixels).astype(np.uint32)
        else:
            rows = self.palette.nearest(pixels).astype(np.uint32)
        return rows << np.uint32(ROW_BITS)

    def between(self, one: Words, other: Words, share: float, turns: Plane) -> Words:
        return np.where(share > turns, other, one)

    def normals(self, sprite: Sprite) -> Words:
        self.has_odd_weights |= sprite.face_count != 8 or sprite.stands
        return _face_weights(sprite.face_count, sprite.stands).take(sprite.faces)

    def take_over(self, other: object) -> None:
        self.has_odd_weights |= isinstance(other, PaletteEncoding) and other.has_odd_weights

    def lean(self, normals: Words) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        # Right less left, and up less down, are two bytes apart. The 4 prevents a borrow.
        both = (normals >> np.uint32(16)).astype(np.uint16) + np.uint16(0x404)
        both -= normals.astype(np.uint16)
        return (both >> np.uint16(8)).astype(np.int8) - 4, both.astype(np.int8) - 4

    def nearest(self, pixels: Words) -> Words:
        rows = self.palette.nearest(planes.channels(pixels)).astype(np.uint32)
        return rows << np.uint32(ROW_BITS)

    def every_color(self) -> Words:
        return np.arange(0, self.rows << ROW_BITS, 1 << ROW_BITS, dtype=np.uint32)

    def color_numbers(self, colors: Words) -> Words:
        return colors >> np.uint32(ROW_BITS)

    def decode(self, colors: Words, level: float = 1) -> Words:
        if (level, self.rows) not in self._decoded:
            if len(self._decoded) > 8:
                self._decoded.clear()
            own = (
                np.arange(len(self.palette)) if level == 1 else shades(self.palette, [level])[:, 0]
            )
            extra = self._extra_shades(place_of(np.full((1, 3), level)), self.rows)[0]
            self._decoded[level, self.rows] = self.pixels[np.concatenate([own, extra])]
        return planes.lookup(self._decoded[level, self.rows], colors >> np.uint32(ROW_BITS))

    def _rows_for_own_ramps(self, sprite: Sprite) -> Words:
        """A row for each pixel of a sprite with its own ramps. Equal ramps share a row."""
        theirs, own = sprite.palette, self.palette
        same = np.array_equal(theirs.colors, own.colors)
        ours = np.arange(len(own), dtype=np.uint8) if same else own.nearest(theirs.colors)
        rows = ours.astype(np.uint32)
        for index in np.flatnonzero(np.bincount(sprite.indices.ravel())).tolist():
            ramps, nearest = _ramps(theirs, index, ours), ours[index]
            if (
                ramps != _ramps(own, nearest)
                or (theirs._edited[:, index] > own._edited[:, nearest]).any()
            ):
                rows[index] = self._extra_rows.setdefault(ramps, len(own) + len(self._extra_rows))
        self.rows = len(own) + len(self._extra_rows)
        return rows.take(sprite.indices)

    def _extra_shades(self, places: NDArray[np.intp], rows: int) -> Indices:
        """The shades of the rows after the palette's own, up to `rows`."""
        count, known = rows - len(self.palette), self._extra_steps
        if count > known.shape[1]:
            new = [steps for ramps in list(self._extra_rows)[known.shape[1] :] for steps in ramps]
            width = max(known.shape[2], *map(len, new))
            padded = np.array(
                [steps + steps[-1:] * (width - len(steps)) for steps in new], np.uint8
            )
            known = known.take(np.arange(width), axis=2, mode="clip")
            self._extra_steps = np.hstack([known, padded.reshape(-1, 2, width).swapaxes(0, 1)])
        shadows, highlights = self._extra_steps[:, :count]
        if not count:
            return np.zeros((*places.shape, 0), np.uint8)
        shown = shades_of(self.palette).along(shadows, highlights, places)
        locked = shadows[:, -1] == highlights[:, -1]  # it has no step up or down
        return np.where(locked, shadows[:, 0], shown)


def _ramps(palette: Palette, index: int, renumbered: Indices | None = None) -> _Ramps:
    tables = palette.shadow_table[index], palette.highlight_table[index]
    down, up = (steps if renumbered is None else renumbered[steps] for steps in tables)
    return tuple(dict.fromkeys(down.tolist())), tuple(dict.fromkeys(up.tolist()))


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
