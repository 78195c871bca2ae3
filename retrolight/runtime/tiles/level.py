"""A map from the Tiled editor, ready to draw and to cast shadows."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pygame

from retrolight.colour.palette import Palette
from retrolight.errors import RetrolightError
from retrolight.runtime.checks import FixedAttributes, Point
from retrolight.runtime.shadows.walls import TiledWall
from retrolight.runtime.tiles.tilemap import TileMap, flipped
from retrolight.sprite.sheet import Animation
from retrolight.sprite.sprite import Sprite

if TYPE_CHECKING:
    from retrolight.bake.settings import LoadOptions
    from retrolight.formats import tiled


@dataclass(frozen=True)
class MapObject:
    """Something placed on one of Tiled's object layers.

    >>> corners = (0, 0), (8, 0), (8, 4), (0, 4)
    >>> door = MapObject("cellar", "door", pygame.Rect(0, 0, 8, 4), corners, corners, None, {})
    >>> [thing.name for thing in Level({}, [door]).objects if thing.kind == "door"]
    ['cellar']
    """

    name: str
    kind: str
    """Its class in Tiled."""
    rect: pygame.Rect
    points: tuple[tuple[float, float], ...]
    """Its corners in the world."""
    wall: tuple[tuple[float, float], ...]
    """The same as a polygon for `canvas.walls`. A polyline runs there and back."""
    sprite: Sprite | None
    properties: Mapping[str, Any]


class Level(FixedAttributes, TiledWall, Mapping[str, TileMap]):
    """A map's layers by name, and its objects. Blit it, or add it to the walls, as one thing.

    Args:
        layers: Tile maps by name, lowest first.
        objects: The things placed on it.

    >>> stone = Sprite.from_pixels(np.full((8, 8, 4), 255, np.uint8))
    >>> level = Level({"walls": TileMap([stone], [[0, -1]], solid=[0])})
    >>> level.solid_at((3, 3)), level["walls"].size
    (True, (2, 1))
    """

    layers: tuple[TileMap, ...]
    """Lowest first."""
    objects: tuple[MapObject, ...]

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(self, layers: Mapping[str, TileMap], objects: Collection[MapObject] = ()) -> None:
        self._named = dict(layers)
        self.layers = tuple(layers.values())
        self.objects = tuple(objects)

    def __getitem__(self, name: str | int) -> TileMap:
        """A layer by name, or by number from the lowest."""
        # Numbers must work: pygame-ce reads anything compared with a Rect as a sequence, and
        # crashes if one of its four items is missing.
        return self.layers[name] if isinstance(name, int) else self._named[name]

    def __contains__(self, name: object) -> bool:
        return name in self._named

    def __iter__(self) -> Iterator[str]:
        return iter(self._named)

    def __len__(self) -> int:
        return len(self._named)

    def __repr__(self) -> str:
        return f"<Level with layers {list(self)}>"

    def get_rect(self) -> pygame.Rect:
        """The part of the world that its layers cover."""
        first, *rest = [layer.get_rect() for layer in self.layers] or [pygame.Rect(0, 0, 0, 0)]
        return first.unionall([first, *rest])

    def solid_at(self, pos: Point) -> bool:
        """Whether any layer has a solid tile under a point of the world."""
        return any(layer.solid_at(pos) for layer in self.layers)

    def _solid_layers(self) -> tuple[TileMap, ...]:
        return self.layers

    @cached_property
    def palette(self) -> Palette:
        """The colours of all its tiles, for lighting it in its own colours."""
        tiles = (tile for layer in self.layers for tile in layer.tiles if tile.pixels.size)
        own = dict.fromkeys(tile.palette for tile in tiles)
        return reduce(add, own or [Palette.load(["black"])])


def load_map(
    path: str | os.PathLike[str],
    *,
    solid: Collection[int | str] = (),
    **options: "Unpack[LoadOptions]",
) -> Level:
    """A Tiled map (.tmx or .tmj), with its tilesets loaded as `load_sheet` would with `options`.

    Light is stopped by the tiles and layers that have a true `solid` property in Tiled, and by the
    tile numbers and layer names in `solid`.

    Args:
        path: The map's file.
        solid: More tiles and layers that stop light.
        **options: The settings of `load_sheet`, for every tileset.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "room.tmx").write_text(
    ...         '<map orientation="orthogonal" renderorder="right-down" version="1" width="1"'
    ...         ' tiledversion="1" nextobjectid="1" height="1" tilewidth="8" tileheight="8"'
    ...         ' infinite="0" nextlayerid="1"/>'
    ...     )
    ...     load_map(Path(folder, "room.tmx"))
    <Level with layers []>
    """
    from retrolight.formats import tiled  # most games have no map, and the parser is slow to import

    found = tiled.read(Path(path))
    numbered = {
        source.first + place: (tile, source.offset)
        for source in found.sources
        for place, tile in enumerate(_load(source, options))
    }
    gap = Sprite.from_pixels(np.zeros((0, 0, 4), np.uint8))
    tiles = [numbered.get(number, (gap,))[0] for number in range(max(numbered, default=0) + 1)]
    offsets = {number: offset for number, (_, offset) in numbered.items() if any(offset)}
    solid = [solid] if isinstance(solid, str) else solid
    names = {name for name in solid if isinstance(name, str)}
    if unknown := names - {layer.name for layer in found.layers}:
        known = ", ".join(layer.name for layer in found.layers)
        raise RetrolightError(f"solid names no layer of {path}: {unknown.pop()}; it has {known}")
    numbers = found.solid | {number for number in solid if not isinstance(number, str)}

    layers: dict[str, TileMap] = {}
    try:
        animations = {
            number: Animation(*zip(*frames, strict=True))
            for number, frames in found.animations.items()
        }
        for layer in found.layers:
            own = _load(layer.picture, options) if layer.picture else tiles
            if layer.opacity < 1:
                own = [tile.fade(round(255 * layer.opacity)) for tile in own]
            if layer.picture:
                made = TileMap(own, layer.grid, pos=layer.pos)
            else:
                made = TileMap(
                    own,
                    layer.grid,
                    range(len(own)) if layer.solid or layer.name in names else numbers,
                    pos=layer.pos,
                    tile_size=found.tile_size,
                    flips=layer.flips,
                    animations=animations,
                    offsets=offsets,
                )
            made.visible = layer.visible
            layers[layer.name if layer.name not in layers else f"{layer.name} {len(layers)}"] = made
        return Level(layers, [_object(thing, tiles) for thing in found.things])
    except (RetrolightError, IndexError) as error:
        raise RetrolightError(f"{path}: {error}; check its tilesets in Tiled") from error


def _load(source: "tiled.Tileset", options: Any) -> list[Sprite]:
    from retrolight.assets.load import load, load_sheet

    options = {"key": source.key, **options}
    if source.frame is None:
        sprite = load(source.path, **options)
        return [sprite.crop(*source.part) if source.part else sprite]
    layout = {"frame": source.frame, "margin": source.margin, "spacing": source.spacing}
    options = {**layout, "ragged": True, **options}
    return list(load_sheet(source.path, **options))


def _object(thing: "tiled.Thing", tiles: list[Sprite]) -> MapObject:
    low, high = np.min(thing.points, axis=0).round(), np.max(thing.points, axis=0).round()
    rect = pygame.Rect(low.astype(int).tolist(), (high - low).astype(int).tolist())
    sprite = thing.tile and flipped(tiles[thing.tile[0]], thing.tile[1])
    wall = thing.points if thing.closed else thing.points + thing.points[::-1]
    return MapObject(thing.name, thing.kind, rect, thing.points, wall, sprite, thing.properties)
