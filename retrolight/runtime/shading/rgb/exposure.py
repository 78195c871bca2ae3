"""Multiply a picture by light that may be brighter than 1, mostly with SDL's blitters.

    out = min(ceil(colour * floor(light * 256) / 256), 255)

SDL can multiply by a fraction. So the light is written as two pictures, its fraction and its whole
part. Under a shoulder the whole part is 0 or 1, which SDL can multiply by too. Otherwise it is left
to NumPy.
"""

from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Floats, Words
from retrolight.runtime import planes
from retrolight.runtime.shading.frame import ShadingSettings

_STRIP = 16_000  # pixels at a time: few enough to stay in the processor's cache


class Exposure:
    """Call `begin`, say what the light is, then `finish`."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self._whole = planes.blank(size)
        self._counts = np.zeros(size[::-1], np.uint8)
        self._tables = [pygame.image.frombuffer(self._counts.data, size, "P") for _ in range(2)]
        self._tabled: object = None
        self._wide = np.full((3, _STRIP + size[0], 4), 255, np.uint16)

    def begin(self, out: pygame.Surface, settings: ShadingSettings, lit: pygame.Rect) -> None:
        """Start a frame that has only ambient light outside `lit`."""
        ambient, self._shoulder = settings.ambient, settings.even
        self._one = np.uint32(255 if self._shoulder else 1)
        self._ambient, self._lit = np.array(ambient, np.float32) / np.float32(255), lit
        if lit.size != self.size:
            out.fill(ambient)

    def counted(self, out: pygame.Surface, counts: NDArray[Any], color: Floats) -> None:
        """The light on `lit` is the ambient plus `counts * color`. Counts run from 0 downward."""
        lit = self._lit
        window = planes.cut(lit, out.get_rect())
        if counts.min() < -255:
            self.place(out, window, counts.astype(np.float32) * color[:, None, None])
            return
        # There are at most 256 kinds of light, so an 8-bit blit can look them up.
        if self._tabled != (key := (color.tobytes(), self._ambient.tobytes(), self._shoulder)):
            self._tabled = key
            wrapped = -(-np.arange(256) % 256)  # the count that each byte stands for
            light = self._fixed(color[:, None] * wrapped.astype(np.float32))
            for table, part in zip(
                self._tables, (light & 255, (light >> 8) * self._one), strict=True
            ):
                table.set_palette(part.T.tolist())
        self._counts[window] = counts
        for table, plane in zip(self._tables, (out, self._whole), strict=True):
            plane.blit(table, lit, lit)

    def place(self, out: pygame.Surface, where: Any, light: Floats) -> None:
        """The light in a window, or at places in the flattened rows, is the ambient plus these
        three channels."""
        red, green, blue = self._fixed(light)
        # All in place: fresh arrays of this size cost more in page faults than in arithmetic.
        red <<= 16
        outer = np.bitwise_or(red, blue, out=red)
        fraction, whole = planes.words(out), planes.words(self._whole)
        if light.ndim == 2:
            fraction, whole = fraction.reshape(-1), whole.reshape(-1)
        low = np.bitwise_and(outer, 0xFF00FF, out=blue)
        low |= (green & 0xFF) << 8
        fraction[where] = low
        outer >>= 8
        outer &= 0xFF00FF
        outer |= np.bitwise_and(green, 0xFF00, out=green)
        whole[where] = np.multiply(outer, self._one, out=outer)

    def finish(self, out: pygame.Surface, color: pygame.Surface) -> None:
        """Turn the light in `out` into the lit picture."""
        out.blit(color, (0, 0), None, pygame.BLEND_RGB_MULT)
        if lit := self._lit:
            window = planes.cut(lit, out.get_rect())
            if self._shoulder:
                self._whole.blit(color, lit, lit, pygame.BLEND_RGB_MIN)
            else:
                self._multiply(planes.words(self._whole)[window], planes.words(color)[window])
            out.blit(self._whole, lit, lit, pygame.BLEND_RGB_ADD)

    def _multiply(self, whole: Words, colors: Words) -> None:
        """`whole = min(whole * colors, 255)`, byte by byte."""
        rows = _STRIP // whole.shape[1] + 1
        for top in range(0, len(whole), rows):
            strip = whole[top : top + rows].view(np.uint8)
            product, other, full = self._wide[:, : strip.size // 4].reshape(3, *strip.shape)
            product[...], other[...] = strip, colors[top : top + rows].view(np.uint8)
            product *= other
            strip[...] = np.minimum(product, full, out=product)

    def _fixed(self, light: Floats) -> NDArray[np.uint32]:
        """Light plus the ambient in 256ths, written over `light`."""
        fixed = light.view(np.uint32)
        for channel, out, ambient in zip(light, fixed, self._ambient, strict=True):
            channel += ambient
            if self._shoulder:  # reference.with_ambient
                limit = channel.clip(1, 256)
                np.subtract(2, np.divide(1, limit, out=limit), out=limit)
                np.minimum(channel, limit, out=channel)
            channel *= np.float32(256)
            out.view(np.int32)[...] = channel.clip(0, 65535, out=channel).astype(np.int32)
        return fixed
