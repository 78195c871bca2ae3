"""Light on the palette: sum the lights from four sides, weigh the sums by face, look up a shade.

A light's stamp holds four bytes a pixel: what it gives a face that looks right, up, left or down.
Any other face is a mix of those, so one saturating blit adds a light for every face at once, just
as it would add a flat glow.
"""

import math
from functools import lru_cache

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight import faces
from retrolight.arrays import Plane
from retrolight.colour import dither
from retrolight.runtime import planes
from retrolight.runtime.light import FrameLight
from retrolight.runtime.planes import Words
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings
from retrolight.runtime.shading.light_tables import LightTable, LightTables
from retrolight.runtime.shading.palette import tint
from retrolight.runtime.shading.palette.encoding import PaletteEncoding
from retrolight.runtime.shading.palette.shade_table import (
    FULL,
    UNIT,
    ShadeTable,
    band_width,
    levels,
)
from retrolight.runtime.sources import DirectionalSource

BRIGHTEST = 48
"""The most that one light gives a flat pixel. The rest of the byte is kept for highlights."""

_DARK = FULL * 0x01010101
_ALL = np.uint32(0xFFFFFFFF)
_TABLED = 512  # the farthest offset from a light that the atan2 table holds
_FEW = 4  # lights: with more, hardly a row is unlit
_STRIP = 24_000  # pixels worked on at a time: few enough to stay in the processor's cache


class PaletteShader:
    """The palette path on the CPU."""

    def __init__(self, ink: PaletteEncoding) -> None:
        self.table = ShadeTable(ink)
        self._stamps: LightTables = LightTables()
        self._scratch = Scratch().get
        self._faces = 0

    def shade(self, scene: FrameInputs, out: pygame.Surface) -> None:
        look, view = scene.look, scene.view
        if look.faces != self._faces:
            self._faces, self._stamps = look.faces, LightTables()
        shape, color, pixels = map(planes.words, (scene.shape, scene.color, out))
        adding = look.overlap == "add"
        darkness = self._added(scene) if adding else self._brightest(scene, shape)
        tints = self._tints(scene)
        table = self.table.get(look)
        offsets = None
        if look.dither and look.bands:
            extra = dither.offsets(look.dither, band_width(look.bands), view.size, view.topleft)
            offsets = extra.view(np.uint16)
        lit = _lit_rows(scene)
        for strip in _strips(0, lit.start, view) + _strips(lit.stop, view.h, view):
            table[4 * FULL :].take(color[strip], out=pixels[strip], mode="wrap")
        for strip in _strips(lit.start, lit.stop, view):
            place = darkness[strip]
            if adding:
                _weigh(place, shape[strip])
            place += color[strip]
            if offsets is not None:
                place += offsets[strip]
            if tints is not None:
                place += tints[strip]
            table.take(place, out=pixels[strip], mode="wrap")

    def level(self, beams: list[FrameLight], look: ShadingSettings) -> float:
        areas = [(beam, beam.window.move(-beam.x, -beam.y)) for beam in beams]
        bytes_ = [sides(beam, area, look.faces).view(np.uint8).mean() for beam, area in areas]
        light = sum(bytes_) if look.overlap == "add" else max(bytes_, default=0)
        return float(levels(np.array(min(light, FULL) / UNIT), look))

    def _stamp(self, beam: FrameLight) -> LightTable:
        return self._stamps.get((beam.pool, beam.energy * max(beam.color)), beam, self._make_stamp)

    def _make_stamp(self, beam: FrameLight, area: pygame.Rect) -> Words:
        return sides(beam, area, self._faces)

    def _light(self, beam: FrameLight) -> Words:
        """A beam's four bytes over its window, shadows and all."""
        light = self._stamp(beam).over(beam)
        mask = beam.mask(_ALL)
        return light if mask is None else light & mask

    def _cleared(self, ground: pygame.Rect, word: int) -> Words:
        darkness = self._scratch("darkness", (ground.h, ground.w), np.uint32)
        darkness.fill(word)
        return darkness

    def _added(self, scene: FrameInputs) -> Words:
        """Darkness left on each of the four sides. Subtracting stops at 0 where adding would have
        to be stopped at `FULL`."""
        darkness = self._cleared(scene.ground, _DARK)
        blit = planes.lanes(darkness).blit
        left, top = scene.ground.topleft
        for beam in scene.beams:
            made = self._stamp(beam)
            stamp, x, y = made.surface, beam.x + made.area.x, beam.y + made.area.y
            mask = beam.mask(_ALL)
            if mask is not None:
                shadowed = planes.lanes(np.ascontiguousarray(mask))
                window = beam.window
                shadowed.blit(stamp, (x - window.x, y - window.y), None, pygame.BLEND_RGBA_MIN)
                stamp, x, y = shadowed, window.x, window.y
            blit(stamp, (x - left, y - top), None, pygame.BLEND_RGBA_SUB)
        return scene.stand(darkness)

    def _brightest(self, scene: FrameInputs, shape: Words) -> Words:
        """Darkness left by the light that suits each pixel best, already weighed."""
        darkness = self._cleared(scene.ground, 4 * FULL)[: scene.view.h]
        standing = scene.standing
        if standing:
            standing_shape = shape.reshape(-1).take(standing.pixels)
            standing_darkness = darkness.reshape(-1).take(standing.pixels)
        for beam in scene.beams:
            left = np.uint32(_DARK) - self._light(beam)
            if standing:
                found, places = standing.within(beam.window, scene.ground)
                weighed = _weigh(left.take(places), standing_shape[found])
                standing_darkness[found] = np.minimum(standing_darkness[found], weighed)
            window = planes.cut(beam.window, scene.ground)
            best = darkness[window]
            np.minimum(best, _weigh(left[: len(best)], shape[window]), out=best)
        if standing:
            darkness.reshape(-1)[standing.pixels] = standing_darkness
        return darkness

    def _tints(self, scene: FrameInputs) -> Words | None:
        """Where each pixel's table starts, if any light is coloured."""
        found = {tint.tint_of(color) for color in {beam.color for beam in scene.beams}}
        if found <= {tint.WHITE}:
            return None
        if len(found) == 1:  # nothing to mix, and where no light falls every table is the same
            code = tint.code(found.pop())
            start = self.table.starts(scene.look, [code])[code]
            return np.broadcast_to(start, (scene.view.h, 1))
        ground = scene.ground
        sums = self._scratch("sums", (3, ground.h, ground.w), np.float32)
        sums.fill(0)
        for beam in scene.beams:
            weighed = _weigh(self._light(beam).copy(), PaletteEncoding.flat)
            flat = weighed.view(np.int32).astype(np.float32)
            for channel, thirds in zip(sums, tint.tint_of(beam.color), strict=True):
                if thirds:
                    channel[planes.cut(beam.window, ground)] += flat * thirds
        codes = np.empty((ground.h, ground.w), np.uint8)
        for strip in _strips(0, ground.h, ground):
            codes[strip] = tint.mixed(sums[:, strip])
        codes = scene.stand(codes)
        # A code that is in use starts a run, and runs are few.
        line = codes.reshape(-1)
        used = {line.item(0), *line[1:][line[1:] != line[:-1]].tolist()}
        return self.table.starts(scene.look, sorted(used)).take(codes)


def sides(beam: FrameLight, area: pygame.Rect, sectors: int) -> Words:
    """What a light gives a face that looks right, up, left and down, in bytes from the lowest.

    A flat pixel gets their mean. The four draw together as the light comes overhead.
    """
    rays = beam.pool.rays(area)
    flat = np.rint(rays.strength * np.float32(UNIT * beam.energy * max(beam.color) / 255))
    flat.clip(0, BRIGHTEST, out=flat)
    lean = np.sqrt(rays.ground_squared / (rays.ground_squared + np.float32(rays.z**2 + 1e-6)))
    swing = np.minimum(flat * lean, FULL - flat)
    reach = max(-area.left, -area.top, area.right, area.bottom)
    if isinstance(beam.pool, DirectionalSource) or reach > _TABLED:
        toward = _toward(rays.x, rays.y, sectors)
    else:
        table, whole = _sector_table(sectors, max(reach - 1, 64).bit_length())
        toward = table[:, *planes.cut(area, whole)]
    right, up = np.rint(swing * toward).astype(np.int32)
    # flat + right, flat + up, flat - right, flat - up
    word = flat.astype(np.int32) * 0x01010101 + (right + (up << 8)) * (1 - (1 << 16))
    return np.asarray(word).view(np.uint32)


@lru_cache(maxsize=4)
def _sector_table(sectors: int, bits: int) -> tuple[NDArray[np.float32], pygame.Rect]:
    """The atan2 table: `_toward` for every offset from a light, and the offsets that it covers."""
    half = 1 << bits
    steps = np.arange(-half, half, dtype=np.float32)
    whole = pygame.Rect(-half, -half, 2 * half, 2 * half)
    return _toward(-steps[None], steps[:, None], sectors), whole


def _toward(x: Plane, y: Plane, sectors: int) -> NDArray[np.float32]:
    """The cosine and sine of the middle of the sector that each (x, y) lies in."""
    angles = np.arange(-1, sectors) * math.tau / sectors
    middles = np.array([np.cos(angles), np.sin(angles)], np.float32)
    return middles.take(faces.sectors(x, y, sectors), axis=1)


def _lit_rows(scene: FrameInputs) -> range:
    """The rows of the view that any beam may reach."""
    view = scene.view
    if scene.standing or not 0 < len(scene.beams) <= _FEW:
        return range(view.h if scene.beams else 0)
    top = min(beam.window.top for beam in scene.beams) - view.y
    bottom = max(beam.window.bottom for beam in scene.beams) - view.y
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
