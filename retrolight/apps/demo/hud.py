"""Lettering, and the bar that shows each key and where its switch stands."""

from functools import cache, lru_cache

import numpy as np
import pygame

from retrolight.apps.demo import grids, inks
from retrolight.apps.demo.settings import SWITCHES, Settings
from retrolight.apps.demo.stage import DemoScene

HEIGHT = 20
_GAP = 3  # between a key and its name


@lru_cache(maxsize=256)
def text(words: str, code: str, palette: str) -> pygame.Surface:
    """One line of capitals, five pixels high.

    >>> text("it", "W", "pico8").get_size()
    (7, 5)
    """
    dots = np.hstack([_glyphs()[letter] for letter in words.upper()])[:, :-1]
    pixels = dots[..., None] * np.array([*inks.color(code, palette), 255], np.uint8)
    return pygame.image.frombytes(pixels.tobytes(), (dots.shape[1], len(dots)), "RGBA")


def draw(screen: pygame.Surface, settings: Settings, scene: DemoScene) -> None:
    """The switches along the bottom, and above them a scene's own keys and captions."""
    palette, bar = settings.palette, screen.get_rect()
    bar.top = bar.bottom - HEIGHT
    screen.fill(inks.color("#", palette), bar)
    screen.fill(inks.color("d", palette), (0, bar.top, bar.w, 1))
    x = 4
    for key, setting, choices in SWITCHES:
        label = _key(screen, key, setting, (x, bar.top + 3), palette)
        code = "y" if settings.matters(setting) else "m"
        screen.blit(_value(getattr(settings, setting), code, palette), (x, bar.top + 12))
        x += max(label.w, *(_value(choice, code, palette).get_width() for choice in choices)) + 7
    x = 4
    for key, action in scene.hints.items():
        x = _key(screen, key, action, (x, bar.top - 10), palette).right + 7
    for caption, middle in scene.labels.items():
        words = text(caption, "y", palette)
        plate = words.get_rect(center=middle)
        pygame.draw.rect(screen, inks.color("#", palette), plate.inflate(8, 6), border_radius=2)
        screen.blit(words, plate)


def _key(
    screen: pygame.Surface, key: str, name: str, pos: tuple[int, int], palette: str
) -> pygame.Rect:
    letters, words = text(key, "#", palette), text(name, "S", palette)
    cap = pygame.Rect(pos, (letters.get_width() + 4, 7))
    whole = pygame.Rect(pos, (cap.w + _GAP + words.get_width(), cap.h))
    pygame.draw.rect(screen, inks.color("#", palette), whole.inflate(4, 2), border_radius=2)
    pygame.draw.rect(screen, inks.color("S", palette), cap, border_radius=2)
    screen.blit(letters, (cap.x + 2, cap.y + 1))
    screen.blit(words, (cap.right + _GAP, cap.y + 1))
    return whole


def _value(choice: object, code: str, palette: str) -> pygame.Surface:
    return text(str(choice or "off"), code, palette)


@cache
def _glyphs() -> dict[str, np.ndarray]:
    glyphs = {" ": np.zeros((5, 3), bool)}
    for letters, (_, frames) in grids.read("font.txt").items():
        for letter, frame in zip(letters, frames, strict=True):
            glyphs[letter] = np.pad(frame != inks.CLEAR, ((0, 0), (0, 1)))
    return glyphs
