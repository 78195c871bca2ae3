"""Bake one file of art to disk, and save an artist's strokes."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from retrolight.assets import (
    baseline,
    freshness,
    retouches,
    sidecars,
    strokes_file,
    supplied,
)
from retrolight.assets.found_map import SURFACE, MapSet
from retrolight.assets.migration import maps as migration
from retrolight.assets.picture import Picture
from retrolight.assets.source import Source
from retrolight.assets.strokes_file import StrokesFile
from retrolight.bake.kinds import KINDS
from retrolight.bake.maps import Maps
from retrolight.bake.strokes import SetAside, Strokes
from retrolight.errors import RetrolightError
from retrolight.files.atomic import reachable, real
from retrolight.files.content import content_digest
from retrolight.files.outputs import ChangedMeanwhile, Output, write_outputs
from retrolight.files.ownership import Existing, Owner
from retrolight.formats.art.base import TilesetUse
from retrolight.formats.guess import Guess
from retrolight.formats.maps import map_file
from retrolight.formats.maps.map_file import Provenance

_ATTEMPTS = 3  # at a bake whose files another job, or the artist, saves while it works


class Baked(NamedTuple):
    """What a bake did with one file."""

    written: list[Path]
    kept: list[Path]
    """Other people's maps that stand where outputs would go."""
    snapped: int | None
    """Pixels that were off the palette, if one was named."""
    guesses: Collection[Guess] = ()
    strokes: int = 0
    """How many painted pixels are in the maps that were written."""
    set_aside: Collection[SetAside] = ()
    """The strokes that this bake found to have lost their art."""


def bake_file(
    path: Path,
    name: Path,
    asked: Mapping[str, Any],
    force: bool = False,
    inputs: Collection[Path] = (),
    reset: bool = False,
    use: TilesetUse | None = None,
) -> Baked:
    """Write the maps of a file as `name` + _n.png and so on, unless they are up to date.

    `force` drops all strokes and replaces other people's maps, but never one of `inputs`. `reset`
    forgets the settings of earlier bakes.
    """
    name, attempts = reachable(name.parent) / name.name, _ATTEMPTS
    while True:
        source = Source.open(path, asked, name, KINDS, recall=not reset)
        source = replace(source, use=use) if use else source
        try:
            return _bake(source, force, inputs)
        except ChangedMeanwhile:
            if not (attempts := attempts - 1):
                raise


def save_strokes(picture: Picture) -> Picture:
    """Store the strokes of a picture from `with_strokes`, and return it as it now is on disk.

    `load` has them at once. The map files get them at the next bake. If the strokes file was saved
    by anything else since the picture was opened, this raises `ChangedMeanwhile`.
    """
    source = picture.source
    if source is None:
        raise RetrolightError("strokes are kept beside a file; open the art by its path")
    path, output = sidecars.strokes_place(source.picture), _strokes_output(source, picture.strokes)
    write_outputs({path: output}, Owner("bake", source.picture))
    saved = StrokesFile(Existing(path, output.data))
    return picture.with_strokes(picture.strokes, replace(source, strokes_file=saved))


def _bake(source: Source, force: bool, inputs: Collection[Path]) -> Baked:
    # A map that an earlier bake was asked for is kept fresh for as long as it is there.
    kinds = [
        name
        for name, kind in KINDS.items()
        if kind.always or name in source.options.maps or _is_ours(source, name)
    ]
    for kind in kinds:
        _check_not_art(source, kind, inputs, force)
    dropped = source.strokes_file if force and _force_drops_strokes(source) else None
    source = _with_earlier_palette(source)
    source = _without_replaced(source, kinds) if force else source
    picture = None
    if source.options.palette is not None or {"color", "flat"} & {*kinds}:
        picture = Picture(source.art, source.options, source, reuse=False)
    if not force and _is_up_to_date(source, kinds, picture):
        return Baked([], _kept(source, kinds), _snapped(picture))
    picture = picture or Picture(source.art, source.options, source, reuse=False)
    return _write(picture.migrated(), kinds, force, dropped)


def _write(
    picture: Picture, kinds: Collection[str], force: bool, dropped: StrokesFile | None
) -> Baked:
    """Write the strokes file if there are or were strokes, then the maps, then their baseline."""
    source = picture.source
    assert source
    here, kept = source.sets[0], _kept(source, kinds)
    paths = {k: path for k in kinds if (path := sidecars.place(here.name, k)) not in kept}
    made = freshness.provenance(source) | {"cut": picture.cut}
    made["guessed_grid"] = len(picture.shapes) > len(picture.frames)
    files: dict[Path, Output] = {}
    automatic = {}
    if source.retouched or source.strokes_file or dropped:
        automatic = _outputs(picture.with_strokes(Strokes(picture.art.pixels)), paths, made)
        strokes = _strokes_output(source, picture.strokes, paths.values())
        if dropped:
            strokes = replace(strokes, based_on=dropped.file.data, keep_copy=True)
        files[sidecars.strokes_place(source.picture)] = strokes
        made["strokes"] = content_digest(strokes.data)
    maps = _outputs(picture, paths, made)
    files |= {paths[kind]: _replacing(here, kind, output) for kind, output in maps.items()}
    base = baseline.encode(source.plain_png or picture.art.pixels, picture.shapes, maps, automatic)
    private = {sidecars.baseline_place(here.name): base} if maps else {}
    write_outputs(files, Owner("bake", source.picture), source.inputs, force, private)
    count = int(picture.strokes.mask().sum())
    lost = retouches.newly_set_aside(source, picture.strokes)
    return Baked(list(paths.values()), kept, _snapped(picture), picture.guesses, count, lost)


def _is_ours(source: Source, kind: str) -> bool:
    found = source.sets[0].maps.get(kind)
    return found is not None and found.from_bake and found is not source.whole.get(kind)


def _kept(source: Source, kinds: Collection[str]) -> list[Path]:
    found = (source.sets[0].maps.get(kind) for kind in kinds)
    return [each.path for each in found if each and each in source.whole.values()]


def _check_not_art(source: Source, kind: str, inputs: Collection[Path], force: bool) -> None:
    """Refuse a file that has an output's name, and is art in its own right."""
    found = source.sets[0].maps.get(kind)
    if found is None or found is not source.whole.get(kind):
        return
    drawn = False
    with suppress(RetrolightError):  # a broken file is nobody's art
        art = source.art.pixels
        drawn = supplied.is_drawing(kind, found, art, source.options)
        if force and kind not in SURFACE and not found.file.record:
            drawn |= found.pixels.shape != art.shape  # greys alone do not make it a map
    if drawn:
        raise supplied.not_a_map(kind, found)
    if real(found.path) in inputs:
        raise RetrolightError(f"{found.path} is an input; rename it")


def _force_drops_strokes(source: Source) -> bool:
    """`force` spares the strokes if it writes elsewhere while the art has maps beside it."""
    return not any(group.maps for group in source.sets[1:])


def _without_replaced(source: Source, kinds: Collection[str]) -> Source:
    """The source without what `force` replaces. A height map that is the method's input stays."""
    here, *others = source.sets
    spared = {
        kind: found
        for kind, found in here.maps.items()
        if kind not in kinds or (kind == source.options.method and kind in source.whole)
    }
    strokes = None if _force_drops_strokes(source) else source.strokes_file
    return replace(source, sets=(MapSet(here.name, spared), *others), strokes_file=strokes)


def _with_earlier_palette(source: Source) -> Source:
    """A colour map stays snapped to the palette that it was baked with."""
    found = source.sets[0].maps.get("color")
    snapped = found is not None and source.recalling and found.provenance.get("snapped")
    if not (found and snapped) or source.options.palette is not None:
        return source
    text = str(found.provenance.get("palette"))
    colors = [f"#{text[start : start + 6]}" for start in range(0, len(text), 6)]
    return replace(source, options=replace(source.options, palette=colors))


def _snapped(picture: Picture | None) -> int | None:
    return picture.snapped if picture and picture.options.palette is not None else None


def _is_up_to_date(source: Source, kinds: Collection[str], picture: Picture | None) -> bool:
    here, kept = source.sets[0], _kept(source, kinds)
    wanted = freshness.bookkeeping(source)
    wanted |= {
        "strokes": freshness.strokes_digest(source),
        "painted": freshness.faces_digest(source),
    }
    due = [kind for kind in kinds if sidecars.place(here.name, kind) not in kept]
    if source.retouched or (due and not sidecars.exists(sidecars.baseline_place(here.name))):
        return False
    return not migration.may_be_ours(source) and all(
        kind in here.maps
        and here.is_untouched(kind)
        and freshness.is_fresh(
            here.maps[kind].provenance, source, **wanted, **_palette_provenance(kind, picture)
        )
        for kind in due
    )


def _palette_provenance(kind: str, picture: Picture | None) -> Provenance:
    """The colour maps also depend on the palette."""
    if kind not in ("color", "flat") or picture is None:
        return {}
    colors = picture.palette.colors.tobytes().hex()
    return {"palette": colors, "snapped": picture.options.palette is not None}


def _strokes_output(source: Source, strokes: Strokes, rewritten: Collection[Path] = ()) -> Output:
    """The strokes file. It lists the painted maps that it has absorbed but that are not rewritten,
    so that their strokes are not read a second time."""
    old = source.strokes_file
    absorbed = dict(old.absorbed if old else {})
    absorbed |= {
        source.relative_name(each.map.path): each.map.file.content for each in source.retouched
    }
    for path in rewritten:
        absorbed.pop(source.relative_name(path), None)
    data = strokes_file.encode(strokes, absorbed)
    return Output(data, shared=True, based_on=old.file.data if old else b"")


def _outputs(picture: Picture, kinds: Collection[str], made: Provenance) -> dict[str, Output]:
    outputs = {kind: _encoded(picture, kind, picture.maps) for kind in kinds}
    return {
        kind: replace(output, details=made | output.details | _palette_provenance(kind, picture))
        for kind, output in outputs.items()
    }


def _encoded(picture: Picture, kind: str, maps: Maps) -> Output:
    glow = picture.strokes.planes.get("glow")  # it has no map of its own to be shipped in
    match kind:
        case "normals":
            green = picture.options.green or "up"
            return sidecars.normals_output(maps.normals, green, maps.height, maps.unshaded, glow)
        case "faces":
            # Relighting that had to be asked for goes here, as the normal map may be the artist's.
            asked = picture.options.relight and maps.unshaded is None
            unshaded = picture.unshaded_overlay if asked else None
            return sidecars.faces_output(maps.faces, picture.face_count, unshaded, glow)
        case "height":
            return sidecars.height_output(maps.height, picture.art.pixels[..., 3])
    pixels = picture.map(kind)
    grey = np.array_equal(pixels[..., :2], pixels[..., 1:3])
    return Output(map_file.encode(pixels[..., 2:] if grey else pixels))


def _replacing(here: MapSet, kind: str, output: Output) -> Output:
    """An output that may replace the map which the bake read, and nothing else.

    It is marked as shared because `jobs.plan` has already settled which art this name is for.
    """
    old = here.maps.get(kind)
    if old is None:
        return replace(output, shared=True)
    # Without a baseline its strokes were only inferred, so the file itself is kept too.
    inferred = not old.file.replaceable and not (here.baseline and kind in here.baseline.written)
    inferred |= here.is_quantised(kind)
    return replace(output, shared=True, based_on=old.file.data, keep_copy=inferred)
