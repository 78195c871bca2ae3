"""Bake a tileset that comes with no map, or a loose tile, by what its art shows."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from retrolight.arrays import Ints, Mask, Pixels
from retrolight.bake.maps import Maps, bake
from retrolight.bake.options import Options
from retrolight.bake.tiles import pieces
from retrolight.bake.tiles.borders import (
    BOTTOM,
    LEFT,
    RIGHT,
    SIDES,
    STEPS,
    TOP,
    Borders,
    inward,
    opposite,
)
from retrolight.bake.tiles.single import best_maps
from retrolight.formats.art.base import Art, Frame

TerrainSets = Sequence[Mapping[int, tuple[int, ...]]]
"""As in `TiledTileset.terrains`: the terrains around each of some frames."""

_NONE = -1
_PLAIN = 0.4  # of a side: where the art runs on across this much, it is surely no accident
_FILLED = 0.2  # a wall's tile shows its dark filling along this share of one side
_NEARLY_OPAQUE = 0.9  # and this share of its pixels is opaque
_STONES = 13  # patches in a tile of masonry; a chest or a creature has fewer
_BATCH = 1 << 18  # pixels of terrain at a time
# The least and greatest width of a frame that is taken for a tile by its outline alone. A smaller
# sprite often fills its frame, and so does a larger one, such as a house.
_LOOSE = 16, 64
_SMALLEST = 4  # pixels across a tile


class _Plan(NamedTuple):
    terrain: Ints
    """The numbers of the tiles that are terrain."""
    beyond: Ints
    """(4, n): the tile that stands in for what is beyond each side, or `_NONE`."""
    figures: list[list[int]]
    """The tiles of each figure that has several."""


def bake_sheet(art: Art, options: Options, guides: Mapping[str, Pixels]) -> Maps:
    """As `maps.bake`, except that frames which are tiles are not baked alone.

    Tiles that continue each other on the sheet are baked together, and an opaque border is no edge.
    A frame that the artist painted on, or any frame once a method is named, is left to `maps.bake`.
    """
    frames = _tile_frames(art, guides) if options.method == "auto" else []
    if not frames:
        return bake(art, options, guides)
    borders = Borders(np.stack([frame.cut(art.pixels) for frame in frames]))
    # The pages of an animation lie side by side, but have nothing to do with each other.
    places = _places(frames, options.spacing) if not art.animations else {}
    numbers = {frame: number for number, frame in enumerate(frames)}
    sets = [
        {numbers[f]: each[n] for n, f in enumerate(art.frames) if n in each and f in numbers}
        for each in (art.use.terrains if art.use else ())
    ]
    plan = _plan(borders, places, sets)
    taken = {frames[number] for group in (plan.terrain.tolist(), *plan.figures) for number in group}
    rest = tuple(frame for frame in art.frames if frame not in taken)
    if not taken:
        return bake(art, options, guides)
    renumbered = {frame: number for number, frame in enumerate(rest)}
    kept = {
        name: tuple(renumbered[art.frames[number]] for number in played)
        for name, played in art.animations.items()
        if not any(art.frames[number] in taken for number in played)
    }
    maps = bake(replace(art, frames=rest, animations=kept), options, guides)
    if plan.figures and maps.unshaded is None:
        maps = maps._replace(unshaded=np.zeros_like(art.pixels))
    cells = {number: place for place, number in places.items()}
    made = *_terrain(borders.tiles, plan, options), *_figures(borders.tiles, plan, cells, options)
    for number, part in made:
        for whole, plane in zip(maps, part, strict=True):
            if whole is not None and plane is not None:
                frames[number].paste(whole, plane)
    return maps


def follow_use(maps: Maps, art: Art, options: Options, guides: Mapping[str, Pixels]) -> None:
    """Give each unpainted tile that a Tiled map uses the planes that suit its places there."""
    if not art.use or art.use.cells is None or options.method != "auto":
        return
    cells = np.where(art.use.cells < len(art.frames), art.use.cells, -1)
    if (cells < 0).all() or not (ours := set(_tile_frames(art, guides))):
        return
    tiles = np.stack([frame.cut(art.pixels) for frame in art.frames])
    found, used = best_maps(tiles, cells, options, art.use.flips)
    for number in np.flatnonzero(used).tolist():
        for whole, planes in zip(maps, found, strict=True):
            if whole is not None and planes is not None and art.frames[number] in ours:
                art.frames[number].paste(whole, planes[number])


def _tile_frames(art: Art, guides: Mapping[str, Pixels]) -> list[Frame]:
    """The unpainted frames of the commonest size, if anything reaches the border of one."""
    whole = [frame for frame in dict.fromkeys(art.frames) if not (frame.turned or frame.trimmed)]
    sizes = Counter((frame.width, frame.height) for frame in whole)
    size = max(sizes, key=sizes.__getitem__, default=(0, 0))
    if min(size) < _SMALLEST:
        return []
    alpha = art.pixels[..., 3]
    frames = [frame for frame in whole if (frame.width, frame.height) == size]
    xs, ys = {frame.x for frame in frames}, {frame.y for frame in frames}
    columns, rows = [*xs, *(x + size[0] - 1 for x in xs)], [*ys, *(y + size[1] - 1 for y in ys)]
    if not (alpha[rows].any() or alpha[:, columns].any()):
        return []
    return [
        frame
        for frame in frames
        if not any(guide[frame.window][..., 3].any() for guide in guides.values())
    ]


def _places(frames: Sequence[Frame], spacing: int) -> dict[tuple[int, int], int]:
    """The number of the frame at each column and row of the sheet."""
    first, places = frames[0], {}
    for number, frame in enumerate(frames):
        column, across = divmod(frame.x - first.x, first.width + spacing)
        row, down = divmod(frame.y - first.y, first.height + spacing)
        if not (across or down):
            places[column, row] = number
    return places


def _plan(borders: Borders, places: Mapping[tuple[int, int], int], sets: TerrainSets) -> _Plan:
    count, height, width = borders.tiles.shape[:3]
    every = np.arange(count)
    beside, share = np.full((4, count), _NONE), np.zeros((4, count), np.float32)
    wraps = np.zeros((4, count), bool)
    for side in RIGHT, BOTTOM:
        dx, dy = STEPS[side]
        pairs = [
            (n, places[x + dx, y + dy])
            for (x, y), n in places.items()
            if (x + dx, y + dy) in places
        ]
        first, second = np.array(pairs, np.intp).reshape(-1, 2).T
        beside[side, first], beside[opposite(side), second] = second, first
        share[side, first] = share[opposite(side), second] = borders.continuation(
            first, side, second
        )
        wraps[side] = wraps[opposite(side)] = borders.continuation(every, side, every) > 0

    solid = np.array([side.mean(axis=1) for side in borders.solid])
    wide = np.array([side.mean(axis=1) for side in borders.open]) >= 0.5
    runs_on = (wide.sum(axis=0) >= 2) & (wide & (solid == 1)).any(axis=0)
    # A sprite that is cropped tightly can look like that too, but is seldom the size of a tile.
    tile_sized = width == height and width % 8 == 0
    plainly = borders.opaque & wide.any(axis=0) | runs_on & (
        tile_sized | (wide & wraps).any(axis=0)
    )
    # Even the end of a thin wall shows its dark filling at one side, or is made of many stones.
    walls = tile_sized & (borders.inside.mean(axis=(1, 2)) >= _NEARLY_OPAQUE)
    if walls.any():
        filled = np.array([side.mean(axis=1) for side in borders.filled]).max(axis=0) >= _FILLED
        walls &= filled | (borders.patches() >= _STONES) & (width <= _LOOSE[1])
    plainly |= walls
    if tile_sized and _LOOSE[0] <= width <= _LOOSE[1]:
        plainly |= _is_cut_out(borders, wraps)
    if not (sets or (share >= _PLAIN).any() or plainly.any()):
        return _Plan(every[:0], beside, [])

    beside[share == 0] = _NONE
    loose_end = (wide & (beside == _NONE)).any(axis=0)
    seeds = loose_end & (plainly | (wide.sum(axis=0) >= 2) & (count > 1)) | _straight(
        borders, wraps
    )
    seeds |= walls & (beside == _NONE).all(axis=0)
    seeds[[number for each in sets for number in each]] = True
    cells = {number: place for place, number in places.items()}
    terrain, figures = [], []
    for group in _groups(beside):
        extent = np.ptp([cells.get(number, (0, 0)) for number in group], axis=0) + 1
        large = len(group) > 1 and (extent * (width, height)).max() > pieces.MAX_FIGURE
        if large or seeds[group].any() or (len(group) > 1 and borders.opaque[group].all()):
            terrain += group
        elif len(group) > 1:
            figures.append(group)
    numbers, beyond = np.array(terrain, np.intp), np.where(wraps, every, beside)
    for side in SIDES:
        chosen = numbers[beyond[side, numbers] != _NONE]
        beyond[side, chosen[borders.clashes(chosen, side, beyond[side, chosen])]] = _NONE
    for each in sets:
        _follow_terrain_set(beyond, each)
    return _Plan(numbers, beyond, figures)


def _is_cut_out(borders: Borders, wraps: Mask) -> Mask:
    """The tiles whose art is cut off squarely by two of their sides, with no outline.

    The two sides meet in a filled corner, as at the bend of a shore, or they face each other and
    match, as along a bridge.
    """
    broad = [(borders.open[s].mean(axis=1) >= _PLAIN) & ~borders.is_edged(s) for s in SIDES]
    found = np.zeros(len(borders.tiles), bool)
    for (level, y), (upright, x) in product(((TOP, 0), (BOTTOM, -1)), ((LEFT, 0), (RIGHT, -1))):
        corner = borders.open[level][:, x] & borders.open[upright][:, y]
        found |= corner & broad[level] & broad[upright]
    for side in TOP, LEFT:
        matching = (borders.solid[side] == borders.solid[opposite(side)]).all(axis=1)
        widths = inward(borders.inside, side).sum(axis=2)
        even = 4 * widths[:, 0] >= 3 * widths.max(axis=1)  # a bush is wider in the middle
        found |= broad[side] & broad[opposite(side)] & wraps[side] & matching & even
    return found


def _straight(borders: Borders, wraps: Mask) -> Mask:
    """The tiles with a level edge that repeats, as in the middle of a platform or a fence."""
    found = np.zeros(len(borders.tiles), bool)
    for side in TOP, LEFT:
        lines = inward(borders.inside, side)
        # On a round thing the middle bulges beyond the two ends.
        bulge = (lines & ~lines[:, :1]).sum(axis=2)
        same_ends = (lines[:, 0] == lines[:, -1]).all(axis=1)
        found |= wraps[side] & same_ends & (bulge.mean(axis=1) < 0.3)
    return found & ~borders.opaque


def _groups(beside: Ints) -> Iterator[list[int]]:
    """The sets of tiles that are joined to each other."""
    neighbours, seen = beside.T.tolist(), {_NONE}
    for start in range(len(neighbours)):
        if start not in seen:
            group = [start]
            seen.add(start)
            for number in group:  # which grows as it is read
                found = set(neighbours[number]) - seen
                seen |= found
                group += found
            yield group


def _follow_terrain_set(beyond: Ints, terrains: Mapping[int, tuple[int, ...]]) -> None:
    """Give each side a neighbour that Tiled's terrain brush could put there."""

    def along(number: int, side: int) -> tuple[int, ...]:
        three = [terrains[number][(2 * side + step) % 8] for step in (-1, 0, 1)]
        return tuple(three if side in (TOP, RIGHT) else three[::-1])

    for side in SIDES:
        facing = opposite(side)
        # The plainest tile comes last, and so wins: it brings the least of its own to the border.
        ordered = sorted(terrains, key=lambda number: (-len(set(terrains[number])), -number))
        fitting = {along(number, facing): number for number in ordered}
        for number in terrains:
            wanted = along(number, side)
            repeats = along(number, facing) == wanted
            beyond[side, number] = number if repeats else fitting.get(wanted, _NONE)


def _terrain(tiles: Pixels, plan: _Plan, options: Options) -> Iterator[tuple[int, Maps]]:
    """Each terrain tile among its neighbours. Where it has none, its border is extended."""
    options = pieces.with_upscale(options, tiles[plan.terrain])
    rim, step = pieces.margin(options), max(_BATCH // tiles[0, ..., 0].size, 1)

    def widened(numbers: Ints) -> Pixels:
        left, right = (
            outward(tiles[numbers], tiles[plan.beyond[side, numbers]], numbers, side)
            for side in (LEFT, RIGHT)
        )
        parts = left[:, ::-1].swapaxes(1, 2), tiles[numbers], right.swapaxes(1, 2)
        return np.concatenate(parts, axis=2)

    def outward(own: Pixels, others: Pixels, numbers: Ints, side: int) -> Pixels:
        lines = inward(others, opposite(side))
        borrowed = lines[:, np.arange(rim) % lines.shape[1]]
        alone = (plan.beyond[side, numbers] == _NONE)[:, None, None, None]
        return np.where(alone, inward(own, side)[:, :1], borrowed)

    for start in range(0, len(plan.terrain), step):
        numbers = plan.terrain[start : start + step]
        middle = widened(numbers)
        above, below = (
            outward(middle, widened(plan.beyond[side, numbers]), numbers, side)
            for side in (TOP, BOTTOM)
        )
        maps = pieces.bake_terrain(np.concatenate([above[:, ::-1], middle, below], axis=1), options)
        for place, number in enumerate(numbers.tolist()):
            yield number, pieces.part_of(maps, place)


def _figures(
    tiles: Pixels, plan: _Plan, cells: Mapping[int, tuple[int, int]], options: Options
) -> Iterator[tuple[int, Maps]]:
    laid = [pieces.assemble({cells[n]: tiles[n] for n in group}) for group in plan.figures]
    baked = pieces.bake_figures([picture for picture, _ in laid], options)
    for group, (_, windows), maps in zip(plan.figures, laid, baked, strict=True):
        for number in group:
            yield number, pieces.part_of(maps, windows[cells[number]].window)
