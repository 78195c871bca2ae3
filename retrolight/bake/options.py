"""The settings of one bake, after `settings.check` has read them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from retrolight import faces as face_codes
from retrolight.formats.art.base import Layout

if TYPE_CHECKING:
    from retrolight.colour.palette import PaletteLike


@dataclass(frozen=True)
class Options(Layout):
    """How to cut a file into frames and give each a surface. `None` means: suit the art."""

    upscale: int | None = None
    method: str = "auto"
    strength: float = 1
    bevel: float | None = None
    top: float | None = None
    detail: float | None = None
    blur: float | None = None
    filter: str = "sobel3"
    mix: float = 0
    wrap: bool = False
    invert: str = "none"
    faces: int | None = None
    flat: float = face_codes.FLAT
    relight: float | None = None
    green: str | None = None
    blue: str = "z"
    encoding: str | None = None
    palette: "PaletteLike | None" = None
    glow: str | None = None
    maps: tuple[str, ...] = ()

    def recipe(self, *ignored: str, spelled_out: Collection[str] = ()) -> dict[str, Any]:
        """The settings that shape the maps and differ from their defaults, as JSON would hold them.

        >>> Options(frame=(8, 8), palette="pico8").recipe()
        {'frame': [8, 8]}
        """
        return {
            field.name: list(value) if isinstance(value, tuple) else value
            for field in fields(self)
            if field.name not in ("palette", "glow", "maps", *ignored)
            and ((value := getattr(self, field.name)) != field.default or field.name in spelled_out)
        }

    def flags(self) -> str:
        """The `recipe` as it is typed on the command line.

        >>> Options(frame=(8, 8), wrap=True, key="#ff00ff").flags()
        '--frame 8x8 --key "#ff00ff" --wrap'
        """
        words = []
        for name, value in self.recipe().items():
            text = "x".join(map(str, value)) if isinstance(value, list) else str(value)
            quoted = text if re.fullmatch(r"[\w.-]+", text) else f'"{text}"'
            words += [f"--{name}", quoted][: 1 if value is True else 2]
        return " ".join(words)
