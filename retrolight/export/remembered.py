"""An export remembers the settings that it was given, until the user gives others."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retrolight.assets import sidecars
from retrolight.assets.remembered import saved_settings
from retrolight.bake.settings import check
from retrolight.files.atomic import real, relative_name
from retrolight.files.ownership import Owner, details_of

_FILES = ("palette", "glow")  # the settings that may name a file


@dataclass(frozen=True)
class Remembered:
    """The bake settings that were given for an output, now or earlier."""

    settings: dict[str, Any]
    saved: dict[str, str]
    """What retrolight.toml said about the source. A later change there overrules `settings`."""

    @classmethod
    def read(cls, source: Path, output: Path, details: Mapping[str, Any]) -> "Remembered":
        """From the `details` in the output's record."""
        saved = {
            name: Path(value).name
            if name in _FILES and isinstance(value, str | Path)
            else str(value)
            for name, value in saved_settings(*sidecars.pair(source)).items()
        }
        then, given = (details.get(key) for key in ("saved", "export"))
        if not (isinstance(then, dict) and isinstance(given, dict)):
            return cls({}, saved)
        settings = check(given, f"the record of {output}: ")
        for name in _FILES:
            if str(settings.get(name)).startswith("./"):
                settings[name] = os.path.normpath(real(output).parent / settings[name])
        changed = {name for name in saved if then.get(name) != saved[name]}
        return cls(_without(settings, changed), saved)

    def updated(self, given: Mapping[str, Any]) -> "Remembered":
        """With newly given settings in place of the old."""
        given = check(given)
        # These are two ways to cut a cart into sprites, so either replaces the other.
        cuts = {"frame", "sprites"}
        kept = self.settings if cuts.isdisjoint(given) else _without(self.settings, cuts)
        return Remembered(kept | given, self.saved)

    def details(self, output: Path) -> dict[str, Any]:
        """For the output's record. A palette is remembered if it has a name or a file."""
        settings = _without(self.settings, _FILES)
        for name in _FILES:
            if isinstance(value := self.settings.get(name), str | os.PathLike):
                way = relative_name(Path(value), real(output).parent)
                settings[name] = f"./{way}" if sidecars.exists(Path(value)) else str(value)
        lists = {name: list(value) for name, value in settings.items() if isinstance(value, tuple)}
        return {"export": settings | lists, "saved": self.saved} if settings else {}


def with_lighting(
    source: Path,
    output: Path,
    owner: Owner,
    settings: Mapping[str, Any],
    values: Mapping[str, Any],
    reset: bool,
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """For an engine export: its bake settings and its lighting, each over those it had last time,
    and the `details` that remember both."""
    details = {} if reset else details_of(output, owner)
    remembered = Remembered.read(source, output, details).updated(settings)
    earlier = details.get("lighting")
    lighting = {**(earlier if isinstance(earlier, dict) else {}), **values}
    plain = {name: each for name, each in lighting.items() if isinstance(each, str | int | float)}
    return remembered.settings, lighting, remembered.details(output) | {"lighting": plain}


def _without(settings: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in names}
