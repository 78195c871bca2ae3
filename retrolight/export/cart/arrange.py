"""Fit any picture to a console: its colours to the palette, and its frames to the sheet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, inside
from retrolight.assets.picture import Picture
from retrolight.bake.strokes import face_colors
from retrolight.colour.palette import Palette
from retrolight.colour.quantise import quantise
from retrolight.errors import RetrolightError
from retrolight.export.cart.plan import Plan, Ramps, ramps
from retrolight.formats.art.base import Frame
from retrolight.formats.art.shelves import shelve
from retrolight.formats.cart import selection
from retrolight.formats.cart.base import TILE, Cart

_BACKDROP = np.array([[52, 56, 76]], np.uint8)  # light enough for a black outline to show on it


def arrange(name: str, picture: Picture, blank: Cart, limit: int | str, keep: bool) -> Plan:
    """Lay out a picture on an empty cart.

    `limit` is how many colours the console has, or the name of its fixed palette. With `keep`,
    frames that already lie on the grid of tiles stay there, and so keep their sprite numbers.
    """
    shown = inside(picture.pixels)
    taken = [frame for frame in picture.frames if not keep or shown[frame.window].any()]
    masks = [frame.cut(shown) for frame in taken]
    covered = sum(int(mask.sum()) for mask in masks)
    if not covered:
        raise RetrolightError(f"{name} is empty; check --transparent and --key")
    frames = _places(name, taken, masks, blank, keep)
    holes = covered < sum(frame.width * frame.height for frame in frames)

    palette = _palette(picture, limit, holes)
    indices = picture.indices if palette is picture.palette else palette.nearest(picture.pixels)
    moved = (palette.colors[indices] != picture.art.pixels[..., :3]).any(axis=-1)[shown].sum()
    notes = [f"{moved:,} pixels took the nearest of the {len(palette)} colours"] * bool(moved)
    # Colour 0 is what consoles leave undrawn, so make room for it where the palette has none.
    first = int(isinstance(limit, int) and len(palette) < limit and 0 in indices[shown])
    spare = np.resize(face_colors(8)[1:], (max(16 - first - len(palette), 0), 3))
    colors = np.vstack([_BACKDROP[:first], palette.colors, spare])
    indices, tables = indices + np.uint8(first), ramps(palette, len(colors), first)
    counts = np.bincount(indices[shown], minlength=len(colors))
    key = _least_needed(counts, tables, picture.options.transparent)
    transparent = key if holes or not counts[key] else None
    if holes and counts[key]:
        others = np.delete(np.arange(len(colors)), key)
        stand_in = others[Palette.from_colors(colors[others]).nearest(colors[[key]])[0]]
        indices[indices == key] = stand_in
        notes.append(
            f"{counts[key]:,} pixels of colour {key} became {stand_in}, to free a "
            "colour for transparency"
        )

    sheet, faces = np.zeros_like(blank.sheet), np.zeros_like(blank.sheet)
    for old, new, mask in zip(taken, frames, masks, strict=True):
        # Centred in its tiles, so that ndraw puts it where it does in pygame.
        top, left = new.height // 2 - len(mask) // 2, new.width // 2 - mask.shape[1] // 2
        window = Frame(new.x + left, new.y + top, *mask.shape[::-1]).window
        sheet[new.window] = transparent or 0
        sheet[window] = np.where(mask, old.cut(indices), transparent or 0)
        faces[window] = old.cut(picture.faces) * (mask & ~old.cut(picture.glow))
    # Single tiles that stayed in place may be the parts of sprites that nobody has named.
    loose = frames == taken and keep and all(f.width == f.height == TILE for f in frames)
    sprites = "all" if loose else selection.describe(frames, blank.columns)
    own = isinstance(limit, int) or picture.options.palette is not None
    return Plan(
        sheet, colors, faces, picture.face_count, frames, sprites, transparent, tables, own, notes
    )


def _places(
    name: str, frames: Sequence[Frame], masks: Sequence[Mask], blank: Cart, keep: bool
) -> list[Frame]:
    """Where each frame goes on the sheet, with room for its faces below it if all can have that."""
    height, width = blank.sheet.shape
    sizes = [(w + -w % TILE, h + -h % TILE) for h, w in (mask.shape for mask in masks)]
    if keep and all(
        frame == Frame(frame.x, frame.y, *size, frame.duration)
        and not (frame.x % TILE or frame.y % TILE)
        and frame.x + frame.width <= width
        and frame.y + frame.height <= height
        for frame, size in zip(frames, sizes, strict=True)
    ):
        return list(frames)
    across, down = np.max(sizes, axis=0)
    if across > width or down > min(height, 256):
        raise RetrolightError(
            f"{name} has a frame of {across}x{down}, and {blank.console} has room for "
            f"{width}x{min(height, 256)}; cut it into sprites with --frame"
        )
    roomy = _banked(shelve(sizes, width, gaps=True))
    if max(frame.y + 2 * frame.height for frame in roomy) <= height:
        return roomy
    tight = _banked(shelve(sizes, width))
    if (bottom := max(frame.y + frame.height for frame in tight)) > height:
        raise RetrolightError(
            f"{name} needs {bottom // TILE} rows of tiles, {(bottom - height) // TILE} more than "
            f"{blank.console} has; export fewer or smaller frames"
        )
    return tight


def _banked(frames: list[Frame]) -> list[Frame]:
    """Move rows down so that no sprite lies across two of Pyxel's image banks of 256 rows."""
    bottoms: dict[int, int] = {}
    for frame in frames:
        bottoms[frame.y] = max(bottoms.get(frame.y, 0), frame.height)
    shift, tops = 0, {}
    for y, height in bottoms.items():
        if (y + shift) % 256 + height > 256:
            shift += -(y + shift) % 256
        tops[y] = y + shift
    return [replace(frame, y=tops[frame.y]) for frame in frames]


def _palette(picture: Picture, limit: int | str, holes: bool) -> Palette:
    """The console's palette for a picture. With `holes`, one colour is kept for transparency."""
    palette = picture.palette
    if isinstance(limit, str):
        fixed, chosen = Palette.load(limit), picture.options.palette is not None
        return palette if chosen and np.array_equal(palette.colors, fixed.colors) else fixed
    chosen = picture.options.palette is not None or picture.art.colors is not None
    if len(palette) <= limit - (holes and not chosen):
        return palette
    return Palette.from_colors(quantise(picture.pixels, limit - holes)[0])


def _least_needed(counts: NDArray[np.intp], tables: Ramps, asked: int | None) -> int:
    """The colour to make transparent: the one that the art uses least.

    Among equals, the one that was asked for is preferred, and then one that no ramp of the art
    leads to. Colour 0 wins a tie even if a ramp leads to it, as the consoles' calls expect it.
    """
    used = np.flatnonzero(counts)
    reached = {table[colour] for table in tables[:2] for colour in used} - {0}
    return min(range(len(counts)), key=lambda c: (counts[c], c != asked, c in reached))
