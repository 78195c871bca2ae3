"""The G-buffer: planes of colour, normals and attributes over the view, waiting for light."""

from collections.abc import Sequence
from itertools import repeat
from operator import add, attrgetter, itemgetter
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.runtime import planes
from retrolight.runtime.checks import Rgb
from retrolight.runtime.gbuffer import attributes
from retrolight.runtime.gbuffer.attributes import GLOW, OVERLAID, Upright
from retrolight.runtime.gbuffer.encoded import MARGIN, EncodedSprite, PlaneLayout, layout
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.gbuffer.overlay import Overlay
from retrolight.runtime.planes import Words

_BLACK = (0, 0, 0)


class BufferPlane:
    """One plane: a Surface over a part of the world, so that SDL can blit to it."""

    def __init__(self, view: pygame.Rect, layout: PlaneLayout) -> None:
        self._view, (self.empty, self._margin) = view, layout
        self._wide = self.empty.itemsize // 4
        self.surface = planes.blank((self.area.w * self._wide, self.area.h))

    @property
    def area(self) -> pygame.Rect:
        """The part of the world that it covers."""
        return self._view.inflate(2 * self._margin, 2 * self._margin)

    def over(self, area: pygame.Rect) -> NDArray[Any]:
        """Its values in a part of `self.area`, in place. Drop the array before the next blit."""
        return planes.words(self.surface).view(self.empty.dtype)[planes.cut(area, self.area)]

    def blit(self, sources: Any, xs: Sequence[int], ys: Sequence[int]) -> None:
        """Draw Surfaces at positions in the view, in one call to SDL."""
        across: Any = map(self._margin.__add__, xs) if self._margin else xs
        down: Any = map(self._margin.__add__, ys) if self._margin else ys
        if self._wide == 2:
            across = map(add, xs, xs)
        # pygame reads a position three times as fast from four numbers as from two.
        places = zip(across, down, repeat(0), repeat(0))
        self.surface.blits(zip(sources, places, strict=True), False)

    def set_clip(self, clip: pygame.Rect | None) -> None:
        """Limit blits to a part of the world."""
        whole = self.area
        x, y, width, height = (whole if clip is None else clip.clip(whole)).move(-whole.x, -whole.y)
        self.surface.set_clip((x * self._wide, y, width * self._wide, height))

    def scroll(self, dx: int, dy: int) -> None:
        self.surface.scroll(dx * self._wide, dy)


class GBuffer:
    """What has been drawn. All positions are in the world.

    Most scenes never use the attribute plane, and fewer the overlay, so each is made and drawn to
    only from the first moment that something needs it.
    """

    def __init__(self, size: tuple[int, int], encoding: Encoding) -> None:
        self.encoding = encoding
        self.view = pygame.Rect((0, 0), size)
        self.lift = 0
        """The rows that the tallest upright sprite stands above its foot."""
        self.glows = False
        """Whether anything unlit has been drawn."""
        self.relight = 0
        """The step of relighting at which sprites are drawn."""
        self._layout = layout(encoding)
        self._planes: dict[str, BufferPlane] = {}
        self._overlay: BufferPlane | None = None
        self._clip: pygame.Rect | None = None
        self._color_words: dict[Rgb, np.uint32] = {}
        self.color, self.normal = self.plane("color"), self.plane("normal")

    def plane(self, name: str) -> BufferPlane:
        """A plane of `encoded.layout`, which is drawn to from now on."""
        if name not in self._planes:
            self._planes[name] = BufferPlane(self.view, self._layout[name])
            self._planes[name].set_clip(self._clip)
        return self._planes[name]

    @property
    def reach(self) -> pygame.Rect:
        """The view with its margin: the most that any plane covers."""
        return self.view.inflate(2 * MARGIN, 2 * MARGIN)

    def clear(self, color: Rgb, camera: tuple[int, int]) -> None:
        """Start again from one flat colour, with the view at the camera and no clip."""
        self.view.topleft, self.lift, self.glows = camera, 0, False
        self.set_clip(None)
        self._fill(color, self.reach, lit=True)

    def scroll(self, camera: tuple[int, int]) -> None:
        """Move the view. What was drawn stays where it is in the world, and the rest is black."""
        old, clip = self.view.copy(), self._clip
        dx, dy = old.x - camera[0], old.y - camera[1]
        if not (dx or dy):
            return
        self.set_clip(None)
        self.view.topleft = camera
        for plane in filter(None, [*self._planes.values(), self._overlay]):
            plane.scroll(dx, dy)
        new = self.reach
        if dx:
            left, right = (new.left, old.left) if dx > 0 else (old.right, new.right)
            self._fill(_BLACK, pygame.Rect(left, new.top, right - left, new.h), lit=True)
        if dy:
            top, bottom = (new.top, old.top) if dy > 0 else (old.bottom, new.bottom)
            self._fill(_BLACK, pygame.Rect(new.left, top, new.w, bottom - top), lit=True)
        self.set_clip(clip)

    def set_clip(self, clip: pygame.Rect | None) -> None:
        """Draw only in a part of the world."""
        if clip is not None or self._clip is not None:
            self._clip = clip
            for plane in self._planes.values():
                plane.set_clip(clip)

    def fill(self, color: Rgb, area: pygame.Rect | None, lit: bool) -> None:
        """Paint a flat rectangle, or everything."""
        if not lit:
            self.plane("attributes")
            self.glows = True
        self._fill(color, self._clipped(self.reach if area is None else area), lit)

    def blit(self, sprites: list[EncodedSprite], xs: list[int], ys: list[int]) -> None:
        """Draw sprites in order, with one call to SDL for each plane if none is translucent."""
        left, top = self.view.topleft
        if left or top:
            xs, ys = [x - left for x in xs], [y - top for y in ys]
        special = [sprite for sprite in sprites if sprite.special]
        if any(sprite.lift or sprite.glows for sprite in special):
            self.plane("attributes")
            self.lift = max(self.lift, *(sprite.lift for sprite in special))
            self.glows = self.glows or any(sprite.glows for sprite in special)
        mixing = any(sprite.translucent for sprite in special)
        # Mixing reads the colours below, and the attributes too if some of those may be unlit.
        read = ("color", "attributes")[: 1 + self.glows] if mixing else ()
        for name, plane in self._planes.items():
            if name not in read:
                sources = map(attrgetter(name), sprites)
                plane.blit(
                    map(itemgetter(self.relight), sources) if name == "color" else sources, xs, ys
                )
        if mixing:
            for sprite, x, y in zip(sprites, xs, ys, strict=True):
                self._mix(sprite, x, y)

    def blend(self, source: pygame.Surface, x: int, y: int, flags: int) -> None:
        """Blit with pygame's `special_flags`, which change only the colour."""
        area = self._clipped(source.get_rect(topleft=(x, y))).clip(self.view)
        before = self._overlay_in(area) if self._overlay and area else None
        if before:  # the flags must act on the colour that shows, so flatten the overlay first
            overlaid = self.plane("attributes").over(area) & OVERLAID != 0
            shown = before.over(self.encoding.decode(self.color.over(area)))
            self.color.over(area)[overlaid] = self.encoding.colors(shown[overlaid], None)
        self.encoding.blend(self.color.surface, source, (x - self.view.x, y - self.view.y), flags)
        if before and self._overlay:
            drawn = planes.unpack(self.encoding.decode(self.color.over(area)))
            self._overlay.over(area)[:] = Overlay(drawn * before.alpha, before.alpha).words()

    def blend_fill(self, color: Rgb, area: pygame.Rect | None, flags: int) -> None:
        """`fill` with pygame's `special_flags`."""
        area = self.view if area is None else area.clip(self.view)
        sheet = planes.blank(area.size)
        sheet.fill(color)
        self.blend(sheet, area.x, area.y, flags)

    def upright(self) -> Upright | None:
        """The pixels in view that are upright, if any are."""
        return attributes.upright(self.plane("attributes").over(self.view)) if self.lift else None

    def heights(self) -> NDArray[np.uint8]:
        """The height map over `reach`."""
        return attributes.heights(self.plane("attributes").over(self.reach))

    def draw_unlit(self, out: pygame.Surface) -> None:
        """Put the glowing pixels and the overlay on top of the lit frame."""
        if not self.glows:
            return
        flags, encoding = self.plane("attributes").over(self.view), self.encoding
        pixels, places = planes.words(out).reshape(-1), attributes.unlit(flags)
        drawn = encoding.decode(planes.words(self.color.surface).take(places))
        if self._overlay:
            stored = planes.words(self._overlay.surface).take(places)
            overlay = Overlay.read(stored, flags.flat[places], drawn)
            drawn = encoding.decode(encoding.colors(overlay.over(pixels.take(places)), None))
        pixels[places] = drawn

    def _mix(self, sprite: EncodedSprite, x: int, y: int) -> None:
        """Draw one sprite at a position in the view, mixing in any translucent pixels."""
        translucent, pos = sprite.translucent, (x, y, 0, 0)
        if self.glows:
            if translucent and self._mix_with_overlay(sprite, x, y):
                return
            self.plane("attributes").surface.blit(sprite.attributes, (x + MARGIN, y + MARGIN))
        self.color.surface.blit(sprite.color[self.relight], pos)
        if translucent:
            self.encoding.blend(self.color.surface, translucent.surface, (x, y), 0)

    def _mix_with_overlay(self, sprite: EncodedSprite, x: int, y: int) -> bool:
        """`_mix`, if the sprite or anything below it is unlit. Returns whether that was so."""
        assert sprite.translucent
        flags = self.plane("attributes")
        whole = sprite.color[0].get_rect(topleft=(self.view.x + x, self.view.y + y))
        area = self._clipped(whole).clip(self.view)
        if not area:
            return False
        part = planes.cut(area, whole)
        source, unlit = sprite.translucent.pixels[part], sprite.translucent.unlit[part]
        touched = source[..., 3] > 0
        if not (unlit.any() or (flags.over(area)[touched] >= GLOW).any()):
            return False
        self._overlay = self._overlay or BufferPlane(self.view, PlaneLayout(np.uint32(0), 0))
        overlay, lit = self._overlay_in(area).covered(source, unlit)
        self.color.surface.blit(sprite.color[self.relight], (x, y))
        flags.surface.blit(sprite.attributes, (x + MARGIN, y + MARGIN))
        corner = area.x - self.view.x, area.y - self.view.y
        self.encoding.blend(self.color.surface, planes.surface_of(lit), corner, 0)
        words = overlay.words()
        np.copyto(self._overlay.over(area), words, where=touched)
        marked = flags.over(area) & ~(GLOW | OVERLAID) | (words != 0) * OVERLAID
        np.copyto(flags.over(area), marked, where=touched)
        return True

    def _overlay_in(self, area: pygame.Rect) -> Overlay:
        assert self._overlay
        drawn = self.encoding.decode(self.color.over(area))
        return Overlay.read(self._overlay.over(area), self.plane("attributes").over(area), drawn)

    def _clipped(self, area: pygame.Rect) -> pygame.Rect:
        return area if self._clip is None else area.clip(self._clip)

    def _fill(self, color: Rgb, area: pygame.Rect, lit: bool) -> None:
        if color not in self._color_words:
            if len(self._color_words) > 4096:
                self._color_words.clear()
            words: Words = self.encoding.colors(np.array([[(*color, 255)]], np.uint8), None)
            self._color_words[color] = words[0, 0]
        values = {"color": self._color_words[color], "attributes": 0 if lit else GLOW}
        for name, plane in self._planes.items():
            if part := area.clip(plane.area):
                plane.over(part).fill(values.get(name, plane.empty))
