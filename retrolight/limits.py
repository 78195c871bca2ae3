"""The checks for arguments and settings, used by every layer.

A check is called as `check(name, value)`. It returns the value in its proper type, or raises a
`RetrolightError` that names the argument.
"""

import difflib
from collections.abc import Callable, Collection, Mapping
from inspect import get_annotations
from numbers import Real
from typing import Any, TypeAlias, TypeVar

from retrolight.errors import RetrolightError

T = TypeVar("T")
Check: TypeAlias = Callable[[str, Any], T]

_NUMBERS: Any = (float, int, Real)  # the first two only because testing for Real is slow


def refusal(name: str, expected: str, value: object) -> RetrolightError:
    """The error for a bad value: one line, however large the value is."""
    shown = " ".join(repr(value).split())
    shown = shown if len(shown) <= 80 else shown[:77] + "..."
    return RetrolightError(f"{name} must be {expected}, not {shown}")


def suggestion(name: str, known: Collection[str]) -> str:
    """What to tell someone who gave a name that is not known.

    >>> suggestion("strenght", ["strength", "blur"])
    'did you mean strength?'
    """
    close = difflib.get_close_matches(name.lower(), known, 1)
    close += [each for each in known if len(each) > 2 and name.startswith(each)]
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"


def unknown_attribute(kind: type, name: str, known: Collection[str]) -> AttributeError:
    """The error for setting an attribute that a class does not have."""
    public = sorted(n for n in known if n[0] != "_" and not callable(getattr(kind, n, None)))
    return AttributeError(f"{kind.__name__} has no attribute {name!r}; {suggestion(name, public)}")


def suggests_names(kind: type[T]) -> type[T]:
    """Make a frozen dataclass tell a misspelt attribute from one that merely cannot be set."""
    frozen: Callable[[Any, str, Any], None] = kind.__setattr__
    known = {*dir(kind), *get_annotations(kind)}

    def refuse(self: T, name: str, value: object) -> None:
        if type(self) is kind and name not in known:
            raise unknown_attribute(kind, name, known)
        frozen(self, name, value)

    kind.__setattr__ = refuse  # type: ignore[method-assign, assignment]
    return kind


def between(low: float, high: float) -> Check[float]:
    """A number in a range, which NaN never is.

    >>> between(0, 1)("mix", 2)
    Traceback (most recent call last):
    retrolight.errors.RetrolightError: mix must be a number from 0 to 1, not 2
    """

    def check(name: str, value: Any) -> float:
        if isinstance(value, _NUMBERS) and low <= value <= high:
            return float(value)
        raise refusal(name, f"a number from {low:g} to {high:g}", value)

    return check


def whole(low: int, high: int) -> Check[int]:
    """A whole number in a range."""

    def check(name: str, value: Any) -> int:
        if isinstance(value, _NUMBERS) and low <= value <= high and not value % 1:
            return int(value)
        raise refusal(name, f"a whole number from {low:g} to {high:g}", value)

    return check


def one_of(choices: Collection[T]) -> Check[T]:
    """One of a few values.

    >>> one_of((8, 12, 16))("faces", 12.0)
    12
    """

    def check(name: str, value: Any) -> T:
        if not getattr(value, "ndim", 0):  # an array has no one answer to ==
            for choice in choices:
                if choice == value:
                    return choice
        raise refusal(name, f"one of {', '.join(map(str, choices))}", value)

    return check


flag: Check[bool] = one_of((True, False))


def instance(kind: type[T], expected: str = "") -> Check[T]:
    """An object of one class."""

    def check(name: str, value: Any) -> T:
        if isinstance(value, kind):
            return value
        raise refusal(name, expected or f"a {kind.__name__}", value)

    return check


def optional(check: Check[T]) -> Check[T | None]:
    """`None`, or what `check` allows."""
    return lambda name, value: None if value is None else check(name, value)


def several(check: Check[T], count: int | None = None) -> Check[tuple[T, ...]]:
    """A sequence, of `count` items if that is given, each of which `check` allows.

    >>> several(whole(0, 9), 2)("cell", [3.0, 4])
    (3, 4)
    """

    def check_all(name: str, value: Any) -> tuple[T, ...]:
        try:
            items = None if isinstance(value, str | bytes | Mapping) else list(value)
        except TypeError:
            items = None
        if items is None or count not in (None, len(items)):
            raise refusal(name, f"a list of {count} values" if count else "a list", value)
        return tuple(check(name, item) for item in items)

    return check_all


def check_fields(record: object, checks: Mapping[str, Check[Any]]) -> None:
    """Check the fields of a frozen dataclass, and store each in its proper type."""
    for name, check in checks.items():
        object.__setattr__(record, name, check(name, getattr(record, name)))
