"""The Light tab: the game's canvas, and its lights."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pygame

from retrolight.apps.preview import keys
from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.panels.controls import PanelControls, Scale
from retrolight.apps.preview.panels.dialogs import Dialogs
from retrolight.colour.dither import PATTERNS
from retrolight.formats.palette.builtin import PALETTES
from retrolight.runtime.canvas import Canvas
from retrolight.runtime.light import Light

_MOST_LIGHTS = 8  # that the row of buttons has room for
_CANVAS = {
    "daylight": (Scale(0.0, 1.0), "From night to day, when the art shows as drawn."),
    "bands": (Scale(0, 32), "Steps between no light and full light. 0 is smooth."),
    "specular": (Scale(0.0, 2.0), "How strongly surfaces glint, on the RGB path."),
}
_LIGHT = {
    "height": (Scale(0, 512), "In pixels. Lower is more raking. The wheel changes it too."),
    "radius": (Scale(1, 2048), "The distance at which its light ends, in pixels."),
    "energy": (Scale(0.0, 4.0), "Its brightness."),
}
_FROM_FILE = "\0"


def build(ui: PanelControls, editor: Editor, dialogs: Dialogs) -> None:
    _canvas(ui, editor, dialogs)
    _lights(ui, editor, dialogs)


def palette_menu(ui: PanelControls, editor: Editor, dialogs: Dialogs) -> None:
    """The palette that the game lights with."""
    options: dict[str, str | None] = {"the art's own": None, **{name: name for name in PALETTES}}
    if (current := editor.document.draft.lighting.palette) not in options.values():
        options[Path(str(current)).name] = current

    def use(name: str | Path | None) -> None:
        if name == _FROM_FILE:
            dialogs.ask_path(
                "A palette, a ramp file or a picture", editor.document.path.parent, use
            )
        else:
            editor.document.use_palette(None if name is None else str(name))
            editor.on_palette = True

    options["from a file..."] = _FROM_FILE
    ui.menu("Colours", options, lambda: editor.document.draft.lighting.palette, use)


def _canvas(ui: PanelControls, editor: Editor, dialogs: Dialogs) -> None:
    plain = Canvas((1, 1))

    def read(name: str) -> Any:
        return editor.document.draft.lighting.options.get(name, getattr(plain, name))

    def write(name: str, value: Any) -> None:
        editor.lights.set_canvas(**{name: value})

    def ambient() -> tuple[int, ...]:
        return tuple(pygame.Color(read("ambient")))

    ui.heading("Canvas")
    palette_menu(ui, editor, dialogs)
    ui.choice(
        ui.row(name="Path"),
        {"Palette": True, "RGB": False},
        lambda: editor.on_palette,
        partial(setattr, editor, "on_palette"),
    )
    dithers = {"none": None, **{name: name for name in PATTERNS}}
    ui.menu("Dither", dithers, partial(read, "dither"), partial(write, "dither"))
    ui.choice(
        ui.row(name="Banding"),
        {"Even": "even", "Linear": "linear"},
        partial(read, "banding"),
        partial(write, "banding"),
    )
    rect = ui.row(name="Ambient")
    ui.button(
        rect,
        "Ambient",
        lambda: dialogs.ask_color("Ambient", ambient(), partial(write, "ambient")),
        "The light where no lamp reaches.",
        picture=lambda: _swatch(ambient(), rect.w - 8, rect.h - 8),
    )
    for name, (scale, tip) in _CANVAS.items():
        reset = partial(write, name, None)
        ui.slider(name.title(), scale, partial(read, name), partial(write, name), tip, reset)


def _lights(ui: PanelControls, editor: Editor, dialogs: Dialogs) -> None:
    def chosen() -> Light:
        return editor.lights_now()[editor.lights.number]

    def write(name: str, value: Any) -> None:
        editor.lights.set(**{name: value})

    def add_button(rect: pygame.Rect, number: int) -> None:
        ui.button(
            rect,
            f"light {number + 1}",
            partial(setattr, editor.lights, "number", number),
            chosen=lambda: editor.lights.number == number,
            picture=lambda: _swatch(editor.lights_now()[number].color, 14, 14),
        )

    ui.heading("Lights")
    count = ui.built_for(lambda: len(editor.document.draft.lighting.lights))
    for first in range(0, count, _MOST_LIGHTS):
        for number, rect in enumerate(ui.split(ui.row(), _MOST_LIGHTS)[: count - first], first):
            add_button(rect, number)
    add, remove = ui.split(ui.row(), 2)
    ui.button(add, "Add a light", editor.lights.add, "(N)")
    ui.button(remove, "Remove", editor.lights.remove)
    rect = ui.row(name="Colour")
    ui.button(
        rect,
        "Colour",
        lambda: dialogs.ask_color("The light's colour", chosen().color, partial(write, "color")),
        picture=lambda: _swatch(chosen().color, rect.w - 8, rect.h - 8),
    )

    def read(name: str) -> Any:
        return getattr(chosen(), name)

    for name, (scale, tip) in _LIGHT.items():
        reset = partial(write, name, None)
        ui.slider(name.title(), scale, partial(read, name), partial(write, name), tip, reset)
    follow, orbit = ui.split(ui.row(), 2)
    ui.button(
        follow,
        "Follow the mouse",
        partial(keys.toggle_following, editor),
        "While the tool is the light. A click puts it down. (F)",
        chosen=lambda: editor.lights.following,
    )
    ui.button(
        orbit,
        "Circle",
        partial(keys.toggle_orbit, editor),
        "Let it circle the sprite, even while you paint. (O)",
        chosen=lambda: editor.lights.orbit is not None,
    )


@lru_cache(maxsize=64)
def _swatch(color: tuple[int, ...], width: int, height: int) -> pygame.Surface:
    surface = pygame.Surface((width, height), pygame.SRCALPHA)
    pygame.draw.rect(
        surface, color, surface.get_rect(), border_radius=height // 2 if width == height else 2
    )
    return surface
