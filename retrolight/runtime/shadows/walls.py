"""Follow a game's walls from frame to frame, and find what each light can reach past them."""

import cmath
import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Mask
from retrolight.cache import WIDEST_LIGHT
from retrolight.runtime import checks
from retrolight.runtime.checks import Point
from retrolight.runtime.planes import cut
from retrolight.runtime.shadows.baffles import LONGEST_BAFFLE
from retrolight.runtime.shadows.outline import LocalWalls, Outline
from retrolight.runtime.shadows.parallel import sunlit
from retrolight.runtime.shadows.shapes import Wall, WallShapes, rasterised
from retrolight.runtime.shadows.visibility import Sight, Visible, cross, sweep

LONGEST_SHADOW = 2048
"""The longest shadow that a sun casts, in art pixels. Walls farther off are not looked at."""

_DEPTH = 16  # how far light goes into a wall; with a tile map, one tile
_SLACK = 128  # pixels of outline made beyond need, so that a scrolling view can reuse it
_LEAD = 96  # how much of that slack moves ahead of the view
_PATCH_GRID = 8  # patches end on these lines, so that many of them cut an edge in few places
_PATCHES = 4  # changes in more places than this are quicker to outline afresh
_SPOTS = [spot / 3 for spot in (3 + 1j, -1 + 3j, -3 - 1j, 1 - 3j)]
"""The points that stand for a soft light: a turned square, evenly spaced along either axis."""

_Key: TypeAlias = tuple[int, int, int, float]
"""What a light is known by: its x, its y, its width and its softness."""


class Penumbra(NamedTuple):
    """How much of a soft light each pixel of an area can see, from 0 to 255."""

    area: pygame.Rect
    share: NDArray[np.uint8]

    def over(self, window: pygame.Rect) -> NDArray[np.uint8]:
        """`share` in a window of the area."""
        return self.share[cut(window, self.area)]


class _Region(NamedTuple):
    """An outline that is right throughout an area."""

    area: pygame.Rect
    outline: Outline
    revision: int


class Walls:
    """The outline of the walls near the action. It is patched where any of them changes."""

    def __init__(self, pixel_size: int = 1) -> None:
        self._pixel_size = pixel_size
        """Walls are given in screen pixels. Questions and answers are in pixels of this size."""
        self._shapes, self._depth = WallShapes([]), _DEPTH
        self._map_revisions: list[object] = []
        self._revision = 0
        self._regions: list[_Region] = []
        self._seen: dict[_Key, Visible | Penumbra] = {}
        self._solid: tuple[object, pygame.Rect, Mask] = (
            None,
            pygame.Rect(0, 0, 0, 0),
            np.array(False),
        )
        self._viewer: tuple[int, int] | None = None
        self._faces: tuple[Outline | None, object, Mask | None] = None, None, None
        self._sunlit: dict[tuple[float, float], Visible] = {}

    def update(self, walls: Iterable[Wall]) -> bool:
        """Catch up with the game's list, and say whether there is anything in it."""
        listed = checks.listed("walls", walls)
        if not (same := self._shapes.matches(listed)):
            self._shapes = WallShapes(listed)
            tile = max((tiles._wall_depth for tiles in self._shapes.maps), default=0)
            if (depth := -(-tile // self._pixel_size) or _DEPTH) != self._depth:
                self._depth, self._regions = depth, []
        revisions = [tiles._revision for tiles in self._shapes.maps]
        if not same or revisions != self._map_revisions:
            self._map_revisions, self._revision = revisions, self._revision + 1
            self._forget_changed()
        return bool(listed)

    def seen_from(self, viewer: tuple[int, int] | None) -> None:
        """Let no light into the faces that a viewer is behind, so that a wall which is seen from
        one side shows no light from the other. With `None`, every face takes light."""
        if viewer != self._viewer:
            outlines = [region.outline for region in self._regions[:1]]
            before = [self._hidden(outline) for outline in outlines]
            self._viewer = viewer
            for outline, old in zip(outlines, before, strict=True):
                self._forget_turned(outline, old, self._hidden(outline))

    def visible(self, sights: Sequence[Sight]) -> list[Visible]:
        """`shadows` for lights of no size."""
        answers = self.shadows([(sight, 0) for sight in sights])
        return [answer for answer in answers if isinstance(answer, Visible)]

    def shadows(self, lights: Sequence[tuple[Sight, float]]) -> list[Visible | Penumbra]:
        """Answer one frame's lights, each with its softness. One that is still costs nothing."""
        before, self._seen = self._seen, {}
        keys, windows, asked = [], dict[_Key, pygame.Rect](), {}
        for (x, y, bounds, window), softness in lights:
            keys.append(key := (x, y, bounds.w, softness))
            if key in windows:  # spots in one place share a key, but not a window
                window = window.union(windows[key])
            windows[key], known = window, before.get(key)
            if known and known.area.contains(window):
                self._seen[key] = known
            else:
                # Standing still under a moving view: work out all of it, once.
                asked[key] = bounds.copy() if known and bounds.w <= WIDEST_LIGHT else window
        if asked:
            self._sweep(asked)
        return [self._seen[key] for key in keys]

    def _sweep(self, asked: dict[_Key, pygame.Rect]) -> None:
        """Find what each light reaches in an area, and put it in `_seen`."""
        areas = list(asked.values())
        xs, ys, _, softnesses = zip(*asked, strict=True)
        sources = pygame.Rect(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
        outline = self._outline(_around(sources, max(softnesses)).unionall(areas))
        counts, eyes, windows = [], [], []
        for (x, y, _, softness), area in asked.items():
            centre = outline.eye(x, y)
            some = (
                []
                if centre is None
                else _spots(outline, centre, softness)
                if softness
                else [centre]
            )
            counts.append(len(some))
            eyes += some
            windows += [area] * len(some)
        swept = iter(sweep(eyes, windows, outline.baffled, self._hidden(outline)) if eyes else ())
        for key, area, count in zip(asked, areas, counts, strict=True):
            self._seen[key] = (
                next(swept) if count == 1 else _together(area, list(islice(swept, count)))
            )

    def sunlit(self, suns: Sequence[tuple[float, float, pygame.Rect]]) -> list[Visible]:
        """Answer one frame's suns, each with its direction, its shadows' length and its window."""
        before, self._sunlit = self._sunlit, {}
        for direction, length, window in suns:
            known = before.get((direction, length))
            if not (known and known.area.contains(window)):
                area = window.inflate(_SLACK, _SLACK) if known else window.copy()
                known = self.under_sun(direction, length, area)
            self._sunlit[direction, length] = known
        return [self._sunlit[direction, length] for direction, length, _ in suns]

    def under_sun(self, direction: float, length: float, area: pygame.Rect) -> Visible:
        """The pixels of an area that a sun reaches.

        Endless shadows start a little way into thick walls, as a lamp's do, so that the earth
        around a cave is dark. Short ones start behind them, so that a roof is lit.
        """
        throw = cmath.rect(min(length, LONGEST_SHADOW), -math.radians(direction))
        outline = self._outline(area.union(area.move(-throw.real, -throw.imag)))
        edges = outline.blockers if math.isinf(length) else outline.border
        return sunlit(edges.ends[:, :-4], throw, area)

    def solid_cells(self, cells: pygame.Rect, side: int) -> Mask:
        """Which squares of a coarse grid any wall touches. `cells` counts in those squares."""
        made_for, area, solid = self._solid
        if made_for != (self._revision, side) or not area.contains(cells):
            area = cells.inflate(_SLACK // side, _SLACK // side)
            world = pygame.Rect([part * side for part in area])
            solid = rasterised(*self._shapes.within(world, self._pixel_size), area, side)
            self._solid = (self._revision, side), area, solid
        return solid[cut(cells, area)]

    def clear(self, eye: tuple[int, int], target: tuple[int, int]) -> bool:
        """Whether one pixel is visible from another."""
        return self._outline(pygame.Rect(eye, (1, 1)).union(target, (1, 1))).clear(eye, target)

    def _hidden(self, outline: Outline) -> Mask | None:
        """The edges that the viewer is behind."""
        if self._viewer is None:
            return None
        if self._faces[:2] != (outline, self._viewer):
            eye = outline.eye(*self._viewer)
            self._faces = (
                outline,
                self._viewer,
                None if eye is None else outline.baffled.facing(eye),
            )
        return self._faces[2]

    def _forget_turned(self, outline: Outline, old: Mask | None, new: Mask | None) -> None:
        """Keep only the shadows near which no face has turned toward the viewer or away."""
        if old is None or new is None:
            self._seen = {}
            return
        turned = [outline.baffled.boxes[number] for number in np.flatnonzero(old != new).tolist()]
        covered = self._regions[0].area
        self._seen = {
            key: known
            for key, known in self._seen.items()
            if covered.contains(known.area) and known.area.collidelist(turned) < 0
        }

    def _forget_changed(self) -> None:
        """Keep only the shadows that the change to the walls cannot have touched."""
        seen, self._seen, self._sunlit = self._seen, {}, {}
        if not self._regions or self._regions[0].revision != self._revision - 1:
            return
        self._regions[0], changes = self._renewed(self._regions[0])
        for key, known in seen.items():
            x, y, _, softness = key
            reach = known.area.union(_around(pygame.Rect(x, y, 0, 0), softness))
            touched = reach.collidelist(changes) >= 0
            if self._regions[0].area.contains(reach) and not touched:
                self._seen[key] = known

    def _outline(self, reach: pygame.Rect) -> Outline:
        """An outline that is right throughout `reach`."""
        regions = self._regions
        place = next((n for n, region in enumerate(regions) if region.area.contains(reach)), None)
        if place is None:
            area = reach.inflate(2 * _SLACK, 2 * _SLACK)
            if regions and (last := regions[0].area).colliderect(reach):  # it will scroll on
                moved = reach.centerx - last.centerx, reach.centery - last.centery
                area.move_ip([min(max(way, -_LEAD), _LEAD) for way in moved])
            region = _Region(
                area, Outline.of(self._walls_around(area), self._depth), self._revision
            )
        elif (region := regions.pop(place)).revision != self._revision:
            region = self._renewed(region)[0]
        self._regions = [region, *regions[:7]]
        return region.outline

    def _walls_around(self, area: pygame.Rect) -> LocalWalls:
        # Walls are cut off this far out, where the cut ends can neither shade nor bury anything.
        rim = area.inflate(10 * self._depth, 10 * self._depth)
        rects, polygons = self._shapes.within(rim, self._pixel_size)
        return LocalWalls(list(map(pygame.Rect, rects.tolist())), polygons)

    def _renewed(self, region: _Region) -> tuple[_Region, list[pygame.Rect]]:
        """A region brought up to date, and the areas in which shadows may have changed."""
        outline, walls = region.outline, self._walls_around(region.area)
        slanted = walls.polygons or outline.walls.polygons
        influence = math.ceil(self._depth * (LONGEST_BAFFLE if slanted else 1)) + 2
        areas = _patches(walls.differences(outline.walls), influence)
        if (
            len(areas) > _PATCHES
            or 4 * sum(a.w * a.h for a in areas) > region.area.w * region.area.h
        ):
            outline = Outline.of(walls, self._depth)
        else:
            for area in areas:
                outline = outline.patched(walls, area, influence)
        # A baffle reaches out from its patch, and a light in a wall shines from some way off.
        margin = 2 * max(influence, 2 * self._depth)
        changes = [area.inflate(margin, margin) for area in areas]
        return _Region(region.area, outline, self._revision), changes


def _patches(changed: list[pygame.Rect], margin: int) -> list[pygame.Rect]:
    """A few areas that hold all the changes, with a margin."""
    areas: list[pygame.Rect] = []
    for box in changed:
        left, top = ((side - margin) // _PATCH_GRID * _PATCH_GRID for side in box.topleft)
        right, bottom = (
            -((-side - margin) // _PATCH_GRID) * _PATCH_GRID for side in box.bottomright
        )
        area = pygame.Rect(left, top, right - left, bottom - top)
        while (touching := area.collidelist(areas)) >= 0:
            area.union_ip(areas.pop(touching))
        areas.append(area)
    return areas


def _around(pixels: pygame.Rect, softness: float) -> pygame.Rect:
    """All that the spots of soft lights can cover, when their centres are within a rectangle."""
    half = math.ceil(softness * 1.1)
    return pygame.Rect(
        pixels.x - half, pixels.y - half, pixels.w + 2 * half + 1, pixels.h + 2 * half + 1
    )


def _spots(outline: Outline, centre: complex, softness: float) -> list[complex]:
    """The points that a soft light shines from."""
    spots = [spot * softness for spot in _SPOTS]
    box = _around(pygame.Rect(centre.real, centre.imag, 0, 0), softness)
    # A spot stops short of any wall, or the light would shine from inside it or from behind.
    for start, stop in outline.border.near(box):
        edge, gap = stop - start, start - centre
        for number, spot in enumerate(spots):
            if across := cross(spot, edge):
                along_spot, along_edge = cross(gap, edge) / across, cross(gap, spot) / across
                if 0 < along_spot <= 1.01 and 0 <= along_edge <= 1:
                    spots[number] *= 0.9 * along_spot
    return [centre + spot for spot in spots]


def _together(area: pygame.Rect, views: list[Visible]) -> Visible | Penumbra:
    """What a soft light reaches, from what each of its spots does. A buried light has none."""
    if not views:
        return Visible(area, np.array([area.w * area.h]))
    share = views[0].mask(area, np.uint8(63))
    for view in views[1:]:
        share += view.mask(area, np.uint8(64))
    return Penumbra(area, share)


_shared = Walls()


def line_of_sight(eye: Point, target: Point, walls: Iterable[Wall]) -> bool:
    """Whether light from `eye` would reach `target`, by the rules of a canvas's shadows.

    Args:
        eye: The (x, y) that looks.
        target: The (x, y) that is looked at. A wall's own near face can be seen.
        walls: Rects, polygons, maps and silhouettes, as in `Canvas.walls`.

    >>> wall = pygame.Rect(4, 0, 2, 9)
    >>> line_of_sight((0, 4), (9, 4), [wall]), line_of_sight((0, 4), (4, 4), [wall])
    (False, True)
    """
    start, end = checks.pixel("eye", eye), checks.pixel("target", target)
    return not _shared.update(walls) or _shared.clear(start, end)
