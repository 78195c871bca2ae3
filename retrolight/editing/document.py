"""One file of art that is open in the editor."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from retrolight.arrays import Colors, Ints, Words
from retrolight.assets import retouches
from retrolight.assets.picture import Picture
from retrolight.assets.write import bake_file, save_strokes
from retrolight.bake.redraw import carry
from retrolight.bake.strokes import RIVALS, Strokes
from retrolight.colour.palette import Palette
from retrolight.editing import disk
from retrolight.editing.draft import Draft, checked, read_draft, write_draft
from retrolight.editing.history import History
from retrolight.editing.layer import StrokeLayer, differences, words
from retrolight.editing.lighting import GameLighting
from retrolight.errors import RetrolightError
from retrolight.files.outputs import ChangedMeanwhile
from retrolight.files.ownership import Existing
from retrolight.formats.palette.builtin import PALETTES

T = TypeVar("T")


class Document:
    """Edits show in `maps` at once. Whatever is slow is done on another thread, driven by `poll`.

    Strokes are saved after every step. Settings and ramps change the game, so they wait in a draft
    until `save`.

    Args:
        path: The art.
        settings: Bake settings from the command line. They come before those of a draft.
        lighting: The light to start in, if the file has no draft.
    """

    def __init__(
        self, path: Path, settings: Mapping[str, Any], lighting: GameLighting | None = None
    ) -> None:
        self.path, self.history, self._given = path, History(), dict(settings)
        self.messages: list[str] = []
        """What has happened that the user should hear of. Whoever shows them removes them."""
        self.error = ""
        """Why the file cannot be read or saved, for as long as it cannot."""
        self.painting = False
        """Whether a brush is down. Nothing is saved or reloaded under it."""
        draft = read_draft(path) or Draft(lighting=lighting or GameLighting())
        kept = {name: value for name, value in draft.settings.items() if name not in settings}
        try:
            loaded = disk.load(path, self._given | kept)
        except RetrolightError:  # the art may have changed so that the draft no longer suits it
            if not kept:
                raise
            loaded, kept = disk.load(path, self._given), {}
        self.draft = self._draft_on_disk = replace(draft, settings=kept)
        self.maps, self._fingerprint = loaded.maps, loaded.fingerprint
        self._settings_shown: Mapping[str, Any] = kept
        self._stored = self.picture
        """The picture with the strokes that are on disk."""
        self._layer = self._fitted = StrokeLayer(self.picture.strokes)
        """The strokes on the art that they were last painted on, and on today's."""
        self._reload_due = self._save_due = self._settle_due = self._save_failed = False
        self._worker = ThreadPoolExecutor(1)
        self._job: tuple[Future[Any], Callable[[Future[Any]], None]] | None = None
        self._named: tuple[Palette, Existing | None] | None = None
        self._read_palette()
        self._report_set_aside(0)

    @property
    def picture(self) -> Picture:
        """The art, its frames and its settings. Its strokes may lag behind the brush."""
        return self.maps.picture

    @property
    def strokes(self) -> Strokes:
        """The strokes at this moment. Their planes change in place."""
        return self._fitted.strokes

    @property
    def settings(self) -> dict[str, Any]:
        """The bake settings that were given or chosen, and are not saved."""
        return self._given | dict(self.draft.settings)

    @property
    def palette(self) -> Palette:
        """The game's palette."""
        return self.draft.ramps or (self._named[0] if self._named else self.picture.palette)

    @property
    def inputs(self) -> list[Path]:
        """The files to watch."""
        palette = self._named and self._named[1]
        return [*self.picture.inputs, *([palette.path] if palette else [])]

    @property
    def unsaved(self) -> bool:
        """Whether the game would look different from this until `save`."""
        return bool(self.draft.settings or self.draft.ramps)

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def baking(self) -> bool:
        """Whether the maps have yet to follow a change of the settings."""
        return self._settings_shown != self.draft.settings

    # ---- Edits

    def paint(self, kind: str | None, places: Ints, colors: Colors) -> None:
        """Lay down strokes of one kind at flat indices. With no kind, erase every kind there."""
        none = np.zeros(len(places), np.uint32)
        erased = self.strokes.planes.keys() & ({RIVALS.get(kind)} if kind else self.strokes.planes)
        changes = dict.fromkeys(erased, (places, none))
        if kind:
            changes[kind] = places, words(np.insert(colors, 3, 255, axis=1))
        self.write(changes)

    def write(self, changes: Mapping[str, tuple[Ints, Words]]) -> None:
        """Set strokes, given by kind as flat indices and their values."""
        for kind, (places, values) in changes.items():
            before = self._fitted.read(kind, places)
            if not (new := before != values).any():
                continue
            if self._layer is not self._fitted:
                self.history.do(partial(self._use, self._fitted), partial(self._use, self._layer))
            put = partial(self._put, kind, places[new])
            self.history.do(partial(put, values[new]), partial(put, before[new]))

    def choose(self, **settings: Any) -> None:
        """Change bake settings. The maps follow once they have been baked."""
        self._redraft(settings={**self.draft.settings, **checked(settings)})

    def edit_ramps(self, palette: Palette) -> None:
        """Light with this palette, as it will be once it has been saved and loaded."""
        self._redraft(ramps=disk.as_saved(palette))

    def revert(self) -> None:
        """Drop the settings and the ramps that are not saved."""
        self._redraft(settings={}, ramps=None)

    def light(self, **changes: Any) -> None:
        """Change fields of the `GameLighting`. Undo passes over this: it is a way of looking."""
        self.draft = replace(self.draft, lighting=replace(self.draft.lighting, **changes))

    def use_palette(self, name: str | None) -> None:
        """Light with a palette of this name or file, or with None the art's own."""
        if name is not None:
            Palette.load(name)
            name = name if name in PALETTES else str(Path(name).absolute())
        self.history.do(
            partial(self._set_palette, name, None),
            partial(self._set_palette, self.draft.lighting.palette, self.draft.ramps),
        )

    def undo(self) -> None:
        if self.history.undo():
            self._refit()

    def redo(self) -> None:
        if self.history.redo():
            self._refit()

    # ---- Files

    def files_changed(self) -> None:
        """Look at the files again: something near them was saved."""
        self._reload_due = True

    def poll(self) -> None:
        """Take in the slow work that has finished, and start what is due. Call it every frame."""
        if self.painting or (self._job and not self._job[0].done()):
            return
        if self._job:
            (future, then), self._job = self._job, None
            try:
                then(future)
            except RetrolightError as error:
                self.error = str(error)
        self._start_next()

    def finish(self) -> None:
        """Wait until everything is baked and on disk."""
        self.painting = self._save_failed = False
        self.poll()
        while self._job:
            wait([self._job[0]])
            self.poll()

    def close(self) -> None:
        """Put on disk whatever is not there yet. It raises if strokes cannot be saved."""
        self._reload_due = self._settle_due = False
        self.finish()
        if self._save_due:
            raise RetrolightError(f"the last strokes on {self.path} are not saved: {self.error}")

    def save(self) -> list[Path]:
        """Store the settings in retrolight.toml, and edited ramps. Returns the files written."""
        self.finish()
        written = [self.save_ramps()] if self.draft.ramps else []
        path, stored = disk.save_settings(self.picture, self.settings)
        self._given = {name: value for name, value in self._given.items() if name not in stored}
        self._set_draft(settings={})
        return [path, *written]

    def save_ramps(self) -> Path:
        """Write the palette as a ramp file, and light with that file from now on."""
        named = self.picture.options.palette
        own = Existing.read(Path(named)) if isinstance(named, str | Path) else None
        path = disk.save_ramps(self.palette, self._named[1] if self._named else own, self.path)
        self._set_palette(str(path.absolute()), None)
        return path

    def bake(self) -> list[Path]:
        """Write the map files, as `retrolight bake` does, and return those that changed."""
        self.finish()
        source = self.picture.source
        assert source
        self.files_changed()
        return bake_file(self.path, source.sets[0].name, checked(self.settings)).written

    # ---- The changes that history makes and takes back

    def _put(self, kind: str, places: Ints, values: Words) -> None:
        self._layer.write(kind, places, values)
        if self._layer is self._fitted:
            self.maps.update(self.strokes, places)
        self._save_due = self._settle_due = True
        self._save_failed = False

    def _use(self, layer: StrokeLayer) -> None:
        self._layer = layer

    def _redraft(self, **changes: Any) -> None:
        before = {name: getattr(self.draft, name) for name in changes}
        if before != changes:
            self.history.do(partial(self._set_draft, **changes), partial(self._set_draft, **before))

    def _set_draft(self, **changes: Any) -> None:
        self.draft = replace(self.draft, **changes)
        self._reload_due |= "settings" in changes

    def _set_palette(self, name: str | None, ramps: Palette | None) -> None:
        self._set_draft(ramps=ramps, lighting=replace(self.draft.lighting, palette=name))
        self._read_palette()

    def _refit(self, shown: Strokes | None = None) -> None:
        """Carry the strokes to today's art, if they were painted on another, and show them.

        History keeps to the art that each step was made on, so it reaches back past a redraw.
        """
        if self._layer is self._fitted and shown is None:
            return
        shown, art = shown or self.strokes, self.picture.art.pixels
        self._fitted = self._layer
        if not np.array_equal(self._layer.strokes.art, art):
            self._fitted = StrokeLayer(carry(self._layer.snapshot(), art, self.picture.shapes))
        for places, _ in differences(shown, self.strokes).values():
            self.maps.update(self.strokes, places)
            self._settle_due = True

    # ---- Slow work

    def _start_next(self) -> None:
        if self.draft != self._draft_on_disk:
            self._draft_on_disk = self.draft
            self._start(partial(write_draft, self.path, self.draft), Future.result)
        elif self._save_due and not self._save_failed:
            self._save_due = False
            painted = self._stored.with_strokes(self._fitted.snapshot())
            self._start(partial(save_strokes, painted), self._saved)
        elif self._reload_due:
            self._reload_due = False
            work = partial(disk.reload, self.path, self.settings, self._stored, self._fingerprint)
            self._start(work, partial(self._reloaded, self.draft.settings))
        elif self._settle_due:
            self._settle_due = False
            work_out = partial(disk.baked, self.picture, self._fitted.snapshot())
            self._start(work_out, lambda done: self.maps.settle(done.result()))

    def _start(self, work: Callable[[], T], then: Callable[[Future[T]], None]) -> None:
        self._job = self._worker.submit(work), then

    def _saved(self, done: Future[Picture]) -> None:
        try:
            self._stored, self.error = done.result(), ""
        except RetrolightError as error:
            self._save_due = self._save_failed = True
            self._reload_due |= isinstance(error, ChangedMeanwhile)
            if not isinstance(error, ChangedMeanwhile):  # which the reload settles
                raise

    def _reloaded(self, settings: Mapping[str, Any], done: Future[disk.Loaded | None]) -> None:
        """A file that cannot be read, such as a half-written one, leaves the old picture up."""
        self._read_palette()
        refused = isinstance(done.exception(), RetrolightError)
        if refused and self._settings_shown != settings == self.draft.settings:
            self.draft = replace(self.draft, settings=self._settings_shown)
            self.messages.append(str(done.exception()))
            self._reload_due = True  # in case it was the file that was at fault
            return
        loaded = done.result()
        self._settings_shown = settings
        if loaded or not self._save_failed:
            self.error = ""
        if loaded is None:
            return
        aside, self._save_failed = len(self.strokes.set_aside), False
        self.maps, self._fingerprint = loaded.maps, loaded.fingerprint
        self._stored = self.picture
        self._refit(self.picture.strokes)
        self._report_set_aside(aside)
        if loaded.outside:
            self.history.end_step()
            self.write(loaded.outside)
            self.history.end_step()

    def _read_palette(self) -> None:
        name = self.draft.lighting.palette
        file = Existing.read(Path(name)) if name else None
        known = self._named[1] if self._named else None
        # Edited ramps keep the file as they found it, so that saving them notices a newer one.
        if (
            file
            and known
            and file.path == known.path
            and (file.data == known.data or self.draft.ramps)
        ):
            return
        try:
            self._named = (Palette.load(name), file) if name else None
        except RetrolightError as error:
            self.messages.append(str(error))

    def _report_set_aside(self, known: int) -> None:
        if parts := self.strokes.set_aside[known:]:
            self.messages.append(retouches.describe_set_aside(Path(self.path.name), parts))
