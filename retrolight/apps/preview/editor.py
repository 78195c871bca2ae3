"""What the editor has open and chosen, and the commands that its keys and buttons give."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pygame

from retrolight.apps.preview.camera import ViewCamera
from retrolight.apps.preview.lights import Lights
from retrolight.apps.preview.views import Selection, subjects
from retrolight.arrays import Mask
from retrolight.assets.sidecars import profiles
from retrolight.bake.methods import METHODS
from retrolight.brushes.brush import Brush
from retrolight.brushes.regions import Spot
from retrolight.editing.board import Board, window
from retrolight.editing.live_maps import gather
from retrolight.editing.painting import Stroke, carry_to_frames
from retrolight.editing.snippet import snippet
from retrolight.editing.workspace import Workspace
from retrolight.errors import RetrolightError
from retrolight.runtime.light import Light

_LARGEST_LIT_WHOLE = 512  # on a larger board, the lights keep to the part that is in view
_SAMPLED_FRAMES = 64
_PALETTE_FILES = (".ramps", ".hex", ".gpl", ".pal", ".pyxpal", ".act", ".txt")
_MESSAGE = 6  # seconds
_LEAN = math.sqrt(0.5)


class Editor:
    """It needs no window. The panes and the panels show it, and call it."""

    def __init__(self, path: Path, settings: Mapping[str, Any], view: str = "lit") -> None:
        self.workspace = Workspace(path, settings)
        self.document = self.workspace.document
        self.lights = Lights(self.document)
        self.on_palette, self.map_view = view == "lit", "normals"
        self.camera = ViewCamera()
        self.place, self.time, self.playing = 0, 0.0, True
        self.tool, self.brush = "light", Brush(normal=(0, _LEAN, _LEAN))
        self.snap, self.mirror, self.every_frame, self.tolerance = True, "", False, 0.08
        self.selection: Mask | None = None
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
        if opening := self.workspace.opening:
            return f"opening {opening.name}..."
        return self._message if time.monotonic() < self._said_at + _MESSAGE else self.document.error

    @property
    def lively(self) -> bool:
        """Whether the picture can change without any input."""
        animated = self.playing and len(self.subject.frames) > 1
        working = self.document.busy or self.workspace.opening is not None
        return animated or working or self.lights.orbit is not None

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
        if self.lights.orbit is not None:
            self.lights.orbit += seconds
        with self.reporting():
            self.workspace.poll()
        if self.document is not self.workspace.document:
            self.document = self.lights.document = self.workspace.document
            self.place, self.time, self.selection, self._layout = 0, 0, None, None
            self.camera.fitting = True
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
        self.lights.number = min(self.lights.number, len(self.document.draft.lighting.lights) - 1)

    def lights_now(self) -> list[Light]:
        """The lights as they fall on the board at this moment."""
        return self.lights.on(self.lit_area, self.pointer if self.tool == "light" else None)

    @property
    def lit_area(self) -> pygame.Rect:
        """What the lights are placed around: the art or, if that is large, the part in view."""
        return (max(self.extent.size) > _LARGEST_LIT_WHOLE and self.camera.visible) or self.extent

    # ---- Files and frames

    def open(self, path: Path) -> None:
        """Open a file or a folder of art, or light with a palette file."""
        if path.suffix.lower() in _PALETTE_FILES:
            self.document.use_palette(str(path))
            self.on_palette = True
        else:
            self.workspace.open(path)
            self.update(0)

    def step_file(self, way: int) -> None:
        self.workspace.step(way)
        self.update(0)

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
        with self.reporting():
            self.workspace.finish()
        self.update(0)

    def close(self) -> None:
        self.workspace.close()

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
        if self.on_palette and self.document.draft.ramps:
            self.document.save_ramps()
        playing = self.subject.frames if self.playing else ()
        return snippet(self.document, self.board, self.lights_now(), self.on_palette, playing)
