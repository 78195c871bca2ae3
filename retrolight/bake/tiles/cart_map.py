"""Bake the tiles of a cart with the neighbours that they have on its own map."""

from collections.abc import Mapping

import numpy as np

from retrolight.arrays import Pixels
from retrolight.bake.maps import Maps
from retrolight.bake.options import Options
from retrolight.bake.tiles.single import best_maps
from retrolight.formats.art.base import Art, Frame

_TILE = 8


def follow_map(maps: Maps, art: Art, options: Options, guides: Mapping[str, Pixels]) -> None:
    """Give each tile on the cart's map the planes that suit its places there, in `maps`.

    A tile keeps what it has if it is part of a sprite whose size was named, if the artist painted
    on it, or if a method was named.
    """
    if art.cells is None or options.method != "auto":
        return
    height, width = art.pixels.shape[:2]
    corners = ((x, y) for y in range(0, height, _TILE) for x in range(0, width, _TILE))
    tiles = [Frame(x, y, _TILE, _TILE) for x, y in corners]
    single = {*art.loose, *art.frames}
    taken = [
        number
        for number in np.unique(art.cells[art.cells >= 0]).tolist()
        if tiles[number] in single
        and not any(guide[tiles[number].window][..., 3].any() for guide in guides.values())
    ]
    if not taken:
        return
    found, used = best_maps(np.stack([tile.cut(art.pixels) for tile in tiles]), art.cells, options)
    for number in (number for number in taken if used[number]):
        for whole, planes in zip(maps, found, strict=True):
            if whole is not None:
                whole[tiles[number].window] = 0 if planes is None else planes[number]
