"""The window itself, and the watch that tells it when a file has been saved."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import pygame

from retrolight.apps.watching import changes
from retrolight.errors import RetrolightError

_LONGEST_LINE = 400  # characters

# Not `custom_type()`: closing a window resets its count, and pygame_gui's numbers would repeat.
SAVED = pygame.NUMEVENTS - 1
"""Posted when a file near the art has been saved."""


class Showing(Protocol):
    """What `show` can put in a window."""

    time: float
    playing: bool

    def handle(self, event: pygame.event.Event) -> None: ...
    def draw(self, screen: pygame.Surface, mouse: tuple[int, int]) -> None: ...


class Watch:
    """Posts `SAVED` whenever something is saved near the files that it follows."""

    def __init__(self) -> None:
        self._paths: Sequence[Path] = ()
        self._stop, self._threads = threading.Event(), list[threading.Thread]()

    def follow(self, paths: Sequence[Path]) -> None:
        """Watch these instead. With none, it stops."""
        if paths == self._paths:
            return
        self._stop.set()
        self._paths, self._stop = paths, threading.Event()
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if paths:
            self._threads.append(threading.Thread(target=_post_saves, args=(paths, self._stop)))
            self._threads[-1].start()

    def close(self) -> None:
        self.follow(())
        for thread in self._threads:
            thread.join()


@contextmanager
def opened(size: tuple[int, int]) -> Iterator[Watch]:
    """A window of this size, or as near as the screen allows, for the length of a `with` block."""
    try:
        pygame.display.init()
        width, height = pygame.display.get_desktop_sizes()[0]
        pygame.display.set_mode((min(size[0], width), min(size[1], height - 64)), pygame.RESIZABLE)
    except pygame.error as error:
        raise RetrolightError(f"cannot open a window: {error}; write a picture with -o") from error
    if pygame.display.get_driver() == "offscreen":
        raise RetrolightError("there is no screen to open a window on; write a picture with -o")
    pygame.key.set_repeat(300, 80)
    watch = Watch()
    try:
        yield watch
    finally:
        watch.close()
        pygame.display.quit()


def printable(text: str) -> str:
    """Text that SDL can take, even if it names a file whose name is not Unicode."""
    return text.encode(errors="replace").decode().replace("\0", "")


def write_lines(
    screen: pygame.Surface,
    font: pygame.font.Font,
    top: int,
    lines: Iterable[tuple[str, tuple[int, int, int]]],
    pitch: int = 24,
) -> None:
    """Lines of text, each with its colour, in the bar that starts at `top`."""
    for row, (text, color) in enumerate(lines):
        label = font.render(printable(text)[:_LONGEST_LINE], True, color)
        screen.blit(label, (12, top + 10 + pitch * row))


def show(preview: Showing, title: str, inputs: Sequence[Path]) -> None:
    """Open a window, and return when it is closed. Saving near the inputs posts `SAVED`."""
    with opened((960, 640)) as watch:
        pygame.display.set_caption(printable(f"{title} - retrolight"))
        watch.follow(inputs)
        clock = pygame.time.Clock()
        while True:
            for event in pygame.event.get():
                if event.type == pygame.QUIT or getattr(event, "key", None) == pygame.K_ESCAPE:
                    return
                preview.handle(event)
            if screen := pygame.display.get_surface():
                preview.draw(screen, pygame.mouse.get_pos())
            pygame.display.flip()
            preview.time += clock.tick(60) / 1000 * preview.playing


def _post_saves(paths: Sequence[Path], stop: threading.Event) -> None:
    for _ in changes(paths, stop):
        if not pygame.event.peek(SAVED, pump=False):
            pygame.event.post(pygame.event.Event(SAVED))
