"""`retrolight preview MODEL`: the model turns, and each key changes one stage of its look."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
import pygame

from retrolight.apps.preview import window
from retrolight.apps.preview.views import BACKDROP, DIM_TEXT, TEXT
from retrolight.arrays import Colors, Pixels, inside
from retrolight.colour.palette import PaletteLike
from retrolight.errors import RetrolightError
from retrolight.files.outputs import write_outputs
from retrolight.files.ownership import Owner
from retrolight.formats.art.image import encode_gif, encode_png
from retrolight.formats.maps import normal_map
from retrolight.render3d import Model, rasterise, stylise
from retrolight.render3d.look import LINES, SHADES, fewest, reduced
from retrolight.render3d.sheet import aim, settings
from retrolight.render3d.tones import DITHERS

_PAPER = (112, 120, 138)  # dark lines and light surfaces both show on it
_TURN = 45  # degrees a second
_BAR = 84  # pixels of text at the foot of the window
_HELP = (
    "left/right animation   up/down size   V view   S shade   O outline   I inner   D dither   "
    "P palette   N normals   space pause   drag to turn"
)


class Turntable:
    """What the window shows. It takes events and draws, so it needs no window of its own."""

    def __init__(self, path: Path, palette: "PaletteLike | None" = None) -> None:
        self.path, self.model = path, Model.load(path)
        self.time, self.playing, self.yaw, self.normals, self.message = 0.0, True, 30.0, False, ""
        self.options: dict[str, Any] = {}
        """Those of `render` that give what is on screen."""
        self._palettes = [palette, *(n for n in (None, "db32", "pico8", "gameboy") if n != palette)]
        self._change(size=64, palette=palette)
        pygame.font.init()
        self._font = pygame.font.Font(None, 20)

    def handle(self, event: pygame.event.Event) -> None:
        """A file that cannot be read, perhaps because it is half written, leaves the old model."""
        try:
            if event.type == window.SAVED:
                self.model = Model.load(self.path)
                kept = self.options.get("animation") in self.model.short_names.values()
                self._change(**{} if kept else {"animation": None})
            elif event.type == pygame.MOUSEMOTION and event.buttons[0]:
                self.yaw += event.rel[0] / 2
            elif event.type == pygame.KEYDOWN:
                self._press(event.key)
        except RetrolightError as error:
            self.message = str(error)

    def frame(
        self, yaw: float, time: float, light: tuple[float, float, float] | None = None
    ) -> Pixels:
        """The model from one side, some seconds into its animation."""
        mesh = self._clip.pose(int(time * self.sheet.fps) % self._clip.length)
        look = self._plain if light is None else replace(self._plain, light=light)
        layers = stylise(rasterise(mesh, self._camera.turned(yaw)), look)
        if self.normals:
            return np.dstack([normal_map.encode(layers.normals), layers.pixels[..., 3]])
        if self._few is None:
            return layers.pixels
        return reduced(layers.pixels, self._few, look.color_dither())

    def draw(self, screen: pygame.Surface, mouse: tuple[int, int]) -> None:
        room = pygame.Rect(0, 0, screen.get_width(), max(screen.get_height() - _BAR, 2))
        x, y = (pygame.Vector2(mouse) - room.center) / (room.h / 2)
        light = (x, -y, 0.7) if any(mouse) else None  # (0, 0) until it enters the window
        pixels = self.frame(self.yaw + _TURN * self.time, self.time, light)
        picture = _framed(pixels, max(min(room.size) // len(pixels), 1)).swapaxes(0, 1)
        image = pygame.surfarray.make_surface(picture)
        screen.fill(BACKDROP)
        screen.fill(_PAPER, room)
        screen.blit(image, image.get_rect(center=room.center))
        flags = [f"--{name} {_quoted(value)}" for name, value in self.options.items()]
        command = " ".join(["retrolight render", _quoted(self.path.name), *flags])
        lines = {self.message: (255, 200, 110), command: TEXT, _HELP: DIM_TEXT}
        window.write_lines(screen, self._font, room.h, lines.items())

    def _press(self, key: int) -> None:
        animations, sizes = [None, *self.model.short_names.values()], [16, 24, 32, 48, 64, 96, 128]
        wheels: dict[int, tuple[str, list[Any]]] = {
            pygame.K_RIGHT: ("animation", animations),
            pygame.K_LEFT: ("animation", animations[::-1]),
            pygame.K_UP: ("size", sizes),
            pygame.K_DOWN: ("size", sizes[::-1]),
            pygame.K_v: ("view", ["three-quarter", "top", "side"]),
            pygame.K_s: ("shade", [*SHADES]),
            pygame.K_o: ("outline", [*LINES]),
            pygame.K_i: ("inner", [*LINES]),
            pygame.K_d: ("dither", [None, *DITHERS]),
            pygame.K_p: ("palette", self._palettes),
        }
        self.playing ^= key == pygame.K_SPACE
        self.normals ^= key == pygame.K_n
        if key in wheels:
            name, values = wheels[key]
            current = (vars(self.sheet) | vars(self.look))[name] or None
            self._change(**{name: values[(values.index(current) + 1) % len(values)]})

    def _change(self, **changes: Any) -> None:
        options = {k: v for k, v in (self.options | changes).items() if v is not None}
        sheet, look = settings(options | {"angles": 24, "in_place": True})
        model, (clip,) = sheet.stage(self.model)
        camera = aim(model, [clip], sheet, look, lambda steps, _: steps)
        self.options, self.sheet, self.look, self.message = options, sheet, look, ""
        self._clip, self._camera, self._plain = clip, camera, replace(look, colors=0)
        self._few = None
        if look.swatches is None:  # colours chosen for each frame alone would flicker
            sides = (rasterise(clip.pose(0), camera.turned(yaw)) for yaw in (30, 150, 270))
            samples = [stylise(layers, self._plain).pixels for layers in sides]
            self._few = fewest(np.vstack(samples), look.colors)


def run(
    path: Path, output: Path | None, force: bool = False, palette: "PaletteLike | None" = None
) -> None:
    """Open the window; or write eight sides and their normals as a PNG, or one turn as a GIF."""
    table = Turntable(path, palette)
    if output is None:
        window.show(table, path.name, list(table.model.files))
        return
    if output.suffix.lower() == ".gif":
        data = encode_gif([_framed(table.frame(30 + 7.5 * n, 0), 5) for n in range(48)], 0.08)
    else:
        rows = []
        for table.normals in (False, True):
            rows.append(np.hstack([table.frame(45 * n, 0) for n in range(8)]))
        data = encode_png(_framed(np.vstack(rows), 3))
    write_outputs(
        {output: data}, Owner("preview", *table.model.files[:1]), table.model.files, force
    )
    click.echo(f"wrote {click.format_filename(output)}")


def _framed(pixels: Pixels, zoom: int) -> Colors:
    colors = np.where(inside(pixels)[..., None], pixels[..., :3], np.array(_PAPER, np.uint8))
    return colors.repeat(zoom, axis=0).repeat(zoom, axis=1)


def _quoted(value: object) -> str:
    return f'"{value}"' if set(str(value)) & set(" |*&()") else str(value)
