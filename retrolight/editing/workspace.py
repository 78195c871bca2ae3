"""The files that the editor steps through, and the documents that it has open."""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from retrolight.assets import jobs
from retrolight.editing.document import Document
from retrolight.errors import RetrolightError
from retrolight.formats.art.readers import reader


class Workspace:
    """One `document` is shown. Another that is asked for is opened on a thread, and `poll` puts it
    in that one's place.

    Args:
        path: A file of art, or a folder of them.
        settings: Bake settings for every file.
    """

    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self._settings = settings
        self.files = _files_in(path, settings) if path.is_dir() else [path]
        self.number = 0
        """The place in `files` of the one that was last asked for."""
        self.document = self._first_readable()
        self._open = {self.document.path.absolute(): self.document}
        self._opener = ThreadPoolExecutor(1)
        self._opening: Future[Document] | None = None

    @property
    def opening(self) -> Path | None:
        """The file that is being opened."""
        return self.files[self.number] if self._opening else None

    def open(self, path: Path) -> None:
        """Go to a folder, or to a file, which joins those that are stepped through."""
        if path.is_dir():
            self.files, self.number = _files_in(path, self._settings), 0
        else:
            known = [file.absolute() for file in self.files]
            if path.absolute() not in known:
                self.files.append(path)
            self.number = [*known, path.absolute()].index(path.absolute())
        self.step(0)

    def step(self, way: int) -> None:
        """Go forward or back through the files. The light comes along."""
        self.number = (self.number + way) % len(self.files)
        path, lighting = self.files[self.number], self.document.draft.lighting
        if self._opening:
            self._opening.cancel()
        self._opening = None
        if known := self._open.get(path.absolute()):
            known.files_changed()
            self._show(known)
        else:
            self._opening = self._opener.submit(Document, path, self._settings, lighting)

    def poll(self) -> None:
        """Take in all slow work that has finished. It raises if a file could not be opened."""
        for document in self._open.values():
            document.poll()
        if self._opening and self._opening.done() and not self.document.painting:
            opened, self._opening = self._opening, None
            self._show(opened.result())

    def finish(self) -> None:
        """Wait for whatever is being opened, baked or saved."""
        if self._opening:
            wait([self._opening])
        self.poll()
        self.document.finish()

    def close(self) -> None:
        """Put everything on disk. It raises if any strokes cannot be saved."""
        self._opener.shutdown(cancel_futures=True)
        errors = []
        for document in self._open.values():
            try:
                document.close()
            except RetrolightError as error:
                errors.append(str(error))
        if errors:
            raise RetrolightError("; ".join(errors))

    def _first_readable(self) -> Document:
        """One broken file does not keep the editor from opening its folder."""
        for path in self.files[:-1]:
            with suppress(RetrolightError):
                return Document(path, self._settings)
            self.number += 1
        return Document(self.files[-1], self._settings)

    def _show(self, document: Document) -> None:
        # A file that was left untouched is closed. Any other stays open, to keep its history.
        self._open = {
            path: each
            for path, each in self._open.items()
            if each.busy or each.history.can_undo or each.history.can_redo
        }
        self.document = self._open[document.path.absolute()] = document


def _files_in(folder: Path, settings: Mapping[str, Any]) -> list[Path]:
    """The art that `bake` would find there."""
    found = [job.path for job in jobs.plan([folder], None, settings) if not job.fault]
    found = [path for path in found if reader(path)]  # a Tiled map has a preview of its own
    if not found:
        raise RetrolightError(f"there is no art in {folder}; give a picture or a folder of them")
    return found
