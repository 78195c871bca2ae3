"""The dialogs that ask for a file or a colour. One is open at a time."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pygame
import pygame_gui
from pygame_gui import windows
from pygame_gui.elements import UIWindow


class Dialogs:
    def __init__(self, manager: pygame_gui.UIManager) -> None:
        self._manager = manager
        self.window: UIWindow | None = None
        self._then: Callable[[Any], object] = print
        self._start = self._tried = pygame.Color(0)

    @property
    def is_open(self) -> bool:
        return bool(self.window and self.window.alive())

    def ask_path(self, title: str, start: Path, then: Callable[[Path], object]) -> None:
        """Ask for a file or a folder that exists."""
        dialog = windows.UIFileDialog(
            self._centred(560, 460),
            self._manager,
            title,
            initial_file_path=str(start),
            allow_existing_files_only=True,
            allow_picking_directories=True,
        )
        dialog.delete_button.kill()  # this is no place to lose a file by a slip
        self._show(dialog, then)

    def ask_color(self, title: str, start: tuple[int, ...], then: Callable[[str], object]) -> None:
        """Ask for a colour. `then` gets "#rrggbb" as it changes, and `start` if it is cancelled."""
        rect = self._centred(400, 400)
        rect.right = self._manager.window_resolution[0]  # clear of the lit picture
        dialog = windows.UIColourPickerDialog(
            rect, self._manager, initial_colour=pygame.Color(start), window_title=title
        )
        self._show(dialog, then)
        self._start = self._tried = pygame.Color(start)

    def update(self) -> None:
        """Let the picture follow the colour that is being chosen."""
        if not isinstance(self.window, windows.UIColourPickerDialog):
            return
        color = self.window.current_colour if self.is_open else self._start
        if color != self._tried:
            self._tried = pygame.Color(color)
            self._then(f"#{bytes([color.r, color.g, color.b]).hex()}")

    def close(self) -> None:
        if self.window and self.is_open:
            self.window.kill()

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame_gui.UI_FILE_DIALOG_PATH_PICKED:
            self._then(Path(event.text))
        elif event.type == pygame_gui.UI_COLOUR_PICKER_COLOUR_PICKED:
            self._start = pygame.Color(event.colour)  # it is now the colour to be left with
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE:
            self.close()

    def _show(self, dialog: UIWindow, then: Callable[[Any], object]) -> None:
        self.close()
        dialog.set_blocking(True)
        self.window, self._then = dialog, then

    def _centred(self, width: int, height: int) -> pygame.Rect:
        rect = pygame.Rect(0, 0, width, height)
        rect.center = pygame.Rect((0, 0), self._manager.window_resolution).center
        return rect
