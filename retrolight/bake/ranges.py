"""Bake some of a cart's sprites with settings of their own, as in `--sprites 64-95:method=tile`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from retrolight.arrays import Pixels
from retrolight.bake.maps import Maps, bake
from retrolight.bake.options import Options
from retrolight.bake.settings import SurfaceOptions, check
from retrolight.bake.tiles.cart_map import follow_map
from retrolight.bake.tiles.sheet import bake_sheet, follow_use
from retrolight.errors import RetrolightError
from retrolight.formats.art.base import Art

_WHOLE_PICTURE = {"upscale", "faces", "relight"}


def bake_ranges(art: Art, options: Options, guides: Mapping[str, Pixels]) -> Maps:
    """Bake the whole of the art, and then each range of it that has other settings."""
    changes = [(frames, _checked(settings)) for frames, settings in art.ranges]
    maps = _bake_tiles(art, options, guides)
    for frames, settings in changes:
        only = replace(art, frames=frames, loose=art.loose.intersection(frames))
        part = _bake_tiles(only, replace(options, **settings), guides)
        for plane, new in zip(maps, part, strict=True):
            if plane is not None:
                for frame in frames:
                    plane[frame.window] = 0 if new is None else new[frame.window]
    return maps


def _bake_tiles(art: Art, options: Options, guides: Mapping[str, Pixels]) -> Maps:
    if art.cells is not None and options.frame == (8, 8):  # asked to keep a cart's tiles apart
        return bake(art, options, guides)
    maps = bake_sheet(art, options, guides)
    follow_map(maps, art, options, guides)
    follow_use(maps, art, options, guides)
    return maps


def _checked(settings: Mapping[str, str]) -> dict[str, Any]:
    values = check(settings, "in --sprites, ")
    for name in values:
        if name not in SurfaceOptions.__annotations__ or name in _WHOLE_PICTURE:
            raise RetrolightError(f"in --sprites, {name} cannot differ by sprite; give --{name}")
    return values
