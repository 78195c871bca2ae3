"""Where else a stroke belongs: across a sprite's axis of symmetry, and in the other frames."""

import numpy as np

from retrolight.arrays import Ints, Mask, Pixels
from retrolight.bake.redraw import carry
from retrolight.bake.strokes import Strokes


def mirror_sum(inside: Mask) -> int:
    """Twice the column about which a silhouette is most symmetric: x mirrors to this minus x.

    The middle of its bounds would be wrong for a knight who holds a sword out to one side.

    >>> mirror_sum(np.array([[0, 1, 0, 0, 0], [1, 1, 1, 0, 1], [1, 1, 1, 0, 0]], bool))
    2
    """
    # A row convolved with itself counts, for each axis, the pixels whose mirror image is inside.
    width = inside.shape[1]
    overlaps = np.fft.irfft((np.fft.rfft(inside, 2 * width) ** 2).sum(axis=0)).round()
    best = np.flatnonzero(overlaps == overlaps.max())
    return int(best[np.abs(best - (width - 1)).argmin()])


def counterparts(art: Pixels, where: Mask, other: Pixels) -> tuple[Ints, Ints]:
    """Some pixels of one frame, and the pixels of another frame that show the same thing.

    They are found as after a redraw, so a head that bobs is followed, and a leg that is drawn
    differently is not. Both arrays hold flat indices.

    >>> dot = np.uint8([[[9, 9, 9, 255], [0, 0, 0, 0], [0, 0, 0, 0]]])
    >>> counterparts(dot, dot[..., 3] > 0, dot[:, ::-1].copy())
    (array([0]), array([2]))
    """
    # Each pixel is painted with its own number, and the numbers are read where they arrive.
    sources = np.flatnonzero(where)
    numbers = np.zeros(where.shape, "<u4")
    numbers[where] = np.arange(len(sources))
    marked = Strokes(art).painted("numbers", where, numbers[..., None].view(np.uint8)[..., :3])
    arrived = carry(marked, other, ())
    targets = np.flatnonzero(arrived.mask())
    if not len(targets):
        return targets, targets
    return sources[arrived.planes["numbers"].view("<u4").ravel()[targets] & 0xFFFFFF], targets
