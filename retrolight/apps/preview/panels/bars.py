"""The strips around the panes: files, tools, views, frames and status."""

from functools import partial

import numpy as np
import pygame

from retrolight.apps.preview import keys
from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.panels.controls import PanelControls
from retrolight.apps.preview.panels.dialogs import Dialogs
from retrolight.apps.preview.panels.theme import icon
from retrolight.apps.preview.tools import TOOLS, drawn_place
from retrolight.apps.preview.views import VIEWS, surface_of
from retrolight.editing.board import places_of, window
from retrolight.editing.live_maps import gather

_STARTS_A_GROUP = ("paint", "color", "ramp")
_TOOL, _THUMBNAIL = 34, 44  # pixels


def open_dialog(editor: Editor, dialogs: Dialogs) -> None:
    dialogs.ask_path("Open a file or a folder", editor.document.path.parent, editor.open)


def top_bar(ui: PanelControls, editor: Editor, dialogs: Dialogs) -> None:
    def add(x: int, name: str, key: str, tip: str, faint: str = "") -> None:
        ui.button(
            pygame.Rect(x, 6, 30, 28),
            key,
            partial(keys.KEYS[key], editor),
            tip,
            picture=lambda: icon(name, bool(faint) and not getattr(editor.document.history, faint)),
            style="quiet",
        )

    ui.button(
        pygame.Rect(8, 6, 36, 28),
        "open",
        partial(open_dialog, editor, dialogs),
        "Open a file or a folder, or drop one on the window. (Ctrl+O)",
        picture=partial(icon, "open"),
        style="quiet",
    )
    left = 60
    if ui.built_for(lambda: len(editor.workspace.files) > 1):
        add(52, "previous", "page up", "The previous file. (Page Up)")
        add(82, "next", "page down", "The next file. (Page Down)")
        left = 120
    right = ui.width
    ui.label(
        pygame.Rect(left, 6, max(right - left - 330, 20), 28), partial(_title, editor), "title"
    )
    add(right - 316, "undo", "ctrl+z", "Undo. (Ctrl+Z)", "can_undo")
    add(right - 284, "redo", "ctrl+y", "Redo. (Ctrl+Y)", "can_redo")
    tip = "A program that draws what you see. (Ctrl+C)"
    ui.button(
        pygame.Rect(right - 238, 6, 112, 28), "Copy Python", partial(keys.copy_python, editor), tip
    )
    ui.button(
        pygame.Rect(right - 122, 6, 110, 28),
        "Save",
        editor.save,
        "Save the settings and the ramps. Strokes are saved as you paint. (S)",
        chosen=lambda: editor.document.unsaved,
        style="primary",
    )


def tool_bar(ui: PanelControls, editor: Editor, _: Dialogs) -> None:
    """One column or, in a low window, two."""

    def add(name: str, rect: pygame.Rect) -> None:
        tool = TOOLS[name]
        ui.button(
            rect,
            name,
            partial(setattr, editor, "tool", name),
            f"{tool.title} ({tool.key.upper()}). {tool.hint}",
            chosen=lambda: editor.tool == name,
            picture=partial(icon, name),
            style="quiet",
        )

    free: list[pygame.Rect] = []
    for name in TOOLS:
        if name in _STARTS_A_GROUP:
            free, ui.top = [], ui.top + 10
        if not free:
            free = ui.split(ui.row(_TOOL), ui.width // _TOOL)
            ui.top -= 2
        add(name, free.pop(0))


def view_bar(ui: PanelControls, editor: Editor, _: Dialogs) -> None:
    tips = [f"Key {number}" for number in range(1, len(VIEWS) + 1)]
    ui.choice(
        pygame.Rect(0, 2, 156, 26),
        {"Palette": True, "RGB": False},
        lambda: editor.on_palette,
        partial(setattr, editor, "on_palette"),
        "quiet",
        tips[:2],
    )
    ui.choice(
        pygame.Rect(ui.width // 2 + 1, 2, min(300, ui.width // 2), 26),
        {view.title(): view for view in VIEWS[2:]},
        lambda: editor.map_view,
        partial(setattr, editor, "map_view"),
        "quiet",
        tips[2:],
    )


def frame_strip(ui: PanelControls, editor: Editor, _: Dialogs) -> None:
    """The animation or the sheet that is shown, and a page of its frames."""
    subject = ui.built_for(lambda: editor.subject)

    def add(x: int, key: str, tip: str, name: str = "") -> None:
        ui.button(
            pygame.Rect(x, 16, 28, 28),
            key,
            partial(keys.KEYS[key], editor),
            tip,
            picture=lambda: icon(name or ("pause" if editor.playing else "play")),
            style="quiet",
        )

    add(0, "left", "The previous animation, sheet or frame. (Left)", "previous")
    ui.label(pygame.Rect(28, 16, 104, 28), subject.name, "centred")
    add(132, "right", "The next animation, sheet or frame. (Right)", "next")
    if len(subject.frames) < 2:
        return
    add(168, "space", "Play or pause. (Space)")
    pitch = _THUMBNAIL + 8
    room = max((ui.width - 204) // pitch, 1)
    first = ui.built_for(lambda: editor.step // room * room)

    def add_frame(step: int) -> None:
        thumbnail = _thumbnail(editor, subject.frames[step])
        ui.button(
            pygame.Rect(204 + (step - first) * pitch, 6, pitch - 4, pitch - 4),
            f"step {step}",
            partial(editor.go_to_step, step),
            f"Frame {subject.frames[step]}. Comma and full stop step through them.",
            chosen=lambda: editor.step == step,
            picture=lambda: thumbnail,
        )

    for step in range(first, min(first + room, len(subject.frames))):
        add_frame(step)


def status_bar(ui: PanelControls, editor: Editor, _: Dialogs) -> None:
    def hint() -> str:
        tool = TOOLS[editor.tool]
        return "" if editor.message else f"{tool.title}: {tool.hint}"

    line = pygame.Rect(12, 1, max(ui.width - 350, 20), 22)
    ui.label(line, hint, "dim")
    ui.label(pygame.Rect(12, 1, ui.width - 24, 22), lambda: editor.message, "notice")
    ui.label(pygame.Rect(ui.width - 332, 1, 320, 22), partial(_whereabouts, editor), "value")


def _title(editor: Editor) -> str:
    count = f"    {editor.workspace.number + 1} of {len(editor.workspace.files)}" * (
        len(editor.workspace.files) > 1
    )
    return editor.document.path.name + count


def _whereabouts(editor: Editor) -> str:
    if len(editor.message) > 80:  # it needs the whole line
        return ""
    parts = ["baking"] * editor.document.baking
    if editor.pointer and (place := drawn_place(editor, editor.pointer)) is not None:
        x, y = editor.pointer
        parts += [f"{x}, {y}", f"face {editor.document.maps.faces.flat[place]}"]
    width, height = editor.board.rect.size
    return "     ".join([*parts, f"{width}x{height}", f"{editor.camera.zoom:.0%}"])


def _thumbnail(editor: Editor, number: int) -> pygame.Surface:
    picture = editor.document.picture
    places = places_of(picture.frames[number], picture.pixels.shape[1])
    if (cropped := places[window(editor.extent)]).size and not editor.board.tiled:
        places = cropped
    step = -(-max(places.shape) // _THUMBNAIL)
    pixels = gather(editor.document.maps.pixels, places[::step, ::step])
    return pygame.transform.scale_by(
        surface_of(pixels), _THUMBNAIL // int(np.max(pixels.shape[:2]))
    )
