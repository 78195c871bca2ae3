"""The last step of the palette path: one lookup from a colour and its darkness to a pixel."""

import math

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import LUMA
from retrolight.runtime.planes import Words
from retrolight.runtime.shading.frame import ShadingSettings
from retrolight.runtime.shading.palette import tint
from retrolight.runtime.shading.palette.encoding import ROW_BITS, PaletteEncoding

UNIT = 32
"""A level of 1, in a stamp's bytes."""
FULL = 63
"""The most that a byte holds, so that weights adding up to 4 cannot overflow it."""
CROWDING = 0.8
"""How much of a light full ambient takes away, so that a torch at noon does not blow out."""


class ShadeTable:
    """The pixel for each tint, colour and darkness, in that order. Tints come as needed."""

    def __init__(self, ink: PaletteEncoding) -> None:
        self._ink = ink
        self._key: object = None

    def get(self, look: ShadingSettings) -> Words:
        """The whole table, flattened."""
        if self._key != (look, self._ink.rows):
            self._key = look, self._ink.rows
            light = 4.0 * FULL - np.arange(1 << ROW_BITS)  # in quarters of a stamp's unit
            if look.bands:
                width = band_width(look.bands)
                # Dither darkens by 0 to 1 band and undoes that by rounding up; else round off.
                nudge = math.ceil(width) - 1 if look.dither else width / 2
                light = np.floor((light + nudge) / width) * width
            distinct, self._columns = np.unique(light.clip(0) / (4 * UNIT), return_inverse=True)
            level = levels(distinct, look)
            self._share = 1 - levels(np.zeros(1), look) / np.maximum(level, 1e-6)
            self._share[distinct * look.gain == 0] = 0
            self._shades = self._ink.shades(level)
            self._table = self._ink.pixels[self._shades].take(self._columns, axis=1).ravel()
            self._starts = np.zeros(64, np.uint32)
        return self._table

    def starts(self, look: ShadingSettings, codes: list[int]) -> Words:
        """Where the part for each tint code starts, once those in `codes` have been added."""
        self.get(look)
        parts, end = [self._table], len(self._table)
        for code in codes:
            if code and not self._starts[code]:
                shades = tint.filtered(self._ink.palette, self._shades, code, self._share)
                parts.append(self._ink.pixels[shades].take(self._columns, axis=1).ravel())
                self._starts[code], end = end, end + len(parts[-1])
        if len(parts) > 1:
            self._table = np.concatenate(parts)
        return self._starts


def levels(light: NDArray[np.float64], look: ShadingSettings) -> NDArray[np.float64]:
    """The level that the lights and the ambient make together."""
    ambient = float(np.dot(look.ambient, LUMA)) / 255
    return ambient + light * look.gain * (1 - CROWDING * ambient)


def band_width(bands: int) -> float:
    """One band, in the table's steps of darkness."""
    return 4 * UNIT / bands
