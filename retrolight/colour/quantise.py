"""Cut a picture down to a few colours. They are always its own colours, never averages."""

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Pixels, inside
from retrolight.colour.census import count_colors
from retrolight.colour.nearest import nearest
from retrolight.colour.oklab import oklab

_SHORTLIST = 256
_HUE_WEIGHT = 1.5  # against lightness, so that a small red detail outlasts a fifth shade of brown


def quantise(pixels: Pixels, count: int) -> tuple[Colors, NDArray[np.intp]]:
    """At most `count` (up to 256) of a picture's visible colours, and the area of each.

    A quick pass keeps 256 colours that are far apart. If fewer are wanted, a slower pass picks
    from those. Both weigh a colour by the square root of its area, which protects small accents.

    >>> reds = np.array([[[200, 0, 0, 255]] * 2 + [[201, 0, 0, 255], [0, 0, 99, 255]]], np.uint8)
    >>> quantise(reds, 2)[0].tolist()
    [[0, 0, 99], [200, 0, 0]]
    """
    colors, areas = count_colors(pixels)
    if len(colors) > _SHORTLIST:
        kept = _farthest_first(colors, areas, _SHORTLIST)
        colors, areas = colors[kept], areas[kept]
    if len(colors) > count:
        areas = np.bincount(nearest(colors, pixels[inside(pixels)]), minlength=len(colors))
        kept = _least_error_first(colors, areas, count)
        colors, areas = colors[kept], areas[kept]
    return colors, areas


def _farthest_first(colors: Colors, areas: NDArray[np.intp], count: int) -> list[int]:
    """Keep taking the colour that is farthest from all those taken so far."""
    lab = np.ascontiguousarray(oklab(colors).T, np.float32)
    weights = np.sqrt(areas, dtype=np.float32)
    error = weights * 9
    chosen = set()
    for _ in range(count):
        chosen.add(worst := int(error.argmax()))
        np.minimum(error, weights * ((lab - lab[:, worst, None]) ** 2).sum(axis=0), out=error)
    return sorted(chosen)


def _least_error_first(colors: Colors, areas: NDArray[np.intp], count: int) -> list[int]:
    """Keep taking the colour that most reduces the error of the whole picture."""
    lab = oklab(colors) * (1, _HUE_WEIGHT, _HUE_WEIGHT)
    errors = ((lab[:, None] - lab) ** 2).sum(axis=-1) * np.sqrt(areas)
    chosen = set()
    for _ in range(count):
        chosen.add(best := int(errors.sum(axis=1).argmin()))
        errors = np.minimum(errors, errors[best])
    return sorted(chosen)
