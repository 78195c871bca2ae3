"""The grid of pixels that light is worked out on: the screen's own, or that of enlarged art.

Enlarged art is drawn into a small G-buffer, with each sprite moved to the nearest art pixel, and
shaded there. Then each sprite is cut out of the lit frame, enlarged, and put back where the game
drew it. That uncovers a sliver of whatever was behind it, so the frame is shaded in a few stages,
each with more drawn in it than the last: the backdrop, each large layer, and the sprites.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
import pygame

from retrolight.runtime import planes
from retrolight.runtime.gbuffer import encoded
from retrolight.runtime.gbuffer.buffer import Batch, GBuffer
from retrolight.runtime.gbuffer.encoded import EncodedSprite, Paint
from retrolight.runtime.gbuffer.encoding import Encoding

Shade: TypeAlias = Callable[[GBuffer, pygame.Surface], None]
"""Writes the finished picture of a G-buffer to a plane of its size."""

_STAGES = 6  # with more, the slivers behind a sprite show the sprite's own edge
_LARGE = 8  # a run of sprites that covers this part of the view gets a stage to itself


class Grid(Protocol):
    """What a canvas draws on. The drawing methods are those of `GBuffer`, in screen pixels."""

    @property
    def gbuffer(self) -> GBuffer:
        """All that has been drawn, in the grid's own pixels."""

    def clear(self, paint: Paint, camera: tuple[int, int]) -> None: ...
    def scroll(self, camera: tuple[int, int]) -> None: ...
    def set_clip(self, clip: pygame.Rect | None) -> None: ...
    def set_layer(self, layer: int) -> None: ...
    def fill(self, paint: Paint, area: pygame.Rect | None) -> None: ...
    def blit(self, sprites: list[EncodedSprite], xs: list[int], ys: list[int]) -> None: ...

    def present(self, shade: Shade, out: pygame.Surface) -> None:
        """Shade what has been drawn, and write it to a plane of the screen's size."""


def make(size: tuple[int, int], encoding: Encoding, pixel_size: int) -> Grid:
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
        shade(self, out)


class _Cutout(NamedTuple):
    """Sprites that are all the same way off the grid, and so are moved back together."""

    batch: Batch
    offset: tuple[int, int]
    clip: pygame.Rect | None


@dataclass
class _Stage:
    gbuffer: GBuffer
    cutouts: list[_Cutout] = field(default_factory=list)
    large: bool = True
    """Whether it is one large cutout. The first stage is, and it shows whole."""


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

    def clear(self, paint: Paint, camera: tuple[int, int]) -> None:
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
        self.gbuffer.set_layer(layer)

    def fill(self, paint: Paint, area: pygame.Rect | None) -> None:
        gbuffer, step = self.gbuffer, self._step
        if area is None or (paint.alpha < 255 and gbuffer.keeps_alpha):
            for stage in self._stages:
                stage.gbuffer.fill(paint, None if area is None else self._cells(area))
        elif area := area.clip(pygame.Rect([side * step for side in gbuffer.reach])):
            sprite = encoded.solid(gbuffer.encoding, paint, self._cells(area).size)
            sprite.pixel_size = step
            self.blit([sprite], [area.x], [area.y])

    def blit(self, sprites: list[EncodedSprite], xs: list[int], ys: list[int]) -> None:
        if self._rendered:  # drawing over an earlier frame, which stays where the grid has it
            self._restart()
        step, half, gbuffer = self._step, self._step // 2, self.gbuffer
        batch = Batch(
            [
                each if each.pixel_size == step else encoded.reduced(gbuffer.encoding, each, step)
                for each in sprites
            ],
            [(x + half) // step for x in xs],
            [(y + half) // step for y in ys],
        )
        large = gbuffer.view.w * gbuffer.view.h // _LARGE
        offsets = [
            None if each.translucent and _is_wash(each, large) else (x - a * step, y - b * step)
            for each, a, b, x, y in zip(*batch, xs, ys, strict=True)
        ]
        starts = [n for n, offset in enumerate(offsets) if not n or offset != offsets[n - 1]]
        drawn = 0
        for start, stop in zip(starts, [*starts[1:], len(offsets)], strict=True):
            run, offset, stage = batch.part(start, stop), offsets[start], self._stages[-1]
            if offset is None:
                for earlier in self._stages[:-1]:
                    earlier.gbuffer.blit(*run)
                continue
            cutout = _Cutout(run, offset, self._clip)
            if stage.large and (not stage.cutouts or stage.cutouts[0][1:] == cutout[1:]):
                stage.cutouts.append(cutout)
                continue
            is_large = sum(each.size[0] * each.size[1] for each in run.sprites) >= large
            if (stage.large or is_large) and len(self._stages) < _STAGES:
                gbuffer.blit(*batch.part(drawn, start))
                drawn = start
                stage = self._next_stage(is_large and len(self._stages) < _STAGES - 1)
            stage.cutouts.append(cutout)
        gbuffer.blit(*batch.part(drawn))

    def present(self, shade: Shade, out: pygame.Surface) -> None:
        self._rendered, frame = True, self._frame
        backdrop, *rest = self._stages
        shade(backdrop.gbuffer, frame)
        self._enlarge(out, backdrop.cutouts[0].offset if backdrop.cutouts else (0, 0))
        alpha = self.gbuffer.keeps_alpha
        screen = planes.lanes(planes.words(out)) if alpha else out
        for stage in rest:
            shade(stage.gbuffer, frame)
            lit = planes.lanes(planes.words(frame)) if alpha else frame
            for cutout in stage.cutouts:
                self._put_back(cutout, lit, screen, together=stage.large)
        screen.set_clip(None)

    def _next_stage(self, large: bool) -> _Stage:
        """Keep a copy of the G-buffer as it is, and go on drawing."""
        gbuffer = self.gbuffer
        copy = self._spare.pop() if self._spare else GBuffer(gbuffer.view.size, gbuffer.encoding)
        copy.copy_from(gbuffer)
        self._stages[-1].gbuffer = copy
        self._stages.append(_Stage(gbuffer, large=large))
        return self._stages[-1]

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
        self, cutout: _Cutout, lit: pygame.Surface, screen: pygame.Surface, together: bool
    ) -> None:
        """Cut sprites out of the lit frame, and draw them enlarged where the game put them."""
        view, step = self.gbuffer.view, self._step
        mode = pygame.BLEND_RGBA_MULT if self.gbuffer.keeps_alpha else pygame.BLEND_RGB_MULT
        shapes = [(_shape(each), x, y) for each, x, y in zip(*cutout.batch, strict=True)]
        if together:
            union = pygame.Surface(view.size, pygame.SRCALPHA, 32)
            for shape, x, y in shapes:
                union.blit(shape, (x - view.x, y - view.y), None, pygame.BLEND_RGBA_MAX)
            used = union.get_bounding_rect()
            shapes = [(union.subsurface(used), view.x + used.x, view.y + used.y)]
        x, y = self._camera
        screen.set_clip(None if cutout.clip is None else cutout.clip.move(-x, -y))
        for shape, x, y in shapes:
            if shown := view.clip((x, y), shape.get_size()):
                piece = shape.subsurface(shown.move(-x, -y)).copy()
                piece.blit(lit, (view.x - shown.x, view.y - shown.y), None, mode)
                piece = pygame.transform.scale(piece, (shown.w * step, shown.h * step))
                screen.blit(piece, self._on_screen(shown.x, shown.y, cutout.offset))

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


def _is_wash(sprite: EncodedSprite, large: int) -> bool:
    """Whether it only tints what is below, like a halo or a haze.

    Cutting it out would move what shows through it. So it stays on the grid, in every stage.
    """
    assert sprite.translucent
    opaque = sprite.color[0].get_width() > 0
    return bool(sprite.translucent.mode) or (not opaque and sprite.size[0] * sprite.size[1] > large)


def _shape(sprite: EncodedSprite) -> pygame.Surface:
    """Opaque white wherever a sprite draws anything."""
    made: pygame.Surface | None = sprite.derived.get("shape")
    if made is None:
        drawn = planes.read(sprite.color[0], sprite.size) != planes.CLEAR
        if sprite.translucent:
            drawn |= planes.words(sprite.translucent.surface) != 0
        made = planes.lanes(np.ascontiguousarray(drawn * np.uint32(0xFFFFFFFF)))
        sprite.derived["shape"] = made
    return made
