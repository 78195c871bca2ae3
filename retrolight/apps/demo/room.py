"""A storeroom, and a torch that follows the mouse."""

import math

import numpy as np

import retrolight as rl
from retrolight.apps.demo.stage import SIZE, Controls, DemoCanvas, Sheets

FIRE, ICE = (255, 112, 10), (10, 80, 255)

_FLAT = [
    ("gate", 160, 56), ("banner", 112, 38), ("banner", 208, 38),
    ("carpet", 160, 126), ("crystal", 292, 144), ("bone", 204, 153),
]  # fmt: skip
_STANDING = [  # each by the middle of its foot
    ("column", 78, 66), ("column", 242, 66),
    ("crate", 22, 78), ("barrel", 46, 74), ("box", 14, 92), ("jar", 58, 84),
    ("vase", 108, 86), ("jar", 121, 92),
    ("crate", 66, 128), ("pot", 94, 136), ("urn", 48, 138), ("jar", 112, 143),
    ("knight", 160, 100),
    ("chest", 214, 86), ("pot", 232, 124), ("urn", 213, 132),
    ("vase", 274, 82), ("barrel", 298, 78), ("jar", 289, 90),
    ("skull", 190, 150),
]  # fmt: skip
_OPEN_FLOOR = 86
_SCONCES = [(40, 24), (280, 24)]


class Room:
    """Pots, crates and a knight on a stone floor."""

    length = 6.0

    def __init__(self) -> None:
        self.hints = {"mouse": "torch"}
        self.labels: dict[str, tuple[int, int]] = {}
        self.torch = rl.Light(radius=152, energy=1.7)
        self._time = 0.0

    def enter(self, canvas: DemoCanvas, art: Sheets) -> None:
        self._canvas, self._art = canvas, art
        self._backdrop = backdrop(art("room"))
        canvas.height_shadows = True
        canvas.ambient = (52, 54, 78)
        canvas.lights += [
            self.torch,
            rl.Light((292, 138), radius=42, height=30, color=ICE, energy=1.8),
            *(
                rl.Light((x, y + 4), 76, 26, FIRE, energy=1.6, flicker=0.07, seed=x)
                for x, y in _SCONCES
            ),
        ]

    def play(self, controls: Controls, seconds: float) -> None:
        canvas, art = self._canvas, self._art
        canvas.time = self._time = self._time + seconds
        self.torch.pos = controls.pointer
        canvas.fill("black")
        canvas.blit(self._backdrop)
        for name, x, y in _FLAT:
            canvas.blit(art(name)[0], art(name)[0].get_rect(midbottom=(x, y)))
        for pos in _SCONCES:
            burn(canvas, art, "sconce", pos, self._time + pos[0] / 37)
        for name, x, y in sorted(_STANDING, key=lambda prop: prop[2]):
            # Along the wall, upright things would show the sconces only their backs.
            sprite = art(name)[0].upright() if y >= _OPEN_FLOOR else art(name)[0]
            canvas.blit(sprite, sprite.get_rect(midbottom=(x, y)))
        burn(canvas, art, "handle", controls.pointer, self._time)

    def tour(self, time: float) -> Controls:
        turn = math.tau * time / self.length
        return Controls((162 - 34 * math.sin(turn + 0.9), 94 + 36 * math.cos(turn + 0.9)))


def backdrop(tiles: rl.Sheet) -> rl.TileMap:
    """Tiles laid in order across the stage."""
    return rl.TileMap(tiles, np.arange(len(tiles)).reshape(-1, SIZE[0] // tiles[0].size[0]))


def burn(
    canvas: DemoCanvas, art: Sheets, holder: str, pos: tuple[float, float], time: float
) -> None:
    """Draw a flame at a point, and what holds it."""
    (x, y), flames, base = pos, art("flame"), art(holder)[0]
    canvas.blit(base, base.get_rect(midtop=(x, y + 3)))
    canvas.blit(flames[int(time * 10) % len(flames)], (x - 4, y - 7))
