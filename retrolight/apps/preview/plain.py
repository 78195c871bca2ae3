"""What stands in for the panels when pygame_gui is not installed: a few lines of text."""

import pygame

from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.marks import ACCENT, DARK
from retrolight.apps.preview.tools import TOOLS
from retrolight.apps.preview.views import DIM_TEXT, TEXT, VIEWS
from retrolight.apps.preview.window import write_lines

_LINE = 22
_HELP = (
    f"{'  '.join(f'{number} {view}' for number, view in enumerate(VIEWS, 1))}      "
    "left/right frame   space pause   M method   up/down strength   S save   wheel height",
    "   ".join(f"{tool.key.upper()} {name}" for name, tool in TOOLS.items() if name != "ramp"),
    "F1 to F5 plane, dome, column, log, bevel   Ctrl+Z undo      For panels, lights and ramps: "
    "pip install 'retrolight[editor]'",
)


class PlainBar:
    """The state of the editor, and its keys, at the foot of the window."""

    def __init__(self, editor: Editor) -> None:
        pygame.font.init()
        self._editor, self._font = editor, pygame.font.Font(None, 20)
        self.font = pygame.font.Font(None, 16)

    def room(self, size: tuple[int, int]) -> pygame.Rect:
        return pygame.Rect(0, 0, size[0], size[1] - (len(_HELP) + 2) * _LINE - 14)

    def takes(self, event: pygame.event.Event) -> bool:
        return False

    def draw(self, screen: pygame.Surface, seconds: float) -> None:
        editor, top = self._editor, self.room(screen.get_size()).bottom
        source = editor.document.picture.source
        painted = ", ".join(file.name for file in source.painted) if source else ""
        status = (
            f"{'lit' if editor.on_palette else 'rgb'} and {editor.map_view}",
            editor.subject.name,
            f"method {editor.setting('method')}",
            f"strength {editor.setting('strength'):g}",
            f"light height {editor.lights_now()[editor.lights.number].height:g}",
            f"{editor.tool}: {TOOLS[editor.tool].hint}",
        )
        lines = [
            (editor.message or (painted and f"using your {painted}"), ACCENT),
            ("      ".join(status), TEXT),
            *((text, DIM_TEXT) for text in _HELP),
        ]
        screen.fill(DARK, (0, top, screen.get_width(), screen.get_height() - top))
        write_lines(screen, self._font, top, lines, _LINE)
