"""Where each panel goes, and when it is built again."""

from collections.abc import Callable
from typing import NamedTuple

import pygame
import pygame_gui
from pygame_gui import elements

from retrolight.apps.preview import keys
from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.panels import bake_tab, bars, light_tab, paint_tab, ramps_tab, theme
from retrolight.apps.preview.panels.controls import PanelControls
from retrolight.apps.preview.panels.dialogs import Dialogs

_TOP, _VIEWS, _FRAMES, _STATUS = 40, 32, 60, 24  # heights
_TOOLS, _SIDE = 52, 280  # widths
_SMALLEST = 720, 420
_LOW = 600  # a window that is lower needs two columns of tools
_TABS = {
    "Paint": paint_tab.build,
    "Light": light_tab.build,
    "Bake": bake_tab.build,
    "Ramps": ramps_tab.build,
}
_TAB_OF_TOOL = {"light": "", "pan": "", "ramp": "Ramps"}  # the rest paint
_MOUSE = (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP, pygame.MOUSEWHEEL)


class _PanelPlan(NamedTuple):
    rect: pygame.Rect
    build: Callable[[PanelControls, Editor, Dialogs], None]
    margin: int = 0
    scrolls: bool = False


class _Built(NamedTuple):
    plan: _PanelPlan
    panel: elements.UIPanel
    controls: PanelControls


class Panels:
    """Everything around the panes."""

    def __init__(self, editor: Editor) -> None:
        pygame.font.init()
        self._editor, self._size, self.font = editor, _SMALLEST, theme.small_font()
        self._manager = pygame_gui.UIManager(self._size, theme.THEME, False)
        self.dialogs = Dialogs(self._manager)
        self._built: dict[str, _Built] = {}
        self.tab, self._tool = "Paint", editor.tool

    def room(self, size: tuple[int, int]) -> pygame.Rect:
        width, height = max(size[0], _SMALLEST[0]), max(size[1], _SMALLEST[1])
        foot = _STATUS + _FRAMES * (len(self._editor.subjects) > 1)
        left, top = _TOOLS + 38 * (height < _LOW), _TOP + _VIEWS
        return pygame.Rect(left, top, width - left - _SIDE, height - top - foot)

    def rect_of(self, name: str) -> pygame.Rect:
        """Where a widget is on the screen, for whatever drives the editor by script."""
        named = (built.controls.named for built in self._built.values())
        return pygame.Rect(next(widgets[name] for widgets in named if name in widgets).rect)

    def takes(self, event: pygame.event.Event) -> bool:
        focused = self._manager.get_focus_set() or ()
        typing = any(
            isinstance(each, elements.UITextEntryLine) and each.alive() for each in focused
        )
        covered = self.dialogs.is_open or self._menu_is_open()
        if event.type == pygame.MOUSEBUTTONDOWN:
            self._editor.document.history.end_step()
        for built in self._built.values():
            built.controls.handle(event, not covered)
        self._manager.process_events(event)
        self.dialogs.handle(event)
        if event.type == pygame.KEYDOWN:
            if typing and event.key == pygame.K_ESCAPE:
                self._manager.set_focus_set(None)
            elif not covered and keys.name_of(event) == "ctrl+o":
                bars.open_dialog(self._editor, self.dialogs)
            return typing or covered
        if event.type not in _MOUSE:
            return False
        point = getattr(event, "pos", None) or pygame.mouse.get_pos()
        dragging = event.type == pygame.MOUSEMOTION and any(event.buttons)
        return covered or dragging or not self.room(self._size).collidepoint(point)

    def draw(self, screen: pygame.Surface, seconds: float) -> None:
        size = max(screen.get_width(), _SMALLEST[0]), max(screen.get_height(), _SMALLEST[1])
        if size != self._size:
            self._size = size
            self._manager.set_window_resolution(size)
        if self._tool != self._editor.tool:
            self._tool = self._editor.tool
            self.tab = _TAB_OF_TOOL.get(self._tool, "Paint") or self.tab
        self.dialogs.update()
        plans = self._plans()
        for name, built in list(self._built.items()):
            built.controls.refresh()
            if built.controls.stale or built.plan != plans.get(name):
                self._built.pop(name).panel.kill()
        for name in plans.keys() - self._built.keys():
            self._built[name] = self._build(plans[name])
        self._manager.update(seconds)
        self._manager.draw_ui(screen)

    def _plans(self) -> dict[str, _PanelPlan]:
        (width, height), room, rect = self._size, self.room(self._size), pygame.Rect
        tall = height - _TOP - _STATUS
        plans = {
            "top": _PanelPlan(rect(0, 0, width, _TOP), bars.top_bar),
            "tools": _PanelPlan(rect(0, _TOP, room.x, tall), bars.tool_bar, 8),
            "views": _PanelPlan(rect(room.x, _TOP, room.w, _VIEWS), bars.view_bar),
            "tabs": _PanelPlan(rect(room.right, _TOP, _SIDE, _VIEWS), self._tab_bar, 12),
            "tab": _PanelPlan(
                rect(room.right, room.y, _SIDE, tall - _VIEWS), _TABS[self.tab], 12, True
            ),
            "status": _PanelPlan(rect(0, height - _STATUS, width, _STATUS), bars.status_bar),
        }
        if room.bottom < height - _STATUS:
            plans["frames"] = _PanelPlan(
                rect(room.x, room.bottom, room.w, _FRAMES), bars.frame_strip
            )
        return plans

    def _build(self, plan: _PanelPlan) -> _Built:
        no_margins = dict.fromkeys(("left", "right", "top", "bottom"), 0)
        panel = elements.UIPanel(plan.rect, manager=self._manager, margins=no_margins)
        scroller = None
        if plan.scrolls:
            scroller = elements.UIScrollingContainer(
                pygame.Rect((0, 0), plan.rect.size),
                self._manager,
                container=panel,
                allow_scroll_x=False,
            )
        controls = PanelControls(self._manager, scroller or panel, plan.rect.w, plan.margin)
        controls.width -= 10 * plan.scrolls  # the scroll bar is wider than the margin
        plan.build(controls, self._editor, self.dialogs)
        if scroller:
            scroller.set_scrollable_area_dimensions((plan.rect.w, max(controls.top, plan.rect.h)))
        return _Built(plan, panel, controls)

    def _tab_bar(self, ui: PanelControls, *_: object) -> None:
        ui.top = 2
        names = {name: name for name in _TABS}
        ui.choice(ui.row(), names, lambda: self.tab, self._choose_tab, "quiet")

    def _choose_tab(self, name: str) -> None:
        """Ramps are chosen by clicking the picture, so that tab brings its tool."""
        self.tab = name
        if (name == "Ramps") != (self._editor.tool == "ramp"):
            self._tool = self._editor.tool = "ramp" if name == "Ramps" else "light"

    def _menu_is_open(self) -> bool:
        widgets = (each for built in self._built.values() for each in built.controls.named.values())
        menus = (each for each in widgets if isinstance(each, elements.UIDropDownMenu))
        return any(menu.current_state is menu.menu_states["expanded"] for menu in menus)
