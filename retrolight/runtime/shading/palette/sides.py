"""How much light each pixel's face takes on the palette path.

A light's table holds four bytes a pixel: what it gives a face that looks right, up, left or down.
Any other face is a mix of those, so one saturating blit adds a light for every face at once, just
as it would add a flat glow. A pixel's *amount* is its four sums times its four weights, from 0 to
4 * `FULL`.
"""

from functools import partial

import numpy as np
import pygame

from retrolight.arrays import Words
from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.light_tables import LightTable, LightTables
from retrolight.runtime.shading.palette import amounts

_ALL = np.uint32(0xFFFFFFFF)
_FOUR, _TOP_BYTE, _FLAT = np.uint8(4), np.uint32(24), np.uint32(256)


class Sides:
    """One canvas's light tables and working memory. Each call reuses the last one's arrays."""

    def __init__(self, faces: int) -> None:
        self.faces = faces
        self._make_table = partial(amounts.table, faces, Scratch(), LightTables())
        self._light_tables = LightTables()
        self._scratch = Scratch().get

    def taken(self, frame: FrameInputs, area: pygame.Rect) -> Words:
        """The amount that each pixel of an area takes."""
        if frame.settings.overlap == "add" or len(frame.lights) == 1:
            normal = planes.words(frame.normal)[planes.cut(area, frame.view)]
            return weigh(self.added(frame, area), normal)
        most = self._zeros("most", area)
        for number in range(len(frame.lights)):
            alone = frame.with_only([number])
            if part := alone.reach().clip(area):
                best = most[planes.cut(part, area)]
                np.maximum(best, self.taken(alone, part), out=best)
        return most

    def added(self, frame: FrameInputs, area: pygame.Rect) -> Words:
        """The sum of the lights on the four sides of each pixel of an area, not yet weighed."""
        if not frame.upright:
            return self._added(area, frame.lights)
        frame = frame.cut_to(area)
        return frame.accumulate(partial(self._added, frame.ground))

    def _added(self, area: pygame.Rect, lights: list[FrameLight]) -> Words:
        sums = self._zeros("sums", area)
        surface = planes.as_surface(sums)
        for light in lights:
            key = light.source, light.energy * max(light.color)
            pieces = self._light_tables.pieces(key, light, self._make_table)
            if light.transmission is None:
                mask, mode = light.mask(_ALL), pygame.BLEND_RGBA_MIN
            else:
                mask = np.multiply(light.coverage(), 0x01010101, dtype=np.uint32)
                mode = pygame.BLEND_RGBA_MULT
            if mask is None:
                _blit(pieces, light, surface, area, pygame.BLEND_RGBA_ADD)
            else:
                shadowed, window = planes.as_surface(np.ascontiguousarray(mask)), light.window
                _blit(pieces, light, shadowed, window, mode)
                place = window.x - area.x, window.y - area.y, 0, 0
                surface.blit(shadowed, place, None, pygame.BLEND_RGBA_ADD)
        return sums

    def _zeros(self, name: str, area: pygame.Rect) -> Words:
        plane = self._scratch(name, (area.h, 4 * area.w), np.uint8)
        plane.fill(0)  # bytes are filled twice as fast as words
        return plane.view(np.uint32)


def _blit(
    pieces: list[LightTable], light: FrameLight, to: pygame.Surface, area: pygame.Rect, mode: int
) -> None:
    """Blend a light's table into a Surface that covers `area`."""
    x, y = light.x - area.x, light.y - area.y
    for piece in pieces:
        to.blit(piece.surface, piece.area.move(x, y), None, mode)


def weigh(sides: Words, weights: Words) -> Words:
    """The dot product of four sums, rounded down to whole units, with four weights. In place.

    The weights are in the opposite order, so long multiplication puts each side times its own
    weight in the top byte. No byte's sum reaches 256, so nothing carries.
    """
    quarters = sides.view(np.uint8)
    quarters //= _FOUR
    sides *= weights
    sides >>= _TOP_BYTE
    return sides


def flat_flags(normal: Words, out: Words, odd_weights: bool) -> Words:
    """256 where a pixel is flat. No other face takes light from both the right and the left.

    If no other face has `odd_weights`, the lowest bit of one weight is enough to tell.
    """
    if not odd_weights:
        return np.bitwise_and(normal, _FLAT, out=out)
    np.right_shift(normal, 16, out=out)
    out &= normal
    out &= _FLAT
    return out
