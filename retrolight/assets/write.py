"""Bake one file of art to disk: write what is out of date, and keep what is the artist's."""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from retrolight.arrays import Pixels, Plane
from retrolight.assets import sidecars
from retrolight.assets.paint import looks_like_art
from retrolight.assets.picture import Picture
from retrolight.assets.source import Source, digest
from retrolight.bake.batch import Batch, each_batch
from retrolight.errors import RetrolightError
from retrolight.files.outputs import Output, write_outputs
from retrolight.files.ownership import Owner
from retrolight.formats.maps import map_file, normal_map
from retrolight.formats.maps.map_file import MapFile
from retrolight.normals import material

EDITION = 1
"""Raise this when a method changes, so that `bake` remakes what an earlier release baked."""

Provenance = dict[str, Any]


class Baked(NamedTuple):
    """What a bake did with one file."""

    written: list[Path]
    kept: list[Path]
    """The artist's maps that stand where outputs would go."""
    snapped: int | None
    """Pixels that were off the palette, if one was named."""


def bake_file(
    path: Path,
    name: Path,
    asked: Mapping[str, Any],
    force: bool = False,
    inputs: Collection[Path] = (),
) -> Baked:
    """Write the maps of a file as `name` + _n.png and so on, sparing `inputs` even by `force`."""
    source = Source.open(path, asked, name)
    kinds = ("normals", "faces", *source.options.maps)
    if force:
        # A height map that the method is told to read stays an input.
        doomed = [sidecars.place(name, kind) for kind in kinds if kind != source.options.method]
        source = Source.open(path, asked, name, doomed)
    existing = sidecars.find([name], kinds)
    stamp = {
        "art": source.digest,
        "paint": source.paint_digest,
        "recipe": source.options.recipe(),
        "saved": source.saved_recipe,
        "source": origin(source.picture, name),
        "edition": EDITION,
    }
    picture = None
    if source.options.palette is not None or "color" in kinds:
        picture = Picture(source.art, source.options, source, reuse=False)
    stamps = {kind: stamp | _depends(kind, source, picture) for kind in kinds}
    kept = {kind: file.path for kind, file in existing.items() if not (file.baked or force)}
    due = [
        kind
        for kind in kinds
        if kind not in kept and (force or not _matches(existing.get(kind), stamps[kind]))
    ]
    if due:
        for kind in due:
            if (file := existing.get(kind)) and _is_art(kind, file, inputs):
                raise RetrolightError(f"{file.path} is an input, or art in itself; rename it")
        picture = picture or Picture(source.art, source.options, source, reuse=False)
        cut = {"cut": picture.cut}
        files = {
            sidecars.place(name, k): Output(_ENCODERS[k](picture, stamps[k] | cut), shared=True)
            for k in due
        }
        write_outputs(files, Owner("bake", source.picture), source.inputs, force)
    snapped = picture.snapped if picture and source.options.palette is not None else None
    return Baked([sidecars.place(name, kind) for kind in due], list(kept.values()), snapped)


def origin(picture: Path, name: Path) -> str:
    """How a map under `name` records where its art is."""
    with suppress(ValueError):  # on another Windows drive
        return Path(os.path.relpath(picture, name.parent)).as_posix()
    return picture.name


def _depends(kind: str, source: Source, picture: Picture | None) -> Provenance:
    """What one kind of map depends on besides the art, the painted surface and the settings."""
    if kind == "color" and picture:
        return {"palette": picture.palette.colors.tobytes().hex()}
    if kind == "faces" and "faces" in source.painted:
        return {"painted": digest([source.painted["faces"].data])}
    return {}


def _matches(file: MapFile | None, stamp: Provenance) -> bool:
    if file is None or ("painted" in file.stamp) != ("painted" in stamp):
        return False
    return all(file.stamp.get(key) == value for key, value in stamp.items() if key != "source")


def _is_art(kind: str, file: MapFile, inputs: Collection[Path]) -> bool:
    """Whether a file with an output's name is art in its own right."""
    if file.baked:
        return False
    with suppress(RetrolightError):  # a broken file is nobody's art
        if (kind == "color" and not file.stamp) or looks_like_art(kind, file):
            return True
    return file.path.resolve() in inputs


def _normals(picture: Picture, stamp: Provenance) -> bytes:
    green, colors = picture.options.green or "up", picture.maps.normals
    colors = normal_map.flip_green(colors) if green == "down" else colors
    return map_file.encode(colors, stamp | {"green": green}, height=picture.height)


def _faces(picture: Picture, stamp: Provenance) -> bytes:
    count = picture.face_count
    return map_file.encode(picture.faces, stamp | {"faces": count}, sidecars.face_colors(count))


def _grey(picture: Picture, stamp: Provenance, work: Callable[[Batch], Plane]) -> bytes:
    """A map made frame by frame from the art and its height."""
    art, grey = picture.art, np.zeros(picture.height.shape, np.uint8)
    guides: dict[str, Pixels] = {"height": picture.height[..., None].view(np.uint8)}
    each_batch(
        lambda batch: [np.rint(work(batch) * 255)],
        [grey],
        art.pixels,
        picture.shapes,
        guides,
        picture.options.upscale,
    )
    return map_file.encode(np.dstack([grey, art.pixels[..., 3]]), stamp)


def _occlusion(batch: Batch) -> Plane:
    height: Plane = batch.guides["height"].view(np.float32)[..., 0] / np.float32(batch.upscale)
    opaque = batch.inside.all(axis=(1, 2), keepdims=True)
    return np.where(opaque, material.occlusion(height, "wrap"), material.occlusion(height))


_ENCODERS: dict[str, Callable[[Picture, Provenance], bytes]] = {
    "normals": _normals,
    "faces": _faces,
    "height": lambda p, stamp: sidecars.encode_height(p.height, p.art.pixels[..., 3], stamp),
    "ao": lambda p, stamp: _grey(p, stamp, _occlusion),
    "specular": lambda p, stamp: _grey(
        p, stamp, lambda batch: material.specular(batch.brightness, batch.inside)
    ),
    "color": lambda p, stamp: map_file.encode(p.pixels, stamp),
}
