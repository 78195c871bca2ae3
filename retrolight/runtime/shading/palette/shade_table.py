"""The last step of the palette path: one lookup from a colour and its darkness to a pixel."""

import math

import numpy as np

from retrolight.runtime.planes import Words
from retrolight.runtime.shading.frame import ShadingSettings
from retrolight.runtime.shading.palette import tint
from retrolight.runtime.shading.palette.encoding import ROW_BITS, PaletteEncoding
from retrolight.runtime.shading.reference import palette_level
from retrolight.shaders.constants import FULL, UNIT


class ShadeTable:
    """The pixel for each tint, colour and darkness, in that order. Tints come as needed."""

    def __init__(self, encoding: PaletteEncoding) -> None:
        self._encoding = encoding
        self._key: object = None

    def get(self, settings: ShadingSettings) -> Words:
        """The whole table, flattened."""
        if self._key != (settings, self._encoding.rows):
            self._key = settings, self._encoding.rows
            light = 4.0 * FULL - np.arange(1 << ROW_BITS)  # in quarters of `UNIT`'s steps
            if settings.bands:
                width = band_width(settings.bands)
                # Dither darkens by 0 to 1 band and undoes that by rounding up; else round off.
                nudge = math.ceil(width) - 1 if settings.dither else width / 2
                light = np.floor((light + nudge) / width) * width
            distinct, self._columns = np.unique(light.clip(0) / (4 * UNIT), return_inverse=True)
            level = palette_level(distinct * settings.gain, settings.ambient)
            self._share = 1 - palette_level(np.zeros(1), settings.ambient) / np.maximum(level, 1e-6)
            self._share[distinct * settings.gain == 0] = 0
            self._shades = self._encoding.shades(level)
            self._table = self._encoding.pixels[self._shades].take(self._columns, axis=1).ravel()
            self._starts = np.zeros(64, np.uint32)
        return self._table

    def starts(self, settings: ShadingSettings, codes: list[int]) -> Words:
        """Where the part for each tint code starts, once those in `codes` have been added."""
        self.get(settings)
        parts, end = [self._table], len(self._table)
        for code in codes:
            if code and not self._starts[code]:
                shades = tint.filtered(self._encoding.palette, self._shades, code, self._share)
                parts.append(self._encoding.pixels[shades].take(self._columns, axis=1).ravel())
                self._starts[code], end = end, end + len(parts[-1])
        if len(parts) > 1:
            self._table = np.concatenate(parts)
        return self._starts


def band_width(bands: int) -> float:
    """One band, in the table's steps of darkness."""
    return 4 * UNIT / bands
