"""The pictures of a Tiled map as sprites, and the atlas in which its figures are baked.

`bake level.tmx` puts each figure that the map makes of several tiles into level.tmx.figures.png,
and then bakes that like any other art. So its maps are written, kept fresh and painted on as all
others are. A figure is found again by its pixels, so an old atlas can only lack one.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Pixels
from retrolight.assets import sidecars
from retrolight.assets.picture import Picture, open_picture
from retrolight.assets.write import Baked, bake_file
from retrolight.bake.maps import Maps
from retrolight.bake.settings import check
from retrolight.bake.tiles.layer import TileBaker, picture_key
from retrolight.bake.tiles.pieces import pack_figures, unpack_figure
from retrolight.errors import RetrolightError
from retrolight.files.outputs import write_outputs
from retrolight.files.ownership import Owner
from retrolight.formats.art import image
from retrolight.formats.art.base import Frame, TilesetUse
from retrolight.formats.tiled.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, TURN_120
from retrolight.formats.tiled.level import TiledLayer, TiledMap, read
from retrolight.formats.tiled.properties import is_true
from retrolight.formats.tiled.tilesets import MAX_TILES, TiledImage, TiledTileset
from retrolight.sprite.sheet import Animation
from retrolight.sprite.sprite import Sprite

_ATLAS = ".figures"
_SAMPLE = 256  # cells across the corner of a map that stands for all of it
_FROM_TILED = {"frame", "margin", "spacing"}


def atlas_of(level: Path) -> Path:
    """The JSON file of a map's figures. Their picture is beside it."""
    return level.with_name(f"{level.name}{_ATLAS}.json")


def is_figure_atlas(path: Path) -> bool:
    return path.stem.endswith(_ATLAS)


class _Tile(NamedTuple):
    """One tile of a tileset."""

    sprite: Callable[[], Sprite]
    drawn: Pixels
    """Its pixels before any snap to a palette."""


class _Tiles(Sequence[Sprite]):
    """A map's tiles by number. Each sprite is made when first asked for, since most never are."""

    def __init__(self, tiles: Mapping[int, _Tile]) -> None:
        self._tiles, self._count = tiles, max(tiles, default=0) + 1
        self._made: dict[int, Sprite] = {}

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        number = range(self._count)[index]
        if isinstance(number, range):
            return [self[each] for each in number]
        if number not in self._tiles:
            return self._gap
        if number not in self._made:
            self._made[number] = self._tiles[number].sprite()
        return self._made[number]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    @cached_property
    def _gap(self) -> Sprite:
        return Sprite.from_pixels(np.zeros((0, 0, 4), np.uint8))


class LevelArt:
    """A map with its pictures opened. One that is missing is an error only if the map shows it."""

    def __init__(self, saved: TiledMap, options: Mapping[str, Any]) -> None:
        self.saved, self._options = saved, check(options)
        self._pictures: dict[TiledImage, Picture | RetrolightError] = {}
        self._loaded: dict[TiledTileset, dict[int, _Tile]] = {}
        self._shown: dict[tuple[TiledTileset, int], Sprite] = {}
        self.offsets: dict[int, tuple[int, int]] = {}
        self.animations: dict[int, Animation] = {}
        self.collision_shapes: dict[int, list[NDArray[np.float64]]] = {}
        numbered: dict[int, _Tile] = {}
        for first, stop, tileset in self._ranges:
            own = {n: pair for n, pair in self._tiles_of(tileset).items() if first + n < stop}
            numbered |= {first + n: self._add(tileset, first, n, own) for n in own}
        self._drawn = {number: tile.drawn for number, tile in numbered.items()}
        self.tiles: Sequence[Sprite] = _Tiles(numbered)
        """By number. One that no tileset has is an empty sprite."""
        self._present = np.zeros(len(self.tiles) + 1, bool)
        self._present[list(numbered)] = True

    @cached_property
    def baker(self) -> TileBaker:
        size = self.saved.projection.tile_size
        return TileBaker(self.tiles, size, self._drawn, self._stored_figures())

    @property
    def is_stored(self) -> bool:
        """Whether all its pictures are read from a bake, so that no figure may be computed."""
        return all(each.is_stored for each in self._pictures.values() if isinstance(each, Picture))

    @property
    def files(self) -> list[Path]:
        """All that the map is read from."""
        pictures = [each for each in self._pictures.values() if isinstance(each, Picture)]
        named = [each.source for each in self.saved.images if isinstance(each.source, Path)]
        return [*self.saved.files, *named, *(path for each in pictures for path in each.inputs)]

    def tiles_with(self, name: str) -> set[int]:
        """The tiles for which a property is true. A tileset's own value is its tiles' default."""
        found: set[int] = set()
        for first, stop, tileset in self._ranges:
            said = {
                first + n: t.properties[name]
                for n, t in tileset.tiles.items()
                if name in t.properties
            }
            if is_true(tileset.properties.get(name)):
                said = dict.fromkeys(range(first, min(stop, len(self.tiles))), True) | said
            found |= {n for n in said if is_true(said[n]) and n < min(stop, len(self.tiles))}
        return found

    def cells_of(self, layer: TiledLayer) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        """A layer's tile numbers and flips. A tile that its tileset no longer has is left out."""
        lost = ~self._present[np.minimum(layer.grid, len(self.tiles))] & (layer.grid >= 0)
        numbers = np.unique(layer.grid[lost])
        for first, stop, tileset in self._ranges:
            for number in numbers[(first <= numbers) & (numbers < stop)][:256].tolist():
                self.tile(tileset, number - first)  # which raises if a file is to blame
        hexagonal = self.saved.projection.orientation == "hexagonal"
        flips = layer.flips if hexagonal else layer.flips & np.uint8(TURN_120 - 1)
        return np.where(lost, np.int32(-1), layer.grid), flips

    def tile(self, tileset: TiledTileset, number: int) -> Sprite | None:
        """A tile that the map shows, by its ID within a tileset."""
        if tileset.fault:
            raise RetrolightError(f"{tileset.fault} (a tileset of {self.saved.path})")
        if found := self._tiles_of(tileset).get(number):
            if (tileset, number) not in self._shown:
                self._shown[tileset, number] = found.sprite()
            return self._shown[tileset, number]
        if source := tileset.image or (number in tileset.tiles and tileset.tiles[number].image):
            self._picture(source)
        return None

    def picture_of(self, layer: TiledLayer) -> TileBaker | None:
        """What an image layer shows, as one tile.

        A hidden one, such as a sketch, is baked only if it is used, and may have been left behind.
        """
        if layer.image is None or not (
            layer.visible or isinstance(self._open(layer.image), Picture)
        ):
            return None
        picture = self._picture(layer.image)
        frame = _still(picture)
        drawn = _drawn(picture, frame)
        tiles = _Tiles({0: _Tile(partial(self._sprite, picture, frame), drawn)})
        if layer.visible:
            _ = tiles[0]  # now, so that whatever is wrong with its maps is said now
        return TileBaker(tiles, (drawn.shape[1], drawn.shape[0]), {0: drawn})

    def plain_picture(self, path: Path) -> Sprite:
        """A picture that needs no normals."""
        return Sprite.from_pixels(image.read_pixels(path))

    def figure_settings(self) -> dict[str, Any]:
        """The settings of the atlas: those that most of the tiles have."""
        counts: Counter[tuple[tuple[str, Any], ...]] = Counter()
        for picture in self._pictures.values():
            if isinstance(picture, Picture) and picture.options.method == "auto":
                counts[picture.surface_settings] += len(picture.frames)
        return dict(max(counts, key=counts.__getitem__, default=()))

    @cached_property
    def _ranges(self) -> list[tuple[int, int, TiledTileset]]:
        """Each tileset, after its first number and the first that is no longer its own."""
        tilesets = self.saved.tilesets
        return list(zip(tilesets, [*tilesets, MAX_TILES][1:], tilesets.values(), strict=False))

    def _add(
        self, tileset: TiledTileset, first: int, number: int, own: Mapping[int, _Tile]
    ) -> _Tile:
        """Note what a tile layer needs to know of a tile, and return it as a layer draws it."""
        shown, scale, offset = own[number], np.ones(2), tileset.offset
        if tileset.fits_cell:
            cell, size = np.array(self.saved.projection.tile_size), shown.drawn.shape[1::-1]
            scale = np.full(2, (cell / size).min()) if tileset.keeps_aspect else cell / size
            width, height = np.rint(scale * size).clip(1).astype(int).tolist()
            centred = (cell - (width, height)) * (0.5, -0.5)
            x, y = np.rint(scale * offset + centred).astype(int).tolist()
            sprite, offset = shown.sprite().scale((width, height)), (x, y)
            shown = _Tile(lambda: sprite, sprite.pixels)
        if any(offset):
            self.offsets[first + number] = offset
        if tile := tileset.tiles.get(number):
            frames = [(first + n, seconds) for n, seconds in tile.animation if n in own]
            if sum(seconds for _, seconds in frames):
                self.animations[first + number] = Animation(*zip(*frames, strict=True))
            if tile.collision:
                shapes = [
                    np.array([(p.real, p.imag) for p in each]) * scale for each in tile.collision
                ]
                self.collision_shapes[first + number] = shapes
        return shown

    def _tiles_of(self, tileset: TiledTileset) -> dict[int, _Tile]:
        """Each tile that can be read, by its ID."""
        if tileset not in self._loaded:
            tiles = self._loaded[tileset] = {}
            if tileset.image and isinstance(picture := self._open(tileset.image), Picture):
                self._sprite(picture, picture.frames[0])  # which bakes them all, or says why not
                for number, frame in enumerate(picture.frames):
                    sprite = partial(self._sprite, picture, frame)
                    tiles[number] = _Tile(sprite, picture.art.pixels[frame.window])
            for number, tile in tileset.tiles.items():
                if tile.image and isinstance(self._open(tile.image), Picture):
                    whole, drawn = self._whole(tile.image)
                    x, y, width, height = tile.part or (0, 0, *whole.size)
                    if (part := drawn[y : y + height, x : x + width]).size:
                        tiles[number] = _Tile(partial(whole.crop, x, y, width, height), part)
        return self._loaded[tileset]

    def _whole(self, source: TiledImage) -> tuple[Sprite, Pixels]:
        """A picture as one sprite. Of an animation it is the first frame."""
        picture = self._picture(source)
        frame = _still(picture)
        return self._sprite(picture, frame), _drawn(picture, frame)

    def _sprite(self, picture: Picture, frame: Frame | None) -> Sprite:
        return picture.sprite(frame)

    def _picture(self, source: TiledImage) -> Picture:
        found = self._open(source)
        if isinstance(found, RetrolightError):
            raise RetrolightError(f"{found} (a picture of {source.named_in})") from found
        return found

    def _open(self, source: TiledImage) -> Picture | RetrolightError:
        if source not in self._pictures:
            try:
                file = source.source
                art = file if isinstance(file, Path) else image.decode("the embedded picture", file)
                picture = open_picture(art, **{**source.settings, **self._options})
                if terrains := _terrains_of(self.saved, source):
                    picture = replace(picture, art=replace(picture.art, use=TilesetUse(terrains)))
                self._pictures[source] = picture
            except RetrolightError as error:
                self._pictures[source] = error
        return self._pictures[source]

    def _stored_figures(self) -> dict[tuple[str, object], Maps]:
        """The figures in the map's atlas, if that has been baked with the tiles' settings."""
        path = atlas_of(self.saved.path)
        if not os.path.lexists(path):
            return {}
        picture = open_picture(path, **self.figure_settings())
        if not picture.is_stored:
            return {}
        pixels, settings = picture.art.pixels, picture.surface_settings
        return {
            (picture_key(pixels[frame.window][1:-1, 1:-1]), settings): unpack_figure(
                picture.maps, frame
            )
            for frame in picture.frames
        }


def _still(picture: Picture) -> Frame | None:
    """The first frame of an animation. None stands for the whole of any other picture."""
    return picture.frames[0] if picture.animations else None


def _drawn(picture: Picture, frame: Frame | None) -> Pixels:
    return frame.cut(picture.art.pixels) if frame else picture.art.pixels


def _terrains_of(saved: TiledMap, source: TiledImage) -> tuple[Mapping[int, tuple[int, ...]], ...]:
    """The terrain sets of the tilesets that are cut from a picture."""
    tilesets = (each for each in saved.tilesets.values() if each.image == source)
    return tuple(terrains for tileset in tilesets for terrains in tileset.terrains)


def use_of(saved: TiledMap, source: TiledImage) -> TilesetUse | None:
    """How a map uses a sheet. With it, a bake gives each tile the one map that suits it best."""
    if source.frame is None:
        return None
    terrains, firsts = _terrains_of(saved, source), [*saved.tilesets, MAX_TILES]
    ranges = [pair for pair in pairwise(firsts) if saved.tilesets[pair[0]].image == source]
    layers = [layer for layer in saved.layers if layer.grid.size and layer.visible]
    projection = saved.projection
    if not (layers and ranges) or (projection.orientation, projection.tile_size) != (
        "orthogonal",
        source.frame,
    ):
        return TilesetUse(terrains)
    (first, stop), width = ranges[0], min(max(layer.grid.shape[1] for layer in layers), _SAMPLE)

    def stacked(name: str, gap: int) -> NDArray[Any]:
        parts = [getattr(layer, name)[:_SAMPLE, :_SAMPLE] for layer in layers]
        return np.vstack(
            [np.pad(p, ((0, 1), (0, width - p.shape[1])), constant_values=gap) for p in parts]
        )[:-1]

    numbers = stacked("grid", -1)
    cells = np.where((numbers >= first) & (numbers < stop), numbers - np.int32(first), np.int32(-1))
    flips = FLIP_X | FLIP_Y | FLIP_DIAGONAL * (source.frame[0] == source.frame[1])
    return TilesetUse(terrains, cells, stacked("flips", 0) & np.uint8(flips))


def shown_images(saved: TiledMap) -> list[TiledImage]:
    """A map's pictures, without any that are missing and that `load_map` can do without."""
    missing = {
        i for i in saved.images if isinstance(i.source, Path) and not os.path.lexists(i.source)
    }
    return [each for each in saved.images if each not in missing]


class _FlatLevelArt(LevelArt):
    """The same tiles with no normals, which is enough to find the figures."""

    def _sprite(self, picture: Picture, frame: Frame | None) -> Sprite:
        pixels = _drawn(picture, frame)
        blank = np.zeros(pixels.shape[:2], np.uint8)
        flat = Sprite.from_pixels(pixels, palette=picture.palette, indices=blank)
        return replace(flat, rebake=picture.rebake(frame))


def bake_level(path: Path, asked: Mapping[str, Any], force: bool = False) -> Baked | None:
    """Bring the atlas of a map's figures up to date, and bake it. `None` if it has no figures."""
    saved = read(path)
    art = _FlatLevelArt(saved, {name: asked[name] for name in asked.keys() - _FROM_TILED})
    for layer in saved.layers:  # so that a missing picture is reported, if the map shows it
        art.picture_of(layer)
        art.cells_of(layer)
        for each in filter(None, (thing.tile for thing in layer.objects)):
            art.tile(each.tileset, each.id)
    baker, found = TileBaker(art.tiles, saved.projection.tile_size, art._drawn), Counter[Any]()
    for layer in saved.layers:
        if layer.grid.size and saved.projection.orientation == "orthogonal":
            found += baker.census(*art.cells_of(layer), art.animations)
    pictures = [baker.finder.picture(figure)[0] for figure in baker.affordable(found)]
    if not pictures:
        return None
    distinct = {picture_key(picture): picture for picture in pictures}
    # In an order that moving things about on the map does not change.
    keys = sorted(distinct, key=lambda key: (distinct[key].shape, key), reverse=True)
    packed, atlas = pack_figures([distinct[key] for key in keys]), atlas_of(path)
    frames = [{"frame": {"x": f.x, "y": f.y, "w": f.width, "h": f.height}} for f in packed.frames]
    document = {"frames": frames, "meta": {"image": atlas.with_suffix(".png").name}}
    files = {
        atlas.with_suffix(".png"): image.encode_png(packed.pixels),
        atlas: json.dumps(document, indent=1).encode(),
    }
    write_outputs(files, Owner("bake", saved.path), art.files, force)
    name = sidecars.stem(atlas.with_suffix(".png"))
    return bake_file(atlas, name, art.figure_settings(), force, reset=True)
