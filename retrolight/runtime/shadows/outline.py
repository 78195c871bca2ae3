"""From rectangles and polygons to the edges that stop light.

Light is stopped where it would leave a wall, not where it enters, so that the wall's own face is
lit. Inside a thick wall it is stopped a set depth in, and baffles keep it from running along
the inside.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pygame

from retrolight.runtime.shadows import baffles, inset, joints, rects
from retrolight.runtime.shadows.shapes import Polygon
from retrolight.runtime.shadows.visibility import Edges, Points, cross, uncrossed

# An eye sits slightly off its pixel's centre, so that no ray runs exactly through two corners.
_EPSILON = 1.37e-4 + 2.23e-4j
_CENTRE = 0.5 + 0.5j
_NUDGE = 3.1e-6 + 1.7e-6j  # keeps pixel centres off diagonal edges, where rounding would flicker
_SHORT = 0.25  # of the depth, so that a wall just twice that thick still has a core
_HANDY = 4  # pixels within which a light in a wall looks for a side first


@dataclass(eq=False)
class LocalWalls:
    """The rectangles and polygons in one part of the world."""

    rects: list[pygame.Rect]
    polygons: list[Polygon]

    def within(self, area: pygame.Rect) -> "LocalWalls":
        """The rectangles, cut to an area, and the polygons that touch it."""
        return LocalWalls(
            [area.clip(self.rects[number]) for number in area.collidelistall(self.rects)],
            [self.polygons[number] for number in area.collidelistall(self._polygon_boxes)],
        )

    def differences(self, other: "LocalWalls") -> list[pygame.Rect]:
        """The rectangle around each wall that only one of the two has."""
        return [pygame.Rect(key[:4]) for key in self._keys ^ other._keys]

    def cover(self, pixel: pygame.Rect, point: complex) -> bool:
        """Whether a point, which is in a given pixel, is in a wall."""
        if pixel.collidelist(self.rects) >= 0:
            return True
        around = pixel.collidelistall(self._polygon_boxes)
        return bool(around) and any(_encloses(_corners(self.polygons[n]), point) for n in around)

    @cached_property
    def _polygon_boxes(self) -> list[pygame.Rect]:
        spans = ((each.min(axis=0).tolist(), each.max(axis=0).tolist()) for each in self.polygons)
        return [
            pygame.Rect(math.floor(left), math.floor(top), right - left + 2, bottom - top + 2)
            for (left, top), (right, bottom) in spans
        ]

    @cached_property
    def _keys(self) -> set[tuple[Any, ...]]:
        """Something to tell each wall by, which starts with the rectangle around it."""
        polygons = zip(self._polygon_boxes, self.polygons, strict=True)
        keys = {(box.x, box.y, box.w, box.h) for box in self.rects}
        return keys | {(*box, polygon.tobytes()) for box, polygon in polygons}


@dataclass(eq=False)
class Outline:
    """Walls as edges. Rectangles that touch or overlap become one shape:

    >>> tiles = LocalWalls([pygame.Rect(0, 0, 8, 8), pygame.Rect(8, 0, 8, 8)], [])
    >>> Outline.of(tiles, depth=16).blockers.near(pygame.Rect(0, 0, 16, 8))
    [[0j, (16+0j)], [(16+8j), 8j], [8j, 0j], [(16+0j), (16+8j)]]
    """

    walls: LocalWalls
    depth: int
    """How far light goes into a wall."""
    border: Edges
    """Between the walls and the open."""
    blockers: Edges
    """`border`, and the edges of the walls' core, which is deeper than light goes."""
    corners: baffles.Baffles

    @classmethod
    def of(cls, walls: LocalWalls, depth: int) -> "Outline":
        """The outline of some walls, into which light goes `depth` pixels."""
        reach = depth - _SHORT
        border, core = rects.union(walls.rects, reach)
        blockers, buried = np.concatenate([border, core], axis=1), border[:, :0]
        if walls.polygons:
            rings = [_sides(_corners(polygon)) for polygon in walls.polygons]
            cores = [inset.core(ring, reach) for ring in rings]
            (border, *rings), buried, joint_core = joints.join([border, *rings], reach)
            slanted = np.concatenate([*rings, *cores, joint_core], axis=1)
            blockers = uncrossed(np.concatenate([border, core], axis=1), slanted)
            border = np.concatenate([border, *rings], axis=1)
            core = np.concatenate([core, *cores, joint_core], axis=1)
        edges = Edges(blockers)
        corners = baffles.find(border, core, reach, joined=bool(buried.size))
        return cls(
            walls, depth, Edges(border) if walls.polygons or core.size else edges, edges, corners
        )

    @cached_property
    def baffled(self) -> Edges:
        """`blockers` with the baffles, which is what stops a lamp or an eye."""
        if not len(self.corners.roots):
            return self.blockers
        return baffles.BaffledEdges(self.blockers, self.corners)

    def patched(self, walls: LocalWalls, area: pygame.Rect, influence: int) -> "Outline":
        """The outline of other walls, whose edges differ from these only in an area.

        `influence` is how far from a wall the edges can depend on it.
        """
        near = Outline.of(walls.within(area.inflate(2 * influence, 2 * influence)), self.depth)
        border = blockers = self.blockers.spliced(near.blockers, area)
        if self.border is not self.blockers or near.border is not near.blockers:
            border = self.border.spliced(near.border, area)
        return Outline(
            walls, self.depth, border, blockers, self.corners.spliced(near.corners, area)
        )

    def eye(self, x: int, y: int) -> complex | None:
        """Where a light on this pixel shines from, or `None` if it is buried.

        In a wall it moves out to the nearest side, as a torch hangs on the outside.
        """
        eye, pixel = complex(x, y) + _CENTRE + _EPSILON, pygame.Rect(x, y, 1, 1)
        if not self.walls.cover(pixel, eye):
            return eye
        way = self._way_out(eye, pixel, _HANDY + 2)
        if way is None or abs(way) > _HANDY:
            way = self._way_out(eye, pixel, 2 * self.depth)
        if way is None or abs(way) > 2 * self.depth:
            return None
        return eye + way + way / max(abs(way), 1e-9) / 2 + _EPSILON

    def _way_out(self, eye: complex, pixel: pygame.Rect, reach: int) -> complex | None:
        """The step to the nearest of the sides that are within reach."""
        best, least = None, math.inf
        for start, stop in self.border.near(pixel.inflate(2 * reach, 2 * reach)):
            span = stop - start
            way = start + min(max(((eye - start) / span).real, 0), 1) * span - eye
            # From the middle of a wall it comes out at the bottom, which a top-down game shows.
            cost = abs(way) - 1.5 * (span.real < -1.01 * abs(span.imag))
            if cost < least:
                best, least = way, cost
        return best

    def clear(self, source: tuple[int, int], target: tuple[int, int]) -> bool:
        """Whether light from one pixel reaches another."""
        eye = self.eye(*source)
        if eye is None:
            return False
        sight = complex(*target) + _CENTRE - eye
        box = pygame.Rect(target, (1, 1)).union(eye.real - 1, eye.imag - 1, 3, 3)
        for start, stop in self.baffled.around(eye, box):
            edge = stop - start
            across = cross(sight, edge)
            along_sight, along_edge = cross(start - eye, edge), cross(start - eye, sight)
            if 0 < along_sight <= across and 0 <= along_edge <= across:
                return False
        return True


def _corners(polygon: Polygon) -> Points:
    return np.asarray(polygon[:, 0] + polygon[:, 1] * 1j + _NUDGE, np.complex128)


def _sides(polygon: Points) -> Points:
    ends = np.stack([polygon, np.roll(polygon, -1)])
    clockwise = cross(ends[0], ends[1]).sum() >= 0
    return (ends if clockwise else ends[::-1])[:, ends[0] != ends[1]]


def _encloses(corners: Points, point: complex) -> bool:
    """Even-odd: count the sides that pass to the right of the point."""
    ring = corners.tolist()
    passing = (
        pair
        for pair in pairwise([*ring, ring[0]])
        if (pair[0].imag < point.imag) != (pair[1].imag < point.imag)
    )
    return sum(cross(a - point, b - point) * (b - a).imag > 0 for a, b in passing) % 2 == 1
