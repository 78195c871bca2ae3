"""What each tool does with the mouse."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pygame

from retrolight import faces
from retrolight.apps.preview.editor import Editor
from retrolight.arrays import Mask, Pixels
from retrolight.brushes import regions
from retrolight.brushes.regions import Spot
from retrolight.editing.board import window
from retrolight.editing.live_maps import gather
from retrolight.formats.maps import normal_map

_NEAR = 7  # screen pixels within which a click closes a lasso


class Gesture:
    """What a tool does from the press of a button on. Spots are pixels of the board."""

    def __init__(self, editor: Editor, spot: Spot) -> None:
        self.editor = editor
        self.outline: list[Spot] = []
        """What to draw while it lasts."""

    def move(self, spot: Spot) -> None:
        """The mouse is here, with the button down. It is also called for the press itself."""

    def hover(self, spot: Spot) -> None:
        """The mouse is here, with the button up."""

    def release(self) -> bool:
        """The button is up. Returns whether the gesture is over."""
        return True

    def finish(self) -> None:
        """End it now, with what it has."""
        self.release()


class MoveLight(Gesture):
    def move(self, spot: Spot) -> None:
        self.editor.lights.put(self.editor.lit_area, spot)


class BrushDrag(Gesture):
    def __init__(self, brush: str, editor: Editor, spot: Spot) -> None:
        super().__init__(editor, spot)
        self._stroke = editor.stroke(brush, spot)

    def move(self, spot: Spot) -> None:
        self._stroke.to(spot)

    def release(self) -> bool:
        self.editor.end(self._stroke)
        return True


class PickNormal(Gesture):
    def move(self, spot: Spot) -> None:
        editor, maps = self.editor, self.editor.document.maps
        if (place := drawn_place(editor, spot)) is None:
            return
        normal = normal_map.decode(maps.normals.reshape(-1, 4)[place])
        if editor.snap:
            normal = faces.directions(maps.picture.face_count)[maps.faces.flat[place]]
        editor.set_brush(normal=tuple(normal.tolist()))

    def release(self) -> bool:
        if self.editor.tool == "pick":
            self.editor.tool = "paint"
        return True


class PickColor(Gesture):
    def __init__(self, editor: Editor, spot: Spot) -> None:
        super().__init__(editor, spot)
        picture, palette = editor.document.picture, editor.document.palette
        if (place := drawn_place(editor, spot)) is not None:
            own = np.array_equal(palette.colors, picture.palette.colors)
            indices = picture.indices if own else palette.match(picture.pixels)
            editor.pick_color(int(indices.flat[place]))


class SelectAlike(Gesture):
    def __init__(
        self, find: Callable[[Pixels, Spot, float], Mask], editor: Editor, spot: Spot
    ) -> None:
        super().__init__(editor, spot)
        board = editor.board
        region, cell = np.zeros(board.places.shape, bool), board.cell_at(spot)
        if cell.collidepoint(spot):
            pixels = gather(editor.document.maps.pixels, board.places[window(cell)])
            within = spot[0] - cell.x, spot[1] - cell.y
            region[window(cell)] = find(pixels, within, editor.tolerance)
        editor.select(region, _combining())


class SelectBox(Gesture):
    def __init__(self, editor: Editor, spot: Spot) -> None:
        super().__init__(editor, spot)
        self._start, self._how, editor.playing = spot, _combining(), False

    def move(self, spot: Spot) -> None:
        self.outline = [self._start, (spot[0], self._start[1]), spot, (self._start[0], spot[1])]

    def release(self) -> bool:
        region = regions.box(self.editor.board.places.shape, self._start, self.outline[2])
        clicked = self._start == self.outline[2] and self._how == "replace"
        self.editor.select(None if clicked else region, self._how)
        return True


class Lasso(Gesture):
    """Dragged, it is drawn freehand. Clicked, it goes from corner to corner."""

    def __init__(self, editor: Editor, spot: Spot) -> None:
        super().__init__(editor, spot)
        self._corners, self._how, editor.playing = [spot], _combining(), False
        self._pressed, self._clicking = spot, False

    def move(self, spot: Spot) -> None:
        if not self._clicking and spot != self._corners[-1]:
            self._corners.append(spot)
        self._pressed = spot
        self.hover(spot)

    def hover(self, spot: Spot) -> None:
        self.outline = [*self._corners, spot]

    def release(self) -> bool:
        if not self._clicking and len(self._corners) < 3:
            self._corners, self._clicking = self._corners[:1], True
            return False
        ends = (pygame.Vector2(self._corners[end]) for end in (0, -1))
        nearest = min(end.distance_to(self._pressed) for end in ends) * self.editor.camera.zoom
        if self._clicking and nearest > _NEAR:
            self._corners.append(self._pressed)
            return False
        self.finish()
        return True

    def finish(self) -> None:
        region = regions.lasso(self.editor.board.places.shape, self._corners)
        self.editor.select(region if len(self._corners) > 1 else None, self._how)


def drawn_place(editor: Editor, spot: Spot) -> int | None:
    """The flat index in the picture of a pixel of the board, unless nothing is drawn there."""
    if not editor.board.rect.collidepoint(spot):
        return None
    place = int(editor.board.places[spot[1], spot[0]])
    return place if place >= 0 and editor.document.maps.pixels.reshape(-1, 4)[place, 3] else None


def _combining() -> str:
    held = pygame.key.get_mods()
    subtracting = held & (pygame.KMOD_CTRL | pygame.KMOD_GUI)
    return "add" if held & pygame.KMOD_SHIFT else "subtract" if subtracting else "replace"


class Tool(NamedTuple):
    key: str
    title: str
    hint: str
    begin: Callable[[Editor, Spot], Gesture]


_SELECTING = "Shift adds and Ctrl takes away."
TOOLS = {
    "light": Tool("l", "Light", "Click or drag to place it. The wheel raises it.", MoveLight),
    "pan": Tool("h", "Pan", "Drag the picture. Ctrl and the wheel zoom.", Gesture),
    "paint": Tool(
        "b", "Brush", "Paint a direction. The right button picks one.", partial(BrushDrag, "paint")
    ),
    "pick": Tool("i", "Pick", "Take a direction from the picture.", PickNormal),
    "smooth": Tool("u", "Smooth", "Even out bumps and noise.", partial(BrushDrag, "smooth")),
    "raise": Tool("r", "Raise", "Draw a ridge, a rivet or a fold.", partial(BrushDrag, "raise")),
    "dent": Tool("d", "Dent", "Cut a groove or a crack.", partial(BrushDrag, "dent")),
    "glow": Tool("g", "Glow", "Paint what stays bright in the dark.", partial(BrushDrag, "glow")),
    "erase": Tool("e", "Eraser", "Go back to the automatic result.", partial(BrushDrag, "erase")),
    "color": Tool("c", "Select by colour", _SELECTING, partial(SelectAlike, regions.by_color)),
    "shape": Tool("w", "Select by shape", _SELECTING, partial(SelectAlike, regions.by_shape)),
    "box": Tool("v", "Select a box", _SELECTING, SelectBox),
    "lasso": Tool(
        "q", "Lasso", f"Drag, or click each corner and then the first. {_SELECTING}", Lasso
    ),
    "ramp": Tool("p", "Ramp", "Click a pixel to see and edit its ramp.", PickColor),
}
