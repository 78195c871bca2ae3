"""What was tried in the editor and not saved. It is kept aside, and is there on the next visit."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pygame

from retrolight.bake.settings import check
from retrolight.colour.palette import Palette
from retrolight.editing.lighting import GameLighting, PlacedLight
from retrolight.files.atomic import read_bytes, write_bytes
from retrolight.files.record import FOLDER
from retrolight.runtime.light import Light

_VERSION = 1
_MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class Draft:
    """Nothing but the editor reads a draft, so it changes no game."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    """Bake settings."""
    ramps: Palette | None = None
    """The palette of `lighting`, if its ramps have been edited."""
    lighting: GameLighting = field(default_factory=GameLighting)


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Bake settings in their proper types. None stays, to override a saved one with "suit the art".

    >>> checked({"frame": "16", "bevel": None})
    {'frame': (16, 16), 'bevel': None}
    """
    return dict(settings) | check(settings)


def read_draft(art: Path) -> Draft | None:
    """The draft for a file of art, unless there is none or it is damaged."""
    index, ramps = _places(art)
    try:
        data = json.loads(read_bytes(index, _MAX_BYTES))
        lights = tuple(PlacedLight(**light) for light in data["lighting"]["lights"])
        lighting = GameLighting(**data["lighting"] | {"lights": lights})
        lighting.canvas((1, 1), None)  # this and the next check every value
        placed = [light.light(pygame.Rect(0, 0, 1, 1), Light()) for light in lights]
        if data["version"] != _VERSION or not placed or not isinstance(lighting.palette or "", str):
            return None
        return Draft(
            checked(data["settings"]), Palette.load(ramps) if data["ramps"] else None, lighting
        )
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return None


def write_draft(art: Path, draft: Draft) -> None:
    """Keep a draft in the .retrolight folder beside the art."""
    index, ramps = _places(art)
    write_bytes(index.with_name(".gitignore"), b"*\n")  # a draft is one person's
    if draft.ramps:
        write_bytes(ramps, draft.ramps.ramp_file())
    data = {
        "version": _VERSION,
        "settings": draft.settings,
        "ramps": draft.ramps is not None,
        "lighting": asdict(draft.lighting),
    }
    write_bytes(index, json.dumps(data, indent=1).encode())


def _places(art: Path) -> tuple[Path, Path]:
    folder = art.parent / FOLDER / "editor"
    return folder / f"{art.name}.json", folder / f"{art.name}.ramps"
