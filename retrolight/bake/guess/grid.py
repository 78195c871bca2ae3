"""Guess how a picture divides into sprites: the grid of an uncut sheet, or a cart's 2x2 sprites."""

import numpy as np

from retrolight.arrays import Mask, Pixels, inside
from retrolight.formats.art.base import Art, Frame

_SMALLEST, _LARGEST_TILE = 8, 128  # pixels a side
_MOST_ACROSS = 128  # tiles; a finer grid than that is an accident in a picture of a whole level
# A tileset has this many pixels in opaque tiles. Fewer could be one object with straight sides.
_FLOOR = 24 * 16 * 16
# This share of its silhouette, beyond what chance would give, lies on the grid's lines.
_SQUARE = 0.35
# A smaller share is enough if colours change 1.5 times as often between tiles as within them.
_SEAMED, _SEAM = 0.14, 1.5
# The silhouette runs along at least this many lines of the grid, unless every tile is opaque.
_LINES = 4
# Where two poses touch, the shape is at most this share of its usual thickness.
_WAIST = 0.45
_ALIKE = 0.8  # the least overlap of the poses with their average


def find_cells(pixels: Pixels) -> tuple[Frame, ...]:
    """The cells of a tileset or a sheet of poses; none for a picture that is not clearly either.

    >>> ball = np.hypot(*np.indices((8, 8)) - 3.5) < 3.7
    >>> [cell.x for cell in find_cells(np.tile(ball[..., None] * np.uint8(255), (1, 3, 4)))]
    [0, 8, 16]
    """
    shape = inside(pixels)
    if shape.all() or not shape.any():  # an opaque picture is baked as one floor, which suits it
        return ()
    return _spaced(shape) or _tiles(pixels, shape) or _poses(shape)


def join_quarters(art: Art) -> tuple[Frame, ...]:
    """A cart's frames, with each 2x2 block of tiles that looks like one sprite joined up."""
    if not art.loose:
        return art.frames
    shape, loose, joined = inside(art.pixels), set(art.loose), []
    padded = np.pad(shape, 1)
    for tile in art.frames:
        x, y, side = tile.x, tile.y, tile.width
        if not padded[y + side, x + side]:
            continue
        four = {Frame(x + dx, y + dy, side, side) for dx in (0, side) for dy in (0, side)}
        if four <= loose and _is_figure(padded[y : y + 2 * side + 2, x : x + 2 * side + 2]):
            loose -= four
            joined.append(Frame(x, y, 2 * side, 2 * side))
    return (*joined, *(frame for frame in art.frames if frame in loose or frame not in art.loose))


def _is_figure(window: Mask) -> bool:
    """Whether a 2x2 block of tiles is one sprite: the tiles join each other, and not their
    surroundings. The window includes one pixel around the block."""
    half, within, beyond = len(window) // 2 - 1, 0, 0
    for rows in window[:, 1:-1], window.T[:, 1:-1]:
        joins = rows[1:] & rows[:-1]
        if joins[half].reshape(2, half).sum(axis=1).min() < 3:
            return False
        within, beyond = within + joins[half].sum(), beyond + joins[[0, -1]].sum()
    corners = window[1 : -1 : 2 * half - 1, 1 : -1 : 2 * half - 1]
    return bool(3 * beyond <= within and corners.sum() <= 2)


def _spaced(shape: Mask) -> tuple[Frame, ...]:
    """Squares of one size with empty lines between them."""
    (tops, heights), (lefts, widths) = _runs(shape), _runs(shape.T)
    side = widths[0]
    if min(len(tops), len(lefts)) < 3 or side < _SMALLEST or {*heights, *widths} != {side}:
        return ()
    return tuple(Frame(x, y, side, side) for y in tops for x in lefts)


def _tiles(pixels: Pixels, shape: Mask) -> tuple[Frame, ...]:
    """Squares that touch: the silhouette, and often the colours, break along their grid."""
    height, width = shape.shape
    smallest = max(_SMALLEST, min(height, width) // _MOST_ACROSS)
    sides = range(smallest, min(_LARGEST_TILE, height // 3, width // 3) + 1)
    box = shape.any(axis=0).sum() * shape.any(axis=1).sum()
    if not (sides and _FLOOR <= shape.sum() < 0.96 * box):
        return ()
    words = pixels.view(np.uint32)[..., 0]
    lines = np.hstack([_lines(words, shape), _lines(words.T, shape.T)])
    # Enlarged art changes only on some lines, so only those count toward the share by chance.
    place, edges, joins, breaks = lines[:, lines[1] + lines[3] > 0]

    def squareness(side: int) -> float:
        on = place % side == 0
        return float(edges[on].sum() / edges.sum() - on.mean())

    side = max(sides, key=squareness)
    on = place % side == 0
    seams = breaks[on].sum() * joins[~on].sum() > _SEAM * breaks[~on].sum() * joins[on].sum()
    floor = _cut(shape, side, side).all(axis=(1, 2)).sum() * side * side
    square = squareness(side) >= (_SEAMED if seams else _SQUARE)
    # The few straight sides of one object, such as a house, fit some grid by chance.
    square &= (edges[on] >= side / 2).sum() >= _LINES or (seams and not edges[~on].any())
    return _grid(shape, side, side) if square and floor >= _FLOOR else ()


def _poses(shape: Mask) -> tuple[Frame, ...]:
    """Three or more shapes that are much alike, and touch only where they are thin."""
    width, height = _period(shape.T), _period(shape)
    cells = _cut(shape, width, height)
    cells = cells[cells.any(axis=(1, 2))]
    usual = cells.mean(axis=0) >= 0.5
    alike = (cells & usual).sum() >= _ALIKE * (cells | usual).sum()
    return _grid(shape, width, height) if len(cells) >= 3 and alike else ()


def _runs(shape: Mask) -> tuple[list[int], list[int]]:
    """The start and length of each run of rows that are not empty."""
    ends = np.flatnonzero(np.diff(shape.any(axis=1), prepend=False, append=False))
    return ends[::2].tolist(), (ends[1::2] - ends[::2]).tolist()


def _lines(words: np.ndarray, shape: Mask) -> np.ndarray:
    """Four numbers for each line between two rows: its place, the length of silhouette along it,
    the pixels at which the shape crosses it, and those of them at which the colour changes."""
    joined = shape[1:] & shape[:-1]
    counts = shape[1:] != shape[:-1], joined, joined & (words[1:] != words[:-1])
    return np.array([np.arange(1, len(shape)), *(count.sum(axis=1) for count in counts)], float)


def _period(shape: Mask) -> int:
    """The smallest cell height at which the shape is thin along every line between cells."""
    joins = (shape[1:] & shape[:-1]).sum(axis=1)
    for side in range(_SMALLEST, len(shape) // 2 + 1):
        if len(shape) % side == 0 and joins[side - 1 :: side].mean() <= _WAIST * joins.mean():
            return side
    return len(shape)


def _cut(shape: Mask, width: int, height: int) -> Mask:
    """The whole cells, as (n, height, width)."""
    down, across = shape.shape[0] // height, shape.shape[1] // width
    rows = shape[: down * height, : across * width].reshape(down, height, across, width)
    return rows.swapaxes(1, 2).reshape(-1, height, width)


def _grid(shape: Mask, width: int, height: int) -> tuple[Frame, ...]:
    down, across = shape.shape
    return tuple(
        Frame(x, y, min(width, across - x), min(height, down - y))
        for y in range(0, down, height)
        for x in range(0, across, width)
    )
