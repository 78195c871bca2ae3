"""The maps of a picture before any strokes: read from a fresh bake, or computed now."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from retrolight.arrays import Faces, Pixels
from retrolight.assets.found_map import faces_of
from retrolight.assets.freshness import Stored, faces_digest
from retrolight.assets.source import Source
from retrolight.assets.supplied import Supplied, gather
from retrolight.bake.guess import report
from retrolight.bake.guess.grid import find_cells, join_quarters
from retrolight.bake.maps import Maps
from retrolight.bake.options import Options
from retrolight.bake.ranges import bake_ranges
from retrolight.bake.strokes import face_colors, with_faces
from retrolight.errors import RetrolightError
from retrolight.files.content import digest
from retrolight.formats.art.base import UNPAINTED, Art, Frame
from retrolight.formats.guess import Guess
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import MapFile

_SAME_SHEET = 0.75  # the share of its pixels that a redrawn sheet must keep, to keep its grid


@dataclass(frozen=True, eq=False)
class BaseMaps:
    """Whole maps and layers that the artist supplied take the place of a method."""

    art: Art
    options: Options
    source: Source | None
    reuse: bool
    """Whether to take baked maps that are fresh, instead of computing them."""
    guesses: dict[Guess, None] = field(default_factory=dict)
    """Those made about single frames so far, as an ordered set."""

    @cached_property
    def maps(self) -> Maps:
        """Normals, faces and height."""
        if stored := self.stored:
            # A bake from before the artist supplied their faces still has the right normals.
            for faces_file in dict.fromkeys([faces_digest(stored.source), None]):
                if normals := stored.find("normals", "flat", strokes=None, painted=faces_file):
                    return self.read(normals)
        if (faces := self._lone_faces()) is not None:
            table = np.insert(face_colors(self.face_count), 3, 255, axis=1)
            normals_of_faces = table[faces] * (self.art.pixels[..., 3:] > 0)
            return self.compute(normals=normals_of_faces)._replace(faces=faces)
        return self._with_whole_faces(self.compute())

    @property
    def face_count(self) -> int:
        return self.supplied.options.faces or 8

    @cached_property
    def shapes(self) -> tuple[Frame, ...]:
        """The rectangles that are each baked alone.

        They are the frames, unless one frame is plainly a sheet of cells, or four tiles one sprite.
        """
        art, options = self.art, self.options
        if options.frame or options.method != "auto" or "height" in self.supplied.guides:
            return art.frames
        height, width = art.pixels.shape[:2]
        if art.frames == (Frame(0, 0, width, height, art.frames[0].duration),):
            return find_cells(art.pixels) or self._earlier_cells() or art.frames
        return join_quarters(art)

    @cached_property
    def cut(self) -> str:
        """A digest of `shapes`: settings that cut a sheet alike give the same maps."""
        return digest(repr((f.x, f.y, f.width, f.height)).encode() for f in self.shapes)

    @cached_property
    def supplied(self) -> Supplied:
        """The whole maps and the layers of the artist's."""
        if source := self.source:
            guides = source.guides
            with source.naming_remembered("method"):
                return gather(str(source.picture), self.art, guides, self.options)
        if self.options.method == "profiles":
            raise RetrolightError("lit profiles are found beside a file; load the art by its path")
        return gather("the picture", self.art, {}, self.options)

    @cached_property
    def stored(self) -> Stored | None:
        """The baked maps, if they may be used."""
        if not (self.reuse and self.source):
            return None
        return Stored(self.source, self.cut if self.options.frame else None)

    def compute(self, **guides: Pixels) -> Maps:
        """Run the methods. These `guides` are added to the supplied ones: see `maps.bake`."""
        with self.needing_scipy(), report.about_frames(self.supplied.options, self.guesses):
            art = replace(self.art, frames=self.shapes)
            return bake_ranges(art, self.supplied.options, self.supplied.guides | guides)

    def read(self, normals: MapFile) -> Maps:
        """The maps of a fresh normal map. Its height and faces are derived if they are missing."""
        assert self.stored
        made, colors = normals.provenance, normals.pixels
        if normals.height is None:  # it was optimised, so its transparent pixels may be any colour
            colors = np.where(colors[..., 3:] > 0, colors, np.array([128, 128, 255, 0], np.uint8))
        colors = normal_map.flip_green(colors) if made.get("green") == "down" else colors
        height = self.compute(normals=colors).height if normals.height is None else normals.height
        same = {key: made.get(key) for key in ("strokes", "painted")}
        faces = self.stored.find("faces", faces=self.face_count, **same)
        # 0.1 left the artist's faces out of the normal map, and kept no digest of the pixels.
        complete = "pixels" in made and same["painted"] == faces_digest(self.stored.source)
        if faces and (complete or self.supplied.faces is None):
            return Maps(colors, faces_of(faces.pixels, self.face_count), height, normals.unshaded)
        maps = self.compute(baked=colors)._replace(
            normals=colors, height=height, unshaded=normals.unshaded
        )
        return self._with_whole_faces(maps)

    @contextmanager
    def needing_scipy(self) -> Iterator[None]:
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

    def _with_whole_faces(self, maps: Maps) -> Maps:
        """Put in the supplied faces. Each normal follows its face, unless it was supplied too."""
        painted, normals = self.supplied.faces, self.supplied.guides.get("normals")
        if painted is None:
            return maps
        faces = np.where(painted == UNPAINTED, maps.faces, painted) * (self.art.pixels[..., 3] > 0)
        fixed = None if normals is None else normals[..., 3] > 0
        if 2 * (painted != UNPAINTED)[self.art.pixels[..., 3] > 0].mean() > 1:  # a hand-made map
            maps = maps._replace(unshaded=None)
        return with_faces(maps, faces, self.face_count, fixed)

    def _lone_faces(self) -> Faces | None:
        """The faces of a normal sprite that was shipped with no normal map, if there is one."""
        stored, faces = self.stored, self.supplied.faces
        if not stored or any("normals" in group.maps for group in stored.source.sets):
            return None
        if faces is None and (found := stored.with_strokes("faces")):
            faces = faces_of(found.pixels, self.face_count)
        if faces is None or self.supplied.guides.keys() & {"normals", "height"}:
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
