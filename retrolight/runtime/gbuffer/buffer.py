"""What has been drawn on a canvas: planes of colour, shape and marks, waiting for light."""

from collections.abc import Iterable
from itertools import repeat
from operator import add, attrgetter
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.runtime import planes
from retrolight.runtime.checks import Rgb
from retrolight.runtime.gbuffer import attributes as marks
from retrolight.runtime.gbuffer.encoded import EncodedSprite
from retrolight.runtime.planes import Words
from retrolight.runtime.shading.frame import Encoding

MARGIN = 48
"""How far the marks plane reaches past the view, so that things just off screen cast shadows."""

_COLOR, _SHAPE, _MARKS = map(attrgetter, ("color", "shape", "marks"))


class GBuffer:
    """Blits wait in a queue, in world positions, and reach SDL as one call for each plane.

    Most scenes never use the marks plane (height, upright, glow), so it is drawn only from the
    first moment something needs it.
    """

    def __init__(self, size: tuple[int, int], ink: Encoding) -> None:
        self.ink = ink
        self.view = pygame.Rect((0, 0), size)
        self._wide = ink.flat.itemsize // 4
        self.color, self.shape = planes.blank(size), planes.blank((size[0] * self._wide, size[1]))
        self.queue: list[Any] = []
        """EncodedSprite, x, y, decal, x, y... A tuple for each would wake the garbage collector."""
        self.clip: pygame.Rect | None = None
        """The part of the world that may be drawn on. Change it only with the queue empty."""
        self.lift = 0
        self.glows = False
        self._marks: pygame.Surface | None = None
        self._clipped = False
        self._words: dict[Rgb, int] = {}
        self._wipe: Rgb | None = (0, 0, 0)

    @property
    def reach(self) -> pygame.Rect:
        """The part of the world that the marks plane covers."""
        return self.view.inflate(2 * MARGIN, 2 * MARGIN)

    def wipe(self, color: Rgb) -> None:
        """Start again from one flat colour."""
        self.queue.clear()
        self._wipe, self.lift, self.glows = color, 0, False

    def fill(self, color: Rgb, area: pygame.Rect, lit: bool) -> None:
        """LightColor a flat rectangle of the world. The queue must be empty."""
        if not lit:
            self.keep_marks()
            self.glows = True
        self._fill(
            color,
            area if self.clip is None else area.clip(self.clip),
            0 if lit else int(marks.GLOW),
        )

    def keep_marks(self) -> None:
        """Draw the marks plane from now on."""
        self._marks = self._marks or planes.blank(self.reach.size)

    def flush(self, camera: tuple[int, int]) -> None:
        """Move the view to the camera, and draw all that is waiting."""
        if self._wipe:
            self.view.topleft = camera
            self._fill(self._wipe, self.reach, 0)
            self._wipe = None
        elif camera != self.view.topleft:
            self._scroll(camera)
        queue, (left, top) = self.queue, camera
        decals: list[EncodedSprite] = queue[0::3]
        xs, ys = queue[1::3], queue[2::3]
        queue.clear()
        if left or top:
            xs, ys = [x - left for x in xs], [y - top for y in ys]
        special = [made for made in decals if made.special]
        if any(made.lift or made.glows for made in special):
            self.keep_marks()
            self.lift = max(self.lift, *(made.lift for made in special))
            self.glows = self.glows or any(made.glows for made in special)

        self._set_clips(self.clip)
        _blit(self.shape, map(_SHAPE, decals), xs if self._wide == 1 else map(add, xs, xs), ys)
        if self._marks:
            inset = MARGIN.__add__
            _blit(self._marks, map(_MARKS, decals), map(inset, xs), map(inset, ys))
        if not any(made.veil for made in special):
            _blit(self.color, map(_COLOR, decals), xs, ys)
            return
        for made, x, y in zip(decals, xs, ys, strict=True):
            self.color.blit(made.color, (x, y, 0, 0))
            if made.veil:
                self.ink.blend(self.color, made.veil, (x, y), 0)

    def marks_in_view(self) -> Words:
        """The marks plane over the view."""
        assert self._marks
        return planes.words(self._marks)[MARGIN:-MARGIN, MARGIN:-MARGIN]

    def heights(self) -> NDArray[np.uint8]:
        """The height map over `reach`."""
        assert self._marks
        return marks.heights(planes.words(self._marks))

    def _set_clips(self, clip: pygame.Rect | None) -> None:
        if clip is None and not self._clipped:
            return
        self._clipped = clip is not None
        view = self.view
        for plane, whole, wide in (
            (self.color, view, 1),
            (self.shape, view, self._wide),
            (self._marks, self.reach, 1),
        ):
            if plane:
                x, y, width, height = (whole if clip is None else clip).move(-whole.x, -whole.y)
                plane.set_clip((x * wide, y, width * wide, height))

    def _fill(self, color: Rgb, area: pygame.Rect, mark: int) -> None:
        if color not in self._words:
            if len(self._words) > 4096:
                self._words.clear()
            self._words[color] = int(self.ink.colors(np.array([color], np.uint8), None)[0])
        for plane, whole, word in (
            (self.color, self.view, np.uint32(self._words[color])),
            (self.shape, self.view, self.ink.flat),
            (self._marks, self.reach, np.uint32(mark)),
        ):
            if plane and (part := area.clip(whole)):
                planes.words(plane).view(word.dtype)[planes.cut(part, whole)].fill(word)

    def _scroll(self, camera: tuple[int, int]) -> None:
        """Keep what was drawn where it is in the world. What comes into view is black."""
        dx, dy = self.view.x - camera[0], self.view.y - camera[1]
        old = self.view.copy()
        self._set_clips(None)
        self.view.topleft = camera
        for plane, wide in (self.color, 1), (self.shape, self._wide), (self._marks, 1):
            if plane:
                plane.scroll(dx * wide, dy)
        new = self.reach
        if dx:
            left, right = (new.left, old.left) if dx > 0 else (old.right, new.right)
            self._fill((0, 0, 0), pygame.Rect(left, new.top, right - left, new.h), 0)
        if dy:
            top, bottom = (new.top, old.top) if dy > 0 else (old.bottom, new.bottom)
            self._fill((0, 0, 0), pygame.Rect(new.left, top, new.w, bottom - top), 0)


def _blit(
    plane: pygame.Surface, sources: Iterable[pygame.Surface], xs: Iterable[int], ys: Iterable[int]
) -> None:
    # pygame reads a place three times as fast from four numbers as from two.
    plane.blits(zip(sources, zip(xs, ys, repeat(0), repeat(0)), strict=True), False)
