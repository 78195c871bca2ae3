"""What the user chooses about the code that a cart gets, apart from how its art is baked."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from retrolight.errors import RetrolightError

ADDONS = ("lights", "shadows", "votes", "map", "falloff")
"""In the order in which they build on each other."""


@dataclass(frozen=True)
class Choices:
    """None means that the user has not said, and the export decides."""

    addons: Sequence[str] | None = None
    general: bool | None = None
    """Whether to take the PICO-8 runtime that leaves upper memory alone."""
    faces_on_sheet: bool | None = None
    """Whether faces go below their sprites, where they can be repainted, and not in the code."""

    @classmethod
    def combine(cls, *layers: Mapping[str, Any]) -> "Choices":
        """Checked choices from several places, of which a later one overrules an earlier.

        >>> Choices.combine({"addons": ["map"], "general": True}, {"general": False}).stored()
        {'addons': ['lights', 'map'], 'general': False}
        """
        values = {k: value for layer in layers for k, value in layer.items() if value is not None}
        addons = values.get("addons")
        return cls(
            None if addons is None else _with_needs(addons),
            *(_flag(values.get(name)) for name in ("general", "faces_on_sheet")),
        )

    def stored(self) -> dict[str, Any]:
        """The choices that were made, as JSON values."""
        return {name: value for name, value in asdict(self).items() if value is not None}


def _with_needs(asked: object) -> list[str]:
    names = [str(name) for name in asked] if isinstance(asked, list | tuple) else [str(asked)]
    names = [name for name in names if name != "none"]
    if unknown := [name for name in names if name not in ADDONS]:
        raise RetrolightError(f"there is no add-on {unknown[0]!r}; choose from {', '.join(ADDONS)}")
    return [name for name in ADDONS if name in names or (names and name == "lights")]


def _flag(value: object) -> bool | None:
    return None if value is None else bool(value)
