"""A whole file of art with all its planes, from which sprites are cut.

Its colours come from colors.py, and its maps from base_maps.py with the artist's strokes on top.
"""

import os
import warnings
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retrolight.arrays import Faces, Indices, Mask, Normals, Pixels, Plane
from retrolight.assets import retouches, supplied
from retrolight.assets.base_maps import BaseMaps
from retrolight.assets.colors import ArtColors
from retrolight.assets.migration import maps as migration
from retrolight.assets.remembered import glow_map
from retrolight.assets.source import Source
from retrolight.bake.guess import report
from retrolight.bake.kinds import KINDS
from retrolight.bake.maps import Maps, bake
from retrolight.bake.options import Options
from retrolight.bake.settings import SurfaceOptions, check
from retrolight.bake.strokes import Strokes, apply
from retrolight.colour.palette import Palette
from retrolight.files.ownership import Owner
from retrolight.formats.art import image
from retrolight.formats.art.base import UNPAINTED, Art, Frame
from retrolight.formats.art.in_memory import as_image
from retrolight.formats.art.readers import reader
from retrolight.formats.guess import Guess
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import MapFile
from retrolight.sprite.sheet import Animation, Sheet
from retrolight.sprite.sprite import PLANES, Rebake, Sprite

if TYPE_CHECKING:
    import pygame

Loadable: TypeAlias = "str | os.PathLike[str] | pygame.Surface | Image.Image | NDArray[Any]"


@dataclass(frozen=True, eq=False)
class Picture:
    """Every plane has the layout of the file. Each is made when it is first asked for."""

    art: Art
    options: Options
    source: Source | None = None
    reuse: bool = True
    """Whether to take baked maps that are fresh, instead of computing them."""
    unsaved: Strokes | None = None
    """Strokes that take the place of those on disk: see `with_strokes`."""

    @property
    def frames(self) -> tuple[Frame, ...]:
        return self.art.frames

    @property
    def animations(self) -> dict[str, tuple[int, ...]]:
        return self.art.animations

    @property
    def inputs(self) -> list[Path]:
        """The files that it was read from, which no output may replace."""
        if self.source is None:
            return []
        baked = [found.path for found in self.source.untouched.values()]
        return [*self.source.inputs, *self.source.painted, *baked]

    def owner(self, command: str) -> Owner:
        """For `write_outputs`: this art, as the source of what a command writes."""
        return Owner(command, self.source.picture if self.source else None)

    @property
    def guesses(self) -> list[Guess]:
        """Each guess that changed the result, as far as that has been computed."""
        found = [*self.art.guesses, *self._base.supplied.guesses]
        if "normals" not in (self.source.guides if self.source else ()):
            found += report.about_layout(self.art, self.shapes)
            found += self._base.guesses
        return found

    # ---- Colours

    @property
    def palette(self) -> Palette:
        """The one named, a cart's, or the picture's own colours."""
        return self._colors.palette

    @property
    def indices(self) -> Indices:
        """Each pixel's place in `palette`."""
        return self._colors.indices

    @property
    def pixels(self) -> Pixels:
        """RGBA, snapped to the palette if one was named."""
        return self._colors.pixels

    @property
    def snapped(self) -> int:
        """How many pixels were off the palette."""
        return int((self.pixels.view(np.uint32) != self.art.pixels.view(np.uint32)).sum())

    @property
    def relight(self) -> float:
        """How much of the painted light gives way to a canvas's lights, where it is known."""
        return 1 if self.options.relight is None else self.options.relight

    @cached_property
    def unshaded(self) -> Indices | None:
        """`indices` without the painted light, or None if the art is always lit as drawn."""
        wanted = self.maps.unshaded is not None if self.options.relight is None else self.relight
        if not (wanted and (changed := self.unshaded_overlay[..., 3] > 0).any()):
            return None
        unshaded = self.indices.copy()
        unshaded[changed] = self._colors.indices_of(self.unshaded_overlay[changed])
        return unshaded

    @cached_property
    def unshaded_overlay(self) -> Pixels:
        """`Maps.unshaded`, which is estimated now if the picture's own method did not."""
        if self.maps.unshaded is not None:
            return self.maps.unshaded
        faces = self._base.stored.find("faces") if self._base.stored else None
        if faces and faces.unshaded is not None:
            return faces.unshaded
        with self._base.needing_scipy():
            art, options = (
                replace(self.art, frames=self.shapes),
                Options(upscale=self.options.upscale),
            )
            found = bake(art, options, {}).unshaded
        return np.zeros_like(art.pixels) if found is None else found

    @property
    def unshaded_pixels(self) -> Pixels:
        """`pixels` without any of the painted light."""
        pixels, overlay = self.pixels.copy(), self.unshaded_overlay
        changed = overlay[..., 3] > 0
        colors = overlay[changed, :3]
        if self.options.palette is not None:
            colors = self.palette.colors[self._colors.indices_of(overlay[changed])]
        pixels[changed, :3] = colors
        return pixels

    @cached_property
    def glow(self) -> Mask:
        """From the glow map or else the glow layer, under any strokes."""
        art, source = self.art, self.source
        colors = art.layers.get("glow")
        if source and source.glow:
            colors = supplied.fitted(source.glow, str(source.picture), art.pixels)
        elif source is None and (path := glow_map(None, self.options.glow)):
            colors = supplied.fitted(MapFile.read(path), "the picture", art.pixels)
        glow = np.broadcast_to(False, art.pixels.shape[:2])
        if colors is not None:
            glow = supplied.glowing(colors) & (art.pixels[..., 3] > 0)
        if "glow" in self.strokes.planes:
            painted = supplied.glowing(self.strokes.planes["glow"])
            glow = np.where(self.strokes.mask("glow"), painted, glow)
        return glow

    # ---- The surface

    @property
    def shapes(self) -> tuple[Frame, ...]:
        """The rectangles that are each baked alone: as a rule, the frames."""
        return self._base.shapes

    @property
    def cut(self) -> str:
        """A digest of `shapes`."""
        return self._base.cut

    @property
    def automatic(self) -> Maps:
        """The maps without any strokes. Whole maps and layers of the artist's are in them."""
        return self._base.maps

    @cached_property
    def maps(self) -> Maps:
        """Normals, faces and height, with the strokes in them."""
        baked = self._baked("normals")
        if baked and "strokes" in baked.provenance:
            return self._base.read(baked)
        strokes, options = self.strokes, self._base.supplied.options
        if not strokes.planes:
            return self.automatic
        unpainted = (self.art.pixels[..., 3] > 0) & ~strokes.mask("normals", "faces")
        if unpainted.any() or "normals" not in strokes.planes:
            return apply(self.automatic, strokes, options)
        # The strokes cover everything, so no method is needed, and therefore no SciPy.
        normals = strokes.over("normals", strokes.planes.get("faces", strokes.art))
        if self.source and not (self.unsaved or self.source.strokes_file):
            # Until its first bake, a painted map of 0.1 is read as 0.1 read it: as a whole map.
            normals[..., :3] = normal_map.encode(normal_map.decode_painted(normals))
            strokes = strokes.erased(~unpainted, "normals")
        return apply(self._base.compute(normals=normals), strokes, options)

    @cached_property
    def normals(self) -> Normals:
        return normal_map.decode(self.maps.normals)

    @property
    def faces(self) -> Faces:
        return self.maps.faces

    @property
    def face_count(self) -> int:
        return self._base.face_count

    @property
    def height(self) -> Plane:
        return self.maps.height

    def map(self, kind: str) -> Pixels:
        """A map of a kind that has a `make`: the artist's, a fresh one, or one that is made now."""
        source, make = self.source, KINDS[kind].make
        assert make
        if source and kind in source.whole:
            return supplied.fitted(source.whole[kind], str(source.picture), self.art.pixels)
        found = self._baked(kind)
        return found.pixels if found else self.strokes.over(kind, make(self))

    # ---- Strokes

    @cached_property
    def strokes(self) -> Strokes:
        """What the artist painted over the automatic maps, fitted to the art as it is now."""
        if self.unsaved:
            return self.unsaved
        if not (self.source and (self.source.strokes_file or self.source.retouched)):
            return Strokes(self.art.pixels)
        with self._base.needing_scipy():
            return retouches.gather(self.source, self.shapes)

    def with_strokes(self, strokes: Strokes, source: Source | None = None) -> "Picture":
        """The picture with other strokes. The automatic maps are not worked out again.

        >>> picture = open_picture(np.full((1, 2, 4), 255, np.uint8), method="outline")
        >>> up = picture.strokes.painted("normals", np.array([[True, False]]), (128, 218, 218))
        >>> int(picture.with_strokes(up).faces[0, 0])
        3
        """
        strokes = replace(strokes, shapes=self.shapes)
        other = replace(self, unsaved=strokes, source=source or self.source)
        _ = self.automatic  # now, since the editor's later calls must be quick
        vars(other).update(_colors=self._colors, _base=self._base)
        return other

    def migrated(self) -> "Picture":
        """The picture with only the true strokes of any painted map that has no baseline.

        Until then such a map is used from edge to edge, as retrolight 0.1 did, and without SciPy.
        """
        source = self.source
        if source is None:
            return self
        if unproven := migration.may_be_ours(source):
            source = migration.as_ours(source)
        if not (unproven or any(retouches.without_baseline(source))):
            return self
        picture = replace(self, source=source)
        with self._base.needing_scipy():
            bakes = [*migration.earlier_bakes(source, picture.shapes), picture.automatic]
            if unproven and not migration.is_recognised(source, bakes):
                return self
            reduce = partial(migration.only_strokes, source, bakes)
            return picture.with_strokes(retouches.gather(source, picture.shapes, reduce))

    # ---- Sprites

    def sprite(self, frame: Frame | None = None) -> Sprite:
        """One frame, or the whole picture."""
        planes = {name: plane for name in PLANES if (plane := getattr(self, name)) is not None}
        if frame:
            planes = {name: frame.cut(plane) for name, plane in planes.items()}
        if frame and frame.turned:
            planes = {name: np.ascontiguousarray(plane) for name, plane in planes.items()}
        if frame and frame.trimmed:
            planes["normals"][planes["pixels"][..., 3] == 0] = (0, 0, 1)
        return Sprite(
            palette=self.palette,
            face_count=self.face_count,
            relight=self.relight,
            rebake=self.rebake(frame),
            **planes,
        )

    def sheet(self) -> Sheet:
        """Every frame, with the animations."""
        animations = {
            name: Animation(numbers, tuple(self.frames[number].duration for number in numbers))
            for name, numbers in self.animations.items()
        }
        return Sheet(tuple(map(self.sprite, self.frames)), animations, self.art.pivot)

    def rebake(self, frame: Frame | None) -> Rebake | None:
        """For `Sprite.rebake`: None if a method was named, or the frame is painted on."""
        bake, painted = self._rebake
        return (
            None if painted is not None and painted[frame.window if frame else ...].any() else bake
        )

    @property
    def surface_settings(self) -> tuple[tuple[str, Any], ...]:
        """The names and values of the settings that shape its normals, if not at their defaults."""
        shaping = SurfaceOptions.__annotations__.keys() - {"relight"}
        recipe = self._base.supplied.options.recipe()
        return tuple(item for item in recipe.items() if item[0] in shaping)

    @cached_property
    def is_stored(self) -> bool:
        """Whether its maps are read from a fresh bake."""
        stored = self._base.stored
        return bool(stored and (stored.find("normals", "flat") or stored.find("faces")))

    @cached_property
    def _rebake(self) -> tuple[Rebake | None, Mask | None]:
        """What `rebake` gives for an unpainted frame, and the painted pixels if any."""
        given, source = self._base.supplied, self.source
        if given.options.method != "auto" or self.art.ranges:
            return None, None
        masks = [guide[..., 3] > 0 for guide in given.guides.values()]
        masks += [] if given.faces is None else [given.faces != UNPAINTED]
        finished = self._baked("normals") if source and not source.strokes_file else None
        if finished and "strokes" in finished.provenance:  # they were shipped inside the maps only
            return None, None
        if self.strokes.planes:
            masks.append(self.strokes.mask("normals", "faces", "height"))
        painted = np.any(masks, axis=0) if masks else None
        return Rebake(self.surface_settings, self.is_stored), painted

    @cached_property
    def _colors(self) -> ArtColors:
        is_cart = self.source is not None and reader(self.source.picture) == "cart"
        return ArtColors(self.art, self.options.palette, is_cart)

    @cached_property
    def _base(self) -> BaseMaps:
        return BaseMaps(self.art, self.options, self.source, self.reuse)

    def _baked(self, kind: str) -> MapFile | None:
        """A fresh map on disk that already has all the strokes in it."""
        stored = self._base.stored
        return stored.with_strokes(kind) if stored and not self.unsaved else None


def open_picture(source: Loadable, **options: Any) -> Picture:
    """Art from a path, Surface, Pillow image or array, with the settings of `retrolight bake`.

    It warns if strokes have lost their art since the last bake.

    >>> open_picture(np.full((2, 4, 3), 99, np.uint8), frame=2).faces.shape
    (2, 4)
    """
    asked = check(options)
    if not isinstance(source, str | os.PathLike):
        settings = Options(**asked)
        return Picture(image.from_image("the picture", as_image(source), settings), settings)
    found = Source.open(Path(source), asked)
    picture = Picture(found.art, found.options, found)
    old_maps = migration.may_be_ours(found) or any(retouches.without_baseline(found))
    if old_maps and migration.is_redrawn(found):
        picture = picture.migrated()
    if lost := retouches.newly_set_aside(found, picture.strokes):
        warnings.warn(retouches.describe_set_aside(found.picture, lost), stacklevel=3)
    return picture
