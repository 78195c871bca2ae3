"""Take over painted maps that have no baseline, such as those of retrolight 0.1."""

from contextlib import suppress
from dataclasses import replace

from retrolight.assets import retouches
from retrolight.assets.found_map import SURFACE, MapSet, faces_of
from retrolight.assets.picture import Picture
from retrolight.bake.strokes import Strokes
from retrolight.errors import RetrolightError
from retrolight.formats.maps import normal_map

_RECOGNISED = 0.5  # of its slopes that a map without a record must share with ours to be ours


def may_be_ours(here: MapSet) -> bool:
    """Whether the maps may be from 0.1, and have lost their record to an editor or an optimiser."""
    records = [here.maps[kind].file.record for kind in SURFACE if kind in here.maps]
    with suppress(RetrolightError):
        return (
            None in records
            and not any(each and each.content for each in records)
            and here.agreement >= _RECOGNISED
        )
    return False


def recognising(picture: Picture) -> Picture:
    """Count as ours a normal map without a record, if most of it is exactly what we compute."""
    source = picture.source
    assert source
    here = source.sets[0]
    if not may_be_ours(here) or here.maps["normals"] is not source.whole.get("normals"):
        return picture
    adopter = replace(source, adopted=[here.maps[kind].path for kind in SURFACE])
    other = replace(picture, source=adopter)
    ours, theirs = other.automatic.normals, here.maps["normals"].pixels
    ours = normal_map.flip_green(ours) if source.options.green == "down" else ours
    sloped = (ours[..., 3] > 0) & (ours[..., :2] != 128).any(axis=-1)
    if ours.shape != theirs.shape or not sloped.any():
        return picture
    return other if (ours == theirs)[sloped, :3].all(axis=-1).mean() >= _RECOGNISED else picture


def true_strokes(picture: Picture) -> Strokes:
    """The strokes, without the parts of a map that only count as strokes for want of a baseline."""
    assert picture.source
    strokes, maps = picture.strokes, picture.automatic
    for kind in {each.kind for each in retouches.without_baseline(picture.source)}:
        if kind == "normals" and kind in strokes.planes:
            same = (strokes.planes[kind] == maps.normals)[..., :3].all(axis=-1)
            strokes = strokes.erased(same, kind)
        elif kind == "faces" and kind in strokes.planes:
            same = faces_of(strokes.planes[kind], picture.face_count) == maps.faces
            strokes = strokes.erased(same, kind)
    return strokes
