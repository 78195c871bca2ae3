"""The preview without a window: a contact sheet, or a GIF in which the light circles."""

import math

import numpy as np
import pygame

from retrolight.apps.preview.views import (
    BACKDROP,
    TEXT,
    Selection,
    colors_of,
    draw,
    shown,
    subjects,
    torch,
)
from retrolight.assets.picture import Picture
from retrolight.formats.art.base import Frame
from retrolight.formats.art.image import encode_gif, encode_png
from retrolight.sprite.sprite import Sprite

_ROWS = 12
_COLUMN = 1 << 21  # pixels in a column of the sheet; large frames get fewer rows
_LARGEST = 1024  # of a larger subject, the middle is shown
_SIDES = {"from the left": 180, "from above": 90, "from the right": 0, "from below": 270}
_STEP = 0.05  # seconds a GIF frame


def contact_sheet(picture: Picture, view: str) -> bytes:
    """A PNG with a row for each of up to 12 frames: art, maps, and the light on four sides."""
    sprites = [shown(picture, frame) for frame in _samples(picture)]
    columns = {name: (name, 0) for name in ("art", "normals", "faces", "height")}
    columns |= {name: (view, degrees) for name, degrees in _SIDES.items()}
    across = len(columns) // (2 if len(sprites) == 1 else 1)
    side = min(max(_area([sprite]).w for sprite in sprites), _LARGEST)
    width = side * max(1, round(1280 / across / side))
    pygame.font.init()
    font = pygame.font.Font(None, 20)
    cells = []
    for row, sprite in enumerate(sprites):
        area = _area([sprite])
        zoom = max(1, min(width // area.w, 2 * width // area.h))
        for title, (mode, degrees) in columns.items():
            label = font.render(title, True, TEXT) if row == 0 else None
            cells.append((label, _shot(sprite, mode, degrees, area, zoom)))
    rows = [cells[start : start + across] for start in range(0, len(cells), across)]
    heights = [row[0][1].get_height() + (24 if row[0][0] else 0) for row in rows]
    sheet = pygame.Surface((across * width, sum(heights)), depth=32)
    sheet.fill(BACKDROP)
    for number, cells in enumerate(rows):
        top, bottom = sum(heights[:number]), sum(heights[: number + 1])
        for column, (label, shot) in enumerate(cells):
            middle = column * width + width // 2
            sheet.blit(shot, shot.get_rect(midbottom=(middle, bottom)))
            if label:
                sheet.blit(label, label.get_rect(midtop=(middle, top + 8)))
    return encode_png(colors_of(sheet))


def orbit(picture: Picture, view: str) -> bytes:
    """A GIF of one circle of the light, over a whole number of plays of the first animation."""
    subject: Selection = subjects(picture)[0]
    length = subject.animation.duration
    seconds = min(length * max(1, round(2.4 / length)), 6)
    steps = round(seconds / _STEP)
    sprites = [subject.at(seconds * step / steps) for step in range(steps)]
    area = _area(sprites)
    zoom = max(1, 384 // max(area.size))
    shots = [_shot(sprite, view, 360 * n / steps, area, zoom) for n, sprite in enumerate(sprites)]
    return encode_gif([colors_of(shot) for shot in shots], _STEP)


def _samples(picture: Picture) -> list[Frame]:
    """Frames from all through the picture: whole figures, and none of a single colour."""
    words = picture.art.pixels.view(np.uint32)
    frames = picture.shapes if picture.art.loose else picture.frames
    drawn = [frame for frame in frames if np.ptp(words[frame.window])] or [frames[0]]
    side = min(max(max(frame.width, frame.height) for frame in drawn), _LARGEST)
    return drawn[:: math.ceil(len(drawn) / min(_ROWS, _COLUMN // side**2))]


def _area(sprites: list[Sprite]) -> pygame.Rect:
    whole = pygame.Rect(0, 0, *np.max([sprite.size for sprite in sprites], axis=0).tolist())
    margin = 2 * (1 + max(whole.size) // 16)
    area = pygame.Rect(0, 0, *(min(side + margin, _LARGEST) for side in whole.size))
    area.center = whole.center
    return area


def _shot(
    sprite: Sprite, view: str, degrees: float, area: pygame.Rect, zoom: int
) -> pygame.Surface:
    light = torch(area.size)
    light.pos = tuple(area.center + pygame.Vector2(0.6 * max(area.size), 0).rotate(-degrees))
    return pygame.transform.scale_by(draw(sprite, view, light, area), zoom)
