"""Draw calls wait here until the frame is rendered.

That has two uses. The camera may be set at any time before `render`, and a run of sprites reaches
SDL as one call for each plane.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from operator import methodcaller
from typing import Any

import pygame

from retrolight.cache import Cache
from retrolight.errors import RetrolightError
from retrolight.runtime import checks, planes
from retrolight.runtime.gbuffer import encoded
from retrolight.runtime.gbuffer.auto_normals import AutoNormals
from retrolight.runtime.gbuffer.encoded import MARGIN, EncodedSprite, FillColor
from retrolight.runtime.gbuffer.grids import RenderGrid
from retrolight.runtime.gbuffer.relight import Relighting
from retrolight.runtime.gbuffer.surfaces import EncodedSurfaces, Style
from retrolight.sprite.sprite import Sprite

_LIMIT = 250_000  # calls, which is far more than a frame can afford
_PIXELS_PER_CALL = 256  # a copied picture counts as one call for each this many pixels
_SMALL_FILL = 1024  # pixels: up to this, a rectangle is drawn as a sprite, along with the others
_UNPAINTED = 1024  # new colours of such rectangles that are encoded together
_EVERYWHERE = pygame.Rect(-2 * checks.FAR, -2 * checks.FAR, 4 * checks.FAR, 4 * checks.FAR)
_BLEND_MODES = {getattr(pygame, name) for name in dir(pygame) if name.startswith("BLEND_")}


class DrawQueue:
    """The calls made on a canvas since it was last rendered or cleared."""

    def __init__(
        self, grid: RenderGrid, size: tuple[int, int], pixel_size: int, normals: AutoNormals
    ) -> None:
        self.grid = grid
        self.sprites: list[Any] = []
        """EncodedSprite, x, y, EncodedSprite, x, y... A tuple for each would wake the garbage
        collector. Append to it directly."""
        self.flush_at = 3 * _LIMIT
        """When `sprites` is longer than this, flush: a game is drawing but not rendering."""
        self.layer = 0
        """The number of the layer that is being drawn in."""
        self.clip: pygame.Rect | None = None
        self._encoding = grid.gbuffer.encoding
        self.surfaces = EncodedSurfaces(self._encoding, pixel_size, normals)
        self._margin = 3 * pixel_size
        """How far out of view a picture can still matter."""
        self._solids: Cache[object, EncodedSprite] = Cache(1 << 17)
        self._unpainted: list[tuple[EncodedSprite, int]] = []
        self._calls: list[tuple[int, Callable[[RenderGrid], None]]] = []
        """Every other call, after the length that `sprites` had at the time."""
        self._background: tuple[FillColor, int] | None = FillColor(alpha=0), 0
        self._camera = (0, 0)
        self.view = pygame.Rect((0, 0), size)
        """Where the camera was when the game last drew: see `look_at`."""
        self.in_range = _EVERYWHERE.colliderect
        """Whether a rectangle may show, if the camera stays where it is until `render`."""
        self._culled: list[Any] = []
        """For each call to `cull`, the lengths of `sprites` and `_calls`, and its arguments."""
        self._relighting: Relighting
        """The lights that the latest `flush` was given."""
        self._relit_scene: tuple[Any, list[Any], list[Any]] | None = None
        """The last frame's background, sprites and calls, if any had painted light. A game may move
        the lights and render again without drawing, and then these are drawn again."""
        self._camera_was_still = False
        """Whether the camera stayed put from the last frame's first blit to its `render`."""

    def look_at(self, view: pygame.Rect) -> None:
        """Note where the camera is, which is most likely where it will be for `render`."""
        self._queue_culled()
        self.view = view
        near = view.inflate(2 * self._margin, 2 * self._margin)
        self.in_range = (near if self._camera_was_still else _EVERYWHERE).colliderect

    def widen(self) -> None:
        """From now on, draw what is in the margin of the attribute plane too."""
        if self._margin != (margin := (MARGIN + 2) * self.surfaces.pixel_size):
            self._margin = margin
            self.look_at(self.view)

    def cull(
        self, surface: pygame.Surface, x: int, y: int, mode: int, lit: bool, normals: bool
    ) -> None:
        """Put off `add_surface` for one that is not `in_range`, until the camera moves.

        Many games blit their whole level, so this must cost little.
        """
        if mode:
            _style(mode, lit)
        self._culled += len(self.sprites), len(self._calls), surface, x, y, mode, lit, normals
        self.flush_at -= 3

    def add_surface(
        self, surface: pygame.Surface, x: int, y: int, mode: int, lit: bool, normals: bool
    ) -> None:
        """`add_blit`, for the most common kind of blit."""
        style = _style(mode, lit, normals)
        if made := self.surfaces.again(surface, style):
            self.sprites += made, x, y
        else:
            self.add_blit(surface, x, y, None, style)

    def set_clip(self, clip: pygame.Rect | None) -> None:
        """Draw only in a part of the world."""
        self.clip = clip
        self._add(methodcaller("set_clip", clip))

    def set_layer(self, layer: int) -> None:
        """Draw in the layer with this number."""
        if layer != self.layer:
            self.layer = layer
            self._add(methodcaller("set_layer", layer))

    def continue_from(self, other: "DrawQueue") -> None:
        """Start with what a flushed queue has drawn, and with its clip and its layer."""
        self._background = None
        self.grid.gbuffer.copy_from(other.grid.gbuffer, other.grid.gbuffer.reach)
        self.set_clip(other.clip)
        self.layer = other.layer

    def fill(self, color: Any, area: pygame.Rect | None, mode: int, lit: bool) -> None:
        """Queue a flat rectangle, or a colour for everything."""
        if area is not None and area.w > 0 and 0 < area.w * area.h <= _SMALL_FILL:
            key = color if isinstance(color, str | int) else repr(color), area.size, mode, lit
            if made := self._solids.get(key) or self._solid(
                key, color, area.size, _style(mode, lit)
            ):
                self.sprites += made, area.x, area.y
                return
        style = _style(mode, lit)
        paint = _paint(color, style)
        if style.mode:
            self._add(lambda grid: self._blend_fill(paint, area, style))
        elif area is None and self.clip is None:
            self._reset()
            self._background = paint, self.layer
        else:
            self._add(methodcaller("fill", paint, area))

    def add_blit(
        self,
        source: object,
        x: int,
        y: int,
        area: Any,
        options: tuple[int, bool, bool],
    ) -> tuple[int, int, int, int]:
        """Queue a blit with the `options` of a `Style`, and return the rectangle that it covers."""
        if not isinstance(source, pygame.Surface | Sprite):
            raise RetrolightError(f"source must be a Sprite, a Surface or a map, not {source!r}")
        part = pygame.Rect((0, 0), source.get_size())
        if area is not None:
            asked = checks.rect("area", area)
            if part := asked.clip(part):
                x, y = x + part.x - asked.x, y + part.y - asked.y
        if not part:
            return x, y, 0, 0
        style = _style(*options)
        if isinstance(source, Sprite):
            self._sprite(source, part, x, y, style)
        else:
            self._surface(source, part, x, y, style)
        return x, y, part.w, part.h

    def add_in_view(self, pieces: Callable[[tuple[int, int]], list[Any]]) -> None:
        """Queue something too large to read whole, such as a map.

        `pieces` gives what a camera shows of it, laid out as `sprites` is. It is asked now, and
        again only if the camera moves before `render`.
        """
        then = self.view.topleft
        now = pieces(then)

        def draw(grid: RenderGrid) -> None:
            shown = now if self._camera == then else pieces(self._camera)
            self._blit(self._relighting.of(shown)(grid.gbuffer.layer))

        self._add(draw)
        self.flush_at -= len(now)

    def flush(self, camera: tuple[int, int], relighting: Relighting) -> None:
        """Move the grid's view to the camera, and draw all that is waiting."""
        idle = not (self._background or self.sprites or self._calls or self._culled)
        if idle and self._relit_scene and camera == self._camera:
            if not relighting.differs_from(self._relighting):
                return
            self._background, self.sprites, self._calls = self._relit_scene
        self._relighting = relighting
        grid, self._camera, was_still = self.grid, camera, self._camera_was_still
        self._camera_was_still = camera == self.view.topleft
        if self._camera_was_still:
            self._culled = []
        if not (was_still and self._camera_was_still):
            self.look_at(pygame.Rect(camera, self.view.size))
        if self._unpainted:
            self._paint_solids()
        if self._background:
            grid.set_layer(self._background[1])
            grid.clear(self._background[0], camera)
        else:
            grid.scroll(camera)
        background, sprites, calls = scene = self._background, self.sprites, self._calls
        self._reset()
        relit, start = relighting.of(sprites), 0
        for stop, call in calls:
            if start < stop:
                self._blit(relit(grid.gbuffer.layer)[start:stop])
            call(grid)
            start = stop
        if start < len(sprites):
            self._blit(relit(grid.gbuffer.layer)[start:] if start else relit(grid.gbuffer.layer))
        self._relit_scene = scene if background and relighting.used else None

    def _sprite(self, sprite: Sprite, part: pygame.Rect, x: int, y: int, style: Style) -> None:
        """Queue a part of a sprite, with the part's corner at (x, y)."""
        if part.size != sprite.size:
            sprite = sprite.crop(*part)
        if style.mode:
            made = encoded.of_blended_sprite(sprite, style.mode, style.lit)
        else:
            made = encoded.of_sprite(self._encoding, sprite if style.lit else sprite.glowing())
        self.sprites += made, x, y

    def _surface(
        self,
        surface: pygame.Surface,
        part: pygame.Rect,
        x: int,
        y: int,
        style: Style,
    ) -> None:
        """Queue a part of a Surface as it is now, with the part's corner at (x, y)."""
        view = self.view
        if not self.surfaces.is_large(part, view):
            made = self.surfaces.get(surface, part, style)
            if part.size == surface.get_size():
                self.surfaces.remember(surface, style, made)
            self.sprites += made, x, y
            self.flush_at -= 3 * (part.w * part.h // _PIXELS_PER_CALL)
            return
        left, top = x - part.x, y - part.y

        def blocks(camera: tuple[int, int]) -> list[Any]:
            shown = pygame.Rect(camera, view.size).move(-left, -top)
            # A part that fills the view may as well go on, and then its squares are all whole.
            read = surface.get_rect() if part.contains(shown) else part
            if style.normals:  # bumps just out of view cast shadows into it
                shown.inflate_ip(2 * self._margin, 2 * self._margin)
            found = self.surfaces.blocks(surface, read, shown, style)
            return [item for made, box in found for item in (made, left + box.x, top + box.y)]

        self.add_in_view(blocks)
        self.flush_at -= 3 * (view.w * view.h // _PIXELS_PER_CALL)

    def _queue_culled(self) -> None:
        """Queue the Surfaces that were culled, each at its place in the order."""
        culled, sprites, calls = self._culled, self.sprites, self._calls
        if not culled:
            return
        self._culled, self.sprites, self._calls = [], [], []
        culled += len(sprites), len(calls)
        copied = called = 0
        for start in range(0, len(culled), 8):
            place, count, *blit = culled[start : start + 8]
            for stop, call in calls[called:count]:
                self.sprites += sprites[copied:stop]
                self._add(call)
                copied = stop
            self.sprites += sprites[copied:place]
            copied, called = place, count
            if blit:
                self.add_surface(*blit)

    def _solid(
        self, key: object, color: Any, size: tuple[int, int], style: Style
    ) -> EncodedSprite | None:
        """A small rectangle as a sprite, unless it has alpha, which replaces instead of mixing."""
        paint = _paint(color, style)
        if style.mode:
            made = _blended_solid(paint, size, style)
        elif paint.alpha == 255:
            made = encoded.solid(self._encoding, size, paint.lit)
            self._unpainted.append((made, paint.pixel))
            if len(self._unpainted) == _UNPAINTED:
                self._paint_solids()
        else:
            return None
        return self._solids.keep(key, made, size[0] * size[1] + 128)

    def _paint_solids(self) -> None:
        encoded.paint_solids(self._encoding, self._unpainted)
        self._unpainted = []

    def _blend_fill(self, paint: FillColor, area: pygame.Rect | None, style: Style) -> None:
        step = self.surfaces.pixel_size
        view = pygame.Rect([side * step for side in self.grid.gbuffer.view])
        if shown := view if area is None else area.clip(view):
            made = _blended_solid(paint, (-(-shown.w // step), -(-shown.h // step)), style)
            made.pixel_size = step
            self._blit([made, shown.x, shown.y])

    def _add(self, call: Callable[[RenderGrid], None]) -> None:
        self._calls.append((len(self.sprites), call))
        self.flush_at -= 3

    def _blit(self, queued: list[Any]) -> None:
        if queued:
            self.grid.blit(queued[0::3], queued[1::3], queued[2::3])

    def _reset(self) -> None:
        self.sprites, self._calls, self._culled = [], [], []
        self._background, self.flush_at = None, 3 * _LIMIT


@lru_cache
def _style(mode: int, lit: bool, normals: bool = False) -> Style:
    """Refuse a bad blend mode now, rather than when the queue reaches it."""
    if mode and mode not in _BLEND_MODES:
        raise RetrolightError(f"special_flags must be one of pygame's BLEND_ modes, not {mode!r}")
    if mode and not lit and mode not in (pygame.BLEND_RGB_ADD, pygame.BLEND_RGBA_ADD):
        raise RetrolightError(
            "special_flags other than BLEND_RGB_ADD need lit=True; or blit to the screen, later"
        )
    return Style(mode, lit, normals and lit and not mode)


def _paint(color: Any, style: Style) -> FillColor:
    (red, green, blue), alpha = checks.fill_color("color", color), 255
    if not (isinstance(color, int) or (isinstance(color, tuple) and len(color) == 3)):
        with suppress(ValueError, TypeError):  # a spelling that only retrolight knows is opaque
            alpha = pygame.Color(color).a
    return FillColor(red << 16 | green << 8 | blue, alpha, style.lit)


def _blended_solid(paint: FillColor, size: tuple[int, int], style: Style) -> EncodedSprite:
    surface = planes.blank(size)
    surface.fill(paint.pixel)
    return encoded.blended(surface, style.mode, style.lit)
