"""A tileset: where its pictures are, and what is said about each tile."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from retrolight.errors import RetrolightError
from retrolight.formats.tiled import shapes
from retrolight.formats.tiled.document import Node, open_document
from retrolight.formats.tiled.properties import read_properties

MAX_TILES = 1 << 20
MAX_SIDE = 8192
"""Of a tile or a cell, in pixels."""

_ALIGNMENTS = "unspecified topleft top topright left center right bottomleft bottom bottomright"


@dataclass(frozen=True)
class TiledImage:
    """A picture that a map uses: one tile, or a grid of them."""

    source: Path | bytes
    """Its file, or the content of one that is embedded."""
    named_in: Path = field(compare=False)
    key: str | None = None
    """The colour that is not drawn."""
    frame: tuple[int, int] | None = None
    margin: int = 0
    spacing: int = 0

    @property
    def settings(self) -> dict[str, Any]:
        """The settings of `load_sheet` that read it as Tiled does."""
        grid = {"frame": self.frame, "margin": self.margin, "spacing": self.spacing, "ragged": True}
        return {"key": self.key} | (grid if self.frame else {})


@dataclass(frozen=True)
class TiledTile:
    """What a tileset says about one tile."""

    kind: str = ""
    """Its class."""
    properties: Mapping[str, Any] = field(default_factory=dict)
    image: TiledImage | None = None
    part: tuple[int, int, int, int] | None = None
    """The x, y, width and height of the part of `image` that it shows."""
    animation: tuple[tuple[int, float], ...] = ()
    """IDs within the tileset, and their seconds."""
    collision: tuple[tuple[complex, ...], ...] = ()
    """Polygons, measured from its top left. A polyline runs there and back."""


@dataclass(frozen=True, eq=False)
class TiledTileset:
    """Tiles that are cut from one `image`, or that each have their own."""

    path: Path
    image: TiledImage | None = None
    tiles: Mapping[int, TiledTile] = field(default_factory=dict)
    """By ID within the tileset. A tile about which nothing is said is left out."""
    properties: Mapping[str, Any] = field(default_factory=dict)
    offset: tuple[int, int] = (0, 0)
    alignment: str = "unspecified"
    """The point of a tile object that its position names."""
    fits_cell: bool = False
    """Whether a layer scales its tiles to the size of a cell."""
    keeps_aspect: bool = False
    terrains: tuple[Mapping[int, tuple[int, ...]], ...] = ()
    """For each terrain set, the terrain on each tile's top side, top right corner, right side and
    so on round. 0 is none."""
    fault: RetrolightError | None = None
    """Why its file cannot be read. That matters only if the map uses one of its tiles."""


def open_tileset(path: Path, folder: Path) -> TiledTileset:
    """A tileset in a file of its own, for a map in `folder`."""
    try:
        return read_tileset(open_document(path, "tileset"), folder)
    except RetrolightError as error:
        return TiledTileset(path, fault=error)


def read_tileset(node: Node, folder: Path) -> TiledTileset:
    """The number of tiles and of columns follow from the picture, so they are not read."""
    tiles = _tile_nodes(node)
    offset = node.child("tileoffset")
    return TiledTileset(
        path=node.path,
        image=read_image(node, cut=True),
        tiles={number: _tile(tile, folder) for number, tile in tiles.items()},
        properties=read_properties(node, folder),
        offset=(
            offset.whole("x", 0, -MAX_SIDE, MAX_SIDE),
            offset.whole("y", 0, -MAX_SIDE, MAX_SIDE),
        ),
        alignment=node.choice("objectalignment", _ALIGNMENTS.split()),
        fits_cell=node.text("tilerendersize") == "grid",
        keeps_aspect=node.text("fillmode") == "preserve-aspect-fit",
        terrains=tuple(filter(None, [*map(_wang_set, node.children("wangsets")), _terrain(tiles)])),
    )


def read_image(node: Node, cut: bool = False) -> TiledImage | None:
    """The picture of a tile or an image layer, or with `cut` that of a tileset, if there is one."""
    source: Path | bytes
    if "image" in node:
        source = node.file("image")
    elif "embedded" in node:
        try:
            source = base64.b64decode(node.text("embedded"))
        except ValueError as error:
            raise node.fault(f"the picture in {node.title} is damaged") from error
    else:
        return None
    color = node.color("transparentcolor")
    key = color and "#" + bytes(color[:3]).hex()
    if not cut:
        return TiledImage(source, node.path, key)
    margin, spacing = (node.whole(name, 0, 0, MAX_SIDE) for name in ("margin", "spacing"))
    return TiledImage(source, node.path, key, tile_size(node), margin, spacing)


def tile_size(node: Node) -> tuple[int, int]:
    return node.whole("tilewidth", 0, 1, MAX_SIDE), node.whole("tileheight", 0, 1, MAX_SIDE)


def _tile_nodes(node: Node) -> dict[int, Node]:
    if isinstance(node.values.get("tiles"), dict) or "tileproperties" in node:
        # JSON before Tiled 1.2 has tables by ID, with the properties in tables of their own.
        tiles, own, types = map(node.child, ("tiles", "tileproperties", "tilepropertytypes"))
        rows = [
            {**tiles.child(key).values, "id": key}
            | {"properties": own.values.get(key), "propertytypes": types.values.get(key)}
            for key in {**tiles.values, **own.values}
        ]
        node = node.wrap("tileset", {"tiles": rows})
    return {tile.whole("id", 0, 0, MAX_TILES - 1): tile for tile in node.children("tiles")}


def _tile(node: Node, folder: Path) -> TiledTile:
    x, y, width, height = (node.whole(name, 0, 0) for name in ("x", "y", "width", "height"))
    frames = [
        (frame.whole("tileid", 0, 0, MAX_TILES - 1), frame.number("duration", 0, 0, 2**32) / 1000)
        for frame in node.children("animation")
    ]
    collision = []
    for each in node.child("objectgroup").children("objects"):
        points = shapes.outline(each)
        if len(set(points)) > 1:
            collision.append((*points, *points[::-1] * (shapes.shape_of(each) == "polyline")))
    return TiledTile(
        kind=node.text("type") or node.text("class"),
        properties=read_properties(node, folder),
        image=read_image(node),
        part=(x, y, width, height) if width and height else None,
        animation=tuple(frames),
        collision=tuple(collision),
    )


def _wang_set(node: Node) -> dict[int, tuple[int, ...]]:
    terrains = {}
    for tile in node.children("wangtiles"):
        saved = tile.values.get("wangid")
        if isinstance(saved, str) and saved.startswith("0x"):  # before Tiled 1.5: a digit each
            digits = saved[2:].lower().zfill(8)[::-1]
            saved = ["0123456789abcdef".find(digit) for digit in digits]
        terrains[tile.whole("tileid", 0, 0)] = _numbers(tile, "wangid", saved, 8, 0)
    return terrains


def _terrain(tiles: Mapping[int, Node]) -> dict[int, tuple[int, ...]]:
    """The terrain set of a file from before Tiled 1.5, which names only corners."""
    terrains: dict[int, tuple[int, ...]] = {}
    for number, tile in tiles.items():
        if "terrain" in tile:
            corners = _numbers(tile, "terrain", tile.values["terrain"], 4, -1)
            top_left, top_right, bottom_left, bottom_right = (corner + 1 for corner in corners)
            terrains[number] = 0, top_right, 0, bottom_right, 0, bottom_left, 0, top_left
    return terrains


def _numbers(node: Node, key: str, saved: Any, count: int, unset: int) -> tuple[int, ...]:
    try:
        listed = saved.split(",") if isinstance(saved, str) else saved
        numbers = tuple(unset if each == "" else int(each) for each in listed)
    except (TypeError, ValueError, OverflowError):
        numbers = ()
    if len(numbers) != count:
        raise node.bad(key, f"{count} numbers")
    return numbers
