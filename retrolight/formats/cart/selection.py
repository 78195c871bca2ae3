"""Which sprites of a cart to take, and which tiles make one shape: `1-5,16:2x2,32-38:2x2`."""

import re
from collections.abc import Iterable

from retrolight.errors import RetrolightError
from retrolight.formats.art.base import Frame
from retrolight.formats.cart.base import TILE

_MAX_TILES = 1 << 12
_ITEM = re.compile(r"(?:(all)|(\d{1,5})(?:-(\d{1,5}))?)(?::([1-9]\d?)x([1-9]\d?))?")


def select(name: str, text: str, columns: int, rows: int) -> tuple[list[Frame], list[Frame]]:
    """The sprites named by number, and those that `all` adds from the tiles left over.

    A range steps by the size of its sprites, across and then down.

    >>> [(frame.x, frame.y) for frame in select("game.p8", "1,44-47:2x2", 16, 16)[0]]
    [(8, 0), (96, 16), (112, 16)]
    """
    items = [_ITEM.fullmatch(item) for item in "".join(text.lower().split()).split(",", 9999)]
    if not all(items):
        raise RetrolightError(
            f"{name}: cannot read the sprites {text[:40]!r}; write numbers, ranges or all, each "
            "with an optional size in tiles, as in 1-5,16:2x2"
        )
    named: list[Frame] = []
    others: list[Frame] = []
    taken: set[int] = set()
    unique = {item[0]: item for item in items if item}
    for item in sorted(unique.values(), key=lambda item: bool(item[1])):
        width, height = int(item[4] or 1), int(item[5] or 1)
        first, last = (
            (0, columns * rows - 1) if item[1] else (int(item[2]), int(item[3] or item[2]))
        )
        own: set[int] = set()
        for number in range(first, min(last, columns * rows) + 1):
            row, column = divmod(number, columns)
            frame = Frame(column * TILE, row * TILE, width * TILE, height * TILE)
            if column + width > columns or row + height > rows:
                continue
            covered = tiles(frame, columns)
            if own.isdisjoint(covered) and taken.isdisjoint(covered):
                (others if item[1] else named).append(frame)
                own.update(covered)
            elif not item[1] and own.isdisjoint(covered):
                raise RetrolightError(
                    f"{name}: the sprites {item[0]} overlap others at tile "
                    f"{min(taken.intersection(covered))}; name each tile once"
                )
        if not item[1] and (first not in own or last >= columns * rows):
            raise RetrolightError(
                f"{name}: the sprites {item[0]} are not on the sheet, which is {columns} tiles "
                f"wide and ends at {columns * rows - 1}; check --sprites"
            )
        taken |= own
        if item[1]:
            break
    return named, others


def has_all(text: str) -> bool:
    """Whether a selection takes single tiles that it does not name.

    >>> has_all("16:2x2,all"), has_all("all:2x2")
    (True, False)
    """
    return "all" in "".join(text.lower().split()).split(",")


def tiles(frame: Frame, columns: int) -> list[int]:
    """The numbers of the tiles that a sprite covers.

    >>> tiles(Frame(8, 0, 16, 16), 16)
    [1, 2, 17, 18]
    """
    return [
        y // TILE * columns + x // TILE
        for y in range(frame.y, frame.y + frame.height, TILE)
        for x in range(frame.x, frame.x + frame.width, TILE)
    ]


def describe(frames: Iterable[Frame], columns: int) -> str:
    """The text from which `select` makes these sprites.

    >>> describe([Frame(0, 0, 16, 16), Frame(16, 0, 16, 16), Frame(32, 0, 8, 8)], 16)
    '0-2:2x2,4'
    """
    runs: list[tuple[int, int, str]] = []
    for frame in frames:
        number, width = tiles(frame, columns)[0], frame.width // TILE
        size = f":{width}x{frame.height // TILE}".replace(":1x1", "", frame.height == TILE)
        if runs and runs[-1][1:] == (number - width, size):
            runs[-1] = runs[-1][0], number, size
        else:
            runs.append((number, number, size))
    return ",".join(f"{a}{size}" if a == b else f"{a}-{b}{size}" for a, b, size in runs)


def ranges(numbers: Iterable[int]) -> str:
    """Rising tile numbers in a short form.

    >>> ranges([1, 2, 3, 7])
    '1-3,7'
    """
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join(f"{first}" if first == last else f"{first}-{last}" for first, last in runs)


def numbers(text: str) -> list[int]:
    """The reverse of `ranges`. Raises ValueError for any other text."""
    found: list[int] = []
    for run in filter(None, text.split(",")):
        first, _, last = run.partition("-")
        if not (found[-1] if found else -1) < int(first) <= int(last or first) < _MAX_TILES:
            raise ValueError(run)
        found += range(int(first), int(last or first) + 1)
    return found
