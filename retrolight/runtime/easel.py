"""The half of a canvas that behaves like a Surface."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from math import floor
from typing import TYPE_CHECKING, Any, TypeAlias

import pygame

from retrolight.errors import RetrolightError
from retrolight.runtime import checks, planes
from retrolight.runtime.checks import FAR, Checked, Point
from retrolight.runtime.gbuffer import encoded as decal
from retrolight.runtime.gbuffer.buffer import MARGIN, GBuffer
from retrolight.runtime.shading.frame import Encoding
from retrolight.runtime.tiles.level import Level
from retrolight.runtime.tiles.tilemap import TileMap
from retrolight.sprite.sprite import Sprite

if TYPE_CHECKING:
    from pygame.typing import ColorLike, RectLike

Drawable: TypeAlias = Sprite | pygame.Surface | TileMap | Level

_LONGEST_QUEUE = 30_000


def _vector(name: str, value: Any) -> pygame.Vector2:
    checks.pixel(name, value)
    return pygame.Vector2(value[0], value[1])


class Easel:
    """Takes what a game would draw on a Surface, in world positions, and keeps it unlit."""

    height_shadows = Checked(checks.one_of((False, True)))
    camera = Checked(_vector)
    """The world position of the top-left pixel."""
    time = Checked(checks.optional(checks.between(-1e12, 1e12)))
    """Seconds, for flicker and animated tiles. `None` follows pygame's clock."""

    def __init__(self, size: tuple[int, int], ink: Encoding) -> None:
        self._size, self._drawing = size, GBuffer(size, ink)
        self._key, self._queue = ink.key, self._drawing.queue
        self._surfaces = decal.EncodedSurfaces(ink)
        self.camera, self.time, self.height_shadows = (0, 0), None, False

    def get_size(self) -> tuple[int, int]:
        """As on a Surface."""
        return self._size

    def get_width(self) -> int:
        """As on a Surface."""
        return self._size[0]

    def get_height(self) -> int:
        """As on a Surface."""
        return self._size[1]

    def get_rect(self, **place: Any) -> pygame.Rect:
        """The part of the world that is in view."""
        view = pygame.Rect(self._origin(), self._size)
        for name, value in place.items():
            setattr(view, name, value)
        return view

    def get_clip(self) -> pygame.Rect:
        """The part of the world that can be drawn on."""
        clip = self._drawing.clip
        return self.get_rect() if clip is None else clip.copy()

    def set_clip(self, rect: "RectLike | None") -> None:
        """Draw only in a part of the world. `None`, or the whole view, lifts the limit."""
        clip = None if rect is None else checks.rect("rect", rect)
        self._flush()
        self._drawing.clip = None if clip is None or clip.contains(self.get_rect()) else clip

    def fill(
        self,
        color: "ColorLike",
        rect: "RectLike | None" = None,
        special_flags: int = 0,
        lit: bool = True,
    ) -> pygame.Rect:
        """LightColor everything, or a rectangle, in one flat colour."""
        rgb, drawing = checks.rgb("color", color), self._drawing
        area = self.get_rect() if rect is None else checks.rect("rect", rect)
        if special_flags:
            area = area.clip(self.get_rect())
            sheet = planes.blank(area.size)
            sheet.fill(rgb)
            return self.blit(sheet, area, None, special_flags, lit)
        if rect is None and lit and drawing.clip is None:
            drawing.wipe(rgb)
        else:
            self._flush()
            drawing.fill(rgb, drawing.reach if rect is None else area, lit)
        return area

    def blit(
        self,
        source: Drawable,
        dest: "Point | pygame.Rect" = (0, 0),
        area: "RectLike | None" = None,
        special_flags: int = 0,
        lit: bool = True,
    ) -> pygame.Rect:
        """Draw a sprite, a tile map, or a plain Surface, which is lit as flat.

        With `lit=False` it keeps its own colours. Returns the part of the world that it covers.
        """
        try:
            x, y = floor(dest[0]), floor(dest[1])
            if abs(x) > FAR or abs(y) > FAR:
                raise ValueError
        except (TypeError, ValueError, OverflowError, IndexError):
            x, y = checks.pixel("dest", getattr(dest, "topleft", dest))
        queue = self._queue
        if len(queue) > _LONGEST_QUEUE:
            self._flush()
        if type(source) is Sprite and area is None and lit and not special_flags:
            made = source.cache.get(self._key) or decal.of_sprite(self._drawing.ink, source)
            queue += made, x, y
            width, height = source.size
            return pygame.Rect(x, y, width, height)
        return self._blit_other(source, x, y, area, special_flags, lit)

    def blits(self, blit_sequence: Iterable[Sequence[Any]], doreturn: bool = True) -> Any:
        """`blit` each of (source, dest[, area[, special_flags]])."""
        blit = self.blit
        covered = [blit(*item) for item in blit_sequence]
        return covered if doreturn else None

    def fblits(self, blit_sequence: Iterable[Sequence[Any]], special_flags: int = 0) -> None:
        """`blit` each of (source, dest), as on a pygame-ce Surface."""
        for source, dest in blit_sequence:
            self.blit(source, dest, None, special_flags)

    @contextlib.contextmanager
    def sketch(
        self, rect: "RectLike | None" = None, *, lit: bool = True
    ) -> Iterator[pygame.Surface]:
        """A clear Surface over the view, or over `rect`, for `pygame.draw`. It is blitted after."""
        area = self.get_rect() if rect is None else checks.rect("rect", rect)
        surface = pygame.Surface(area.size, pygame.SRCALPHA, 32)
        yield surface
        used = surface.get_bounding_rect()
        self.blit(surface, used.move(area.topleft), used, lit=lit)

    def _blit_other(
        self, source: Drawable, x: int, y: int, area: "RectLike | None", flags: int, lit: bool
    ) -> pygame.Rect:
        drawing = self._drawing
        if isinstance(source, TileMap | Level):
            if area is not None or flags or not lit:
                raise RetrolightError("area, special_flags and lit do not apply to a tile map")
            shown = self.get_rect()
            if self.height_shadows:
                shown.inflate_ip(2 * MARGIN, 2 * MARGIN)
            for layer in source.layers:
                for made, dx, dy in layer.decals(drawing.ink, shown.move(-x, -y), self._now()):
                    self._queue += made, x + dx, y + dy
            return shown
        if not isinstance(source, Sprite | pygame.Surface):
            raise RetrolightError(f"source must be a Sprite, a Surface or a map, not {source!r}")
        if area is not None:
            asked = checks.rect("area", area)
            part = asked.clip((0, 0), source.get_size())
            if not part:
                return pygame.Rect(x, y, 0, 0)
            x, y = x + part.x - asked.x, y + part.y - asked.y
            source = source.crop(*part) if isinstance(source, Sprite) else source.subsurface(part)
        covered = pygame.Rect((x, y), source.get_size())
        if flags:
            if not lit:
                raise RetrolightError("special_flags need lit=True; or blit to the screen, later")
            self._flush()
            picture = source.surface if isinstance(source, Sprite) else source
            drawing.ink.blend(
                drawing.color, picture, (x - drawing.view.x, y - drawing.view.y), flags
            )
        elif isinstance(source, Sprite):
            sprite = source if lit else source.glowing()
            self._queue += decal.of_sprite(drawing.ink, sprite), x, y
        elif covered:
            self._queue += self._surfaces.get(source, lit), x, y
        return covered

    def _flush(self) -> None:
        if self.height_shadows:
            self._drawing.keep_marks()
        self._drawing.flush(self._origin())

    def _origin(self) -> tuple[int, int]:
        return checks.pixel("camera", self.camera)

    def _now(self) -> float:
        return pygame.time.get_ticks() / 1000 if self.time is None else self.time
