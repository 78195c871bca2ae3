"""A whole picture with all its planes: baked where that is fresh, painted, or computed now."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retrolight.arrays import Faces, Indices, Mask, Normals, Pixels, Plane
from retrolight.assets import paint, retouches
from retrolight.assets.found_map import faces_of
from retrolight.assets.freshness import Stored, faces_digest, strokes_digest
from retrolight.assets.in_memory import as_image
from retrolight.assets.migration import maps as migration
from retrolight.assets.remembered import glow_map
from retrolight.assets.source import Source
from retrolight.bake.guess import report
from retrolight.bake.guess.grid import find_cells, join_quarters
from retrolight.bake.kinds import KINDS
from retrolight.bake.maps import Maps, bake
from retrolight.bake.options import Options
from retrolight.bake.ranges import bake_ranges
from retrolight.bake.settings import SurfaceOptions, check
from retrolight.bake.strokes import Strokes, apply, face_colors, with_faces
from retrolight.colour.palette import Palette, of_console
from retrolight.errors import RetrolightError
from retrolight.files.content import digest
from retrolight.files.ownership import Owner
from retrolight.formats.art import image
from retrolight.formats.art.base import UNPAINTED, Art, Frame
from retrolight.formats.art.readers import reader
from retrolight.formats.guess import Guess
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import MapFile
from retrolight.sprite.sheet import Animation, Sheet
from retrolight.sprite.sprite import AutomaticBake, Sprite

if TYPE_CHECKING:
    import pygame

Loadable: TypeAlias = "str | os.PathLike[str] | pygame.Surface | Image.Image | NDArray[Any]"
PLANES = ("pixels", "normals", "faces", "height", "indices", "glow", "unshaded")
"""What a `Picture` has for the whole file, and a `Sprite` for one frame."""

_SAME_SHEET = 0.75  # of its pixels that a redrawn sheet must keep, to keep its guessed grid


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

    @property
    def faces(self) -> Faces:
        return self.maps.faces

    @cached_property
    def normals(self) -> Normals:
        return normal_map.decode(self.maps.normals)

    @property
    def height(self) -> Plane:
        return self.maps.height

    @property
    def relight(self) -> float:
        """How much of the painted light gives way to a canvas's lights."""
        if self.options.relight is None:
            return float(self.maps.unshaded is not None)
        return self.options.relight

    @cached_property
    def unshaded(self) -> Indices | None:
        """`indices` without the painted light, or None if the art is always lit as drawn."""
        if not (self.relight and (changed := self.unshaded_overlay[..., 3] > 0).any()):
            return None
        unshaded = self.indices.copy()
        unshaded[changed] = self._indices_of(self.unshaded_overlay[changed])
        return unshaded

    @cached_property
    def unshaded_overlay(self) -> Pixels:
        """`Maps.unshaded`, which is estimated now if the picture's own method did not."""
        if self.maps.unshaded is not None:
            return self.maps.unshaded
        faces = self._stored.find("faces") if self._stored else None
        if faces and faces.unshaded is not None:
            return faces.unshaded
        with self._needing_scipy():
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
            colors = self.palette.colors[self._indices_of(overlay[changed])]
        pixels[changed, :3] = colors
        return pixels

    @cached_property
    def glow(self) -> Mask:
        """From the glow map or else the glow layer, under any strokes."""
        art, source = self.art, self.source
        colors = art.layers.get("glow")
        if source and source.glow:
            colors = paint.fitted(source.glow, str(source.picture), art.pixels)
        elif source is None and (path := glow_map(None, self.options.glow)):
            colors = paint.fitted(MapFile.read(path), "the picture", art.pixels)
        glow = np.broadcast_to(False, art.pixels.shape[:2])
        if colors is not None:
            glow = paint.glowing(colors) & (art.pixels[..., 3] > 0)
        if "glow" in self.strokes.planes:
            painted = paint.glowing(self.strokes.planes["glow"])
            glow = np.where(self.strokes.mask("glow"), painted, glow)
        return glow

    @cached_property
    def shapes(self) -> tuple[Frame, ...]:
        """What is baked alone: the frames, unless those are plainly not what was drawn."""
        art, options = self.art, self.options
        if options.frame or options.method != "auto" or "height" in self._paint.guides:
            return art.frames
        height, width = art.pixels.shape[:2]
        if art.frames == (Frame(0, 0, width, height, art.frames[0].duration),):
            return find_cells(art.pixels) or self._earlier_cells() or art.frames
        return join_quarters(art)

    @cached_property
    def cut(self) -> str:
        """A digest of `shapes`: settings that cut a sheet alike give the same maps."""
        return digest(repr((f.x, f.y, f.width, f.height)).encode() for f in self.shapes)

    @property
    def guesses(self) -> list[Guess]:
        """Each guess that changed the result, as far as that has been computed."""
        found = [*self.art.guesses, *self._paint.guesses]
        if "normals" not in (self.source.guides if self.source else ()):
            found += report.about_layout(self.art, self.shapes)
            found += self._frame_guesses
        return found

    @cached_property
    def strokes(self) -> Strokes:
        """What the artist painted over the automatic maps, fitted to the art as it is now."""
        if self.unsaved:
            return self.unsaved
        if not (self.source and (self.source.strokes_file or self.source.retouched)):
            return Strokes(self.art.pixels)
        with self._needing_scipy():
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
        for name in (
            "automatic",
            "shapes",
            "palette",
            "indices",
            "pixels",
            "_paint",
            "_frame_guesses",
        ):
            vars(other)[name] = getattr(self, name)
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
        with self._needing_scipy():
            bakes = [*migration.earlier_bakes(source, picture.shapes), picture.automatic]
            if unproven and not migration.is_recognised(source, bakes):
                return self
            reduce = partial(migration.only_strokes, source, bakes)
            return picture.with_strokes(retouches.gather(source, picture.shapes, reduce))

    @cached_property
    def maps(self) -> Maps:
        """Normals, faces and height, with the strokes in them."""
        if finished := self._finished():
            return finished
        strokes, options = self.strokes, self._paint.options
        if not strokes.planes:
            return self.automatic
        bare = (self.art.pixels[..., 3] > 0) & ~strokes.mask("normals", "faces")
        if "normals" in strokes.planes and not bare.any():  # no method is needed, and so no SciPy
            normals = strokes.over("normals", strokes.planes.get("faces", strokes.art))
            if self.source and not (self.unsaved or self.source.strokes_file):
                # Until its first bake, a painted map of 0.1 is read as 0.1 read it: as a whole map.
                normals[..., :3] = normal_map.encode(normal_map.decode_painted(normals))
                strokes = strokes.erased(~bare, "normals")
            return apply(self._bake(normals=normals), strokes, options)
        return apply(self.automatic, strokes, options)

    @cached_property
    def automatic(self) -> Maps:
        """The maps without any strokes. Whole maps and layers of the artist's are in them."""
        if stored := self._stored:
            for painted in dict.fromkeys([faces_digest(stored.source), None]):
                if normals := stored.find("normals", "flat", strokes=None, painted=painted):
                    return self._from_stored(normals)
        if (faces := self._lone_faces()) is not None:
            table = np.insert(face_colors(self.face_count), 3, 255, axis=1)
            normals_of_faces = table[faces] * (self.art.pixels[..., 3:] > 0)
            return self._bake(normals=normals_of_faces)._replace(faces=faces)
        return self._with_whole_faces(self._bake())

    def map(self, kind: str) -> Pixels:
        """A map of a kind that has a `make`: the artist's, a fresh one, or one that is made now."""
        source, make = self.source, KINDS[kind].make
        assert make
        if source and kind in source.whole:
            return paint.fitted(source.whole[kind], str(source.picture), self.art.pixels)
        found = self._find_finished(kind)
        return found.pixels if found else self.strokes.over(kind, make(self))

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
            automatic=self.automatic_bake(frame),
            **planes,
        )

    def automatic_bake(self, frame: Frame | None) -> AutomaticBake | None:
        """For `Sprite.automatic`: None if a method was named, or the frame is painted on."""
        bake, painted = self._automatic_bake
        return (
            None if painted is not None and painted[frame.window if frame else ...].any() else bake
        )

    @cached_property
    def is_stored(self) -> bool:
        """Whether its maps are read from a fresh bake."""
        stored = self._stored
        return bool(stored and (stored.find("normals", "flat") or stored.find("faces")))

    @cached_property
    def _automatic_bake(self) -> tuple[AutomaticBake | None, Mask | None]:
        """What `automatic_bake` gives for an unpainted frame, and the painted pixels if any."""
        given, source = self._paint, self.source
        if given.options.method != "auto" or self.art.ranges:
            return None, None
        masks = [guide[..., 3] > 0 for guide in given.guides.values()]
        masks += [] if given.faces is None else [given.faces != UNPAINTED]
        finished = self._find_finished("normals") if source and not source.strokes_file else None
        if finished and "strokes" in finished.provenance:  # they were shipped inside the maps only
            return None, None
        if self.strokes.planes:
            masks.append(self.strokes.mask("normals", "faces", "height"))
        shaping = SurfaceOptions.__annotations__.keys() - {"relight"}
        settings = tuple(item for item in given.options.recipe().items() if item[0] in shaping)
        return AutomaticBake(settings, self.is_stored), np.any(masks, axis=0) if masks else None

    def sheet(self) -> Sheet:
        """Every frame, with the animations."""
        animations = {
            name: Animation(numbers, tuple(self.frames[number].duration for number in numbers))
            for name, numbers in self.animations.items()
        }
        return Sheet(tuple(map(self.sprite, self.frames)), animations, self.art.pivot)

    @cached_property
    def _paint(self) -> paint.Paint:
        if source := self.source:
            guides = source.guides
            with source.blaming_memory("method"):
                return paint.gather(str(source.picture), self.art, guides, self.options)
        if self.options.method == "profiles":
            raise RetrolightError("lit profiles are found beside a file; load the art by its path")
        return paint.gather("the picture", self.art, {}, self.options)

    @cached_property
    def _stored(self) -> Stored | None:
        if not (self.reuse and self.source):
            return None
        return Stored(self.source, self.cut if self.options.frame else None)

    def _indices_of(self, colors: Pixels) -> Indices:
        """The places in the palette of (n, 4) colours. Those of the art go where they went."""
        if self.options.palette is None:
            return self.palette.nearest(colors)
        both = np.vstack([colors, self.art.pixels.reshape(-1, 4)])
        return self.palette.match(both[None])[0, : len(colors)]

    @cached_property
    def _frame_guesses(self) -> dict[Guess, None]:
        return {}

    def _bake(self, **guides: Pixels) -> Maps:
        with self._needing_scipy(), report.about_frames(self._paint.options, self._frame_guesses):
            art = replace(self.art, frames=self.shapes)
            return bake_ranges(art, self._paint.options, self._paint.guides | guides)

    def _with_whole_faces(self, maps: Maps) -> Maps:
        """Where the artist gave a face the normal follows, unless they gave that too."""
        painted, normals = self._paint.faces, self._paint.guides.get("normals")
        if painted is None:
            return maps
        faces = np.where(painted == UNPAINTED, maps.faces, painted) * (self.art.pixels[..., 3] > 0)
        fixed = None if normals is None else normals[..., 3] > 0
        if 2 * (painted != UNPAINTED)[self.art.pixels[..., 3] > 0].mean() > 1:  # a hand-made map
            maps = maps._replace(unshaded=None)
        return with_faces(maps, faces, self.face_count, fixed)

    def _find_finished(self, kind: str) -> MapFile | None:
        """A fresh map that already has all the strokes in it."""
        stored = self._stored
        if (
            self.unsaved
            or not stored
            or any(each.map.file.edited for each in stored.source.retouched)
        ):
            return None
        wanted = {"painted": faces_digest(stored.source)}
        if stored.source.strokes_file:  # a game may ship the maps without it
            wanted["strokes"] = strokes_digest(stored.source)
        return stored.find(kind, **wanted)

    def _finished(self) -> Maps | None:
        normals = self._find_finished("normals")
        return self._from_stored(normals) if normals and "strokes" in normals.provenance else None

    def _from_stored(self, normals: MapFile) -> Maps:
        """A fresh normal map, with its height and faces if they are to be had."""
        assert self._stored
        made, colors = normals.provenance, normals.pixels
        if normals.height is None:  # an optimiser has been at it, and may have changed these too
            colors = np.where(colors[..., 3:] > 0, colors, np.array([128, 128, 255, 0], np.uint8))
        colors = normal_map.flip_green(colors) if made["green"] == "down" else colors
        height = self._bake(normals=colors).height if normals.height is None else normals.height
        same = {key: made.get(key) for key in ("strokes", "painted")}
        faces = self._stored.find("faces", faces=self.face_count, **same)
        # 0.1 left the artist's faces out of the normal map, and kept no digest of the pixels.
        complete = "pixels" in made and same["painted"] == faces_digest(self._stored.source)
        if faces and (complete or self._paint.faces is None):
            return Maps(colors, faces_of(faces.pixels, self.face_count), height, normals.unshaded)
        maps = self._bake(baked=colors)._replace(
            normals=colors, height=height, unshaded=normals.unshaded
        )
        return self._with_whole_faces(maps)

    def _lone_faces(self) -> Faces | None:
        """A normal sprite that has no other map with it: the whole surface, needing no guess."""
        stored, faces = self._stored, self._paint.faces
        if not stored or any("normals" in group.maps for group in stored.source.sets):
            return None
        if faces is None and (found := self._find_finished("faces")):
            faces = faces_of(found.pixels, self.face_count)
        if faces is None or self._paint.guides.keys() & {"normals", "height"}:
            return None
        return faces * (self.art.pixels[..., 3] > 0) if (faces != UNPAINTED).all() else None

    def _earlier_cells(self) -> tuple[Frame, ...]:
        """The grid that the last bake found, if this is the same sheet with a little redrawn."""
        for group in self.source.sets if self.source else ():
            guessed = any(found.provenance.get("guessed_grid") for found in group.maps.values())
            if guessed and group.baseline and group.baseline.art.shape == self.art.pixels.shape:
                shown = self.art.pixels[..., 3] > 0
                same = (group.baseline.art == self.art.pixels).all(axis=-1) & shown
                if same.sum() >= _SAME_SHEET * shown.sum():
                    return group.baseline.shapes
        return ()

    @contextmanager
    def _needing_scipy(self) -> Iterator[None]:
        """Tell the maker of a game that was shipped without SciPy which bake to run."""
        try:
            yield
        except ModuleNotFoundError as error:
            if not str(error.name).startswith("scipy"):
                raise
            if self.source is None:
                raise RetrolightError(
                    "computing normals needs SciPy; install it, or bake the art and load its path"
                ) from error
            path = self.source.picture
            raise RetrolightError(
                f"{path} has no current maps for these settings, and computing them needs SciPy; "
                f'ship it after: retrolight bake "{path}" {self.options.flags()}'.rstrip()
            ) from error


def open_picture(source: Loadable, **options: Any) -> Picture:
    """Art from a path, Surface, Pillow image or array, with the settings of `retrolight bake`.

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
    return picture.migrated() if old_maps and migration.is_redrawn(found) else picture
