"""Follow a table of steps, and check one that an artist wrote."""

from collections.abc import Sequence

import numpy as np

from retrolight.arrays import Colors, Indices, brightness
from retrolight.colour.oklab import oklab
from retrolight.errors import RetrolightError
from retrolight.formats.palette.text import Line


def walk(table: Indices, start: int) -> list[int]:
    """The colours met by stepping from `start` until one comes round again.

    >>> walk(np.array([0, 0, 1], np.uint8), 2)
    [2, 1, 0]
    """
    met = {start: None}
    while (start := int(table[start])) not in met:
        met[start] = None
    return list(met)


def check(colors: Colors, steps: Indices, lines: Sequence[Line] = ()) -> None:
    """Refuse (lighter, darker) tables with a step that goes the wrong way or round a loop."""

    def fault(index: int, message: str) -> RetrolightError:
        return lines[index].error(message) if lines else RetrolightError(message)

    # Between colours of like value the two measures may disagree; then the artist is right.
    values = np.stack([oklab(colors)[:, 0], brightness(colors)], axis=1)
    names = [f"#{color.tobytes().hex()}" for color in colors]
    for word, sign, table in zip(("lighter", "darker"), (1, -1), steps, strict=True):
        for index in np.flatnonzero((sign * (values[table] - values) < 0).all(axis=1)).tolist():
            step = names[table[index]]
            raise fault(index, f"{step} is not {word} than {names[index]}; choose one that is")
        for index in range(len(colors)):
            chain = walk(table, index)
            if len(chain) > 1 and table[chain[-1]] == index:
                route = " > ".join(names[step] for step in [*chain, index])
                raise fault(index, f"the {word} steps go round in a loop, {route}; change one")
