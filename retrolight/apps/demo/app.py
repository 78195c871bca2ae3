"""The demo's window, and its recordings."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pygame

from retrolight.apps.demo import hud, stage
from retrolight.apps.demo.dungeon import Dungeon
from retrolight.apps.demo.methods import Methods
from retrolight.apps.demo.night import Night
from retrolight.apps.demo.room import Room
from retrolight.apps.demo.settings import HEIGHT, SWITCHES, Settings
from retrolight.apps.demo.stage import Controls, DemoScene
from retrolight.arrays import Pixels
from retrolight.errors import RetrolightError
from retrolight.files.outputs import write_outputs
from retrolight.files.ownership import Owner
from retrolight.formats.art.image import encode_gif, encode_png

SIZE = (stage.SIZE[0], stage.SIZE[1] + hud.HEIGHT)
FRAME = 0.06
"""Seconds between the frames of a recording."""

_SCENES: dict[str, Callable[[], DemoScene]] = {
    "room": Room,
    "night": Night,
    "dungeon": Dungeon,
    "methods": Methods,
}
_ZOOM = 3
_LONGEST_STEP = 0.05  # seconds; after a stall, the hero must not jump through a wall


class Demo:
    """The scenes, and the settings under which one of them is showing."""

    def __init__(self, settings: Settings) -> None:
        self._scenes: dict[str, DemoScene] = {}
        self._change(settings)

    def handle(self, event: pygame.event.Event) -> None:
        """Move a switch, if the event is its key. Shift moves it back."""
        if event.type == pygame.MOUSEWHEEL:
            self._change(self.settings.stepped(HEIGHT, event.y, wrap=False))
        for switch in SWITCHES:
            if event.type == pygame.KEYDOWN and pygame.key.name(event.key) == switch.key:
                steps = -1 if event.mod & pygame.KMOD_SHIFT else 1
                self._change(self.settings.stepped(switch, steps))

    def draw(self, screen: pygame.Surface, controls: Controls, seconds: float) -> None:
        """Play one frame."""
        self.scene.play(controls._replace(sparks=self.settings.view == "lit"), seconds)
        self._canvas.render(screen.subsurface((0, 0), stage.SIZE))
        hud.draw(screen, self.settings, self.scene)

    def _change(self, settings: Settings) -> None:
        if settings.scene not in self._scenes:
            self._scenes[settings.scene] = _SCENES[settings.scene]()
        self.settings, self.scene = settings, self._scenes[settings.scene]
        self._canvas, art = stage.build(settings)
        self.scene.torch.height = settings.height
        self.scene.enter(self._canvas, art)


def play(settings: Settings) -> None:
    """Open the window, and return when it is closed."""
    demo, clock = Demo(settings), pygame.time.Clock()
    try:
        screen = pygame.display.set_mode(SIZE, pygame.SCALED | pygame.RESIZABLE)
    except pygame.error as error:
        raise RetrolightError(f"cannot open a window ({error}); write a picture with -o") from error
    if pygame.display.get_driver() == "offscreen":
        raise RetrolightError("there is no screen to open a window on; write a picture with -o")
    pygame.display.set_caption("retrolight")
    touring, time = True, 0.0  # the torch wanders until the mouse moves
    while True:
        pressed = set()
        for event in pygame.event.get():
            demo.handle(event)
            touring &= event.type != pygame.MOUSEMOTION
            if event.type == pygame.KEYDOWN:
                pressed.add(pygame.key.name(event.key))
            if event.type == pygame.QUIT or "escape" in pressed:
                pygame.display.quit()
                return
        seconds = min(clock.tick(60) / 1000, _LONGEST_STEP)
        time += seconds
        pointer = demo.scene.tour(time).pointer if touring else pygame.mouse.get_pos()
        pygame.mouse.set_visible("mouse" not in demo.scene.hints)
        demo.draw(screen, Controls(pointer, stage.walking(), frozenset(pressed)), seconds)
        pygame.display.flip()


def save(settings: Settings, path: Path, force: bool = False) -> None:
    """Write a scene's tour as a GIF, or its first frame as a PNG."""
    frames = map(enlarged, record(settings))
    match path.suffix.lower():
        case ".png":
            data = encode_png(next(frames))
        case ".gif":
            data = encode_gif(list(frames), FRAME)
        case _:
            raise RetrolightError(f"cannot write {path}; end its name in .png or .gif")
    write_outputs({path: data}, Owner("demo"), force=force)


def enlarged(frame: Pixels) -> Pixels:
    """A frame at the size at which it is saved."""
    return frame.repeat(_ZOOM, axis=0).repeat(_ZOOM, axis=1)


def record(settings: Settings) -> Iterator[Pixels]:
    """The frames of a scene's tour, as RGB pictures. No window opens."""
    demo, screen = Demo(settings), pygame.Surface(SIZE, 0, 32)
    for number in range(round(demo.scene.length / FRAME)):
        demo.draw(screen, demo.scene.tour(number * FRAME), FRAME)
        yield pygame.surfarray.array3d(screen).swapaxes(0, 1)
