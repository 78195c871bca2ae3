"""What the four sides of a tile show, and whether the picture runs on into another tile.

Tiles come as a stack, (n, h, w, 4). Sides are numbered clockwise from the top.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Ints, Mask, Pixels, Plane, brightness, inside
from retrolight.formats.tiled.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y

TOP, RIGHT, BOTTOM, LEFT = SIDES = range(4)
STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))
"""For each side, the columns and rows to the tile beyond it."""

_DEPTH = 4  # the lines of pixels, from a side inward, that are compared
_SAME = 10  # levels of red, green or blue by which colours may differ and still look alike


def opposite(side: int) -> int:
    return (side + 2) % 4


def flip_pixels(plane: NDArray[Any], flips: int) -> NDArray[Any]:
    """A picture under Tiled's flags: first x and y change places, then it is mirrored."""
    plane = plane.swapaxes(0, 1) if flips & FLIP_DIAGONAL else plane
    return plane[:: -1 if flips & FLIP_Y else 1, :: -1 if flips & FLIP_X else 1]


def inward(planes: NDArray[Any], side: int) -> NDArray[Any]:
    """A stack, turned so that line 0 is one side and the lines after it go inward."""
    lines = planes.swapaxes(1, 2) if side in (LEFT, RIGHT) else planes
    return lines[:, ::-1] if side in (RIGHT, BOTTOM) else lines


def is_level(tile: Pixels, side: int, other: Pixels) -> bool:
    """Whether a tile covers most of one side, in the colours that an opaque tile has beyond it.

    >>> sand = np.full((4, 4, 4), 200, np.uint8)
    >>> is_level(sand, RIGHT, sand), is_level(sand, RIGHT, sand // 2)
    (True, False)
    """
    near, far = inward(tile[None], side)[0, 0], inward(other[None], opposite(side))[0, 0]
    solid = inside(near)
    if 2 * solid.sum() <= len(solid):
        return False
    step = abs(near[solid, :3].mean(axis=0) - far[solid, :3].mean(axis=0)).max()
    return bool(step <= (2 * _SAME if solid.all() else _SAME))


def likeness(tile: Pixels, other: Pixels) -> float:
    """The share of a tile's pixels that can hardly be told from those of another.

    >>> sand = np.full((4, 4, 4), 200, np.uint8)
    >>> likeness(sand, sand + 3), likeness(sand, sand + 30)
    (1.0, 0.0)
    """
    return float((abs(tile.astype(np.int16) - other).max(axis=-1) <= _SAME).mean())


def _broad(lines: Mask) -> Mask:
    """The pixels of line 0 that lie in a square of `_DEPTH` a side which is all true.

    >>> _broad(np.tri(7, dtype=bool)[None, ::-1]).astype(int)
    array([[1, 1, 1, 1, 0, 0, 0]])
    """
    deep = np.asarray(lines[:, :_DEPTH].all(axis=1))
    starts = deep.shape[1] - _DEPTH + 1
    broad = np.zeros_like(deep)
    if starts > 0:
        spans = [np.s_[:, first : first + starts] for first in range(_DEPTH)]
        squares = np.stack([deep[span] for span in spans]).all(axis=0)
        for span in spans:
            broad[span] |= squares
    return broad


class Borders:
    """The sides of a stack of tiles."""

    def __init__(self, tiles: Pixels) -> None:
        self.tiles, self.inside = tiles, inside(tiles)
        self.opaque: Mask = np.asarray(self.inside.all(axis=(1, 2)))
        light = np.where(self.inside, brightness(tiles), 2)
        darkest = light.min(axis=(1, 2), keepdims=True)
        lighter = ((light > darkest + 0.05) & self.inside).sum(axis=(1, 2), keepdims=True)
        drawn = self.inside.sum(axis=(1, 2), keepdims=True)
        outline = (light < np.minimum(darkest + 0.02, 0.35)) & (3 * lighter > drawn)
        self._outline = outline
        self.solid = [inward(self.inside, side)[:, 0] for side in SIDES]
        """For each side, (n, length): its pixels that are not transparent."""
        self.filled = [_broad(inward(outline, side)) for side in SIDES]
        """Likewise, the pixels where the tile's darkest colour is too broad to be an outline, as
        it is inside a platform."""
        self.open = [
            self.solid[side] & ~inward(outline, side)[:, 0] | self.filled[side] for side in SIDES
        ]
        """Likewise, the solid pixels that are not outline. Outline is the tile's darkest colour,
        wherever that is not `filled`."""

    def is_edged(self, side: int) -> Mask:
        """For each tile, whether a side is darker than the art just inside it, as an outline in
        shades of the art's own colours is."""
        lines = inward(self.tiles, side)
        inner = lines[:, max(lines.shape[1] // 16, 1)]
        darker = self.solid[side] & (brightness(lines[:, 0]) < brightness(inner) - 0.05)
        return np.asarray(darker.sum(axis=1) > 0.7 * self.solid[side].sum(axis=1))

    def patches(self) -> Ints:
        """For each tile, about how many patches its outline's colour divides it into.

        Each patch is counted by its peaks: the pixels with none of the patch above or to the left.
        """
        patch = np.pad(self.inside & ~self._outline, ((0, 0), (1, 0), (1, 1)))
        above = patch[:, :-1, :-2] | patch[:, :-1, 1:-1] | patch[:, :-1, 2:]
        return np.asarray((patch[:, 1:, 1:-1] & ~above & ~patch[:, 1:, :-2]).sum(axis=(1, 2)))

    def touches(self, side: int, other: "Borders") -> bool:
        """For two stacks of one tile: whether they are one shape, if a map puts them side by side.

        They are not if one outline meets another, or if a narrow thing stands on a wide one.
        """
        (a, a_open), (b, b_open) = self._bits[side], other._bits[opposite(side)]
        less, more = sorted(bits.bit_count() / self.solid[side].shape[1] for bits in (a, b))
        return bool(a & b & (a_open | b_open)) and not (more > 0.9 and less < 0.5)

    @cached_property
    def _bits(self) -> list[list[int]]:
        """`solid` and `open` of each side as whole numbers, which are quicker than small arrays."""
        pairs = zip(self.solid, self.open, strict=True)
        return [[int.from_bytes(mask.tobytes()) for mask in pair] for pair in pairs]

    def continuation(self, tiles: Ints, side: int, others: Ints) -> Plane:
        """For each pair of tiles, the share of a side across which the picture plainly runs on.

        With no map this must be told from the art: the silhouettes line up, they do not narrow to
        a waist as two sprites that touch do, and the colours change no more than within the tiles.
        """
        facing = opposite(side)
        a, b = (inward(self.inside, s)[:, :_DEPTH][n] for s, n in ((side, tiles), (facing, others)))
        contact = a[:, 0] & b[:, 0]
        width, either = contact.sum(axis=1), (a[:, 0] | b[:, 0]).sum(axis=1)
        lined_up = either - width <= np.maximum(0.3 * either, np.minimum(4, 2 * width))
        waist = (a[:, -1].sum(axis=1) > width + 2) & (b[:, -1].sum(axis=1) > width + 2)
        outlined = ~(contact & (self.open[side][tiles] | self.open[facing][others])).any(axis=1)

        near, far = (
            inward(self.tiles, s)[:, :_DEPTH][n][..., :3].astype(np.float32)
            for s, n in ((side, tiles), (facing, others))
        )
        weight = (contact / np.maximum(width, 1)[:, None]).astype(np.float32)
        step = (abs(near[:, 0] - far[:, 0]).max(axis=-1) * weight).sum(axis=1)
        usual, largest = np.maximum(*(self._roughness[side % 2][:, n] for n in (tiles, others)))
        # Sand that meets water differs on average too, which a line of mortar hardly does.
        apart = (near - far) * (a & b)[..., None]
        drift = abs((apart.mean(axis=1) * weight[..., None]).sum(axis=1)).max(axis=-1)
        line = (step <= 1.25 * largest + _SAME) & (drift <= 0.6 * step + _SAME)
        alike = (step <= 1.5 * usual + _SAME) | line
        share = width / contact.shape[1] * (lined_up & ~waist & ~outlined & alike)
        return np.asarray(share, np.float32)

    def clashes(self, tiles: Ints, side: int, others: Ints) -> Mask:
        """For each pair, whether the second tile would draw an edge on a plain part of the first.

        That is so where two colours would meet that never meet like that within the tile. Brick
        meets mortar all over a wall, but the grass at one side of a shore never meets its water.
        """
        words = np.where(self.inside, np.ascontiguousarray(self.tiles).view("<u4")[..., 0], 0)
        own, beyond = inward(words, side), inward(words, opposite(side))[others, 0]
        near = own[tiles, : _DEPTH - 1]
        suspect = (near == near[:, :1]).all(axis=1) & (near[:, 0] != beyond)
        found = np.zeros(len(tiles), bool)
        for place in np.flatnonzero(suspect.any(axis=1)).tolist():
            lines = np.vstack([beyond[place], own[tiles[place]]]).astype(np.uint64)
            pairs = lines[:-1] << np.uint64(32) | lines[1:]  # of a pixel and the next one inward
            within = pairs[1:][lines[1:-1] != lines[2:]]
            found[place] = not set(pairs[0, suspect[place]].tolist()) <= set(within.tolist())
        return found

    @cached_property
    def _roughness(self) -> list[Plane]:
        """Down each tile and across it: the usual and the largest step in colour between lines."""
        found = []
        for side in TOP, LEFT:
            lines, shown = inward(self.tiles, side).astype(np.int16), inward(self.inside, side)
            both = shown[:, 1:] & shown[:, :-1]
            red, green, blue, _ = np.moveaxis(abs(lines[:, 1:] - lines[:, :-1]), -1, 0)
            steps = (np.maximum(np.maximum(red, green), blue) * both).sum(axis=2)
            means = steps / np.maximum(both.sum(axis=2), 1)
            found.append(np.stack([np.median(means, axis=1), means.max(axis=1)]))
        return found
