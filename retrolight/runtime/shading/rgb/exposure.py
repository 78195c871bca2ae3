"""Multiply a picture by light that may be brighter than 1, mostly with SDL's blitters.

    out = min(ceil(colour * floor(light * 256) / 256), 255)

SDL can multiply by a fraction. So the light is painted as two pictures, its fraction and its whole
part. Under a shoulder the whole part is 0 or 1, which SDL can multiply by too. Otherwise it is left
to NumPy.
"""

from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Floats, Words
from retrolight.runtime import planes
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import ShadingSettings

UNIT = 256
"""Light of this much shows the art as drawn."""

_STRIP = 30_000  # pixels at a time: few enough to stay in the processor's cache


class Exposure:
    """Call `begin`, paint the lamps' light over all of `lit`, then `finish`.

    Areas are on the screen. The ambient is added here.
    """

    def __init__(self, size: tuple[int, int]) -> None:
        self._whole, self._scratch = planes.blank(size), Scratch().get
        self._bytes = np.zeros(size[::-1], np.uint8)
        self._indexed = [pygame.image.frombuffer(self._bytes.data, size, "P") for _ in range(2)]
        self._tables: Words = np.zeros((2, 0), np.uint32)
        self._tabled: object = None
        self._screen = pygame.Rect((0, 0), size)

    def begin(self, out: pygame.Surface, settings: ShadingSettings, lit: pygame.Rect) -> None:
        """Start a frame that has only ambient light outside `lit`."""
        self._pictures = out, self._whole  # the fraction is painted straight into `out`
        self._ambient, self._shoulder, self._lit = settings.ambient, settings.even, lit
        if lit != self._screen:
            # SDL's own fill writes past the processor's cache, and this is soon read again.
            shown = planes.words(out)[planes.cut(out.get_clip(), self._screen)]
            shown.fill(out.map_rgb(settings.ambient))

    def paint_counts(self, counts: NDArray[Any], step: tuple[float, ...]) -> None:
        """The light on `lit` is `counts` times one colour, so both pictures are a lookup."""
        lit, most = self._lit, int(counts.max())
        window, key = planes.cut(lit, self._screen), (step, self._ambient, self._shoulder)
        if key != self._tabled or most >= self._tables.shape[1]:
            self._tabled = key
            self._tabulate(step, 1 << most.bit_length())
        if most < 256:  # an 8-bit blit is the quickest lookup
            self._bytes[window] = counts
            for picture, indexed in zip(self._pictures, self._indexed, strict=True):
                picture.blit(indexed, lit, lit)
        else:
            places = counts.astype(np.intp)
            for picture, table in zip(self._pictures, self._tables, strict=True):
                planes.words(picture)[window] = table.take(places, mode="wrap")

    def paint_channels(self, area: pygame.Rect, light: Floats) -> None:
        """The light on an area is these planes of red, green and blue, which are overwritten."""
        window, rows = planes.cut(area, self._screen), _STRIP // area.w + 1
        fraction, whole = (planes.words(picture)[window] for picture in self._pictures)
        for top in range(0, area.h, rows):
            strip = slice(top, top + rows)
            self._split(light[:, strip], fraction[strip], whole[strip])

    def finish(self, color: pygame.Surface) -> None:
        """Turn the light into the lit picture."""
        (out, whole), lit = self._pictures, self._lit
        out.blit(color, (0, 0), None, pygame.BLEND_RGB_MULT)
        if lit:
            if self._shoulder:
                whole.blit(color, lit, lit, pygame.BLEND_RGB_MIN)
            else:
                window = planes.cut(lit, self._screen)
                self._multiply(planes.words(whole)[window], planes.words(color)[window])
            out.blit(whole, lit, lit, pygame.BLEND_RGB_ADD)
        del self._pictures  # `out` is the game's own Surface

    def _tabulate(self, step: tuple[float, ...], length: int) -> None:
        """Work out the words of both pictures for the first counts."""
        self._tables = np.empty((2, length), np.uint32)
        light = np.multiply.outer(step, np.arange(length), dtype=np.float32)
        self._split(light, *self._tables)
        for indexed, table in zip(self._indexed, self._tables, strict=True):
            indexed.set_palette(list(zip(*map(bytes, planes.split(table[:256])), strict=True)))

    def _split(self, light: Floats, fraction: Words, whole: Words) -> None:
        """Write the words of the two pictures for some light, which is overwritten."""
        # All in place: fresh arrays of this size cost more in page faults than in arithmetic.
        spare = self._scratch("spare", light.shape, np.float32)
        for channel, ambient in zip(light, self._ambient, strict=True):
            channel += np.float32(ambient * UNIT / 255)
        if self._shoulder:  # as in reference.with_ambient
            light.clip(UNIT, UNIT**2, out=spare)
            np.subtract(2 * UNIT, np.divide(UNIT**2, spare, out=spare), out=spare)
            np.minimum(light, spare, out=spare)
        else:
            light.clip(0, 0xFFFF, out=spare)
        light.view(np.int32)[...] = spare
        red, green, blue = light.view(np.uint32)
        red <<= 16
        green <<= 8
        outer = np.bitwise_or(red, blue, out=red)
        low = np.bitwise_and(outer, 0xFF00FF, out=blue)
        middle = np.bitwise_and(green, 0xFF00, out=spare[0].view(np.uint32))
        np.bitwise_or(low, middle, out=fraction)
        outer += green
        outer -= fraction
        outer >>= 8
        np.multiply(outer, 255 if self._shoulder else 1, out=whole)

    def _multiply(self, whole: Words, colors: Words) -> None:
        """`whole = min(whole * colors, 255)`, byte by byte."""
        rows = _STRIP // whole.shape[1] + 1
        for top in range(0, len(whole), rows):
            strip = whole[top : top + rows].view(np.uint8)
            product, other = self._scratch("spare", (2, *strip.shape), np.uint16)
            product[...], other[...] = strip, colors[top : top + rows].view(np.uint8)
            product *= other
            other.fill(255)  # an array is four times as quick here as the number
            strip[...] = np.minimum(product, other, out=product)
