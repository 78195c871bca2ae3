"""The one colour parser. It reads what `pygame.Color` reads, without importing pygame."""

import re
import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import NDArray
from PIL import ImageColor

from retrolight.errors import RetrolightError

if TYPE_CHECKING:
    import pygame

ColorLike: TypeAlias = "str | int | Sequence[float] | NDArray[Any] | pygame.Color"
"""`"red"`, `"#ff004d"`, `(255, 0, 77)`, or anything else that `pygame.Color` takes."""

_HEX = re.compile(r"(?:#|0x)?([0-9a-f]{6}(?:[0-9a-f]{2})?)")


def rgba(color: ColorLike, name: str = "color") -> tuple[int, int, int, int]:
    """A colour's red, green, blue and alpha, from 0 to 255. An error calls the argument `name`.

    Besides pygame's forms, it reads bare hex (`"ff004d"`) and CSS (`"#f04"`, `"rgb(255,0,77)"`).

    >>> rgba("green"), rgba("#ff004d80")
    ((0, 255, 0, 255), (255, 0, 77, 128))
    """
    try:
        channels = bytes(_channels(color))
        if len(channels) in (3, 4):
            red, green, blue, alpha = (channels + b"\xff")[:4]
            return red, green, blue, alpha
    except RetrolightError:
        raise
    except (LookupError, OverflowError, TypeError, ValueError):
        pass
    raise RetrolightError(
        f"{name} must be a colour such as 'red', '#ff004d' or (255, 0, 77), not {color!r}"
    )


def rgb(color: ColorLike, name: str = "color") -> tuple[int, int, int]:
    """A colour without its alpha.

    >>> rgb("Sky Blue")
    (135, 206, 235)
    """
    return rgba(color, name)[:3]


def _channels(color: Any) -> Sequence[int]:
    if type(color) is tuple and len(color) == 3:  # games make thousands of these in a frame
        red, green, blue = color
        return int(red + 0), int(green + 0), int(blue + 0)
    if isinstance(color, str):
        text = color.replace(" ", "").lower()
        if digits := _HEX.fullmatch(text):
            return bytes.fromhex(digits[1])
        return _named_colors().get(text) or ImageColor.getrgb(text)
    if isinstance(color, Integral):
        return int(color).to_bytes(4)  # 0xRRGGBBAA
    if isinstance(color, tuple) and len(color) == 1:
        return _channels(color[0])
    # Indexing refuses sets and iterators, and adding refuses strings, which int() would read.
    return [int(color[place] + 0) for place in range(min(len(color), 5))]


@cache
def _named_colors() -> dict[str, tuple[int, ...]]:
    """pygame's own table. Its module is plain data, so it can be run apart from its package."""
    module = sys.modules.get("pygame.colordict")
    if module is None:
        package = find_spec("pygame")
        spec = package and PathFinder.find_spec("colordict", package.submodule_search_locations)
        if not spec or not spec.loader:
            raise RetrolightError("colour names come from pygame; install pygame-ce, or write hex")
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
    return dict(module.THECOLORS)
