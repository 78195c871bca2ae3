"""Light on the palette: sum the lights from four sides, weigh the sums by face, look up a shade.

A light's table holds four bytes a pixel: what it gives a face that looks right, up, left or down.
Any other face is a mix of those, so one saturating blit adds a light for every face at once, just
as it would add a flat glow. This is `reference.shade_palette`, in integers.
"""

from functools import partial

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.colour import dither
from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.planes import Words
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.light_tables import LightTable, LightTables
from retrolight.runtime.shading.palette import tint
from retrolight.runtime.shading.palette.encoding import PaletteEncoding
from retrolight.runtime.shading.palette.shade_table import ShadeTable, band_width
from retrolight.shaders.constants import BRIGHTEST, FULL, UNIT

_DARK = FULL * 0x01010101
_ALL = np.uint32(0xFFFFFFFF)
_FEW = 4  # lights: with more, hardly a row is unlit
_STRIP = 24_000  # pixels worked on at a time: few enough to stay in the processor's cache


class PaletteShader:
    """The palette path on the CPU."""

    def __init__(self, encoding: PaletteEncoding) -> None:
        self._shade_table = ShadeTable(encoding)
        self._light_tables: LightTables = LightTables()
        self._scratch = Scratch().get
        self._faces = 0

    def shade(self, frame: FrameInputs, out: pygame.Surface) -> None:
        settings, view = frame.settings, frame.view
        if settings.faces != self._faces:
            self._faces, self._light_tables = settings.faces, LightTables()
        normal, color, pixels = map(planes.words, (frame.normal, frame.color, out))
        adding = settings.overlap == "add"
        if adding:
            darkness = frame.accumulate(partial(self._added, frame.ground))
        else:
            darkness = self._brightest(frame, normal)
        tints = self._tint_starts(frame)
        table = self._shade_table.get(settings)
        offsets = None
        if settings.dither and settings.bands:
            extra = dither.offsets(
                settings.dither, band_width(settings.bands), view.size, view.topleft
            )
            offsets = extra.view(np.uint16)
        lit = _lit_rows(frame)
        for strip in _strips(0, lit.start, view) + _strips(lit.stop, view.h, view):
            planes.lookup(table[4 * FULL :], color[strip], pixels[strip])
        for strip in _strips(lit.start, lit.stop, view):
            place = darkness[strip]
            if adding:
                _weigh(place, normal[strip])
            place += color[strip]
            if offsets is not None:
                place += offsets[strip]
            if tints is not None:
                place += tints[strip]
            planes.lookup(table, place, pixels[strip])

    def _light_table(self, light: FrameLight) -> LightTable:
        return self._light_tables.get(
            (light.source, light.energy * max(light.color)), light, self._make_table
        )

    def _make_table(self, light: FrameLight, area: pygame.Rect) -> Words:
        return _side_amounts(light, area, self._faces)

    def _amounts(self, light: FrameLight) -> Words:
        """A light's four bytes over its window, shadows and all."""
        amounts = self._light_table(light).over(light)
        mask = light.mask(_ALL)
        return amounts if mask is None else amounts & mask

    def _cleared(self, ground: pygame.Rect, word: int) -> Words:
        darkness = self._scratch("darkness", (ground.h, ground.w), np.uint32)
        darkness.fill(word)
        return darkness

    def _added(self, ground: pygame.Rect, lights: list[FrameLight]) -> Words:
        """The darkness that is left on each of the four sides: `FULL` less the light.

        SDL's subtraction stops at 0 by itself, whereas a sum would have to be stopped at `FULL`.
        """
        darkness = self._cleared(ground, _DARK)
        blit = planes.lanes(darkness).blit
        left, top = ground.topleft
        for light in lights:
            table = self._light_table(light)
            amounts, x, y = table.surface, light.x + table.area.x, light.y + table.area.y
            mask = light.mask(_ALL)
            if mask is not None:
                shadowed = planes.lanes(np.ascontiguousarray(mask))
                window = light.window
                shadowed.blit(amounts, (x - window.x, y - window.y), None, pygame.BLEND_RGBA_MIN)
                amounts, x, y = shadowed, window.x, window.y
            blit(amounts, (x - left, y - top), None, pygame.BLEND_RGBA_SUB)
        return darkness

    def _brightest(self, frame: FrameInputs, normal: Words) -> Words:
        """Darkness left by the light that suits each pixel best, already weighed."""
        darkness = self._cleared(frame.ground, 4 * FULL)[: frame.view.h]
        for light in frame.lights:
            left = np.uint32(_DARK) - self._amounts(light)
            window = planes.cut(light.window, frame.ground)
            best = darkness[window]
            np.minimum(best, _weigh(left[: len(best)], normal[window]), out=best)
        if upright := frame.upright:
            normals = normal.reshape(-1).take(upright.pixels)
            best = np.full(len(normals), 4 * FULL, np.uint32)
            for light in frame.upright_lights:
                found, places = upright.within(light.window, frame.ground)
                left = np.uint32(_DARK) - self._amounts(light).take(places)
                best[found] = np.minimum(best[found], _weigh(left, normals[found]))
            darkness.reshape(-1)[upright.pixels] = best
        return darkness

    def _tint_starts(self, frame: FrameInputs) -> Words | None:
        """Where each pixel's table starts, if any light is coloured."""
        found = {tint.tint_of(color) for color in {light.color for light in frame.lights}}
        if found <= {tint.WHITE}:
            return None
        if len(found) == 1:  # nothing to mix, and where no light falls every table is the same
            code = tint.code(found.pop())
            start = self._shade_table.starts(frame.settings, [code])[code]
            return np.broadcast_to(start, (frame.view.h, 1))
        codes = frame.accumulate(partial(self._mixed_tints, frame.ground))
        # A code that is in use starts a run, and runs are few.
        line = codes.reshape(-1)
        used = {line.item(0), *line[1:][line[1:] != line[:-1]].tolist()}
        return self._shade_table.starts(frame.settings, sorted(used)).take(codes)

    def _mixed_tints(self, ground: pygame.Rect, lights: list[FrameLight]) -> NDArray[np.uint8]:
        """The code of the tint that the lights mix to at each pixel."""
        sums = self._scratch("sums", (3, ground.h, ground.w), np.float32)
        sums.fill(0)
        for light in lights:
            weighed = _weigh(self._amounts(light).copy(), PaletteEncoding.flat)
            flat = weighed.view(np.int32).astype(np.float32)
            for channel, thirds in zip(sums, tint.tint_of(light.color), strict=True):
                if thirds:
                    channel[planes.cut(light.window, ground)] += flat * thirds
        codes = np.empty((ground.h, ground.w), np.uint8)
        for strip in _strips(0, ground.h, ground):
            codes[strip] = tint.mixed(sums[:, strip])
        return codes


def _side_amounts(light: FrameLight, area: pygame.Rect, sectors: int) -> Words:
    """What a light gives a face that looks right, up, left and down, in bytes from the lowest.

    A flat pixel gets their mean. The four draw together as the light comes overhead.
    """
    rays = light.source.rays(area)
    flat = np.rint(rays.strength * np.float32(UNIT * light.energy * max(light.color) / 255))
    flat.clip(0, BRIGHTEST, out=flat)
    lean = np.sqrt(rays.ground_squared / (rays.ground_squared + np.float32(rays.z**2 + 1e-6)))
    swing = np.minimum(flat * lean, FULL - flat)
    right, up = np.rint(swing * light.source.sectors(area, sectors)).astype(np.int32)
    # flat + right, flat + up, flat - right, flat - up
    word = flat.astype(np.int32) * 0x01010101 + (right + (up << 8)) * (1 - (1 << 16))
    return np.asarray(word).view(np.uint32)


def _lit_rows(frame: FrameInputs) -> range:
    """The rows of the view that any light may reach."""
    view = frame.view
    if frame.upright or not 0 < len(frame.lights) <= _FEW:
        return range(view.h if frame.lights else 0)
    top = min(light.window.top for light in frame.lights) - view.y
    bottom = max(light.window.bottom for light in frame.lights) - view.y
    return range(min(top, view.h), min(bottom, view.h))


def _strips(top: int, bottom: int, area: pygame.Rect) -> list[slice]:
    rows = _STRIP // area.w + 1
    return [slice(row, min(row + rows, bottom)) for row in range(top, bottom, rows)]


def _weigh(sides: Words, weights: Words | np.uint32) -> Words:
    """The dot product of four bytes with four weights, in place.

    The weights are in the opposite order, so long multiplication puts each side times its own
    weight in the top byte; no byte's sum reaches 256, so nothing carries.
    """
    sides *= weights
    sides >>= np.uint32(24)
    return sides
