"""A whole level: its layers by name, its objects and its lights."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import Any

import numpy as np
import pygame

from retrolight.colour.palette import Palette
from retrolight.limits import suggests_names
from retrolight.runtime.checks import FixedAttributes, Point
from retrolight.runtime.light import BaseLight
from retrolight.runtime.shadows.shapes import SolidTiles, TiledWall
from retrolight.runtime.tiles.solids import SolidObjects
from retrolight.runtime.tiles.tilemap import TileMap
from retrolight.sprite.sprite import Sprite


@suggests_names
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
    """Its class in Tiled, or else that of its template or its tile."""
    rect: pygame.Rect
    points: tuple[tuple[float, float], ...]
    """Its corners in the world."""
    wall: tuple[tuple[float, float], ...]
    """A polygon for `canvas.walls`: its tile's collision shape, or else its corners. A polyline
    runs there and back."""
    sprite: Sprite | None
    """Its tile, scaled, flipped, turned and tinted, to be drawn at `rect`."""
    properties: Mapping[str, Any]
    """Its own, over those of its template and its tile."""
    id: int = 0
    """What a property of the type "object" holds to name it."""
    layer: str = ""
    """The name of its object layer."""
    visible: bool = True
    text: str | None = None
    """What a text object says."""


class Level(FixedAttributes, TiledWall, Mapping[str, TileMap]):
    """A map's layers by name, and its objects. Blit it, or add it to the walls, as one thing.

    Args:
        layers: Tile maps by name, lowest first.
        objects: The things placed on it.
        lights: The lights placed on it.

    >>> stone = Sprite.from_pixels(np.full((8, 8, 4), 255, np.uint8))
    >>> level = Level({"walls": TileMap([stone], [[0, -1]], solid=[0])})
    >>> level.solid_at((3, 3)), level["walls"].size
    (True, (2, 1))
    """

    layers: tuple[TileMap, ...]
    """Lowest first."""
    objects: tuple[MapObject, ...]
    lights: list[BaseLight]
    """One for each object of the class `light` or `sun`. Add them to `canvas.lights`."""
    background: tuple[int, int, int] | None
    """The map's background colour, if it has one. It is not drawn; fill the canvas with it."""
    properties: Mapping[str, Any]
    """The map's custom properties."""

    _solid_objects: list[SolidObjects]

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(
        self,
        layers: Mapping[str, TileMap],
        objects: Collection[MapObject] = (),
        lights: Collection[BaseLight] = (),
    ) -> None:
        self._named = dict(layers)
        self.layers, self.objects, self.lights = (
            tuple(layers.values()),
            tuple(objects),
            list(lights),
        )
        self.background, self.properties, self._solid_objects = None, {}, []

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
        rects = [rect for layer in self.layers if (rect := layer.get_rect())]
        return rects[0].unionall(rects) if rects else pygame.Rect(0, 0, 0, 0)

    def solid_at(self, pos: Point) -> bool:
        """Whether any layer has a solid tile or object under a point of the world."""
        return any(layer.solid_at(pos) for layer in self.layers) or any(
            objects.solid_at(pos) for objects in self._solid_objects
        )

    def _solid_layers(self) -> list[SolidTiles]:
        return [*self.layers, *self._solid_objects]

    @cached_property
    def palette(self) -> Palette:
        """The colours of all its tiles, for lighting it in its own colours."""
        sprites = [tile for layer in self.layers for tile in layer.tiles]
        sprites += [each.sprite for each in self.objects if each.sprite]
        own = [*dict.fromkeys(sprite.palette for sprite in sprites if sprite.pixels.size)]
        for layer in self.layers:
            if (tint := layer._grid.tint[:3]) != (255, 255, 255) and layer._grid.used:
                pixels = np.concatenate(
                    [layer.tiles[n].pixels.reshape(-1, 4) for n in layer._grid.used]
                )
                pixels[:, :3] = np.rint(pixels[:, :3] * (np.array(tint) / 255))
                own += [Palette.from_pixels(pixels[None])] if pixels[:, 3].any() else []
        return reduce(add, own or [Palette.load(["black"])])
