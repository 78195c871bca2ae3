"""Multiply a picture by light that may be brighter than 1, mostly with SDL's blitters.

    out = min(ceil(colour * floor(light * 256) / 256) + floor(glint), 255)

SDL can multiply by a fraction. So the light is written as two pictures, its fraction and its whole
part. Under a shoulder the whole part is 0 or 1, which SDL can multiply by too. Otherwise it is left
to NumPy. Specular light is a third picture, which is added.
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

_STRIP = 20_000  # pixels at a time: few enough to stay in the processor's cache
_KIND_OF_PICTURE = 0, 0, 1  # the fraction and the whole part are diffuse, and the third specular


class Exposure:
    """Lights pictures of one size. Outside the area `lit` there is only the ambient."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self._scratch = size, Scratch().get
        self._whole, self._glints = planes.blank(size), planes.blank(size)
        self._bytes = np.zeros(size[::-1], np.uint8)
        self._indexed = [pygame.image.frombuffer(self._bytes.data, size, "P") for _ in range(3)]
        self._tables: Words = np.zeros((3, 0), np.uint32)
        self._tabled: object = None
        self._wide = np.full((3, _STRIP + size[0], 4), 255, np.uint16)

    def by_ambient(
        self, out: pygame.Surface, color: pygame.Surface, settings: ShadingSettings
    ) -> None:
        """Light `color` with no lamps."""
        out.fill(settings.ambient)
        out.blit(color, (0, 0), None, pygame.BLEND_RGB_MULT)

    def by_counts(
        self,
        out: pygame.Surface,
        color: pygame.Surface,
        settings: ShadingSettings,
        lit: pygame.Rect,
        counts: NDArray[Any],
        step: Floats,
    ) -> None:
        """Light `color` with `counts * step`. The pictures are looked up by the count."""
        pictures, window = self._begin(out, settings, lit), planes.cut(lit, out.get_rect())
        most = int(counts.max())
        self._tabulate(settings, step, most)
        for number, picture in enumerate(pictures):
            own = counts[_KIND_OF_PICTURE[number]]
            if most < 256:  # an 8-bit blit is the quickest lookup
                if number != 1:
                    self._bytes[window] = own
                picture.blit(self._indexed[number], lit, lit)
            else:
                planes.words(picture)[window] = self._tables[number].take(own, mode="wrap")
        self._finish(out, color, settings, lit)

    def by_channels(
        self,
        out: pygame.Surface,
        color: pygame.Surface,
        settings: ShadingSettings,
        lit: pygame.Rect,
        light: Floats,
    ) -> None:
        """Light `color` with planes of red, green and blue, which are overwritten."""
        window, rows = planes.cut(lit, out.get_rect()), _STRIP // lit.w + 1
        pictures = [planes.words(each)[window] for each in self._begin(out, settings, lit)]
        for top in range(0, lit.h, rows):
            strip = slice(top, top + rows)
            self._paint([each[strip] for each in pictures], light[:, :, strip], settings)
        del pictures  # which unlocks them
        self._finish(out, color, settings, lit)

    def _begin(
        self, out: pygame.Surface, settings: ShadingSettings, lit: pygame.Rect
    ) -> list[pygame.Surface]:
        """The pictures to paint over `lit`. The fraction is painted straight into `out`."""
        if lit.size != self.size:
            out.fill(settings.ambient)
        return [out, self._whole, self._glints][: 3 if settings.specular else 2]

    def _tabulate(self, settings: ShadingSettings, step: Floats, most: int) -> None:
        """Make sure of the pictures' words for each count up to `most`."""
        key = settings, step.tobytes()
        if key == self._tabled and most < self._tables.shape[1]:
            return
        length = 1 << most.bit_length()
        self._tabled, self._tables = key, np.zeros((3, length), np.uint32)
        self._paint(list(self._tables), step[..., None] * np.arange(length, dtype="f4"), settings)
        for indexed, table in zip(self._indexed, self._tables[: len(step) + 1], strict=False):
            indexed.set_palette(planes.channels(table[:256])[:, :3].tolist())

    def _paint(self, pictures: list[Words], light: Floats, settings: ShadingSettings) -> None:
        """Write the words of the fraction, the whole part and the glints of some light."""
        total = light[0]
        spare, fixed = (
            self._scratch(name, total.shape, kind)
            for name, kind in (("spare", np.float32), ("fixed", np.int32))
        )
        for channel, ambient in zip(total, settings.ambient, strict=True):
            channel += np.float32(ambient * UNIT / 255)
        if settings.even:  # the shoulder of reference.with_ambient, in 256ths
            total.clip(256, 65536, out=spare)
            np.subtract(512, np.divide(65536, spare, out=spare), out=spare)
            np.minimum(total, spare, out=spare)
        else:
            total.clip(0, 65535, out=spare)
        fixed[...] = spare
        red, green, blue = fixed.view(np.uint32)
        red <<= 16
        outer = np.bitwise_or(red, blue, out=red)
        green <<= 8
        low = np.bitwise_and(outer, 0xFF00FF, out=blue)
        np.bitwise_or(low, green & 0xFF00, out=pictures[0])
        outer &= 0xFF00FF00
        green &= 0xFF0000
        outer |= green
        outer >>= 8
        np.multiply(outer, 255 if settings.even else 1, out=pictures[1])
        if settings.specular:
            np.multiply(light[1], np.float32(255 * settings.specular / UNIT), out=spare)
            fixed[...] = spare.clip(0, 255, out=spare)
            red <<= 16
            green <<= 8
            red |= green
            np.bitwise_or(red, blue, out=pictures[2])

    def _finish(
        self,
        out: pygame.Surface,
        color: pygame.Surface,
        settings: ShadingSettings,
        lit: pygame.Rect,
    ) -> None:
        """Turn the pictures of the light into the lit picture."""
        out.blit(color, (0, 0), None, pygame.BLEND_RGB_MULT)
        if settings.even:
            self._whole.blit(color, lit, lit, pygame.BLEND_RGB_MIN)
        else:
            window = planes.cut(lit, out.get_rect())
            self._multiply(planes.words(self._whole)[window], planes.words(color)[window])
        out.blit(self._whole, lit, lit, pygame.BLEND_RGB_ADD)
        if settings.specular:
            out.blit(self._glints, lit, lit, pygame.BLEND_RGB_ADD)

    def _multiply(self, whole: Words, colors: Words) -> None:
        """`whole = min(whole * colors, 255)`, byte by byte."""
        rows = _STRIP // whole.shape[1] + 1
        for top in range(0, len(whole), rows):
            strip = whole[top : top + rows].view(np.uint8)
            product, other, full = self._wide[:, : strip.size // 4].reshape(3, *strip.shape)
            product[...], other[...] = strip, colors[top : top + rows].view(np.uint8)
            product *= other
            strip[...] = np.minimum(product, full, out=product)
