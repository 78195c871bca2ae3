"""Tell the strokes in a map from the rest of it, when no baseline says how it was baked.

The map is compared with each bake that it may have come from. Where none of them is right, more of
it counts as painted, so a wrong guess loses nothing.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from retrolight.arrays import Pixels
from retrolight.assets.found_map import SURFACE, faces_of, share_kept
from retrolight.assets.migration import network
from retrolight.assets.source import Source
from retrolight.bake.batch import Batch, each_batch
from retrolight.bake.guess.drop_shadow import low_black
from retrolight.bake.maps import Maps, bake
from retrolight.bake.strokes import Strokes
from retrolight.errors import RetrolightError
from retrolight.formats.art.base import Art, Frame
from retrolight.formats.maps import normal_map

_AGREEMENT = 0.5  # the share of their faces that two maps without a record must have in common
_RECOGNISED = 0.3  # the share of a map's detail that we must compute too; other tools' score 0
_ROUNDING = 1  # levels by which the same normal may differ on another machine
_RETOUCHED = 10  # levels by which a retouch of the art moves normals that are not right beside it


def may_be_ours(source: Source) -> bool:
    """Whether a normal map that counts as another tool's may be from 0.1, and have lost its record
    to an editor or an optimiser."""
    here = source.sets[0]
    records = [here.maps[kind].file.record for kind in SURFACE if kind in here.maps]
    if None not in records or any(record and record.content for record in records):
        return False
    with suppress(RetrolightError):
        whole = [here.maps.get(kind) is source.whole.get(kind) for kind in SURFACE]
        return any(whole) and here.agreement >= _AGREEMENT
    return False


def as_ours(source: Source) -> Source:
    """The source, with its normal map and its normal sprite counted as ours."""
    return replace(source, adopted=[source.sets[0].maps[kind].path for kind in SURFACE])


def is_recognised(source: Source, bakes: Sequence[Maps]) -> bool:
    """Whether much of the normal map is exactly as in one of these bakes, in whatever frame."""
    found = source.sets[0].maps["normals"].pixels
    return any(
        share_kept("normals", maps.normals, colors) >= _RECOGNISED
        for maps in bakes
        for colors in (found, normal_map.flip_green(found))
    )


def is_redrawn(source: Source) -> bool:
    """Whether the art is known to have changed since its maps were baked."""
    maps = [found for kind, found in source.sets[0].maps.items() if kind in SURFACE]
    digests = {found.provenance["art"] for found in maps if found.from_bake}
    if digests:
        return source.digest not in digests
    return any(found.pixels.shape != source.art.pixels.shape for found in maps)


def earlier_bakes(source: Source, shapes: tuple[Frame, ...]) -> list[Maps]:
    """What 0.1 would have made of the art, as far as that differs from today's result."""
    art, options = replace(source.art, frames=shapes), source.options
    colors = [_normals_of_0_1(art, source)] if options.method in ("auto", "learned") else []
    kept = source.untouched.get("normals")
    if kept and "strokes" not in kept.provenance and not is_redrawn(source):
        down = kept.provenance.get("green") == "down"
        colors.append(normal_map.flip_green(kept.pixels) if down else kept.pixels)
    tile_by_tile = bake(art, options, {})
    return [*(bake(art, options, {"baked": normals}) for normals in colors), tile_by_tile]


def only_strokes(source: Source, bakes: Sequence[Maps], whole: Strokes) -> Strokes:
    """Reduce a whole map to where it differs from the bake that it is most like, frame by frame."""
    redrawn = is_redrawn(source)
    for kind in whole.planes.keys() & SURFACE:
        plane, shown = whole.planes[kind], whole.mask(kind)
        if kind == "faces":
            faces = faces_of(plane, source.options.faces or 8)
            gaps = [(faces != maps.faces) * 255 for maps in bakes]
        else:
            gaps = [abs(plane.astype(np.int16) - maps.normals)[..., :3].max(-1) for maps in bakes]
        unpainted = np.zeros_like(shown)
        for shape in whole.shapes:
            parts = (gap[shape.window] * shown[shape.window] for gap in gaps)
            gap = min(parts, key=lambda part: (int((part > _ROUNDING).sum()), int(part.sum())))
            # A stroke is a sharp change. A retouch of the art also leaves faint ones all around.
            faint = (gap > _ROUNDING) & (gap <= _RETOUCHED)
            retouched = redrawn and faint.sum() > (gap > _RETOUCHED).sum()
            unpainted[shape.window] = gap <= (_RETOUCHED if retouched else _ROUNDING)
        whole = whole.erased(unpainted, kind)
    return whole


def _normals_of_0_1(art: Art, source: Source) -> Pixels:
    options = source.options
    gain = [-options.strength if axis in options.invert else options.strength for axis in "xy"]

    def work(batch: Batch) -> list[Pixels]:
        inside = batch.inside
        if options.method == "auto":  # 0.1 took black boots for a shadow too
            inside = inside & ~low_black(batch.pixels, inside)
        normals = np.stack(list(map(network.normals, batch.pixels[..., :3], inside))) * (*gain, 1)
        colors = normal_map.encode(normals / np.linalg.norm(normals, axis=-1, keepdims=True))
        return list(np.moveaxis(colors, -1, 0))

    channels = np.zeros((3, *art.pixels.shape[:2]), np.uint8)
    each_batch(work, list(channels), art.pixels, art.frames, {}, options.upscale)
    return np.ascontiguousarray(np.dstack([*channels, art.pixels[..., 3]]))
