"""Which sprites of a cart to take, with their sizes and settings: `1-5,16:2x2,64-95:blur=2`."""

import re
from collections.abc import Iterable, Iterator

from retrolight.errors import RetrolightError
from retrolight.formats.art.base import Frame
from retrolight.formats.cart.base import TILE

_MAX_TILES = 1 << 12
_ITEM = re.compile(
    r"(?:(all)|(\d{1,5})(?:-(\d{1,5}))?)(?::([1-9]\d?)x([1-9]\d?))?((?::[a-z_]+=[\w.+-]+)*)"
)


def select(name: str, text: str, columns: int, rows: int) -> tuple[list[Frame], list[Frame]]:
    """The sprites named by number, and those that `all` adds from the tiles left over.

    A range steps by the size of its sprites, across and then down.

    >>> [(frame.x, frame.y) for frame in select("game.p8", "1,44-47:2x2", 16, 16)[0]]
    [(8, 0), (96, 16), (112, 16)]
    """
    named: list[Frame] = []
    others: list[Frame] = []
    for item, frames in _groups(name, text, columns, rows):
        (others if item[1] else named).extend(frames)
    return named, others


def own_settings(
    name: str, text: str, columns: int, rows: int
) -> list[tuple[tuple[Frame, ...], dict[str, str]]]:
    """The groups of sprites that are given bake settings, each with those settings.

    >>> [(len(frames), settings) for frames, settings in own_settings("", "1,4-6:blur=2", 16, 16)]
    [(3, {'blur': '2'})]
    """
    return [
        (tuple(frames), dict(pair.split("=") for pair in item[6].split(":")[1:]))
        for item, frames in _groups(name, text, columns, rows)
        if item[6] and frames
    ]


def _groups(
    name: str, text: str, columns: int, rows: int
) -> Iterator[tuple[re.Match[str], list[Frame]]]:
    """Each item of a selection, and its sprites. `all` comes last."""
    items = [_ITEM.fullmatch(item) for item in "".join(text.lower().split()).split(",", 9999)]
    if not all(items):
        raise RetrolightError(
            f"{name}: cannot read the sprites {text[:40]!r}; write numbers, ranges or all, each "
            "with an optional size in tiles and settings, as in 1-5,16:2x2,64-95:method=tile"
        )
    taken: set[int] = set()
    unique = {item[0]: item for item in items if item}
    for item in sorted(unique.values(), key=lambda item: bool(item[1])):
        width, height = int(item[4] or 1), int(item[5] or 1)
        first, last = (
            (0, columns * rows - 1) if item[1] else (int(item[2]), int(item[3] or item[2]))
        )
        own: set[int] = set()
        frames = []
        for number in range(first, min(last, columns * rows) + 1):
            row, column = divmod(number, columns)
            frame = Frame(column * TILE, row * TILE, width * TILE, height * TILE)
            if column + width > columns or row + height > rows:
                continue
            covered = tiles(frame, columns)
            if own.isdisjoint(covered) and taken.isdisjoint(covered):
                frames.append(frame)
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
        yield item, frames
        if item[1]:
            break


def has_all(text: str) -> bool:
    """Whether a selection takes single tiles that it does not name.

    >>> has_all("16:2x2,all"), has_all("all:2x2")
    (True, False)
    """
    items = map(_ITEM.fullmatch, "".join(text.lower().split()).split(","))
    return any(item and item[1] and not item[4] for item in items)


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
