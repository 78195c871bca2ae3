"""The keyboard: a table from each key to its command."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import click
import pygame

from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.tools import TOOLS
from retrolight.apps.preview.views import VIEWS
from retrolight.brushes.brush import BRUSHES

MAX_BRUSH = 64
SOLIDS = {"paint": "Plane", "dome": "Dome", "column": "Column", "log": "Log", "bevel": "Bevel"}
"""What a selection can be made into: the brush that does it, and its title. F1 is the first."""


def name_of(event: pygame.event.Event) -> str:
    """A key press as `KEYS` names it. Command counts as Ctrl."""
    name = pygame.key.name(event.key)
    name = name[1:-1] if len(name) == 3 and name[0] == "[" else name  # on the keypad
    shift = "shift+" if event.mod & pygame.KMOD_SHIFT else ""
    ctrl = "ctrl+" if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI) else ""
    return ctrl + shift + name if ctrl + shift + name in KEYS else ctrl + name


def show_view(view: str, editor: Editor) -> None:
    """The two lit views are the left pane's, and the others the right pane's."""
    if view in ("lit", "rgb"):
        editor.on_palette = view == "lit"
    else:
        editor.map_view = view


def toggle_mirror(axis: str, editor: Editor) -> None:
    editor.mirror = "".join(sorted({*editor.mirror} ^ {axis}))


def toggle_orbit(editor: Editor) -> None:
    editor.lights.orbit = 0 if editor.lights.orbit is None else None


def toggle_following(editor: Editor) -> None:
    editor.lights.following = not editor.lights.following
    if editor.lights.following:
        editor.tool, editor.lights.orbit = "light", None


def copy_python(editor: Editor) -> None:
    """It is printed too, since pygame 2.6 and some desktops have no clipboard to offer."""
    code, where = editor.python(), "printed the Python in the terminal"
    click.echo(code)
    with suppress(AttributeError, pygame.error):
        pygame.scrap.put_text(code)
        where = "copied the Python for this picture"
    editor.say(where)


def _step_method(way: int, editor: Editor) -> None:
    names = editor.methods()
    editor.document.choose(method=names[(names.index(editor.setting("method")) + way) % len(names)])
    editor.say(f"method {editor.setting('method')}")


def _step_strength(change: float, editor: Editor) -> None:
    editor.document.choose(strength=round(min(max(editor.setting("strength") + change, 0), 16), 2))
    editor.say(f"strength {editor.setting('strength'):g}")


def _step_size(way: int, editor: Editor) -> None:
    size = editor.brush.size
    editor.set_brush(size=min(max(size + way * (1 + size // 8), 1), MAX_BRUSH))


def _use(tool: str, editor: Editor) -> None:
    editor.tool = tool


KEYS: dict[str, Callable[[Editor], object]] = {
    **{str(number): partial(show_view, view) for number, view in enumerate(VIEWS, 1)},
    **{tool.key: partial(_use, name) for name, tool in TOOLS.items()},
    **{f"f{n}": partial(Editor.fill, brush=brush) for n, brush in enumerate(SOLIDS, 1)},
    "left": lambda editor: editor.step_subject(-1),
    "right": lambda editor: editor.step_subject(1),
    ",": lambda editor: editor.go_to_step(editor.step - 1),
    ".": lambda editor: editor.go_to_step(editor.step + 1),
    "page up": lambda editor: editor.step_file(-1),
    "page down": lambda editor: editor.step_file(1),
    "space": lambda editor: setattr(editor, "playing", not editor.playing),
    "m": partial(_step_method, 1),
    "shift+m": partial(_step_method, -1),
    "up": partial(_step_strength, 0.1),
    "down": partial(_step_strength, -0.1),
    "s": Editor.save,
    "ctrl+s": Editor.save,
    "ctrl+b": Editor.bake,
    "ctrl+c": copy_python,
    "ctrl+z": lambda editor: editor.document.undo(),
    "ctrl+shift+z": lambda editor: editor.document.redo(),
    "ctrl+y": lambda editor: editor.document.redo(),
    "ctrl+a": Editor.select_all,
    "ctrl+d": lambda editor: editor.select(None),
    "return": lambda editor: editor.fill(editor.tool if editor.tool in BRUSHES else "paint"),
    "delete": lambda editor: editor.fill("erase"),
    "backspace": lambda editor: editor.fill("erase"),
    "[": partial(_step_size, -1),
    "]": partial(_step_size, 1),
    "x": partial(toggle_mirror, "x"),
    "y": partial(toggle_mirror, "y"),
    "a": Editor.carry,
    "n": lambda editor: editor.lights.add(),
    "o": toggle_orbit,
    "f": toggle_following,
    "-": lambda editor: editor.camera.zoom_by(-1),
    "=": lambda editor: editor.camera.zoom_by(1),
    "+": lambda editor: editor.camera.zoom_by(1),
    "0": lambda editor: setattr(editor.camera, "fitting", True),
}
