"""The preview window. The mouse is the light, and the art reloads whenever it is saved."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import pygame

from retrolight.apps.preview.views import BACKDROP, INK, VIEWS, draw, subjects, torch
from retrolight.apps.watching import changes
from retrolight.assets.picture import open_picture
from retrolight.assets.sidecars import profiles
from retrolight.bake.methods import METHODS
from retrolight.errors import RetrolightError
from retrolight.formats import settings as settings_file

SAVED = pygame.event.custom_type()
"""Posted when a file near the art has been saved."""

_BAR = 84  # pixels of text at the foot of the window
_KEYS = (
    f"{'  '.join(f'{number} {view}' for number, view in enumerate(VIEWS, 1))}      "
    "left/right frame   space pause   M method   up/down strength   S save   wheel height"
)


class Showing(Protocol):
    """What `show` can put in a window."""

    time: float
    playing: bool

    def handle(self, event: pygame.event.Event) -> None: ...
    def draw(self, screen: pygame.Surface, mouse: tuple[int, int]) -> None: ...


class Preview:
    """What the window shows. It takes events and draws, so it needs no window of its own."""

    def __init__(self, path: Path, settings: Mapping[str, Any], view: str = "lit") -> None:
        self.path, self.settings, self.view = path, dict(settings), view
        self.place, self.time, self.playing, self.lift = 0, 0.0, True, 1.0
        self.message = ""
        self._load()
        pygame.font.init()
        self._font = pygame.font.Font(None, 20)

    def handle(self, event: pygame.event.Event) -> None:
        """A file that cannot be read, such as a half-written one, leaves the old picture up."""
        try:
            if event.type == SAVED:
                self._load()
                self.message = self.message if self.message.startswith("saved") else ""
            elif event.type == pygame.MOUSEWHEEL:
                self.lift = min(max(self.lift * 1.15**event.y, 0.05), 8)
            elif event.type == pygame.KEYDOWN:
                self.message = ""
                self._press(event.key, -1 if event.mod & pygame.KMOD_SHIFT else 1)
        except RetrolightError as error:
            self.message = str(error)

    def draw(self, screen: pygame.Surface, mouse: tuple[int, int]) -> None:
        subject = self.subjects[self.place]
        sprite = subject.at(self.time)
        room = screen.get_width(), max(screen.get_height() - _BAR, 1)
        zoom = max(1, int(0.85 * min(room[0] / sprite.size[0], room[1] / sprite.size[1])))
        # What fits is centred; what does not slides under the mouse.
        size = [-(-side // zoom) for side in room]
        corner = [
            round((whole - seen) * (min(at / side, 1) if whole > seen else 0.5))
            for whole, seen, at, side in zip(sprite.size, size, mouse, room, strict=True)
        ]
        light = torch((min(sprite.size[0], size[0]), min(sprite.size[1], size[1])))
        light.pos = corner[0] + mouse[0] // zoom, corner[1] + mouse[1] // zoom
        light.height = max(1, round(light.height * self.lift))
        shot = draw(sprite, self.view, light, pygame.Rect(corner, size))
        screen.blit(pygame.transform.scale_by(shot, zoom), (0, 0))
        pygame.draw.circle(screen, light.color, mouse, 3 + 3 * self.lift**0.5, 2)

        options = self.picture.options
        painted = ", ".join(file.name for file in self._painted())
        status = (
            f"{self.view}      {subject.name}      method {options.method}      strength "
            f"{options.strength:g}      light height {light.height:g}"
        )
        lines = [
            (self.message or (painted and f"using your {painted}"), (255, 200, 110)),
            (status, INK),
            (_KEYS, (130, 134, 156)),
        ]
        screen.fill([part // 2 for part in BACKDROP], (0, room[1], room[0], _BAR))
        for row, (text, color) in enumerate(lines):
            text = text.encode(errors="replace").decode()
            screen.blit(self._font.render(text, True, color), (12, room[1] + 10 + 24 * row))

    def _press(self, key: int, way: int) -> None:
        options = self.picture.options
        if 0 <= key - pygame.K_1 < len(VIEWS):
            self.view = VIEWS[key - pygame.K_1]
        elif key in (pygame.K_LEFT, pygame.K_RIGHT):
            self.place = (self.place + (1 if key == pygame.K_RIGHT else -1)) % len(self.subjects)
            self.time = 0
        elif key == pygame.K_SPACE:
            self.playing = not self.playing
        elif key == pygame.K_m:
            names = self._methods()
            self._load(method=names[(names.index(options.method) + way) % len(names)])
        elif key in (pygame.K_UP, pygame.K_DOWN):
            strength = options.strength + (0.1 if key == pygame.K_UP else -0.1)
            self._load(strength=round(min(max(strength, 0), 16), 2))
        elif key == pygame.K_s:
            self._save()

    def _load(self, **changed: Any) -> None:
        picture = open_picture(self.path, **self.settings | changed)
        found = subjects(picture)
        found[0].at(0)  # whatever is wrong with the maps shows now, before anything is replaced
        self.settings |= changed
        self.picture, self.subjects, self.place = picture, found, min(self.place, len(found) - 1)

    def _save(self) -> None:
        """Store all that shapes what is on screen, and from then on follow the stored settings."""
        assert self.picture.source
        source = self.picture.source
        shown = self.picture.options.recipe(spelled_out={"method", "strength", *self.settings})
        saved = source.saved_recipe
        values = {key: value for key, value in shown.items() if saved.get(key) != value}
        self.message = f"saved to {settings_file.save(source.picture, values)}"
        self.settings = {key: value for key, value in self.settings.items() if key not in shown}

    def _methods(self) -> list[str]:
        """Those for which the art has what it takes."""
        assert self.picture.source
        source = self.picture.source
        ready = {
            "height": "height" in {*source.guides, *self.picture.art.layers},
            "profiles": len(profiles(source.picture)) > 1,
        }
        current = self.picture.options.method
        return ["auto", *(name for name in METHODS if ready.get(name, True) or name == current)]

    def _painted(self) -> list[Path]:
        source = self.picture.source
        return source.painted if source else []


def run(path: Path, settings: Mapping[str, Any], view: str) -> None:
    """Preview a file of art."""
    preview = Preview(path, settings, view)
    show(preview, path.name, preview.picture.inputs)


def show(preview: Showing, title: str, inputs: Sequence[Path]) -> None:
    """Open a window, and return when it is closed. Saving near the inputs posts `SAVED`."""
    try:
        pygame.display.init()
        pygame.display.set_mode((960, 640), pygame.RESIZABLE)
    except pygame.error as error:
        raise RetrolightError(f"cannot open a window: {error}; write a picture with -o") from error
    if pygame.display.get_driver() == "offscreen":
        raise RetrolightError("there is no screen to open a window on; write a picture with -o")
    pygame.display.set_caption(f"{title} - retrolight".encode(errors="replace").decode())
    pygame.key.set_repeat(300, 80)
    stop = threading.Event()
    watcher = threading.Thread(target=_watch, args=(inputs, stop))
    watcher.start()
    clock = pygame.time.Clock()
    try:
        while True:
            for event in pygame.event.get():
                if event.type == pygame.QUIT or getattr(event, "key", None) == pygame.K_ESCAPE:
                    return
                preview.handle(event)
            if screen := pygame.display.get_surface():
                preview.draw(screen, pygame.mouse.get_pos())
            pygame.display.flip()
            preview.time += clock.tick(60) / 1000 * preview.playing
    finally:
        stop.set()
        watcher.join()
        pygame.display.quit()


def _watch(paths: Sequence[Path], stop: threading.Event) -> None:
    for _ in changes(paths, stop):
        if not pygame.event.peek(SAVED, pump=False):
            pygame.event.post(pygame.event.Event(SAVED))
