"""Wait for art, its maps or its settings to be saved."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from threading import Event

import watchfiles

from retrolight.files.record import FOLDER
from retrolight.formats import settings

_TICK = 0.2  # seconds between checks that the folders are still the ones being watched


def changes(paths: Sequence[Path], stop: Event | None = None) -> Iterator[None]:
    """Yield once as soon as the watch is set, for anything saved before, and then on each save.

    Editors save by renaming, so it is folders that are watched: each that is named, with its
    subfolders, and that of each file and of its retrolight.toml. A watch ends with its folder, so
    when one is removed or replaced, as by a change of git branch, it is set again.
    """
    stop = stop or Event()
    while not stop.is_set():
        try:
            yield from _until_replaced(paths, stop)
        except FileNotFoundError:  # a folder went while the watch was being set
            stop.wait(_TICK)


def _until_replaced(paths: Sequence[Path], stop: Event) -> Iterator[None]:
    whole = set(filter(os.path.isdir, paths))
    folders = whole | {path.parent for path in paths if path not in whole}
    folders |= {found.parent for path in paths if (found := settings.find(path / "any"))}
    present = _identities(folders)
    if not present:
        raise FileNotFoundError
    missing = [path for path in paths if not os.path.lexists(path)]  # any may come back as a folder
    events = watchfiles.watch(
        *present,
        watch_filter=lambda _, name: name in present or _is_shown(Path(name)),
        recursive=bool(whole),
        stop_event=stop,
        rust_timeout=round(_TICK * 1000),
        yield_on_timeout=True,
        ignore_permission_denied=True,
        force_polling=os.name == "nt" or None,  # there, a folder that is watched cannot go away
    )
    for number, saved in enumerate(events):
        removed = any(what == watchfiles.Change.deleted and name in present for what, name in saved)
        if removed or _identities(folders) != present or _identities(missing):
            return
        if saved or number == 0:
            yield


def _is_shown(path: Path) -> bool:
    return not path.name.startswith(".") and FOLDER not in path.parts


def _identities(folders: Iterable[Path]) -> dict[str, int]:
    """The inode of each folder that exists, by its real path."""
    found = filter(os.path.isdir, folders)
    return {os.path.realpath(folder): folder.stat().st_ino for folder in found}
