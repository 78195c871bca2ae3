"""A file of art with everything that bears on it: its atlas, settings, maps and strokes."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from retrolight.assets import remembered, sidecars
from retrolight.assets.found_map import SURFACE, MapSet
from retrolight.assets.strokes_file import StrokesFile
from retrolight.assets.supplied import is_drawing
from retrolight.bake.kinds import KINDS
from retrolight.bake.options import Options
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes, real, relative_name
from retrolight.files.content import PNG, digest
from retrolight.files.ownership import Existing
from retrolight.formats.art.base import Art, NotArt, TilesetUse
from retrolight.formats.art.image import MAX_BYTES
from retrolight.formats.art.readers import read_art, reader
from retrolight.formats.maps.map_file import MapFile

_LOADED = tuple(name for name, kind in KINDS.items() if kind.loaded)


class Retouched(NamedTuple):
    """One of our maps, with strokes on it that may be nowhere else."""

    kind: str
    among: MapSet

    @property
    def map(self) -> MapFile:
        return self.among.maps[self.kind]


@dataclass(frozen=True, eq=False)
class Source:
    """A file of art and the files that go with it.

    Opening one decodes nothing, so an unchanged file costs a folder bake almost no time.
    """

    picture: Path
    atlas: Path | None
    data: bytes
    """The picture's file."""
    digest: str
    """Of the files that the art is read from."""
    saved: dict[str, Any]
    """The settings that retrolight.toml has for it."""
    recalled: dict[str, Any]
    """The settings that an earlier bake was given, and that still hold."""
    given: dict[str, Any]
    """Those, and the ones asked for now."""
    options: Options
    sets: tuple[MapSet, ...]
    """The maps under each name that it may have, the place to write them first."""
    strokes_file: StrokesFile | None
    recalling: bool = True
    """Whether the settings of earlier bakes count."""
    adopted: Collection[Path] = ()
    """Maps that have no record, but have been shown to be ours."""
    use: TilesetUse | None = None
    """For `Art.use`. It improves a bake, but one that was made without it is not stale."""

    @classmethod
    def open(
        cls,
        path: Path,
        asked: Mapping[str, Any],
        output: Path | None = None,
        kinds: Collection[str] = _LOADED,
        recall: bool = True,
    ) -> "Source":
        """`asked` are checked settings, which come before all others. Maps of these `kinds` are
        sought beside the art, and under the name `output`."""
        picture, atlas = sidecars.pair(path)
        parts = [read_bytes(file, MAX_BYTES) for file in sidecars.parts(picture, atlas)]
        names = [beside := sidecars.stem(picture)]
        if output and output != beside:
            same = output.name == beside.name and real(output.parent) == real(beside.parent)
            names = [output] if same else [output, beside]
        sets = tuple(MapSet(name, dict(sidecars.find(name, kinds))) for name in names)
        saved = remembered.saved_settings(picture, atlas)
        # The record of an edited map may be an old one, since another tool's map is not rewritten.
        found = [
            each
            for group in sets
            for each in sorted(group.maps.values(), key=lambda each: each.file.edited)
        ]
        recalled = remembered.recall(found, picture, saved) if recall else {}
        given = recalled | dict(asked)
        known = remembered.known_settings(Existing(picture, parts[0]))
        strokes = Existing.read(sidecars.strokes_place(picture))
        return cls(
            picture,
            atlas,
            parts[0],
            files_digest(parts),
            saved,
            {name: value for name, value in recalled.items() if name not in asked},
            given,
            Options(**known | saved | given),
            sets,
            StrokesFile(strokes) if strokes else None,
            recall,
        )

    @cached_property
    def art(self) -> Art:
        with self.naming_remembered("frame", "margin", "spacing", "sprites"):
            art = read_art(self.atlas or self.picture, self.options)
        return replace(art, use=self.use) if self.use else art

    @property
    def plain_png(self) -> bytes | None:
        """The picture's file, if it is a PNG that shows just what the art does."""
        art, options = self.art, self.options
        keyed = options.key not in (None, "none") or options.transparent is not None or art.guesses
        still = reader(self.picture) == "art.image" and b"acTL" not in self.data
        return (
            self.data if still and self.data.startswith(PNG) and not (keyed or self.atlas) else None
        )

    @cached_property
    def art_digest(self) -> str:
        """Of the art as it was decoded, which stays the same when its file is only saved again."""
        art = self.art
        boxes = [(f.x, f.y, f.width, f.height, f.turned, f.trimmed) for f in art.frames]
        planes = [art.pixels, *art.layers.values(), *([] if art.faces is None else [art.faces])]
        planes += [] if art.cells is None else [art.cells.astype("<i4")]
        # Without a grid, a sheet is the same art however the settings cut it.
        layout = art.pixels.shape, list(art.layers), boxes if self.atlas or art.animations else ()
        return digest([repr(layout).encode(), *(plane.tobytes() for plane in planes)])

    @cached_property
    def untouched(self) -> dict[str, MapFile]:
        """The maps that are as `bake` wrote them, of each kind the first."""
        return {
            kind: found
            for group in reversed(self.sets)
            for kind, found in group.maps.items()
            if group.is_untouched(kind) and not self._is_whole(kind, group)
        }

    @cached_property
    def retouched(self) -> list[Retouched]:
        """Our maps that have strokes which the strokes file lacks."""
        absorbed = self.strokes_file.absorbed if self.strokes_file else {}
        return [
            Retouched(kind, group)
            for group in reversed(self.sets)
            for kind, found in group.maps.items()
            if not self._is_whole(kind, group)
            and (found.file.edited or (self.strokes_file is None and "strokes" in found.provenance))
            and absorbed.get(self.relative_name(found.path)) != found.file.content
        ]

    @cached_property
    def whole(self) -> dict[str, MapFile]:
        """The maps that are someone else's from edge to edge, and the lit profiles if the method is
        to use them. They are read, and never written."""
        whole = {
            kind: found
            for group in reversed(self.sets)
            for kind, found in group.maps.items()
            if self._is_whole(kind, group)
        }
        if "normals" not in whole and (other := self._other_normal_map()):
            whole = {"normals": other} | whole
        whole = {kind: whole[kind] for kind in KINDS if kind in whole}
        if self.options.method == "profiles":
            profiles = sidecars.profiles(self.picture)
            if len(profiles) < 2:
                with self.naming_remembered("method"):
                    raise RetrolightError(
                        f"{self.picture} has {len(profiles)} lit profiles; draw at least two of "
                        f"{self.picture.stem}_left.png, _right, _up, _down and _front"
                    )
            whole |= {side: MapFile.read(path) for side, path in profiles.items()}
        return whole

    @cached_property
    def guides(self) -> dict[str, MapFile]:
        """Those of the `whole` maps that shape the surface."""
        return {k: file for k, file in self.whole.items() if k not in KINDS or not KINDS[k].make}

    @cached_property
    def glow(self) -> MapFile | None:
        """The glow map that the settings name."""
        path = remembered.glow_map(self.picture, self.options.glow)
        with self.naming_remembered("glow"):
            return MapFile.read(path) if path else None

    @property
    def painted(self) -> list[Path]:
        """Every file in which the artist has shaped the surface."""
        maps = [*self.guides.values(), *(each.map for each in self.retouched)]
        strokes = [self.strokes_file.file] if self.strokes_file else []
        return [file.path for file in (*(found.file for found in maps), *strokes)]

    @property
    def saved_recipe(self) -> dict[str, Any]:
        """`saved` in the form in which a map's provenance keeps it."""
        return remembered.as_json(self.saved, self.picture)

    @property
    def inputs(self) -> list[Path]:
        """Every file that its result comes from, other than our own maps and strokes."""
        named = self.options.palette
        palette = [Path(named)] if isinstance(named, str | os.PathLike) else []
        return [
            *sidecars.parts(self.picture, self.atlas),
            *(found.path for found in (*self.whole.values(), self.glow) if found),
            *filter(sidecars.exists, palette),
        ]

    def relative_name(self, path: Path) -> str:
        """How the strokes file names a map."""
        return relative_name(path, real(self.picture.parent))

    @contextmanager
    def naming_remembered(self, *names: str) -> Iterator[None]:
        """If there is an error, add to it which of these settings came from an earlier bake."""
        try:
            yield
        except RetrolightError as error:
            used = {name: self.recalled[name] for name in names if name in self.recalled}
            if not used or isinstance(error, NotArt):
                raise
            flags = " ".join(f"--{name}" for name in used)
            raise RetrolightError(
                f"{error} (the last bake set {flags}; bake --reset forgets that)"
            ) from error

    def _is_whole(self, kind: str, group: MapSet) -> bool:
        found = group.maps[kind]
        if not group.is_untouched(kind):
            ours = found.path in self.adopted or group.is_retouched(kind)
            return not ours or kind == self.options.method
        # A painted height map is the input of its method. It is also kept whole if the strokes file
        # and the baseline are both lost, since nothing then tells its strokes from the rest.
        lost = kind not in SURFACE and not self.strokes_file and "strokes" in found.provenance
        wanted = kind == self.options.method or (lost and not group.baseline)
        return wanted and not found.file.replaceable

    def _other_normal_map(self) -> MapFile | None:
        """NAME_normal.png and the like, if it is a normal map of this art and not a drawing."""
        for path in sidecars.other_normal_maps(self.picture):
            art = self.art.pixels
            with suppress(RetrolightError):
                found = MapFile.read(path)
                fits = found.pixels.shape == art.shape
                if fits and not is_drawing("normals", found, art, self.options):
                    return found
        return None


def files_digest(contents: Iterable[bytes]) -> str:
    """A short name for the bytes of some files, whatever git has done to their line ends."""
    return digest(data.replace(b"\r\n", b"\n") for data in contents)
