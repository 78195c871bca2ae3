"""Follow a game's walls from frame to frame, and find what each light can reach past them."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Ints
from retrolight.errors import RetrolightError
from retrolight.runtime import checks
from retrolight.runtime.checks import Point
from retrolight.runtime.shadows.outline import Outline
from retrolight.runtime.shadows.visibility import Sight, Visible, sweep

Wall: TypeAlias = "pygame.Rect | Sequence[float] | Sequence[Point] | TiledWall"

_DEPTH = 16  # how far light goes into a wall; with a tile map, one tile
_NUDGE = 3.1e-6 + 1.7e-6j  # keeps pixel centres off diagonal edges, where rounding would flicker
_WIDEST = 641  # a still light up to this wide has all of its shadows kept, on screen or not
_SLACK = 128  # pixels of outline made beyond need, so that a scrolling view can reuse it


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


class TiledWall(ABC):
    """A map that can stand in a list of walls."""

    @abstractmethod
    def _solid_layers(self) -> Sequence[SolidTiles]:
        """Its layers."""


class Walls:
    """The outline of the walls near the action. It is made again when any of them changes."""

    def __init__(self, pixel_size: int = 1) -> None:
        self._pixel_size = pixel_size
        """Walls are given in screen pixels. Questions and answers are in pixels of this size."""
        self._given: list[Any] = []
        self._maps: list[SolidTiles] = []
        self._depth = _DEPTH
        self._revisions: list[object] = []
        self._rects = np.empty((0, 4), np.intp)
        self._polygons: list[NDArray[np.float64]] = []
        self._outlines: list[tuple[pygame.Rect, Outline]] = []
        self._seen: dict[tuple[int, int, int], Visible] = {}

    def update(self, walls: Iterable[Wall]) -> bool:
        """Catch up with the game's list, and say whether there is anything in it."""
        listed = checks.listed("walls", walls)
        try:
            same = listed == self._given
        except ValueError:  # arrays compare element by element
            same = False
        if not same:
            self._read(listed)
        revisions: list[object] = [tiles._revision for tiles in self._maps]
        if not same or revisions != self._revisions:
            self._revisions, self._outlines, self._seen = revisions, [], {}
        return bool(listed)

    def visible(self, sights: Sequence[Sight]) -> list[Visible]:
        """Answer one frame's questions. An eye that has not moved costs nothing."""
        before, self._seen = self._seen, {}
        keys = [(sight.x, sight.y, sight.bounds.w) for sight in sights]
        asked = {}
        for key, (_, _, bounds, window) in zip(keys, sights, strict=True):
            known = before.get(key)
            if known and known.area.contains(window):
                self._seen[key] = known
            else:
                # Standing still under a moving view: work out all of it, once.
                asked[key] = bounds.copy() if known and bounds.w <= _WIDEST else window
        if asked:
            areas = list(asked.values())
            reach = areas[0].unionall([*areas, *(pygame.Rect(x, y, 1, 1) for x, y, _ in asked)])
            edges = self._outline(reach)
            eyes = {key: eye for key in asked if (eye := edges.eye(*key[:2])) is not None}
            if eyes:
                answers = sweep(list(eyes.values()), [asked[key] for key in eyes], edges.blockers)
                self._seen.update(zip(eyes, answers, strict=True))
            for key in asked.keys() - eyes.keys():
                self._seen[key] = Visible(asked[key], np.array([asked[key].w * asked[key].h]))
        return [self._seen[key] for key in keys]

    def clear(self, eye: tuple[int, int], target: tuple[int, int]) -> bool:
        """Whether one pixel is visible from another."""
        return self._outline(pygame.Rect(eye, (1, 1)).union(target, (1, 1))).clear(eye, target)

    def _read(self, walls: list[Any]) -> None:
        rects, polygons = [], []
        maps: list[SolidTiles] = []
        given: list[Any] = []
        for wall in walls:
            if isinstance(wall, TiledWall):
                maps += wall._solid_layers()
                given.append(wall)
                continue
            if isinstance(wall, pygame.Rect):
                box = wall.copy()
                given.append(wall.copy())
            elif np.ndim(points := _numbers(wall)) == 2:
                polygons.append(points / self._pixel_size)
                given.append(copy.deepcopy(wall))
                continue
            else:
                box = checks.rect("each of walls", wall)
                given.append(copy.copy(wall))
            box.normalize()
            rects.append((*box.topleft, *box.size))
        self._rects = np.array(rects, np.intp).reshape(-1, 4)
        self._polygons, self._maps, self._given = polygons, maps, given
        tile = max((tiles._wall_depth for tiles in maps), default=0)
        self._depth = -(-tile // self._pixel_size) or _DEPTH

    def _outline(self, reach: pygame.Rect) -> Outline:
        """An outline that is right throughout `reach`."""
        for area, edges in self._outlines:
            if area.contains(reach):
                return edges
        area = reach.inflate(2 * _SLACK, 2 * _SLACK)
        # Walls are cut off this far out, where the cut ends can neither shade nor bury anything.
        rim = area.inflate(8 * self._depth, 8 * self._depth)
        step = self._pixel_size
        world = pygame.Rect([side * step for side in rim])
        rects = np.concatenate([self._rects, *(tiles._solid_rects(world) for tiles in self._maps)])
        rects = (rects + np.array([step // 2, step // 2, step - 1, step - 1], np.intp)) // step
        low = np.maximum(rects[:, :2], rim.topleft)
        size = np.minimum(rects[:, :2] + rects[:, 2:], rim.bottomright) - low
        rects = np.concatenate([low, size], axis=1)[(size > 0).all(axis=1)]
        polygons = [
            points[:, 0] + points[:, 1] * 1j + _NUDGE
            for points in self._polygons
            if (points.max(axis=0) > rim.topleft).all()
            and (points.min(axis=0) < rim.bottomright).all()
        ]
        edges = Outline(rects, polygons, self._depth)
        self._outlines = [(area, edges), *self._outlines[:7]]
        return edges


def _numbers(wall: Any) -> NDArray[np.float64]:
    try:
        numbers = np.array(wall, np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    fits = numbers.shape == (4,) or (numbers.shape[1:] == (2,) and len(numbers) >= 3)
    if not fits or not (abs(numbers) <= checks.FAR).all():
        raise RetrolightError(
            f"each of walls must be a Rect, three or more (x, y) points or a map, not {wall!r}"
        )
    return numbers


_shared = Walls()


def line_of_sight(eye: Point, target: Point, walls: Iterable[Wall]) -> bool:
    """Whether light from `eye` would reach `target`, by the rules of a canvas's shadows.

    Args:
        eye: The (x, y) that looks.
        target: The (x, y) that is looked at. A wall's own near face can be seen.
        walls: Rects, polygons and maps, as in `Canvas.walls`.

    >>> wall = pygame.Rect(4, 0, 2, 9)
    >>> line_of_sight((0, 4), (9, 4), [wall]), line_of_sight((0, 4), (4, 4), [wall])
    (False, True)
    """
    start, end = checks.pixel("eye", eye), checks.pixel("target", target)
    return not _shared.update(walls) or _shared.clear(start, end)
