"""What the editor has open and chosen, and the commands that its keys and buttons give."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pygame

from retrolight.apps.preview.camera import ViewCamera
from retrolight.apps.preview.views import Selection, subjects, torch
from retrolight.arrays import Mask
from retrolight.assets import jobs
from retrolight.assets.sidecars import profiles
from retrolight.bake.methods import METHODS
from retrolight.brushes.brush import Brush
from retrolight.brushes.regions import Spot
from retrolight.editing.board import Board, window
from retrolight.editing.document import Document
from retrolight.editing.lighting import PlacedLight
from retrolight.editing.live_maps import gather
from retrolight.editing.painting import Stroke, carry_to_frames
from retrolight.editing.snippet import snippet
from retrolight.errors import RetrolightError
from retrolight.formats.art.readers import reader
from retrolight.runtime.light import Light

_LARGEST_LIT_WHOLE = 512  # on a larger board, the lights keep to the part that is in view
_SAMPLED_FRAMES = 64
_PALETTE_FILES = (".ramps", ".hex", ".gpl", ".pal", ".pyxpal", ".act", ".txt")
_NEW_COLORS = ("#7fa8ff", "#ff6a8a", "#8aff9e", "#ffffff")
_ORBIT = 4  # seconds
_MESSAGE = 6  # seconds
_LEAN = math.sqrt(0.5)


class Editor:
    """It needs no window. The panes and the panels show it, and call it."""

    def __init__(self, path: Path, settings: Mapping[str, Any], view: str = "lit") -> None:
        self._settings = settings
        self.files, self.file_number = _files_in(path, settings) if path.is_dir() else [path], 0
        self.document = self._first_readable()
        self._documents = {self.document.path.absolute(): self.document}
        self._opener = ThreadPoolExecutor(1)
        self._opening: tuple[Path, Future[Document]] | None = None

        self.on_palette, self.map_view = view == "lit", "normals"
        self.camera = ViewCamera()
        self.place, self.time, self.playing = 0, 0.0, True
        self.tool, self.brush = "light", Brush(normal=(0, _LEAN, _LEAN))
        self.snap, self.mirror, self.every_frame, self.tolerance = True, "", False, 0.08
        self.selection: Mask | None = None
        self.light_number = 0
        self.orbit: float | None = None
        """For how long the chosen light has been circling, if it is."""
        self.following = self.document.draft.lighting.lights == (PlacedLight(),)
        """Whether the chosen light goes with the mouse while the tool is the light."""
        self.pointer: Spot | None = None
        """The pixel of the board that is under the mouse."""
        self.color, self.step_wanted = 0, ""
        """The palette index whose ramp is shown, and which of its steps the next pick sets."""
        self._message, self._said_at = "", 0.0
        self._layout: object = None
        self._boards: dict[int | None, Board] = {}
        self._extents: dict[int, pygame.Rect] = {}
        self.update(0)

    # ---- What is shown

    @property
    def subject(self) -> Selection:
        return self.subjects[self.place]

    @property
    def step(self) -> int:
        """How far into the subject's frames it is."""
        return self.subject.animation.at(self.time)

    @property
    def board(self) -> Board:
        return self.board_of(self.subject.frames[self.step] if self.subject.frames else None)

    def board_of(self, frame: int | None) -> Board:
        if frame not in self._boards:
            self._boards[frame] = Board.of(self.document.picture, frame)
        return self._boards[frame]

    @property
    def extent(self) -> pygame.Rect:
        """The part of the board that the subject's art covers. The zoom and the lights suit it."""
        if self.place not in self._extents:
            frames: Sequence[int | None] = self.subject.frames or (None,)
            boards = map(self.board_of, frames[:: 1 + len(frames) // _SAMPLED_FRAMES])
            first, *rest = (board.drawn(self.document.picture) for board in boards)
            self._extents[self.place] = first.unionall(rest)
        return self._extents[self.place]

    @property
    def message(self) -> str:
        """The one thing that the user most needs to be told."""
        if self._opening:
            return f"opening {self._opening[0].name}..."
        return self._message if time.monotonic() < self._said_at + _MESSAGE else self.document.error

    @property
    def lively(self) -> bool:
        """Whether the picture can change without any input."""
        animated = self.playing and len(self.subject.frames) > 1
        return animated or self.orbit is not None or self.document.busy or bool(self._opening)

    def say(self, message: str) -> None:
        self._message, self._said_at = message, time.monotonic() if message else -math.inf

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an error in the window, and go on."""
        try:
            yield
        except RetrolightError as error:
            self.say(str(error))

    def update(self, seconds: float) -> None:
        """Let time pass, and take in whatever has been loaded or baked."""
        self.time += seconds * self.playing
        if self.orbit is not None:
            self.orbit += seconds
        if self._opening and self._opening[1].done() and not self.document.painting:
            (path, future), self._opening = self._opening, None
            with self.reporting():
                self._documents[path.absolute()] = future.result()
                self._switch(future.result())
        for document in self._documents.values():
            document.poll()
        while self.document.messages:
            self.say(self.document.messages.pop())
        picture = self.document.picture
        assert picture.source
        known, self._layout = self._layout, (picture.source.digest, picture.frames, picture.shapes)
        if known != self._layout:
            self._boards = {}
            self.subjects, self._extents = subjects(picture), {}
            self.place = min(self.place, len(self.subjects) - 1)
        if self.selection is not None and self.selection.shape != self.board.places.shape:
            self.selection = None
        self.color = min(self.color, len(self.document.palette) - 1)
        self.light_number = min(self.light_number, len(self.document.draft.lighting.lights) - 1)

    # ---- Files and frames

    def open(self, path: Path) -> None:
        """Open a folder, or add a file to those that are stepped through, or use a palette file."""
        if path.suffix.lower() in _PALETTE_FILES:
            self.document.use_palette(str(path))
            self.on_palette = True
            return
        if path.is_dir():
            self.files, self.file_number = _files_in(path, self._settings), 0
        else:
            known = [file.absolute() for file in self.files]
            self.files += [path] * (path.absolute() not in known)
            self.file_number = [*known, path.absolute()].index(path.absolute())
        self.step_file(0)

    def step_file(self, way: int) -> None:
        self.file_number = (self.file_number + way) % len(self.files)
        path, lighting = self.files[self.file_number], self.document.draft.lighting
        if self._opening:
            self._opening[1].cancel()
        self._opening = None
        if known := self._documents.get(path.absolute()):
            known.files_changed()
            self._switch(known)
        else:
            self._opening = path, self._opener.submit(Document, path, self._settings, lighting)

    def step_subject(self, way: int) -> None:
        """Go to another animation, the sheet or a frame."""
        self.place, self.time = (self.place + way) % len(self.subjects), 0
        self.selection, self.camera.fitting = None, True

    def go_to_step(self, step: int) -> None:
        """Stop the animation at one of its frames."""
        durations = self.subject.animation.durations
        self.time, self.playing = sum(durations[: step % len(durations)]), False

    def save(self) -> None:
        written = self.document.save()
        self.say(f"saved to {' and '.join(path.name for path in written)}")

    def bake(self) -> None:
        written = ", ".join(path.name for path in self.document.bake())
        self.say(f"wrote {written}" if written else "the maps are up to date")

    def finish(self) -> None:
        """Wait for whatever is being opened, baked or saved."""
        if self._opening:
            wait([self._opening[1]])
            self.update(0)
        self.document.finish()

    def close(self) -> None:
        """Put everything on disk. If strokes cannot be saved, it raises."""
        self._opener.shutdown(cancel_futures=True)
        errors = []
        for document in self._documents.values():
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
            self.file_number += 1
        return Document(self.files[-1], self._settings)

    def _switch(self, document: Document) -> None:
        # A file that was left untouched is closed. Any other stays open, to keep its history.
        self._documents = {
            path: each
            for path, each in self._documents.items()
            if each is document or each.busy or each.history.can_undo or each.history.can_redo
        }
        self.document, self.place, self.time = document, 0, 0
        self.selection, self.camera.fitting, self._layout = None, True, None
        self.update(0)

    # ---- Painting

    def stroke(self, brush: str, start: Spot) -> Stroke:
        self.playing = False
        chosen = replace(self.brush, name=brush)
        return Stroke(self.document, self.board, chosen, start, self.mirror, self.selection)

    def end(self, stroke: Stroke) -> None:
        frames = stroke.end(self.every_frame)
        if self.every_frame:
            self._say_carried(frames)

    def fill(self, brush: str) -> None:
        """Cover the selection with a brush or a solid. With no selection, the whole frame."""
        if self.selection is None and self.board.cells and not self.board.tiled:
            raise RetrolightError("select a part of the sheet first")
        region = self._whole() if self.selection is None else self.selection
        y, x = divmod(int(region.argmax()), region.shape[1])
        stroke = self.stroke(brush, (x, y))
        stroke.fill(region)
        self.end(stroke)

    def carry(self) -> None:
        """Give the other frames the strokes of the selection, or of this frame."""
        places = self.board.places[self._whole() if self.selection is None else self.selection]
        painted = places[gather(self.document.strokes.mask(), places)]
        if not len(painted):
            raise RetrolightError("there are no strokes here to carry; paint some first")
        self.document.history.end_step()
        self._say_carried(carry_to_frames(self.document, painted))

    def select(self, region: Mask | None, how: str = "replace") -> None:
        """Select a region, or "add" it, or "subtract" it. Only drawn pixels count."""
        old = self.selection
        if region is not None:
            region = region.copy()
            region[region] = gather(self.document.maps.pixels, self.board.places[region])[:, 3] > 0
            if how == "subtract":
                region = None if old is None else old & ~region
            elif how == "add" and old is not None:
                region |= old
        self.selection = region if region is not None and region.any() else None
        self.playing &= self.selection is None

    def select_all(self) -> None:
        self.select(self._whole())

    def set_brush(self, **changes: Any) -> None:
        self.brush = replace(self.brush, **changes)

    def _whole(self) -> Mask:
        board = self.board
        region = np.zeros(board.places.shape, bool)
        region[window(board.cell_at(board.rect.center) if board.tiled else board.rect)] = True
        return region

    def _say_carried(self, frames: int) -> None:
        told = f"carried to {frames} other frame{'s' * (frames > 1)}"
        self.say(told if frames else "no other frame has the same art there")

    # ---- Bake settings

    def setting(self, name: str) -> Any:
        """As it was last chosen, which the picture may not show yet."""
        return self.document.draft.settings.get(name, getattr(self.document.picture.options, name))

    def methods(self) -> list[str]:
        """Those for which the art has what it takes."""
        picture = self.document.picture
        assert picture.source
        ready = {
            "height": "height" in {*picture.source.guides, *picture.art.layers},
            "profiles": len(profiles(picture.source.picture)) > 1,
        }
        current = self.setting("method")
        return ["auto", *(name for name in METHODS if ready.get(name, True) or name == current)]

    # ---- Lights

    def lights(self) -> list[Light]:
        """The lights as they fall on the board at this moment."""
        area, placed = self._lit_area(), list(self.document.draft.lighting.lights)
        chosen, held = placed[self.light_number], self.following and self.tool == "light"
        if self.orbit is not None:
            x, y = pygame.Vector2(0.6, 0).rotate(225 + 360 * self.orbit / _ORBIT)
            placed[self.light_number] = replace(chosen, x=x + 0.5, y=y + 0.5)
        elif held and self.pointer:
            placed[self.light_number] = replace(chosen, **self._shares(self.pointer))
        return [each.light(area, torch(area.size)) for each in placed]

    def place_light(self, spot: Spot) -> None:
        self.following, self.orbit = False, None
        self._change_light(**self._shares(spot))

    def set_light(self, **options: Any) -> None:
        """Set arguments of the chosen light. None goes back to the default."""
        chosen = self.document.draft.lighting.lights[self.light_number]
        self._change_light(options=_updated(chosen.options, options))

    def lift_light(self, steps: float) -> None:
        height = self.lights()[self.light_number].height
        change = math.copysign(max(abs(height * (1.15**steps - 1)), 1), steps) if steps else 0
        self.set_light(height=min(max(round(height + change), 1), 4096))

    def add_light(self) -> None:
        lights = self.document.draft.lighting.lights
        x, y = pygame.Vector2(0.7, 0).rotate(15 + 137.5 * (len(lights) - 1))
        color = _NEW_COLORS[(len(lights) - 1) % len(_NEW_COLORS)]
        added = PlacedLight(0.5 + x * 0.8, 0.5 + y * 0.8, {"color": color, "energy": 1})
        self.document.light(lights=(*lights, added))
        self.light_number, self.following = len(lights), False

    def remove_light(self) -> None:
        lights = list(self.document.draft.lighting.lights)
        del lights[self.light_number]
        self.document.light(lights=tuple(lights) or (PlacedLight(),))
        self.light_number = 0

    def set_canvas(self, **options: Any) -> None:
        """Set attributes of the canvas. None goes back to the default."""
        self.document.light(options=_updated(self.document.draft.lighting.options, options))

    def _change_light(self, **changes: Any) -> None:
        lights = list(self.document.draft.lighting.lights)
        lights[self.light_number] = replace(lights[self.light_number], **changes)
        self.document.light(lights=tuple(lights))

    def _lit_area(self) -> pygame.Rect:
        whole = self.extent
        return (max(whole.size) > _LARGEST_LIT_WHOLE and self.camera.visible) or whole

    def _shares(self, spot: Spot) -> dict[str, Any]:
        area = self._lit_area()
        return {"x": (spot[0] + 0.5 - area.x) / area.w, "y": (spot[1] + 0.5 - area.y) / area.h}

    # ---- Ramps and code

    def pick_color(self, index: int) -> None:
        """Show a colour's ramp or, if a step is waiting for a colour, make it that step."""
        wanted, self.step_wanted = self.step_wanted, ""
        if not wanted:
            self.color = index
            return
        step: dict[str, Any] = {wanted: {self.color: index}}
        self.document.edit_ramps(self.document.palette.edit(**step))
        self.on_palette = True

    def lock_color(self, locked: bool) -> None:
        palette = self.document.palette
        locks = palette.locked.copy()
        locks[self.color] = locked
        self.document.edit_ramps(replace(palette, locked=locks))

    def add_shades(self, count: int) -> None:
        self.document.edit_ramps(self.document.palette.with_shades(count))
        self.on_palette = True

    def save_ramps(self) -> None:
        self.say(f"saved the ramps to {self.document.save_ramps().name}")

    def python(self) -> str:
        """A program that draws what is shown. Edited ramps are saved, since it has to load them."""
        self.finish()
        self.update(0)
        if self.on_palette and self.document.draft.ramps:
            self.document.save_ramps()
        playing = self.subject.frames if self.playing else ()
        return snippet(self.document, self.board, self.lights(), self.on_palette, playing)


def _updated(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in {**values, **changes}.items() if value is not None}


def _files_in(folder: Path, settings: Mapping[str, Any]) -> list[Path]:
    """The art that `bake` would find there."""
    found = [job.path for job in jobs.plan([folder], None, settings) if not job.fault]
    found = [path for path in found if reader(path)]  # a Tiled map has a preview of its own
    if not found:
        raise RetrolightError(f"there is no art in {folder}; give a picture or a folder of them")
    return found
