"""From a Tiled map to a `Level`."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Unpack

from retrolight import limits
from retrolight.assets.level import LevelArt
from retrolight.bake.settings import LoadOptions
from retrolight.errors import RetrolightError
from retrolight.formats.tiled.level import TiledLayer, read
from retrolight.formats.tiled.properties import is_true
from retrolight.runtime.checks import FAR
from retrolight.runtime.frame_light import BACKGROUND
from retrolight.runtime.light import BaseLight
from retrolight.runtime.tiles import blending
from retrolight.runtime.tiles.layout import TileGrid
from retrolight.runtime.tiles.level import Level, MapObject
from retrolight.runtime.tiles.objects import ObjectMaker, is_wall, light_of, tint_of
from retrolight.runtime.tiles.pictures import ImageLayer, ObjectLayer
from retrolight.runtime.tiles.solids import SolidObjects
from retrolight.runtime.tiles.tilemap import TileMap


def load_map(
    path: str | os.PathLike[str],
    *,
    solid: Collection[int | str] = (),
    upright: Collection[int | str] = (),
    draw_objects: bool | Collection[str] = False,
    **options: Unpack[LoadOptions],
) -> Level:
    """A map from the Tiled editor, with each tile baked among its neighbours.

    Args:
        path: A .tmx or .tmj file.
        solid: Tile numbers and layer names that stop light, besides those that have a true
            `solid` property in Tiled. The objects of an object layer stop it with their shapes.
        upright: Likewise, those that stand up from the floor, as the front of a wall does.
        draw_objects: Whether the tile objects are drawn with the level, or the names of the object
            layers whose objects are. By default they are left for the game to draw.
        **options: The settings of `load_sheet`, for all of its pictures.

    >>> import tempfile
    >>> text = (
    ...     '<map orientation="orthogonal" width="4" height="4" tilewidth="8" tileheight="8">'
    ...     '<objectgroup><object type="light" x="12" y="20"/></objectgroup></map>'
    ... )
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "cave.tmx").write_text(text)
    ...     level = load_map(Path(folder, "cave.tmx"))
    >>> level.lights[0].pos
    (12.0, 20.0)
    """
    return build_level(LevelArt(read(Path(path)), options), solid, upright, draw_objects)


def build_level(
    art: LevelArt,
    solid: Collection[int | str] = (),
    upright: Collection[int | str] = (),
    draw_objects: bool | Collection[str] = False,
) -> Level:
    """`load_map`, for a map whose pictures have been opened."""
    saved = art.saved
    if isinstance(draw_objects, bool):
        draw_objects = [layer.name for layer in saved.layers] * draw_objects
    solids, standing, drawn = (
        _Chosen(art, name, given)
        for name, given in (("solid", solid), ("upright", upright), ("draw_objects", draw_objects))
    )
    layers: dict[str, TileMap] = {}
    objects: list[MapObject] = []
    lights: list[BaseLight] = []
    walls = []
    maker = ObjectMaker(art)
    for layer in saved.layers:
        made: TileMap | None = None
        if layer.kind == "tilelayer":
            made = _tile_layer(art, layer, solids.tiles_of(layer), standing.tiles_of(layer))
        elif picture := art.picture_of(layer):
            made = ImageLayer(picture, layer.repeat, tint_of(layer), standing.has(layer))
        props = []
        for each in layer.objects:
            thing, prop = maker.make(each, layer, standing.has(layer))
            objects.append(thing)
            if solids.has(layer) and is_wall(thing):
                walls.append(thing.wall)
            lights += filter(None, [light_of(each, thing, art)])
            props += [(each.depth * layer.by_depth, prop)] if prop else []
        if props and drawn.has(layer):
            made = ObjectLayer([prop for _, prop in sorted(props, key=lambda pair: pair[0])])
        if made is not None:
            _place(made, layer, art)
            name = layer.name
            while name in layers:
                name = f"{name} {len(layers)}"
            layers[name] = made
    _introduce(layers.values())
    if not art.is_stored:
        grids = (layer._grid for layer in layers.values() if type(layer) is TileMap)
        art.baker.prepare(sum((grid.census() for grid in grids), Counter()))
    level = Level(layers, objects, lights)
    level.background = saved.background and saved.background[:3]
    level.properties = saved.properties
    if walls:
        level._solid_objects = [SolidObjects(walls, min(saved.projection.tile_size))]
    return level


class _Chosen:
    """The tiles and layers that an argument names, or that have the property of that name."""

    def __init__(self, art: LevelArt, name: str, given: Collection[int | str]) -> None:
        given = limits.several(lambda _, each: each)(
            name, [given] if isinstance(given, str) else given
        )
        self._name, self._count = name, len(art.tiles)
        self._names = {each for each in given if isinstance(each, str)}
        known = [each for layer in art.saved.layers for each in (*layer.groups, layer.name)]
        if unknown := self._names.difference(known):
            raise RetrolightError(
                f"{name} names no layer of {art.saved.path}: {unknown.pop()}; "
                f"it has {', '.join(dict.fromkeys(known))}"
            )
        number = limits.whole(0, self._count - 1)
        self._numbers = {number(f"a tile in {name}", n) for n in given if not isinstance(n, str)}
        self._numbers |= art.tiles_with(name)

    def has(self, layer: TiledLayer) -> bool:
        named = not self._names.isdisjoint([*layer.groups, layer.name])
        return named or is_true(layer.properties.get(self._name))

    def tiles_of(self, layer: TiledLayer) -> Collection[int]:
        return range(self._count) if self.has(layer) else self._numbers


def _tile_layer(
    art: LevelArt, layer: TiledLayer, solid: Collection[int], upright: Collection[int]
) -> TileMap:
    numbers, flips = art.cells_of(layer)
    projection, tint = art.saved.projection, tint_of(layer)
    grid = TileGrid(
        numbers, flips, projection, art.baker, art.animations, art.offsets, upright, tint
    )
    if max(projection.bounds(*numbers.shape[::-1])) > FAR:
        raise RetrolightError(f"{art.saved.path} is over {FAR:,} pixels across; split the map")
    made = TileMap.__new__(TileMap)
    made._start(grid, list(solid), art.collision_shapes)
    return made


def _introduce(layers: Collection[TileMap]) -> None:
    """Let the terrain of each square tile layer run on into those that lie exactly on it."""
    stacks = defaultdict(list)
    for layer in reversed([*layers]):
        covers = layer.visible and not layer._blend_mode
        if type(layer) is TileMap and covers and layer._grid.is_square:
            stacks[layer.pos, layer.size, layer.parallax, layer._grid.tint].append(layer)
    for stack in stacks.values():
        for depth, layer in enumerate(stack):
            layer._grid.above = depth
            layer._grid.others = [other._grid for other in stack if other is not layer]
            layer._affected = [other._chunks for other in stack]


def _place(made: TileMap, layer: TiledLayer, art: LevelArt) -> None:
    """Give a layer what all kinds of layer have."""
    try:
        if not isinstance(made, ObjectLayer):  # whose objects are in the world already
            x, y = math.floor(layer.offset.real + 0.5), math.floor(layer.offset.imag + 0.5)
            made.pos = x + made._bounds.x, y + made._bounds.y
        made.parallax, made.parallax_origin = layer.parallax, art.saved.parallax_origin
        distant = BACKGROUND if min(layer.parallax) < 1 else None
        made.light_layer = layer.properties.get("light_layer") or distant
    except RetrolightError as error:
        raise RetrolightError(f"{art.saved.path}, layer {layer.name!r}: {error}") from error
    made.visible, made.properties = layer.visible, layer.properties
    made._blend_mode = layer.mode if layer.mode in blending.MODES else None
