"""pygame_gui's widgets, each bound to a way to read its value and a way to change it."""

import html
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import pygame
import pygame_gui
from pygame_gui import elements
from pygame_gui.core import ObjectID, UIElement

from retrolight.apps.preview.panels import theme
from retrolight.apps.preview.window import printable

T = TypeVar("T")

ROW = 26
_GAP = 4
_LABEL, _VALUE = 76, 38  # the widths of a row's name and of a slider's number
_KNOB = 14
_ACTED = {
    pygame_gui.UI_BUTTON_PRESSED,
    pygame_gui.UI_HORIZONTAL_SLIDER_MOVED,
    pygame_gui.UI_DROP_DOWN_MENU_CHANGED,
    pygame_gui.UI_TEXT_ENTRY_FINISHED,
}


class Scale(NamedTuple):
    """The numbers along a slider. A wide range gives more of the slider to those near zero."""

    low: float
    high: float

    def value(self, share: float) -> float:
        low, high = (_power(end, 1 / self._curve) for end in self)
        exact = _power(low + (high - low) * share, self._curve)
        if isinstance(self.low, int) and isinstance(self.high, int):
            return round(exact)
        return min(max(round(exact, 2 if abs(exact) < 2 else 1), self.low), self.high)

    def share(self, value: float) -> float:
        low, high, at = (_power(each, 1 / self._curve) for each in (*self, value))
        return min(max((at - low) / (high - low), 0), 1)

    @property
    def _curve(self) -> float:
        return max(1, math.log10(max(-self.low, self.high, 1)) * 1.2 + 0.6)


def _power(value: float, exponent: float) -> float:
    return math.copysign(abs(value) ** exponent, value)


class PanelControls:
    """The widgets of one panel. `row` and its kin lay them out from the top down."""

    def __init__(
        self, manager: pygame_gui.UIManager, container: Any, width: int, margin: int
    ) -> None:
        self._place: dict[str, Any] = {"manager": manager, "container": container}
        self.left, self.width, self.top = margin, width - 2 * margin, 0
        self.named: dict[str, UIElement] = {}
        """Each widget that takes input, by its text or its name."""
        self._actions: dict[UIElement, Callable[[pygame.event.Event], object]] = {}
        self._presses: dict[UIElement, Callable[[tuple[int, int]], object]] = {}
        self._pressed: UIElement | None = None
        self._watched: list[list[Any]] = []
        self.stale = False
        """Whether the panel has to be built again."""

    def follow(self, read: Callable[[], T], show: Callable[[T], object]) -> None:
        """Show a value now, and whenever `refresh` finds that it has changed."""
        show(value := read())
        self._watched.append([read, show, value])

    def built_for(self, read: Callable[[], T]) -> T:
        """A value which, if it changes, makes the panel `stale`."""
        self._watched.insert(0, [read, lambda _: setattr(self, "stale", True), value := read()])
        return value

    def refresh(self) -> None:
        for entry in self._watched:
            read, show, shown = entry
            if not self.stale and (value := read()) != shown:
                entry[2] = value
                show(value)

    def handle(self, event: pygame.event.Event, pressable: bool) -> None:
        """`pressable` is false while a menu or a dialog lies over the panels."""
        if event.type in _ACTED and event.ui_element in self._actions:
            self._actions[event.ui_element](event)
        elif event.type == pygame.MOUSEBUTTONUP:
            self._pressed = None
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == 1 and pressable:
            hit = (each for each in self._presses if each.hover_point(*event.pos))
            self._pressed = next(hit, None)
        if self._pressed and event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION):
            left, top = self._pressed.rect.topleft
            self._presses[self._pressed]((event.pos[0] - left, event.pos[1] - top))

    # ---- Layout

    def row(self, height: int = ROW, name: str = "") -> pygame.Rect:
        """The next row or, with a name, what is to the right of that."""
        rect = pygame.Rect(self.left, self.top, self.width, height)
        self.top += height + _GAP
        if not name:
            return rect
        self.label(pygame.Rect(rect.topleft, (_LABEL, height)), name)
        return pygame.Rect(rect.x + _LABEL, rect.y, rect.w - _LABEL, height)

    @staticmethod
    def split(rect: pygame.Rect, count: int) -> list[pygame.Rect]:
        """Equal parts, side by side."""
        pitch = (rect.w + _GAP) / count
        return [
            pygame.Rect(rect.x + round(n * pitch), rect.y, int(pitch) - _GAP, rect.h)
            for n in range(count)
        ]

    def heading(self, text: str) -> None:
        self.top += 8
        self.label(self.row(18), text.upper(), "heading")

    # ---- Widgets

    def label(self, rect: pygame.Rect, text: str | Callable[[], str], style: str = "") -> None:
        label = elements.UILabel(rect, "", **self._styled(style))

        def show(text: str) -> None:
            assert label.font
            text = printable(text)[: rect.w // 3]
            while len(text) > 1 and label.font.size(text)[0] > rect.w:
                text = text[:-2] + "\N{HORIZONTAL ELLIPSIS}"
            label.set_text(text)

        self.follow(text, show) if callable(text) else show(text)

    def button(
        self,
        rect: pygame.Rect,
        name: str,
        action: Callable[[], object],
        tip: str | None = None,
        *,
        chosen: Callable[[], bool] | None = None,
        picture: Callable[[], pygame.Surface] | None = None,
        style: str = "",
    ) -> None:
        """With a `picture`, that is shown instead of the name."""
        text, tip = "" if picture else name, tip and html.escape(tip)
        button = elements.UIButton(rect, text, tool_tip_text=tip, **self._styled(style))
        self.named[name], self._actions[button] = button, lambda _: action()

        def show(surface: pygame.Surface) -> None:
            for state in "normal", "hovered", "selected", "disabled":
                setattr(button, f"{state}_images", [surface.premul_alpha()])
                setattr(button, f"{state}_image_positions", [(0.5, 0.5)])
            button.rebuild()
            if button.is_selected:
                button.select()

        if picture:
            self.follow(picture, show)
        if chosen:
            self.follow(chosen, lambda on: button.select() if on else button.unselect())

    def choice(
        self,
        rect: pygame.Rect,
        options: Mapping[str, T],
        read: Callable[[], T],
        write: Callable[[T], object],
        style: str = "",
        tips: Sequence[str] = (),
    ) -> None:
        """A button for each option, of which one is down."""

        def add(part: pygame.Rect, name: str, value: T, tip: str | None) -> None:
            self.button(
                part, name, lambda: write(value), tip, chosen=lambda: read() == value, style=style
            )

        for n, (part, option) in enumerate(
            zip(self.split(rect, len(options)), options.items(), strict=True)
        ):
            add(part, *option, tips[n % len(tips)] if tips else None)

    def menu(
        self,
        name: str,
        options: Mapping[str, T],
        read: Callable[[], T],
        write: Callable[[T], object],
    ) -> None:
        current = self.built_for(read)
        shown = next(text for text, value in options.items() if value == current)
        menu = elements.UIDropDownMenu(list(options), shown, self.row(name=name), **self._place)

        def act(event: pygame.event.Event) -> None:
            self.stale = True  # it must go back to the true value if this one is refused
            write(options[event.text])

        self.named[name], self._actions[menu] = menu, act

    def slider(
        self,
        name: str,
        scale: Scale,
        read: Callable[[], float | None],
        write: Callable[[Any], object],
        tip: str | None = None,
        reset: Callable[[], object] | None = None,
    ) -> None:
        """A value of None is shown as "auto". A click on the number calls `reset`."""
        row = self.row(ROW - 4, name)
        rect = pygame.Rect(row.x, row.centery - _KNOB // 2, row.w - _VALUE - _GAP, _KNOB)
        line = pygame.Rect(rect.x, rect.centery - 2, rect.w, 4)
        track = elements.UIImage(line, theme.track(line.w, 0), **self._place)
        slider = elements.UIHorizontalSlider(rect, 0.0, (0.0, 1.0), **self._place)
        number = pygame.Rect(row.right - _VALUE, row.y, _VALUE, row.h)
        tip = " ".join(filter(None, [tip, reset and "Click the number to reset it."])) or None
        self.button(number, f"{name} value", reset or (lambda: None), tip, style="quiet")
        readout = self.named[f"{name} value"]
        assert isinstance(readout, elements.UIButton)

        def show(value: float | None) -> None:
            share = 0 if value is None else scale.share(value)
            readout.set_text("auto" if value is None else f"{value:.4g}")
            track.set_image(theme.track(line.w, share))
            if not slider.grabbed_slider:
                slider.set_current_value(share)

        def jump(point: tuple[int, int]) -> None:
            """pygame_gui moves a slider only by its knob, so a click brings the knob there."""
            knob = slider.sliding_button
            if (
                knob
                and not knob.held
                and not knob.rect.collidepoint(slider.rect.move(point).topleft)
            ):
                slider.set_current_value((point[0] - _KNOB / 2) / (rect.w - _KNOB), warn=False)
                write(scale.value(slider.get_current_value()))

        self.follow(read, show)
        self.named[name], self._presses[slider] = slider, jump
        self._actions[slider] = lambda event: write(scale.value(event.value))

    def entry(
        self, name: str, read: Callable[[], str], write: Callable[[str], object], tip: str
    ) -> None:
        """A line of text, which counts when Enter is pressed."""
        entry = elements.UITextEntryLine(self.row(name=name), **self._place)
        entry.set_tooltip(html.escape(f"{tip} Enter applies it."))

        def act(event: pygame.event.Event) -> None:
            self._place["manager"].set_focus_set(None)
            write(event.text)

        self.follow(read, entry.set_text)
        self.named[name], self._actions[entry] = entry, act

    def picture(
        self,
        rect: pygame.Rect,
        name: str,
        read: Callable[[], T],
        draw: Callable[[pygame.Surface, T], object],
        press: Callable[[tuple[int, int]], object],
        drags: bool = True,
    ) -> None:
        """A picture of a value. `press` gets the point on it that is clicked, or dragged over."""
        image = elements.UIImage(rect, pygame.Surface(rect.size, pygame.SRCALPHA), **self._place)

        def show(value: T) -> None:
            surface = pygame.Surface(rect.size, pygame.SRCALPHA)
            surface.fill(theme.PANEL)
            draw(surface, value)
            image.set_image(surface)

        def once(point: tuple[int, int]) -> None:
            self._pressed = None
            press(point)

        self.follow(read, show)
        self.named[name], self._presses[image] = image, press if drags else once

    def _styled(self, style: str) -> dict[str, Any]:
        return self._place | {"object_id": ObjectID(class_id=f"@{style}") if style else None}
