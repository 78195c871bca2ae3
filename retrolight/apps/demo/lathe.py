"""Pots, barrels and columns: a profile turned about an upright axis, which gives exact normals."""

import math
from collections.abc import Sequence

import numpy as np

from retrolight.apps.demo.inks import CLEAR, OUTLINE, Codes, Drawing
from retrolight.arrays import Floats, dilate
from retrolight.render3d import Camera, rasterise, shapes

Profile = Sequence[tuple[float, float, str]]
"""From the foot, up the outside and over the lip: a radius, a height, and the codes from there to
the next point. Several codes make a pattern that repeats around; a slash starts its next row."""

_TILT = 22  # degrees
_SIDES = 72
_SWELL = 0.28  # pixels of radius, so that a side never runs exactly through the pixels' centres
_CREASE = 8  # degrees: smooth around the axis, and sharp at each corner of the profile


def turned(profile: Profile, repeats: int = 8) -> Drawing:
    """The solid, seen from a little above, with an outline."""
    points = np.array([point[:2] for point in profile])
    widest, tallest = points[:, 0].max(), np.abs(points[:, 1]).max()
    reach = math.ceil(widest + tallest) + 2
    camera = Camera((2 * reach, 2 * reach), 1, (reach, reach), pitch=_TILT)
    swollen = points + np.outer(points[:, 0] > 0, (_SWELL, 0))
    layers = rasterise(shapes.lathe(swollen, sides=_SIDES, crease=_CREASE), camera, thin=False)
    solid = layers.coverage
    row, column = np.nonzero(solid)
    seen = np.column_stack([column + 0.5 - reach, reach - row - 0.5, layers.depth[solid]])
    codes = np.where(dilate(solid), OUTLINE, CLEAR)
    codes[solid] = _codes(profile, repeats, seen @ camera.rotation)
    window = np.s_[row.min() - 1 : row.max() + 2, column.min() - 1 : column.max() + 2]
    height = np.full(codes[window].shape, 0.7 * widest, np.float32)
    return Drawing(codes[window], layers.normals[window], height)


def _codes(profile: Profile, repeats: int, surface: Floats) -> Codes:
    """The code at each (x, y, z) of the surface, from the nearest stretch of the profile."""
    x, y, z = surface.T
    # In the plane of the profile, as complex numbers: radius + height * i.
    corners = np.array([complex(radius, height) for radius, height, _ in profile])
    offsets, steps = (np.hypot(x, z) - _SWELL + 1j * y)[:, None] - corners[:-1], np.diff(corners)
    along = (offsets / steps).real.clip(0, 0.999)
    nearest = np.abs(offsets - along * steps).argmin(axis=1)
    around = np.arctan2(x, z) / math.tau % 1
    codes = np.full(len(surface), CLEAR)
    for number, (*_, pattern) in enumerate(profile[:-1]):
        rows = np.array([list(row) for row in reversed(pattern.split("/"))])
        own = nearest == number
        columns = (around[own] * repeats * rows.shape[1] + 0.5).astype(int) % rows.shape[1]
        codes[own] = rows[(along[own, number] * len(rows)).astype(int), columns]
    return codes


# fmt: off
PROFILES: dict[str, Profile] = {
    "pot": [
        (6, 0, "c"), (8.5, 2, "c"), (11, 6, "c"), (12, 8.5, "k"), (12, 9.6, "w"),
        (11.9, 10.7, "kw"), (11.7, 12.8, "w"), (11.4, 13.8, "k"), (10.8, 14.9, "c"),
        (9.5, 16.5, "c"), (6, 19, "v"), (5.5, 21, "c"), (7.5, 22, "c"), (7.5, 23.5, "k"),
        (5.5, 24, "#"), (0, 18, "#"),
    ],
    "jar": [
        (4, 0, "c"), (6.2, 2, "c"), (7, 4.4, "k"), (7, 5.5, "c"), (6, 7.5, "c"), (3.5, 9, "v"),
        (3.5, 9.8, "c"), (4.8, 10.2, "k"), (4.6, 11.2, "k"), (3.2, 11.2, "#"), (0, 9, "#"),
    ],
    "vase": [
        (6, 0, "y"), (6, 1.5, "b"), (4.5, 3, "b"), (7, 8, "b"), (9.5, 14, "W"), (9.8, 15, "b"),
        (10.3, 17, "bWbb/WbWb/bWbb"), (10.3, 21, "b"), (9.8, 22.5, "W"), (9.3, 23.5, "b"),
        (7, 26.5, "b"), (3.8, 28.5, "y"), (3.5, 30, "b"), (3.8, 33, "b"), (6, 36, "y"),
        (6, 37, "y"), (4.3, 37, "#"), (0, 33, "#"),
    ],
    "amphora": [
        (14, 0, "c"), (14, 2, "k"), (12, 4, "c"), (8, 7, "w"), (7, 9, "k"), (9, 10.5, "k"),
        (8.5, 12, "c"), (15, 17, "c"), (20, 23, "c"), (23.5, 30, "k"), (24.8, 31.2, "k"),
        (24.3, 32.5, "v"), (25, 35, "vvvkvv/vvkkkv/vkkvkk/vvkkkv/vvvkvv"), (25.5, 42, "v"),
        (25, 44.5, "k"), (25.8, 45.8, "k"), (24.3, 47, "c"), (22, 52, "c"), (17, 56, "c"),
        (11, 58.5, "w"), (9.5, 60, "k"), (10.5, 61.3, "k"), (9, 62.5, "c"), (8.5, 67, "c"),
        (10.5, 71, "c"), (15, 74, "k"), (15.5, 76, "k"), (14, 77, "k"), (12.5, 76.5, "w"),
        (8, 72, "v"), (6.5, 68, "#"), (0, 60, "#"),
    ],
    "urn": [
        (5, 0, "h"), (8, 3, "g"), (9.5, 7, "k"), (9.5, 8.2, "g"), (8.5, 11, "g"), (6, 13, "y"),
        (6.8, 13.5, "y"), (6.5, 14.8, "g"), (4, 16.5, "g"), (1.2, 17.5, "y"),
        (2.2, 19.5, "y"), (0, 21, "y"),
    ],
    "barrel": [
        (8.5, 0, "wwwv"), (9.3, 3, "m"), (9.8, 5, "wwwv"), (10.5, 9, "wwwv"), (10.5, 13, "wwwv"),
        (9.8, 17, "m"), (9.3, 19, "wwwv"), (8.6, 22, "o"), (7.2, 22, "v"), (7, 20.5, "w"),
        (0, 20.5, "w"),
    ],
    "column": [
        (10, 0, "s"), (10, 4, "S"), (8, 5, "n"), (7.5, 6, "S"), (8.3, 7.5, "S"), (7, 9, "n"),
        (6.5, 10, "SSs"), (6.5, 50, "n"), (7, 51, "S"), (8.3, 52.5, "S"), (7.5, 54, "n"),
        (8, 55, "s"), (10, 58, "S"), (10, 70, "S"), (0, 70, "S"),
    ],
}
# fmt: on
