"""The grid of pixels that light is worked out on: the screen's own, or that of enlarged art.

Enlarged art is drawn into a small G-buffer, with each sprite moved to the nearest art pixel, and
shaded there. Then each sprite is cut out of the lit frame, enlarged, and put back where the game
drew it. That uncovers a sliver of whatever was behind it, so the frame is shaded in a few stages,
each with more drawn in it than the last: the backdrop, each large layer, and the sprites. A stage
is copied and lit only in the rectangle around its own sprites.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
import pygame

from retrolight.arrays import Mask
from retrolight.runtime import planes
from retrolight.runtime.gbuffer import encoded
from retrolight.runtime.gbuffer.buffer import BlitBatch, GBuffer, around
from retrolight.runtime.gbuffer.encoded import EncodedSprite, FillColor
from retrolight.runtime.gbuffer.encoding import Encoding

Areas: TypeAlias = dict[int, pygame.Rect]
"""The number of each layer that may show, and a part of the world that holds all that it shows."""
Shade: TypeAlias = Callable[[GBuffer, pygame.Surface, Areas], None]
"""Writes the finished picture of a G-buffer to a plane of its size. Only the areas need be
right."""

_Offset: TypeAlias = tuple[int, int]

_STAGES = 6  # with more, the slivers behind a sprite show the sprite's own edge
_LARGE = 8  # a run of sprites that covers this part of the view gets a stage to itself


class RenderGrid(Protocol):
    """What a canvas draws on. The drawing methods are those of `GBuffer`, in screen pixels."""

    @property
    def gbuffer(self) -> GBuffer:
        """All that has been drawn, in the grid's own pixels."""

    def clear(self, paint: FillColor, camera: tuple[int, int]) -> None: ...
    def scroll(self, camera: tuple[int, int]) -> None: ...
    def set_clip(self, clip: pygame.Rect | None) -> None: ...
    def set_layer(self, layer: int) -> None: ...
    def fill(self, paint: FillColor, area: pygame.Rect | None) -> None: ...
    def blit(self, sprites: list[EncodedSprite], xs: list[int], ys: list[int]) -> None: ...

    def present(self, shade: Shade, out: pygame.Surface) -> None:
        """Shade what has been drawn, and write it to a plane of the screen's size."""


def make(size: tuple[int, int], encoding: Encoding, pixel_size: int) -> RenderGrid:
    """The grid for a screen of this size."""
    if pixel_size == 1:
        return ScreenGrid(size, encoding)
    return ArtGrid(size, encoding, pixel_size)


class ScreenGrid(GBuffer):
    """A G-buffer with a pixel for each of the screen's."""

    @property
    def gbuffer(self) -> GBuffer:
        return self

    def present(self, shade: Shade, out: pygame.Surface) -> None:
        shade(self, out, dict.fromkeys(self.layers, self.view))


class _Cutouts(NamedTuple):
    """Sprites to cut out of the lit frame, and how far each is off the grid."""

    batch: BlitBatch
    offsets: list[_Offset]
    clip: pygame.Rect | None


@dataclass
class _Stage:
    """Some sprites, and a G-buffer that is right where they are and has no later ones in it."""

    gbuffer: GBuffer
    cutouts: list[_Cutouts] = field(default_factory=list)
    large: bool = True
    """Whether its sprites are all the same way off the grid, and so are cut out as one. The first
    stage's are, and it shows whole."""
    areas: Areas = field(default_factory=dict)
    """Where each layer shows in it. Most stages have one layer, and so need no mask."""

    def placing(self) -> tuple[_Offset, pygame.Rect | None] | None:
        """The offset and the clip of its first sprite, if it has any."""
        return (self.cutouts[0].offsets[0], self.cutouts[0].clip) if self.cutouts else None

    def takes(self, offset: _Offset, clip: pygame.Rect | None) -> bool:
        """Whether it is large, and sprites with this offset and clip can join it."""
        return self.large and self.placing() in (None, (offset, clip))

    def add(self, batch: BlitBatch, offsets: list[_Offset], clip: pygame.Rect | None) -> None:
        """Add some sprites, which are in the layer that is being drawn in."""
        self.cutouts.append(_Cutouts(batch, offsets, clip))
        # Other layers show through translucent sprites, and along the edge of a clip.
        layers = self.gbuffer.layers
        self.show([self.gbuffer.layer] if clip is None else layers, around([batch]))
        sheer = [(x, y, *each.size) for each, x, y in zip(*batch, strict=True) if each.translucent]
        if sheer:
            self.show(layers, pygame.Rect(sheer[0]).unionall(sheer))

    def show(self, layers: Iterable[int], area: pygame.Rect) -> None:
        """Note that these layers may show in an area."""
        for layer in layers:
            self.areas[layer] = area.union(self.areas.get(layer, area))

    def area(self) -> pygame.Rect:
        """The part of the view that it shows in."""
        first, *others = self.areas.values()
        return first.unionall([first, *others]).clip(self.gbuffer.view)


class ArtGrid:
    """A G-buffer with a pixel for each square of `pixel_size` screen pixels."""

    def __init__(self, size: tuple[int, int], encoding: Encoding, pixel_size: int) -> None:
        self._step, self._camera = pixel_size, (0, 0)
        # Spare pixels all round, for the camera and the backdrop to be off the grid.
        width, height = (-(-side // pixel_size) + 3 for side in size)
        self.gbuffer = GBuffer((width, height), encoding)
        self._frame, self._wide = (planes.blank((n, height)) for n in (width, width * pixel_size))
        self._stencil = _blank_stencil(self._wide.get_size())
        self._spare: list[GBuffer] = []
        self._stages: list[_Stage] = []
        self._clip: pygame.Rect | None = None
        self._restart()

    def clear(self, paint: FillColor, camera: tuple[int, int]) -> None:
        self._camera, self._clip = camera, None
        self.gbuffer.clear(paint, self._corner(camera))
        self._restart()

    def scroll(self, camera: tuple[int, int]) -> None:
        self._camera, backdrop = camera, self._stages[0]
        for stage in self._stages:
            stage.gbuffer.scroll(self._corner(camera))
        backdrop.show(backdrop.gbuffer.layers, self.gbuffer.view)

    def set_clip(self, clip: pygame.Rect | None) -> None:
        self._clip = clip
        for stage in self._stages:
            stage.gbuffer.set_clip(None if clip is None else self._cells(clip))

    def set_layer(self, layer: int) -> None:
        for stage in self._stages:
            stage.gbuffer.set_layer(layer)

    def fill(self, paint: FillColor, area: pygame.Rect | None) -> None:
        gbuffer, step = self.gbuffer, self._step
        if area is None or (paint.alpha < 255 and gbuffer.keeps_alpha):
            for stage in self._stages:
                stage.gbuffer.fill(paint, None if area is None else self._cells(area))
                stage.show([gbuffer.layer], stage.area())
        elif area := area.clip(pygame.Rect([side * step for side in gbuffer.reach])):
            if self._rendered:
                self._restart()
            half, (backdrop, *others) = step // 2, self._stages
            offset = (area.x + half) % step - half, (area.y + half) % step - half
            if not others and backdrop.takes(offset, self._clip):  # it need not be cut out
                backdrop.cutouts.append(_Cutouts(BlitBatch([], [], []), [offset], self._clip))
                backdrop.show([gbuffer.layer], self._cells(area))
                gbuffer.fill(paint, self._cells(area))
                return
            sprite = encoded.solid(gbuffer.encoding, self._cells(area).size, paint.lit)
            encoded.paint_solids(gbuffer.encoding, [(sprite, paint.pixel)])
            sprite.pixel_size = step
            self.blit([sprite], [area.x], [area.y])

    def blit(self, sprites: list[EncodedSprite], xs: list[int], ys: list[int]) -> None:
        if self._rendered:  # drawing over an earlier frame, which stays where the grid has it
            self._restart()
        step, half, gbuffer = self._step, self._step // 2, self.gbuffer
        batch = BlitBatch(
            [
                each if each.pixel_size == step else encoded.reduced(gbuffer.encoding, each, step)
                for each in sprites
            ],
            [(x + half) // step for x in xs],
            [(y + half) // step for y in ys],
        )
        offsets = [
            ((x + half) % step - half, (y + half) % step - half)
            for x, y in zip(xs, ys, strict=True)
        ]
        drawn = 0
        for start, stop, kind in _runs(batch, offsets, gbuffer.view.w * gbuffer.view.h // _LARGE):
            if kind == "wash":
                self._wash(batch.part(start, stop))
                continue
            stage = self._stages[-1]
            # Sprites join a large stage for as long as they share its offset.
            joined, first = start, offsets[start]
            if stage.takes(first, self._clip):
                joined = next((n for n in range(start, stop) if offsets[n] != first), stop)
                stage.add(batch.part(start, joined), [first], self._clip)
            if joined == stop:
                continue
            if (stage.large or kind == "large") and len(self._stages) < _STAGES:
                gbuffer.blit(*batch.part(drawn, joined))
                drawn = joined
                stage = self._next_stage(kind == "large" and len(self._stages) < _STAGES - 1)
            stage.add(batch.part(joined, stop), offsets[joined:stop], self._clip)
        gbuffer.blit(*batch.part(drawn))

    def present(self, shade: Shade, out: pygame.Surface) -> None:
        self._rendered, frame, view = True, self._frame, self.gbuffer.view
        for number, stage in enumerate(self._stages):
            if not (area := stage.area()):
                continue
            frame.set_clip(area.move(-view.x, -view.y))
            shade(stage.gbuffer, frame, {n: part.clip(view) for n, part in stage.areas.items()})
            frame.set_clip(None)
            offset, clip = stage.placing() or ((0, 0), None)
            if not number:
                self._enlarge(area, offset, None, None, out)
            elif stage.large:
                self._enlarge(area, offset, self._covered(stage, area), clip, out)
            else:
                for cutouts in stage.cutouts:
                    self._put_back(cutouts, out)

    def _next_stage(self, large: bool) -> _Stage:
        """Keep a copy of the G-buffer where the last stage shows, and go on drawing."""
        gbuffer, last = self.gbuffer, self._stages[-1]
        copy = self._spare.pop() if self._spare else GBuffer(gbuffer.view.size, gbuffer.encoding)
        copy.copy_from(gbuffer, last.area())
        last.gbuffer = copy
        self._stages.append(_Stage(gbuffer, large=large))
        return self._stages[-1]

    def _wash(self, wash: BlitBatch) -> None:
        """Add a wash to each stage that it covers, and draw it on their copies of the G-buffer."""
        covered = around([wash])
        for stage in self._stages:
            if part := covered.clip(stage.area()):
                stage.show([self.gbuffer.layer], part)
                if stage.gbuffer is not self.gbuffer:
                    stage.gbuffer.blit(*wash)

    def _restart(self) -> None:
        self._spare += [stage.gbuffer for stage in self._stages[:-1]]
        self._stages, self._rendered = [_Stage(self.gbuffer)], False
        self._stages[0].show(self.gbuffer.layers, self.gbuffer.view)

    def _enlarge(
        self,
        area: pygame.Rect,
        offset: _Offset,
        shown: Mask | None,
        clip: pygame.Rect | None,
        out: pygame.Surface,
    ) -> None:
        """Copy an area of the frame to the screen, enlarged: all of it, or the pixels `shown`.

        Only its width is scaled. Copying the rows is twice as quick as SDL's scaling.
        """
        step, view, (left, top) = self._step, self.gbuffer.view, self._camera
        placed = pygame.Rect(
            self._on_screen(area.x, area.y, offset), (area.w * step, area.h * step)
        )
        part = placed.clip(out.get_rect())
        if not (part := part if clip is None else part.clip(clip.move(-left, -top))):
            return
        wide = self._wide.subsurface(0, 0, placed.w, area.h)
        pygame.transform.scale(
            self._frame.subsurface(area.move(-view.x, -view.y)), wide.get_size(), wide
        )
        pixels, columns = (
            planes.words(out)[planes.cut(part, out.get_rect())],
            planes.cut(part, placed)[1],
        )
        source = planes.words(wide)
        for row in range(step):
            rows, first = pixels[row::step], (row + part.y - placed.y) // step
            window = slice(first, first + len(rows)), columns
            np.copyto(rows, source[window], where=True if shown is None else shown[window])

    def _covered(self, stage: _Stage, area: pygame.Rect) -> Mask:
        """Where a stage draws anything in an area, with each row enlarged."""
        step = self._step
        _bytes(self._stencil)[: area.h].fill(False)
        placed = [
            (_stencil(sprite, step), ((x - area.x) * step, y - area.y, 0, 0))
            for cutouts in stage.cutouts
            for sprite, x, y in zip(*cutouts.batch, strict=True)
        ]
        self._stencil.blits(placed, False)
        return _bytes(self._stencil)

    def _put_back(self, cutouts: _Cutouts, out: pygame.Surface) -> None:
        """Cut each sprite out of the lit frame, and draw it enlarged where the game put it."""
        view, step, (left, top) = self.gbuffer.view, self._step, self._camera
        alpha, (view_x, view_y) = self.gbuffer.keeps_alpha, view.topleft
        lit, screen, mode = self._frame, out, pygame.BLEND_RGB_MULT
        if alpha:
            lit, screen = (planes.as_surface(planes.words(each)) for each in (lit, screen))
            mode = pygame.BLEND_RGBA_MULT
        screen.set_clip(None if cutouts.clip is None else cutouts.clip.move(-left, -top))
        scale, draw = pygame.transform.scale, screen.blit
        for sprite, x, y, (across, down) in zip(*cutouts.batch, cutouts.offsets, strict=True):
            shape, (width, height) = _shape(sprite), sprite.size
            if not view.contains(x, y, width, height):
                if not (shown := view.clip(x, y, width, height)):
                    continue
                shape, (x, y, width, height) = shape.subsurface(shown.move(-x, -y)), shown
            piece, size = shape.copy(), (width * step, height * step)
            piece.blit(lit, (view_x - x, view_y - y, 0, 0), None, mode)
            place = x * step + across - left, y * step + down - top, 0, 0
            if alpha:  # what is below is already in the piece, so erase it
                draw(scale(shape, size), place, None, pygame.BLEND_RGBA_SUB)
            draw(scale(piece, size), place)
        screen.set_clip(None)

    def _on_screen(self, x: int, y: int, offset: tuple[int, int]) -> tuple[int, int]:
        left, top = self._camera
        return x * self._step + offset[0] - left, y * self._step + offset[1] - top

    def _corner(self, camera: tuple[int, int]) -> tuple[int, int]:
        return camera[0] // self._step - 1, camera[1] // self._step - 1

    def _cells(self, area: pygame.Rect) -> pygame.Rect:
        """The art pixels that a rectangle takes up, once it is moved onto the grid."""
        step, half = self._step, self._step // 2
        corner = (area.x + half) // step, (area.y + half) // step
        return pygame.Rect(corner, (-(-area.w // step), -(-area.h // step)))


def _runs(
    batch: BlitBatch, offsets: list[_Offset], large: int
) -> Iterator[tuple[int, int, Literal["small", "large", "wash"]]]:
    """The start, stop and kind of each part of a batch.

    A large run has one offset, like a layer of tiles. A wash only tints what is below, like a halo
    or a lake. Cutting that out would move what shows through it, so it stays on the grid.
    """
    sprites, small = batch.sprites, 0
    areas = [each.size[0] * each.size[1] for each in sprites]
    sheer = [each.translucent is not None and not each.color.get_width() for each in sprites]
    kinds = list(zip(offsets, sheer, strict=True))
    starts = [n for n, kind in enumerate(kinds) if not n or kind != kinds[n - 1]]
    for start, stop in pairwise([*starts, len(kinds)]):
        is_sheer = sheer[start]
        blends = is_sheer and any(s.translucent and s.translucent.mode for s in sprites[start:stop])
        if blends or sum(areas[start:stop]) >= large:
            if small < start:
                yield small, start, "small"
            yield start, stop, "wash" if is_sheer else "large"
            small = stop
    if small < len(sprites):
        yield small, len(sprites), "small"


def _stencil(sprite: EncodedSprite, step: int) -> pygame.Surface:
    """`_shape` in 8 bits, with each row made `step` times as long. It draws ones."""
    made: pygame.Surface | None = sprite.derived.get(("stencil", step))
    if made is None:
        made = _blank_stencil((sprite.size[0] * step, sprite.size[1]))
        _bytes(made)[...] = (planes.words(_shape(sprite)) != 0).repeat(step, axis=1)
        made.set_colorkey(0, pygame.RLEACCEL)
        sprite.derived["stencil", step] = made
    return made


def _blank_stencil(size: tuple[int, int]) -> pygame.Surface:
    """An 8-bit Surface of zeros. All have one palette, so SDL copies their bytes unchanged."""
    return pygame.Surface(size, 0, 8)


def _bytes(stencil: pygame.Surface) -> Mask:
    return np.asarray(stencil.get_view("2")).T.view(bool)


def _shape(sprite: EncodedSprite) -> pygame.Surface:
    """Opaque white wherever a sprite draws anything."""
    made: pygame.Surface | None = sprite.derived.get("shape")
    if made is None:
        drawn = planes.read_cutout(sprite.color, sprite.size) != planes.CLEAR
        if sprite.translucent:
            drawn |= planes.words(sprite.translucent.surface) != 0
        made = sprite.derived["shape"] = pygame.Surface(sprite.size, pygame.SRCALPHA, 32)
        planes.words(made)[...] = drawn * np.uint32(0xFFFFFFFF)
    return made
