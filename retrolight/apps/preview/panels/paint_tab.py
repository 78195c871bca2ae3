"""The Paint tab: the brush's direction and size, the solids, and where a stroke is repeated."""

import math
from functools import lru_cache, partial

import numpy as np
import pygame

from retrolight.apps.preview import keys, marks
from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.panels.bake_tab import setting_control
from retrolight.apps.preview.panels.controls import PanelControls, Scale
from retrolight.apps.preview.panels.dialogs import Dialogs
from retrolight.apps.preview.views import surface_of
from retrolight.brushes import regions
from retrolight.brushes.brush import Brush, Ground, dab

_BALL = 132
_ICON = 30
_TIPS = {
    "paint": "Make the selection one flat plane that faces the brush's direction.",
    "dome": "Blow the selection up into a dome.",
    "column": "Make the selection an upright cylinder.",
    "log": "Make the selection a cylinder that lies on its side.",
    "bevel": "Give the selection a flat top, and a slope as wide as the brush.",
}
_COMPASS = ("right", "up, right", "up", "up, left", "left", "down, left", "down", "down, right")


def build(ui: PanelControls, editor: Editor, _: Dialogs) -> None:
    for section in _direction, _brush, _selection, _frames:
        section(ui, editor)


def _direction(ui: PanelControls, editor: Editor) -> None:
    ui.heading("Direction")
    row = ui.row(_BALL + 14)
    area = pygame.Rect(row.topleft, (_BALL + 14, _BALL + 14))
    ball = pygame.Rect(7, 7, _BALL, _BALL)

    def draw_ball(surface: pygame.Surface, state: tuple[int | None, tuple[float, ...]]) -> None:
        surface.blit(marks.ball_picture(_BALL, state[0]), ball)
        marks.mark_normal(surface, ball, state[1])

    def pick(point: tuple[int, int]) -> None:
        marks.pick_from_ball(editor, ball, point)
        if editor.tool in ("light", "pan", "pick", "ramp"):
            editor.tool = "paint"

    ui.picture(
        area,
        "ball",
        lambda: (editor.document.picture.face_count if editor.snap else None, editor.brush.normal),
        draw_ball,
        pick,
    )
    side = pygame.Rect(area.right + 8, row.y + 8, row.w - area.w - 8, 26)
    for name, snap, tip in (
        ("Faces", True, "Pick one of the faces that palette lighting uses."),
        ("Any", False, "Pick any direction."),
    ):
        ui.choice(
            side, {name: snap}, lambda: editor.snap, partial(setattr, editor, "snap"), tips=[tip]
        )
        side = side.move(0, 30)
    ui.label(side.move(0, 26), lambda: _heading(editor.brush.normal), "dim")
    ui.label(side.move(0, 46), lambda: _lean(editor.brush.normal), "dim")


def _brush(ui: PanelControls, editor: Editor) -> None:
    ui.heading("Brush")
    ui.slider(
        "Size",
        Scale(1, keys.MAX_BRUSH),
        lambda: editor.brush.size,
        lambda size: editor.set_brush(size=size),
        "In pixels. The keys are [ and ].",
    )
    ui.slider(
        "Strength",
        Scale(0.1, 3.0),
        lambda: editor.brush.strength,
        lambda strength: editor.set_brush(strength=strength),
        "How much a brush smooths or raises, and how deep a solid is.",
    )
    ui.slider(
        "Keep detail",
        Scale(0.0, 1.0),
        lambda: editor.brush.detail,
        lambda detail: editor.set_brush(detail=detail),
        "How much of the fine relief that is there, such as planks, shows through a new surface.",
    )
    _mirrors(ui, editor)


def _selection(ui: PanelControls, editor: Editor) -> None:
    ui.heading("Selection")
    ui.slider(
        "Tolerance",
        Scale(0.0, 1.0),
        lambda: editor.tolerance,
        partial(setattr, editor, "tolerance"),
        "How far from the colour that you click a selection by colour or by shape goes.",
    )
    everything, nothing, reset = ui.split(ui.row(), 3)
    ui.button(everything, "All", editor.select_all, "Select the whole frame. (Ctrl+A)")
    ui.button(nothing, "None", partial(editor.select, None), "Select nothing. (Esc)")
    ui.button(
        reset, "Erase", partial(editor.fill, "erase"), "Erase the selection's strokes. (Delete)"
    )
    ui.top += 4
    parts = ui.split(ui.row(44), len(keys.SOLIDS))
    ui.top -= 4
    names = ui.split(ui.row(18), len(keys.SOLIDS))
    for n, (brush, title) in enumerate(keys.SOLIDS.items()):
        ui.button(
            parts[n],
            title,
            partial(editor.fill, brush),
            f"{_TIPS[brush]} (F{n + 1})",
            picture=partial(_solid_icon, editor, brush),
        )
        ui.label(names[n].inflate(4, 0), title, "caption")


def _frames(ui: PanelControls, editor: Editor) -> None:
    ui.heading("Other frames")
    if ui.built_for(lambda: len(editor.document.picture.frames) == 1):
        setting_control(ui, editor, "frame", "Frame size")
    if ui.built_for(lambda: len(editor.document.picture.shapes) > 1):
        now, always = ui.split(ui.row(), 2)
        ui.button(
            now,
            "Carry now",
            editor.carry,
            "Give this frame's strokes to the other frames, wherever the art matches. (A)",
        )
        ui.button(
            always,
            "As I paint",
            lambda: setattr(editor, "every_frame", not editor.every_frame),
            "Carry each stroke as it is made.",
            chosen=lambda: editor.every_frame,
        )


def _mirrors(ui: PanelControls, editor: Editor) -> None:
    def add(rect: pygame.Rect, axis: str, name: str) -> None:
        toggle, tip = partial(keys.toggle_mirror, axis, editor), f"Mirror strokes. ({axis.upper()})"
        ui.button(rect, name, toggle, tip, chosen=lambda: axis in editor.mirror)

    across, down = ui.split(ui.row(name="Mirror"), 2)
    add(across, "x", "Left/right")
    add(down, "y", "Up/down")


def _heading(normal: tuple[float, ...]) -> str:
    x, y, _ = normal
    return _COMPASS[round(math.atan2(y, x) / math.tau * 8) % 8] if x or y else "flat"


def _lean(normal: tuple[float, ...]) -> str:
    return f"leans {math.degrees(math.acos(min(normal[2], 1))):.0f}\N{DEGREE SIGN}"


def _solid_icon(editor: Editor, brush: str) -> pygame.Surface:
    return _drawn_by(
        Brush(brush, size=7, normal=editor.brush.normal if brush == "paint" else (0, 0, 1))
    )


@lru_cache(maxsize=16)
def _drawn_by(brush: Brush) -> pygame.Surface:
    """Each solid's icon is its own result."""
    region = regions.tip(_ICON) if brush.name == "dome" else np.ones((_ICON, _ICON), bool)
    if brush.name in ("column", "log"):
        region[:, :5] = region[:, -5:] = False
        region = region if brush.name == "column" else region.T
    made = dab(brush, Ground(np.zeros((_ICON, _ICON, 3), np.float32), region, region))
    return surface_of(np.dstack([made.colors, region * np.uint8(255)]))
