"""Bake what tiles have been put together into: pieces of terrain, and whole figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isqrt
from typing import Any, TypeAlias

import numpy as np

from retrolight.arrays import Pixels
from retrolight.bake.guess.upscale import usual_scale
from retrolight.bake.maps import Maps, bake
from retrolight.bake.options import Options
from retrolight.formats.art.base import Art, Frame
from retrolight.formats.art.shelves import shelve
from retrolight.normals.tile import terrain_reach

Cell: TypeAlias = tuple[int, int]
"""A column and a row."""

MAX_FIGURE = 256
"""Pixels across the largest figure. The learned method has seen nothing larger."""


def part_of(maps: Maps, index: Any) -> Maps:
    """The same part of each plane."""
    return Maps._make(None if plane is None else plane[index] for plane in maps)


def with_upscale(options: Options, tiles: Pixels) -> Options:
    """Settle how much a stack of tiles was enlarged, so that all the pieces made of them agree."""
    return replace(options, upscale=options.upscale or (usual_scale(tiles) if len(tiles) else 1))


def margin(options: Options) -> int:
    """The pixels of its surroundings that a piece of terrain needs on each side."""
    return terrain_reach(options.bevel or 5, options.blur or 0) * (options.upscale or 1)


def bake_terrain(windows: Pixels, options: Options) -> Maps:
    """A stack of pieces that each have a `margin`. The maps are a stack too, without it."""
    count, height, width = windows.shape[:3]
    frames = tuple(Frame(0, number * height, width, height) for number in range(count))
    art = Art(windows.reshape(-1, width, 4), frames)
    maps, rim = bake(art, replace(options, method="terrain", wrap=False), {}), margin(options)
    stacked = Maps(
        maps.normals.reshape(windows.shape),
        maps.faces.reshape(count, height, width),
        maps.height.reshape(count, height, width),
    )
    return part_of(stacked, np.s_[:, rim:-rim, rim:-rim])


def assemble(tiles: Mapping[Cell, Pixels]) -> tuple[Pixels, dict[Cell, Frame]]:
    """One picture of tiles of one size, and where each cell is in it."""
    height, width = next(iter(tiles.values())).shape[:2]
    (left, top), (right, bottom) = np.min(list(tiles), axis=0), np.max(list(tiles), axis=0)
    picture = np.zeros(((bottom - top + 1) * height, (right - left + 1) * width, 4), np.uint8)
    frames = {
        (column, row): Frame(int(column - left) * width, int(row - top) * height, width, height)
        for column, row in tiles
    }
    for cell, frame in frames.items():
        frame.paste(picture, tiles[cell])
    return picture, frames


def pack_figures(pictures: Sequence[Pixels]) -> Art:
    """An atlas with a frame for each. A clear rim keeps any from being taken for a tile."""
    sizes = [(picture.shape[1] + 2, picture.shape[0] + 2) for picture in pictures]
    width = max(isqrt(sum(across * down for across, down in sizes)), *(size[0] for size in sizes))
    frames = shelve(sizes, width)
    pixels = np.zeros((max(frame.y + frame.height for frame in frames), width, 4), np.uint8)
    for frame, picture in zip(frames, pictures, strict=True):
        pixels[frame.window][1:-1, 1:-1] = picture
    return Art(pixels, tuple(frames))


def unpack_figure(maps: Maps, frame: Frame) -> Maps:
    """One figure's part of the maps of such an atlas."""
    return part_of(part_of(maps, frame.window), np.s_[1:-1, 1:-1])


def bake_figures(pictures: Sequence[Pixels], options: Options) -> list[Maps]:
    """Each picture, as if it were a sprite of its own."""
    if not pictures:
        return []
    atlas = pack_figures(pictures)
    maps = bake(atlas, options, {})
    return [unpack_figure(maps, frame) for frame in atlas.frames]
