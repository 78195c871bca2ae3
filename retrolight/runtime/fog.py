"""Fog of war: what an eye sees now, what it has seen, and what it never has."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight import limits
from retrolight.arrays import Mask
from retrolight.runtime import checks
from retrolight.runtime.checks import Checked, FixedAttributes, Point
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.planes import cut, words
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shadows.shapes import Wall
from retrolight.runtime.shadows.visibility import Sight
from retrolight.runtime.shadows.walls import Walls

_PAGE = 256  # pixels across one page of memory, which takes a bit for each


class Fog(FixedAttributes):
    """Fog of war. Set `canvas.fog` to one, and move its `pos` with the player.

    What is in sight is lit as usual. What was in sight once is drawn dimly, without lights, and
    the rest is as dark as the palette goes. The canvas's walls block the view.

    Args:
        pos: Where the eye is in the world, as (x, y).
        radius: How far it sees, up to 2048.
        memory: The level of light on what it saw earlier, from 0 (black) to 1 (as drawn).

    >>> fog = Fog((0, 0), radius=10)
    >>> fog.sees((5, 0))
    True
    >>> fog.pos = (100, 0)
    >>> fog.sees((5, 0)), fog.remembers((5, 0))
    (False, True)
    """

    pos = Checked(checks.pixel)
    radius = Checked(limits.between(0, 2048))
    memory = Checked(limits.between(0, 1))

    def __init__(self, pos: Point = (0, 0), radius: float = 120, memory: float = 0.12) -> None:
        self.pos, self.radius, self.memory = pos, radius, memory
        self._given_walls: list[Wall] = []
        """What it cannot see past. The canvas keeps this the same as its own walls."""
        self._walls = Walls()
        self.forget()

    def forget(self) -> None:
        """Make the whole world unseen again."""
        self._pages: dict[tuple[int, int], NDArray[np.uint8]] = {}
        self._area, self._sight = pygame.Rect(0, 0, 0, 0), np.zeros((0, 0), bool)
        self._last: object = None

    def sees(self, pos: Point) -> bool:
        """Whether the point `pos` is in sight. Draw a monster only if it is."""
        self._look()
        return bool(self._in_sight(pygame.Rect(checks.pixel("pos", pos), (1, 1))))

    def remembers(self, pos: Point) -> bool:
        """Whether the point `pos` has ever been in sight."""
        self._look()
        return bool(self._seen(pygame.Rect(checks.pixel("pos", pos), (1, 1))))

    def _draw(
        self, frame: FrameInputs, encoding: Encoding, out: pygame.Surface, pixel_size: int
    ) -> None:
        """Cover the parts of a lit frame that are out of sight."""
        self._look()
        ground = pygame.Rect([side * pixel_size for side in frame.ground])
        middles = (slice(pixel_size // 2, None, pixel_size),) * 2
        pixels, remembered = words(out), encoding.decode(words(frame.color), self.memory)
        for known, cover in (self._in_sight, remembered), (self._seen, encoding.darkest):
            shown = np.ascontiguousarray(known(ground)[middles])
            np.copyto(pixels, cover, where=~frame.at_feet(shown))

    def _look(self) -> None:
        """Look around from `pos`, and remember what is there."""
        (x, y), half = self.pos, math.floor(self.radius)
        area = pygame.Rect(x - half, y - half, 2 * half + 1, 2 * half + 1)
        visible = None
        if self._walls.update(self._given_walls):
            (visible,) = self._walls.visible([Sight(x, y, area, area)])
        if visible is self._last and area == self._area:
            return
        self._last, self._area = visible, area
        self._sight = visible.mask(area, np.True_) & _disc(half) if visible else _disc(half)
        box = _in_bytes(area)
        bits = np.packbits(self._in_sight(_in_pixels(box))).reshape(box.h, box.w)
        for key, page in _pages(box):
            if key not in self._pages:
                self._pages[key] = np.zeros(page.h * page.w, np.uint8)
            part = page.clip(box)
            self._pages[key].reshape(page.h, -1)[cut(part, page)] |= bits[cut(part, box)]

    def _in_sight(self, area: pygame.Rect) -> Mask:
        """The pixels of an area that are in sight."""
        mask = np.zeros((area.h, area.w), bool)
        if part := area.clip(self._area):
            mask[cut(part, area)] = self._sight[cut(part, self._area)]
        return mask

    def _seen(self, area: pygame.Rect) -> Mask:
        """The pixels of an area that have ever been in sight."""
        box = _in_bytes(area)
        bits = np.zeros((box.h, box.w), np.uint8)
        for key, page in _pages(box):
            if key in self._pages:
                part = page.clip(box)
                bits[cut(part, box)] = self._pages[key].reshape(page.h, -1)[cut(part, page)]
        return np.unpackbits(bits).reshape(box.h, -1).view(bool)[cut(area, _in_pixels(box))]


def _in_bytes(area: pygame.Rect) -> pygame.Rect:
    """The part of the memory that holds an area. Each byte is 8 pixels of a row."""
    left, right = area.left // 8, -(-area.right // 8)
    return pygame.Rect(left, area.top, right - left, area.h)


def _in_pixels(box: pygame.Rect) -> pygame.Rect:
    return pygame.Rect(8 * box.x, box.y, 8 * box.w, box.h)


def _pages(box: pygame.Rect) -> Iterator[tuple[tuple[int, int], pygame.Rect]]:
    """The key of each page that a part of the memory touches, and the part that is that page."""
    width = _PAGE // 8
    columns = range(box.left // width, (box.right - 1) // width + 1)
    rows = range(box.top // _PAGE, (box.bottom - 1) // _PAGE + 1)
    for column, row in product(columns, rows):
        yield (column, row), pygame.Rect(column * width, row * _PAGE, width, _PAGE)


@lru_cache(maxsize=4)
def _disc(half: int) -> Mask:
    squares = np.arange(-half, half + 1, dtype=np.int32) ** 2
    return np.asarray(squares + squares[:, None] <= half * half + half)
