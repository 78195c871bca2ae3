"""The Bake tab. It is built from the table of settings, so a new one appears by itself."""

from functools import partial
from typing import Any

from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.panels.controls import PanelControls, Scale
from retrolight.apps.preview.panels.dialogs import Dialogs
from retrolight.bake.options import Options
from retrolight.bake.settings import SETTINGS, SurfaceOptions

_MOST_BUTTONS = 4  # more choices than this make a menu
_OF_THE_FILE = ("frame", "margin", "spacing", "upscale")


def build(ui: PanelControls, editor: Editor, _: Dialogs) -> None:
    surface = [name for name in SurfaceOptions.__annotations__ if name not in _OF_THE_FILE]
    ui.heading("Automatic surface")
    # Menus come first, where their lists have room to open.
    for name in sorted(surface, key=lambda name: (not _is_menu(name), not SETTINGS[name][0].span)):
        setting_control(ui, editor, name, name.title())
    ui.heading("Sheet")
    for name in _OF_THE_FILE:
        setting_control(ui, editor, name, name.title())
    ui.top += 8
    revert, bake = ui.split(ui.row(), 2)
    ui.button(revert, "Revert", lambda: editor.document.revert(), "Go back to what was last saved.")
    ui.button(bake, "Write the maps", editor.bake, "As retrolight bake does. (Ctrl+B)")


def _is_menu(name: str) -> bool:
    return len(SETTINGS[name][0].choices) > _MOST_BUTTONS


def setting_control(ui: PanelControls, editor: Editor, name: str, title: str) -> None:
    """The widget that suits a setting's kind of value."""
    kind, tip = SETTINGS[name]
    read, default = partial(editor.setting, name), getattr(Options(), name)

    def write(value: Any) -> None:
        editor.document.choose(**{name: value})

    if kind.span and name not in _OF_THE_FILE:  # few numbers fit a sheet, so those are typed
        ui.slider(title, Scale(*kind.span), read, write, tip, partial(write, default))
    elif _is_menu(name):
        choices = ui.built_for(editor.methods) if name == "method" else kind.choices
        ui.menu(title, {str(choice): choice for choice in choices}, read, write)
    elif kind.choices:
        options = {{"True": "on", "False": "off"}.get(str(c), str(c)): c for c in kind.choices}
        current = (
            (lambda: read() or editor.document.picture.face_count) if name == "faces" else read
        )
        ui.choice(ui.row(24, title), options, current, write, tips=[tip])
    else:
        ui.entry(title, lambda: _as_typed(read()), lambda text: write(text or default), tip)


def _as_typed(value: Any) -> str:
    if isinstance(value, tuple):
        return "x".join(map(str, value))
    return "" if value is None else str(value)
