"""The game's light, as the editor imitates it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pygame

from retrolight.colour.palette import Palette
from retrolight.runtime.canvas import Canvas
from retrolight.runtime.light import Light


@dataclass(frozen=True)
class PlacedLight:
    """A light that keeps its place from one sprite to the next, whatever their sizes."""

    x: float = -0.05
    y: float = -0.05
    """From 0 at the top left of the sprite to 1 at its bottom right."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The arguments of `Light` that the user has set."""

    def light(self, area: pygame.Rect, suited: Light) -> Light:
        """The light on a sprite in `area`. Unless they are set, its sizes are those of `suited`."""
        pos = int(area.x + self.x * area.w // 1), int(area.y + self.y * area.h // 1)
        sizes: dict[str, Any] = {"radius": round(suited.radius), "height": suited.height}
        return Light(pos, **sizes | dict(self.options))


@dataclass(frozen=True)
class GameLighting:
    """Everything that a game would give its canvas."""

    lights: tuple[PlacedLight, ...] = (PlacedLight(),)
    palette: str | None = None
    """A palette's name or file. None is the sprite's own."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The attributes of `Canvas` that the user has set."""

    def canvas(self, size: tuple[int, int], palette: Palette | None) -> Canvas:
        """A canvas with these options, and no lights yet.

        >>> GameLighting(options={"daylight": 0.5}).canvas((8, 8), None).daylight
        0.5
        """
        canvas = Canvas(size, palette)
        for name, value in self.options.items():
            setattr(canvas, name, value)
        return canvas
