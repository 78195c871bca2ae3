"""What a scene is drawn on and with, so that no scene knows about modes, views or palettes."""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
import pygame

import retrolight as rl
from retrolight import faces
from retrolight.apps.demo import art, inks
from retrolight.apps.demo.settings import Settings
from retrolight.formats.maps import normal_map

if TYPE_CHECKING:
    from pygame.typing import ColorLike

SIZE = (320, 160)
_WAYS = (
    (pygame.K_LEFT, pygame.K_a),
    (pygame.K_RIGHT, pygame.K_d),
    (pygame.K_UP, pygame.K_w),
    (pygame.K_DOWN, pygame.K_s),
)

Sheets = Callable[[str], rl.Sheet]
"""The frames of each thing, by name."""


class Controls(NamedTuple):
    """What the player is doing in one frame."""

    pointer: tuple[float, float] = (0, 0)
    walk: tuple[float, float] = (0, 0)
    pressed: frozenset[str] = frozenset()
    """The names of the keys that have just gone down."""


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

    def enter(self, canvas: rl.Canvas, art: Sheets) -> None:
        """Draw on this canvas from now on."""

    def play(self, controls: Controls, seconds: float) -> None:
        """Move on by some seconds, and draw."""

    def tour(self, time: float) -> Controls:
        """What someone showing the scene would do."""


def build(settings: Settings) -> tuple[rl.Canvas, Sheets]:
    """The canvas and the art that the settings ask for."""
    mode, view, palette = settings.mode, settings.view, settings.palette
    canvas: rl.Canvas
    if view != "lit":
        canvas = rl.Canvas(SIZE)
    elif mode == "classic":
        canvas = Classic(SIZE, palette)
    else:
        on = inks.ramps(palette) if mode == "palette" else None
        canvas = rl.Canvas(SIZE, on, bands=settings.bands, dither=settings.dither)
    return canvas, lambda name: _shown(name, palette, view)


class Classic(rl.Canvas):
    """A canvas that hands every sprite and tile to `ndraw`. It has no darkness, and no fog."""

    def __init__(self, size: tuple[int, int], palette: str) -> None:
        super().__init__(size, palette)
        self._picture = pygame.Surface(size)

    def fill(self, color: "ColorLike", *_: Any, **__: Any) -> pygame.Rect:
        return self._picture.fill(color)

    def blit(self, source: Any, dest: Any = (0, 0), *_: Any, **__: Any) -> pygame.Rect:
        view = self.get_rect()
        if isinstance(source, rl.TileMap):
            width, height = source.tile_size
            shown = view.clip(source.get_rect())
            left, top = source.cell_at(shown.topleft)
            right, bottom = source.cell_at((shown.right - 1, shown.bottom - 1))
            for column, row in product(range(left, right + 1), range(top, bottom + 1)):
                if (number := source[column, row]) >= 0:
                    self.blit(source.tiles[number], (column * width, row * height))
            return shown
        covered: pygame.Rect = source.get_rect(topleft=(dest[0], dest[1]))
        near = [light for light in self.lights if light.bounds.collidepoint(covered.center)]
        center, *spots = (
            (x - view.x, y - view.y) for x, y in [covered.center, *(n.bounds.center for n in near)]
        )
        rl.ndraw(self._picture, source, center, *spots)
        return covered

    def render(self, surface: pygame.Surface) -> None:
        surface.blit(self._picture, (0, 0))


@cache
def _shown(name: str, palette: str, view: str) -> rl.Sheet:
    """A sheet as it was drawn, or its faces or normals in the colours of a normal map."""

    def as_map(sprite: rl.Sprite) -> rl.Sprite:
        normals = faces.directions()[sprite.faces] if view == "faces" else sprite.normals
        pixels = np.dstack([normal_map.encode(normals), sprite.pixels[..., 3]])
        return rl.Sprite.from_pixels(pixels, palette=palette).glowing()

    sheet = art.sheet(name, palette)
    return sheet if view == "lit" else sheet.map(as_map)
