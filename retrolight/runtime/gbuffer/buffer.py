"""The G-buffer: planes of colour, normals and attributes over the view, waiting for light."""

from collections.abc import Callable, Iterator
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Words
from retrolight.runtime import planes
from retrolight.runtime.gbuffer import attributes, mix_table, overlay
from retrolight.runtime.gbuffer.attributes import GLOW, Upright
from retrolight.runtime.gbuffer.encoded import MARGIN, EncodedSprite, FillColor, fill_words, layout
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.gbuffer.overlay import Overlay
from retrolight.runtime.gbuffer.plane import BufferPlane

_MIXING_OVERHEAD = 8000  # starting to mix an area takes as long as mixing this many pixels


class BlitBatch(NamedTuple):
    """Sprites in the order of drawing, and their positions."""

    sprites: list[EncodedSprite]
    xs: list[int]
    ys: list[int]

    def part(self, start: int, stop: int | None = None) -> "BlitBatch":
        return BlitBatch(self.sprites[start:stop], self.xs[start:stop], self.ys[start:stop])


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
        """Whether any pixel has been given the glow flag."""
        self.layers = {0}
        """The numbers of the layers that have been drawn in."""
        self.overlay: Overlay | None = None
        self.keeps_alpha = False
        """Whether a fill's alpha counts, as it does on a Surface that has alpha."""
        self._layout = layout(encoding)
        self._planes: dict[str, BufferPlane] = {}
        self._spare_overlay: Overlay | None = None
        self._mixed: pygame.Surface | None = None
        self._clip: pygame.Rect | None = None
        self.layer = 0
        """The number of the layer that is being drawn in."""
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

    # ---- Drawing

    def clear(self, paint: FillColor, camera: tuple[int, int]) -> None:
        """Start again from one flat colour, with the view at the camera and no clip."""
        self.view.topleft, self.lift, self.glows = camera, 0, False
        self.overlay, self.layers = None, {self.layer}
        self.set_clip(None)
        self.fill(paint, None)

    def scroll(self, camera: tuple[int, int]) -> None:
        """Move the view. What was drawn stays where it is in the world, and the rest is blank."""
        old, clip, layer = self.view.copy(), self._clip, self.layer
        dx, dy = old.x - camera[0], old.y - camera[1]
        if not (dx or dy):
            return
        self.set_clip(None)
        self.set_layer(0)
        self.view.topleft = camera
        for plane in self._all_planes():
            plane.scroll(dx, dy)
        new, blank = self.reach, FillColor(alpha=0)
        if dx:
            left, right = (new.left, old.left) if dx > 0 else (old.right, new.right)
            self.fill(blank, pygame.Rect(left, new.top, right - left, new.h))
        if dy:
            top, bottom = (new.top, old.top) if dy > 0 else (old.bottom, new.bottom)
            self.fill(blank, pygame.Rect(new.left, top, new.w, bottom - top))
        self.set_clip(clip)
        self.set_layer(layer)

    def set_clip(self, clip: pygame.Rect | None) -> None:
        """Draw only in a part of the world."""
        if clip is not None or self._clip is not None:
            self._clip = clip
            for plane in self._all_planes():
                plane.set_clip(clip)

    def set_layer(self, layer: int) -> None:
        """Draw in the layer with this number."""
        self.layer = layer
        self.layers.add(layer)
        if layer:
            self.plane("attributes")

    def fill(self, paint: FillColor, area: pygame.Rect | None) -> None:
        """Fill a flat rectangle, or everything."""
        area = self._clipped(self.reach if area is None else area)
        color, flags, pixel = fill_words(self.encoding, paint)
        alpha = paint.alpha if self.keeps_alpha else 255
        if self.layer:
            flags = flags & int(GLOW) | self.layer << attributes.LAYER_SHIFT
        if not paint.lit:
            self.plane("attributes")
            self.glows = True
        if self.overlay or alpha < 255:
            self._start_overlay().fill(area, None if paint.lit else pixel, alpha)
        values = {"color": color, "attributes": flags}
        for name, plane in self._planes.items():
            plane.fill(values.get(name, plane.empty), area)

    def blit(self, sprites: list[EncodedSprite], xs: list[int], ys: list[int]) -> None:
        """Draw sprites in order, with as few calls to SDL as their translucency allows."""
        left, top = self.view.topleft
        if left or top:
            xs, ys = [x - left for x in xs], [y - top for y in ys]
        batch = BlitBatch(sprites, xs, ys)
        special = {sprite for sprite in sprites if sprite.needs_more}
        if not special:
            self._copy(batch)
            return
        if any(sprite.lift or sprite.glows for sprite in special):
            self.plane("attributes")
            self.lift = max(self.lift, *(sprite.lift for sprite in special))
            self.glows = self.glows or any(sprite.glows for sprite in special)
        if not any(sprite.translucent for sprite in special):
            self._copy(batch)
            return
        done = 0
        for start, stop, area in self._translucent_runs(batch):
            self._copy(batch.part(done, start))
            (self._apply_blend_modes if _has_blend_mode(sprites[start]) else self._alpha_blend)(
                batch.part(start, stop), area
            )
            done = stop
        self._copy(batch.part(done))

    def copy_from(self, other: "GBuffer", area: pygame.Rect) -> None:
        """Take what another has drawn in an area. It may have a different size or encoding."""
        self.set_clip(None)
        self.view.topleft, self.lift, self.glows = other.view.topleft, other.lift, other.glows
        self.keeps_alpha = other.keeps_alpha
        self.overlay, self.layer = None, 0
        if self.view.size != other.view.size or self._layout != other._layout:
            self.fill(FillColor(alpha=0), None)
        self.layers, self.layer = other.layers.copy(), other.layer
        for name, plane in other._planes.items():
            if self._layout[name] == other._layout[name]:
                # A lift that was left from an earlier frame could put a foot below the ground.
                whole = name == "attributes" and other.lift
                self.plane(name).copy_from(plane, other.view.union(area) if whole else area)
        if self.encoding is not other.encoding:
            self.encoding.take_over(other.encoding)
            shared = self.view.clip(other.view)
            pixels = other.encoding.decode(other.color.over(shared))
            self.color.over(shared)[...] = self.encoding.nearest(pixels)
        if theirs := other.overlay:
            mine = self._start_overlay()
            mine.has_alpha |= theirs.has_alpha
            mine.only_adds &= theirs.only_adds
            mine.touch(theirs.touched)
            for plane, source in zip(mine.planes, theirs.planes, strict=True):
                plane.copy_from(source, other.view)
        self.set_clip(other._clip)

    # ---- Reading

    def attributes_in_view(self) -> Words:
        """The attribute plane over the view."""
        return self.plane("attributes").over(self.view)

    def upright(self) -> Upright | None:
        """The pixels in view that are upright, if any are."""
        return attributes.upright(self.attributes_in_view()) if self.lift else None

    def heights(self) -> NDArray[np.uint8]:
        """The height map over `reach`."""
        return attributes.heights(self.plane("attributes").over(self.reach))

    def draw_unlit(
        self, out: pygame.Surface, recolor: Callable[[pygame.Surface], pygame.Surface]
    ) -> None:
        """Put the glowing pixels and the overlay on top of the lit frame."""
        encoding = self.encoding
        if self.overlay and encoding.every_color() is None:
            self.overlay.draw(out, recolor(self.overlay.emission.surface))
        elif self.overlay:  # what it changes must go back onto the palette
            lit = planes.words(out).copy()
            self.overlay.draw(out, recolor(self.overlay.emission.surface))
            pixels = planes.words(out).reshape(-1)
            changed = pixels != lit.reshape(-1)
            where = np.flatnonzero(changed) if 4 * np.count_nonzero(changed) < len(pixels) else ...
            pixels[where] = encoding.decode(encoding.nearest(pixels[where]))
        elif self.glows:
            places = np.flatnonzero(self.attributes_in_view() >= GLOW)
            colors = planes.words(recolor(self.color.surface)).take(places)
            planes.words(out).reshape(-1)[places] = encoding.decode(colors)

    def write_alpha(self, out: pygame.Surface) -> None:
        """Put the picture's alpha in the top byte of each pixel of the finished frame."""
        clear = self.overlay and self.overlay.has_alpha
        planes.words(out).view(np.uint8)[:, 3::4] = self.overlay.alpha() if clear else 255  # type: ignore[union-attr]

    # ---- The three ways to draw a batch, at positions in the view

    def _copy(self, batch: BlitBatch, with_color: bool = True) -> None:
        """Write the opaque pixels to each plane, and every pixel to the overlay."""
        sprites, xs, ys = batch
        if not sprites:
            return
        layer = self.layer
        for name, plane in self._planes.items():
            if name == "color":
                if with_color:
                    plane.blit([sprite.color for sprite in sprites], xs, ys)
            elif name == "attributes" and layer:
                plane.blit([sprite.in_layer(layer) for sprite in sprites], xs, ys)
            else:
                plane.blit(map(attrgetter(name), sprites), xs, ys)
        if self.overlay:
            self.overlay.blit(sprites, xs, ys, self.encoding)

    def _alpha_blend(self, batch: BlitBatch, area: pygame.Rect) -> None:
        """Draw sprites whose translucent pixels are all in `area`.

        A palette's colour words cannot be averaged. So the area is turned into screen pixels, SDL
        draws all the sprites over those, and the result is encoded again.
        """
        kinds = set(batch.sprites)
        if not self.overlay:
            below = self.glows and self.plane("attributes").over(area).max(initial=0) >= GLOW
            if below or any(sprite.unlit for sprite in kinds):
                self._start_overlay()
        if not (area and any(s.translucent and s.translucent.lit for s in kinds)):
            self._copy(batch)
            return
        if not self.overlay and self._mix_by_table(batch, area):
            return
        encoding = self.encoding
        parts = {each: overlay.part(each, "lit", encoding) for each in kinds if not each.mode}
        lit = [(parts[s], (x, y, 0, 0)) for s, x, y in zip(*batch, strict=True) if s in parts]
        if not self.overlay and encoding.every_color() is None:  # its words are screen pixels
            self.color.surface.blits(lit, False)
            self._copy(batch, with_color=False)
            return
        mixed = self._lit_pixels(area)
        mixed.blits(lit, False)
        self._copy(batch)
        pixels = planes.words(mixed)[planes.cut(area, self.view)]
        if self.overlay:
            share = self.overlay.share.over(area).astype(np.uint8)
            overlay.divide(pixels, share)
            np.copyto(pixels, encoding.decode(self.color.over(area)), where=share == 0)
        self._store(pixels, area)

    def _mix_by_table(self, batch: BlitBatch, area: pygame.Rect) -> bool:
        """`_alpha_blend` for a group of sprites that do not overlap, if it can be done by table.

        The layers of a tile map are several such groups.
        """
        if self.encoding.every_color() is None:
            return False
        layered = all(mix_table.always_uses(each) for each in batch.sprites if each.translucent)
        groups = list(islice(_groups_apart(batch), None if layered else 2))
        if len(groups) > 1 and not layered:
            return False
        table, (left, top) = mix_table.table_for(self.encoding), self.view.topleft
        if not (starts := table.starts([each for each in batch.sprites if each.translucent])):
            return False
        plane, remaining = self._spare_plane(area), iter(starts)
        for start, stop in groups:
            self._copy(group := batch.part(start, stop))
            placed = [
                (next(remaining), (x, y, 0, 0))
                for s, x, y in zip(*group, strict=True)
                if s.translucent
            ]
            if placed and (part := around([group]).move(left, top).clip(area)):
                window = planes.cut(part, self.view)
                planes.words(plane)[window].fill(0)
                plane.blits(placed, False)
                table.mix(planes.words(plane)[window], self.color.over(part))
        return True

    def _apply_blend_modes(self, batch: BlitBatch, area: pygame.Rect) -> None:
        """Apply blend modes to the colours that show in `area`. What is lit there stays lit."""
        if not area:
            return
        mixed = self._lit_pixels(area)
        if self.overlay:
            mixed.blit(self.overlay.emission.surface, (0, 0), None, pygame.BLEND_RGB_ADD)
            before = planes.words(mixed)[planes.cut(area, self.view)].copy()
        for sprite, x, y in zip(*batch, strict=True):
            assert sprite.translucent
            mixed.blit(sprite.translucent.surface, (x, y), None, sprite.translucent.mode)
        pixels = planes.words(mixed)[planes.cut(area, self.view)]
        if not self.overlay:
            self._store(pixels, area)
            return
        changed = (pixels ^ before) << np.uint32(8) != 0
        np.copyto(self.color.over(area), self.encoding.nearest(pixels), where=changed)
        unlit = planes.as_surface(~self.overlay.share.over(area))
        unlit.blit(planes.as_surface(pixels.copy()), (0, 0), None, pygame.BLEND_RGB_MULT)
        np.copyto(self.overlay.emission.over(area), planes.words(unlit), where=changed)

    def _translucent_runs(self, batch: BlitBatch) -> Iterator[tuple[int, int, pygame.Rect]]:
        """The start, stop and area of each part of a batch that is best mixed in one go."""
        sprites, xs, ys = batch
        shown, (left, top) = self._clipped(self.view), self.view.topleft
        for numbers in _runs_of([n for n, each in enumerate(sprites) if each.translucent], sprites):
            boxes = [shown.clip((xs[n] + left, ys[n] + top), sprites[n].size) for n in numbers]
            seen = [box for box in boxes if box] or boxes[:1]
            whole = seen[0].unionall(seen)
            if whole.w * whole.h <= sum(box.w * box.h + _MIXING_OVERHEAD for box in boxes):
                yield numbers[0], numbers[-1] + 1, whole
            else:
                yield from ((n, n + 1, box) for n, box in zip(numbers, boxes, strict=True))

    def _spare_plane(self, area: pygame.Rect) -> pygame.Surface:
        """A Surface over the view, clipped to `area`."""
        spare = self._mixed = self._mixed or planes.blank(self.view.size)
        spare.set_clip(area.move(-self.view.x, -self.view.y))
        return spare

    def _lit_pixels(self, area: pygame.Rect) -> pygame.Surface:
        """A Surface over the view, clipped to `area`, with what the lit things there give."""
        mixed = self._spare_plane(area)
        pixels = self.encoding.decode(self.color.over(area))
        planes.words(mixed)[planes.cut(area, self.view)] = pixels
        if self.overlay:
            mixed.blit(self.overlay.share.surface, (0, 0), None, pygame.BLEND_RGB_MULT)
        return mixed

    def _store(self, pixels: Words, area: pygame.Rect) -> None:
        """Encode the pixels that differ. The rest keep their words, and so their own ramps."""
        colors = self.color.over(area)
        changed = (pixels ^ self.encoding.decode(colors)) << np.uint32(8) != 0
        if 4 * np.count_nonzero(changed) < changed.size:
            colors[changed] = self.encoding.nearest(pixels[changed])
        else:
            np.copyto(colors, self.encoding.nearest(pixels), where=changed)

    def _start_overlay(self) -> Overlay:
        """The overlay. If there is none yet, it starts from the pixels that have the glow flag."""
        if self.overlay:
            return self.overlay
        self.overlay = new = self._spare_overlay = self._spare_overlay or Overlay(self.view)
        new.has_alpha, new.only_adds, new.touched = False, True, []
        for plane in new.planes:
            plane.set_clip(None)
        new.fill(self.view, None, 255)
        if self.glows and "attributes" in self._planes:
            places = np.flatnonzero(self.attributes_in_view() >= GLOW)
            pixels = self.encoding.decode(planes.words(self.color.surface).take(places))
            planes.words(new.emission.surface).reshape(-1)[places] = pixels
            planes.words(new.share.surface).reshape(-1)[places] = 0
            new.touch([self.view.copy()])
            new.only_adds = False
        for plane in new.planes:
            plane.set_clip(self._clip)
        return new

    def _all_planes(self) -> list[BufferPlane]:
        return [*self._planes.values(), *(self.overlay.planes if self.overlay else ())]

    def _clipped(self, area: pygame.Rect) -> pygame.Rect:
        return area if self._clip is None else area.clip(self._clip)


def around(batches: list[BlitBatch]) -> pygame.Rect:
    """The rectangle around some sprites."""
    boxes = [(x, y, *s.size) for batch in batches for s, x, y in zip(*batch, strict=True)]
    return pygame.Rect(boxes[0]).unionall(boxes)


def _groups_apart(batch: BlitBatch) -> Iterator[tuple[int, int]]:
    """The start and stop of each run of sprites in which none is drawn over a translucent one."""
    start, sheer = 0, list[pygame.Rect]()
    for number, (sprite, x, y) in enumerate(zip(*batch, strict=True)):
        box = pygame.Rect((x, y), sprite.size)
        if box.collidelist(sheer) >= 0:
            yield start, number
            start, sheer = number, []
        if sprite.translucent:
            sheer.append(box)
    yield start, len(batch.sprites)


def _runs_of(translucent: list[int], sprites: list[EncodedSprite]) -> Iterator[list[int]]:
    """Split the translucent sprites into runs.

    Sprites with alpha share a run even with opaque ones between. Those with a blend mode share one
    only if they are adjacent.
    """
    if not any(map(_has_blend_mode, set(sprites))):
        yield translucent
        return
    places = enumerate(translucent)
    for _, group in groupby(
        places, lambda at: at[1] - at[0] if _has_blend_mode(sprites[at[1]]) else None
    ):
        yield [number for _, number in group]


def _has_blend_mode(sprite: EncodedSprite) -> bool:
    """Whether it changes the colours below by a blend mode. An unlit one only adds light."""
    return bool(sprite.translucent and sprite.translucent.mode and sprite.translucent.lit)
