"""Bake some of a cart's sprites with settings of their own, as in `--sprites 64-95:method=tile`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from retrolight.arrays import Pixels
from retrolight.bake.maps import Maps, bake
from retrolight.bake.options import Options
from retrolight.bake.settings import SurfaceOptions, check
from retrolight.bake.tiles.sheet import bake_sheet
from retrolight.errors import RetrolightError
from retrolight.formats.art.base import Art

_WHOLE_PICTURE = {"upscale", "faces", "relight"}


def bake_ranges(art: Art, options: Options, guides: Mapping[str, Pixels]) -> Maps:
    """`bake_sheet`, and then `bake` for each range of the art that has other settings."""
    changes = [(frames, _checked(settings)) for frames, settings in art.ranges]
    maps = bake_sheet(art, options, guides)
    for frames, settings in changes:
        part = bake(replace(art, frames=frames), replace(options, **settings), guides)
        for plane, new in zip(maps, part, strict=True):
            if plane is not None:
                for frame in frames:
                    plane[frame.window] = 0 if new is None else new[frame.window]
    return maps


def _checked(settings: Mapping[str, str]) -> dict[str, Any]:
    values = check(settings, "in --sprites, ")
    for name in values:
        if name not in SurfaceOptions.__annotations__ or name in _WHOLE_PICTURE:
            raise RetrolightError(f"in --sprites, {name} cannot differ by sprite; give --{name}")
    return values
