"""The editor in its window: events in, one picture out."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

import pygame

from retrolight.apps.preview import keys, window
from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.marks import DARK
from retrolight.apps.preview.panes import Panes
from retrolight.apps.preview.plain import PlainBar

SIZE = (1280, 800)
HAS_PANELS = hasattr(pygame, "IS_CE") and find_spec("pygame_gui") is not None

_AWAKE = 1500  # milliseconds after the last event for which it draws at full rate
_DOZE = 250  # milliseconds between pictures after that


class Surround(Protocol):
    """What is around the panes: the panels, or the plain bar."""

    @property
    def font(self) -> pygame.font.Font:
        """For the legend."""

    def room(self, size: tuple[int, int]) -> pygame.Rect:
        """What it leaves of a window for the panes."""

    def takes(self, event: pygame.event.Event) -> bool:
        """Act on an event, and say whether it was for this alone."""

    def draw(self, screen: pygame.Surface, seconds: float) -> None: ...


class App:
    """It is given events and a Surface, so it can be driven without a window."""

    def __init__(self, editor: Editor, panels: bool = HAS_PANELS) -> None:
        self.editor, self.running = editor, True
        self.surround: Surround = PlainBar(editor)
        if panels:
            from retrolight.apps.preview.panels.layout import Panels

            self.surround = Panels(editor)
        self.panes = Panes(editor, self.surround.font)

    def handle(self, event: pygame.event.Event) -> None:
        editor = self.editor
        with editor.reporting():
            if event.type == pygame.QUIT:
                self.running = False
            elif event.type == window.SAVED:
                editor.document.files_changed()
            elif event.type == pygame.DROPFILE:
                self.panes.end_gesture()
                editor.open(Path(event.file))
            elif event.type == pygame.WINDOWLEAVE and not self.panes.in_use:
                self.panes.leave()
            elif not self.panes.in_use and self.surround.takes(event):
                if event.type == pygame.MOUSEMOTION:
                    self.panes.leave()
                elif event.type == pygame.MOUSEBUTTONDOWN:
                    self.panes.end_gesture()
            elif event.type == pygame.KEYDOWN:
                self._press(keys.name_of(event))
            else:
                self.panes.handle(event)

    def draw(self, screen: pygame.Surface, seconds: float = 0) -> None:
        """Let some time pass, and draw everything."""
        self.editor.update(seconds)
        self.panes.arrange(room := self.surround.room(screen.get_size()))
        screen.fill(DARK, room)
        self.panes.draw(screen)
        self.surround.draw(screen, seconds)

    def _press(self, key: str) -> None:
        editor = self.editor
        if key == "ctrl+q":
            self.running = False
        elif key == "escape":
            self._escape()
        elif key in keys.KEYS:
            if self.panes.end_gesture() and key == "return":
                return
            editor.say("")
            editor.document.history.end_step()
            keys.KEYS[key](editor)

    def _escape(self) -> None:
        """Drop whatever is under way. It closes the window only if that loses no history."""
        editor, history = self.editor, self.editor.document.history
        if self.panes.end_gesture(keep=False):
            return
        if editor.step_wanted:
            editor.step_wanted = ""
        elif editor.selection is not None:
            editor.select(None)
        elif history.can_undo or history.can_redo or editor.tool != "light":
            editor.say("Ctrl+Q closes the window")
        else:
            self.running = False


def run(path: Path, settings: Mapping[str, Any], view: str) -> None:
    """Edit a file or a folder of art, until the window is closed."""
    editor = Editor(path, settings, view)
    try:
        with window.opened(SIZE) as watch:
            _loop(App(editor), watch)
    finally:
        editor.close()


def _loop(app: App, watch: window.Watch) -> None:
    clock, last_event, watched = pygame.time.Clock(), 0, None
    while app.running:
        events, document = pygame.event.get(), app.editor.document
        if not (events or app.editor.lively or pygame.time.get_ticks() < last_event + _AWAKE):
            events = [event] if (event := pygame.event.wait(_DOZE)) else []
        for event in events:
            last_event = pygame.time.get_ticks()
            app.handle(event)
        if watched != (watched := (document.maps, document.draft.lighting.palette)):
            watch.follow(document.inputs)
            pygame.display.set_caption(window.printable(f"{document.path.name} - retrolight"))
        if screen := pygame.display.get_surface():
            app.draw(screen, min(clock.get_time(), 100) / 1000)
        pygame.display.flip()
        clock.tick(60)
