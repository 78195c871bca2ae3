"""Tiled's objects as a game gets them: with their sprites and walls, or as lights."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pygame

from retrolight.assets.level import LevelArt
from retrolight.bake.tiles.layer import flipped
from retrolight.errors import RetrolightError
from retrolight.formats.tiled import shapes
from retrolight.formats.tiled.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y
from retrolight.formats.tiled.level import TiledLayer, TiledObject
from retrolight.formats.tiled.properties import is_true
from retrolight.formats.tiled.tilesets import MAX_SIDE
from retrolight.runtime.light import BaseLight, Light, Sun
from retrolight.runtime.tiles.layout import tinted
from retrolight.runtime.tiles.level import MapObject
from retrolight.runtime.tiles.pictures import Prop
from retrolight.sprite.sheet import Animation
from retrolight.sprite.sprite import Sprite

MAX_OBJECT_PIXELS = 1 << 25
"""Over all the distinct tile objects of a map, at the sizes that they are scaled to."""

_LIGHTS: dict[str, type[Light] | type[Sun]] = {"light": Light, "sun": Sun}
_TEXT_SETTINGS = ("color", "falloff", "layers", "texture")


class ObjectMaker:
    """Makes the objects of one map. Those that look alike share a sprite."""

    def __init__(self, art: LevelArt) -> None:
        self._art, self._room = art, MAX_OBJECT_PIXELS
        self._sprites: dict[tuple[object, ...], Sprite] = {}

    def make(
        self, saved: TiledObject, layer: TiledLayer, upright: bool
    ) -> tuple[MapObject, Prop | None]:
        """The object, and how to draw it if it shows a tile. `upright` is its layer's choice."""
        points: Sequence[complex] = saved.points or [saved.origin]
        wall = [*points, *(reversed(points) if saved.shape == "polyline" else ())]
        frames: list[Sprite] = []
        played: Sequence[tuple[int, float]] = ()
        if saved.tile and (tile := self._art.tile(saved.tile.tileset, saved.tile.id)):
            corner, size = self._place(saved, tile)
            points = shapes.turned(
                [corner + p for p in shapes.box(*size)], saved.origin, saved.rotation
            )
            wall = _collision(saved, tile, corner, size) or list(points)
            played = saved.tile.tile.animation
            shown = [tile, *(self._art.tile(saved.tile.tileset, n) or tile for n, _ in played)]
            stands = is_true(saved.properties.get("upright", upright))
            frames = [self._sprite(each, saved, layer, size, stands) for each in shown]
        xs, ys = [point.real for point in points], [point.imag for point in points]
        left, top = round(min(xs)), round(min(ys))
        rect = pygame.Rect(left, top, round(max(xs)) - left, round(max(ys)) - top)
        if frames:
            rect.size = frames[0].size
        made = MapObject(
            name=saved.name,
            kind=saved.kind,
            rect=rect,
            points=_pairs(points),
            wall=_pairs(wall),
            sprite=frames[0] if frames else None,
            properties=saved.properties,
            id=saved.id,
            layer=layer.name,
            visible=saved.visible and layer.visible,
            text=saved.text,
        )
        durations = tuple(seconds for _, seconds in played)
        animation = Animation(tuple(range(1, len(frames))), durations) if sum(durations) else None
        return made, Prop(rect, frames, animation) if frames and saved.visible else None

    def _place(self, saved: TiledObject, tile: Sprite) -> tuple[complex, tuple[float, float]]:
        """The top left and the size of a tile object's picture, before it is turned."""
        assert saved.tile
        tileset = saved.tile.tileset
        width, height = abs(saved.size[0]) or tile.size[0], abs(saved.size[1]) or tile.size[1]
        anchor = tileset.alignment
        if anchor == "unspecified":
            isometric = self._art.saved.projection.orientation == "isometric"
            anchor = "bottom" if isometric else "bottomleft"
        left = width * (0 if "left" in anchor else 1 if "right" in anchor else 0.5)
        top = height * (0 if "top" in anchor else 1 if "bottom" in anchor else 0.5)
        across, down = width / tile.size[0], height / tile.size[1]
        if tileset.keeps_aspect:
            across = down = min(across, down)
        size = tile.size[0] * across, tile.size[1] * down
        x = (width - size[0]) / 2 - left + tileset.offset[0] * across
        y = (height - size[1]) / 2 - top + tileset.offset[1] * down
        return saved.origin + complex(x, y), size

    def _sprite(
        self,
        tile: Sprite,
        saved: TiledObject,
        layer: TiledLayer,
        size: tuple[float, float],
        stands: bool,
    ) -> Sprite:
        assert saved.tile
        width, height = (min(max(round(side), 1), MAX_SIDE) for side in size)
        flips, degrees = saved.tile.flips & ~FLIP_DIAGONAL, round(saved.rotation) % 360
        tint = tint_of(layer, saved.opacity)
        key = tile, width, height, flips, degrees, tint, stands
        if key not in self._sprites:
            self._room -= (width + height) ** 2 // 2 if degrees % 90 else width * height
            if self._room < 0:
                raise RetrolightError(
                    f"{self._art.saved.path}: with object {saved.id}, its tile objects have over "
                    f"{MAX_OBJECT_PIXELS:,} pixels; make them smaller, or more of them alike"
                )
            sprite = flipped(_scaled(tinted(tile, tint), (width, height)), flips).rotate(-degrees)
            self._sprites[key] = sprite.upright() if stands else sprite
        return self._sprites[key]


def _scaled(sprite: Sprite, size: tuple[int, int]) -> Sprite:
    return sprite if size == sprite.size else sprite.scale(size)


def tint_of(layer: TiledLayer, opacity: float = 1) -> tuple[int, ...]:
    """A layer's tint and opacity as RGBA."""
    red, green, blue, alpha = layer.tint
    return tuple(round(255 * part) for part in (red, green, blue, alpha * opacity))


def is_wall(made: MapObject) -> bool:
    """Whether an object of a solid layer stops light. Points, text and lights do not."""
    marker = len(made.wall) < 3 or made.text is not None or made.kind.lower() in _LIGHTS
    return not marker and is_true(made.properties.get("solid", True))


def light_of(saved: TiledObject, made: MapObject, art: LevelArt) -> BaseLight | None:
    """The light that an object of the class `light` or `sun` stands for.

    Its properties are the light's arguments. The others are the game's own, and are ignored.
    """
    kind = _LIGHTS.get(saved.kind.lower())
    if kind is None or not saved.visible:
        return None
    settings: dict[str, Any] = {}
    if kind is Light:
        xs, ys = zip(*made.points, strict=True)
        settings = {"pos": ((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2), "seed": saved.id}
        if saved.shape == "ellipse" and any(made.rect.size):
            settings["radius"] = max(made.rect.size) / 2
        if saved.rotation:
            settings["direction"] = -saved.rotation
    try:
        known = inspect.signature(kind).parameters.keys() - {"pos"}
        for name, value in _flattened(saved.properties):
            if name in known and value not in (None, ""):
                settings[name] = _setting(name, value, art)
        return kind(**settings)
    except RetrolightError as error:
        raise RetrolightError(f"{art.saved.path}, object {saved.id}: {error}") from error


def _flattened(properties: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    """Properties in lower case. A class property called `light` gives its members."""
    for name, value in properties.items():
        if name.lower() == "light" and isinstance(value, dict):
            yield from _flattened(value)
        else:
            yield name.lower(), value


def _setting(name: str, value: Any, art: LevelArt) -> Any:
    if name == "color":  # Tiled puts alpha first, and a light has no use for it
        if isinstance(value, str) and value.startswith("#") and len(value) == 9:
            return "#" + value[3:]
        return value[:3] if isinstance(value, tuple) else value
    if name == "layers" and isinstance(value, str):
        return [layer.strip() for layer in value.split(",")]
    if name == "texture":
        return art.plain_picture(art.saved.path.parent / str(value))
    if isinstance(value, str) and name not in _TEXT_SETTINGS:  # a number in a text property
        try:
            return float(value)
        except ValueError:
            return value
    return value


def _collision(
    saved: TiledObject, tile: Sprite, corner: complex, size: tuple[float, float]
) -> list[complex]:
    """The tile's collision shapes as one polygon, which runs to each further one and back."""
    assert saved.tile
    points: list[complex] = []
    for shape in saved.tile.tile.collision:
        points += [points[0], *shape, shape[0], points[0]] if points else shape
    placed = []
    for point in points:
        x, y = point.real / tile.size[0], point.imag / tile.size[1]
        x, y = 1 - x if saved.tile.flips & FLIP_X else x, 1 - y if saved.tile.flips & FLIP_Y else y
        placed.append(corner + complex(x * size[0], y * size[1]))
    return shapes.turned(placed, saved.origin, saved.rotation)


def _pairs(points: Iterable[complex]) -> tuple[tuple[float, float], ...]:
    return tuple((point.real, point.imag) for point in points)
