"""The grid of pixels that light is worked out on: the screen's own, or that of enlarged art.

Enlarged art is drawn into a small G-buffer, with each sprite moved to the nearest art pixel, and
shaded there. Then each sprite is cut out of the lit frame, enlarged, and put back where the game
drew it. That uncovers a sliver of whatever was behind it, so the frame is shaded in a few stages,
each with more drawn in it than the last: the backdrop, each large layer, and the sprites. A stage
is lit only in the rectangle around its own sprites.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
import pygame

from retrolight.runtime import planes
from retrolight.runtime.gbuffer import encoded
from retrolight.runtime.gbuffer.buffer import BlitBatch, GBuffer, around
from retrolight.runtime.gbuffer.encoded import EncodedSprite, FillColor
from retrolight.runtime.gbuffer.encoding import Encoding

Shade: TypeAlias = Callable[[GBuffer, pygame.Surface, pygame.Rect], None]
"""Writes the finished picture of a G-buffer to a plane of its size. Only the given part of the
world need be right."""

_Offset: TypeAlias = tuple[int, int]
_Shapes: TypeAlias = Iterable[tuple[pygame.Surface, int, int, _Offset]]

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
        shade(self, out, self.view)


class _Cutouts(NamedTuple):
    """Sprites to cut out of the lit frame, and how far each is off the grid."""

    batch: BlitBatch
    offsets: list[_Offset]
    clip: pygame.Rect | None


@dataclass
class _Stage:
    gbuffer: GBuffer
    cutouts: list[_Cutouts] = field(default_factory=list)
    large: bool = True
    """Whether its sprites are all the same way off the grid, and so are cut out as one. The first
    stage's are, and it shows whole."""

    def takes(self, offset: _Offset, clip: pygame.Rect | None) -> bool:
        """Whether it is large, and sprites with this offset and clip can join it."""
        first = self.cutouts[0] if self.cutouts else None
        return self.large and (not first or (first.offsets[0], first.clip) == (offset, clip))

    def area(self) -> pygame.Rect:
        """The part of the view that its sprites are in."""
        return around([each.batch for each in self.cutouts]).clip(self.gbuffer.view)


class ArtGrid:
    """A G-buffer with a pixel for each square of `pixel_size` screen pixels."""

    def __init__(self, size: tuple[int, int], encoding: Encoding, pixel_size: int) -> None:
        self._step, self._camera = pixel_size, (0, 0)
        # Spare pixels all round, for the camera and the backdrop to be off the grid.
        width, height = (-(-side // pixel_size) + 3 for side in size)
        self.gbuffer = GBuffer((width, height), encoding)
        self._frame, self._wide = (planes.blank((n, height)) for n in (width, width * pixel_size))
        self._spare: list[GBuffer] = []
        self._stages = [_Stage(self.gbuffer)]
        self._clip: pygame.Rect | None = None
        self._rendered = False

    def clear(self, paint: FillColor, camera: tuple[int, int]) -> None:
        self._restart()
        self._camera, self._clip = camera, None
        self.gbuffer.clear(paint, self._corner(camera))

    def scroll(self, camera: tuple[int, int]) -> None:
        self._camera = camera
        for stage in self._stages:
            stage.gbuffer.scroll(self._corner(camera))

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
        elif area := area.clip(pygame.Rect([side * step for side in gbuffer.reach])):
            if self._rendered:
                self._restart()
            half, (backdrop, *others) = step // 2, self._stages
            offset = (area.x + half) % step - half, (area.y + half) % step - half
            if not others and backdrop.takes(offset, self._clip):  # it need not be cut out
                backdrop.cutouts.append(_Cutouts(BlitBatch([], [], []), [offset], self._clip))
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
                self._wash_earlier_stages(batch.part(start, stop))
                continue
            stage = self._stages[-1]
            # Sprites join a large stage for as long as they share its offset.
            joined, first = start, offsets[start]
            if stage.takes(first, self._clip):
                joined = next((n for n in range(start, stop) if offsets[n] != first), stop)
                stage.cutouts.append(_Cutouts(batch.part(start, joined), [first], self._clip))
            if joined == stop:
                continue
            if (stage.large or kind == "large") and len(self._stages) < _STAGES:
                gbuffer.blit(*batch.part(drawn, joined))
                drawn = joined
                stage = self._next_stage(kind == "large" and len(self._stages) < _STAGES - 1)
            stage.cutouts.append(
                _Cutouts(batch.part(joined, stop), offsets[joined:stop], self._clip)
            )
        gbuffer.blit(*batch.part(drawn))

    def present(self, shade: Shade, out: pygame.Surface) -> None:
        self._rendered, frame, view = True, self._frame, self.gbuffer.view
        backdrop, *rest = self._stages
        shade(backdrop.gbuffer, frame, view)
        self._enlarge(out, backdrop.cutouts[0].offsets[0] if backdrop.cutouts else (0, 0))
        alpha = self.gbuffer.keeps_alpha
        screen = planes.as_surface(planes.words(out)) if alpha else out
        for stage in rest:
            if not (area := stage.area()):
                continue
            frame.set_clip(area.move(-view.x, -view.y))
            shade(stage.gbuffer, frame, area)
            frame.set_clip(None)
            lit = planes.as_surface(planes.words(frame)) if alpha else frame
            for cutouts in [_as_one(stage)] if stage.large else map(_one_by_one, stage.cutouts):
                self._put_back(*cutouts, lit, screen)
            del lit  # which keeps the frame locked
        screen.set_clip(None)

    def _next_stage(self, large: bool) -> _Stage:
        """Keep a copy of the G-buffer as it is, and go on drawing."""
        gbuffer = self.gbuffer
        copy = self._spare.pop() if self._spare else GBuffer(gbuffer.view.size, gbuffer.encoding)
        copy.copy_from(gbuffer)
        self._stages[-1].gbuffer = copy
        self._stages.append(_Stage(gbuffer, large=large))
        return self._stages[-1]

    def _wash_earlier_stages(self, wash: BlitBatch) -> None:
        """Draw a wash on the copies of the G-buffer, wherever they will show."""
        covered = around([wash])
        for number, stage in enumerate(self._stages[:-1]):
            if not number or covered.colliderect(around([each.batch for each in stage.cutouts])):
                stage.gbuffer.blit(*wash)

    def _restart(self) -> None:
        self._spare += [stage.gbuffer for stage in self._stages[:-1]]
        self._stages, self._rendered = [_Stage(self.gbuffer)], False

    def _enlarge(self, out: pygame.Surface, offset: tuple[int, int]) -> None:
        """Fill the screen with the frame. Copying whole rows is twice as quick as SDL's scaling."""
        left, top = self._on_screen(*self.gbuffer.view.topleft, offset)
        pygame.transform.scale(self._frame, self._wide.get_size(), self._wide)
        pixels, step = planes.words(out), self._step
        wide = planes.words(self._wide)[:, -left : pixels.shape[1] - left]
        for row in range(step):
            rows, first = pixels[row::step], (row - top) // step
            rows[...] = wide[first : first + len(rows)]

    def _put_back(
        self,
        shapes: _Shapes,
        clip: pygame.Rect | None,
        lit: pygame.Surface,
        screen: pygame.Surface,
    ) -> None:
        """Cut shapes out of the lit frame, and draw them enlarged where the game put them."""
        view, step, (left, top) = self.gbuffer.view, self._step, self._camera
        alpha, (view_x, view_y) = self.gbuffer.keeps_alpha, view.topleft
        mode = pygame.BLEND_RGBA_MULT if alpha else pygame.BLEND_RGB_MULT
        screen.set_clip(None if clip is None else clip.move(-left, -top))
        scale, draw = pygame.transform.scale, screen.blit
        for shape, x, y, (across, down) in shapes:
            width, height = shape.get_size()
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


def _one_by_one(cutouts: _Cutouts) -> tuple[_Shapes, pygame.Rect | None]:
    sprites, xs, ys = cutouts.batch
    return zip(map(_shape, sprites), xs, ys, cutouts.offsets, strict=True), cutouts.clip


def _as_one(stage: _Stage) -> tuple[_Shapes, pygame.Rect | None]:
    """The shape of all that a large stage has drawn."""
    first = stage.cutouts[0]
    placed = [each for cutouts in stage.cutouts for each in zip(*cutouts.batch, strict=True)]
    used = stage.area()
    union = pygame.Surface(used.size, pygame.SRCALPHA, 32)
    for sprite, x, y in placed:
        union.blit(_shape(sprite), (x - used.x, y - used.y, 0, 0), None, pygame.BLEND_RGBA_MAX)
    return [(union, used.x, used.y, first.offsets[0])], first.clip


def _shape(sprite: EncodedSprite) -> pygame.Surface:
    """Opaque white wherever a sprite draws anything."""
    made: pygame.Surface | None = sprite.derived.get("shape")
    if made is None:
        drawn = planes.read_cutout(sprite.color, sprite.size) != planes.CLEAR
        if sprite.translucent:
            drawn |= planes.words(sprite.translucent.surface) != 0
        made = planes.as_surface(np.ascontiguousarray(drawn * np.uint32(0xFFFFFFFF)))
        sprite.derived["shape"] = made
    return made
