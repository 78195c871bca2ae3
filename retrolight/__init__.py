"""Palette-indexed lighting for pixel art.

Art becomes normals, normals become face codes, and a `Sprite` holding both is lit by `ndraw` or
on a `Canvas`. Each name loads its layer on first use, so a game that loads baked art never
imports SciPy, and baking never imports pygame.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # type checkers and freezers such as PyInstaller follow these
    from retrolight.assets.load import load as load
    from retrolight.assets.load import load_sheet as load_sheet
    from retrolight.colour.palette import Palette as Palette
    from retrolight.errors import RetrolightError as RetrolightError
    from retrolight.runtime.canvas import Canvas as Canvas
    from retrolight.runtime.classic import ndraw as ndraw
    from retrolight.runtime.fog import Fog as Fog
    from retrolight.runtime.light import Light as Light
    from retrolight.runtime.light import Sun as Sun
    from retrolight.runtime.shadows.walls import line_of_sight as line_of_sight
    from retrolight.runtime.tiles.level import Level as Level
    from retrolight.runtime.tiles.level import MapObject as MapObject
    from retrolight.runtime.tiles.load import load_map as load_map
    from retrolight.runtime.tiles.tilemap import TileMap as TileMap
    from retrolight.sprite.sheet import Animation as Animation
    from retrolight.sprite.sheet import Sheet as Sheet
    from retrolight.sprite.sprite import Sprite as Sprite

_HOMES = {
    "Animation": "sprite.sheet",
    "Canvas": "runtime.canvas",
    "Fog": "runtime.fog",
    "Level": "runtime.tiles.level",
    "Light": "runtime.light",
    "MapObject": "runtime.tiles.level",
    "Palette": "colour.palette",
    "RetrolightError": "errors",
    "Sheet": "sprite.sheet",
    "Sprite": "sprite.sprite",
    "Sun": "runtime.light",
    "TileMap": "runtime.tiles.tilemap",
    "line_of_sight": "runtime.shadows.walls",
    "load": "assets.load",
    "load_map": "runtime.tiles.load",
    "load_sheet": "assets.load",
    "ndraw": "runtime.classic",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
