"""The colours, steps and locks of a palette, from each thing that can describe one."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retrolight.arrays import Colors, Floats, Indices, Mask, Pixels
from retrolight.colour import census, ramps
from retrolight.colour.nearest import nearest
from retrolight.colour.parse import ColorLike, rgb
from retrolight.colour.quantise import quantise
from retrolight.colour.steps import check
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats.art.base import Layout
from retrolight.formats.art.readers import read_art, reader
from retrolight.formats.palette import adobe
from retrolight.formats.palette import ramps as ramp_file
from retrolight.formats.palette import text as palette_file

MAX_COLORS = 256
MAX_TEXT_BYTES = 1 << 18


class PaletteParts(NamedTuple):
    """What a `Palette` is made from."""

    colors: Colors
    steps: Indices
    """(2, n): lighter and darker, before locks."""
    locked: Mask
    edited: Mask = np.zeros((2, 1), bool)
    """(2, n): the steps that an artist chose."""
    contacts: Floats | None = None
    """For a picture's own colours, which of them touch: see `census.contacts`."""


def from_colors(colors: Iterable[ColorLike], name: str = "the palette") -> PaletteParts:
    """These colours, in this order."""
    if not np.iterable(colors):
        raise RetrolightError(f"palette must be a name, a path or some colours, not {colors!r}")
    array = np.frombuffer(b"".join(map(_entry, colors)), np.uint8).reshape(-1, 3)
    if not 1 <= len(array) <= MAX_COLORS:
        raise RetrolightError(f"{name} has {len(array)} colours; give it from 1 to {MAX_COLORS}")
    return PaletteParts(array, np.stack(ramps.derive(array)), np.zeros(len(array), bool))


def from_art(pixels: Pixels, table: Colors | None = None) -> PaletteParts:
    """The colours that an RGBA picture is painted in; for indexed art, its whole colour table."""
    colors, areas = quantise(pixels, MAX_COLORS)
    if not len(colors):
        return from_colors(["black"] if table is None else table)
    steps = np.stack(ramps.derive_for_art(colors, areas))
    if table is None:
        return PaletteParts(
            colors, steps, np.zeros(len(colors), bool), contacts=_contacts(pixels, colors)
        )
    # What is drawn keeps to its own ramps, so that it lights like the same art saved in RGBA.
    whole = from_colors(table)
    own = nearest(colors, table)
    drawn = np.flatnonzero((colors[own] == table).all(axis=1))
    ends = steps[:, own[drawn]]
    whole.steps[:, drawn] = np.where(ends == own[drawn], drawn, nearest(table, colors)[ends])
    return whole._replace(contacts=_contacts(pixels, table))


def from_picture(pixels: Pixels) -> PaletteParts:
    """Swatches, or else art."""
    if pixels.dtype != np.uint8 or pixels.shape[2] not in (3, 4):
        raise RetrolightError(
            f"a picture must be (h, w, 3 or 4) uint8, not {pixels.shape} {pixels.dtype}"
        )
    if pixels.shape[2] == 3:
        pixels = np.insert(pixels, 3, 255, axis=2)
    colors = census.swatches(pixels, MAX_COLORS)
    return from_art(pixels) if colors is None else from_colors(colors)


def is_text(path: Path) -> bool:
    """Whether a palette of this name is read as text, not as art."""
    return reader(path) in (None, "art.atlas") and path.suffix.lower() != ".act"


def from_file(path: Path) -> PaletteParts:
    """A palette file, a ramp file, a picture or a cart."""
    if (colors := adobe.read(path)) is not None:
        return from_colors(colors, str(path))
    return _from_text(path) if is_text(path) else _from_art_file(path)


def _contacts(pixels: Pixels, colors: Colors) -> Floats:
    return census.contacts(pixels, partial(nearest, colors), len(colors))


def _entry(color: ColorLike) -> bytes:
    """One colour of a list. pygame would read a bare number, or (1, 0.5, 0.2), as nearly black."""
    parsed = rgb(color, "each colour of a palette")
    parts = np.asarray(color)
    fractions = max(parsed) <= 1 and parts.dtype.kind == "f" and (parts % 1).any()
    if isinstance(color, Integral) or fractions:
        raise RetrolightError(
            f"{color!r} is not a colour; write '#ff004d' or numbers up to 255, as (255, 0, 77)"
        )
    return bytes(parsed)


def _from_art_file(path: Path) -> PaletteParts:
    art = read_art(path, Layout(key="none"))  # a magenta swatch is a colour, not a background
    if reader(path) != "art.image" and art.colors is not None:
        return from_colors(art.colors)
    if (colors := census.swatches(art.pixels, MAX_COLORS)) is not None:
        return from_colors(colors)
    art = read_art(path, Layout())
    return from_art(art.pixels, art.colors)


def _from_text(path: Path) -> PaletteParts:
    text = read_bytes(path, MAX_TEXT_BYTES).decode("utf-8-sig", "replace")
    if "\0" in text:
        raise RetrolightError(f"{path} is not UTF-8 text; save it as a .hex, a .gpl or a PNG")
    lines = palette_file.lines(str(path), text)
    if ramp_file.is_ramp_file(lines):
        return _from_rows(str(path), *ramp_file.decode(lines))
    return from_colors(palette_file.decode(lines), str(path))


def _from_rows(
    name: str, rows: dict[palette_file.Line, ramp_file.Row], art: list[ramp_file.ArtRow]
) -> PaletteParts:
    listed = [row.color for row in rows.values()]
    colors, derived, locked, *_ = from_colors(listed, name)
    replaced, contacts = np.zeros(derived.shape, bool), None
    if art:
        derived, replaced, contacts = _as_measured(listed, derived, art)
    steps = derived.copy()
    for index, (line, row) in enumerate(rows.items()):
        locked[index] = row.locked
        for way, step in enumerate((row.lighter, row.darker)):
            if step is None:
                replaced[way, index] = False
                continue
            if step not in listed:
                raise line.error(f"#{step.hex()} is not in the palette; give it a line of its own")
            steps[way, index] = index if step == row.color else listed.index(step)
    check(colors, steps, list(rows))
    return PaletteParts(colors, steps, locked, replaced | (steps != derived), contacts)


def _as_measured(
    listed: list[bytes], derived: Indices, art: list[ramp_file.ArtRow]
) -> tuple[Indices, Mask, Floats]:
    """From `art` lines: the derived steps, those that an artist replaced, and the contacts.

    The artist may since have moved, added or removed colours, so lines are matched by colour.
    """
    first = {color: listed.index(color) for color in listed}
    unused: defaultdict[bytes, list[ramp_file.ArtRow]] = defaultdict(list)
    for row in reversed(art):
        unused[row.color].append(row)
    steps, replaced = derived.copy(), np.zeros(derived.shape, bool)
    parts = np.zeros((len(listed), len(listed)))
    for index, color in enumerate(listed):
        if not unused[color]:  # an added colour borders itself, or it would count as a speck
            parts[index, first[color]] = census.BORDER_PARTS
            continue
        row = unused[color].pop()
        for way, step in enumerate((row.lighter, row.darker)):
            replaced[way, index] = step is None
            if step and step in first:
                steps[way, index] = index if step == color else first[step]
        for other in row.borders.keys() & first.keys():
            parts[index, first[other]] = row.borders[other]
    return steps, replaced, (parts / census.BORDER_PARTS).astype(np.float32)
