"""What is laid out to be painted: one frame, a tile with its neighbours, or the whole sheet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pygame

from retrolight.arrays import Ints
from retrolight.assets.picture import Picture
from retrolight.brushes.regions import Spot
from retrolight.editing.live_maps import gather
from retrolight.formats.art.base import Frame
from retrolight.normals.relief import bounds

LARGEST_TILE = 256
"""An opaque picture beyond this is a backdrop, and is shown once."""


def window(area: pygame.Rect) -> tuple[slice, slice]:
    """The index of a rectangle in a plane."""
    return slice(area.top, area.bottom), slice(area.left, area.right)


def places_of(frame: Frame, width: int) -> Ints:
    """The flat index of each pixel of a frame as it was drawn, in a picture of this width.

    >>> places_of(Frame(1, 1, 2, 1, trimmed=((0, 0), (1, 0))), 4)
    array([[-1,  5,  6]])
    """
    rows, columns = np.ogrid[frame.window]
    alone = Frame(0, 0, frame.width, frame.height, turned=frame.turned, trimmed=frame.trimmed)
    return np.asarray(alone.cut(rows * width + columns + 1) - 1, np.intp)


@dataclass(frozen=True, eq=False)
class Board:
    """For each pixel that is shown, its place in the picture.

    Everything is read and painted through `places`. So a stroke lands rightly on a frame that an
    atlas turned or trimmed, and one that leaves a tile comes in on its other side.
    """

    places: Ints
    """Flat indices into the picture's planes, or -1 where there is no pixel."""
    cells: tuple[pygame.Rect, ...]
    """The sprites on it. A selection or a mirror keeps to one."""
    frame: int | None = None
    """The number of the frame, or None for the whole sheet."""
    tiled: bool = False

    @classmethod
    def of(cls, picture: Picture, number: int | None) -> "Board":
        """One frame of a picture, or with None all of it."""
        height, width = picture.art.pixels.shape[:2]
        frame = Frame(0, 0, width, height) if number is None else picture.frames[number]
        places = places_of(frame, width)
        down, across = places.shape
        small = number is not None and max(down, across) <= LARGEST_TILE and not frame.trimmed
        if small and picture.art.pixels[frame.window][..., 3].all():
            corners = ((x * across, y * down) for y in range(3) for x in range(3))
            cells = tuple(pygame.Rect(corner, (across, down)) for corner in corners)
            return cls(np.tile(places, (3, 3)), cells, number, tiled=True)
        whole = number is None or (len(picture.frames) == 1 and len(picture.shapes) > 1)
        shapes = picture.shapes if whole else ()
        return cls(places, tuple(pygame.Rect(s.x, s.y, s.width, s.height) for s in shapes), number)

    @cached_property
    def rect(self) -> pygame.Rect:
        return pygame.Rect((0, 0), self.places.shape[::-1])

    def drawn(self, picture: Picture) -> pygame.Rect:
        """The bounds of its art. An empty board gives all of itself."""
        inside = gather(picture.art.pixels, self.places)[..., 3] > 0
        return pygame.Rect(*(side.item() for side in bounds(inside)))

    def cell_at(self, spot: Spot) -> pygame.Rect:
        """The sprite that a pixel belongs to, or else the whole board."""
        found = pygame.Rect(spot, (1, 1)).collidelist(self.cells)
        return self.rect if found < 0 else self.cells[found]
