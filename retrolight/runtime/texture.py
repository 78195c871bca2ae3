"""A picture that shapes a light, such as the panes of a window or the bars of a grate."""

import math
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight import limits
from retrolight.cache import WIDEST_LIGHT, Cache
from retrolight.runtime.planes import cut
from retrolight.runtime.snapshot import pixels_of
from retrolight.sprite.sprite import Sprite

_TURNED: Cache[tuple[object, ...], NDArray[np.uint8]] = Cache(16_000_000)


class Texture:
    """How much light each pixel of a picture lets through: its brightness times its alpha."""

    def __init__(self, picture: Any) -> None:
        if not isinstance(picture, Sprite | pygame.Surface) or 0 in picture.get_size():
            raise limits.refusal("texture", "a Surface, a Sprite or None", picture)
        surface = picture.surface if isinstance(picture, Sprite) else picture
        pixels = pixels_of(surface, surface.get_alpha())
        through = pixels[..., :3].max(axis=-1) * pixels[..., 3].astype(np.uint16) // 255
        self._through = np.pad(through.astype(np.uint8), 1)  # nothing gets past its edges

    def over(self, bounds: pygame.Rect, window: pygame.Rect, direction: float) -> NDArray[np.uint8]:
        """From 0 to 255 over a window, when its longer side spans `bounds` and it is turned."""
        degrees = round(direction) % 360
        if bounds.w > WIDEST_LIGHT:
            return self._sampled(bounds, window, degrees)
        whole = _TURNED.get(key := (self, bounds.w, degrees))
        if whole is None:
            whole = _TURNED.keep(key, self._sampled(bounds, bounds, degrees), bounds.w**2 + 512)
        return whole[cut(window, bounds)]

    def _sampled(self, bounds: pygame.Rect, area: pygame.Rect, degrees: int) -> NDArray[np.uint8]:
        rows, columns = self._through.shape
        scale = (max(rows, columns) - 2) / bounds.w
        cos, sin = (scale * part(math.radians(degrees)) for part in (math.cos, math.sin))
        x = (np.arange(area.left, area.right) - bounds.centerx).astype(np.float32)
        y = (np.arange(area.top, area.bottom) - bounds.centery).astype(np.float32)[:, None]
        column = (x * cos + columns / 2 - y * sin).clip(0, columns - 1).astype(np.intp)
        row = (x * sin + rows / 2 + y * cos).clip(0, rows - 1).astype(np.intp)
        return np.asarray(self._through.take(row * columns + column), np.uint8)
