"""What `retrolight bake` shows while it works: a line for each file, a bar and a summary."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from retrolight.apps.cores import spread
from retrolight.apps.progress import with_bar
from retrolight.assets.jobs import Job, plan
from retrolight.assets.level import bake_level
from retrolight.assets.retouches import describe_set_aside
from retrolight.assets.write import Baked, bake_file
from retrolight.bake.spreading import running_on
from retrolight.colour.palette import Palette
from retrolight.errors import RetrolightError
from retrolight.formats import settings as settings_file
from retrolight.formats.art.base import NotArt
from retrolight.formats.art.readers import LEVELS, ending

_FEW = 8  # batches, which take about half a second


def run(
    inputs: Sequence[Path],
    output: Path | None,
    settings: Mapping[str, Any],
    force: bool = False,
    told: set[str] | None = None,
    reset: bool = False,
) -> bool:
    """Bake everything, and say whether any file failed. With `told`, the notes already shown by an
    earlier pass, only news is printed."""
    if "palette" in settings:
        settings = {**settings, "palette": Palette.load(settings["palette"])}
    jobs = plan(inputs, output, settings)
    named = {path.resolve() for path in inputs if os.path.isfile(path)} if force else set()  # noqa: PTH113
    alone = len(jobs) == 1 and jobs[0].named
    tally: Counter[str] = Counter()
    notes: set[str] = set()

    def say(line: str, failure: bool = False) -> None:
        notes.add(line)
        if line not in (told or ()):
            _print(f"retrolight: {line}" if failure else line, failure)

    for found in dict.fromkeys(filter(None, (settings_file.find(job.path) for job in jobs))):
        with suppress(RetrolightError):  # each job that it governs will report that
            for line in settings_file.unmatched(found):
                say(line, failure=True)
    work = partial(
        _bake, settings=settings, force=force, named=named, reset=reset, alone=len(jobs) == 1
    )
    shown = with_bar(jobs, "Baking", sys.stdout) if len(jobs) > 1 else jobs
    for job, baked in zip(shown, spread(work, jobs, len(jobs)), strict=True):
        if isinstance(baked, RetrolightError):
            if job.named or not isinstance(baked, NotArt):
                tally["failed"] += str(baked) not in notes
                if str(baked) not in notes:
                    say(str(baked), failure=True)
            continue
        if baked is None:  # a map with no figures
            continue
        tally["baked" if baked.written else "unchanged"] += 1
        if baked.written and (job.named or told is not None):
            _print(f"{job.path} -> {', '.join(map(str, baked.written))}")
        elif alone and told is None and not baked.kept:
            say(f"{job.path} is unchanged")
        for line in _remarks(job.path, baked):
            _print(line)
        for path in baked.kept:
            say(f"kept {path}: retrolight did not bake it (--force replaces it)")
        if baked.snapped or (baked.snapped == 0 and alone):
            say(f"{job.path}: {baked.snapped} off-palette pixels snapped to the palette")
    if told is not None:
        told.clear()
        told.update(notes)
    elif not tally:
        say(f"no art in {', '.join(map(str, inputs))}; name images or their folder", failure=True)
    elif not alone:
        _print(", ".join(f"{tally[word]} {word}" for word in ("baked", "unchanged", "failed")))
    return bool(tally["failed"]) or not tally


def watch(inputs: Sequence[Path], output: Path | None, settings: Mapping[str, Any]) -> None:
    """Bake again whenever a file near the inputs is saved, until interrupted."""
    from retrolight.apps.watching import changes

    told: set[str] = set()
    with suppress(KeyboardInterrupt):
        pictures = [job.path for job in plan(inputs, output, settings) if job.named]  # a map's too
        for number, _ in enumerate(changes([*inputs, *pictures, *([output] if output else [])])):
            if number == 0:
                _print("watching; Ctrl+C stops")
            try:
                run(inputs, output, settings, told=told)
            except RetrolightError as error:
                _print(f"retrolight: {error}", failure=True)


def _bake(
    job: Job, settings: Mapping[str, Any], force: bool, named: set[Path], reset: bool, alone: bool
) -> Baked | RetrolightError | None:
    """One job. A large sheet is itself spread over the cores, and has the bar if it is `alone`."""

    def batches(work: Callable[[Any], Any], tasks: Iterable[Any], count: int) -> Iterator[Any]:
        steps = (
            with_bar(range(count), "Baking", sys.stdout) if alone and count > _FEW else range(count)
        )
        return (made for _, made in zip(steps, spread(work, tasks, count), strict=True))

    if job.fault:
        return RetrolightError(job.fault)
    try:
        with running_on(batches):
            if ending(job.path) in LEVELS:
                return bake_level(job.path, settings, force)
            asked = {**settings, **job.cut}
            return bake_file(job.path, job.name, asked, force, named, reset, job.use)
    except RetrolightError as error:
        return error


def _remarks(art: Path, baked: Baked) -> Iterator[str]:
    """What the artist should know about maps that were just written."""
    for guess in baked.guesses:
        override = f" ({guess.setting} overrides that)" if guess.setting else ""
        yield f"{art}: guessed that {guess.what}{override}"
    if baked.strokes:
        yield f"{art}: kept {baked.strokes} painted pixel{'s' * (baked.strokes > 1)}"
    if baked.set_aside:
        yield describe_set_aside(art, baked.set_aside)


def _print(line: str, failure: bool = False) -> None:
    stream = sys.stderr if failure else sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
