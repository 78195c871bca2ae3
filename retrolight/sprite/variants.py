"""Keep the sprites that were made from other sprites, within one budget for the whole game.

A sprite only points weakly at its variants. What keeps them alive is their place in one queue, so
chains such as `rotate(a).fade(b)` cannot multiply the memory that they hold.
"""

from collections import deque

_PIXELS = 4_000_000  # about ten 32x32 sprites at every other degree
_OVERHEAD = 256  # pixels' worth of headers in even the smallest sprite


class RecentVariants:
    """Holds the most recent things that it was given."""

    def __init__(self) -> None:
        self._kept: deque[tuple[object, int]] = deque()
        self._pixels = 0

    def keep(self, variant: object, pixels: int) -> None:
        """Hold one more, and let the oldest go if need be."""
        self._kept.append((variant, pixels + _OVERHEAD))
        self._pixels += pixels + _OVERHEAD
        while self._pixels > _PIXELS and len(self._kept) > 8:
            self._pixels -= self._kept.popleft()[1]


RECENT = RecentVariants()
