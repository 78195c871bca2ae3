"""Plain files for any other console or engine: an indexed sheet, its faces, and the tables."""

from pathlib import Path
from typing import Any

import numpy as np

from retrolight import faces
from retrolight.arrays import inside
from retrolight.assets.picture import Picture, open_picture
from retrolight.assets.sidecars import faces_output, pair
from retrolight.errors import RetrolightError
from retrolight.export.remembered import Remembered
from retrolight.export.tables import json_rows
from retrolight.files.outputs import Output, write_outputs
from retrolight.files.ownership import Owner, details_of, is_same_file
from retrolight.formats.art.base import Layout, grid
from retrolight.formats.art.image import encode_indexed_png

VERSION = 1


def export(
    source: Path, output: Path, settings: dict[str, Any], force: bool = False, reset: bool = False
) -> list[str]:
    """NAME.png, NAME_faces.png, and the ramps as NAME.ramps and in NAME_tables.json."""
    if output.suffix.lower() != ".png":
        raise RetrolightError(f"{output} is no name for a sheet; end -o in .png")
    owner = Owner("export --to sheet", pair(source)[0])
    details = {} if reset else details_of(output, owner)
    remembered = Remembered.read(source, output, details).updated(settings)
    picture = open_picture(source, **remembered.settings)
    palette, shown = picture.palette, inside(picture.pixels)
    colors, transparent = palette.colors, None
    lighter, darker = palette.lighter.tolist(), palette.darker.tolist()
    if not shown.all():
        # A colour that no pixel has, lit or not; failing that, one more.
        used = np.unique(picture.indices[shown])
        reached = {*used, *palette.lighter[used], *palette.darker[used]}
        transparent = min(set(range(len(colors) + 1)) - reached)
        if transparent == 256:
            raise RetrolightError(
                f"{source} needs 257 colours with its transparency, 1 more than a PNG has; give a "
                "smaller --palette"
            )
        if transparent == len(colors):
            colors = np.vstack([colors, np.zeros((1, 3), np.uint8)])
        lighter[transparent : transparent + 1] = [transparent]
        darker[transparent : transparent + 1] = [transparent]
    indices = np.where(shown, picture.indices, np.uint8(transparent or 0))
    count = picture.face_count
    tables = {
        "version": VERSION,
        "colors": [f"#{color.tobytes().hex()}" for color in colors],
        "transparent": transparent,
        "lighter": lighter,
        "darker": darker,
        "votes": faces.votes(count).tolist(),
        "frames": [[frame.x, frame.y, frame.width, frame.height] for frame in picture.frames],
        "animations": picture.animations,
    }
    codes = picture.faces * ~picture.glow
    sheet = encode_indexed_png(indices, colors, transparent)
    files: dict[Path, bytes | Output] = {
        output: Output(sheet, details=remembered.details(output) | {"read_as": _cut(picture)}),
        output.with_name(f"{output.stem}_faces.png"): faces_output(codes, count),
        output.with_suffix(".ramps"): palette.ramp_file(),
        output.with_name(f"{output.stem}_tables.json"): json_rows(tables).encode(),
    }
    ramps = output.with_suffix(".ramps")
    if any(is_same_file(ramps, path) for path in picture.inputs):
        del files[ramps]  # the artist edited it and gave it back as the palette
    write_outputs(files, owner, picture.inputs, force)
    return [f"wrote {path}" for path in files]


def _cut(picture: Picture) -> dict[str, Any]:
    """How to read the exported sheet as art, so that a later bake need not guess."""
    known: dict[str, Any] = {"key": "none"}
    (height, width), first = picture.indices.shape, picture.frames[0]
    if len(picture.frames) > 1 and not (width % first.width or height % first.height):
        size = first.width, first.height
        cells = [frame.window for frame in grid("", (width, height), Layout(size))]
        if [frame.window for frame in picture.frames] == cells:
            known["frame"] = list(size)
    return known
