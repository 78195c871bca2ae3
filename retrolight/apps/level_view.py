"""`retrolight preview LEVEL`: a Tiled map under its own lights, and a torch at the mouse."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import pygame

from retrolight.apps.preview import window
from retrolight.apps.preview.views import BACKDROP, DIM_TEXT, TEXT, colors_of
from retrolight.assets.level import LevelArt
from retrolight.errors import RetrolightError
from retrolight.files.outputs import write_outputs
from retrolight.files.ownership import Owner
from retrolight.formats.art.image import encode_gif, encode_png
from retrolight.formats.tiled.level import read
from retrolight.runtime.canvas import Canvas
from retrolight.runtime.light import Light, Sun
from retrolight.runtime.tiles.load import build_level

_BAR = 60  # pixels of text at the foot of the window
_PAN = 32  # screen pixels for each press of an arrow key
_LARGEST_PNG, _LARGEST_GIF = 4096, 480  # pixels across; of a larger map the middle is shown
_ARROWS = {
    pygame.K_LEFT: (-1, 0),
    pygame.K_RIGHT: (1, 0),
    pygame.K_UP: (0, -1),
    pygame.K_DOWN: (0, 1),
}
_SWITCHES = {
    pygame.K_p: "palette",
    pygame.K_t: "torch",
    pygame.K_s: "sun",
    pygame.K_w: "walls",
    pygame.K_d: "daylight",
}


class LevelView:
    """What the window shows. It takes events and draws, so it needs no window of its own."""

    _canvas_for: object
    """The size and the path of `_canvas`, which is made again when either changes."""

    def __init__(self, path: Path, settings: Mapping[str, Any], view: str = "lit") -> None:
        self.path, self.settings = path, settings
        self.time, self.playing, self.message, self.zoom = 0.0, True, "", 2
        self.switched_on = {"torch", "walls", *["palette"] * (view == "lit")}
        self._load()
        self.centre = pygame.Vector2(self.level.get_rect().center)
        pygame.font.init()
        self._font = pygame.font.Font(None, 20)

    def handle(self, event: pygame.event.Event) -> None:
        """A map that cannot be read, perhaps because it is half written, leaves the old one up."""
        if event.type == window.SAVED:
            try:
                self._load()
                self.message = ""
            except RetrolightError as error:
                self.message = str(error)
        elif event.type == pygame.MOUSEWHEEL:
            self.zoom = min(max(self.zoom + event.y, 1), 8)
        elif event.type == pygame.MOUSEMOTION and any(event.buttons):
            self.centre -= pygame.Vector2(event.rel) / self.zoom
        elif event.type == pygame.KEYDOWN:
            self.centre += pygame.Vector2(_ARROWS.get(event.key, (0, 0))) * _PAN / self.zoom
            self.playing ^= event.key == pygame.K_SPACE
            self.switched_on ^= {_SWITCHES[event.key]} if event.key in _SWITCHES else set()

    def draw(self, screen: pygame.Surface, mouse: tuple[int, int]) -> None:
        room = screen.get_width(), max(screen.get_height() - _BAR, 1)
        area = pygame.Rect((0, 0), [-(-side // self.zoom) for side in room])
        area.center = round(self.centre.x), round(self.centre.y)
        torch = area.x + mouse[0] // self.zoom, area.y + mouse[1] // self.zoom
        screen.blit(pygame.transform.scale_by(self.frame(area, torch), self.zoom), (0, 0))
        screen.fill([part // 2 for part in BACKDROP], (0, room[1], room[0], _BAR))
        keys = [
            f"{pygame.key.name(key).upper()} {name} {'on' if name in self.switched_on else 'off'}"
            for key, name in _SWITCHES.items()
        ]
        status = f"{len(self.level.lights)} lights in the map      mouse at {torch[0]}, {torch[1]}"
        lines = {
            self.message or status: (255, 200, 110) if self.message else TEXT,
            "   ".join([*keys, "arrows or drag move   wheel zoom   space pause"]): DIM_TEXT,
        }
        window.write_lines(screen, self._font, room[1], lines.items())

    def frame(self, area: pygame.Rect, torch: tuple[float, float]) -> pygame.Surface:
        """A part of the map as it is lit now."""
        on, level = self.switched_on, self.level
        if (wanted := (area.size, "palette" in on)) != self._canvas_for:
            palette = level.palette if "palette" in on else None
            self._canvas, self._canvas_for = Canvas(area.size, palette), wanted
        canvas, picture = self._canvas, pygame.Surface(area.size, depth=32)
        self._torch.pos = torch
        extra = {"torch": self._torch, "sun": self._sun}
        canvas.lights = [*level.lights, *(light for name, light in extra.items() if name in on)]
        canvas.walls = [level] if "walls" in on else []
        canvas.camera, canvas.time, canvas.daylight = area.topleft, self.time, int("daylight" in on)
        canvas.fill(level.background or "black")
        canvas.blit(level)
        canvas.render(picture)
        return picture

    def _load(self) -> None:
        art = LevelArt(read(self.path), self.settings)
        self.level, self.files = build_level(art, draw_objects=True), art.files
        torch = Light()  # enlarged to reach eight tiles, and raised to match
        scale = max(8 * max(art.saved.projection.tile_size) / torch.radius, 1)
        self._torch = Light(radius=torch.radius * scale, height=torch.height * scale)
        self._sun = Sun()
        self._canvas_for = None


def run(
    path: Path, output: Path | None, force: bool, settings: Mapping[str, Any], view: str
) -> None:
    """Open the window; or write the map as a PNG, or its middle under a circling torch as a GIF."""
    shown = LevelView(path, settings, view)
    if output is None:
        window.show(shown, path.name, shown.files)
        return
    whole, moving = shown.level.get_rect(), output.suffix.lower() == ".gif"
    if not whole:
        raise RetrolightError(f"{path} has nothing to draw; give it some tiles in Tiled")
    side = _LARGEST_GIF if moving else _LARGEST_PNG
    area = whole.clip(whole.centerx - side // 2, whole.centery - side // 2, side, side)
    if moving:
        frames = []
        for step in range(36):
            shown.time, angle = step * 0.08, math.tau * step / 36
            torch = (
                area.centerx + area.w * math.cos(angle) / 4,
                area.centery + area.h * math.sin(angle) / 4,
            )
            frames.append(colors_of(shown.frame(area, torch)))
        data = encode_gif(frames, 0.08)
    else:
        shown.switched_on -= {"torch"}
        shown.switched_on |= set() if shown.level.lights else {"sun"}
        data = encode_png(colors_of(shown.frame(area, area.center)))
    write_outputs({output: data}, Owner("preview", path), shown.files, force)
    click.echo(f"wrote {click.format_filename(output)}")
