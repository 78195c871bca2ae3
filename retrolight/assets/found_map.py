"""A map that was found beside some art: is it as we baked it, ours and painted on, or not ours?"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from retrolight import faces as face_codes
from retrolight.arrays import Faces, Pixels
from retrolight.assets import baseline, sidecars
from retrolight.assets.baseline import Baseline
from retrolight.bake.kinds import KINDS
from retrolight.bake.redraw import patch_hashes
from retrolight.bake.strokes import face_colors, read_faces
from retrolight.errors import RetrolightError
from retrolight.files import legacy, record
from retrolight.files.content import digest
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import MapFile

SURFACE = ("normals", "faces")
"""The two maps that say the same thing, and are kept in agreement."""

QUANTISED = 16
"""Levels by which reducing a normal map to 256 colours may move one."""

_COLOR_TYPE, _INDEXED = 25, b"\3"  # a byte of a PNG's header
_FLAT = int.from_bytes(bytes([128, 128, 255]), "little")
_KEPT = 0.1  # of a map's detail that must be ours; other tools' maps score about 0
# Of the faces that a map must share with its untouched partner. Another tool's normal map of a
# simple shape can come close by being right, so it has the higher bar.
_AGREEMENT = {"normals": 0.93, "faces": 0.7}


@dataclass(frozen=True, eq=False)
class MapSet:
    """The maps under one NAME."""

    name: Path
    maps: dict[str, MapFile]

    @cached_property
    def baseline(self) -> Baseline | None:
        return baseline.read(sidecars.baseline_place(self.name))

    def is_untouched(self, kind: str) -> bool:
        """Whether `bake` wrote a map, and its pixels have not changed since."""
        found = self.maps[kind]
        return found.from_bake and not found.file.edited

    def is_retouched(self, kind: str) -> bool:
        """Whether a map that is not untouched is one of ours with some strokes on it.

        The alternative is a whole map from another tool, which is never rewritten.
        """
        found = self.maps[kind]
        try:
            if found.from_bake and self.baseline and kind in self.baseline.written:
                if kind == "faces":  # no other tool makes these
                    return KINDS[kind].resembles(found.pixels, None)
                then = self.baseline.written[kind].pixels
                kept = _carries_record(found) or share_kept(kind, found.pixels, then) >= _KEPT
                return kept or self.is_quantised(kind)
            if kind not in SURFACE or (found.file.record and not found.from_bake):
                return False
            return _carries_record(found) or (
                self._partner_came_first(kind) and self.agreement >= _AGREEMENT[kind]
            )
        except RetrolightError:  # it cannot be decoded, which whoever uses it will report
            return False

    def is_quantised(self, kind: str) -> bool:
        """Whether our normal map was reduced to a palette, as by a lossy optimiser."""
        found = self.maps[kind]
        if kind != "normals" or found.file.data[_COLOR_TYPE : _COLOR_TYPE + 1] != _INDEXED:
            return False
        written = self.baseline.written.get(kind) if self.baseline and found.file.edited else None
        with suppress(RetrolightError):
            if written and written.pixels.shape == found.pixels.shape:
                then = written.pixels
                sloped = (then[..., 3] > 0) & (abs(then[..., :2] - np.int16(128)) > QUANTISED).any(
                    -1
                )
                gap = abs(found.pixels[sloped, :3].astype(np.int16) - then[sloped, :3]).max(-1)
                return bool(
                    gap.size and (gap > 0).mean() > 0.25 and (gap <= QUANTISED).mean() > 0.85
                )
        return False

    @cached_property
    def agreement(self) -> float:
        """The share of the normal sprite's faces that a bake would derive from the normal map."""
        if not self.maps.keys() >= set(SURFACE):
            return 0
        normals, faces = (self.maps[kind] for kind in SURFACE)
        if normals.pixels.shape != faces.pixels.shape:
            return 0
        made = normals.provenance or faces.provenance
        recipe = made.get("recipe", {})
        count, green = recipe.get("faces", 8), made.get("green", recipe.get("green"))
        if count not in face_codes.COUNTS:
            return 0
        colors = normal_map.flip_green(normals.pixels) if green == "down" else normals.pixels
        rough = face_codes.quantise_map(colors, count, recipe.get("flat", face_codes.FLAT))
        vectors, inside = normal_map.decode(colors), colors[..., 3] > 0
        tidied = face_codes.tidy(rough, vectors, inside, count, wrap=bool(inside.all()))
        drawn = faces_of(faces.pixels, count)
        shown = (normals.pixels[..., 3] > 0) & ((rough > 0) | (drawn > 0))
        return float(((rough == drawn) | (tidied == drawn))[shown].mean()) if shown.any() else 0

    def _partner_came_first(self, kind: str) -> bool:
        """Whether the other map of the surface is untouched, and was not worked out from this."""
        other = SURFACE[kind == "normals"]
        if other not in self.maps or not self.is_untouched(other):
            return False
        made = self.maps[other].provenance
        return made.get("paint") == digest([]) and "painted" not in made


def faces_of(colors: Pixels, count: int) -> Faces:
    """`read_faces`, but quickly for a picture in which most pixels have a face's own colour."""
    table = np.insert(face_colors(count), 3, 255, axis=1)
    codes = face_codes.quantise_map(colors, count) * (colors[..., 3] > 0)
    words = colors.view(np.uint32)[..., 0]
    other = (table.view(np.uint32)[:, 0].take(codes) != words) & (colors[..., 3] > 0)
    codes[other] = read_faces(colors[other], count)
    return codes


def _carries_record(found: MapFile) -> bool:
    """Whether the editor kept the chunk in which retrolight signed the file."""
    data = found.file.data
    return found.from_bake and bool(record.embedded(found.path, data) or legacy.provenance(data))


def share_kept(kind: str, now: Pixels, then: Pixels) -> float:
    """How much of a map's detail was in it before, wherever it was: frames may have been moved."""
    # Each detail counts once, or one gentle slope that two tools share would count for a lot.
    before, after = (np.unique(_details(kind, pixels)) for pixels in (then, now))
    if not (len(before) and len(after)):
        return float(now.shape == then.shape and (now == then).all(axis=-1).mean() >= 0.5)
    return float(np.isin(before, after, assume_unique=True).mean())


def _details(kind: str, pixels: Pixels) -> np.ndarray:
    """Small groups of pixels that two maps are unlikely to share by chance, each as a number.

    Two neighbouring normals are enough, unless one is flat. Greys are fewer, so they take nine.
    """
    words, shown = pixels.view("<u4")[..., 0], pixels[..., 3] > 0
    if kind != "normals":
        hashes = patch_hashes(words * shown)
        return np.asarray(hashes[hashes != 0])
    colors = (words & 0xFFFFFF).astype(np.uint64)
    telling = shown & (colors != _FLAT)
    pairs = colors[:, :-1] << np.uint64(24) | colors[:, 1:]
    return np.asarray(pairs[telling[:, :-1] & telling[:, 1:]])
