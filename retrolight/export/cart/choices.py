"""What the user chooses about the code that a cart gets, apart from how its art is baked."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from retrolight.errors import RetrolightError

ADDONS = ("torch", "lights", "shadows", "votes", "map", "falloff")
"""In the order in which they build on each other."""
TIERS = ("auto", "full", "small", "none")
"""How sprites are lit: the best way that fits, from any direction, from two sides, or not."""


@dataclass(frozen=True)
class Addons:
    """The add-ons of a cart, with those that they need."""

    names: tuple[str, ...]
    reads_cells: bool = False
    """Whether the game uses the light on each cell of the map for more than `nmap`."""

    @classmethod
    def needed(cls, asked: Collection[str], mentioned: Collection[str]) -> "Addons":
        """What was asked for, completed. `mentioned` holds the globals in the game's code.

        >>> Addons.needed(["map"], []).names, Addons.needed(["torch", "shadows"], []).names
        (('lights', 'map'), ('torch', 'shadows'))
        """
        reads_cells = "nlight" in mentioned or ("nshine" in mentioned and "map" not in asked)
        one_light = "torch" in asked and {"torch", "shadows"}.issuperset(asked)
        listed = bool(asked) and (not one_light or reads_cells or "nlights" in mentioned)
        names = (name for name in ADDONS if name in asked or (listed and name == "lights"))
        return cls(tuple(names), reads_cells)

    @property
    def by_cell(self) -> list[str]:
        """The add-ons that work out light for each cell of the map. A torch does without."""
        names = [name for name in self.names if name != "torch"]
        if "torch" not in self.names or self.reads_cells or {"votes", "falloff"} & {*names}:
            return names if "lights" in names else []
        return ["lights", "map"] if "map" in names else []

    @property
    def functions(self) -> set[str]:
        """The names that these give to a game."""
        given = {"torch": "ntorch", "lights": "nlights", "map": "nmap"}
        cells = ["nshine", "nlight"] if self.by_cell else []
        return {*(given[name] for name in self.names if name in given), *cells}

    def check(self, tier: str) -> None:
        """Refuse a tier that these add-ons cannot work with."""
        if self.by_cell and tier in ("small", "none"):
            raise RetrolightError(f"--with {self.by_cell[-1]} needs --tier full, not --tier {tier}")
        if tier == "none" and not self.names:
            raise RetrolightError("--tier none leaves nothing to export; add --with torch")

    def fewer(self) -> Iterator["Addons"]:
        """These add-ons, then the same without the last, and so on down to none."""
        return (replace(self, names=self.names[:n]) for n in range(len(self.names), -1, -1))

    def next_step(self, functions: Collection[str], small: bool = False) -> str:
        """The line of the report that says how to use a runtime with these functions."""
        listed = "lights" in self.names
        steps = ["add lights to nlights"] * listed + ["set light_x"] * (listed and small)
        steps += ["set light_x,light_y"] * (not listed)
        steps += ["call nshine() each frame"] * bool(self.by_cell)
        lit = [name for name in ("spr", "sspr", "map") if f"n{name}" in functions]
        steps += [f"draw with n{name}() in place of {name}()" for name in lit[:1]]
        steps += [f"n{name}() for {name}()" for name in lit[1:]]
        steps += [f"call ntorch({'' if listed else 48}) after drawing"] * ("ntorch" in functions)
        return f"next: {', '.join(steps[:-1])}, and {steps[-1]}"


@dataclass(frozen=True)
class Choices:
    """None means that the user has not said, and the export decides."""

    addons: Sequence[str] | None = None
    general: bool | None = None
    """Whether to take the PICO-8 runtime that leaves upper memory alone."""
    faces_on_sheet: bool | None = None
    """Whether faces go below their sprites, where they can be repainted, and not in the code."""
    tier: str | None = None
    """One of `TIERS`."""

    @classmethod
    def combine(cls, *layers: Mapping[str, Any]) -> "Choices":
        """Checked choices from several places, of which a later one overrules an earlier.

        >>> Choices.combine({"addons": ["map"], "general": True}, {"general": False}).stored()
        {'addons': ['map'], 'general': False}
        """
        values = {k: value for layer in layers for k, value in layer.items() if value is not None}
        addons, tier = values.get("addons"), values.get("tier")
        if tier not in (None, *TIERS):
            raise RetrolightError(f"there is no tier {tier!r}; choose from {', '.join(TIERS)}")
        return cls(
            addons=None if addons is None else _checked(addons),
            general=_flag(values.get("general")),
            faces_on_sheet=_flag(values.get("faces_on_sheet")),
            tier=tier,
        )

    def stored(self) -> dict[str, Any]:
        """The choices that were made, as JSON values."""
        return {name: value for name, value in asdict(self).items() if value is not None}


def _checked(asked: object) -> list[str]:
    names = [str(name) for name in asked] if isinstance(asked, list | tuple) else [str(asked)]
    names = [name for name in names if name != "none"]
    if unknown := [name for name in names if name not in ADDONS]:
        raise RetrolightError(f"there is no add-on {unknown[0]!r}; choose from {', '.join(ADDONS)}")
    return [name for name in ADDONS if name in names]


def _flag(value: object) -> bool | None:
    return None if value is None else bool(value)
