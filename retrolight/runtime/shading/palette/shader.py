"""Light on the palette: `reference.shade_palette`, as a few passes over whole planes.

1. Sum the lights' tables (amounts.py) on four sides of each pixel (sides.py).
2. Weigh the four sums by the pixel's face (sides.py).
3. Look up the pixel for that much light on that colour (shade_table.py).

When the lights differ in colour, mixing.py does the first two steps for each colour.
"""

import pygame

from retrolight.arrays import Words
from retrolight.colour import dither
from retrolight.runtime import planes
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.palette import mixing
from retrolight.runtime.shading.palette.encoding import PaletteEncoding
from retrolight.runtime.shading.palette.shade_table import (
    FRACTION_BITS,
    WHITE,
    ShadeTable,
    Thresholds,
)
from retrolight.runtime.shading.palette.sides import Sides, flat_flags, weigh

_MOST_ROWS = 320  # for a table by amount: a larger one is too slow to make again
_MOSTLY = 0.6  # of the view: where light is mixed over more than this, all is shaded as mixed
_STRIP = 64_000  # pixels worked on at a time: few enough to stay in the processor's cache


class PaletteShader:
    """The palette path on the CPU."""

    def __init__(self, encoding: PaletteEncoding) -> None:
        self._encoding, self._table = encoding, ShadeTable(encoding)
        self._sides, self._mixtures = Sides(8), mixing.Mixtures(self._table)
        self._scratch = Scratch()

    def shade(self, frame: FrameInputs, out: pygame.Surface) -> None:
        settings, view = frame.settings, frame.view
        if settings.faces != self._sides.faces:
            self._sides = Sides(settings.faces)
        self._table.begin(frame)
        thresholds = None
        if settings.dither and settings.bands and (frame.lights or frame.glow is not None):
            thresholds = dither.offsets(
                settings.dither, 1 << FRACTION_BITS, view.size, view.topleft
            )
        tints = mixing.by_tint(frame)
        pixels = planes.words(out)
        main = max(tints, key=lambda tint: len(tints[tint]), default=WHITE)
        if len(tints) < 2 and frame.glow is None:
            self._in_one_tint(frame, main, thresholds, pixels)
            return
        # Many scenes have torches everywhere, and light of another colour in one place.
        area = mixing.mixed_area(frame, tints, main)
        if area.w * area.h > _MOSTLY * view.w * view.h:
            area = view
        else:
            self._in_one_tint(frame.with_only(tints.get(main, [])), main, thresholds, pixels)
        if area:
            window = planes.cut(area, view)
            self._in_mixed_light(frame, area, tints, _part(thresholds, window), pixels[window])

    def _in_one_tint(
        self, frame: FrameInputs, tint: int, thresholds: Thresholds, pixels: Words
    ) -> None:
        view, table, lit = frame.view, self._table, frame.reach()
        normal, color = planes.words(frame.normal), planes.words(frame.color)
        # In the usual frame, one lookup goes from a colour and its amount to the pixel.
        direct = thresholds is None and table.rows <= _MOST_ROWS
        by_amount = table.by_amount(tint) if direct else table.cells_by_amount(tint)
        top, bottom = (lit.top - view.y, lit.bottom - view.y) if lit else (0, 0)
        if not direct:
            top, bottom = 0, view.h
        for strip in _strips(0, top, view) + _strips(bottom, view.h, view):
            planes.lookup(by_amount, color[strip], pixels[strip])
        if top == bottom:
            return
        lit, adding = (
            pygame.Rect(view.x, view.y + top, view.w, bottom - top),
            frame.settings.overlap == "add",
        )
        plane = self._sides.added(frame, lit) if adding else self._sides.taken(frame, lit, normal)
        for strip in _strips(top, bottom, view):
            amounts, out = plane[strip.start - top : strip.stop - top], pixels[strip]
            if adding:
                weigh(amounts, normal[strip])
            amounts += flat_flags(normal[strip], out, self._encoding.has_odd_weights)
            if direct:
                amounts += color[strip]
                planes.lookup(by_amount, amounts, out)
            else:
                cells = planes.lookup(by_amount, amounts, amounts)
                table.look_up(cells, _part(thresholds, strip), color[strip], out)

    def _in_mixed_light(
        self,
        frame: FrameInputs,
        area: pygame.Rect,
        tints: dict[int, list[int]],
        thresholds: Thresholds,
        pixels: Words,
    ) -> None:
        """Shade an area of the view. `thresholds` and `pixels` cover just that."""
        table, settings, window = self._table, frame.settings, planes.cut(area, frame.view)
        normal, color = planes.words(frame.normal)[window], planes.words(frame.color)[window]
        flags = flat_flags(normal, pixels, self._encoding.has_odd_weights)
        groups = mixing.groups(frame, area, tints, self._sides, flags)
        if frame.glow is None and self._mixtures.has_digits(set(tints), settings):
            cells = self._mixtures.cells(frame, area, groups, thresholds)
            for strip in _strips(0, area.h, area):
                table.look_up(cells[strip], _part(thresholds, strip), color[strip], pixels[strip])
            return
        light = mixing.mixed_light(frame, area, groups, thresholds, self._scratch)
        for strip in _strips(0, area.h, area):
            cells = mixing.cells_of(light[:, strip], table, settings)
            table.look_up(cells, _part(thresholds, strip), color[strip], pixels[strip])


def _part(thresholds: Thresholds, part: slice | tuple[slice, slice]) -> Thresholds:
    return None if thresholds is None else thresholds[part]


def _strips(top: int, bottom: int, area: pygame.Rect) -> list[slice]:
    rows = _STRIP // area.w + 1
    return [slice(row, min(row + rows, bottom)) for row in range(top, bottom, rows)]
