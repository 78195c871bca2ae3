"""The editor's lights: which one is chosen, how it moves, and the commands that change them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pygame

from retrolight.apps.preview.views import torch
from retrolight.brushes.regions import Spot
from retrolight.editing.document import Document
from retrolight.editing.lighting import PlacedLight
from retrolight.runtime.light import Light

_NEW_COLORS = ("#7fa8ff", "#ff6a8a", "#8aff9e", "#ffffff")
_ORBIT = 4  # seconds
_GOLDEN_ANGLE = 137.5  # degrees; lights this far apart never line up


class Lights:
    """They are stored in the document. An `area` is the part of the board that they surround."""

    def __init__(self, document: Document) -> None:
        self.document, self.number = document, 0
        self.orbit: float | None = None
        """For how many seconds the chosen light has been circling, if it is."""
        self.following = self._placed == (PlacedLight(),)
        """Whether the chosen light goes with the mouse."""

    def on(self, area: pygame.Rect, pointer: Spot | None = None) -> list[Light]:
        """The lights at this moment, with the mouse at `pointer`."""
        placed = list(self._placed)
        if self.orbit is not None:
            x, y = pygame.Vector2(0.6, 0).rotate(225 + 360 * self.orbit / _ORBIT)
            placed[self.number] = replace(placed[self.number], x=x + 0.5, y=y + 0.5)
        elif self.following and pointer:
            placed[self.number] = replace(placed[self.number], **_shares(area, pointer))
        return [each.light(area, torch(area.size)) for each in placed]

    def put(self, area: pygame.Rect, spot: Spot) -> None:
        """Put the chosen light down."""
        self.following, self.orbit = False, None
        self._change(**_shares(area, spot))

    def lift(self, area: pygame.Rect, steps: float) -> None:
        """Raise the chosen light by steps of the wheel, each of at least a pixel."""
        height = self.on(area)[self.number].height
        change = math.copysign(max(abs(height * (1.15**steps - 1)), 1), steps) if steps else 0
        self.set(height=min(max(round(height + change), 1), 4096))

    def set(self, **options: Any) -> None:
        """Set arguments of the chosen light. None goes back to the default."""
        self._change(options=_updated(self._placed[self.number].options, options))

    def set_canvas(self, **options: Any) -> None:
        """Set attributes of the canvas. None goes back to the default."""
        self.document.light(options=_updated(self.document.draft.lighting.options, options))

    def add(self) -> None:
        others = len(self._placed) - 1
        x, y = pygame.Vector2(0.56, 0).rotate(15 + _GOLDEN_ANGLE * others)
        options = {"color": _NEW_COLORS[others % len(_NEW_COLORS)], "energy": 1}
        self.document.light(lights=(*self._placed, PlacedLight(0.5 + x, 0.5 + y, options)))
        self.number, self.following = others + 1, False

    def remove(self) -> None:
        """Remove the chosen light. The last one is reset instead."""
        rest = self._placed[: self.number] + self._placed[self.number + 1 :]
        self.document.light(lights=rest or (PlacedLight(),))
        self.number = 0

    @property
    def _placed(self) -> tuple[PlacedLight, ...]:
        return self.document.draft.lighting.lights

    def _change(self, **changes: Any) -> None:
        lights = list(self._placed)
        lights[self.number] = replace(lights[self.number], **changes)
        self.document.light(lights=tuple(lights))


def _shares(area: pygame.Rect, spot: Spot) -> dict[str, Any]:
    return {"x": (spot[0] + 0.5 - area.x) / area.w, "y": (spot[1] + 0.5 - area.y) / area.h}


def _updated(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in {**values, **changes}.items() if value is not None}
