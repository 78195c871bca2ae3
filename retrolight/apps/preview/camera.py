"""Zoom and pan. Both panes show the same part of the board."""

import math

import pygame

from retrolight.brushes.regions import Spot

_ZOOMS = (*(0.5**n for n in range(5, 0, -1)), *range(1, 9), 10, 12, 14, 16, 20, 24, 32, 40, 48, 64)
_MARGIN = 24  # screen pixels that fitting leaves on each side, for the handle of a light


def fitting_zoom(art: pygame.Rect, pane: pygame.Rect) -> float:
    """The closest zoom that shows all of the art."""
    most = min((pane.w - 2 * _MARGIN) / art.w, (pane.h - 2 * _MARGIN) / art.h)
    return max((zoom for zoom in _ZOOMS if zoom <= most), default=_ZOOMS[0])


class ViewCamera:
    """Until it is zoomed or panned, it fits the art to the pane. Points are within the pane."""

    def __init__(self) -> None:
        self.zoom: float = 1
        self.fitting = True
        self._centre = pygame.Vector2()
        self._pane = self._board = pygame.Rect(0, 0, 1, 1)

    def frame(self, board: pygame.Rect, art: pygame.Rect, pane: pygame.Rect) -> None:
        """Take note of the board, the part of it to fit, and the size of the pane."""
        self._board, self._pane = board, pygame.Rect((0, 0), pane.size)
        if self.fitting:
            self.zoom = fitting_zoom(art, pane)
            self._centre = pygame.Vector2(art.topleft) + pygame.Vector2(art.size) / 2
        x, y = self._centre
        self._centre = pygame.Vector2(min(max(x, 0), board.w), min(max(y, 0), board.h))

    @property
    def step(self) -> int:
        """When zoomed out, every so many pixels of the board are shown."""
        return max(1, round(1 / self.zoom))

    @property
    def scale(self) -> int:
        """Screen pixels for each pixel that is shown."""
        return max(1, round(self.zoom))

    @property
    def visible(self) -> pygame.Rect:
        """The part of the board that is in the pane."""
        (left, top), (right, bottom) = self.spot((0, 0)), self.spot(self._pane.size)
        return pygame.Rect(left, top, right - left + 1, bottom - top + 1).clip(self._board)

    def point(self, x: float, y: float) -> Spot:
        """Where a place on the board is in the pane."""
        left, top = self._origin()
        return left + math.floor(x * self.zoom), top + math.floor(y * self.zoom)

    def spot(self, point: Spot) -> Spot:
        """The pixel of the board at a point, which may be beyond its edge."""
        left, top = self._origin()
        return math.floor((point[0] - left) / self.zoom), math.floor((point[1] - top) / self.zoom)

    def pan(self, across: int, down: int) -> None:
        self._centre -= pygame.Vector2(across, down) / self.zoom
        self.fitting = False

    def zoom_by(self, steps: int, about: Spot | None = None) -> None:
        """Zoom in or out, keeping still what is at a point, or else in the middle."""
        offset = pygame.Vector2(about or self._pane.center) - self._pane.center
        zoom = _ZOOMS[min(max(_ZOOMS.index(self.zoom) + steps, 0), len(_ZOOMS) - 1)]
        self._centre += offset / self.zoom - offset / zoom
        self.zoom, self.fitting = zoom, False

    def _origin(self) -> Spot:
        x, y = self._pane.center - self._centre * self.zoom
        return round(x), round(y)
