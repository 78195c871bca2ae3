"""A whole picture with all its planes: baked where that is current, painted, or computed now."""

import os
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retrolight import faces as face_codes
from retrolight.arrays import Faces, Indices, Mask, Normals, Pixels, Plane
from retrolight.assets import paint
from retrolight.assets.sidecars import face_colors
from retrolight.assets.source import Source, digest
from retrolight.bake.guess.grid import find_cells, join_quarters
from retrolight.bake.maps import Maps, bake
from retrolight.bake.options import Options
from retrolight.bake.settings import check
from retrolight.colour.palette import Palette, of_console
from retrolight.errors import RetrolightError
from retrolight.files.ownership import Owner
from retrolight.formats.art import image
from retrolight.formats.art.base import UNPAINTED, Art, Frame
from retrolight.formats.art.readers import reader
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import MapFile
from retrolight.sprite.sheet import Animation, Sheet
from retrolight.sprite.sprite import Sprite

if TYPE_CHECKING:
    import pygame

Loadable: TypeAlias = "str | os.PathLike[str] | pygame.Surface | Image.Image | NDArray[Any]"
PLANES = ("pixels", "normals", "faces", "height", "indices", "glow")
"""What a `Picture` has for the whole file, and a `Sprite` for one frame."""


@dataclass(frozen=True, eq=False)
class Picture:
    """Every plane has the layout of the file. Each is made when it is first asked for."""

    art: Art
    options: Options
    source: Source | None = None
    reuse: bool = True
    """Whether to take baked maps that are current, instead of computing them."""

    @property
    def frames(self) -> tuple[Frame, ...]:
        return self.art.frames

    @property
    def animations(self) -> dict[str, tuple[int, ...]]:
        return self.art.animations

    @property
    def inputs(self) -> list[Path]:
        """The files that it was read from, which no output may replace."""
        maps = self.source.maps.values() if self.source else []
        return [*(self.source.inputs if self.source else []), *(file.path for file in maps)]

    def owner(self, command: str) -> Owner:
        """For `write_outputs`: this art, as the source of what a command writes."""
        return Owner(command, self.source.picture if self.source else None)

    @cached_property
    def palette(self) -> Palette:
        """The one named, a cart's, or the picture's own colours, in an indexed file's order."""
        art = self.art
        if self.options.palette is not None:
            return Palette.load(self.options.palette)
        if art.colors is not None and self.source and reader(self.source.picture) == "cart":
            return of_console(art.colors)
        return Palette.from_pixels(art.pixels, art.colors)

    @cached_property
    def indices(self) -> Indices:
        art = self.art
        named = self.options.palette is not None
        if art.indices is None or art.colors is None:
            return self.palette.match(art.pixels) if named else self.palette.nearest(art.pixels)
        # An index keeps its place if it has the same colour there, even one that comes twice.
        table, shared = self.palette.nearest(art.colors), min(len(art.colors), len(self.palette))
        same = np.flatnonzero((art.colors[:shared] == self.palette.colors[:shared]).all(axis=1))
        table[same] = same
        if named and not np.array_equal(self.palette.colors[table], art.colors):
            drawn = (art.pixels[..., 3] > 0) & ~np.isin(art.indices, same)
            table[art.indices[drawn]] = self.palette.match(art.pixels)[drawn]
        return table.take(art.indices)

    @cached_property
    def pixels(self) -> Pixels:
        """RGBA, snapped to the palette if one was named."""
        if self.options.palette is None:
            return self.art.pixels
        alpha = self.art.pixels[..., 3]
        pixels: Pixels = np.insert(self.palette.colors, 3, 0, axis=1).take(self.indices, axis=0)
        pixels[..., 3] = alpha
        pixels.view(np.uint32)[alpha == 0] = 0
        return pixels

    @property
    def snapped(self) -> int:
        """How many pixels were off the palette."""
        return int((self.pixels.view(np.uint32) != self.art.pixels.view(np.uint32)).sum())

    @property
    def face_count(self) -> int:
        return self._paint.options.faces or 8

    @cached_property
    def faces(self) -> Faces:
        painted = self._paint.faces
        if painted is None:
            return self.maps.faces
        shown = self.art.pixels[..., 3] > 0
        return np.asarray(np.where(painted == UNPAINTED, self.maps.faces, painted) * shown)

    @cached_property
    def normals(self) -> Normals:
        """Where the artist changed a face, the normal follows, unless they painted that too."""
        normals = normal_map.decode(self.maps.normals)
        if self._paint.faces is not None:
            changed = self.faces != self.maps.faces
            if "normals" in self._paint.guides:
                changed &= self._paint.guides["normals"][..., 3] == 0
            normals[changed] = face_codes.directions(self.face_count)[self.faces[changed]]
        return normals

    @property
    def height(self) -> Plane:
        return self.maps.height

    @cached_property
    def glow(self) -> Mask:
        glow = self._paint.glow
        return np.broadcast_to(False, self.art.pixels.shape[:2]) if glow is None else glow

    @cached_property
    def shapes(self) -> tuple[Frame, ...]:
        """What is baked alone: the frames, unless those are plainly not what was drawn."""
        art, options = self.art, self.options
        if options.frame or options.method != "auto" or "height" in self._paint.guides:
            return art.frames
        height, width = art.pixels.shape[:2]
        if art.frames == (Frame(0, 0, width, height, art.frames[0].duration),):
            return find_cells(art.pixels) or art.frames
        return join_quarters(art)

    @cached_property
    def cut(self) -> str:
        """A digest of `shapes`: settings that cut a sheet alike give the same maps."""
        return digest(repr((f.x, f.y, f.width, f.height)).encode() for f in self.shapes)

    @cached_property
    def maps(self) -> Maps:
        """Normals, faces and height, before any painted faces are laid over them."""
        if normals := self._current("normals", "faces", "flat"):
            return self._from_baked(normals)
        options, guides = self._paint.options, self._paint.guides
        if (faces := self._lone_faces()) is not None:
            table = np.insert(face_colors(self.face_count), 3, 255, axis=1)
            guides = guides | {"normals": table[faces] * (self.art.pixels[..., 3:] > 0)}
            options = replace(options, flat=face_codes.FLAT)
        try:
            return self._bake(options, guides)
        except ModuleNotFoundError as error:
            if not str(error.name).startswith("scipy"):
                raise
            raise RetrolightError(self._unbaked()) from error

    def sprite(self, frame: Frame | None = None) -> Sprite:
        """One frame, or the whole picture."""
        planes = {name: getattr(self, name) for name in PLANES}
        if frame:
            planes = {name: frame.cut(plane) for name, plane in planes.items()}
        if frame and frame.turned:
            planes = {name: np.ascontiguousarray(plane) for name, plane in planes.items()}
        if frame and frame.trimmed:
            planes["normals"][planes["pixels"][..., 3] == 0] = (0, 0, 1)
        return Sprite(palette=self.palette, face_count=self.face_count, **planes)

    def sheet(self) -> Sheet:
        """Every frame, with the animations."""
        animations = {
            name: Animation(numbers, tuple(self.frames[number].duration for number in numbers))
            for name, numbers in self.animations.items()
        }
        return Sheet(tuple(map(self.sprite, self.frames)), animations, self.art.pivot)

    @cached_property
    def _paint(self) -> paint.Paint:
        if self.source:
            return paint.gather(
                str(self.source.picture), self.art, self.source.painted, self.options
            )
        if self.options.method == "profiles":
            raise RetrolightError("lit profiles are found beside a file; load the art by its path")
        return paint.gather("the picture", self.art, {}, self.options)

    def _bake(self, options: Options, guides: dict[str, Pixels]) -> Maps:
        return bake(replace(self.art, frames=self.shapes), options, guides)

    def _from_baked(self, normals: MapFile) -> Maps:
        """A current normal map, with its faces if they are current too."""
        colors, codes = normals.pixels, self._current("faces")
        colors = normal_map.flip_green(colors) if normals.stamp["green"] == "down" else colors
        if codes and self._paint.faces is None and codes.stamp["faces"] == self.face_count:
            return Maps(colors, codes.indices, normals.height)
        again = self._bake(self._paint.options, self._paint.guides | {"baked": colors})
        return Maps(colors, again.faces, normals.height)

    def _lone_faces(self) -> Faces | None:
        """A normal sprite that has no other map with it: the whole surface, needing no guess."""
        guides, faces = self._paint.guides, self._paint.faces
        if not (self.reuse and self.source) or "normals" in self.source.maps:
            return None
        if faces is None and (codes := self._current("faces")):
            faces = codes.indices
        whole = faces is not None and (faces != UNPAINTED).all()
        return faces if whole and not guides.keys() & {"normals", "height"} else None

    def _unbaked(self) -> str:
        """What to tell the maker of a game that was shipped without SciPy."""
        if self.source is None:
            return "computing normals needs SciPy; install it, or bake the art and load its path"
        path = self.source.picture
        return (
            f"{path} has no current maps for these settings, and computing them needs SciPy; "
            f'ship it after: retrolight bake "{path}" {self.options.flags()}'.rstrip()
        )

    def _current(self, kind: str, *ignored: str) -> MapFile | None:
        if not (self.reuse and self.source and (file := self.source.maps.get(kind))):
            return None
        # The number of faces has a default that is not written down, so the caller compares it.
        ignored = ("green", "faces", *ignored)
        if self.options.frame and file.stamp.get("cut") == self.cut:
            ignored += ("frame", "margin", "spacing")
        return file if self.source.is_current(file, *ignored) else None


def open_picture(source: Loadable, **options: Any) -> Picture:
    """Art from a path, Surface, Pillow image or array, with the settings of `retrolight bake`.

    >>> open_picture(np.full((2, 4, 3), 99, np.uint8), frame=2).faces.shape
    (2, 4)
    """
    asked = check(options)
    if not isinstance(source, str | os.PathLike):
        settings = Options(**asked)
        return Picture(image.from_image("the picture", _as_image(source), settings), settings)
    found = Source.open(Path(source), asked)
    found = replace(found, options=Options(**_as_baked(found) | asked))
    return Picture(found.art, found.options, found)


def _as_baked(source: Source) -> dict[str, Any]:
    """The settings of the last bake of this art, but for those changed in retrolight.toml since."""
    for file in source.maps.values():
        if file.baked and file.stamp["art"] == source.digest:
            then, now = file.stamp["saved"], source.saved_recipe
            changed = {name for name in {*then, *now} if then.get(name) != now.get(name)}
            recipe = check(file.stamp["recipe"], f"{file.path}: ")
            return source.saved | {name: recipe[name] for name in recipe.keys() - changed}
    return source.saved


def _as_image(source: Any) -> Image.Image:
    pygame = sys.modules.get("pygame")  # whoever has a Surface has imported it
    if isinstance(source, Image.Image):
        return source
    if pygame and isinstance(source, pygame.Surface):
        size = source.get_size()
        if source.get_bitsize() != 8 or 0 in size:
            return Image.frombytes("RGBA", size, pygame.image.tobytes(source, "RGBA"))
        colors = [tuple(color)[:3] for color in source.get_palette()]
        key = source.get_colorkey()
        indexed = Image.frombytes("P", size, pygame.image.tobytes(source, "P"))
        indexed.putpalette([part for color in colors for part in color])
        if key is not None:
            indexed.info["transparency"] = source.map_rgb(key) & 0xFF
        return indexed
    if not isinstance(source, np.ndarray):
        raise RetrolightError(
            f"source must be a path, Surface, Pillow image or array, not {type(source).__name__}"
        )
    if (
        source.dtype != np.uint8
        or source.shape[2:] not in [(), (2,), (3,), (4,)]
        or source.ndim < 2
    ):
        raise RetrolightError(
            f"an array must be uint8 and (height, width, 3 or 4), not {source.dtype} {source.shape}"
        )
    return Image.fromarray(source)
