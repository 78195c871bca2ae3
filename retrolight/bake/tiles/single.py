"""One map for each tile of a map, for consoles and engines that can hold no more than that."""

from collections import Counter
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrolight.arrays import Mask, Pixels, inside
from retrolight.bake.maps import Maps
from retrolight.bake.options import Options
from retrolight.bake.tiles import pieces
from retrolight.bake.tiles.borders import flip_pixels
from retrolight.bake.tiles.figures import EMPTY, FigureFinder, encode
from retrolight.faces import quantise_map, tidy
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import HEIGHT_STEPS
from retrolight.formats.tiled.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y

_SAMPLES = 9  # of a terrain tile's commonest neighbourhoods
_DEFAULTS = Options()


def best_maps(
    tiles: Pixels, grid: ArrayLike, options: Options = _DEFAULTS, flips: ArrayLike = 0
) -> tuple[Maps, Mask]:
    """The maps that suit each tile best in the places where a map uses it.

    A tile that is mostly part of a figure takes its part of the commonest such figure. A terrain
    tile takes at each pixel the median over its neighbourhoods, so its side is rounded only if the
    terrain usually ends there.

    Args:
        tiles: (n, h, w, 4) RGBA.
        grid: Rows of numbers into `tiles`, with -1 for none.
        options: The settings of the bake.
        flips: Tiled's flags for each cell.

    Returns:
        Maps whose planes are (n, h, w, ...), and which of the tiles they hold anything for.

    >>> block = np.full((1, 8, 8, 4), 255, np.uint8)
    >>> best_maps(block, [[-1, -1, -1], [0, 0, 0]])[0].faces[0, :4, 4]
    array([3, 3, 3, 0], dtype=uint8)
    """
    numbers = np.asarray(grid, np.int32)
    turns = np.array(np.broadcast_to(flips, numbers.shape), np.uint8)
    count, height, width = tiles.shape[:3]
    drawn = np.asarray(tiles[..., 3].any(axis=(1, 2)))
    finder = FigureFinder(lambda n: tiles[n] if drawn[n] else None, (width, height))
    uses = np.bincount(numbers[numbers >= 0], minlength=count)
    used = (uses > 0) & drawn
    shape = count, height, width
    normals = np.full((*shape, 4), (128, 128, 255, 0), np.uint8)
    normals[..., 3] = tiles[..., 3]
    maps = Maps(
        normals, np.zeros(shape, np.uint8), np.zeros(shape, np.float32), np.zeros_like(tiles)
    )

    census = finder.census(numbers, turns)
    in_figures: Counter[int] = Counter()
    commonest = {}
    for figure, times in reversed(census.most_common()):
        for column, row, code in figure:
            in_figures[code >> 4] += times
            commonest[code >> 4] = figure, (column, row), code & 15
    chosen = {n: place for n, place in commonest.items() if 2 * in_figures[n] >= uses[n]}
    laid = {figure: finder.picture(figure) for figure, _, _ in chosen.values()}
    baked = pieces.bake_figures([picture for picture, _ in laid.values()], options)
    whole = dict(zip(laid, baked, strict=True))
    for number, (figure, cell, flipped) in chosen.items():
        part = pieces.part_of(whole[figure], laid[figure][1][cell].window)
        _store(maps, number, [part], [flipped], [1], options)
        if part.unshaded is not None and maps.unshaded is not None:
            mirrored = flip_pixels(part.unshaded, flipped & ~FLIP_DIAGONAL)
            maps.unshaded[number] = flip_pixels(mirrored, flipped & FLIP_DIAGONAL)

    rest = [number for number in np.flatnonzero(used).tolist() if number not in chosen]
    options = pieces.with_upscale(options, tiles[rest])
    around = _neighbourhoods(encode(numbers, turns))
    for number in rest:
        nines, weights = zip(*around[number].most_common(_SAMPLES), strict=True)
        windows = np.stack([_window(finder, nine, options, (width, height)) for nine in nines])
        found = pieces.bake_terrain(windows, options)
        parts = [pieces.part_of(found, place) for place in range(len(nines))]
        _store(maps, number, parts, [nine[4] & 15 for nine in nines], list(weights), options)
    return maps, np.asarray(used)


def _neighbourhoods(codes: NDArray[np.int32]) -> dict[int, Counter[tuple[int, ...]]]:
    """For each tile, how often each 3x3 block of codes is around it. The map's rim is repeated."""
    blocks = np.lib.stride_tricks.sliding_window_view(np.pad(codes, 1, "edge"), (3, 3))
    rows = np.ascontiguousarray(blocks[codes != EMPTY]).reshape(-1, 9)
    kinds, counts = np.unique(rows.view("V36"), return_counts=True)
    found: dict[int, Counter[tuple[int, ...]]] = {}
    nines = kinds.view(np.int32).reshape(-1, 9).tolist()
    for nine, count in zip(nines, counts.tolist(), strict=True):
        found.setdefault(nine[4] >> 4, Counter())[tuple(nine)] = count
    return found


def _window(
    finder: FigureFinder, nine: tuple[int, ...], options: Options, size: tuple[int, int]
) -> Pixels:
    """The middle of nine tiles, with its margin."""
    (width, height), rim = size, pieces.margin(options)
    clear = np.zeros((height, width, 4), np.uint8)
    found = zip(product(range(3), repeat=2), map(finder.pixels, nine), strict=True)
    tiles = {(column, row): clear if own is None else own for (row, column), own in found}
    picture = np.pad(pieces.assemble(tiles)[0], ((rim, rim), (rim, rim), (0, 0)), "edge")
    return picture[height : 2 * (height + rim), width : 2 * (width + rim)]


def _store(
    maps: Maps,
    number: int,
    parts: list[Maps],
    flips: list[int],
    weights: list[int],
    options: Options,
) -> None:
    """Give a tile the weighted median of some bakes of it, each turned back the right way up."""
    planes = np.stack([_unflipped(*pair) for pair in zip(parts, flips, strict=True)])
    order = planes.argsort(axis=0)
    below = np.array(weights)[order].cumsum(axis=0)
    # Halfway between the two middle values, so that an even split favours neither side.
    middles = [(2 * below >= sum(weights) + extra).argmax(axis=0)[None] for extra in (0, 1)]
    ranked = np.take_along_axis(planes, order, axis=0)
    low, high = (np.take_along_axis(ranked, middle, axis=0)[0] for middle in middles)
    median = (low + high) / 2
    normals = (
        median[..., :3] / np.maximum(np.linalg.norm(median[..., :3], axis=-1), 1e-6)[..., None]
    )
    maps.normals[number, ..., :3] = normal_map.encode(normals)
    maps.height[number] = np.rint(median[..., 3] * HEIGHT_STEPS) / HEIGHT_STEPS
    # A console's ramps are steep, so a speck that a canvas can afford would be noise there.
    count, shown = options.faces or 8, inside(maps.normals[number])
    rough = quantise_map(maps.normals[number], count, options.flat)
    maps.faces[number] = tidy(rough, normals, shown, count)


def _unflipped(maps: Maps, flips: int) -> NDArray[np.float32]:
    """(h, w, 4): the normals and the height, with Tiled's flags undone."""
    planes = np.dstack([normal_map.decode(maps.normals), maps.height])
    signs = [-1 if flips & FLIP_X else 1, -1 if flips & FLIP_Y else 1, 1, 1]
    planes = flip_pixels(planes, flips & ~FLIP_DIAGONAL) * signs
    if flips & FLIP_DIAGONAL:
        planes = planes.swapaxes(0, 1)[..., [1, 0, 2, 3]] * [-1, -1, 1, 1]
    return np.asarray(planes, np.float32)
