"""Light on the palette: `reference.shade_palette`, as a few passes over whole planes.

1. Sum the lights on four sides of each pixel (sides.py).
2. Weigh the four sums by the pixel's face (sides.py).
3. Look up the pixel for that much light on that colour (shade_table.py).

When the lights differ in colour, mixing.py does the first two steps for each colour.
"""

import numpy as np
import pygame

from retrolight.arrays import Plane, Words
from retrolight.colour import dither
from retrolight.colour.census import run_starts
from retrolight.runtime import planes
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.palette import mixing, shade_table
from retrolight.runtime.shading.palette.encoding import ROW_BITS, PaletteEncoding
from retrolight.runtime.shading.palette.shade_table import MISSING, ShadeTable
from retrolight.runtime.shading.palette.sides import MAX_LIGHT, Sides, flat_flags, weigh

_FEW_LIGHTS = 4  # lights: with more, hardly a row is unlit
_MOST_ROWS = 320  # for a table by darkness: a larger one is too slow to make again
_STRIP = 64_000  # pixels worked on at a time: few enough to stay in the processor's cache


class PaletteShader:
    """The palette path on the CPU."""

    def __init__(self, encoding: PaletteEncoding) -> None:
        self._encoding, self._table = encoding, ShadeTable(encoding)
        self._sides = Sides(8)
        self._scratch = Scratch()

    def shade(self, frame: FrameInputs, out: pygame.Surface) -> None:
        settings, view = frame.settings, frame.view
        if settings.faces != self._sides.faces:
            self._sides = Sides(settings.faces)
        self._table.begin(frame)
        thresholds = None
        if settings.dither and settings.bands and (frame.lights or frame.glow is not None):
            thresholds = dither.thresholds(settings.dither, (view.h, view.w), view.topleft)
        tints = {shade_table.tint_of(light.color) for light in frame.lights} or {shade_table.WHITE}
        if len(tints) > 1 or frame.glow is not None:
            self._in_mixed_light(frame, thresholds, planes.words(out))
        else:
            self._in_one_tint(frame, tints.pop(), thresholds, planes.words(out))

    def _in_one_tint(
        self, frame: FrameInputs, tint: int, thresholds: Plane | None, pixels: Words
    ) -> None:
        settings, view, table = frame.settings, frame.view, self._table
        normal, color = planes.words(frame.normal), planes.words(frame.color)
        # In the usual frame, one lookup goes from a colour and its darkness to the pixel.
        shades, lit = None, range(view.h)
        if thresholds is None and table.rows <= _MOST_ROWS:
            shades, lit = table.by_darkness(tint), _lit_rows(frame)
            for strip in _strips(0, lit.start, view) + _strips(lit.stop, view.h, view):
                planes.lookup(shades[MAX_LIGHT:], color[strip], pixels[strip])
        else:
            table.add(np.array([tint]))
        if not lit:
            return
        adding = settings.overlap == "add"
        plane = self._sides.added(frame) if adding else self._sides.brightest(frame, normal)
        for strip in _strips(lit.start, lit.stop, view):
            # Each step works in place, so these names are all one array.
            darkness = weigh(plane[strip], normal[strip]) if adding else plane[strip]
            flags = self._scratch.get("flags", darkness.shape, np.uint32)
            darkness += flat_flags(normal[strip], flags, self._encoding.has_odd_weights)
            if shades is not None:
                planes.lookup(shades, np.add(darkness, color[strip], out=darkness), pixels[strip])
                continue
            band = shade_table.bands(darkness, settings, _part(thresholds, strip))
            starts = darkness
            starts.fill(table.starts[tint])
            self._look_up(starts, band, color[strip], pixels[strip])

    def _in_mixed_light(self, frame: FrameInputs, thresholds: Plane | None, pixels: Words) -> None:
        view, table, color = frame.view, self._table, planes.words(frame.color)
        light = mixing.mixed_light(frame, self._sides, thresholds, self._scratch)
        for strip in _strips(0, view.h, view):
            tints, starts = self._scratch.get("tints", (2, *color[strip].shape), np.uint32)
            band = mixing.split(light[:, strip], frame, _part(thresholds, strip), tints)
            if planes.lookup(table.starts, tints, starts).max() == MISSING:
                line = tints.reshape(-1)  # every tint in use begins a run, and runs are fewer
                table.add(np.flatnonzero(np.bincount(line[run_starts(line)].view(np.int32))))
                planes.lookup(table.starts, tints, starts)
            self._look_up(starts, band, color[strip], pixels[strip])

    def _look_up(self, starts: Words, band: Plane, color: Words, pixels: Words) -> None:
        """`pixels = table[starts + band * rows + row]`. It overwrites `starts` and `band`."""
        band *= self._table.rows
        starts += band.astype(np.int32).view(np.uint32)
        starts += np.right_shift(color, ROW_BITS, out=band.view(np.uint32))
        planes.lookup(self._table.pixels, starts, pixels)


def _part(thresholds: Plane | None, strip: slice) -> Plane | None:
    return None if thresholds is None else thresholds[strip]


def _lit_rows(frame: FrameInputs) -> range:
    """The rows of the view that any light may reach."""
    view = frame.view
    if frame.upright or not 0 < len(frame.lights) <= _FEW_LIGHTS:
        return range(view.h if frame.lights else 0)
    top = min(light.window.top for light in frame.lights) - view.y
    bottom = max(light.window.bottom for light in frame.lights) - view.y
    return range(min(top, view.h), min(bottom, view.h))


def _strips(top: int, bottom: int, area: pygame.Rect) -> list[slice]:
    rows = _STRIP // area.w + 1
    return [slice(row, min(row + rows, bottom)) for row in range(top, bottom, rows)]
