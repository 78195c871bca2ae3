"""The baseline of a bake: the art as it was, and the maps as they were written.

A stroke is whatever differs from it. Keeping it means that nothing depends on what an editor leaves
in a PNG, nor on a later release computing the same normals.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from retrolight.arrays import Pixels
from retrolight.errors import RetrolightError
from retrolight.files.outputs import Output
from retrolight.files.ownership import Existing
from retrolight.formats.art import image
from retrolight.formats.art.base import Frame
from retrolight.formats.maps import archive
from retrolight.formats.maps.map_file import MapFile, is_sound

_SIZE = slice(16, 24)  # the bytes of a PNG's width and height


@dataclass(frozen=True, eq=False)
class Baseline:
    """What one bake saw and made."""

    art_file: Existing
    shapes: tuple[Frame, ...]
    written: dict[str, MapFile]
    automatic: dict[str, MapFile]
    """The maps without any strokes. If there were none, these are the written ones."""

    @cached_property
    def art(self) -> Pixels:
        pixels = image.decode(str(self.art_file.path), self.art_file.data)
        return pixels * (pixels[..., 3:] > 0)


def read(path: Path) -> Baseline | None:
    """The baseline at a path. One that is damaged counts as missing, and is made again."""
    with suppress(RetrolightError):
        if file := Existing.read(path):
            with archive.opened(path, file.data) as found:
                written, automatic = (
                    {
                        kind: MapFile(Existing(path, found.data(f"{part}/{kind}.png")), dict(made))
                        for kind, made in found.index[part].items()
                    }
                    for part in ("written", "automatic")
                )
                art = Existing(path, found.data("art.png"))
                if all(_fits(art, *each) for each in (*written.items(), *automatic.items())):
                    return Baseline(art, found.shapes(), written, written | automatic)
    return None


def _fits(art: Existing, kind: str, found: MapFile) -> bool:
    """Whether a map has the size of the art, and the provenance that reading it takes."""
    scaled = kind != "height" or "top" in found.provenance
    return found.file.data[_SIZE] == art.data[_SIZE] and scaled and is_sound(found.provenance)


def encode(
    art: Pixels | bytes,
    shapes: tuple[Frame, ...],
    written: Mapping[str, Output],
    automatic: Mapping[str, Output],
) -> bytes:
    """A baseline as a file. The art is its pixels, or a PNG file of them."""
    parts = {"written": written, "automatic": automatic}
    index = {part: {kind: maps[kind].details for kind in maps} for part, maps in parts.items()}
    files = {f"{part}/{kind}.png": maps[kind].data for part, maps in parts.items() for kind in maps}
    return archive.encode(index, shapes, {"art.png": art, **files})
