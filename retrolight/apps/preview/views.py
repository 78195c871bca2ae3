"""What there is to look at in a picture, and the ways to look at it."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pygame

from retrolight.arrays import Colors, Pixels
from retrolight.assets.picture import Picture
from retrolight.bake.strokes import face_colors
from retrolight.colour.palette import Palette
from retrolight.editing.board import LARGEST_TILE
from retrolight.formats.art.base import Frame
from retrolight.formats.maps import normal_map
from retrolight.runtime.canvas import Canvas
from retrolight.runtime.light import Light
from retrolight.sprite.sheet import Animation
from retrolight.sprite.sprite import PLANES, Sprite

BACKDROP = (56, 58, 74)
TEXT, DIM_TEXT = (200, 204, 220), (130, 134, 156)
VIEWS = ("lit", "rgb", "normals", "faces", "height", "art")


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
    if max(sprite.size) > LARGEST_TILE or not sprite.pixels[..., 3].all():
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
        pixels[..., :3] = colors_of(lit)
    else:
        pixels[..., :3] = map_colors(sprite, view)[window]
    surface = pygame.Surface(area.size, depth=32)
    surface.fill(BACKDROP)
    surface.blit(surface_of(pixels), part.move(-area.x, -area.y))
    return surface


def map_colors(sprite: Sprite, view: str) -> Colors:
    """A sprite in one of the views that are not lit. A map has the colours of its file."""
    if view == "normals":
        return normal_map.encode(sprite.normals)
    if view == "faces":
        return face_colors(sprite.face_count)[sprite.faces]
    if view == "height":
        grey = np.rint(sprite.height * (255 / max(sprite.height.max(), 1))).astype(np.uint8)
        return np.dstack([grey] * 3)
    return sprite.pixels[..., :3]


def surface_of(pixels: Pixels) -> pygame.Surface:
    """RGBA pixels as a Surface, in the screen's order of bytes, which is the quickest to blit."""
    return pygame.image.frombytes(pixels[..., [2, 1, 0, 3]].tobytes(), pixels.shape[1::-1], "BGRA")


def colors_of(surface: pygame.Surface) -> Colors:
    """A copy of a Surface's RGB, rows first."""
    return np.ascontiguousarray(pygame.surfarray.array3d(surface).swapaxes(0, 1))


@lru_cache(maxsize=4)
def _canvas(size: tuple[int, int], palette: Palette | None) -> Canvas:
    return Canvas(size, palette)
