"""The slow half of a `Document`: reading, baking and saving. It runs off the window's thread."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from retrolight.arrays import Ints, Words
from retrolight.assets.picture import Picture
from retrolight.assets.source import Source
from retrolight.bake.redraw import carry
from retrolight.bake.strokes import Strokes
from retrolight.colour.palette import Palette
from retrolight.editing.draft import checked
from retrolight.editing.layer import differences
from retrolight.editing.live_maps import LiveMaps
from retrolight.files.outputs import Output, write_outputs
from retrolight.files.ownership import Existing, Owner
from retrolight.formats import settings as settings_file

RAMPS = ".ramps"


class Loaded(NamedTuple):
    """A file as it is on disk."""

    maps: LiveMaps
    fingerprint: object
    """Equal for as long as nothing that the maps come from has changed, other than strokes."""
    outside: dict[str, tuple[Ints, Words]]
    """How its strokes differ from those that were known, because of another program."""


def load(path: Path, settings: Mapping[str, Any]) -> Loaded:
    """Open and bake a file."""
    source = Source.open(path, checked(settings))
    fingerprint = _fingerprint(source)
    return Loaded(LiveMaps(Picture(source.art, source.options, source).migrated()), fingerprint, {})


def reload(
    path: Path, settings: Mapping[str, Any], known: Picture, fingerprint: object
) -> Loaded | None:
    """`load`, unless the files are still those of the `known` picture."""
    source = Source.open(path, checked(settings))
    assert known.source
    files = (each.strokes_file and each.strokes_file.file.data for each in (source, known.source))
    if _fingerprint(source) == fingerprint and len(set(files)) == 1:
        return None
    loaded = load(path, settings)
    picture = loaded.maps.picture
    expected = carry(known.strokes, picture.art.pixels, picture.shapes)
    return loaded._replace(outside=differences(expected, picture.strokes))


def baked(picture: Picture, strokes: Strokes) -> Picture:
    """The picture with these strokes, and with all that `LiveMaps.settle` needs worked out."""
    painted = picture.with_strokes(strokes)
    _ = painted.height, painted.unshaded
    return painted


def save_settings(picture: Picture, chosen: Mapping[str, Any]) -> tuple[Path, set[str]]:
    """Store all that shapes a picture in retrolight.toml. Returns it, and the settings stored."""
    source = picture.source
    assert source
    shown = picture.options.recipe(spelled_out={"method", "strength", *chosen})
    values = {key: value for key, value in shown.items() if source.saved_recipe.get(key) != value}
    return settings_file.save(source.picture, values), set(shown)


def as_saved(palette: Palette) -> Palette:
    """A palette as a game will have it. An edit back to the derived step may not be saved."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"edited{RAMPS}")).write_bytes(palette.ramp_file())
        return Palette.load(path)


def save_ramps(palette: Palette, origin: Existing | None, art: Path) -> Path:
    """Write edited ramps back to the ramp file that they came from, or else to a new one."""
    data = palette.ramp_file()
    if origin and origin.path.suffix.lower() == RAMPS:
        # Comments that were typed into it are not carried over, so such a file is kept.
        output = Output(data, shared=True, based_on=origin.data, keep_copy=not origin.replaceable)
        write_outputs({origin.path: output}, Owner("ramps", origin.path))
        return origin.path
    path, number = art.with_suffix(RAMPS), 1
    while os.path.lexists(path):
        number += 1
        path = art.with_name(f"{art.stem}-{number}{RAMPS}")
    write_outputs({path: Output(data, shared=True)}, Owner("ramps", art))
    return path


def _fingerprint(source: Source) -> object:
    maps = [found.file for group in source.sets for found in group.maps.values()]
    inputs = filter(None, map(Existing.read, source.inputs))
    return source.options, source.saved, {file.path: hash(file.data) for file in (*maps, *inputs)}
