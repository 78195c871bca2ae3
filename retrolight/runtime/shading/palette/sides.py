"""How much light each pixel's face takes on the palette path.

A light's table holds four bytes a pixel: what it gives a face that looks right, up, left or down.
Any other face is a mix of those, so one saturating blit adds a light for every face at once, just
as it would add a flat glow. A pixel's amount is its four sides times its four weights, from 0 to
`MAX_LIGHT`. Its darkness is `MAX_LIGHT` less that. We count darkness only because SDL's subtraction
stops at 0 by itself, whereas a sum would have to be stopped at `FULL`.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Words
from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.light_tables import LightTable, LightTables
from retrolight.shaders.constants import BRIGHTEST, DEEPEST, FLAT_GAIN, FULL, GRAZING, RELIEF, UNIT

MAX_LIGHT = 4 * FULL

_DARK = FULL * 0x01010101
_ALL = np.uint32(0xFFFFFFFF)


class Sides:
    """One canvas's light tables and working memory. Each call reuses the last one's arrays."""

    def __init__(self, faces: int) -> None:
        self.faces = faces
        self._light_tables: LightTables = LightTables()
        self._scratch = Scratch().get

    def added(self, frame: FrameInputs) -> Words:
        """The darkness on the four sides of each pixel of the view, not yet weighed."""
        return frame.accumulate(partial(self._added, frame.ground))

    def brightest(self, frame: FrameInputs, normal: Words) -> Words:
        """The darkness that is left by the light that suits each pixel best."""
        most = self._filled(frame.view, 0)
        for _, where, taken in self.each_light(frame, normal, [most]):
            merge(most, where, taken, np.maximum)
        return np.subtract(np.uint32(MAX_LIGHT), most, out=most)

    def each_light(
        self, frame: FrameInputs, normal: Words, totals: list[NDArray[Any]]
    ) -> Iterator[tuple[FrameLight, Any, Words]]:
        """Each light, the pixels that it reaches, and the amount that they take from it.

        The floor comes first, in windows. Then upright pixels are set to 0 in `totals`, and come
        again, as indices into the flattened rows, with the light at their feet.
        """
        for light in frame.lights:
            window = planes.cut(light.window, frame.ground)
            seen = normal[window]  # a window can hang below the view, over upright feet
            taken = self._scratch("taken", seen.shape, np.uint32)
            np.multiply(self._amounts(light)[: len(seen)], seen, out=taken)
            taken >>= np.uint32(24)
            yield light, window, taken
        if upright := frame.upright:
            for total in totals:
                total.reshape(-1)[upright.pixels] = 0
            normals = normal.reshape(-1).take(upright.pixels)
            for light in frame.upright_lights:
                found, places = upright.within(light.window, frame.ground)
                taken = weigh(self._amounts(light).take(places), normals.take(found))
                yield light, upright.pixels.take(found), taken

    def _light_table(self, light: FrameLight) -> LightTable:
        return self._light_tables.get(
            (light.source, light.energy * max(light.color)), light, self._make_table
        )

    def _make_table(self, light: FrameLight, area: pygame.Rect) -> Words:
        return _side_amounts(light, area, self.faces)

    def _amounts(self, light: FrameLight) -> Words:
        """A light's four bytes over its window, shadows and all."""
        amounts = self._light_table(light).over(light)
        if light.transmission is not None:
            shadowed = _coverage(light)
            source = planes.as_surface(np.ascontiguousarray(amounts))
            planes.as_surface(shadowed).blit(source, (0, 0), None, pygame.BLEND_RGBA_MULT)
            return shadowed
        mask = light.mask(_ALL)
        return amounts if mask is None else amounts & mask

    def _filled(self, area: pygame.Rect, word: int) -> Words:
        plane = self._scratch("darkness", (area.h, area.w), np.uint32)
        plane.fill(word)
        return plane

    def _added(self, ground: pygame.Rect, lights: list[FrameLight]) -> Words:
        """The darkness that is left on each of the four sides: `FULL` less the light."""
        darkness = self._filled(ground, _DARK)
        blit = planes.as_surface(darkness).blit
        left, top = ground.topleft
        for light in lights:
            table = self._light_table(light)
            amounts, x, y = table.surface, light.x + table.area.x, light.y + table.area.y
            mask = light.mask(_ALL) if light.transmission is None else _coverage(light)
            if mask is not None:
                shadowed = planes.as_surface(np.ascontiguousarray(mask))
                window = light.window
                shadowed.blit(amounts, (x - window.x, y - window.y), None, pygame.BLEND_RGBA_MULT)
                amounts, x, y = shadowed, window.x, window.y
            blit(amounts, (x - left, y - top), None, pygame.BLEND_RGBA_SUB)
        return darkness


def weigh(sides: Words, weights: Words) -> Words:
    """The dot product of four bytes with four weights, in place.

    The weights are in the opposite order, so long multiplication puts each side times its own
    weight in the top byte; no byte's sum reaches 256, so nothing carries.
    """
    sides *= weights
    sides >>= np.uint32(24)
    return sides


def flat_flags(normal: Words, out: Words, odd_weights: bool = True) -> Words:
    """256 where a pixel is flat. No other face takes light from both the right and the left.

    If no other face has `odd_weights`, the lowest bit of one weight is enough to tell.
    """
    if not odd_weights:
        return np.bitwise_and(normal, np.uint32(256), out=out)
    np.right_shift(normal, 16, out=out)
    out &= normal
    out &= np.uint32(256)
    return out


def merge(total: NDArray[Any], where: Any, values: NDArray[Any], overlap: np.ufunc) -> None:
    """Combine values into a window of a plane, or into places in its flattened rows."""
    if isinstance(where, tuple):
        overlap(part := total[where], values, out=part)
    else:
        total.reshape(-1)[where] = overlap(total.take(where), values)


def _side_amounts(light: FrameLight, area: pygame.Rect, sectors: int) -> Words:
    """`reference.side_amounts`, as the four bytes of a word from the lowest."""
    rays = light.source.rays(area)
    above = np.float32(max(rays.z, 1e-6))
    lean = np.sqrt(rays.ground_squared)
    height = (above + np.float32(GRAZING) * (lean - above)).clip(above, np.inf)
    mean = rays.strength * (height / np.sqrt(rays.ground_squared + above * above))
    mean *= np.float32(UNIT / FLAT_GAIN * light.energy * max(light.color) / 255)
    np.rint(mean, out=mean).clip(0, BRIGHTEST, out=mean)
    most = np.minimum(mean * np.float32(DEEPEST), FULL - mean)
    swing = mean * (np.float32(RELIEF) * lean / height) * light.source.sectors(area, sectors)
    np.maximum(np.minimum(swing, most, out=swing), -most, out=swing)
    right, up = np.rint(swing, out=swing).astype(np.int32)
    # mean + right, mean + up, mean - right, mean - up
    word = mean.astype(np.int32) * 0x01010101 + (right + (up << 8)) * (1 - (1 << 16))
    return np.asarray(word).view(np.uint32)


def _coverage(light: FrameLight) -> Words:
    """A light's coverage in all four bytes of a word."""
    return np.multiply(light.coverage(), 0x01010101, dtype=np.uint32)
