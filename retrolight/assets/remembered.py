"""The settings that a file of art has before the user gives any: saved ones and remembered ones."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from retrolight.assets import sidecars
from retrolight.bake.options import Options
from retrolight.bake.settings import check
from retrolight.files.ownership import Existing
from retrolight.formats import settings
from retrolight.formats.maps.map_file import MapFile


def saved_settings(picture: Path, atlas: Path | None = None) -> dict[str, Any]:
    """A file's checked settings from retrolight.toml. They may be under its atlas's name too."""
    saved: dict[str, Any] = {}
    if path := settings.find(picture):
        names = [atlas, picture] if atlas and settings.find(atlas) == path else [picture]
        saved = check(settings.read(path, *names), f"{path}, for {picture.name}: ")
        palette = saved.get("palette")
        if isinstance(palette, str) and (
            Path(palette).suffix or sidecars.exists(path.parent / palette)
        ):
            saved["palette"] = path.parent / palette.replace("\\", "/")
        saved |= _glow_from(path.parent, saved)
    return saved


def known_settings(art: Existing) -> dict[str, Any]:
    """What a command noted about art that it made itself, such as how much it enlarged it."""
    noted = art.record.details.get("read_as") if art.record else None
    return check(noted, f"{art.path}: ") if isinstance(noted, dict) and not art.edited else {}


def recall(maps: Iterable[MapFile], picture: Path, saved: Mapping[str, Any]) -> dict[str, Any]:
    """The settings given to the last bake, but for those changed in retrolight.toml since."""
    for found in maps:
        made = found.provenance
        if found.from_bake:
            # 0.1 did not note which settings were given, only those that were in effect.
            given = check(made["given" if "given" in made else "recipe"], f"{found.path}: ")
            then, now = made.get("saved", {}), as_json(saved, picture)
            kept = {name: value for name, value in given.items() if then.get(name) == now.get(name)}
            return kept | _glow_from(picture.parent, kept)
    return {}


def as_json(values: Mapping[str, Any], picture: Path) -> dict[str, Any]:
    """Checked settings in the form in which a map's provenance keeps them."""
    kept = Options(**values).recipe(spelled_out=values)
    if glow := values.get("glow"):
        with suppress(ValueError):  # it is on another Windows drive
            glow = glow if "*" in glow else os.path.relpath(glow, picture.parent)
        kept["glow"] = Path(glow).as_posix()
    return kept


def glow_map(picture: Path | None, setting: str | None) -> Path | None:
    """The file that the glow setting names. In a pattern, * is the art's name, and a file that does
    not exist is no fault."""
    if setting is None or setting.lower() == "none":
        return None
    if "*" not in setting or picture is None:
        return Path(setting)
    path = picture.parent / setting.replace("*", sidecars.bare(picture))
    return path if sidecars.exists(path) else None


def _glow_from(folder: Path, values: Mapping[str, Any]) -> dict[str, str]:
    """The glow setting, if it is a path that starts from this folder."""
    glow = values.get("glow", "none").replace("\\", "/")
    return {} if "*" in glow or glow.lower() == "none" else {"glow": str(folder / glow)}
