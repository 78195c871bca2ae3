"""One vase under one torch, with its normals found in three ways."""

import math

import retrolight as rl
from retrolight.apps.demo.room import backdrop, burn
from retrolight.apps.demo.stage import Controls, DemoCanvas, Sheets

_PLACES = {"outline": 88, "brightness": 160, "exact": 232}


def _even(distance: float) -> float:
    """The same light reaches all three, so that only their normals differ."""
    return 1 - distance**4


class Methods:
    """Guessed from the outline, guessed from the brightness, and known from the shape."""

    length = 6.0

    def __init__(self) -> None:
        self.hints = {"mouse": "torch"}
        self.labels = {name: (x, 126) for name, x in _PLACES.items()}
        self.torch = rl.Light(radius=400, energy=1.3, falloff=_even)
        self._time = 0.0

    def enter(self, canvas: DemoCanvas, art: Sheets) -> None:
        self._canvas, self._art = canvas, art
        self._backdrop = backdrop(art("gallery"))
        canvas.lights.append(self.torch)

    def play(self, controls: Controls, seconds: float) -> None:
        canvas, art = self._canvas, self._art
        self._time += seconds
        self.torch.pos = controls.pointer
        canvas.fill("black")
        canvas.blit(self._backdrop)
        for sprite, x in zip(art("methods"), _PLACES.values(), strict=True):
            canvas.blit(sprite, sprite.get_rect(midbottom=(x, 118)))
        burn(canvas, art, "handle", controls.pointer, self._time)

    def tour(self, time: float) -> Controls:
        turn = math.tau * time / self.length + 3.6
        return Controls((160 + 130 * math.cos(turn), 76 + 60 * math.sin(turn)))
