"""Lights of several colours on the palette path: `reference.palette_light`, a tint at a time.

The lights of each tint are banded by themselves, and then mixed. With a few tints, a picture has
only a few thousand different mixtures. So `Mixtures` numbers them, and does the arithmetic once for
each. With many tints, ever-changing ones or a glow, `mixed_light` does it for each pixel.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Floats, Words
from retrolight.runtime import planes
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading import reference
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings
from retrolight.runtime.shading.palette import shade_table
from retrolight.runtime.shading.palette.shade_table import ShadeTable, Thresholds, cut_dither
from retrolight.runtime.shading.palette.sides import Sides
from retrolight.shaders.constants import GLOW_ENERGY, TINT_STEPS, TOP_BAND

Groups: TypeAlias = Iterator[tuple[int, tuple[slice, slice], Words]]
"""Each tint, a window of the area that is mixed, and the amounts there, with their flat flags."""

_MOST_MIXTURES = 1 << 23  # memory is used only around those that occur
_FEW_MIXTURES = 1 << 17  # up to this many, a tint that has gone keeps its digit
_PATIENCE = 4  # frames: the first frame with new digits is slow, so they must be likely to last
_OVERLAP: dict[str, np.ufunc] = {"add": np.add, "max": np.maximum}


def by_tint(frame: FrameInputs) -> dict[int, list[int]]:
    """The numbers of a frame's lights, under the tint of each."""
    numbers = defaultdict(list)
    for number, light in enumerate(frame.lights):
        numbers[shade_table.tint_of(light.color)].append(number)
    return numbers


def mixed_area(frame: FrameInputs, tints: dict[int, list[int]], main: int) -> pygame.Rect:
    """A part of the view outside which all the light has the `main` tint."""
    others = [number for tint, numbers in tints.items() if tint != main for number in numbers]
    area = frame.with_only(others).reach()
    if frame.glow is None:
        return area
    glow = frame.glow.area.move(frame.view.topleft)
    return area.union(glow) if area else glow


def groups(
    frame: FrameInputs, area: pygame.Rect, tints: dict[int, list[int]], sides: Sides, flags: Words
) -> Groups:
    """The light of each tint on an area, given `by_tint`, and `flat_flags` over that area.

    Each array is valid until the next.
    """
    for tint, numbers in tints.items():
        group = frame.with_only(numbers)
        if part := group.reach().clip(area):
            window, amounts = planes.cut(part, area), sides.taken(group, part)
            amounts += flags[window]
            yield tint, window, amounts


class Mixtures:
    """The cell of the table of shades for each mixture of a few tints, found when it first occurs.

    A mixture is a number with one digit for each tint, which is the band of that tint's light.
    """

    def __init__(self, table: ShadeTable) -> None:
        self._table, self._scratch = table, Scratch().get
        self._tints: list[int] = []
        """In the order of their digits, from the lowest."""
        self._cells: Words = np.zeros(0, np.uint32)
        """As `ShadeTable.cells` gives them, which is never 0. So 0 is a mixture not yet seen."""
        self._seen: list[NDArray[np.intp]] = []
        self._edition = -1
        self._wanted, self._waited = (set[int](), -1), 0

    def has_digits(self, tints: set[int], settings: ShadingSettings) -> bool:
        """Whether each of these tints has a digit, so that `cells` can mix them.

        Digits are given out afresh once the same few tints have been asked for in several frames.
        """
        edition, base = self._table.edition, _base(settings)
        if edition == self._edition and tints.issubset(self._tints):
            return True
        if edition == self._wanted[1] and base ** len(tints | self._wanted[0]) <= _FEW_MIXTURES:
            tints = tints | self._wanted[0]
        self._waited = self._waited + 1 if (tints, edition) == self._wanted else 0
        self._wanted = tints, edition
        if self._waited < _PATIENCE or base ** len(tints) > _MOST_MIXTURES:
            return False
        for numbers in self._seen:
            self._cells[numbers] = 0
        self._tints, self._seen, self._edition = list(tints), [], edition
        if len(self._cells) < base ** len(tints):
            self._cells = np.zeros(base ** len(tints), np.uint32)
        return True

    def cells(
        self, frame: FrameInputs, area: pygame.Rect, lit: Groups, dither: Thresholds
    ) -> Words:
        """The cell for each pixel of an area."""
        settings, shape = frame.settings, (area.h, area.w)
        numbers = self._scratch("numbers", shape, np.uint32)
        numbers.view(np.uint8).fill(0)
        for tint, window, amounts in lit:
            worth = _base(settings) ** self._tints.index(tint)
            part = numbers[window]
            part += shade_table.banded(
                amounts,
                settings,
                cut_dither(dither, window),
                partial(np.multiply, np.uint32(worth)),
            )
        cells = planes.lookup(self._cells, numbers, self._scratch("cells", shape, np.uint32))
        if not cells.min():
            where = np.flatnonzero(cells == 0)
            missing = numbers.take(where).astype(np.intp)
            self._learn(missing, settings)
            cells.reshape(-1)[where] = self._cells.take(missing)
        return cells

    def _learn(self, numbers: NDArray[np.intp], settings: ShadingSettings) -> None:
        """Work out the cells of some new mixtures, which may be listed more than once."""
        # `np.unique` without sorting: each writes its position into the table, and of equal
        # numbers only one finds its own position there afterwards.
        marks = self._cells[numbers] = np.arange(len(numbers), dtype=np.uint32)
        self._seen.append(numbers := numbers[self._cells.take(numbers) == marks])
        digits = np.unravel_index(numbers, (_base(settings),) * len(self._tints), "F")
        ninths = np.array([_ninths(tint)[:, 0] for tint in self._tints])
        given = _steps(np.array(digits), settings, np.int32)[:, None] * ninths
        light = _OVERLAP[settings.overlap].reduce(given).astype(np.float32)
        self._cells[numbers] = cells_of(light, self._table, settings)


def mixed_light(
    frame: FrameInputs, area: pygame.Rect, lit: Groups, dither: Thresholds, scratch: Scratch
) -> Floats:
    """The red, green and blue of the light on an area. White light in the top band is `_full`."""
    settings, overlap = frame.settings, _OVERLAP[frame.settings.overlap]
    # Whole numbers in 16 bits are the quickest to add, if they cannot overflow.
    kind = np.uint16 if _full(settings) * len(frame.lights) < 1 << 16 else np.uint32
    steps = partial(_steps, settings=settings, kind=kind)
    total = scratch.get("total", (3, area.h, area.w), kind)
    total.view(np.uint8).fill(0)
    for tint, window, amounts in lit:
        given = shade_table.banded(amounts, settings, cut_dither(dither, window), steps)
        overlap(below := total[:, *window], given * _ninths(tint), out=below)
    sums = scratch.get("sums", total.shape, np.float32)
    sums[...] = total
    if (glow := frame.glow) and (part := area.clip(whole := glow.area.move(frame.view.topleft))):
        window = planes.cut(part, whole)
        share = glow.strength[window].astype(np.float32)
        share *= np.float32(_full(settings) * GLOW_ENERGY / TOP_BAND / 255 / 255)
        for channel, levels in zip(sums[:, *planes.cut(part, area)], glow.channels, strict=True):
            overlap(channel, levels[window] * share, out=channel)
    return sums


def cells_of(light: Floats, table: ShadeTable, settings: ShadingSettings) -> Words:
    """The cells for some `mixed_light`, which is overwritten."""
    red, green, blue = light
    top = np.maximum(red, green)
    np.maximum(top, blue, out=top)
    top += np.float32(1e-12)
    light *= np.float32(TINT_STEPS - 0.001) / top
    np.rint(light, out=light)
    for digit in green, blue:
        red *= 10
        red += digit
    top *= np.float32(1 / _full(settings))
    share = top.clip(0, 1, out=top)
    if settings.even:
        np.sqrt(share, out=share)
    return table.cells(red.astype(np.int32).view(np.uint32), share)


def _base(settings: ShadingSettings) -> int:
    return reference.palette_bands(settings) + 1


def _steps(bands: NDArray[Any], settings: ShadingSettings, kind: type[np.integer]) -> NDArray[Any]:
    """The light in some bands, as multiples of the first band's."""
    steps = bands.astype(kind)
    return steps * steps if settings.even else steps


def _full(settings: ShadingSettings) -> int:
    """The value of white light in the top band: its `_steps` times its `_ninths`."""
    return int(TINT_STEPS * reference.palette_bands(settings) ** (2 if settings.even else 1))


@cache
def _ninths(tint: int) -> NDArray[np.uint16]:
    """The red, green and blue of a tint, as three planes of one pixel."""
    return np.array([tint // 100, tint // 10 % 10, tint % 10], np.uint16).reshape(3, 1, 1)
