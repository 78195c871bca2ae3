"""The last step of the palette path: from a pixel's colour, band and tint to a screen pixel.

A tint is the colour of the light on a pixel, with one decimal digit each for red, green and blue.
So 999 is white, and 975 a torch. A cell is the place of one tint and band in the table. Bands and
cells have `FRACTION_BITS` until they are rounded, which is where dither comes in.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Plane, Words
from retrolight.runtime import planes
from retrolight.runtime.checks import Rgb
from retrolight.runtime.shading import reference
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings
from retrolight.runtime.shading.palette.encoding import ROW_BITS, PaletteEncoding
from retrolight.shaders.constants import FLAT_GAIN, TINT_STEPS, UNIT

S = TypeVar("S", bound=np.generic)

WHITE = 999
MISSING = 0xFFFFFFFF
FRACTION_BITS = 14

Thresholds: TypeAlias = NDArray[np.int16] | None
"""The threshold of each pixel that is being shaded, with `FRACTION_BITS`."""

_ONE = 1 << FRACTION_BITS
_FRACTION = np.uint32(FRACTION_BITS)


class ShadeTable:
    """The pixel for each tint, band and row of the encoding, for one canvas.

    It holds only the tints and rows that the canvas has shown, so it is quick to make again when
    the ambient changes.
    """

    def __init__(self, encoding: PaletteEncoding) -> None:
        self._encoding = encoding
        self._settings: ShadingSettings | None = None
        self.rows = len(encoding.palette)
        self.pixels: Words = np.zeros(0, np.uint32)
        """Flattened: a tint's start, plus the band times `rows`, plus the row."""
        self.starts: Words = np.zeros(0, np.uint32)
        """Where each tint starts in `pixels`, or `MISSING`."""
        self.edition = 0
        """Counts the times that it has started afresh."""
        self._first_cells = self.starts
        self._by_amount: dict[int, Words] = {}

    def begin(self, frame: FrameInputs) -> None:
        """Start afresh if a frame has other settings, or a sprite with ramps that are new here."""
        rows = self.rows
        if self._encoding.rows > rows:
            rows = max(rows, 1 + (int(planes.words(frame.color).max()) >> ROW_BITS))
        if (frame.settings, rows) != (self._settings, self.rows):
            self._settings, self.rows = frame.settings, rows
            self.pixels, self.starts = self.pixels[:0], np.full(WHITE + 1, MISSING, np.uint32)
            self._first_cells, self._by_amount = self.starts.copy(), {}
            self.edition += 1

    def add(self, tints: NDArray[np.intp]) -> None:
        """Make sure that the table has these tints, none of which may be listed twice."""
        assert self._settings
        if len(new := tints[self.starts[tints] == MISSING]):
            colors = new[:, None] // [100, 10, 1] % 10 / TINT_STEPS
            shown = self._encoding.shades(reference.band_lights(colors, self._settings), self.rows)
            parts = self._encoding.pixels.take(shown.swapaxes(0, 1))
            self.starts[new] = len(self.pixels) + parts[0].size * np.arange(len(new))
            self._first_cells[new] = self.starts[new] // self.rows << _FRACTION
            self.pixels = np.concatenate([self.pixels, parts.ravel()])

    def cells(self, tints: Words, shares: Plane) -> Words:
        """The cells of some tints, at these shares of the way to the top band.

        Each is raised by nearly one band, so that dropping its fraction rounds it up.
        """
        assert self._settings
        if (cells := planes.lookup(self._first_cells, tints)).max() == MISSING:
            used = np.zeros(WHITE + 1, bool)
            used[tints.view(np.int32).astype(np.intp)] = True
            self.add(np.flatnonzero(used))
            planes.lookup(self._first_cells, tints, cells)
        shares *= np.float32(reference.palette_bands(self._settings) * _ONE)
        shares += np.float32(_ONE - 0.5)
        cells += shares.astype(np.int32).view(np.uint32)
        return cells

    def look_up(self, cells: Words, dither: Thresholds, color: Words, pixels: Words) -> None:
        """Round some cells, and write the pixel that each shows for its colour word.

        Without dither, a cell is rounded to the nearest band. `cells` is overwritten.
        """
        signed = cells.view(np.int32)
        signed -= round(0.501 * _ONE) if dither is None else dither
        cells >>= _FRACTION
        cells *= np.uint32(self.rows)
        cells += np.right_shift(color, np.uint32(ROW_BITS), out=pixels)
        planes.lookup(self.pixels, cells, pixels)

    def cells_by_amount(self, tint: int) -> Words:
        """One tint's cell for each amount. If there is no dither, it is already on a whole band."""
        assert self._settings
        self.add(np.array([tint]))
        places = _band_places(self._settings.bands, self._settings.banding)
        if not (self._settings.dither and self._settings.bands):
            places = places | np.uint32(_ONE - 1)
        return np.asarray(places + self._first_cells[tint])

    def by_amount(self, tint: int) -> Words:
        """One tint's pixels without dither. A colour word plus an amount is the index."""
        if tint not in self._by_amount:
            cells = (self.cells_by_amount(tint) >> _FRACTION).view(np.int32)
            if len(self._by_amount) >= 8:
                self._by_amount.clear()
            self._by_amount[tint] = self.pixels.reshape(-1, self.rows).take(cells, axis=0).T.ravel()
        return self._by_amount[tint]


@lru_cache(maxsize=1024)
def tint_of(color: Rgb) -> int:
    """A light's tint: the digits of `reference.tint`.

    >>> tint_of((255, 204, 140)), tint_of((0, 0, 90))
    (975, 9)
    """
    top = max(*color, 1)
    red, green, blue = (int(TINT_STEPS * channel / top + 0.4995) for channel in color)
    return 100 * red + 10 * green + blue


def cut_dither(dither: Thresholds, part: slice | tuple[slice, slice]) -> Thresholds:
    """A part of some thresholds, if there are any."""
    return None if dither is None else dither[part]


def banded(
    amounts: Words,
    settings: ShadingSettings,
    dither: Thresholds,
    value: Callable[[Words], NDArray[S]],
) -> NDArray[S]:
    """Some `value` of the band of each amount. Without dither, that is one lookup."""
    places = _band_places(settings.bands, settings.banding)
    if dither is None:
        return planes.lookup(value(places >> _FRACTION), amounts)
    bands = planes.lookup(places, amounts, amounts)
    signed = bands.view(np.int32)
    signed -= dither
    bands >>= _FRACTION
    return value(bands)


@lru_cache(maxsize=16)
def _band_places(count: int | None, banding: str) -> Words:
    """The place among the bands of each amount, to which 256 is added if the pixel is flat.

    Each is raised by nearly one band, so that dropping its fraction rounds it up.
    """
    light = np.arange(256) / (4 * UNIT) * np.array([[1], [FLAT_GAIN]])
    settings = ShadingSettings((0, 0, 0), bands=count, banding=banding)
    position = reference.band_position(light.ravel(), settings)
    return np.asarray(np.ceil(position * _ONE) + (_ONE - 1), np.uint32)
