"""The table of bake settings: how each is read and checked, and its line in --help.

The command line, retrolight.toml and `load` all take a setting by the name that it has here.
"""

import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from retrolight import faces as face_codes
from retrolight import limits
from retrolight.bake.kinds import KINDS
from retrolight.bake.methods import METHODS
from retrolight.colour.parse import rgb
from retrolight.errors import RetrolightError
from retrolight.normals.heightmap import FILTERS

if TYPE_CHECKING:
    from retrolight.colour.palette import PaletteLike
    from retrolight.colour.parse import ColorLike

EXTRA_MAPS = tuple(name for name, kind in KINDS.items() if not kind.always)


class SurfaceOptions(TypedDict, total=False):
    """The settings that say how normals are computed. None is the same as leaving one out."""

    upscale: int | None
    """How many times the art was enlarged. By default it is measured."""
    method: str | None
    """How the shape is found: "auto", "learned", "inflate", "outline", "box" and so on."""
    strength: float | None
    """Multiplies every computed slope."""
    bevel: float | None
    """The width of the rounded edge, in pixels."""
    top: float | None
    """The height of the top, or of white in a height map, in pixels."""
    detail: float | None
    """The height of the art's own light and dark, in pixels."""
    blur: float | None
    """Smoothing of the height, in pixels."""
    filter: str | None
    """The slope filter of the brightness, height and ground methods."""
    mix: float | None
    """The outline's share in the brightness method, from 0 to 1."""
    wrap: bool | None
    """Whether brightness and height continue around the frame, as on a tile."""
    invert: Literal["none", "x", "y", "xy"] | None
    """Which of the computed slopes to reverse."""
    faces: int | None
    """The number of faces: 8, 12 or 16."""
    flat: float | None
    """A normal whose sideways part is shorter than this has no face."""
    relight: float | None
    """How much of the painted light gives way to a canvas's lights, from 0 to 1. By default all of
    it where the learned method finds the shape, and none elsewhere."""


class LoadOptions(SurfaceOptions, total=False):
    """Every setting of `load`, `load_sheet` and `load_map`: how to read the file, as well.

    >>> options: LoadOptions = {"frame": (16, 16), "method": "outline"}
    >>> check(options)
    {'frame': (16, 16), 'method': 'outline'}
    """

    frame: tuple[int, int] | int | str | None
    """The size of a sheet's frames: (16, 24), 16 for a square, or "16x24"."""
    margin: int | None
    """Pixels around the frames."""
    spacing: int | None
    """Pixels between the frames."""
    ragged: bool | None
    """Whether to ignore a strip that is left over at the right or the bottom."""
    sprites: str | int | None
    """Which sprites of a cart to take, and their size in tiles, such as "1-5,16:2x2"."""
    transparent: int | None
    """The palette index that is not drawn."""
    key: "ColorLike | None"
    """The colour that is not drawn, or "none" to keep magenta."""
    green: Literal["up", "down"] | None
    """Where green points in another tool's normal map. By default it is guessed."""
    blue: Literal["z", "height"] | None
    """What blue holds in another tool's normal map."""
    encoding: Literal["plain", "srgb"] | None
    """Whether another tool's normal map went through the sRGB curve. By default it is guessed."""
    palette: "PaletteLike | None"
    """A palette to snap the colours to."""
    glow: str | os.PathLike[str] | None
    """A picture of the art's size in which all that is not black glows. In a pattern such as
    "*_glow.png", * is the art's name."""
    maps: Collection[str] | None
    """The further maps that `bake` writes. Loading ignores it."""


class Kind(NamedTuple):
    """A kind of value: its check, which also takes it as text, and how to offer it to a user."""

    check: limits.Check[Any]
    metavar: str
    span: tuple[float, float] | None = None
    """The least and the most that a number may be, as integers if it must be whole."""
    choices: tuple[Any, ...] = ()


def _number(low: float, high: float, whole: bool = False) -> Kind:
    in_range = limits.whole(int(low), int(high)) if whole else limits.between(low, high)

    def check(name: str, value: Any) -> float:
        if isinstance(value, str):
            with suppress(ValueError):
                value = int(value) if value.strip("+- ").isdecimal() else float(value)
        # A setting of true is a slip, though Python counts it as 1.
        return in_range(name, str(value) if isinstance(value, bool) else value)

    return Kind(check, "N", (low, high) if whole else (float(low), float(high)))


def _one_of(choices: Collection[Any]) -> Kind:
    by_text = {str(choice).lower(): choice for choice in choices}
    known = limits.one_of(by_text)
    return Kind(
        lambda name, value: by_text[known(name, str(value).strip().lower())],
        "|".join(by_text),
        choices=tuple(choices),
    )


def _parsed(read: Callable[[Any], Any], expected: str, metavar: str) -> Kind:
    """The kind of value that `read` takes without raising an error."""

    def check(name: str, value: Any) -> Any:
        try:
            return read(value)
        except (OverflowError, TypeError, ValueError):
            raise limits.refusal(name, expected, value) from None

    return Kind(check, metavar)


def _size(value: Any) -> tuple[int, int]:
    sides = (
        re.split("[x\N{MULTIPLICATION SIGN},]", value.lower()) if isinstance(value, str) else value
    )
    sides = [sides] if isinstance(sides, Real) else list(sides)
    width, height = (
        _number(1, 1 << 25, whole=True).check("a side", side) for side in sides * (3 - len(sides))
    )
    return width, height


def _color(value: Any) -> str:
    if isinstance(value, str) and value.lower() == "none":
        return "none"
    if isinstance(value, Integral):  # most likely a palette index, which `transparent` takes
        raise ValueError
    return "#" + bytes(rgb(value)).hex()


def _maps(value: Any) -> tuple[str, ...]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    return tuple(dict.fromkeys(_one_of(EXTRA_MAPS).check("a map", name) for name in names))


def _text(value: Any) -> str:
    if not isinstance(value, str | Integral):
        raise ValueError
    return str(value)


def _path(value: Any) -> str:
    path = os.fsdecode(value)
    if not path or "\0" in path:
        raise ValueError
    return path


FLAG = _one_of((True, False))._replace(metavar="")
_PIXELS = _number(0, 8192, whole=True)

SETTINGS: dict[str, tuple[Kind, str]] = {
    "frame": (
        _parsed(_size, "a width and height such as 16x16", "WxH"),
        "Cut a sheet into frames.",
    ),
    "margin": (_PIXELS, "Pixels around the frames."),
    "spacing": (_PIXELS, "Pixels between the frames."),
    "ragged": (FLAG, "Ignore a strip left over at the right or the bottom."),
    "sprites": (
        _parsed(_text, "text", "LIST"),
        "Which sprites of a cart to light, and their size in tiles: 1-5,16:2x2. [default: all]",
    ),
    "transparent": (
        _number(0, 255, whole=True),
        "The palette index that is not drawn. [default: what the file says]",
    ),
    "key": (
        _parsed(_color, 'a colour such as "#ff00ff", or "none"', "COLOR"),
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
    "flat": (
        _number(0, 1),
        f"A normal that leans less than this is flat. [default: {face_codes.FLAT}]",
    ),
    "relight": (
        _number(0, 1),
        "How much of the painted light gives way to real lights, 0 to 1. [default: 1 where the "
        "method is learned, else 0]",
    ),
    "green": (_one_of(["up", "down"]), "Where green points in NAME_n.png; DirectX wants down."),
    "blue": (_one_of(["z", "height"]), "What blue holds in your own NAME_n.png. [default: z]"),
    "encoding": (
        _one_of(["plain", "srgb"]),
        "Whether your own NAME_n.png went through the sRGB curve. [default: judged from it]",
    ),
    "palette": (Kind(lambda _, value: value, "NAME|FILE"), "Snap the colours to this palette."),
    "glow": (
        _parsed(_path, 'a file, a pattern such as "*_glow.png", or "none"', "FILE"),
        "Pixels glow where this picture is not black. In *_glow.png, * is the art's name.",
    ),
    "maps": (
        _parsed(_maps, f"any of {', '.join(EXTRA_MAPS)}", "LIST"),
        f"Also write these maps: {','.join(EXTRA_MAPS)}.",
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
            remedy = limits.suggestion(name, SETTINGS)
            raise RetrolightError(f"{where}there is no setting {name!r}; {remedy}")
        if value is not None:
            checked[name] = SETTINGS[name][0].check(where + name, value)
    return checked
