"""What the keys change, and the key that changes each."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

PALETTES = ("pico8-32", "db32", "pico8", "sweetie16", "pyxel", "db16", "gameboy")


class Switch(NamedTuple):
    """A key that steps one setting through its choices."""

    key: str
    setting: str
    choices: tuple[Any, ...]


HEIGHT = Switch("h", "height", (8, 14, 20, 26, 36, 50, 80))
SWITCHES = (
    Switch("tab", "scene", ("room", "night", "dungeon", "methods")),
    Switch("m", "mode", ("classic", "palette", "rgb")),
    Switch("v", "view", ("lit", "faces", "normals")),
    Switch("p", "palette", PALETTES),
    Switch("b", "bands", (3, 4, 6, 8, 12, None)),
    Switch("t", "dither", (None, "bayer2", "bayer4", "bayer8", "noise")),
    HEIGHT,
)


@dataclass(frozen=True)
class Settings:
    """One position of every switch."""

    scene: str = "room"
    mode: str = "palette"
    view: str = "lit"
    palette: str = PALETTES[0]
    bands: int | None = 12
    dither: str | None = "bayer4"
    height: int = 26

    def matters(self, setting: str) -> bool:
        """Whether a setting shows at present. Classic lighting has no bands, for one.

        >>> Settings(mode="classic").matters("bands")
        False
        """
        if self.view != "lit":
            return setting in ("scene", "view")
        return self.mode != "classic" or setting not in ("bands", "dither", "height")

    def stepped(self, switch: Switch, steps: int = 1, wrap: bool = True) -> "Settings":
        """With one switch moved along.

        >>> Settings(mode="rgb").stepped(SWITCHES[1]).mode
        'classic'
        """
        choices = switch.choices
        place = choices.index(getattr(self, switch.setting)) + steps
        place = place % len(choices) if wrap else min(max(place, 0), len(choices) - 1)
        return replace(self, **{switch.setting: choices[place]})
