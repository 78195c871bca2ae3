"""A scripted user of the editor, for its benchmark, its pictures and its tests."""

from unittest.mock import patch

import pygame

from retrolight.apps.preview.app import SIZE, App
from retrolight.apps.preview.editor import Editor

_MODS = {"ctrl": pygame.KMOD_LCTRL, "shift": pygame.KMOD_LSHIFT, "alt": pygame.KMOD_LALT}


class Hand:
    """It has a mouse and a keyboard, and sends their events through pygame's queue."""

    def __init__(self, path, panels=True, size=SIZE, view="lit", **settings):
        pygame.display.init()
        self.screen = pygame.display.set_mode(size)
        pygame.event.clear()
        self.editor = Editor(path, settings, view)
        self.app, self.mouse, self.buttons = App(self.editor, panels), (-1, -1), [0, 0, 0]
        self.tick()

    def tick(self, seconds=0.0):
        """One frame."""
        with patch("pygame.mouse.get_pos", lambda: self.mouse):
            for event in pygame.event.get():
                self.app.handle(event)
            self.app.draw(self.screen, seconds)

    def send(self, kind, **details):
        pygame.event.post(pygame.event.Event(kind, **details))
        self.tick()

    def settle(self):
        """Wait for whatever is being baked or saved, and show it."""
        self.tick()
        self.editor.finish()
        self.tick()

    def point(self, target):
        """The middle of a widget, given its name, or of a pixel of the lit picture."""
        if isinstance(target, str):
            return self.app.surround.rect_of(target).center
        return self.app.panes.point_of(target)

    def move(self, point):
        self.mouse = round(point[0]), round(point[1])
        self.send(pygame.MOUSEMOTION, pos=self.mouse, rel=(0, 0), buttons=tuple(self.buttons))

    def button(self, down, number=1):
        self.buttons[number - 1] = int(down)
        kind = pygame.MOUSEBUTTONDOWN if down else pygame.MOUSEBUTTONUP
        self.send(kind, pos=self.mouse, button=number)

    def drag_points(self, first, *rest, number=1):
        self.move(first)
        self.button(True, number)
        for point in rest:
            self.move(point)
        self.button(False, number)
        self.tick()  # a widget answers with an event of its own
        self.tick()

    def drag(self, *targets, number=1):
        """With one target, it is a click."""
        self.drag_points(*map(self.point, targets), number=number)

    def press(self, *keys):
        """Each key is a name such as "ctrl+z"."""
        for key in keys:
            *held, name = key.split("+")
            mod = sum(_MODS[each] for each in held)
            self.send(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=mod, unicode="")

    def seen(self, pane="lit"):
        """The pixels of a pane, as [x, y]."""
        return pygame.surfarray.array3d(self.screen.subsurface(getattr(self.app.panes, pane)))
