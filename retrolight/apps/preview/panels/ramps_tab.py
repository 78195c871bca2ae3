"""The Ramps tab: one colour's ramp, its two steps, and the whole palette to choose from."""

from functools import partial

import pygame

from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.marks import ACCENT, DARK
from retrolight.apps.preview.panels.controls import PanelControls
from retrolight.apps.preview.panels.dialogs import Dialogs
from retrolight.apps.preview.panels.light_tab import palette_menu
from retrolight.colour.palette import Palette
from retrolight.colour.steps import walk

_SIZES = (16, 32, 64, 128, 256)
_STEPS = {"darker": "In shadow", "lighter": "In light"}


def build(ui: PanelControls, editor: Editor, dialogs: Dialogs) -> None:
    def shown() -> tuple[Palette, int]:
        return editor.document.palette, editor.color

    ui.top += 8
    palette_menu(ui, editor, dialogs)
    ui.heading("Ramp")
    strip = ui.row(56)

    def press_ramp(point: tuple[int, int]) -> None:
        ramp = _ramp(*shown())
        editor.pick_color(ramp[min(max(point[0] * len(ramp) // strip.w, 0), len(ramp) - 1)])

    ui.picture(strip, "ramp strip", shown, _draw_ramp, press_ramp, drags=False)
    ui.label(ui.row(18), lambda: _describe(editor), "dim")

    def add_step(rect: pygame.Rect, step: str) -> None:
        ui.button(
            rect,
            _STEPS[step],
            lambda: setattr(editor, "step_wanted", "" if editor.step_wanted == step else step),
            f"Change the {step} step: click this, and then a colour below or in the picture.",
            chosen=lambda: editor.step_wanted == step,
            style="primary",
        )

    darker, lock, lighter = ui.split(ui.row(), 3)
    add_step(darker, "darker")
    add_step(lighter, "lighter")

    def locked() -> bool:
        return bool(editor.document.palette.locked[editor.color])

    tip = "No light changes a locked colour."
    ui.button(lock, "Lock", lambda: editor.lock_color(not locked()), tip, chosen=locked)

    count = ui.built_for(lambda: len(editor.document.palette))
    ui.heading(f"{count} colour{'s' * (count > 1)}")
    across = 8 if count <= 48 else 12 if count <= 132 else 16
    side = ui.width // across

    def press_grid(point: tuple[int, int]) -> None:
        if (index := point[1] // side * across + min(point[0] // side, across - 1)) < count:
            editor.pick_color(index)

    grid = ui.row(side * -(-count // across))
    ui.picture(grid, "swatches", shown, partial(_draw_grid, across, side), press_grid, drags=False)
    ui.top += 8
    if grown := next((size for size in _SIZES if size >= min(1.25 * count, 256) > count), None):
        tip = "Grow the palette with the shadows and highlights that it lacks."
        ui.button(
            ui.row(), f"Add shades, to {grown} colours", partial(editor.add_shades, grown), tip
        )
    ui.button(
        ui.row(), "Save the ramp file", editor.save_ramps, "Give it to a canvas as its palette."
    )


def _ramp(palette: Palette, index: int) -> list[int]:
    """From dark to light."""
    return [*reversed(palette.shadows(index)), *walk(palette.lighter, index)[1:]]


def _describe(editor: Editor) -> str:
    name = f"#{editor.document.palette.colors[editor.color].tobytes().hex()}"
    if editor.step_wanted:
        return f"Click what {name} becomes {_STEPS[editor.step_wanted].lower()}."
    return f"Colour {editor.color}, {name}"


def _draw_ramp(surface: pygame.Surface, shown: tuple[Palette, int]) -> None:
    """The colour itself stands taller than its steps."""
    (palette, index), (width, height) = shown, surface.get_size()
    ramp = _ramp(palette, index)
    for place, step in enumerate(ramp):
        left, right = (width * edge // len(ramp) for edge in (place, place + 1))
        rect = pygame.Rect(left, 0, right - left, height)
        surface.fill(palette.colors[step].tolist(), rect if step == index else rect.inflate(0, -20))
        if step == index:
            _ring(surface, rect, "white")


def _draw_grid(across: int, side: int, surface: pygame.Surface, shown: tuple[Palette, int]) -> None:
    """The colour is ringed in white, the rest of its ramp has dots, and a lock marks a corner."""
    palette, chosen = shown
    ramp = _ramp(palette, chosen)
    for index, color in enumerate(palette.colors.tolist()):
        rect = pygame.Rect(index % across * side, index // across * side, side - 2, side - 2)
        surface.fill(color, rect)
        if palette.locked[index]:
            x, y = rect.right - 1, rect.top
            points = [(x, y), (x - side // 3, y), (x, y + side // 3)]
            pygame.draw.polygon(surface, ACCENT, points)
        if index == chosen:
            _ring(surface, rect, "white")
        elif index in ramp:
            pygame.draw.circle(surface, DARK, rect.center, 4)
            pygame.draw.circle(surface, "white", rect.center, 2)


def _ring(surface: pygame.Surface, rect: pygame.Rect, color: str) -> None:
    pygame.draw.rect(surface, DARK, rect, 3)
    pygame.draw.rect(surface, color, rect, 2)
