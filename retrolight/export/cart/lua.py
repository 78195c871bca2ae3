"""The Lua files of carts/, with their settings filled in."""

import re
from collections.abc import Iterable
from pathlib import Path

from retrolight.errors import RetrolightError
from retrolight.export.cart.plan import Plan
from retrolight.formats.art.shelves import shelve
from retrolight.formats.cart import selection

_PACKAGE = Path(__file__).parents[2]
# A wheel has the folder inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "carts" if (_PACKAGE / "carts").is_dir() else _PACKAGE.parent / "carts"

_FUNCTION = re.compile(r"^(?:--.*\n)*function (\w+)\(.*\n(?:(?: .*)?\n)*?end\n\n?", re.MULTILINE)
_DEFINITION = re.compile(r"^[ \t]*(?:function[ \t]+(\w+)|(\w+(?:,\w+)*)[ \t]*=(?!=))", re.MULTILINE)
_USERS_OWN = {"nlights", "nwall", "ndim"}


def load(name: str, **settings: str) -> str:
    """A file, in which the line that assigns each of these names is given a new value.

    >>> load("unpack", npacked='"3*"').splitlines()[2]
    'npacked="3*"'
    """
    lines = (FOLDER / f"{name}.lua").read_text("utf-8").splitlines()
    for setting, value in settings.items():
        at = next(n for n, line in enumerate(lines) if line.startswith(f"{setting}="))
        lines[at] = f"{setting}={value}"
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


def check_names(name: str, theirs: str, ours: str) -> None:
    """Refuse code that already has a global of ours, which one of the two would overwrite."""

    def defined(code: str) -> set[str]:
        found = _DEFINITION.findall(code)
        return {word for pair in found for word in "".join(pair).split(",") if word[0] == "n"}

    globals_ = defined("\n".join(re.findall(r"^\S.*", ours, re.MULTILINE)))
    if shared := sorted(defined(theirs) & globals_ - _USERS_OWN):
        raise RetrolightError(f"{name} defines {shared[0]}, and so does the runtime; rename yours")


def numbers(values: Iterable[object]) -> str:
    """Values between commas."""
    return ",".join(map(str, values))


def string(text: str) -> str:
    """A literal for text of printable characters and no quotes."""
    return '"' + text.replace("\\", "\\\\") + '"'
