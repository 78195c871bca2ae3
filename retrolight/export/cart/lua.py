"""Read the Lua files of carts/, fill in their tables, and join them into one safe block."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from retrolight.errors import RetrolightError
from retrolight.export.cart.analysis.program import Program
from retrolight.export.cart.plan import Plan
from retrolight.formats.art.shelves import shelve
from retrolight.formats.cart import selection

_PACKAGE = Path(__file__).parents[2]
# A wheel has the folder inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "carts" if (_PACKAGE / "carts").is_dir() else _PACKAGE.parent / "carts"

# The globals through which a game sets up its lights.
_SETTINGS = frozenset(["light_x", "light_y", "nlights", "nwall", "ndim", "ndark"])
# A game may replace these with ours, as in spr=nspr, or use the name for a variable.
_OFTEN_REPLACED = frozenset(["spr", "sspr", "map", "time"])

_FUNCTION = re.compile(r"^(?:--.*\n)*function (\w+)\(.*\n(?:(?: .*)?\n)*?end\n\n?", re.MULTILINE)
_COMMENT = re.compile(r"^ *(?:--.*)?\n| -- [^\"\n]*$", re.MULTILINE)


def load(name: str, **settings: str) -> str:
    """A file, with a new value on the line that assigns each of these names. A name that is a
    comment at the end of a line stands for the first string on that line.

    >>> load("unpack", npacked='"3*"').splitlines()[2]
    'local npacked="3*"'
    """
    lines = (FOLDER / f"{name}.lua").read_text("utf-8").removesuffix("\n").split("\n")
    for setting, value in settings.items():
        place = re.compile(rf'(^(?:local )?{setting}=).*()|^([^"]*)"[^"]*"(.*) -- {setting}$')
        at, found = next((n, m) for n, line in enumerate(lines) if (m := place.match(line)))
        lines[at] = (found[1] or found[3]) + value + (found[4] or "")
    return "\n".join(lines) + "\n"


def viewer(name: str, plan: Plan, screen: tuple[int, int], listed: str, **settings: str) -> str:
    """The code of a new cart. `listed` is the form in which the console takes a list."""
    rows = shelve([(frame.width, frame.height) for frame in plan.frames], screen[0])
    top = max(0, screen[1] - max(frame.y + frame.height for frame in rows)) // 2
    sprites = numbers(
        f"{selection.tiles(frame, plan.columns)[0]},{frame.width // 8},{frame.height // 8}"
        for frame in plan.frames
    )
    key = "nil" if plan.transparent is None else str(plan.transparent)
    return load(name, sprites=listed % sprites, transparent=key, top=str(top), **settings)


def combine(parts: Iterable[str]) -> str:
    """Files one after another, without the functions that a later one replaces."""
    code = "\n".join(parts)
    last = {function[1]: function.start() for function in _FUNCTION.finditer(code)}
    return _FUNCTION.sub(lambda found: found[0] * (found.start() == last[found[1]]), code)


def without_comments(code: str) -> str:
    """Our code without its comments and blank lines, for a cart that is short of room."""
    return _COMMENT.sub("", code)


def enclose(code: str, game: Program, dialect: re.Pattern[str], every: bool = False) -> str:
    """Our code in a scope of its own, with local copies of the built-in functions that the game
    replaces, or with `every` of all that it uses. It must come before the game's code.

    Raises RetrolightError if the game defines one of our functions' names.
    """
    ours = Program({"": code}, dialect)
    defined = ours.assigned_globals.keys() - _SETTINGS - _OFTEN_REPLACED
    for name, at in game.assigned_globals.items():
        if name in defined:
            raise RetrolightError(
                f"{game.place(at)} defines {name}, and so does the runtime; rename yours"
            )
    used = ours.globals - defined - _SETTINGS
    names = ",".join(sorted(used if every else used & {*game.assigned_globals, *_OFTEN_REPLACED}))
    return f"do\n{f'local {names}={names}' if names else ''}\n{code}end\n"


def called(game: Program, names: Collection[str]) -> set[str]:
    """Those of our functions that a game uses without defining them itself."""
    return (game.globals - game.assigned_globals.keys()).intersection(names)


def numbers(values: Iterable[object]) -> str:
    """Values between commas."""
    return ",".join(map(str, values))


def string(text: str) -> str:
    """A literal for text of printable characters and no quotes."""
    return '"' + text.replace("\\", "\\\\") + '"'
