"""Find the figures in a grid of tiles: the small, closed shapes that are baked as one sprite."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Ints, Pixels, inside
from retrolight.bake.tiles.borders import (
    BOTTOM,
    RIGHT,
    SIDES,
    STEPS,
    Borders,
    flip_pixels,
    inward,
    is_level,
    likeness,
)
from retrolight.bake.tiles.pieces import MAX_FIGURE, Cell, assemble
from retrolight.formats.art.base import Frame

Figure: TypeAlias = tuple[tuple[int, int, int], ...]
"""The column, row and code of each of its cells, counted from its top left and in order."""

EMPTY, OUTSIDE = -1, -2
"""In place of a code: no tile, and beyond the map."""

_REPEATS = 6  # a shape that uses its tiles again this often is terrain
# A slab has at least this many cells, this share of them opaque, and this share in one colour.
_SLAB_CELLS, _SLAB_FILL, _SLAB_PLAIN = 3, 0.92, 0.4
_WINDOW = 512  # cells across the part of a map that is searched at a time


def encode(numbers: NDArray[np.int32], flips: NDArray[np.uint8]) -> NDArray[np.int32]:
    """A code for each cell: 16 times its tile's number, plus its flips."""
    return np.where(numbers < 0, np.int32(EMPTY), numbers * np.int32(16) + flips)


class FigureFinder:
    """Tells figures from terrain, among tiles of one size.

    `pixels_of` gives a tile by its number, or `None` if the tile takes no part.
    """

    def __init__(self, pixels_of: Callable[[int], Pixels | None], size: tuple[int, int]) -> None:
        self._pixels_of, self._size = pixels_of, size
        self._borders: dict[int, Borders | None] = {}
        self._opaque: dict[int, bool] = {}
        self._broad: dict[int, list[int]] = {}
        self._joined: dict[tuple[int, int, int], bool] = {}
        self._continues: dict[tuple[int, int, int], bool] = {}
        self._likeness: dict[tuple[int, int], float] = {}
        self._slabs: dict[tuple[int, ...], bool] = {}

    def pixels(self, code: int) -> Pixels | None:
        """A tile as it is drawn, if it takes part and has a cell's size."""
        own = self._pixels_of(code >> 4) if code >= 0 else None
        pixels = None if own is None else flip_pixels(own, code & 15)
        return pixels if pixels is not None and pixels.shape[1::-1] == self._size else None

    def borders(self, code: int) -> Borders | None:
        if code not in self._borders:
            pixels = self.pixels(code)
            self._borders[code] = None if pixels is None else Borders(pixels[None])
        return self._borders[code]

    def is_opaque(self, code: int) -> bool:
        if code not in self._opaque:
            pixels = self.pixels(code)
            self._opaque[code] = pixels is not None and bool(pixels[..., 3].min() > 127)
        return self._opaque[code]

    def broad_sides(self, code: int) -> list[int]:
        """The sides that a tile covers most of. Only there can it run on into another layer."""
        if code not in self._broad:
            own = self.pixels(code)
            self._broad[code] = [
                side
                for side in SIDES
                if own is not None and inside(inward(own[None], side)[0, 0]).mean() > 0.5
            ]
        return self._broad[code]

    def joined(self, code: int, side: int, other: int) -> bool:
        """Whether a tile and the one beyond one of its sides belong to one shape."""
        key = code, side, other
        if key not in self._joined:
            if self.is_opaque(code) and self.is_opaque(other):
                return True
            own, beyond = self.borders(code), self.borders(other)
            self._joined[key] = bool(own and beyond and own.touches(side, beyond))
        return self._joined[key]

    def continues(self, code: int, side: int, other: int) -> bool:
        """Whether the picture of a tile runs on into an opaque one, with no step in colour."""
        key = code, side, other
        if key not in self._continues:
            own, beyond = self.pixels(code), self.pixels(other)
            self._continues[key] = (
                own is not None and beyond is not None and is_level(own, side, beyond)
            )
        return self._continues[key]

    def likeness(self, code: int, other: int) -> float:
        """The share of a tile that looks like another tile."""
        if (code, other) not in self._likeness:
            own, its = self.pixels(code), self.pixels(other)
            self._likeness[code, other] = 0 if own is None or its is None else likeness(own, its)
        return self._likeness[code, other]

    def trace(
        self, code_at: Callable[[int, int], int], start: Cell, terrain: set[Cell]
    ) -> dict[Cell, int] | None:
        """The cells and codes of the figure at a cell, or `None` if that cell is terrain.

        `terrain` holds cells that are known to be terrain, and gains those that turn out to be.
        """
        cells, queue = {start: code_at(*start)}, [start]
        columns, rows, codes = {start[0]}, {start[1]}, {cells[start]}
        width, height = self._size
        for column, row in queue:  # which grows as it is read
            code = cells[column, row]
            for side, (dx, dy) in enumerate(STEPS):
                if (cell := (column + dx, row + dy)) in cells:
                    continue
                other = code_at(*cell)
                if other == OUTSIDE:
                    endless = bool((own := self.borders(code)) and own.solid[side].all())
                elif other == EMPTY or not self.joined(code, side, other):
                    continue
                else:
                    cells[cell] = other
                    queue.append(cell)
                    columns.add(cell[0])
                    rows.add(cell[1])
                    codes.add(other)
                    endless = (
                        cell in terrain
                        or len(cells) - len(codes) >= _REPEATS
                        or max(len(columns) * width, len(rows) * height) > MAX_FIGURE
                    )
                if endless:
                    terrain.update(cells)
                    return None
        if all(map(self.is_opaque, codes)) or self._is_slab(tuple(sorted(cells.values()))):
            terrain.update(cells)  # it has no shape to read
            return None
        return cells

    def _is_slab(self, codes: tuple[int, ...]) -> bool:
        """Whether some tiles nearly fill their cells, largely with one colour, as a short platform
        does. As a figure it would swell like a cushion, unlike the long platform beside it."""
        if len(codes) < _SLAB_CELLS:
            return False
        if codes not in self._slabs:
            pixels = np.stack([own for own in map(self.pixels, codes) if own is not None])
            colors = np.ascontiguousarray(pixels[inside(pixels)]).view(np.uint32)
            self._slabs[codes] = bool(
                colors.size >= _SLAB_FILL * pixels[..., 0].size
                and np.unique(colors, return_counts=True)[1].max() >= _SLAB_PLAIN * colors.size
            )
        return self._slabs[codes]

    def is_closed(self, figure: Figure) -> bool:
        """Whether it is one tile that runs out of none of its sides, and so needs no new bake."""
        own = self.borders(figure[0][2])
        return (
            len(figure) == 1 and own is not None and max(own.open[s].mean() for s in SIDES) < 0.25
        )

    def picture(self, figure: Figure) -> tuple[Pixels, dict[Cell, Frame]]:
        """A figure as one picture, and where each of its cells is in that."""
        tiles = {(column, row): self.pixels(code) for column, row, code in figure}
        return assemble({cell: pixels for cell, pixels in tiles.items() if pixels is not None})

    def census(self, numbers: NDArray[np.int32], flips: NDArray[np.uint8]) -> Counter[Figure]:
        """Each figure of a whole grid, and about how often it occurs. This needs SciPy.

        Only one of each kind is traced, so the time in Python follows the number of kinds.
        """
        found: Counter[Figure] = Counter()
        rows, columns = numbers.shape
        overlap = MAX_FIGURE // min(self._size) + 1

        def code_at(column: int, row: int) -> int:
            if not (0 <= column < columns and 0 <= row < rows):
                return OUTSIDE
            number = numbers.item(row, column)
            return EMPTY if number < 0 else number * 16 + flips.item(row, column)

        for top, left in product(range(0, rows, _WINDOW), range(0, columns, _WINDOW)):
            part = np.s_[top : top + _WINDOW + overlap, left : left + _WINDOW + overlap]
            for (column, row), count in self._samples(encode(numbers[part], flips[part])):
                if cells := self.trace(code_at, (left + column, top + row), set()):
                    found[normalised(cells)[0]] += count
        return found

    def _samples(self, codes: NDArray[np.int32]) -> Iterator[tuple[Cell, int]]:
        """A cell of each kind of connected shape, and how many of that kind there are."""
        kinds, kind = np.unique(codes, return_inverse=True)
        kind, listed = kind.reshape(codes.shape), kinds.tolist()
        present = np.array([self.pixels(code) is not None for code in listed])
        if all(self.is_opaque(code) for code in kinds[present].tolist()):
            return
        from scipy import ndimage

        # A grid of twice the size, with a pixel between two cells wherever they are joined.
        links = np.zeros((2 * codes.shape[0] - 1, 2 * codes.shape[1] - 1), bool)
        links[::2, ::2] = present[kind]
        links[::2, 1::2] = self._links(listed, kind[:, :-1], RIGHT, kind[:, 1:])
        links[1::2, ::2] = self._links(listed, kind[:-1], BOTTOM, kind[1:])
        labels = ndimage.label(links)[0][::2, ::2]
        row, column = np.nonzero(labels)
        _, first, shape = np.unique(labels[row, column], return_index=True, return_inverse=True)
        # Shapes of one kind have the same sum of a scrambled number for each of their cells.
        place = (row - row[first][shape]).astype(np.int64) * 4099 + column - column[first][shape]
        scrambled = np.sin(place * 12.9898 + kind[row, column] * 7823.3 + 1).round(9)
        sums = np.bincount(shape, scrambled).round(7)
        _, samples, counts = np.unique(sums, return_index=True, return_counts=True)
        for cell, count in zip(first[samples].tolist(), counts.tolist(), strict=True):
            yield (int(column[cell]), int(row[cell])), count

    def _links(self, codes: list[int], first: Ints, side: int, second: Ints) -> NDArray[np.bool_]:
        pairs, pair = np.unique(first.astype(np.int64) * len(codes) + second, return_inverse=True)
        split = (divmod(each, len(codes)) for each in pairs.tolist())
        joined = np.array([self.joined(codes[a], side, codes[b]) for a, b in split], bool)
        return joined[pair].reshape(first.shape)


def normalised(cells: Mapping[Cell, int]) -> tuple[Figure, Cell]:
    """Some cells as a figure, and the column and row of its top left."""
    left, top = map(min, zip(*cells, strict=True))
    figure = sorted((column - left, row - top, code) for (column, row), code in cells.items())
    return tuple(figure), (left, top)
