"""The one writer. Every command hands it the files of a job, and it destroys nobody's work."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from retrolight.errors import RetrolightError
from retrolight.files import record
from retrolight.files.atomic import (
    reachable,
    real,
    relative_name,
    write_bytes,
    write_draft,
    writing,
)
from retrolight.files.content import PNG, content_digest, digest
from retrolight.files.lock import locked
from retrolight.files.ownership import Existing, Owner, is_same_file
from retrolight.files.record import Record

_log = logging.getLogger("retrolight")


class ChangedMeanwhile(RetrolightError):
    """A file was saved between the time that a job read it and the time that it came to write."""


@dataclass(frozen=True)
class Output:
    """A file to write that needs more than its bytes."""

    data: bytes
    shared: bool = False
    """It belongs to the command and not to one source, as a shader that every sheet uses."""
    starter: bool = False
    """It is there for the user to edit. Once edited it is left alone, and the job goes on."""
    based_on: bytes | None = None
    """The bytes that the job read at this path. Any edits in them are carried into `data`, so
    the file may be replaced although it was edited, provided that it still holds these bytes.
    It is empty if the job found no file."""
    keep_copy: bool = False
    """Keep a copy of the file that is there, whoever wrote it."""
    content: str = ""
    """Its `content_digest`, if the caller can work that out without decoding it."""
    details: dict[str, Any] = field(default_factory=dict)
    """For the file's record: JSON values that a later run needs."""


class Written(NamedTuple):
    """What became of a job's files."""

    paths: list[Path]
    kept: list[Path]
    """Starters that were left as the user edited them."""
    copies: dict[Path, Path]
    """For each file of someone's that was replaced, where its copy is."""


class _Step(NamedTuple):
    path: Path
    output: Output
    target: Path
    """The real path."""
    old: Existing | None
    needs_copy: bool


def write_outputs(
    files: Mapping[Path, bytes | Output],
    owner: Owner,
    inputs: Iterable[Path] = (),
    force: bool = False,
    private: Mapping[Path, bytes] | None = None,
) -> Written:
    """Write all the files of a job, or none if any of them may not be replaced.

    A file may be replaced if the same owner wrote it and its content has not been edited. With
    `force` so may any other, but what retrolight did not write is first copied to
    .retrolight/replaced/, and the log says where. One of the `inputs` is never replaced.

    Links are written through, and files keep their permissions. A job that is interrupted, or that
    runs beside another, leaves every file whole and can be run again.

    `private` are files for a .retrolight folder, which are only retrolight's and need no record.
    """
    outputs = {p: each if isinstance(each, Output) else Output(each) for p, each in files.items()}
    check_apart(outputs, inputs)
    try:
        _plan(outputs, owner, force)  # so that a job which is refused makes no folders
    except RetrolightError:
        # That look held no lock, and may have caught another job half way. Wait for it.
        with _drafting(path for path in outputs if _drafts(real(path).parent).is_dir()):
            _plan(outputs, owner, force)
    with _drafting([*outputs, *(path.parent for path in private or ())]):
        steps = _plan(outputs, owner, force)
        copies = _carry_out(steps, owner, private or {})
    paths = [step.path for step in steps]
    return Written(paths, [path for path in outputs if path not in paths], copies)


def check_apart(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that is an input, under whatever name."""
    sources = list(inputs)
    for path in filter(os.path.exists, map(reachable, outputs)):
        if any(is_same_file(path, source) for source in sources):
            raise RetrolightError(f"{path} is an input; choose another place with -o")


def _plan(outputs: Mapping[Path, Output], owner: Owner, force: bool) -> list[_Step]:
    steps = []
    for path, output in outputs.items():
        target = real(path)
        old = Existing.read(path) if os.path.lexists(target) else None
        if old is None:
            if os.path.lexists(target):
                raise RetrolightError(f"cannot write {path}: it is not a plain file")
            steps.append(_Step(path, output, target, None, False))
            continue
        carried = output.based_on == old.data
        if output.based_on is not None and not carried and not _holds(old, output):
            raise ChangedMeanwhile(f"{path} changed while retrolight was working; run it again")
        at_risk = not (carried or old.replaceable or _holds(old, output))
        if not force:
            if at_risk and output.starter:
                continue
            if reason := _objection(old, output, owner, at_risk):
                raise RetrolightError(
                    f"{path} {reason}; choose another place with -o, or replace it with --force"
                )
        steps.append(_Step(path, output, target, old, at_risk or output.keep_copy))
    return steps


def _holds(old: Existing, output: Output) -> bool:
    """Whether the file is ours and already has this content, as when a twin job got there first."""
    return not old.edited and old.content == (output.content or content_digest(output.data))


def _objection(old: Existing, output: Output, owner: Owner, at_risk: bool) -> str | None:
    if old.record and old.record.command not in ("", owner.command):
        return f"was written by retrolight {old.record.command}"
    if not (output.shared or owner.made(old)):
        return f"was made from {old.source}"
    if at_risk:
        return "has been edited" if old.record else "was not written by retrolight"
    return None


@contextmanager
def _drafting(paths: Iterable[Path]) -> Iterator[None]:
    """Hold the lock of every folder that is written to, and give each an empty folder for drafts.

    The system frees the lock of a job that is killed, and the next job clears away its drafts.
    """
    with ExitStack() as stack:
        # In one order for every job, so that no two can wait for each other.
        for folder, path in sorted({real(path).parent: path for path in paths}.items()):
            with writing(path):
                _drafts(folder).mkdir(parents=True, exist_ok=True)
                stack.enter_context(locked(folder / record.FOLDER / "lock"))
                _clear(_drafts(folder))
                stack.callback(_clear, _drafts(folder))
        yield


def _clear(drafts: Path) -> None:
    """The folder itself stays: removing it for each sprite takes a tenth of a folder's bake."""
    with suppress(OSError):
        for draft in drafts.iterdir():
            draft.unlink()


def _drafts(folder: Path) -> Path:
    return folder / record.FOLDER / "drafts"


def _carry_out(steps: list[_Step], owner: Owner, private: Mapping[Path, bytes]) -> dict[Path, Path]:
    """Draft everything before replacing anything, so that a full disk changes nothing.

    While a file is being replaced, its record names both the old content and the new. So wherever
    the job is cut short, what is on disk is known to be ours.
    """
    before, during, after = _Moves("before"), _Moves("during"), _Moves("after")
    for step in steps:
        target, old = step.target, None if step.needs_copy else step.old
        data, known = _recorded(step, owner)
        replaced = old is None or old.data != data
        if replaced:
            flush = step.old is not None or step.output.based_on is not None
            during.draft(step.path, target.parent, target, data, flush)
        if old and replaced and old.content != known.content:
            both = replace(known, previous=old.content).encode()
            before.draft(step.path, target.parent, record.place(target), both)
            after.draft(step.path, target.parent, record.place(target), known.encode())
        elif record.stored(target) != known:
            before.draft(step.path, target.parent, record.place(target), known.encode())
    for path, data in private.items():
        during.draft(path, real(path.parent).parent, path, data)
    copies = {step.path: _keep_copy(step.old) for step in steps if step.old and step.needs_copy}
    for moves in before, during, after:
        moves.make()
    return copies


@dataclass
class _Moves:
    """Drafts that are ready to be moved into place."""

    stage: str
    ready: list[tuple[Path, Path, Path]] = field(default_factory=list)

    def draft(
        self, typed: Path, folder: Path, target: Path, data: bytes, flush: bool = False
    ) -> None:
        """A flush is slow, so it is only for a draft that replaces a file or holds someone's work.
        If a power cut takes a new output, --force makes it again. If it takes a record, the file
        merely counts as someone else's."""
        draft = _drafts(folder) / f"{self.stage}-{len(self.ready)}"
        with writing(typed):
            write_draft(draft, data, target, flush)
        self.ready.append((typed, draft, target))

    def make(self) -> None:
        for typed, draft, target in self.ready:
            with writing(typed):
                draft.replace(target)


def _recorded(step: _Step, owner: Owner) -> tuple[bytes, Record]:
    """The bytes to write, and their record."""
    output, old = step.output, None if step.needs_copy else step.old
    before = old.record if old else None
    known = Record(
        command=owner.command,
        content=output.content or content_digest(output.data),
        merged=bool(old and not old.replaceable),
        details=output.details,
    )
    if before and before.source and owner.source and is_same_file(owner.source, step.path):
        known = replace(known, source=before.source, source_digest=before.source_digest)
    elif output.details or not output.shared:  # what all sources share names none of them
        way = relative_name(owner.source, step.target.parent) if owner.source else ""
        known = replace(known, source=way, source_digest=owner.source_digest)
    data = output.data
    if output.details and data.startswith(PNG):
        data = record.embed(data, known)
    return data, replace(known, exact=digest([data]))


def _keep_copy(file: Existing) -> Path:
    """Copy a file to where neither a folder bake nor a game engine will come across it."""
    target = real(file.path)
    copy = target.parent / record.FOLDER / "replaced" / digest([file.data])[:8] / target.name
    write_bytes(copy, file.data)
    _log.warning("the old %s is kept as %s", file.path, copy)
    return copy
