"""How the panels look: colours, type and icons."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pygame

from retrolight.apps.preview.marks import ACCENT, DARK
from retrolight.apps.preview.views import surface_of

PANEL = "#22232f"
_WELL, _RAISED, _HOVERED, _CHOSEN = "#15151d", "#343648", "#44475e", "#575b7e"
_TEXT, _DIM, _FAINT = "#d8dbe8", "#9498b0", "#585b72"
_ACCENT, _DARK = (f"#{bytes(color).hex()}" for color in (ACCENT, DARK))
_ICON_COLORS = {"#": _TEXT, "+": _DIM, "-": _FAINT, "o": _ACCENT, ".": "#00000000"}

_FLAT = {"shape": "rectangle", "border_width": "0", "shadow_width": "0"}
_ROUND = _FLAT | {"shape": "rounded_rectangle", "shape_corner_radius": "4"}
_LEFT = {"text_horiz_alignment": "left", "text_horiz_alignment_padding": "0"}
_STATES = ("normal", "hovered", "selected", "active", "disabled")


def _states(part: str, *colors: str) -> dict[str, str]:
    return {f"{state}_{part}": color for state, color in zip(_STATES, colors, strict=True)}


def _font(size: int, bold: bool = False) -> dict[str, str]:
    return {"name": "noto_sans", "size": str(size), "bold": str(int(bold))}


THEME: dict[str, Any] = {
    "defaults": {
        "colours": {
            **_states("bg", _RAISED, _HOVERED, _CHOSEN, _CHOSEN, PANEL),
            **_states("text", _TEXT, "#ffffff", "#ffffff", "#ffffff", _FAINT),
            **_states("border", *[_HOVERED] * 5),
            "dark_bg": _WELL,
        }
    },
    "panel": {"colours": {"dark_bg": PANEL}, "misc": _FLAT},
    "button": {
        "font": _font(13),
        "misc": _ROUND | {"tool_tip_delay": "0.5", "text_horiz_alignment_padding": "2"},
    },
    "@quiet": {"colours": {"normal_bg": PANEL, "normal_text": _DIM}},
    "@primary": {
        "colours": {
            **_states("bg", _RAISED, _HOVERED, _ACCENT, _CHOSEN, PANEL),
            "selected_text": _DARK,
        }
    },
    "label": {"font": _font(13), "misc": _LEFT},
    "@dim": {"colours": {"normal_text": _DIM}},
    "@notice": {"colours": {"normal_text": _ACCENT}},
    "@value": {"colours": {"normal_text": _DIM}, "misc": {"text_horiz_alignment": "right"}},
    "@heading": {"font": _font(11, bold=True), "colours": {"normal_text": _DIM}},
    "@title": {"font": _font(13, bold=True)},
    "@centred": {"misc": {"text_horiz_alignment": "center"}},
    "@caption": {
        "font": _font(11),
        "colours": {"normal_text": _DIM},
        "misc": {"text_horiz_alignment": "center"},
    },
    "horizontal_slider": {
        "colours": {"dark_bg": "#00000000"},
        "misc": _FLAT | {"enable_arrow_buttons": "0", "sliding_button_width": "14"},
    },
    "horizontal_slider.#sliding_button": {
        "colours": _states("bg", _TEXT, "#ffffff", "#ffffff", "#ffffff", _FAINT),
        "misc": _FLAT | {"shape": "ellipse"},
    },
    "colour_picker_dialog.colour_channel_editor.horizontal_slider": {"colours": {"dark_bg": _WELL}},
    "vertical_scroll_bar": {
        "misc": _FLAT | {"enable_arrow_buttons": "0"},
    },
    "vertical_scroll_bar.#sliding_button": {"misc": _ROUND},
    "drop_down_menu": {"colours": {"dark_bg": _RAISED}, "misc": _FLAT},
    "drop_down_menu.button": {
        "font": _font(13),
        "misc": _FLAT | _LEFT | {"text_horiz_alignment_padding": "8"},
    },
    "selection_list": {"misc": _FLAT | {"list_item_height": "22"}},
    "text_entry_line": {"font": _font(13), "misc": _ROUND | {"padding": "6,1"}},
    "tool_tip": {"misc": {"rect_width": "230"}},
    "tool_tip.text_box": {"font": _font(12), "misc": _FLAT | {"border_width": "1"}},
    "#ok_button": {"misc": {"text_horiz_alignment_padding": "24"}},
    "#cancel_button": {"misc": {"text_horiz_alignment_padding": "12"}},
    "file_dialog.#file_display_list.#file_list_item": {"colours": {"normal_bg": _WELL}},
    "file_dialog.#file_display_list.#directory_list_item": {"colours": {"normal_bg": PANEL}},
    "window": {"colours": {"dark_bg": PANEL}},
}


def small_font() -> pygame.font.Font:
    """The panels' typeface, for text that is drawn on the picture."""
    return pygame.font.Font(str(files("pygame_gui.data") / "NotoSans-Regular.ttf"), 11)


def track(width: int, share: float) -> pygame.Surface:
    """The line behind a slider's knob, filled this far."""
    surface = pygame.Surface((width, 4), pygame.SRCALPHA)
    pygame.draw.rect(surface, _WELL, (0, 0, width, 4), border_radius=2)
    pygame.draw.rect(surface, _ACCENT, (0, 0, round(width * share), 4), border_radius=2)
    return surface


@cache
def icon(name: str, faint: bool = False) -> pygame.Surface:
    """One of icons.txt, at twice its size."""
    drawings = (files(__package__) / "icons.txt").read_text("utf-8").split("\n\n")
    rows = next(rows for title, *rows in map(str.split, drawings) if title == name)
    colors = _ICON_COLORS | {"#": _FAINT} if faint else _ICON_COLORS
    pixels = np.array([[tuple(pygame.Color(colors[dot])) for dot in row] for row in rows], np.uint8)
    return pygame.transform.scale_by(surface_of(pixels), 2)
