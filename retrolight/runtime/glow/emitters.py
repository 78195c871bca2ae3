"""What gives light: the glowing pixels of the G-buffer, and what is added to its overlay."""

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Words
from retrolight.runtime import planes
from retrolight.runtime.gbuffer import attributes
from retrolight.runtime.gbuffer.buffer import GBuffer
from retrolight.runtime.glow.cells import cells_around, in_pixels


def glowing_pixels(
    scene: GBuffer, known: pygame.Rect, cell: int
) -> tuple[pygame.Rect, NDArray[np.uint8]]:
    """The cells around all that gives light, and the colour code of each pixel in them."""
    area = in_pixels(known, cell)
    codes = (scene.plane("attributes").over(area) >> np.uint32(24)).astype(np.uint8)
    boxes = [box.clip(scene.view) for box in scene.overlay.touched] if scene.overlay else []
    glowing = codes.view(np.uint32) != 0  # four pixels at a time
    if len(rows := np.flatnonzero(glowing.any(axis=1))):
        top, bottom = int(rows[0]), int(rows[-1]) + 1
        columns = np.flatnonzero(glowing[top:bottom].any(axis=0))
        left, right = 4 * int(columns[0]), 4 * int(columns[-1]) + 4
        boxes.append(pygame.Rect(area.x + left, area.y + top, right - left, bottom - top))
    if not (boxes := [box for box in boxes if box]):
        return pygame.Rect(0, 0, 0, 0), codes[:0]
    box = cells_around(boxes[0].unionall(boxes), cell).clip(known)
    return box, np.ascontiguousarray(codes[planes.cut(in_pixels(box, cell), area)])


def added_light(scene: GBuffer, box: pygame.Rect, cell: int) -> Words | None:
    """The overlay's emission in the world layer, as its mean in each square of 4 by 4 pixels."""
    whole = in_pixels(box, cell)
    if not (scene.overlay and (area := whole.clip(scene.view))):
        return None
    emission = scene.overlay.emission.over(area)
    if len(scene.layers) > 1:
        flags = scene.plane("attributes").over(area)
        emission = emission * ((flags < attributes.GLOW) | (attributes.layers(flags) == 0))
    padded = planes.blank(whole.size)
    planes.words(padded)[planes.cut(area, whole)] = emission
    return planes.words(pygame.transform.smoothscale(padded, (whole.w // 4, whole.h // 4)))


def _mean_color(codes: NDArray[np.uint8]) -> Words:
    """The mean of some colour codes in each square of 4 by 4 pixels, as 0xRRGGBB.

    >>> hex(_mean_color(np.tile(np.array([0xE3, 0], np.uint8), (4, 2))).item())
    '0x7f007f'
    """
    fours = codes.view(np.uint32).reshape(len(codes) // 4, 4, -1).swapaxes(0, 1).copy()
    mean = np.zeros(fours.shape[1:], np.uint32)
    for shift, most in (5, 7), (2, 7), (0, 3):
        steps = fours >> np.uint32(shift)
        steps &= np.uint32(most * 0x01010101)
        steps[:2] += steps[2:]
        total = steps[0] + steps[1]
        total *= np.uint32(0x01010101)
        total >>= np.uint32(24)  # the sum of a word's bytes
        mean <<= np.uint32(8)
        mean |= total * np.uint32(255) // np.uint32(16 * most)
    return mean


def mean_light(codes: NDArray[np.uint8], added: Words | None, size: tuple[int, int]) -> Words:
    """The mean colour that is given off in each cell of a grid of this size, as 0xRRGGBB."""
    emitted = planes.as_surface(_mean_color(codes))
    if added is not None:
        emitted.blit(planes.as_surface(added), (0, 0), None, pygame.BLEND_RGB_MAX)
    return planes.words(pygame.transform.smoothscale(emitted, size)) & np.uint32(0xFFFFFF)
