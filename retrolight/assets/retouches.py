"""Find the strokes in a map that an artist has painted on, and fit all strokes to today's art."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from retrolight.arrays import Mask, Pixels
from retrolight.assets.found_map import QUANTISED, faces_of
from retrolight.assets.sidecars import strokes_place
from retrolight.assets.source import Retouched, Source
from retrolight.assets.supplied import count_faces, wrong_size
from retrolight.bake.redraw import carry
from retrolight.bake.strokes import SetAside, Strokes, face_colors, height_colors
from retrolight.formats.art.base import Frame
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import MapFile, Provenance

_ERASED = "erased"  # a plane that marks where a stroke was painted out
_DRIFT = 1  # levels by which an editor may shift a colour without anyone having painted it
_WHITE = (255, 255, 255)


def gather(
    source: Source, shapes: tuple[Frame, ...], reduce: Callable[[Strokes], Strokes] | None = None
) -> Strokes:
    """Every stroke of the art: those of its strokes file, under those found in its maps.

    All of a map that has no baseline counts as painted, unless `reduce` picks out its strokes.
    """
    art, file = source.art.pixels, source.strokes_file
    strokes = carry(file.strokes, art, shapes) if file else _shipped_glow(source, shapes)
    # Where both maps were painted at one pixel, the normal map has the last word. But if all of it
    # counts as painted, the faces have it wherever they differ.
    inferred = list(without_baseline(source))
    last = "faces" if not reduce and "normals" in (each.kind for each in inferred) else "normals"
    for each in sorted(source.retouched, key=lambda each: each.kind == last):
        found = (_all_of if each in inferred else _changes_in)(each, source, shapes)
        if reduce and each in inferred:
            found = reduce(found)
        if each.kind == last == "faces" and "normals" in strokes.planes and "faces" in found.planes:
            implied = faces_of(strokes.planes["normals"], count := source.options.faces or 8)
            found = found.erased(implied == faces_of(found.planes["faces"], count), "faces")
        rivals = ("normals", "faces") if each.kind in ("normals", "faces") else (each.kind,)
        strokes = strokes.erased(found.mask(_ERASED), *rivals)
        if each.kind in found.planes:
            colors = found.planes[each.kind][..., :3]
            strokes = strokes.painted(each.kind, found.mask(each.kind), colors)
        aside = [part for part in found.set_aside if each.kind in part.planes]
        aside = [part._replace(planes={each.kind: part.planes[each.kind]}) for part in aside]
        strokes = replace(strokes, set_aside=(*strokes.set_aside, *aside))
    return strokes


def newly_set_aside(source: Source, strokes: Strokes) -> list[SetAside]:
    """The strokes that have lost their art since the strokes file was written."""
    earlier = source.strokes_file.strokes.set_aside if source.strokes_file else ()
    return [each for each in strokes.set_aside if not any(each is old for old in earlier)]


def describe_set_aside(art: Path, parts: Collection[SetAside]) -> str:
    """One line for the artist."""
    masks = [Strokes(part.art, (), part.planes).mask() for part in parts]
    count, first = sum(int(mask.sum()) for mask in masks), next(iter(parts))
    y, x = np.argwhere(masks[0])[0] + (first.y, first.x)
    return (
        f"{art}: set aside {count} painted pixel{'s' * (count > 1)} whose art has changed, from "
        f"({x}, {y}); bake keeps them in {strokes_place(art).name}, and they return if the art does"
    )


def without_baseline(source: Source) -> Iterator[Retouched]:
    """The retouched maps of which we do not know how they were written, as those of 0.1."""
    for each in source.retouched:
        if not (each.among.baseline and each.kind in each.among.baseline.written):
            yield each


def _shipped_glow(source: Source, shapes: tuple[Frame, ...]) -> Strokes:
    """The glow strokes that the maps carry, for when there is no strokes file."""
    art = source.art.pixels
    for each in source.retouched:
        if (glow := each.map.glow) is None:
            continue
        if each.map.provenance.get("pixels") == source.art_digest and glow.shape == art.shape:
            return Strokes(art, shapes, {"glow": glow})
        if (then := each.among.baseline) and then.art.shape == glow.shape:
            return carry(Strokes(then.art, then.shapes, {"glow": glow}), art, shapes)
    return Strokes(art, shapes)


def _changes_in(each: Retouched, source: Source, shapes: tuple[Frame, ...]) -> Strokes:
    """Where a map differs from its baseline."""
    kind, baseline, art = each.kind, each.among.baseline, source.art.pixels
    assert baseline
    # If the strokes file is lost, the strokes that it held are found again in the map.
    written = (baseline.written if source.strokes_file else baseline.automatic)[kind]
    made = baseline.written[kind].provenance
    then = Strokes(baseline.art, baseline.shapes)
    shown = then.art[..., 3] > 0
    then = then.painted("written", shown, _colors(kind, written, written.provenance))
    automatic = baseline.automatic[kind]
    then = then.painted("automatic", shown, _colors(kind, automatic, automatic.provenance))
    colors = _colors(kind, each.map, made)
    if each.among.is_quantised(kind):
        exact = _colors(kind, baseline.written[kind], made)
        near = abs(colors.astype(np.int16) - exact).max(axis=-1, keepdims=True) <= QUANTISED
        colors = np.where(near, exact, colors)

    # The artist painted on the map as it was, or has already moved its frames to match new art.
    bases = [then] if colors.shape[:2] == shown.shape else []
    if colors.shape[:2] == art.shape[:2] and not np.array_equal(art, then.art):
        bases.append(replace(carry(then, art, shapes), set_aside=()))
    if not bases:
        raise wrong_size(each.map, str(source.picture), art)
    base = max(bases, key=lambda base: _same(kind, colors, base, "written").sum())
    changed = ~_same(kind, colors, base, "written")
    if base is not then and colors.shape[:2] == shown.shape:
        changed &= ~(_same(kind, colors, then, "written") & ~base.mask("written"))
    blank = each.map.pixels[..., 3] == 0
    if kind == "faces":  # where there was a face, transparent is flat
        blank &= ~base.mask("written")
    erased = changed & (blank | _same(kind, colors, base, "automatic"))
    found = Strokes(base.art, base.shapes).painted(kind, changed & ~erased, colors)
    return carry(found.painted(_ERASED, erased, _WHITE), art, shapes)


def _all_of(each: Retouched, source: Source, shapes: tuple[Frame, ...]) -> Strokes:
    """With nothing to compare it to, every pixel of a map is a stroke.

    If the art was redrawn, the map's own alpha is all that is known of the art as it was. A frame
    then keeps its strokes if it still has that silhouette.
    """
    art, pixels, others = source.art.pixels, each.map.pixels, each.among.maps.values()
    made = each.map.provenance or next((o.provenance for o in others if o.provenance), {})
    made = {**made.get("recipe", {}), **made}
    colors = _colors(each.kind, each.map, made)
    normals = each.among.maps["normals"].pixels if "normals" in each.among.maps else pixels[:0]
    known = normals.shape == pixels.shape and normals[..., 3].min() == 0
    if pixels.shape == art.shape and (made.get("art") == source.digest or not known):
        return Strokes(art, shapes).painted(each.kind, art[..., 3] > 0, colors)
    if not known:
        raise wrong_size(each.map, str(source.picture), art)
    then, now = (np.sign(plane[..., 3:]) * np.full(4, 255, np.uint8) for plane in (normals, art))
    frames = _tiled(shapes[0], then) if len(shapes) > 1 else ()
    found = Strokes(then, frames).painted(each.kind, then[..., 3] > 0, colors)
    return replace(carry(found, now, shapes, exact=True), art=art)


def _tiled(frame: Frame, pixels: Pixels) -> tuple[Frame, ...]:
    """Frames of this size all over a picture, if they fill it."""
    height, width = pixels.shape[:2]
    if height % frame.height or width % frame.width:
        return ()
    rows, columns = range(0, height, frame.height), range(0, width, frame.width)
    return tuple(Frame(x, y, frame.width, frame.height) for y in rows for x in columns)


def _colors(kind: str, found: MapFile, made: Provenance) -> Pixels:
    """A map's pixels as the RGB of strokes."""
    pixels = found.pixels
    if kind == "normals":
        colors = normal_map.flip_green(pixels) if made.get("green") == "down" else pixels
        flat = np.array([128, 128, 255], np.uint8)
        return np.where(normal_map.holds_normal(pixels)[..., None], colors[..., :3], flat)
    if kind == "faces":
        count = count_faces(pixels, made)
        return face_colors(count)[faces_of(pixels, count)]
    if kind == "height":
        return height_colors(pixels[..., :3].mean(axis=-1, dtype=np.float32) * (made["top"] / 255))
    return pixels[..., :3]


def _same(kind: str, colors: Pixels, base: Strokes, plane: str) -> Mask:
    """Where the colours are those of one of the base's planes."""
    if plane not in base.planes:
        return np.zeros(colors.shape[:2], bool)
    known = base.planes[plane]
    if kind == "height":
        steps = colors[..., 0] + 256 * colors[..., 1].astype(np.int32)
        return np.asarray((steps == known.view("<u2")[..., 0]) & base.mask(plane))
    gap = np.abs(colors.astype(np.int16) - known[..., :3]).max(axis=-1)
    return np.asarray((gap <= _DRIFT) & base.mask(plane))
