"""Which tiles of the sprite sheet a game's code may draw."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from retrolight.export.cart.analysis.program import Call, Program
from retrolight.export.cart.analysis.values import UNKNOWN, Evaluator, Value, constant
from retrolight.formats.art.base import Frame
from retrolight.formats.cart.base import TILE

_COLUMNS = 16  # of the sheet, on both consoles

Signatures = Mapping[str, str]
"""For each function that reads the sheet, the names of its arguments. A sprite is `n` with the size
`w` and `h` in tiles, a rectangle is `sx sy sw sh` in pixels, and `?` marks a call that could read
anywhere."""

PICO8: Signatures = {
    **dict.fromkeys(["spr", "nspr"], "n x y w h"),
    **dict.fromkeys(["sspr", "nsspr"], "sx sy sw sh"),
    "ndraw": "n x y lx ly w h",
    "sget": "sx sy",
    "mset": "x y n",
}
TIC80: Signatures = {
    **dict.fromkeys(["spr", "nspr"], "n x y key scale flip rotate w h"),
    **dict.fromkeys(["ttri", "textri", "font"], "?"),
    "ndraw": "n x y lx ly key scale flip rotate w h",
    "mset": "x y n",
}


@dataclass
class SheetUse:
    """What the calls of a program tell about the sheet."""

    areas: set[Frame] = field(default_factory=set)
    """Parts of the sheet that may be drawn, in whole tiles."""
    numbered: set[Frame] = field(default_factory=set)
    """Those areas that are drawn by their sprite number."""
    sizes: set[tuple[int, int]] = field(default_factory=set)
    """The sizes in tiles of the sprites whose numbers are worked out as the game runs."""
    anywhere: str | None = None
    """The place of the first call whose size is not known, which could draw any tile."""


def drawing(program: Program, signatures: Signatures) -> SheetUse:
    """Read every call that uses the sheet.

    >>> from retrolight.formats.cart import lua_tokens
    >>> found = drawing(Program({"": "spr(17,x,y,2,2) spr(n,x,y,1,2)"}, lua_tokens.PICO8), PICO8)
    >>> [(area.x, area.y, area.width, area.height) for area in found.areas], found.sizes
    ([(8, 8, 16, 16)], {(1, 2)})
    """
    found, evaluator = SheetUse(), Evaluator(program)
    for call in program.calls(signatures):
        names = signatures[call.name].split()
        given = _arguments(program, evaluator, call, names)
        add = _add_sprite if "n" in names else _add_rectangle
        if ("?" in names or not add(found, given)) and found.anywhere is None:
            found.anywhere = program.place(call.at)
    return found


def _arguments(
    program: Program, evaluator: Evaluator, call: Call, names: list[str]
) -> dict[str, Value]:
    given = dict(zip(names, map(evaluator.value, call.arguments), strict=False))
    last = [program.words[at] for span in call.arguments[-1:] for at in span]
    if "unpack" in last or last == ["..."]:  # the last argument stands for all that remain
        given |= dict.fromkeys(names[len(call.arguments) - 1 :], UNKNOWN)
    return given


def _add_sprite(found: SheetUse, given: dict[str, Value]) -> bool:
    """Note a call by sprite number. Returns whether its size is known."""
    sides = [given.get(name, constant(1)) for name in ("w", "h")]
    if not all(side.bounded for side in sides):
        return False
    across, down = (min(max(int(-(-max(side.numbers) // 1)), 1), 32) for side in sides)
    numbers = given.get("n", constant(0)).span
    if numbers is None:
        found.sizes.add((across, down))
        return True
    for number in range(max(numbers.start, 0), min(numbers.stop, 512)):
        row, column = divmod(number, _COLUMNS)
        area = Frame(column * TILE, row * TILE, across * TILE, down * TILE)
        found.areas.add(area)
        found.numbered.add(area)
    return True


def _add_rectangle(found: SheetUse, given: dict[str, Value]) -> bool:
    """Note a call by pixel position. Returns whether its rectangle is known."""
    x, y, w, h = (given.get(name, constant(1)).span for name in ("sx", "sy", "sw", "sh"))
    if not (x and y and w and h):
        return False
    left, top = max(x[0], 0) // TILE * TILE, max(y[0], 0) // TILE * TILE
    width, height = (min(side, 256) for side in (x[-1] + w[-1] - left, y[-1] + h[-1] - top))
    if width > 0 and height > 0:
        found.areas.add(Frame(left, top, width + -width % TILE, height + -height % TILE))
    return True
