"""Draw calls wait here until the frame is rendered.

That has two uses. The camera may be set at any time before `render`, and a run of sprites reaches
SDL as one call for each plane.
"""

from collections.abc import Callable
from typing import Any

from retrolight.runtime.checks import Rgb
from retrolight.runtime.gbuffer.buffer import GBuffer

_LIMIT = 250_000  # calls, which is far more than a frame can afford
_PIXELS_PER_CALL = 256  # a copied picture counts as one call for each this many pixels


class DrawQueue:
    """The calls made on a canvas since it was last rendered or cleared."""

    def __init__(self, gbuffer: GBuffer) -> None:
        self.sprites: list[Any] = []
        """EncodedSprite, x, y, EncodedSprite, x, y... A tuple for each would wake the garbage
        collector. Append to it directly."""
        self.room = 3 * _LIMIT
        """When `sprites` is longer than this, flush: a game is drawing but not rendering."""
        self._gbuffer = gbuffer
        self._calls: list[tuple[int, Callable[..., None], tuple[Any, ...]]] = []
        """Every other call, after the length that `sprites` had at the time."""
        self._background: Rgb | None = (0, 0, 0)

    def clear(self, color: Rgb) -> None:
        """Start again from one flat colour, with no clip. Nothing before it need be drawn."""
        self._forget()
        self._background = color

    def add(self, method: Callable[..., None], *arguments: Any) -> None:
        """Queue a call to a method of the G-buffer."""
        self._calls.append((len(self.sprites), method, arguments))
        self.room -= 3

    def count_copy(self, width: int, height: int) -> None:
        """Count the memory of a picture that only the queue may be holding."""
        self.room -= 3 * (width * height // _PIXELS_PER_CALL)

    def flush(self, camera: tuple[int, int]) -> None:
        """Move the G-buffer's view to the camera, and draw all that is waiting."""
        if self._background:
            self._gbuffer.clear(self._background, camera)
        else:
            self._gbuffer.scroll(camera)
        sprites, calls, start = self.sprites.copy(), self._calls, 0
        self._forget()
        for stop, method, arguments in calls:
            self._blit(sprites, start, stop)
            method(*arguments)
            start = stop
        self._blit(sprites, start, len(sprites))

    def _blit(self, queued: list[Any], start: int, stop: int) -> None:
        if start < stop:
            self._gbuffer.blit(*(queued[start + part : stop : 3] for part in range(3)))

    def _forget(self) -> None:
        self.sprites.clear()
        self._calls, self._background, self.room = [], None, 3 * _LIMIT
