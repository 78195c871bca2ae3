"""The last step of the palette path: from a pixel's colour, band and tint to a screen pixel.

A tint is the colour of the light on a pixel, with one decimal digit each for red, green and blue.
So 999 is white, and 975 a torch.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Plane, Words
from retrolight.runtime import planes
from retrolight.runtime.checks import Rgb
from retrolight.runtime.shading import reference
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings
from retrolight.runtime.shading.palette.encoding import ROW_BITS, PaletteEncoding
from retrolight.shaders.constants import FLAT_GAIN, FULL, TINT_STEPS, TOP_BAND, UNIT

WHITE = 999
MISSING = 0xFFFFFFFF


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
        self._by_darkness: dict[int, Words] = {}

    def begin(self, frame: FrameInputs) -> None:
        """Start afresh if a frame has other settings, or a sprite with ramps that are new here."""
        rows = self.rows
        if self._encoding.rows > rows:
            rows = max(rows, 1 + (int(planes.words(frame.color).max()) >> ROW_BITS))
        if (frame.settings, rows) != (self._settings, self.rows):
            self._settings, self.rows = frame.settings, rows
            self.pixels, self.starts = self.pixels[:0], np.full(WHITE + 1, MISSING, np.uint32)
            self._by_darkness = {}

    def add(self, tints: NDArray[np.intp]) -> None:
        """Make sure that the table has these tints, none of which may be listed twice."""
        assert self._settings
        if len(new := tints[self.starts[tints] == MISSING]):
            colors = new[:, None] // [100, 10, 1] % 10 / TINT_STEPS
            shown = self._encoding.shades(reference.band_lights(colors, self._settings), self.rows)
            parts = self._encoding.pixels.take(shown.swapaxes(0, 1))
            self.starts[new] = len(self.pixels) + parts[0].size * np.arange(len(new))
            self.pixels = np.concatenate([self.pixels, parts.ravel()])

    def by_darkness(self, tint: int) -> Words:
        """One tint's pixels, laid out so that a colour word plus a darkness is the index."""
        assert self._settings
        if tint not in self._by_darkness:
            self.add(np.array([tint]))
            band = bands(np.arange(1 << ROW_BITS, dtype=np.uint32), self._settings).astype(np.intp)
            part = self.pixels[self.starts[tint] :][: (band.max() + 1) * self.rows]
            if len(self._by_darkness) >= 8:
                self._by_darkness.clear()
            self._by_darkness[tint] = part.reshape(-1, self.rows).T.take(band, axis=1).ravel()
        return self._by_darkness[tint]


@lru_cache(maxsize=1024)
def tint_of(color: Rgb) -> int:
    """A light's tint.

    >>> tint_of((255, 204, 140)), tint_of((0, 0, 90))
    (975, 9)
    """
    return int(reference.tint(np.array(color)) @ [100, 10, 1])


def bands(darkness: Words, settings: ShadingSettings, dither: Plane | None = None) -> Plane:
    """The band for each darkness, to which 256 has been added if the pixel is flat."""
    position = planes.lookup(_band_tables(settings.bands, settings.banding)[0], darkness)
    if dither is not None:
        position -= dither
    return np.asarray(np.ceil(position, out=position))


def band_shares(darkness: Words, settings: ShadingSettings, dither: Plane | None) -> Plane:
    """The light of each of `bands`, as a share of the top band's."""
    if dither is None:
        return planes.lookup(_band_tables(settings.bands, settings.banding)[1], darkness)
    share = bands(darkness, settings, dither)
    share *= np.float32(1 / reference.palette_bands(settings))
    return np.square(share, out=share) if settings.even else share


@lru_cache(maxsize=16)
def _band_tables(count: int | None, banding: str) -> Plane:
    """Two tables: the place among the bands, and the share of the top band's light."""
    light = (4 * FULL - np.arange(256)).clip(0) / (4 * UNIT) * np.array([[1], [FLAT_GAIN]])
    settings = ShadingSettings((0, 0, 0), bands=count, banding=banding)
    position = reference.band_position(light.ravel(), settings)
    share = reference.band_strength(np.ceil(position), settings) / TOP_BAND
    return np.array([position, share], np.float32)
