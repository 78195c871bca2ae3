"""What there is to look at in a picture, and the ways to look at it."""

import colorsys
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pygame

from retrolight.arrays import Colors
from retrolight.assets.picture import PLANES, Picture
from retrolight.colour.palette import Palette
from retrolight.formats.art.base import Frame
from retrolight.formats.maps import normal_map
from retrolight.runtime.canvas import Canvas
from retrolight.runtime.light import Light
from retrolight.sprite.sheet import Animation
from retrolight.sprite.sprite import Sprite

BACKDROP = (56, 58, 74)
INK = (200, 204, 220)
VIEWS = ("lit", "rgb", "normals", "faces", "height", "art")

_LARGEST_TILE = 256  # an opaque picture beyond this is a backdrop, and is shown once
_NO_FACE = (112, 112, 128)


@dataclass(frozen=True, eq=False)
class Selection:
    """One thing to show: some frames in turn or, with none, the whole picture."""

    name: str
    picture: Picture
    frames: tuple[int, ...] = ()

    @cached_property
    def animation(self) -> Animation:
        durations = tuple(self.picture.frames[number].duration for number in self.frames)
        return Animation(tuple(range(len(self.frames))) or (0,), durations or (1,))

    def at(self, time: float) -> Sprite:
        step = self.animation.at(time)
        if step not in self._sprites:
            frame = self.picture.frames[self.frames[step]] if self.frames else None
            self._sprites[step] = shown(self.picture, frame) if frame else self.picture.sprite()
        return self._sprites[step]

    @cached_property
    def _sprites(self) -> dict[int, Sprite]:
        return {}


def subjects(picture: Picture) -> list[Selection]:
    """The animations, the whole sheet and each drawn frame, with the best to open on first."""
    alphas = [picture.art.pixels[frame.window][..., 3] for frame in picture.frames]
    drawn = tuple(number for number, alpha in enumerate(alphas) if alpha.any()) or (0,)
    stills = [Selection(f"frame {number}", picture, (number,)) for number in drawn]
    if len(picture.frames) == 1:
        return stills
    sheet = Selection("sheet", picture)
    named = sorted(picture.animations.items(), key=lambda item: len(item[1]) == 1)
    moving = [Selection(name, picture, frames) for name, frames in named]
    if not moving and any(alpha.all() for alpha in alphas):  # a tileset
        return [sheet, *stills, Selection("every frame", picture, drawn)]
    return [*(moving or [Selection("every frame", picture, drawn)]), sheet, *stills]


def shown(picture: Picture, frame: Frame) -> Sprite:
    """A frame, or three by three of it if it is a tile."""
    sprite = picture.sprite(frame)
    if max(sprite.size) > _LARGEST_TILE or not sprite.pixels[..., 3].all():
        return sprite
    planes: dict[str, Any] = {name: getattr(sprite, name) for name in PLANES}
    planes = {
        name: np.tile(plane, (3, 3, 1)[: plane.ndim])
        for name, plane in planes.items()
        if plane is not None
    }
    return replace(sprite, **planes)


def torch(size: tuple[int, int]) -> Light:
    """A light that suits a subject of this size."""
    side = max(*size, 16)
    return Light(radius=1.8 * side, height=round(0.4 * side))


def draw(sprite: Sprite, view: str, light: Light, area: pygame.Rect) -> pygame.Surface:
    """The part of a sprite that is within `area`, on the backdrop. Its corner is at (0, 0)."""
    part = area.clip(sprite.get_rect())
    window = np.s_[part.top : part.bottom, part.left : part.right]
    pixels = sprite.pixels[window].copy()
    if view in ("lit", "rgb"):
        canvas = _canvas(part.size, sprite.palette if view == "lit" else None)
        canvas.camera, canvas.lights, canvas.faces = part.topleft, [light], sprite.face_count
        canvas.fill("black")
        canvas.blit(sprite)
        lit = pygame.Surface(part.size, depth=32)
        canvas.render(lit)
        pixels[..., :3] = pygame.surfarray.pixels3d(lit).swapaxes(0, 1)
    elif view == "normals":
        pixels[..., :3] = normal_map.encode(sprite.normals[window])
    elif view == "faces":
        pixels[..., :3] = wheel(sprite.face_count)[sprite.faces[window]]
    elif view == "height":
        pixels[..., :3] = sprite.height[window][..., None] * (255 / max(sprite.height.max(), 1))
    surface = pygame.Surface(area.size, depth=32)
    surface.fill(BACKDROP)
    image = pygame.image.frombytes(pixels.tobytes(), part.size, "RGBA")
    surface.blit(image, part.move(-area.x, -area.y))
    return surface


def wheel(count: int) -> Colors:
    """A hue for each face: easier to tell apart than the pastels of a normal map."""
    hues = [colorsys.hsv_to_rgb(face / count, 0.65, 245) for face in range(count)]
    return np.array([_NO_FACE, *hues], np.uint8)


@lru_cache(maxsize=4)
def _canvas(size: tuple[int, int], palette: Palette | None) -> Canvas:
    return Canvas(size, palette)
