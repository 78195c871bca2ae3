"""A file of art with everything that bears on it: its atlas, its settings and its maps."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from retrolight.assets import sidecars
from retrolight.bake.options import Options
from retrolight.bake.settings import check
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats import settings
from retrolight.formats.art.base import Art
from retrolight.formats.art.image import MAX_BYTES
from retrolight.formats.art.readers import read_art
from retrolight.formats.maps.map_file import MapFile


@dataclass(frozen=True, eq=False)
class Source:
    """Opening one decodes nothing, so an unchanged file costs a folder bake almost no time."""

    picture: Path
    atlas: Path | None
    digest: str
    """Of the files that the art is read from."""
    saved: dict[str, Any]
    """What retrolight.toml says about it."""
    options: Options
    maps: dict[str, MapFile]
    """The maps found beside it, baked or painted."""

    @classmethod
    def open(
        cls,
        path: Path,
        asked: Mapping[str, Any],
        output: Path | None = None,
        ignore: Collection[Path] = (),
    ) -> "Source":
        """With checked settings that overrule the saved ones. Maps are also sought under the name
        `output`, and those in `ignore` are passed over."""
        picture, atlas = sidecars.pair(path)
        content = digest(read_bytes(file, MAX_BYTES) for file in sidecars.parts(picture, atlas))
        saved = saved_settings(picture, atlas)
        names = [name for name in (output, sidecars.stem(picture), picture) if name]
        maps = sidecars.find(names, ignore=ignore)
        return cls(picture, atlas, content, saved, Options(**saved | dict(asked)), maps)

    @cached_property
    def art(self) -> Art:
        return read_art(self.atlas or self.picture, self.options)

    @cached_property
    def painted(self) -> dict[str, MapFile]:
        """The artist's maps, and the lit profiles if the method is to use them."""
        painted = {kind: file for kind, file in self.maps.items() if not file.baked}
        if self.options.method == "profiles":
            profiles = sidecars.profiles(self.picture)
            if len(profiles) < 2:
                raise RetrolightError(
                    f"{self.picture} has {len(profiles)} lit profiles; draw at least two of "
                    f"{self.picture.stem}_left.png, _right, _up, _down and _front"
                )
            painted |= {side: MapFile.read(path) for side, path in profiles.items()}
        return painted

    @cached_property
    def paint_digest(self) -> str:
        """Of the artist's files that computed normals depend on."""
        files = {k: file for k, file in self.painted.items() if k != "faces"}
        green = str(self.options.green).encode() if "normals" in files else b""
        return digest([green, *(kind.encode() + file.data for kind, file in files.items())])

    @property
    def saved_recipe(self) -> dict[str, Any]:
        """`saved` in the form of `Options.recipe`, but with any defaults that it spells out."""
        return Options(**self.saved).recipe(spelled_out=self.saved)

    @property
    def inputs(self) -> list[Path]:
        """Every file that its result comes from."""
        painted = [file.path for file in self.painted.values()]
        named = self.options.palette
        palette = [Path(named)] if isinstance(named, str | os.PathLike) else []
        return [
            *sidecars.parts(self.picture, self.atlas),
            *painted,
            *filter(os.path.isfile, palette),
        ]

    def is_current(self, file: MapFile, *ignored: str) -> bool:
        """Whether a map was baked from these very files, with these settings but for `ignored`."""
        stamp = file.stamp
        if not (file.baked and (stamp["art"], stamp["paint"]) == (self.digest, self.paint_digest)):
            return False
        ignored = (*ignored, "ragged")  # it allows a cut, and never changes one
        recipe = {name: value for name, value in stamp["recipe"].items() if name not in ignored}
        return recipe == self.options.recipe(*ignored)


def saved_settings(picture: Path, atlas: Path | None = None) -> dict[str, Any]:
    """A file's checked settings from retrolight.toml. They may be under its atlas's name too."""
    saved: dict[str, Any] = {}
    if path := settings.find(picture):
        names = [atlas, picture] if atlas and settings.find(atlas) == path else [picture]
        saved = check(settings.read(path, *names), f"{path}, for {picture.name}: ")
        palette = saved.get("palette")
        if isinstance(palette, str) and (Path(palette).suffix or (path.parent / palette).is_file()):
            saved["palette"] = path.parent / palette.replace("\\", "/")
    return saved


def digest(contents: Iterable[bytes]) -> str:
    """A short name for the content of some files."""
    running = hashlib.sha256()
    for data in contents:
        running.update(data.replace(b"\r\n", b"\n"))  # git changes the line ends of text formats
    return running.hexdigest()[:32]
