"""Find the shadows and highlights that a palette lacks.

Every colour is lit in the ways that a game will light it: by a cool night, by a warm torch, by
white light and, counting for less, by coloured lights. The new colours are the centres that cover
those results best (k-means, with the given colours held still). So shadows turn toward blue and
highlights toward yellow, as an artist's do.
"""

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors
from retrolight.colour.oklab import oklab

_NIGHT = np.array([0.27, 0.28, 0.39])
_STRENGTHS = np.array([0, 0.18, 0.4, 0.7, 1.1, 1.6])
# Each light's colour, and how much it counts.
_LIGHTS = {
    (1, 0.8, 0.55): 1,
    (1, 1, 1): 0.3,
    (0.5, 0.8, 1): 0.2,
    (1, 0.3, 0.2): 0.06,
    (0.3, 1, 0.4): 0.06,
}
_VIVID = 0.25  # shadows keep this much more of their colour than multiplying would leave them
_REDDER = 0.9  # the share of its yellow that a shadow loses, in the dark
_ROUNDS = 6


def missing_shades(colors: Colors, count: int) -> Colors:
    """`count` colours, all different and none of them in `colors`, from dark to light.

    >>> missing_shades(np.array([[200, 120, 60]], np.uint8), 2).tolist()
    [[74, 48, 32], [136, 80, 45]]
    """
    wanted, weights = _lit(colors)
    lab, given = oklab(wanted), oklab(colors)
    to_given = _squares(lab, given).min(axis=1)
    chosen = _farthest_first(lab, weights, to_given, count)
    for _ in range(_ROUNDS):
        squares = _squares(lab, lab[chosen])
        nearest = np.where(squares.min(axis=1) < to_given, squares.argmin(axis=1), count)
        for centre in range(count):
            # Move to the member that is nearest the mean, so that the centres stay distinct.
            if len(members := np.flatnonzero(nearest == centre)):
                mean = weights[members] @ lab[members] / weights[members].sum()
                chosen[centre] = members[_squares(lab[members], mean[None]).argmin()]
    return np.asarray(wanted[chosen[lab[chosen, 0].argsort(kind="stable")]])


def _lit(colors: Colors) -> tuple[Colors, NDArray[np.float64]]:
    """The new colours that light makes of these, and how much each counts."""
    lights = _NIGHT + np.multiply.outer(_STRENGTHS, np.array(list(_LIGHTS)))
    lights = np.minimum(lights, 2 - 1 / np.maximum(lights, 1))[:, :, None]  # a canvas's shoulder
    lit = colors * lights
    grey = lit.mean(axis=-1, keepdims=True)
    darkness = (1 - lights.max(axis=-1)).clip(0, 1)
    lit += (lit - grey) * _VIVID * darkness[..., None]
    # A dark yellow or orange looks olive, so artists turn its shadows toward red.
    red, green, blue = np.moveaxis(lit, -1, 0)
    green -= _REDDER * darkness**2 * (np.minimum(red, green) - blue).clip(0) * (red >= green)
    weights = np.broadcast_to(np.array(list(_LIGHTS.values()))[:, None], lit.shape[:-1])
    # Greys count for almost nothing, and make sure that even black alone can grow to 256 colours.
    greys = np.arange(256).repeat(3).reshape(-1, 3)
    every = np.vstack([colors, greys, np.rint(lit.clip(0, 255)).reshape(-1, 3)]).astype(np.uint8)
    distinct, which = np.unique(every, axis=0, return_inverse=True)
    which = which.ravel()
    counts = np.concatenate([np.full(len(colors) + 256, 1e-6), weights.ravel()])
    new = np.setdiff1d(np.arange(len(distinct)), which[: len(colors)])
    return distinct[new], np.asarray(np.bincount(which, counts)[new], np.float64)


def _farthest_first(
    lab: NDArray[np.float64], weights: NDArray[np.float64], squares: NDArray[np.float64], count: int
) -> NDArray[np.intp]:
    """Keep taking the colour that is served worst by all those so far."""
    chosen, error = np.zeros(count, np.intp), weights * squares
    for number in range(count):
        chosen[number] = worst = error.argmax()
        error = np.minimum(error, weights * ((lab - lab[worst]) ** 2).sum(axis=1))
        error[worst] = -1
    return chosen


def _squares(some: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """The squared distance from each of some colours (rows) to each of the others."""
    return np.asarray(
        (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
    )
