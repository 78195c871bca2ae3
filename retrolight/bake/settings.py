"""The table of bake settings: how each is read and checked, and its line in --help.

The command line, retrolight.toml and `load` all take a setting by the name that it has here.
"""

import difflib
import re
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from retrolight import faces as face_codes
from retrolight.bake.methods import METHODS
from retrolight.colour.parse import rgb
from retrolight.errors import RetrolightError
from retrolight.normals.heightmap import FILTERS

EXTRA_MAPS = ("height", "ao", "specular", "color")


class Kind(NamedTuple):
    """A kind of value. `read` takes it as Python or as text, and raises ValueError if it is bad."""

    read: Callable[[Any], Any]
    expected: str
    metavar: str


def _number(low: float, high: float, whole: bool = False) -> Kind:
    def read(value: Any) -> float:
        number = float(value)
        if isinstance(value, bool) or not low <= number <= high or (whole and number % 1):
            raise ValueError
        return int(number) if whole else number

    what = "a whole number" if whole else "a number"
    return Kind(read, f"{what} from {low:g} to {high:g}", "N")


def _one_of(choices: Collection[Any]) -> Kind:
    by_text = {str(choice): choice for choice in choices}
    expected = f"one of {', '.join(by_text)}"
    return Kind(lambda value: by_text[str(value).strip().lower()], expected, "|".join(by_text))


def _size(value: Any) -> tuple[int, int]:
    sides = (
        re.split("[x\N{MULTIPLICATION SIGN},]", value.lower()) if isinstance(value, str) else value
    )
    sides = [sides] if isinstance(sides, Real) else list(sides)
    width, height = map(_number(1, 1 << 25, whole=True).read, sides * (3 - len(sides)))
    return width, height


def _color(value: Any) -> str:
    if isinstance(value, str) and value.lower() == "none":
        return "none"
    if isinstance(value, Integral):  # most likely a palette index, which `transparent` takes
        raise ValueError
    return "#" + bytes(rgb(value)).hex()


def _maps(value: Any) -> tuple[str, ...]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    return tuple(dict.fromkeys(map(_one_of(EXTRA_MAPS).read, names)))


def _text(value: Any) -> str:
    if not isinstance(value, str | Integral):
        raise ValueError
    return str(value)


FLAG = Kind(lambda value: {"true": True, "false": False}[str(value).lower()], "true or false", "")
_PIXELS = _number(0, 8192, whole=True)

SETTINGS: dict[str, tuple[Kind, str]] = {
    "frame": (Kind(_size, "a width and height such as 16x16", "WxH"), "Cut a sheet into frames."),
    "margin": (_PIXELS, "Pixels around the frames."),
    "spacing": (_PIXELS, "Pixels between the frames."),
    "ragged": (FLAG, "Ignore a strip left over at the right or the bottom."),
    "sprites": (
        Kind(_text, "text", "LIST"),
        "Which sprites of a cart to light, and their size in tiles: 1-5,16:2x2. [default: all]",
    ),
    "transparent": (
        _number(0, 255, whole=True),
        "The palette index that is not drawn. [default: what the file says]",
    ),
    "key": (
        Kind(_color, 'a colour such as "#ff00ff", or "none"', "COLOR"),
        'The colour that is not drawn; "none" keeps magenta.',
    ),
    "upscale": (_number(1, 64, whole=True), "How much the art was enlarged. [default: measured]"),
    "method": (
        _one_of(["auto", *METHODS])._replace(metavar="NAME"),
        f"{', '.join(METHODS)}. [default: auto, one that suits each frame]",
    ),
    "strength": (_number(0, 16), "Multiply every slope. [default: 1]"),
    "bevel": (_number(0.1, 4096), "Width of the rounded edge, in pixels."),
    "top": (_number(0, 4096), "Height of the top, or of white in a height map, in pixels."),
    "detail": (_number(-64, 64), "Height of the art's own light and dark, in pixels."),
    "blur": (_number(0, 16), "Smoothing, in pixels."),
    "filter": (
        _one_of(FILTERS)._replace(metavar="NAME"),
        f"Slope filter for brightness and height: {', '.join(FILTERS)}. [default: sobel3]",
    ),
    "mix": (_number(0, 1), "The outline's share in the brightness method, 0 to 1. [default: 0]"),
    "wrap": (FLAG, "Brightness and height continue around the frame, as on a tile."),
    "invert": (_one_of(["none", "x", "y", "xy"]), "Reverse the computed slopes."),
    "faces": (_one_of(face_codes.COUNTS), "Number of faces. [default: 8]"),
    "flat": (_number(0, 1), f"A normal that leans less has no face. [default: {face_codes.FLAT}]"),
    "green": (_one_of(["up", "down"]), "Where green points in NAME_n.png; DirectX wants down."),
    "blue": (_one_of(["z", "height"]), "What blue holds in your own NAME_n.png. [default: z]"),
    "palette": (Kind(lambda value: value, "", "NAME|FILE"), "Snap the colours to this palette."),
    "maps": (
        Kind(_maps, f"any of {', '.join(EXTRA_MAPS)}", "LIST"),
        f"Write these too: {','.join(EXTRA_MAPS)}.",
    ),
}


def check(values: Mapping[str, Any], where: str = "") -> dict[str, Any]:
    """The values that are not None, each in its proper type.

    >>> check({"frame": "16x8", "blur": None})
    {'frame': (16, 8)}
    """
    checked = {}
    for name, value in values.items():
        if name not in SETTINGS:
            close = difflib.get_close_matches(name.lower(), SETTINGS, 1)
            remedy = f"did you mean {close[0]}?" if close else f"choose from {', '.join(SETTINGS)}"
            raise RetrolightError(f"{where}there is no setting {name!r}; {remedy}")
        kind = SETTINGS[name][0]
        try:
            if value is not None:
                checked[name] = kind.read(value)
        except (KeyError, OverflowError, TypeError, ValueError):
            raise RetrolightError(f"{where}{name} must be {kind.expected}, not {value!r}") from None
    return checked
