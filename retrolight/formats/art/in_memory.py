"""Art that a program already holds: a Surface, a Pillow image or an array."""

import sys
from typing import Any

import numpy as np
from PIL import Image

from retrolight.errors import RetrolightError


def as_image(source: Any) -> Image.Image:
    """Any of them as a Pillow image. An 8-bit Surface keeps its palette and its indices."""
    pygame = sys.modules.get("pygame")  # whoever has a Surface has imported it
    if isinstance(source, Image.Image):
        return source
    if pygame and isinstance(source, pygame.Surface):
        size = source.get_size()
        if source.get_bitsize() != 8 or 0 in size:
            return Image.frombytes("RGBA", size, pygame.image.tobytes(source, "RGBA"))
        colors = [tuple(color)[:3] for color in source.get_palette()]
        key = source.get_colorkey()
        indexed = Image.frombytes("P", size, pygame.image.tobytes(source, "P"))
        indexed.putpalette([part for color in colors for part in color])
        if key is not None:
            indexed.info["transparency"] = source.map_rgb(key) & 0xFF
        return indexed
    if not isinstance(source, np.ndarray):
        raise RetrolightError(
            f"source must be a path, Surface, Pillow image or array, not {type(source).__name__}"
        )
    if (
        source.dtype != np.uint8
        or source.shape[2:] not in [(), (2,), (3,), (4,)]
        or source.ndim < 2
    ):
        raise RetrolightError(
            f"an array must be uint8 and (height, width, 3 or 4), not {source.dtype} {source.shape}"
        )
    return Image.fromarray(source)
