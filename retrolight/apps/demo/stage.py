"""What a scene is drawn on and with, so that no scene knows about modes, views or palettes."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
import pygame

import retrolight as rl
from retrolight import faces
from retrolight.apps.demo import art, inks
from retrolight.apps.demo.classic import ClassicCanvas
from retrolight.apps.demo.settings import Settings
from retrolight.formats.maps import normal_map

SIZE = (320, 160)
_WAYS = (
    (pygame.K_LEFT, pygame.K_a),
    (pygame.K_RIGHT, pygame.K_d),
    (pygame.K_UP, pygame.K_w),
    (pygame.K_DOWN, pygame.K_s),
)

DemoCanvas = rl.Canvas | ClassicCanvas
Sheets = Callable[[str], rl.Sheet]
"""The frames of each thing, by name."""


class Controls(NamedTuple):
    """What the player is doing in one frame."""

    pointer: tuple[float, float] = (0, 0)
    walk: tuple[float, float] = (0, 0)
    pressed: frozenset[str] = frozenset()
    """The names of the keys that have just gone down."""
    sparks: bool = True
    """False in the views of faces and normals, whose colours an added spark would falsify."""


def walking() -> tuple[float, float]:
    """The way that the arrow keys, or W, A, S and D, are held."""
    held = pygame.key.get_pressed()
    left, right, up, down = (any(held[key] for key in keys) for keys in _WAYS)
    return right - left, down - up


class DemoScene(Protocol):
    """Something to look at. It keeps its state when it is given another stage."""

    torch: rl.Light
    hints: dict[str, str]
    """Its own keys, and what they do."""
    labels: dict[str, tuple[int, int]]
    """Captions, and the middle of each."""
    length: float
    """Seconds in its tour."""

    def enter(self, canvas: DemoCanvas, art: Sheets) -> None:
        """Draw on this canvas from now on."""

    def play(self, controls: Controls, seconds: float) -> None:
        """Move on by some seconds, and draw."""

    def tour(self, time: float) -> Controls:
        """What someone showing the scene would do."""


def build(settings: Settings) -> tuple[DemoCanvas, Sheets]:
    """The canvas and the art that the settings ask for."""
    mode, view, palette = settings.mode, settings.view, settings.palette
    canvas: DemoCanvas
    if view != "lit":
        canvas = rl.Canvas(SIZE)
    elif mode == "classic":
        canvas = ClassicCanvas(SIZE)
    else:
        # The night scene shows what the defaults give, so its ramps are not edited.
        ramps = palette if settings.scene == "night" else inks.ramps(palette)
        on = ramps if mode == "palette" else None
        canvas = rl.Canvas(SIZE, on, bands=settings.bands, dither=settings.dither)
    return canvas, lambda name: _shown(name, palette, view)


@cache
def _shown(name: str, palette: str, view: str) -> rl.Sheet:
    """A sheet as it was drawn, or its faces or normals in the colours of a normal map."""

    def as_map(sprite: rl.Sprite) -> rl.Sprite:
        normals = faces.directions()[sprite.faces] if view == "faces" else sprite.normals
        pixels = np.dstack([normal_map.encode(normals), sprite.pixels[..., 3]])
        return rl.Sprite.from_pixels(pixels, palette=palette).glowing()

    sheet = art.sheet(name, palette)
    return sheet if view == "lit" else sheet.map(as_map)
