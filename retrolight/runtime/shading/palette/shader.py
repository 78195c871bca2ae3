"""Light on the palette: `reference.shade_palette`, as a few passes over whole planes.

1. Sum the lights' tables (amounts.py) on four sides of each pixel (sides.py).
2. Weigh the four sums by the pixel's face (sides.py).
3. Look up the pixel for that much light on that colour (shade_table.py).

When the lights differ in colour, mixing.py does the first two steps for each colour.
"""

from typing import NamedTuple

import numpy as np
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
    cut_dither,
)
from retrolight.runtime.shading.palette.sides import Sides, flat_flags, weigh

_MOST_ROWS = 320  # for a table by amount: a larger one is too slow to make again
_MOSTLY = 0.4  # of the view: where light is mixed over more than this, all is shaded as mixed
_STRIP = 64_000  # pixels worked on at a time: few enough to stay in the processor's cache


class _Pixels(NamedTuple):
    """The planes of a frame, over some part of it."""

    normal: Words
    color: Words
    out: Words
    thresholds: Thresholds

    def within(self, area: pygame.Rect, whole: pygame.Rect) -> "_Pixels":
        if area == whole:
            return self
        part = planes.cut(area, whole)
        return _Pixels(
            self.normal[part], self.color[part], self.out[part], cut_dither(self.thresholds, part)
        )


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
        tints, shown = mixing.by_tint(frame), out.get_clip().move(view.topleft)
        main = max(tints, key=lambda tint: len(tints[tint]), default=WHITE)
        whole = _Pixels(
            planes.words(frame.normal), planes.words(frame.color), planes.words(out), thresholds
        )
        if len(tints) < 2 and frame.glow is None:
            self._in_one_tint(frame, shown, main, whole.within(shown, view))
            return
        # Many scenes have torches everywhere, and light of another colour in one place.
        mixed = mixing.mixed_area(frame, tints, main).clip(shown)
        if mixed.w * mixed.h > _MOSTLY * shown.w * shown.h:
            mixed = shown
        else:
            most = frame.with_only(tints.get(main, []))
            self._in_one_tint(most, shown, main, whole.within(shown, view))
        if mixed:
            self._in_mixed_light(frame, mixed, tints, whole.within(mixed, view))

    def _in_one_tint(
        self, frame: FrameInputs, area: pygame.Rect, tint: int, pixels: _Pixels
    ) -> None:
        table, (normal, color, out, thresholds) = self._table, pixels
        # In the usual frame, one lookup goes from a colour and its amount to the pixel.
        direct = thresholds is None and table.rows <= _MOST_ROWS
        by_amount = table.by_amount(tint) if direct else table.cells_by_amount(tint)
        lit = frame.reach().clip(area) if direct else area
        top, bottom = (lit.top - area.y, lit.bottom - area.y) if lit else (0, 0)
        for strip in _strips(0, top, area) + _strips(bottom, area.h, area):
            planes.lookup(by_amount, color[strip], out[strip])
        if not lit:
            return
        rows, adding = pygame.Rect(area.x, lit.y, area.w, lit.h), frame.settings.overlap == "add"
        plane = self._sides.added(frame, rows) if adding else self._sides.taken(frame, rows)
        for strip in _strips(top, bottom, area):
            amounts, faces = plane[strip.start - top : strip.stop - top], normal[strip]
            if adding:
                weigh(amounts, faces)
            amounts += self._flat_flags(faces)
            if direct:
                amounts += color[strip]
                planes.lookup(by_amount, amounts, out[strip])
            else:
                cells = planes.lookup(by_amount, amounts, amounts)
                table.look_up(cells, cut_dither(thresholds, strip), color[strip], out[strip])

    def _in_mixed_light(
        self, frame: FrameInputs, area: pygame.Rect, tints: dict[int, list[int]], pixels: _Pixels
    ) -> None:
        table, settings, (normal, color, out, thresholds) = self._table, frame.settings, pixels
        groups = mixing.groups(frame, area, tints, self._sides, self._flat_flags(normal))
        if frame.glow is None and self._mixtures.has_digits(set(tints), settings):
            cells = self._mixtures.cells(frame, area, groups, thresholds)
            for strip in _strips(0, area.h, area):
                table.look_up(cells[strip], cut_dither(thresholds, strip), color[strip], out[strip])
            return
        light = mixing.mixed_light(frame, area, groups, thresholds, self._scratch)
        for strip in _strips(0, area.h, area):
            cells = mixing.cells_of(light[:, strip], table, settings)
            table.look_up(cells, cut_dither(thresholds, strip), color[strip], out[strip])

    def _flat_flags(self, normal: Words) -> Words:
        flags = self._scratch.get("flags", normal.shape, np.uint32)
        return flat_flags(normal, flags, self._encoding.has_odd_weights)


def _strips(top: int, bottom: int, area: pygame.Rect) -> list[slice]:
    rows = _STRIP // area.w + 1
    return [slice(row, min(row + rows, bottom)) for row in range(top, bottom, rows)]
