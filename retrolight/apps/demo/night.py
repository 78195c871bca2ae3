"""A side-scroller at night: a village, a campfire, and a cave that the moon cannot reach.

It uses only retrolight's public names, and all its art is baked with the default settings.
"""

import math

import pygame

import retrolight as rl
from retrolight.apps.demo.stage import Controls, DemoCanvas, Sheets
from retrolight.apps.demo.village import CLIFF, GOLD, GROUND, LAVA, PILLAR, WIDTH

SPEED, JUMP, GRAVITY = 72, 170, 560  # in pixels and seconds
START, END = 196, WIDTH - 10
FADE = 48  # pixels of walking, before the end
FIRE = 316
MOONLIGHT = (150, 180, 255)

_PARALLAX = [("mountains", 0.15, 44), ("forest", 0.4, 82)]  # how fast each scrolls, and its top
_PROPS = [  # each by the middle of its foot
    ("pine", 26), ("cottage", 96), ("box", 148), ("pine", 176), ("cottage", 248),
    ("pine", 366), ("logs", FIRE), ("crystal", 500), ("skull", 634), ("crystal", 730),
]  # fmt: skip


class Night:
    """Walk right, through the cave and round to the start again."""

    length = (END - START) / SPEED

    def __init__(self) -> None:
        self.hints = {"arrows": "walk", "space": "jump"}
        self.labels: dict[str, tuple[int, int]] = {}
        self.torch = rl.Light(radius=110, energy=1.3, flicker=0.05, softness=3)
        self.x, self.y = float(START), float(GROUND)
        self._time = self._stride = self._falling = self._dark = 0.0
        self._facing = 1

    def enter(self, canvas: DemoCanvas, art: Sheets) -> None:
        self._canvas = canvas
        self._art: Sheets = lambda name: art(f"plain {name}")
        canvas.glow_radius = 40
        banks = (
            (0, GROUND, LAVA.left, 99),
            (LAVA.right, GROUND, WIDTH, 99),
            (*LAVA.bottomleft, 99, 99),
        )
        canvas.walls = [*banks, CLIFF, PILLAR]
        canvas.lights = [
            self.torch,
            rl.Light((FIRE, GROUND - 10), 70, 16, (255, 150, 70), 1.2, flicker=0.12, seed=1),
            rl.Sun(-55, 30, MOONLIGHT, 0.35, shadow_length=math.inf),
            rl.Sun(-55, 30, MOONLIGHT, 0.2, layers="distance"),
        ]

    def play(self, controls: Controls, seconds: float) -> None:
        self._time += seconds
        way = round(controls.walk[0])
        self._facing, self._stride = way or self._facing, self._stride + seconds if way else 0
        self.x = max(self.x + way * SPEED * seconds, 8)
        self._dark = max(self._dark - seconds, 1 - (END - self.x) / FADE, 0)
        if self.x > END:
            self.x = START
        if self.y == GROUND and controls.pressed & {"space", "up", "w"}:
            self._falling = -JUMP
        self._falling += GRAVITY * seconds
        self.y += self._falling * seconds
        if self.y >= GROUND:
            self.y, self._falling = GROUND, 0
        self._draw(controls.sparks)

    def tour(self, time: float) -> Controls:
        near_the_fire = abs(self.x - (FIRE - 22)) < 4
        return Controls(walk=(1, 0), pressed=frozenset(["space"] if near_the_fire else []))

    def _draw(self, sparks: bool) -> None:
        canvas, art, time = self._canvas, self._art, self._time
        left = min(max(round(self.x) - 150, 0), WIDTH - canvas.get_rect().w)
        canvas.camera, canvas.time = (left, 0), time
        canvas.fade = -min(self._dark, 1)
        self.torch.pos = self.x + 9 * self._facing, self.y - 14

        with canvas.layer("sky"):  # no lamp reaches this, and its stars light nothing
            canvas.fill("black")
            canvas.blit(art("sky")[0], (left, 0), lit=False)
        with canvas.layer("distance"):  # only the second moon reaches this, and casts no shadows
            for name, speed, top in _PARALLAX:
                canvas.blit(art(name)[0], (left * (1 - speed), top))
        canvas.blit(art("cave")[0])
        for name, x in _PROPS:
            canvas.blit(art(name)[0], art(name)[0].get_rect(midbottom=(x, GROUND + 1)))
        canvas.blit(art("land")[0])

        flames = art("flame")
        flame = flames[int(time * 10) % len(flames)]
        canvas.blit(blaze := flame.scale((16, 20)), blaze.get_rect(midbottom=(FIRE, GROUND - 3)))
        if sparks:
            self._sparks(FIRE, GROUND - 14, spread=5)
            self._sparks(*LAVA.midtop, spread=30)
        canvas.blit(hero := self._hero(), hero.get_rect(midbottom=(self.x, self.y)))
        canvas.blit(flame, flame.get_rect(center=self.torch.pos))

    def _hero(self) -> rl.Sprite:
        sprite = self._art("hero")[8 + math.ceil(self._stride * 8) % 4].flip(x=self._facing < 0)
        return sprite.scale((14, 19)) if self._falling < -JUMP / 3 else sprite  # stretch in a jump

    def _sparks(self, x: float, y: float, spread: float) -> None:
        for number in range(9):
            age = (self._time * 0.6 + number * 0.618) % 1
            across = spread * math.sin(number * 2.4) + 7 * age * math.sin(self._time * 3 + number)
            color = pygame.Color(GOLD).lerp((200, 50, 0), age)
            spark = x + across, y - 44 * age, 1, 1
            self._canvas.fill(color, spark, pygame.BLEND_RGB_ADD, lit=False)
