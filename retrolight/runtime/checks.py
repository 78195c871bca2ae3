"""Check the game's values as they arrive, so that an error names the argument that caused it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from inspect import get_annotations
from math import floor
from numbers import Real
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import pygame

from retrolight.colour import parse
from retrolight.errors import RetrolightError
from retrolight.limits import Check, between, unknown_attribute, whole

T = TypeVar("T")
Point: TypeAlias = "Sequence[float] | pygame.Vector2"
Rgb: TypeAlias = tuple[int, int, int]

FAR = 1 << 28
"""No position or radius is larger, so that sums of them fit SDL's 32-bit rectangles."""


class Checked(Generic[T]):
    """An attribute that is checked when it is set, and after which any `_changed` method runs.

    It has no `__get__`, so reading it is as quick as reading a plain attribute.
    """

    def __init__(self, check: Check[T]) -> None:
        self._check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self._watched = name, hasattr(owner, "_changed")

    def __set__(self, owner: Any, value: Any) -> None:
        owner.__dict__[self._name] = self._check(self._name, value)
        if self._watched:
            owner._changed()

    if TYPE_CHECKING:

        def __get__(self, owner: object, kind: type | None = None) -> T: ...


class FixedAttributes:
    """Setting a public attribute that the class does not declare is an error, not a silent no-op.

    A game's own subclass may have whatever attributes it likes.
    """

    _attributes: frozenset[str] | None = None

    def __init_subclass__(cls) -> None:
        own = cls.__module__.startswith("retrolight.")
        annotated = (name for base in cls.__mro__ for name in get_annotations(base))
        cls._attributes = frozenset([*dir(cls), *annotated]) if own else None

    if not TYPE_CHECKING:  # with a __setattr__, type checkers would allow any name

        def __setattr__(self, name: str, value: Any) -> None:
            known = self._attributes
            if known is not None and name not in known and name[0] != "_":
                raise unknown_attribute(type(self), name, known)
            object.__setattr__(self, name, value)


def listed(name: str, value: Any) -> list[Any]:
    """A list, itself if it is one. A map or a Rect is one wall, and not a list of them."""
    if isinstance(value, list):
        return value
    if isinstance(value, Mapping | pygame.Rect) or not isinstance(value, Iterable):
        raise RetrolightError(f"{name} must be a list, not {value!r}; put it in [ ]")
    return list(value)


def pixel(name: str, value: Any) -> tuple[int, int]:
    """The pixel that a point lies in. Always rounding down keeps -0.5 and 0.5 a pixel apart.

    >>> pixel("pos", (-0.5, 0.5))
    (-1, 0)
    """
    try:
        x, y = value
        if -FAR <= x <= FAR and -FAR <= y <= FAR:
            return floor(x), floor(y)
    except (TypeError, ValueError):
        pass
    raise RetrolightError(f"{name} must be an (x, y) within {FAR:,} of zero, not {value!r}")


def corner(name: str, value: Any) -> tuple[int, int]:
    """The pixel of a point, or of a rectangle's top-left corner in any form that pygame takes."""
    with suppress(RetrolightError):
        return rect(name, value).topleft
    return pixel(name, value)


def fill_color(name: str, value: Any) -> Rgb:
    """A colour as `Surface.fill` takes it, where a number is a pixel: 0xRRGGBB."""
    return parse.rgb((value & 0xFFFFFF) << 8 if isinstance(value, int) else value, name)


def light_color(name: str, value: Any) -> Rgb:
    """A light's colour. pygame would take (1, 0.5, 0.2) too, as black."""
    color = parse.rgb(value, name)
    if max(color) <= 1 and isinstance(value, tuple | list) and any(part % 1 for part in value):
        raise RetrolightError(f"{name} runs from 0 to 255, not from 0 to 1: {value!r}")
    return color


def ambient(name: str, value: Any) -> Rgb:
    """A light's colour, or a grey from 0 to 1."""
    if isinstance(value, Real):
        grey = round(255 * between(0, 1)(name, value))
        return grey, grey, grey
    return light_color(name, value)


def vector(name: str, value: Any) -> pygame.Vector2:
    """A point, as a Vector2 of its own."""
    pixel(name, value)
    return pygame.Vector2(value[0], value[1])


def rect(name: str, value: Any) -> pygame.Rect:
    """Anything that `pygame.Rect` takes, with its corner rounded down like any other point."""
    try:
        box = pygame.Rect(value)
    except (TypeError, ValueError) as error:
        raise RetrolightError(f"{name} must be a Rect, not {value!r}") from error
    if hasattr(value, "__len__") and len(value) == 4:
        box.topleft = pixel(name, (value[0], value[1]))
        pixel(name, (value[2], value[3]))
    return box


def size(name: str, value: Any) -> tuple[int, int]:
    """A width and a height."""
    if not hasattr(value, "__len__") or len(value) != 2:
        raise RetrolightError(f"{name} must be a pair, (width, height), not {value!r}")
    width, height = pixel(name, value)
    side = whole(1, 8192)
    return side(f"{name}'s width", width), side(f"{name}'s height", height)
