"""Light on the palette: sum the lights from four sides, weigh the sums by face, look up a shade.

A light's table holds four bytes a pixel: what it gives a face that looks right, up, left or down.
Any other face is a mix of those, so one saturating blit adds a light for every face at once, just
as it would add a flat glow. This is `reference.shade_palette`, in integers.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.colour import dither
from retrolight.colour.census import run_starts
from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.planes import Words
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.light_tables import LightTable, LightTables
from retrolight.runtime.shading.palette import shade_table
from retrolight.runtime.shading.palette.encoding import ROW_BITS, PaletteEncoding
from retrolight.runtime.shading.palette.shade_table import FRACTION_BITS, MISSING, ShadeTable
from retrolight.shaders.constants import (
    BRIGHTEST,
    FLAT_GAIN,
    FULL,
    GLOW_ENERGY,
    GRAZING,
    RELIEF,
    TINT_STEPS,
    UNIT,
)

_DARK = FULL * 0x01010101
_ALL = np.uint32(0xFFFFFFFF)
_FEW = 4  # lights: with more, hardly a row is unlit
_MOST_ROWS = 320  # for a table by darkness: a larger one is too slow to make again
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
        table = self._shade_table
        table.begin(frame)
        darkness = self._darkness(frame, normal)
        tints = {shade_table.tint_of(light.color) for light in frame.lights} or {shade_table.WHITE}
        mixed = len(tints) > 1 or frame.glow is not None
        if frame.glow is not None:
            _add_glow(darkness, frame.glow, settings.overlap)
        if mixed or (settings.dither and settings.bands) or table.rows > _MOST_ROWS:
            starts = self._tint_starts(frame, tints, normal, darkness)
            self._by_band(frame, darkness, starts, pixels)
            return
        # The usual frame has one colour of light, and one lookup does all the rest.
        shades, lit = table.by_darkness(tints.pop()), _lit_rows(frame)
        for strip in _strips(0, lit.start, view) + _strips(lit.stop, view.h, view):
            planes.lookup(shades[4 * FULL :], color[strip], pixels[strip])
        for strip in _strips(lit.start, lit.stop, view):
            place = darkness[strip]
            place += self._flat_marks(normal[strip])
            place += color[strip]
            planes.lookup(shades, place, pixels[strip])

    def _darkness(self, frame: FrameInputs, normal: Words) -> Words:
        """`4 * FULL` less the weighed light on each pixel."""
        if frame.settings.overlap == "add":
            darkness = frame.accumulate(partial(self._added, frame.ground))
            for strip in _strips(0, frame.view.h, frame.view):
                _weigh(darkness[strip], normal[strip])
            return darkness
        light = self._filled(frame.view, 0)
        for _, where, taken in self._each_light(frame, normal, [light]):
            _merge(light, where, taken, np.maximum)
        return np.subtract(np.uint32(4 * FULL), light, out=light)

    def _by_band(self, frame: FrameInputs, darkness: Words, starts: Words, pixels: Words) -> None:
        """Look up each pixel's band, and then its shade: the way for dither and mixed colours."""
        settings, view, table = frame.settings, frame.view, self._shade_table
        normal, color = planes.words(frame.normal), planes.words(frame.color)
        bands, offsets = shade_table.band_positions(settings.bands, settings.banding), None
        if settings.dither and settings.bands:
            offsets = dither.offsets(settings.dither, 1 << FRACTION_BITS, view.size, view.topleft)
        else:
            bands = (bands >> FRACTION_BITS) * np.uint32(table.rows)
        for strip in _strips(0, view.h, view):
            spare = darkness[strip]
            spare += self._flat_marks(normal[strip])
            place = planes.lookup(bands, spare, self._scratch("place", spare.shape, np.uint32))
            if offsets is not None:
                spare[...] = offsets[strip]
                place -= spare
                place >>= FRACTION_BITS
                place *= np.uint32(table.rows)
            place += np.right_shift(color[strip], ROW_BITS, out=spare)
            place += starts[strip] if starts.ndim else starts
            planes.lookup(table.pixels, place, pixels[strip])

    def _flat_marks(self, normal: Words) -> Words:
        """256 where a pixel is flat. No other face takes light from both the right and the left."""
        marks = np.right_shift(normal, 16, out=self._scratch("marks", normal.shape, np.uint32))
        marks &= normal
        marks &= np.uint32(256)
        return marks

    def _light_table(self, light: FrameLight) -> LightTable:
        return self._light_tables.get(
            (light.source, light.energy * max(light.color)), light, self._make_table
        )

    def _make_table(self, light: FrameLight, area: pygame.Rect) -> Words:
        return _side_amounts(light, area, self._faces)

    def _amounts(self, light: FrameLight) -> Words:
        """A light's four bytes over its window, shadows and all."""
        amounts = self._light_table(light).over(light)
        if light.share is not None:
            shadowed = _coverage(light)
            source = planes.lanes(np.ascontiguousarray(amounts))
            planes.lanes(shadowed).blit(source, (0, 0), None, pygame.BLEND_RGBA_MULT)
            return shadowed
        mask = light.mask(_ALL)
        return amounts if mask is None else amounts & mask

    def _filled(self, area: pygame.Rect, word: int) -> Words:
        plane = self._scratch("darkness", (area.h, area.w), np.uint32)
        plane.fill(word)
        return plane

    def _added(self, ground: pygame.Rect, lights: list[FrameLight]) -> Words:
        """The darkness that is left on each of the four sides: `FULL` less the light.

        SDL's subtraction stops at 0 by itself, whereas a sum would have to be stopped at `FULL`.
        """
        darkness = self._filled(ground, _DARK)
        blit = planes.lanes(darkness).blit
        left, top = ground.topleft
        for light in lights:
            table = self._light_table(light)
            amounts, x, y = table.surface, light.x + table.area.x, light.y + table.area.y
            mask = light.mask(_ALL) if light.share is None else _coverage(light)
            if mask is not None:
                shadowed = planes.lanes(np.ascontiguousarray(mask))
                window = light.window
                shadowed.blit(amounts, (x - window.x, y - window.y), None, pygame.BLEND_RGBA_MULT)
                amounts, x, y = shadowed, window.x, window.y
            blit(amounts, (x - left, y - top), None, pygame.BLEND_RGBA_SUB)
        return darkness

    def _each_light(
        self, frame: FrameInputs, normal: Words, totals: list[NDArray[Any]]
    ) -> Iterator[tuple[FrameLight, Any, Words]]:
        """Each light, the pixels that it reaches, and the weighed light that they take from it.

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
                taken = _weigh(self._amounts(light).take(places), normals.take(found))
                yield light, upright.pixels.take(found), taken

    def _tint_starts(
        self, frame: FrameInputs, tints: set[int], normal: Words, darkness: Words
    ) -> Words:
        """Where each pixel's tint starts in the table of shades, or one start for them all."""
        table = self._shade_table
        if len(tints) == 1 and frame.glow is None:
            table.add(np.array([*tints]))
            return np.asarray(table.starts[tints.pop()])
        codes = self._mixed_tints(frame, normal, darkness)
        starts = planes.lookup(table.starts, codes, self._scratch("starts", codes.shape, np.uint32))
        if starts.max() == MISSING:
            line = codes.reshape(-1)  # every tint in use begins a run, and runs are fewer
            table.add(np.flatnonzero(np.bincount(line[run_starts(line)].view(np.int32))))
            planes.lookup(table.starts, codes, starts)
        return starts

    def _mixed_tints(self, frame: FrameInputs, normal: Words, darkness: Words) -> Words:
        """The tint that the lights mix to on each pixel's face."""
        view, overlap = frame.view, np.add if frame.settings.overlap == "add" else np.maximum
        sums = self._scratch("sums", (3, view.h, view.w), np.float32)
        sums.fill(0)
        for light, where, taken in self._each_light(frame, normal, list(sums)):
            amount = taken.view(np.int32).astype(np.float32)
            for channel, ninths in zip(sums, shade_table.ninths(light.color), strict=True):
                if ninths:
                    part = amount if ninths == TINT_STEPS else amount * (ninths / TINT_STEPS)
                    _merge(channel, where, part, overlap)
        if frame.glow is not None:
            amount = _weighed_glow(frame.glow).astype(np.float32) * np.float32(1 / 255)
            for channel, level in zip(sums, planes.split(frame.glow), strict=True):
                overlap(channel, level * amount, out=channel)
        codes = self._scratch("codes", (view.h, view.w), np.uint32)
        for strip in _strips(0, view.h, view):
            digits = sums[:, strip]
            scale = np.subtract(4 * FULL + 0.001, darkness[strip].view(np.int32).astype(np.float32))
            for channel in digits:
                np.maximum(scale, channel, out=scale)
            digits *= np.divide(TINT_STEPS - 0.001, scale, out=scale)
            red, green, blue = np.rint(digits, out=digits)
            for digit in green, blue:
                red *= 10
                red += digit
            codes.view(np.int32)[strip] = red
        return codes


def _side_amounts(light: FrameLight, area: pygame.Rect, sectors: int) -> Words:
    """`reference.side_amounts`, as the four bytes of a word from the lowest."""
    rays = light.source.rays(area)
    above = np.float32(max(rays.z, 1e-6))
    lean = np.sqrt(rays.ground_squared)
    height = (above + np.float32(GRAZING) * (lean - above)).clip(above, np.inf)
    mean = rays.strength * (height / np.sqrt(rays.ground_squared + above * above))
    mean *= np.float32(UNIT / FLAT_GAIN * light.energy * max(light.color) / 255)
    np.rint(mean, out=mean).clip(0, BRIGHTEST, out=mean)
    swing = np.minimum(mean * (np.float32(RELIEF) * lean / height).clip(0, 1), FULL - mean)
    right, up = np.rint(swing * np.float32(0.999) * light.source.sectors(area, sectors)).astype(
        np.int32
    )
    # mean + right, mean + up, mean - right, mean - up
    word = mean.astype(np.int32) * 0x01010101 + (right + (up << 8)) * (1 - (1 << 16))
    return np.asarray(word).view(np.uint32)


def _coverage(light: FrameLight) -> Words:
    """A light's coverage in all four bytes of a word."""
    return np.multiply(light.coverage(), 0x01010101, dtype=np.uint32)


def _weighed_glow(glow: Words) -> Words:
    scale = round(256 * 4 * UNIT / FLAT_GAIN * GLOW_ENERGY / 255)
    return (glow >> np.uint32(24)) * np.uint32(scale) >> np.uint32(8)


def _add_glow(darkness: Words, glow: Words, overlap: str) -> None:
    weighed = _weighed_glow(glow)
    if overlap == "add":
        darkness -= np.minimum(weighed, darkness, out=weighed)
    else:
        np.minimum(darkness, np.uint32(4 * FULL) - weighed, out=darkness)


def _merge(total: NDArray[Any], where: Any, values: NDArray[Any], overlap: np.ufunc) -> None:
    """Combine values into a window of a plane, or into places in its flattened rows."""
    if isinstance(where, tuple):
        overlap(part := total[where], values, out=part)
    else:
        total.reshape(-1)[where] = overlap(total.take(where), values)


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
