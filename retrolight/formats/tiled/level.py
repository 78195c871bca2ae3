"""A whole map: its tilesets, and its layers with their groups flattened.

Tiles are numbered across all of a map's tilesets from 0, which is Tiled's global ID less one.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrolight.formats.tiled import shapes
from retrolight.formats.tiled.cells import MAX_CELLS, read_cells, split_ids
from retrolight.formats.tiled.document import Node, open_document
from retrolight.formats.tiled.projection import ORIENTATIONS, RENDER_ORDERS, Projection
from retrolight.formats.tiled.properties import read_properties
from retrolight.formats.tiled.tilesets import (
    MAX_SIDE,
    MAX_TILES,
    TiledImage,
    TiledTile,
    TiledTileset,
    open_tileset,
    read_image,
    read_tileset,
    tile_size,
)

_WHITE = (255, 255, 255, 255)


class TileReference(NamedTuple):
    """The tile that an object shows."""

    tileset: TiledTileset
    id: int
    flips: int

    @property
    def tile(self) -> TiledTile:
        return self.tileset.tiles.get(self.id) or TiledTile()


@dataclass(frozen=True)
class TiledObject:
    """An object, with all that it inherits from its template and its tile."""

    id: int
    name: str
    kind: str
    shape: str
    """One of `shapes.KINDS`, or "rectangle"."""
    origin: complex
    """Its position in the world, about which it is turned."""
    depth: float
    """Its y as saved, by which a layer may order its objects."""
    size: tuple[float, float]
    """As saved. For a tile object, 0 stands for the tile's own width or height."""
    rotation: float
    """Degrees clockwise."""
    points: tuple[complex, ...]
    """Its corners in the world. Those of a tile object depend on the tile's picture."""
    tile: TileReference | None
    visible: bool
    opacity: float
    text: str | None
    properties: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class TiledLayer:
    """A layer, with all that it inherits from its groups."""

    kind: str = "group"
    """Or "tilelayer", "imagelayer" or "objectgroup"."""
    name: str = ""
    groups: tuple[str, ...] = ()
    offset: complex = 0j
    visible: bool = True
    tint: tuple[float, ...] = (1, 1, 1, 1)
    """What its red, green, blue and alpha are multiplied by. Its opacity is part of this."""
    mode: str = ""
    """Its blend mode, such as "multiply"."""
    parallax: tuple[float, float] = (1, 1)
    properties: Mapping[str, Any] = field(default_factory=dict)
    grid: NDArray[np.int32] = field(default_factory=lambda: np.zeros((0, 0), np.int32))
    flips: NDArray[np.uint8] = field(default_factory=lambda: np.zeros((0, 0), np.uint8))
    """`offset` places the box of the first cell of `grid`, as `Projection.corner` measures it."""
    image: TiledImage | None = None
    repeat: tuple[bool, bool] = (False, False)
    objects: tuple[TiledObject, ...] = ()
    by_depth: bool = False
    """Whether its objects are drawn from the top of the map down, and not in their order."""


@dataclass(frozen=True)
class TiledMap:
    """All that a map file says."""

    path: Path
    projection: Projection
    tilesets: Mapping[int, TiledTileset]
    """By the number of their first tile, in order."""
    layers: tuple[TiledLayer, ...]
    background: tuple[int, int, int, int] | None
    parallax_origin: tuple[float, float]
    properties: Mapping[str, Any]
    files: tuple[Path, ...]
    """The map, and the tilesets and templates that it names."""

    @property
    def images(self) -> list[TiledImage]:
        """Every picture that it names, once."""
        shown = (each.tile.tileset for layer in self.layers for each in layer.objects if each.tile)
        images = [layer.image for layer in self.layers]
        for tileset in dict.fromkeys([*self.tilesets.values(), *shown]):
            images += [tileset.image, *(tile.image for tile in tileset.tiles.values())]
        return list(dict.fromkeys(filter(None, images)))


def read(path: Path) -> TiledMap:
    """A map with its tilesets and templates. No picture is opened."""
    return _MapReader(open_document(path, "map")).read()


def _projection(root: Node) -> Projection:
    if "orientation" not in root:
        raise root.fault("it has no orientation, so it is not a map")
    orientation = root.choice("orientation", ORIENTATIONS)
    skew_x, skew_y = (root.whole(key, 0, -MAX_SIDE, MAX_SIDE) for key in ("skewx", "skewy"))
    return Projection(
        tile_size(root),
        orientation,
        root.choice("renderorder", RENDER_ORDERS),
        root.choice("staggeraxis", ("y", "x")),
        root.text("staggerindex") == "even",
        root.whole("hexsidelength", 0, 0, MAX_SIDE) if orientation == "hexagonal" else 0,
        (skew_x, skew_y) if orientation == "oblique" else (0, 0),
    )


class _MapReader:
    """Reads one map, and each file that it names once."""

    def __init__(self, root: Node) -> None:
        self._root, self._folder = root, root.path.parent
        self._projection = _projection(root)
        self._external: dict[Path, TiledTileset] = {}
        self._templates: dict[Path, tuple[Node, TileReference | None]] = {}
        self._tilesets = dict(sorted(map(self._tileset, root.children("tilesets")), key=_first))
        self._room = MAX_CELLS
        # An isometric map's leftmost cell is the first of its last row.
        rows = root.whole("height", 0, 0) * (self._projection.orientation == "isometric")
        self._origin = complex((rows - 1) * self._projection.tile_size[0] // 2 if rows else 0)

    def read(self) -> TiledMap:
        root = self._root
        layers = tuple(self._layers(root, TiledLayer()))
        return TiledMap(
            root.path,
            self._projection,
            self._tilesets,
            layers,
            root.color("backgroundcolor"),
            (root.number("parallaxoriginx"), root.number("parallaxoriginy")),
            read_properties(root, self._folder),
            (root.path, *self._external, *self._templates),
        )

    def _tileset(self, node: Node) -> tuple[int, TiledTileset]:
        first = node.whole("firstgid", 1, 1, 2**32) - 1
        if "source" not in node:
            tileset = read_tileset(node, self._folder)
        elif (path := node.file("source")) in self._external:
            tileset = self._external[path]
        else:
            tileset = self._external[path] = open_tileset(path, self._folder)
        if first + max(tileset.tiles, default=0) >= MAX_TILES:
            raise node.fault(f"it numbers its tiles past {MAX_TILES:,}")
        return first, tileset

    def _layers(self, parent: Node, group: TiledLayer) -> Iterator[TiledLayer]:
        for node in parent.children("layers"):
            layer = self._inherit(node, group)
            if layer.kind == "group":
                yield from self._layers(node, replace(layer, groups=(*layer.groups, layer.name)))
            elif layer.kind == "tilelayer":
                yield self._tile_layer(node, layer)
            elif layer.kind == "imagelayer":
                # Before Tiled 0.15, x and y held the offset.
                offset = layer.offset + (0 if "offsetx" in node else shapes.position(node))
                repeat = node.flag("repeatx"), node.flag("repeaty")
                yield replace(layer, image=read_image(node), offset=offset, repeat=repeat)
            elif layer.kind == "objectgroup":
                objects = [self._object(each, layer.offset) for each in node.children("objects")]
                by_depth = node.text("draworder") != "index"
                yield replace(layer, objects=tuple(objects), by_depth=by_depth)

    def _inherit(self, node: Node, group: TiledLayer) -> TiledLayer:
        # Tiled ignores a tint that has no #, although it takes a transparent colour without one.
        color = node.color("tintcolor") if node.text("tintcolor").startswith("#") else None
        tint = np.divide(color or _WHITE, 255) * group.tint
        tint[3] *= min(node.number("opacity", 1, 0), 1)
        parallax = np.multiply([node.number(f"parallax{axis}", 1) for axis in "xy"], group.parallax)
        across, down = parallax.clip(-1e3, 1e3).tolist()
        return TiledLayer(
            kind=node.text("type"),
            name=node.text("name"),
            groups=group.groups,
            offset=group.offset + complex(node.number("offsetx"), node.number("offsety")),
            visible=group.visible and node.flag("visible", True),
            tint=tuple(tint.tolist()),
            mode=node.text("mode"),
            parallax=(across, down),
            properties={**group.properties, **read_properties(node, self._folder)},
        )

    def _tile_layer(self, node: Node, layer: TiledLayer) -> TiledLayer:
        ids, first = read_cells(node, self._room)
        self._room -= ids.size
        corner = self._projection.corner
        shift = self._origin + complex(*corner(*first)) - complex(*corner(0, 0))
        grid, flips = split_ids(ids)
        return replace(layer, grid=grid, flips=flips, offset=layer.offset + shift)

    def _object(self, node: Node, offset: complex) -> TiledObject:
        tile, properties = _tile_of(node, self._tilesets), read_properties(node, self._folder)
        if "template" in node:
            template, inherited = self._template(node.file("template"))
            tile = tile or inherited
            properties = read_properties(template, self._folder) | properties
            node = _filled_in(node, template)

        def project(point: complex) -> complex:
            return self._projection.from_tiled(point) + self._origin + offset

        own = tile.tile if tile else TiledTile()
        return TiledObject(
            id=node.whole("id", 0, 0, 2**32),
            name=node.text("name"),
            kind=node.text("type") or node.text("class") or own.kind,
            shape=shapes.shape_of(node),
            origin=project(shapes.position(node)),
            depth=node.number("y"),
            size=(node.number("width"), node.number("height")),
            rotation=node.number("rotation"),
            points=tuple(shapes.outline(node, project)),
            tile=tile,
            visible=node.flag("visible", True),
            opacity=min(node.number("opacity", 1, 0), 1),
            text=node.child("text").text("text") if "text" in node else None,
            properties={**own.properties, **properties},
        )

    def _template(self, path: Path) -> tuple[Node, TileReference | None]:
        if path not in self._templates:
            root = open_document(path, "template")
            tilesets = dict([self._tileset(root.child("tileset"))] if "tileset" in root else [])
            self._templates[path] = root.child("object"), _tile_of(root.child("object"), tilesets)
        return self._templates[path]


def _first(pair: tuple[int, TiledTileset]) -> int:
    return pair[0]


def _tile_of(node: Node, tilesets: Mapping[int, TiledTileset]) -> TileReference | None:
    number, flips = (int(part[0]) for part in split_ids([node.whole("gid", 0, 0, 2**32 - 1)]))
    if number < 0:
        return None
    firsts = list(tilesets)
    if not (after := bisect_right(firsts, number)):
        raise node.fault(f"{node.title} shows tile {number}, which is in no tileset")
    return TileReference(tilesets[firsts[after - 1]], number - firsts[after - 1], flips)


def _filled_in(node: Node, template: Node) -> Node:
    """An object, with its template's value for whatever it does not set itself."""
    own = {key: value for key, value in node.values.items() if key in node}
    if not (node.number("width") and node.number("height")):
        own = {key: value for key, value in own.items() if key not in ("width", "height")}
    replaced = ("id", "x", "y", *shapes.KINDS * (shapes.shape_of(node) != "rectangle"))
    inherited = {key: value for key, value in template.values.items() if key not in replaced}
    return replace(node, values=inherited | own)
