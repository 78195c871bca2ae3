"""Where each cell of a grid lies in the picture, for each of Tiled's orientations."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from retrolight.arrays import Ints

ORIENTATIONS = ("orthogonal", "isometric", "staggered", "hexagonal", "oblique")
RENDER_ORDERS = ("right-down", "right-up", "left-down", "left-up")


@dataclass(frozen=True)
class Projection:
    """Every cell has a box of `tile_size`, and a tile stands on the bottom left of that box.

    The box of cell (0, 0) is at (0, 0), unless that cell is in a staggered row or column.

    >>> Projection((32, 16), "isometric").corner(0, 1)
    (-16, 8)
    """

    tile_size: tuple[int, int]
    orientation: str = "orthogonal"
    render_order: str = "right-down"
    stagger_axis: str = "y"
    stagger_even: bool = False
    """Whether the even rows or columns are the ones that are shifted."""
    side: int = 0
    """The length of a hexagon's sides that run along the staggered axis."""
    skew: tuple[int, int] = (0, 0)
    """On an oblique map: how far each row moves right, and each column down."""

    @property
    def is_staggered(self) -> bool:
        return self.orientation in ("staggered", "hexagonal")

    @property
    def step(self) -> tuple[int, int]:
        """How far apart the columns and the rows of a staggered map are."""
        width, height = (side // 2 * 2 for side in self.tile_size)
        if self.stagger_axis == "x":
            return max((width + self.side) // 2, 1), max(height, 1)
        return max(width, 1), max((height + self.side) // 2, 1)

    def corner(self, column: Any, row: Any) -> tuple[Any, Any]:
        """The top left of a cell's box. The arguments may be arrays."""
        width, height = self.tile_size
        if self.orientation == "isometric":
            # Shifts, because Debian's 32-bit NumPy gets signed division by a scalar wrong.
            return (column - row) * width >> 1, (column + row) * height >> 1
        if not self.is_staggered:
            return column * width + row * self.skew[0], row * height + column * self.skew[1]
        across, down = self.step
        if self.stagger_axis == "x":
            return column * across, row * down + (column + self.stagger_even) % 2 * (down // 2)
        return column * across + (row + self.stagger_even) % 2 * (across // 2), row * down

    def bounds(self, columns: int, rows: int) -> tuple[int, int, int, int]:
        """The x, y, width and height of a whole grid."""
        if not (columns and rows):
            return 0, 0, 0, 0
        across, down = (np.array([0, 1, n - 2, n - 1]).clip(0, n - 1) for n in (columns, rows))
        x, y = self.corner(*np.meshgrid(across.astype(np.int64), down.astype(np.int64)))
        width, height = self.tile_size
        return int(x.min()), int(y.min()), int(np.ptp(x)) + width, int(np.ptp(y)) + height

    def span(self, left: int, top: int, right: int, bottom: int) -> tuple[range, range]:
        """Columns and rows that hold every cell whose box touches an area, and maybe others."""
        width, height = self.tile_size
        if self.orientation == "orthogonal":
            columns = range(left // width, -(-right // width))
            return columns, range(top // height, -(-bottom // height))
        if self.is_staggered:
            axes = np.diag(self.step)
        else:
            axes = np.transpose([self.corner(2, 0), self.corner(0, 2)]) / 2
        corners = [[left - width, right] * 2, [top - height] * 2 + [bottom] * 2]
        cells = np.floor(np.linalg.pinv(axes) @ corners)
        columns, rows = (range(int(axis.min()) - 1, int(axis.max()) + 2) for axis in cells)
        return columns, rows

    def draw_order(self, columns: Ints, rows: Ints) -> Ints:
        """The order in which Tiled draws some cells."""
        if self.orientation in ("orthogonal", "oblique"):
            across, down = self.render_order.split("-")
            keys = columns if across == "right" else -columns, rows if down == "down" else -rows
            return np.lexsort(keys)
        return np.lexsort(self.corner(columns, rows))

    @property
    def outline(self) -> list[tuple[float, float]]:
        """The corners of a cell within its box."""
        width, height = self.tile_size
        if self.orientation in ("orthogonal", "oblique"):
            return [(0, 0), (width, 0), (width, height), (0, height)]
        turned = self.is_staggered and self.stagger_axis == "x"
        a, b = (height, width) if turned else (width, height)
        near, far = (b - self.side) / 2, (b + self.side) / 2
        corners = [(a / 2, 0), (a, near), (a, far), (a / 2, b), (0, far), (0, near)]
        return [point[::-1] if turned else point for point in dict.fromkeys(corners)]

    def cell_at(self, x: int, y: int) -> tuple[int, int]:
        """The column and row of the cell that holds a pixel.

        >>> Projection((32, 16), "isometric").cell_at(1, 14)
        (0, 1)
        """
        width, height = self.tile_size
        if self.orientation == "orthogonal":
            return x // width, y // height
        columns, rows = (axis.ravel() for axis in np.meshgrid(*self.span(x, y, x + 1, y + 1)))
        left, top = self.corner(columns, rows)
        # The cell is the one that the pixel is deepest inside, going by its nearest side.
        ring = np.array(self.outline) @ [1, 1j]
        sides = np.roll(ring, -1) - ring
        within = (x + 0.5 - left + 1j * (y + 0.5 - top))[:, None] - ring
        depth = (within * sides.conj()).imag / abs(sides) * np.sign((ring.conj() @ sides).imag)
        best = depth.min(axis=1).argmax()
        return int(columns[best]), int(rows[best])

    def from_tiled(self, point: complex) -> complex:
        """An object's position, as Tiled saves it, measured from the box of cell (0, 0)."""
        width, height = self.tile_size
        x, y = point.real, point.imag
        if self.orientation == "isometric":
            return complex((x - y) * width / height / 2 + width / 2, (x + y) / 2)
        return complex(x + y * self.skew[0] / height, y + x * self.skew[1] / width)
