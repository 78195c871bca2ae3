"""The carts of fantasy consoles, as art: PICO-8, TIC-80 and Pyxel."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retrolight.errors import RetrolightError
from retrolight.formats.art.base import UNPAINTED, Art, Frame, Layout
from retrolight.formats.art.readers import ending
from retrolight.formats.cart import record, selection
from retrolight.formats.cart.base import TILE, Cart, blank_tiles, join, split
from retrolight.formats.cart.record import CartRecord

MODULES = {".p8": "p8", ".p8.png": "p8", ".tic": "tic", ".lua": "tic", ".pyxres": "pyxres"}


class Choice(NamedTuple):
    """The sprites taken from a cart."""

    sprites: str
    transparent: int
    frames: list[Frame]
    unused: set[int]
    """The tiles that are not art: those that are empty, or hold map data or faces."""
    loose: frozenset[Frame]
    """The single tiles that nobody named."""
    record: CartRecord | None
    """That of the cart's last export, less any tiles of faces that have become sprites."""


def open_cart(path: Path) -> Cart | None:
    """A cart of any console, or None for a file whose ending is not a cart's."""
    if ending(path) not in MODULES:
        return None
    cart: Cart = import_module(f"{__name__}.{MODULES[ending(path)]}").read(path)
    return cart


def read(path: Path, layout: Layout) -> Art:
    """A cart's whole sheet, with a frame for each chosen sprite. By default frame n is sprite n."""
    cart = open_cart(path)
    assert cart is not None
    choice = choose(str(path), cart, layout)
    tiles = split(cart.sheet)
    tiles[list(choice.unused)] = choice.transparent
    indices = join(tiles, cart.columns)
    swatches = np.insert(cart.colors, 3, 255, axis=1)
    swatches[choice.transparent] = 0
    faces = None
    if (made := choice.record) and (repainted := made.repainted(cart)):
        tiles[:] = UNPAINTED
        for tile, pixels in repainted.items():
            tiles[tile] = made.codes(pixels, 8)
        faces = join(tiles, cart.columns)
    frames = tuple(choice.frames)
    ranges = selection.own_settings(str(path), choice.sprites, cart.columns, len(indices) // TILE)
    art = Art(swatches[indices], frames, {}, cart.colors, indices, faces)
    return replace(art, loose=choice.loose, ranges=tuple(ranges), cells=cart.cells())


def choose(name: str, cart: Cart, layout: Layout) -> Choice:
    """The sprites that the layout names. If it names none, those of the cart's last export, and
    if there was none, all of them."""
    made = record.find(name, cart)
    sprites = layout.sprites or _grouped(name, layout) or (made.sprites if made else "all")
    transparent = layout.transparent
    if transparent is None:
        transparent = cart.key() if made is None or made.transparent is None else made.transparent
    if not 0 <= transparent < len(cart.colors):
        raise RetrolightError(
            f"{name} has no colour {transparent}; give a --transparent below {len(cart.colors)}"
        )
    named, others = selection.select(name, sprites, cart.columns, len(cart.sheet) // TILE)
    # A tile asked for by number is taken as it is, even if it is plain colour 0 or looks like map.
    asked = {tile for frame in named for tile in selection.tiles(frame, cart.columns)}
    made = made and made.without_drawings(cart, asked)
    blank = blank_tiles(made.art(cart) if made else cart.sheet, transparent)
    unused = {*np.flatnonzero(blank).tolist(), *cart.foreign()} - asked
    unused.update(at for _, at, _ in (made.below if made else ()))
    while others and unused.issuperset(selection.tiles(others[-1], cart.columns)):
        others.pop()
    if not named and not others:
        raise RetrolightError(
            f"{name} has no sprites; draw some, or check that it is the whole cart"
        )
    loose = frozenset(frame for frame in others if frame.width == frame.height == TILE)
    return Choice(sprites, transparent, named + others, unused, loose, made)


def _grouped(name: str, layout: Layout) -> str | None:
    if layout.frame is None:
        return None
    width, height = layout.frame
    if width % TILE or height % TILE or layout.margin or layout.spacing:
        raise RetrolightError(
            f"{name} is a cart, whose frames are whole 8x8 tiles that touch; check --frame, "
            "--margin and --spacing"
        )
    return f"all:{width // TILE}x{height // TILE}"
