"""Brushes put to work on a document: strokes, filled selections, mirrors and other frames."""

from collections.abc import Iterator

import numpy as np
import pygame

from retrolight.arrays import Ints, Mask
from retrolight.brushes import regions
from retrolight.brushes.brush import Brush, Ground, dab
from retrolight.brushes.regions import Spot
from retrolight.brushes.repeat import counterparts, mirror_sum
from retrolight.editing.board import Board, places_of, window
from retrolight.editing.document import Document
from retrolight.editing.layer import words
from retrolight.editing.live_maps import gather
from retrolight.formats.maps import normal_map

# How a covered pixel is mirrored, as the signs of x, y and z. Where two meet, the later row wins.
_SIGNS = np.array([(1, 1, 1), (-1, -1, 1), (1, -1, 1), (-1, 1, 1), (1, 1, 1)], np.float32)
_COPIES = {"": (4,), "x": (4, 3), "y": (4, 2), "xy": (4, 3, 2, 1)}


def mirror_sums(document: Document, board: Board, cell: pygame.Rect) -> Spot:
    """Twice the x and the y about which one sprite of a board is mirrored."""
    inside = gather(document.maps.pixels, board.places[window(cell)])[..., 3] > 0
    return mirror_sum(inside) + 2 * cell.x, mirror_sum(inside.T) + 2 * cell.y


class Stroke:
    """One use of a brush, from the press of the button to `end`. It is one step of undo.

    Args:
        document: What is painted.
        board: The part of it that is shown. Spots and masks are in its pixels.
        brush: The brush.
        start: Where it begins. The sprite there gives the axes of the mirror.
        mirror: "x" to repeat it from left to right, "y" from top to bottom, "xy" or "".
        selection: The only pixels that it may cover, if there is a limit.
    """

    def __init__(
        self,
        document: Document,
        board: Board,
        brush: Brush,
        start: Spot,
        mirror: str = "",
        selection: Mask | None = None,
    ) -> None:
        self._document, self._board, self._brush = document, board, brush
        self._last, self._selection, self._copies = start, selection, _COPIES[mirror]
        self._sums = mirror_sums(document, board, board.cell_at(start)) if mirror else (0, 0)
        # Only the brushes that reach around them look at the normals, as they were at the start.
        self._before = document.maps.normals.copy() if brush.reach else document.maps.normals
        self._covered = np.zeros(board.places.shape, np.uint8)
        """For each pixel, its row of `_SIGNS`, or 0 if the brush has not been there."""
        self._touched: list[Ints] = [np.zeros(0, np.intp)]
        document.history.end_step()
        document.painting = True

    def to(self, spot: Spot) -> None:
        """Move the brush in a straight line."""
        size, (start, self._last) = self._brush.size, (self._last, spot)
        area = pygame.Rect(start, (1, 1)).union((spot, (1, 1))).inflate(size + 2, size + 2)
        if area := area.clip(self._board.rect):
            ends = [(x - area.x, y - area.y) for x, y in (start, spot)]
            covered = regions.line((area.h, area.w), ends[0], ends[1], size)
            if self._selection is not None:
                covered &= self._selection[window(area)]
            for changed in list(self._cover(area, covered)):
                self._apply(changed)

    def fill(self, region: Mask) -> None:
        """Cover a whole region at once."""
        if areas := list(self._cover(self._board.rect, region)):
            self._apply(areas[0].unionall(areas[1:]))

    def end(self, to_other_frames: bool = False) -> int:
        """Lift the brush. Returns how many other frames it was carried to."""
        touched = np.concatenate(self._touched)
        frames = carry_to_frames(self._document, touched) if to_other_frames else 0
        self._document.painting = False
        self._document.history.end_step()
        return frames

    def _cover(self, area: pygame.Rect, covered: Mask) -> Iterator[pygame.Rect]:
        """Mark pixels and their mirror images, and yield the bounds of each of those."""
        rows, columns = np.nonzero(covered)
        for copy in self._copies:
            x, y = (
                along if sign > 0 else total - along
                for along, sign, total in zip(
                    (columns + area.x, rows + area.y), _SIGNS[copy, :2], self._sums, strict=True
                )
            )
            if (
                on := (x >= 0) & (y >= 0) & (x < self._board.rect.w) & (y < self._board.rect.h)
            ).any():
                x, y = x[on], y[on]
                self._covered[y, x] = np.maximum(self._covered[y, x], copy)
                yield pygame.Rect(
                    int(x.min()), int(y.min()), int(np.ptp(x)) + 1, int(np.ptp(y)) + 1
                )

    def _apply(self, changed: pygame.Rect) -> None:
        # The pixels within reach of the change are redone, which takes those within reach of them.
        reach, board = self._brush.reach, self._board
        redone = changed.inflate(2 * reach, 2 * reach).clip(board.rect)
        area = redone.inflate(2 * reach, 2 * reach).clip(board.rect)
        places, copies = board.places[window(area)], self._covered[window(area)]
        inside = gather(self._document.maps.pixels, places)[..., 3] > 0
        before = normal_map.decode(gather(self._before, places))
        made = dab(self._brush, Ground(before, inside, copies > 0, _SIGNS.take(copies, axis=0)))
        where, inner = np.zeros_like(inside), window(redone.move(-area.x, -area.y))
        where[inner] = made.where[inner]
        if self._selection is not None:
            where &= self._selection[window(area)] | (copies > 0)
        self._touched.append(places[where])
        self._document.paint(made.kind, places[where], made.colors[where])


def carry_to_frames(document: Document, places: Ints) -> int:
    """Give the other frames the strokes at these places, or their lack, wherever the art matches.

    Returns how many frames had a match.
    """
    picture, planes = document.picture, document.strokes.planes
    art, width = picture.art.pixels, picture.art.pixels.shape[1]
    chosen = np.zeros(art.shape[:2], bool)
    chosen.ravel()[places] = True
    frames = picture.frames if len(picture.frames) > 1 else picture.shapes
    painted = [frame for frame in frames if chosen[frame.window].any()]
    others = [places_of(frame, width) for frame in frames if not chosen[frame.window].any()]
    sources, targets = [], []
    for own in (places_of(frame, width) for frame in painted):
        drawn, where = gather(art, own), gather(chosen, own)
        colors = np.unique(words(drawn[where]))
        known: dict[bytes, tuple[Ints, Ints]] = {}
        for other in others:
            there = gather(art, other)
            if (key := there.tobytes() + bytes(str(other.shape), "ascii")) not in known:
                alike = np.isin(colors, words(there)).any()
                known[key] = counterparts(drawn, where & alike, there)
            if len(known[key][0]):
                sources.append(own.ravel()[known[key][0]])
                targets.append(other.ravel()[known[key][1]])
    if sources:
        start, end = np.concatenate(sources), np.concatenate(targets)
        document.write({kind: (end, words(plane)[start]) for kind, plane in planes.items()})
    return len(sources)
