"""What a game may put in its list of walls, and how each becomes rectangles and polygons."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight import limits
from retrolight.arrays import Ints, Mask
from retrolight.cache import Cache
from retrolight.runtime import checks
from retrolight.runtime.checks import Point
from retrolight.sprite.sprite import Sprite

Silhouette: TypeAlias = Sprite | pygame.mask.Mask
Wall: TypeAlias = (
    "pygame.Rect | Sequence[float] | Sequence[Point] | TiledWall | Silhouette"
    " | tuple[Silhouette, Point | pygame.Rect] | pygame.sprite.Sprite"
)
Polygon: TypeAlias = NDArray[np.float64]
"""(n, 2) corners."""

_NO_RECTS = np.empty((0, 4), np.intp)
_TRACED: Cache[tuple[tuple[int, int], bytes], Ints] = Cache(32 << 20)


class SolidTiles(Protocol):
    """One layer of a map, as far as shadows care."""

    @property
    def _revision(self) -> object:
        """A value that changes whenever its solid tiles do."""

    @property
    def _wall_depth(self) -> int:
        """How far light goes into its solid tiles, or 0 if it can have none."""

    def _solid_rects(self, area: pygame.Rect) -> Ints:
        """Rows of (x, y, width, height) that cover its solid tiles in an area."""

    def _solid_polygons(self, area: pygame.Rect) -> list[Polygon]:
        """The shapes of those that are not rectangles."""


class TiledWall(ABC):
    """A map that can stand in a list of walls."""

    @abstractmethod
    def _solid_layers(self) -> Sequence[SolidTiles]:
        """Its layers."""


class PlacedMask(NamedTuple):
    """A silhouette as it is at one moment."""

    size: tuple[int, int]
    bits: bytes
    x: int
    y: int


class WallShapes:
    """A list of walls, sorted by kind."""

    def __init__(self, walls: list[Any]) -> None:
        self.maps: list[SolidTiles] = []
        self._polygons: list[Polygon] = []
        self._given: list[Any] = []
        """Copies, to compare the game's list with."""
        self._silhouettes: list[tuple[Any, PlacedMask]] = []
        boxes, traced = [], []
        for wall in walls:
            kept = wall
            if isinstance(wall, pygame.Rect):
                boxes.append(kept := wall.copy())
            elif isinstance(wall, TiledWall):
                self.maps += wall._solid_layers()
            elif found := _silhouette(wall):
                self._silhouettes.append((wall, placed := _placed(*found)))
                traced.append(_rects_of(found[0], placed))
            elif (points := _numbers(wall)).ndim == 2:
                if box := as_rect(points):
                    boxes.append(box)
                else:
                    self._polygons.append(points)
                kept = copy.deepcopy(wall)
            else:
                boxes.append(checks.rect("each of walls", wall))
                kept = copy.copy(wall)
            self._given.append(kept)
        sides = [side for box in boxes for side in (box.x, box.y, box.w, box.h)]
        rects = np.array(sides, np.intp).reshape(-1, 4)
        rects[:, :2] += np.minimum(rects[:, 2:], 0)  # a Rect may have a negative size
        rects[:, 2:] = abs(rects[:, 2:])
        self._rects = np.concatenate([rects, *traced])

    def matches(self, walls: list[Any]) -> bool:
        """Whether a list holds the same walls, in the same places."""
        try:
            if walls != self._given:
                return False
        except ValueError:  # arrays compare element by element
            return False
        now = ((_silhouette(wall), then) for wall, then in self._silhouettes)
        return all(found and _placed(*found) == then for found, then in now)

    def within(self, area: pygame.Rect, pixel_size: int) -> tuple[Ints, list[Polygon]]:
        """The rectangles, cut to an area, and the polygons that touch it, all in art pixels."""
        step = pixel_size
        world = pygame.Rect([side * step for side in area])
        rects = np.concatenate([self._rects, *(tiles._solid_rects(world) for tiles in self.maps)])
        if step > 1:  # moved onto the grid as sprites are
            rects = (rects + np.array([step // 2, step // 2, step - 1, step - 1], np.intp)) // step
        shapes = [points for tiles in self.maps for points in tiles._solid_polygons(world)]
        polygons = [
            points / step
            for points in self._polygons + shapes
            if (points.max(axis=0) > world.topleft).all()
            and (points.min(axis=0) < world.bottomright).all()
        ]
        return _clipped(rects, area), polygons


def as_rect(polygon: Polygon) -> pygame.Rect | None:
    """The pixels of a polygon that is an upright rectangle. Those are far quicker to join.

    >>> tuple(as_rect(np.array([[0, 0], [7.8, 0], [7.8, 4], [0, 4]])))
    (0, 0, 8, 4)
    """
    if len(polygon) != 4:
        return None
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = polygon.tolist()
    if (ax, by, cx, dy) != (bx, cy, dx, ay) and (ay, bx, cy, dx) != (by, cx, dy, ax):
        return None
    (left, right), (top, bottom) = (sorted(map(round, pair)) for pair in ((ax, cx), (ay, cy)))
    return pygame.Rect(left, top, right - left, bottom - top) or None


def _clipped(rects: Ints, area: pygame.Rect) -> Ints:
    """The parts of rows of (x, y, width, height) that are in an area."""
    low = np.maximum(rects[:, :2], area.topleft)
    size = np.minimum(rects[:, :2] + rects[:, 2:], area.bottomright) - low
    return np.asarray(np.concatenate([low, size], axis=1)[(size > 0).all(axis=1)], np.intp)


def rasterised(rects: Ints, polygons: list[Polygon], cells: pygame.Rect, side: int) -> Mask:
    """The squares of a grid that are touched by any of some walls."""
    surface = pygame.Surface(cells.size, 0, 8)
    low, high = rects[:, :2] // side, -(-(rects[:, :2] + rects[:, 2:]) // side)
    for box in np.hstack([low - cells.topleft, high - low]).tolist():
        surface.fill(1, box)
    for polygon in polygons:
        points = (polygon // side - cells.topleft).clip(-(2**15), 2**15).tolist()
        pygame.draw.polygon(surface, 1, points)
    return np.asarray(pygame.surfarray.array2d(surface).T != 0)


def _silhouette(wall: Any) -> tuple[pygame.mask.Mask, Any] | None:
    """The mask and the position of a wall that is a Sprite, a Mask or a pygame sprite."""
    shape = wall
    pos: Any = (0, 0)
    if isinstance(wall, tuple | list) and len(wall) == 2:
        shape, pos = wall
    elif isinstance(wall, pygame.sprite.Sprite):
        shape, pos = getattr(wall, "mask", None) or getattr(wall, "image", None), wall.rect
    if isinstance(shape, pygame.Surface):
        return pygame.mask.from_surface(shape), pos
    if isinstance(shape, Sprite):
        return shape.mask, pos
    return (shape, pos) if isinstance(shape, pygame.mask.Mask) else None


def _placed(mask: pygame.mask.Mask, pos: Any) -> PlacedMask:
    bits = bytes(mask) if min(mask.get_size()) else b""  # type: ignore[call-overload]
    return PlacedMask(mask.get_size(), bits, *checks.corner("the position of a wall", pos))


def _rects_of(mask: pygame.mask.Mask, placed: PlacedMask) -> Ints:
    """Rectangles that cover the set bits."""
    if not placed.bits:
        return _NO_RECTS
    rects = _TRACED.get(key := (placed.size, placed.bits))
    if rects is None:
        rects = _traced(np.asarray(mask))
        _TRACED.keep(key, rects, len(placed.bits) + rects.nbytes + 512)
    return rects + np.array([placed.x, placed.y, 0, 0], np.intp)


def _traced(words: NDArray[Any]) -> Ints:
    """Rectangles for a Mask's words, which are indexed by (strip, row) and hold a pixel a bit.

    Equal words, one above another, share their rectangles. So solid ground is a few squares, and
    digging it changes only those nearby.

    >>> _traced(np.array([[0b0110, 0b0110, 0b0001]], np.uint8)).tolist()
    [[1, 0, 2, 2], [0, 2, 1, 1]]
    """
    bits, starts = 8 * words.itemsize, np.ones(words.shape, bool)
    starts[:, 1:] = words[:, 1:] != words[:, :-1]
    starts[:, ::bits] = True
    strip, top = np.nonzero(starts)
    heights = np.diff(np.flatnonzero(starts), append=starts.size)
    solid = np.unpackbits(words[starts][:, None].view(np.uint8), axis=1, bitorder="little") > 0
    which, edges = np.nonzero(np.diff(solid, axis=1, prepend=False, append=False))
    which, left, right = which[::2], edges[::2], edges[1::2]
    return np.stack([strip[which] * bits + left, top[which], right - left, heights[which]], axis=1)


def _numbers(wall: Any) -> Polygon:
    try:
        numbers = np.array(wall, np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    fits = numbers.shape == (4,) or (numbers.shape[1:] == (2,) and len(numbers) >= 3)
    if not fits or not (abs(numbers) <= checks.FAR).all():
        kinds = "a Rect, three or more (x, y) points, a map, or (a Sprite or a Mask, its position)"
        raise limits.refusal("each of walls", kinds, wall)
    return numbers
