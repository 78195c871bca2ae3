"""Shelf packing: rectangles left to right, in rows."""

from collections.abc import Sequence

from retrolight.formats.art.base import Frame


def shelve(sizes: Sequence[tuple[int, int]], width: int, gaps: bool = False) -> list[Frame]:
    """Places for sprites in rows. With `gaps`, each row has as much room again below it.

    >>> [(frame.x, frame.y) for frame in shelve([(16, 8), (8, 8), (16, 8)], 24, gaps=True)]
    [(0, 0), (16, 0), (0, 16)]
    """
    frames = []
    x = y = tallest = 0
    for across, down in sizes:
        if x + across > width:
            x, y, tallest = 0, y + tallest * (1 + gaps), 0
        frames.append(Frame(x, y, across, down))
        x, tallest = x + across, max(tallest, down)
    return frames
