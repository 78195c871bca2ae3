"""Changes to the colours of the whole picture: a fade to black or white, and remapped colours."""

import itertools
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Words
from retrolight.colour import parse
from retrolight.colour.oklab import oklab
from retrolight.colour.palette import Palette
from retrolight.colour.steps import walk
from retrolight.errors import RetrolightError
from retrolight.runtime import planes
from retrolight.runtime.checks import Rgb

Remap: TypeAlias = "Mapping[Any, Any] | Palette | None"

_HASH_BITS = 16


def check_remap(name: str, value: Any) -> Remap:
    """A mapping is kept as it is, so that a game may go on changing it. All else is a palette."""
    if value is None or isinstance(value, Mapping):
        return value
    try:
        return Palette.load(value)
    except RetrolightError as error:
        raise RetrolightError(f"{name} must be {{old: new}}, None or a palette: {error}") from error


class Grading(Protocol):
    """How one lighting path fades and remaps. Call `set` first in each frame."""

    def set(self, fade: float, remap: Remap) -> None:
        """Take the canvas's settings."""

    def recolor(self, color: pygame.Surface) -> pygame.Surface:
        """A plane of colours as it should be lit: itself, or a changed copy."""

    def finish(self, out: pygame.Surface) -> None:
        """Change the lit frame."""


class PaletteGrading:
    """As on indexed hardware: the finished frame is shown through another table of colours."""

    def __init__(self, palette: Palette) -> None:
        self._palette = palette
        self._table: Words | None = None
        self._room = np.zeros(1 << _HASH_BITS, np.uint32)

    def set(self, fade: float, remap: Remap) -> None:
        palette, self._table = self._palette, None
        if not (fade or remap):
            return
        colors = self._remapped(remap or {})
        if fade:
            steps = palette.nearest(colors)
            faded = _faded(palette, fade)[steps]
            colors = np.where((faded == steps)[:, None], colors, palette.colors[faded])
        # In reverse, so that of two equal colours the first counts.
        self._table, self._multiplier = self._room, _perfect_hash(palette)
        places = _hashed(planes.pack(palette.colors), self._multiplier).view(np.int32)
        self._table[places[::-1]] = planes.pack(colors)[::-1]

    def recolor(self, color: pygame.Surface) -> pygame.Surface:
        return color

    def finish(self, out: pygame.Surface) -> None:
        if self._table is not None:
            pixels = planes.words(out)
            planes.lookup(self._table, _hashed(pixels, self._multiplier), pixels)

    def _remapped(self, remap: Mapping[Any, Any] | Palette) -> NDArray[np.uint8]:
        palette = self._palette
        if isinstance(remap, Palette):
            if len(remap) != len(palette):
                raise RetrolightError(
                    f"remap must have {len(palette)} colours like the palette, not {len(remap)}"
                )
            return remap.colors
        colors = palette.colors.copy()
        for old, new in remap.items():
            is_index = isinstance(new, int | np.integer)
            color = palette.colors[palette._places(new)[0]] if is_index else parse.rgb(new, "remap")
            colors[palette._places(old)] = color
        return colors


class RgbGrading:
    """Lit colours are too many to name, so here the art's own are remapped, before the light."""

    def __init__(self) -> None:
        self._fade = 0.0
        self._pairs: list[tuple[Rgb, Rgb]] = []

    def set(self, fade: float, remap: Remap) -> None:
        self._fade, self._pairs = fade, []
        if not remap:
            return
        if isinstance(remap, Palette) or any(isinstance(old, int) for old in remap):
            raise RetrolightError("with no palette, remap must be {colour: colour}, not by index")
        self._pairs = [(parse.rgb(a, "remap"), parse.rgb(b, "remap")) for a, b in remap.items()]

    def recolor(self, color: pygame.Surface) -> pygame.Surface:
        if not self._pairs:
            return color
        copy = color.copy()
        pixels = planes.words(copy)
        before = pixels | planes.OPAQUE
        for old, new in planes.pack(np.array(self._pairs, np.uint8)):
            np.copyto(pixels, new, where=before == old)
        return copy

    def finish(self, out: pygame.Surface) -> None:
        if self._fade:
            veil = pygame.Surface(out.get_size(), pygame.SRCALPHA, 32)
            grey = 255 * (self._fade > 0)
            veil.fill((grey, grey, grey, round(255 * abs(self._fade))))
            out.blit(veil, (0, 0))


def _hashed(pixels: Words, multiplier: np.uint32) -> Words:
    return pixels * multiplier >> np.uint32(32 - _HASH_BITS)


@lru_cache(maxsize=8)
def _perfect_hash(palette: Palette) -> np.uint32:
    """A multiplier under which no two of a palette's colours collide. Most will do.

    It is a multiple of 256, so a pixel's top byte does not count.
    """
    pixels = np.unique(planes.pack(palette.colors))
    tried = (np.uint32(n * 0x9E3779 % 2**24 << 8) for n in itertools.count(1, 2))
    return next(each for each in tried if len(np.unique(_hashed(pixels, each))) == len(pixels))


def _faded(palette: Palette, fade: float) -> NDArray[np.intp]:
    """Where each colour has got to along its ramp: to the step whose lightness is most nearly due.

    >>> _faded(Palette.load(["black", "gray40", "white"]), -0.5)
    array([0, 0, 1])
    """
    steps, lightness = _ramps(palette, fade > 0)
    due = lightness[:, :1] + abs(fade) * (lightness[:, -1:] - lightness[:, :1])
    # The last of equals, so that a full fade ends on one colour.
    reached = -1 - abs(lightness - due)[:, ::-1].argmin(axis=1)
    return np.asarray(steps[np.arange(len(steps)), reached])


@lru_cache(maxsize=8)
def _ramps(palette: Palette, upward: bool) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Each colour's steps to the lightest or darkest of all, locked or not, and their lightness."""
    lightness = oklab(palette.colors)[:, 0]
    end = int(lightness.argmax() if upward else lightness.argmin())
    ramps = [walk(palette._steps[0 if upward else 1], start) for start in range(len(palette))]
    longest = max(map(len, ramps)) + 1
    steps = np.array([ramp + [end] * (longest - len(ramp)) for ramp in ramps], np.intp)
    return steps, lightness[steps]
