"""Orthogonal maps from the Tiled editor (.tmx and .tmj), through pytiled-parser.

Tiles are numbered across all of a map's tilesets from 0: Tiled's global ID less one.
"""

import cmath
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pytiled_parser
from numpy.typing import NDArray
from pytiled_parser import tiled_object

from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes

MAX_BYTES = 1 << 28
MAX_CELLS = 1 << 26
MAX_TILES = 1 << 20

_FLIP_SHIFT = 29  # the top three bits of an ID: mirror x, mirror y, swap x and y
_ID = (1 << 28) - 1
_ELLIPSE_SIDES = 16


@dataclass(frozen=True)
class Tileset:
    """A picture that holds the tiles from number `first` on: a grid of them, or one."""

    path: Path
    first: int
    key: str | None = None
    """The colour that is not drawn."""
    frame: tuple[int, int] | None = None
    margin: int = 0
    spacing: int = 0
    part: tuple[int, int, int, int] | None = None
    offset: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class TileLayer:
    """A grid of tile numbers, with -1 for none."""

    name: str
    grid: NDArray[np.int32]
    flips: NDArray[np.uint8]
    pos: tuple[float, float]
    visible: bool
    opacity: float
    solid: bool
    picture: Tileset | None = None
    """For an image layer, its one tile."""


@dataclass(frozen=True)
class Thing:
    """An object: its corners in the world, and its tile number and flips if it shows one."""

    name: str
    kind: str
    points: tuple[tuple[float, float], ...]
    closed: bool
    tile: tuple[int, int] | None
    properties: Mapping[str, Any]


@dataclass
class Map:
    """All that a map file says."""

    tile_size: tuple[int, int]
    sources: list[Tileset] = field(default_factory=list)
    layers: list[TileLayer] = field(default_factory=list)
    things: list[Thing] = field(default_factory=list)
    solid: set[int] = field(default_factory=set)
    animations: dict[int, list[tuple[int, float]]] = field(default_factory=dict)
    """Tile numbers and their seconds."""
    alignments: dict[int, str] = field(default_factory=dict)
    """By each tileset's first number: the point of a tile object that its position names."""


def read(path: Path) -> Map:
    """A map and its tilesets. Groups are flattened."""
    read_bytes(path, MAX_BYTES)
    try:
        tiled = pytiled_parser.parse_map(path, "utf-8-sig")
        if tiled.orientation != "orthogonal":
            raise RetrolightError(f"{path} is {tiled.orientation}; only orthogonal maps are drawn")
        found = Map((int(tiled.tile_size.width), int(tiled.tile_size.height)))
        for first, tileset in tiled.tilesets.items():
            _add_tileset(found, tileset, first - 1, path)
        top = TileLayer("", *_split([[0]]), (0, 0), True, 1, False)
        _add_layers(found, tiled.layers, top, path)
    except RetrolightError:
        raise
    except OSError as error:
        raise RetrolightError(f"{path} needs {error.filename}: {error.strerror}") from error
    except Exception as error:  # the parser passes on whatever a damaged file makes Python raise
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise RetrolightError(f"{path} is not a whole map ({cause}); save it from Tiled") from error
    return found


def _add_tileset(found: Map, tileset: pytiled_parser.Tileset, first: int, path: Path) -> None:
    shift = tileset.tile_offset or (0, 0)
    offset = int(shift[0]), int(shift[1])
    if not 0 <= first + max(tileset.tiles or [0]) < MAX_TILES:
        raise RetrolightError(f"{path} numbers its tiles past {MAX_TILES:,}; save it from Tiled")
    found.alignments[first] = tileset.alignment or "unspecified"
    if tileset.image:
        key, frame = _key(tileset.transparent_color), (tileset.tile_width, tileset.tile_height)
        layout = frame, tileset.margin, tileset.spacing
        found.sources.append(
            Tileset(path.parent / tileset.image, first, key, *layout, None, offset)
        )
    for number, tile in (tileset.tiles or {}).items():
        if tile.image:
            part = (tile.x, tile.y, tile.width, tile.height) if tile.width else None
            source = Tileset(path.parent / tile.image, first + number, part=part, offset=offset)
            found.sources.append(source)
        if (tile.properties or {}).get("solid"):
            found.solid.add(first + number)
        if tile.animation:
            frames = [(first + frame.tile_id, frame.duration / 1000) for frame in tile.animation]
            found.animations[first + number] = frames


def _add_layers(
    found: Map, layers: list[pytiled_parser.Layer], group: TileLayer, path: Path
) -> None:
    for layer in layers:
        own = replace(
            group,
            name=layer.name,
            pos=(group.pos[0] + layer.offset[0], group.pos[1] + layer.offset[1]),
            visible=group.visible and layer.visible,
            opacity=group.opacity * layer.opacity,
            solid=group.solid or bool((layer.properties or {}).get("solid")),
        )
        if isinstance(layer, pytiled_parser.LayerGroup):
            _add_layers(found, layer.layers or [], own, path)
        elif isinstance(layer, pytiled_parser.ObjectLayer):
            found.things += [_thing(thing, own.pos, found) for thing in layer.tiled_objects]
        elif isinstance(layer, pytiled_parser.ImageLayer) and layer.image.name:
            picture = Tileset(path.parent / layer.image, 0, _key(layer.transparent_color))
            found.layers.append(replace(own, grid=own.grid * 0, picture=picture))
        elif isinstance(layer, pytiled_parser.TileLayer):
            ids, (column, row) = _joined(layer, path)
            grid, flips = _split(ids)
            pos = own.pos[0] + column * found.tile_size[0], own.pos[1] + row * found.tile_size[1]
            found.layers.append(replace(own, grid=grid, flips=flips, pos=pos))


def _joined(layer: pytiled_parser.TileLayer, path: Path) -> tuple[Any, tuple[int, int]]:
    """A layer's IDs and its first cell. An infinite map's chunks are put into one grid."""
    if not layer.chunks:
        return layer.data or [[0]], (0, 0)
    corners = np.array([chunk.coordinates for chunk in layer.chunks], np.int64)
    first = corners.min(axis=0)
    columns, rows = (corners + [chunk.size for chunk in layer.chunks]).max(axis=0) - first
    if int(columns) * int(rows) > MAX_CELLS:
        raise RetrolightError(f"{path}: {layer.name} spans over {MAX_CELLS:,} cells; split the map")
    ids = np.zeros((int(rows), int(columns)), np.uint32)
    for chunk, (x, y) in zip(layer.chunks, corners - first, strict=True):
        ids[y : y + len(chunk.data), x : x + len(chunk.data[0])] = chunk.data
    return ids, (int(first[0]), int(first[1]))


def _split(ids: Any) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Global IDs as tile numbers and flips.

    >>> _split([0, 5, 0x80000005])
    (array([-1,  4,  4], dtype=int32), array([0, 0, 4], dtype=uint8))
    """
    words = np.array(ids, np.uint32)
    return (words & _ID).astype(np.int32) - np.int32(1), (words >> _FLIP_SHIFT).astype(np.uint8)


def _thing(thing: tiled_object.TiledObject, offset: tuple[float, float], found: Map) -> Thing:
    tile, left, top = None, 0.0, 0.0
    if isinstance(thing, tiled_object.Tile):
        tile = (thing.gid & _ID) - 1, thing.gid >> _FLIP_SHIFT
        corner = found.alignments[max(first for first in found.alignments if first <= tile[0])]
        corner = corner.replace("unspecified", "bottomleft")
        left = thing.size[0] * (0 if "left" in corner else 1 if "right" in corner else 0.5)
        top = thing.size[1] * (0 if "top" in corner else 1 if "bottom" in corner else 0.5)
    origin = complex(*thing.coordinates) + complex(*offset)
    turn = cmath.rect(1, math.radians(thing.rotation))
    corners = [origin + complex(x - left, y - top) * turn for x, y in _corners(thing)]
    points = tuple((point.real, point.imag) for point in corners)
    closed = not isinstance(thing, tiled_object.Polyline)
    return Thing(thing.name or "", thing.class_ or "", points, closed, tile, thing.properties or {})


def _corners(thing: tiled_object.TiledObject) -> Iterator[tuple[float, float]]:
    width, height = thing.size
    if isinstance(thing, tiled_object.Polygon | tiled_object.Polyline):
        yield from thing.points
    elif isinstance(thing, tiled_object.Ellipse):
        for angle in np.linspace(0, math.tau, _ELLIPSE_SIDES, endpoint=False):
            yield width * (1 + math.cos(angle)) / 2, height * (1 + math.sin(angle)) / 2
    else:
        yield from ((0, 0), (width, 0), (width, height), (0, height))


def _key(color: pytiled_parser.Color | None) -> str | None:
    return color and "#" + bytes(color[:3]).hex()
