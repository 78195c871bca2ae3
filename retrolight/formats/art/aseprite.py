""".aseprite and .ase files, flattened as Aseprite would export them."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retrolight.arrays import Indices, Pixels
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats.art import image
from retrolight.formats.art.aseprite_blend import composite
from retrolight.formats.art.aseprite_chunks import AsepriteFile, Cel, parse
from retrolight.formats.art.base import MAX_PIXELS, Art, Layout, NotArt, lay_out, paged
from retrolight.formats.maps import foreign
from retrolight.formats.palette.adobe import SWATCH_MAGIC

MAP_LAYERS = {
    **dict.fromkeys(["normals", "normal", "normalmap", "normalsmap"], "normals"),
    **dict.fromkeys(["faces", "facemap"], "faces"),
    **dict.fromkeys(["height", "heightmap"], "height"),
    **dict.fromkeys(["glow", "glowmap"], "glow"),
}
"""The kind of map that a layer or group holds, by its name without case, spaces, _ and -."""

MAX_DRAWN = 8 * MAX_PIXELS
"""Pixels over all cels and groups in all frames."""


def read(path: Path, layout: Layout) -> Art:
    """Every frame side by side, with the tags as animations."""
    data = read_bytes(path, image.MAX_BYTES)
    if data.startswith(SWATCH_MAGIC):
        raise NotArt(f"{path} is an Adobe palette, not an Aseprite file; name it with --palette")
    try:
        document = parse(str(path), data)
        painter = _Painter(document)
        art, maps = painter.sort_layers()
        pages = [painter.draw(frame, art) for frame in range(len(document.frames))]
        layers = {
            kind: lay_out([painter.draw(frame, own, True).pixels for frame in range(len(pages))])
            for kind, own in maps.items()
        }
    except RetrolightError:
        raise
    except ValueError as error:
        raise RetrolightError(
            f"{path} cannot be read as an Aseprite file: {error}; save it again from Aseprite"
        ) from error
    pixels = lay_out([page.pixels for page in pages])
    colors = indices = None
    if document.depth == 1:
        indices = lay_out([page.indices for page in pages], document.transparent)
        colors = document.palettes[0][: max(document.palette_size, int(indices.max()) + 1), :3]
        if (colors[indices] != pixels[..., :3])[pixels[..., 3] > 0].any():
            colors = indices = None  # blending made colours that the palette does not have
    pixels, colors, guesses = image.clear(pixels, colors, indices, layout)
    frames, animations = paged(str(path), document.size, document.durations, document.tags, layout)
    return Art(
        pixels,
        frames,
        animations,
        colors,
        indices,
        layers=layers,
        pivot=document.pivot,
        guesses=guesses,
    )


class _Page(NamedTuple):
    pixels: Pixels
    indices: Indices
    """Of the topmost cel that shows at each pixel."""


class _Painter:
    def __init__(self, document: AsepriteFile) -> None:
        self.document, self.room = document, MAX_DRAWN
        self.lineage: list[list[int]] = []
        """For each layer, its groups from the outermost in, and then itself."""
        for number, layer in enumerate(document.layers):
            groups = [] if layer.parent is None else self.lineage[layer.parent]
            self.lineage.append([*groups, number])

    def sort_layers(self) -> tuple[set[int], dict[str, set[int]]]:
        """The layers that make up the picture, and those that make up each map."""
        layers = self.document.layers
        art: set[int] = set()
        maps: dict[str, set[int]] = {}
        for number, lineage in enumerate(self.lineage):
            names = [re.sub(r"[\s_-]", "", layers[step].name.lower()) for step in lineage]
            shown = [layers[step].visible for step in lineage]
            depth = next((depth for depth, name in enumerate(names) if name in MAP_LAYERS), None)
            kind = None
            if depth is not None and self._suits(number, names[depth]):
                kind = MAP_LAYERS[names[depth]]
            if kind and depth is not None and all(shown[depth + 1 :]):
                maps.setdefault(kind, set()).add(number)
            if all(shown) and kind in (None, "glow"):
                art.add(number)
        return art, maps

    def draw(self, frame: int, chosen: Collection[int], plain: bool = False) -> _Page:
        """One frame of some layers. `plain` leaves out opacity and blend modes, which on a map
        only help the artist to see the picture under it."""
        document, (width, height) = self.document, self.document.size
        cels = {layer: cel for layer, cel in document.frames[frame].items() if layer in chosen}
        page = _Page(self._blank(), np.full((height, width), document.transparent, np.uint8))
        canvases: list[tuple[int, Pixels]] = [(-1, page.pixels)]  # and one for each open group

        def close(keep: int) -> None:
            while len(canvases) > keep:
                group, flat = canvases.pop()
                layer = document.layers[group]
                composite(canvases[-1][1], flat, layer.opacity, layer.mode)

        for number in sorted(cels, key=lambda layer: (layer + cels[layer].z, cels[layer].z)):
            layer, cel = document.layers[number], cels[number]
            if document.blends_groups and not plain:
                groups = [-1, *self.lineage[number][:-1]]
                close(sum(group in groups for group, _ in canvases))
                canvases += [(group, self._blank()) for group in groups[len(canvases) :]]
            for window, raw in self._visible(number, cel):
                pixels = self._rgba(raw, frame, layer.background)
                opacity = 255 if plain else round(layer.opacity * cel.opacity / 255)
                composite(canvases[-1][1][window], pixels, opacity, 0 if plain else layer.mode)
                np.copyto(page.indices[window], raw[..., 0], where=pixels[..., 3] > 0)
        close(1)
        return page

    def _suits(self, number: int, name: str) -> bool:
        """Whether a layer holds what its name promises. "Faces" could be smiles and frowns, and
        "normal" is often a button that is not pressed, so it has the strictest test."""
        test = foreign.is_normal_map if name == "normal" else foreign.could_be_normals
        for frame, cels in enumerate(self.document.frames):
            self._spend(0)
            for _, raw in self._visible(number, cels[number]) if number in cels else ():
                pixels = self._rgba(raw, frame, False)
                if pixels[..., 3].any():
                    return MAP_LAYERS[name] in ("height", "glow") or test(pixels)
        return False

    def _visible(self, number: int, cel: Cel) -> Iterator[tuple[tuple[slice, slice], Pixels]]:
        """The part of a cel that is on the canvas, if any, with its place there."""
        tileset = self.document.layers[number].tileset
        tiles = None if tileset is None else self.document.tilesets.get(tileset)
        if bool(cel.masks) != (tiles is not None):
            raise ValueError("a tilemap has no tiles")
        cell = (1, 1) if tiles is None else tiles.shape[1:3]
        width, height = self.document.size
        top, bottom = max(cel.y, 0), min(cel.y + cel.image.shape[0] * cell[0], height)
        left, right = max(cel.x, 0), min(cel.x + cel.image.shape[1] * cell[1], width)
        if top < bottom and left < right:
            self._spend((bottom - top) * (right - left) * (1 if tiles is None else 4))
            part = slice(top - cel.y, bottom - cel.y), slice(left - cel.x, right - cel.x)
            raw = cel.image[part] if tiles is None else _tiled(cel, tiles, *part)
            yield (slice(top, bottom), slice(left, right)), raw

    def _rgba(self, raw: Pixels, frame: int, background: bool) -> Pixels:
        if self.document.depth > 1:
            return raw if self.document.depth == 4 else raw.take([0, 0, 0, 1], axis=-1)
        palette = self.document.palettes[frame].copy()
        palette[self.document.transparent] *= background
        return palette.take(raw[..., 0], axis=0)

    def _blank(self) -> Pixels:
        width, height = self.document.size
        self._spend(width * height)
        return np.zeros((height, width, 4), np.uint8)

    def _spend(self, pixels: int) -> None:
        self.room -= max(pixels, 256)  # even the smallest step takes time
        if self.room < 0:
            raise ValueError(f"its layers cover over {MAX_DRAWN:,} pixels, so merge some")


def _tiled(cel: Cel, tiles: Pixels, rows: slice, columns: slice) -> Pixels:
    """Part of a tilemap as pixels."""
    count, height, width = tiles.shape[:3]
    row, y = np.divmod(np.arange(rows.start, rows.stop, dtype=np.int32)[:, None], height)
    column, x = np.divmod(np.arange(columns.start, columns.stop, dtype=np.int32), width)
    words = cel.image[row, column]
    number, flip_x, flip_y, diagonal = (words & np.uint32(mask) for mask in cel.masks)
    x, y = np.where(flip_x, width - 1 - x, x), np.where(flip_y, height - 1 - y, y)
    x, y = np.where(diagonal, y, x), np.where(diagonal, x, y)
    missing = (number >= count) | (x >= width) | (y >= height)  # tile 0 is the empty one
    return np.asarray(tiles[number * ~missing, y * ~missing, x * ~missing])
