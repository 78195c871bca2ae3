"""From the paths that a user names to jobs: which files are art, and what each one's maps are
called. No two jobs share an output."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from retrolight.assets import sidecars
from retrolight.assets.level import is_figure_atlas, shown_images, use_of
from retrolight.assets.remembered import glow_map, saved_settings
from retrolight.assets.source import Source
from retrolight.bake.kinds import KINDS
from retrolight.bake.settings import check
from retrolight.errors import RetrolightError
from retrolight.files import record
from retrolight.files.ownership import is_ours
from retrolight.formats.art.base import NotArt, TilesetUse
from retrolight.formats.art.readers import LEVELS, READERS, ending, reader
from retrolight.formats.maps.map_file import MapFile
from retrolight.formats.tiled.level import read as read_level

_FINISHED = ("export", "preview", "demo")  # commands whose pictures are not art to be lit


class Job(NamedTuple):
    """One file to bake, or the reason why it cannot be."""

    path: Path
    name: Path
    """Its maps are this and _n.png, and so on."""
    named: bool
    """Whether the user named the file itself, and not its folder."""
    fault: str | None = None
    cut: Mapping[str, Any] = {}
    """The settings that a Tiled map gives its tileset."""
    use: TilesetUse | None = None
    """How that map uses it."""


def plan(inputs: Sequence[Path], output: Path | None, asked: Mapping[str, Any]) -> list[Job]:
    """Under `output`, the art of a folder keeps its subfolders."""
    jobs: dict[Path, Job] = {}
    cuts: dict[Path, dict[str, Any]] = {}
    levels: dict[Path, Job] = {}
    for root in inputs:
        named = not os.path.isdir(root)  # noqa: PTH112 (Path's raises on long names)
        paths = [root] if named else list(_walk(root, output))
        for level in [path for path in paths if ending(path) in LEVELS]:
            paths.remove(level)
            try:
                tilesets = _tilesets(level)
            except RetrolightError as error:
                jobs |= {level: Job(level, level, named, str(error))} if named else {}
                continue
            if not output:  # a map's figures are found only beside it
                levels[_identity(level)] = Job(level, level, named)
            cuts = {_identity(picture): cut for picture, cut in tilesets.items()} | cuts
            paths += list(tilesets) * named  # a folder's bake stays inside the folder
        for path in paths:
            picture, atlas, fault = path, None, None
            try:
                picture, atlas = sidecars.pair(path)
            except RetrolightError as error:
                if isinstance(error, NotArt) and not named:
                    continue
                fault = str(error)
            name = sidecars.stem(picture)
            if output:
                folder = output if named else output / path.parent.relative_to(root)
                name = folder / sidecars.bare(picture)
            key = _identity(picture)
            if key not in jobs or (atlas and jobs[key].path == picture):
                jobs[key] = Job(atlas or picture, name, named, fault)
    jobs = {key: job._replace(**cuts.get(key, {})) for key, job in jobs.items()}
    guides = set(_guides(jobs, asked))
    art = {key: job for key, job in jobs.items() if key not in guides and not _is_output(job)}
    return _with_unique_names(art, output is not None) + list(levels.values())


def _identity(file: Path) -> Path:
    """One name for a file, however its folder was reached."""
    return Path(os.path.realpath(file.parent), file.name)


def _tilesets(level: Path) -> dict[Path, dict[str, Any]]:
    """The pictures of a Tiled map, each with the `cut` and `use` of its job."""
    saved = read_level(level)
    return {
        image.source: {"cut": check(image.settings), "use": use_of(saved, image)}
        for image in shown_images(saved)
        if isinstance(image.source, Path)
    }


def _walk(root: Path, output: Path | None) -> Iterator[Path]:
    skipped = output and output.resolve()
    for folder, folders, files in os.walk(root):
        shown = (name for name in folders if not name.startswith((".", "__MACOSX")))
        folders[:] = sorted(name for name in shown if Path(folder, name).resolve() != skipped)
        paths = (Path(folder, name) for name in sorted(files) if not name.startswith("."))
        known = (path for path in paths if reader(path) or ending(path) in LEVELS)
        yield from (path for path in filter(os.path.isfile, known) if not is_figure_atlas(path))


def _guides(jobs: Mapping[Path, Job], asked: Mapping[str, Any]) -> Iterator[Path]:
    """The files that go with the art, and so are not art themselves."""
    kinds = KINDS.keys() - {"color", "flat"}  # hero_color.png may well be a sprite
    # Files whose name is another's with something added, by the name that they add it to.
    extended = {
        path.with_name(path.name[:cut]) for path in jobs for cut in _suffix_starts(path.name)
    }
    known = {str(path): path for path in jobs}
    for picture, job in jobs.items():
        short = picture.parent / sidecars.bare(picture)
        names = (f"{name}{KINDS[kind].ending}" for name in (picture, short) for kind in kinds)
        yield from (known[name] for name in names if name in known)
        with suppress(RetrolightError):  # the job itself will report it
            options = saved_settings(picture) | dict(asked)
            yield from (sidecars.place(sidecars.stem(picture), k) for k in options.get("maps", ()))
            if short in extended or "diffuse" in short.name:
                # Whether such a file is a guide depends on its pixels, or on a remembered setting.
                source = Source.open(job.path, {**asked, **job.cut}, job.name)
                yield from map(_identity, source.inputs[1:])
            elif glow := glow_map(picture, options.get("glow")):
                yield _identity(glow)


def _suffix_starts(name: str) -> list[int]:
    """The places of the last _ and the last - in a name, unless it is that of one of our maps."""
    if name.endswith(tuple(kind.ending for kind in KINDS.values())):
        return []
    return [place for place in (name.rfind("_"), name.rfind("-")) if place > 0]


def _is_output(job: Job) -> bool:
    """Whether a file is a baked map or, in a folder, a finished picture such as an export."""
    with suppress(RetrolightError):
        named_as_map = job.path.name.endswith(tuple(kind.ending for kind in KINDS.values()))
        if named_as_map and MapFile.read(job.path).from_bake:
            return True
        if not job.named and reader(job.path) == "art.image":
            made = record.stored(job.path)
            return bool(made and made.command.startswith(_FINISHED) and is_ours(job.path))
    return False


def _with_unique_names(jobs: Mapping[Path, Job], elsewhere: bool) -> list[Job]:
    """Settle the names. Of files that differ only in their ending, the first kind in READERS gets
    the short name, unless it already belongs to the other."""
    rank = {known: place for place, known in enumerate(READERS)}
    owners: dict[str, Path] = {}
    settled = {}
    for picture in sorted(jobs, key=lambda path: rank.get(ending(path), len(rank))):
        job = jobs[picture]
        for name in job.name, job.name.parent / picture.name:
            # An output folder may be on a disk that does not tell Pot from pot.
            key = os.path.realpath(name).casefold() if elsewhere else os.path.realpath(name)
            owner = owners.get(key) or _owner(name, elsewhere) or picture
            if owner == picture or ending(owner) == ending(picture):
                break
        if owner == picture:
            owners[key], settled[picture] = picture, job._replace(name=name)
        else:
            fault = (
                f"{job.path} and {os.path.relpath(owner)} would both write "
                f"{sidecars.place(name, 'normals')}; rename one, or give each its own -o"
            )
            settled[picture] = job._replace(fault=fault)
    return [settled[picture] for picture in jobs]


def _owner(name: Path, elsewhere: bool) -> Path | None:
    """The art that an earlier bake wrote under this name. Beside the art, `stem` has seen to it."""
    art = sidecars.baked_from(name) if elsewhere else None
    return art and _identity(art)
