"""What a baked map was made from, and the one test of whether it is still up to date."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from retrolight.assets import remembered
from retrolight.assets.source import Source, files_digest
from retrolight.formats.maps.map_file import MapFile, Provenance

EDITION = 3
"""Raise this when a method changes, so that `bake` remakes what an earlier release baked."""


def provenance(source: Source) -> Provenance:
    """What all the maps that are baked from a source now have in common, strokes aside."""
    return {
        "art": source.digest,
        "pixels": source.art_digest,
        "paint": _paint_digest(source),
        "recipe": source.options.recipe(),
        **bookkeeping(source),
        **({"painted": faces} if (faces := faces_digest(source)) else {}),
    }


def bookkeeping(source: Source) -> Provenance:
    """The part of `provenance` that `bake` keeps up to date, and that `load` can do without."""
    given = remembered.as_json(source.given, source.picture)
    return {"given": given, "saved": source.saved_recipe, "edition": EDITION}


def is_fresh(made: Provenance, source: Source, ignored: Collection[str] = (), **also: Any) -> bool:
    """Whether a map was baked from this art and these whole maps, with these settings.

    `ignored` are settings that may differ. `also` are further entries that its provenance must
    have, with None for one that it must lack.
    """
    ignored = (*ignored, "ragged")  # it allows a cut, and never changes one
    recipe = {name: value for name, value in made.get("recipe", {}).items() if name not in ignored}
    return (
        all(made.get(key) == value for key, value in also.items())
        and recipe == source.options.recipe(*ignored)
        and made.get("paint") == _paint_digest(source)
        and (made.get("art") == source.digest or made.get("pixels") == source.art_digest)
    )


class Stored(NamedTuple):
    """Finds the fresh maps of a source: in their files, or else in the baseline of their bake."""

    source: Source
    cut: str | None
    """A digest of the frames, if a setting cut them. Maps that were cut alike serve as well."""

    def find(self, kind: str, *ignored: str, **also: Any) -> MapFile | None:
        """A map that is fresh by `is_fresh`. A normal map with its height comes first."""
        stripped = None
        for maps in self._places():
            found = maps.get(kind)
            if found and is_fresh(
                found.provenance, self.source, self._irrelevant(found, ignored), **also
            ):
                if kind != "normals" or found.height is not None:
                    return found
                stripped = stripped or found
        return stripped

    def with_strokes(self, kind: str) -> MapFile | None:
        """A fresh map that already has all the artist's strokes in it."""
        source = self.source
        if any(each.map.file.edited for each in source.retouched):
            return None
        wanted = {"painted": faces_digest(source)}
        if source.strokes_file:  # a game may ship the maps without it
            wanted["strokes"] = strokes_digest(source)
        return self.find(kind, **wanted)

    def _places(self) -> Iterator[Mapping[str, MapFile]]:
        yield self.source.untouched
        for group in self.source.sets:
            if group.baseline:
                yield from (group.baseline.written, group.baseline.automatic)

    def _irrelevant(self, found: MapFile, ignored: tuple[str, ...]) -> tuple[str, ...]:
        """The settings that may differ from those that a map was baked with."""
        # A map says itself which way its green points, and how many faces it has. It holds
        # the unshaded colours in full, however much of them is used.
        ignored = ("green", "faces", "relight", *ignored)
        alike = self.cut is not None and found.provenance.get("cut") == self.cut
        return (*ignored, "frame", "margin", "spacing") if alike else ignored


def strokes_digest(source: Source) -> str | None:
    """The "strokes" of maps that have the strokes file in them."""
    return source.strokes_file.file.content if source.strokes_file else None


def faces_digest(source: Source) -> str | None:
    """The "painted" of maps that have someone's whole normal sprite in them."""
    faces = source.guides.get("faces")
    return faces.file.content if faces else None


def _paint_digest(source: Source) -> str:
    """Of the whole maps that computed normals depend on."""
    files = {kind: found for kind, found in source.guides.items() if kind != "faces"}
    green = str(source.options.green).encode() if "normals" in files else b""
    return files_digest([green, *(kind.encode() + each.file.data for kind, each in files.items())])
