"""Put a whole picture on a palette, keeping its shades apart where the palette is one ramp.

The two light greens of a Game Boy are almost one colour, so the nearest colours would merge two of
an artist's four greys. On such a palette the order of the shades matters, and their hue does not.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Indices, Pixels
from retrolight.colour.census import count_colors
from retrolight.colour.nearest import nearest
from retrolight.colour.oklab import oklab

_SAME_COLOR = 0.02  # a distance in OKLab that is hard to see
_HANDHELD_SHADES = 4  # palettes this small are ramps even if they change hue along the way


def match(palette: Colors, pixels: Pixels) -> Indices:
    """The palette index of each pixel of an RGBA picture.

    >>> greens = np.uint8([[15, 56, 15], [139, 172, 15], [155, 188, 15]])
    >>> match(greens, np.uint8([[[0, 0, 0, 255], [190, 190, 190, 255], [255] * 4]]))
    array([[0, 1, 2]], dtype=uint8)
    """
    ramp = _single_ramp(palette.tobytes())
    colors = count_colors(pixels)[0] if len(ramp) else palette[:0]
    if not 0 < len(colors) <= len(ramp):
        return nearest(palette, pixels)
    shades, wanted = oklab(palette[ramp]), oklab(colors)
    # Stretch the ramp from black to white, so that a grey gets the same shade in every sprite.
    tones = (shades[:, 0] - shades[0, 0]) / (shades[-1, 0] - shades[0, 0])
    distances = np.linalg.norm(wanted[:, None] - shades, axis=-1)
    costs = np.where(distances < _SAME_COLOR, distances - 9, (wanted[:, :1] - tones) ** 2)
    order = wanted[:, 0].argsort()
    table = np.empty(len(colors), np.uint8)
    table[order] = ramp[_rising_assignment(costs[order])]
    return np.asarray(table[nearest(colors, pixels)])


@lru_cache(maxsize=32)
def _single_ramp(palette: bytes) -> NDArray[np.intp]:
    """The indices of a palette's distinct colours from dark to light, if they form one ramp."""
    colors, places = np.unique(
        np.frombuffer(palette, np.uint8).reshape(-1, 3), axis=0, return_index=True
    )
    lab = oklab(colors)
    order = lab[:, 0].argsort()
    rise, a, b = np.diff(lab[order], axis=0).T
    allowed = 0.1 + rise if len(colors) <= _HANDHELD_SHADES else 0.05
    is_ramp = len(colors) > 1 and ((rise > _SAME_COLOR) & (np.hypot(a, b) < allowed)).all()
    return places[order] if is_ramp else places[:0]


def _rising_assignment(costs: NDArray[np.float64]) -> list[int]:
    """A column for each row, each to the right of the one before, at the least total cost."""
    totals = costs.copy()
    for row in range(1, len(totals)):
        totals[row] += np.append(np.inf, np.minimum.accumulate(totals[row - 1])[:-1])
    columns = [totals.shape[1]]
    for total in totals[::-1]:
        columns.append(int(total[: columns[-1]].argmin()))
    return columns[:0:-1]
