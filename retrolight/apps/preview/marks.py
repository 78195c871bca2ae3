"""What is drawn over the picture: outlines, the ball of normals, and the legend of each map."""

from functools import lru_cache

import numpy as np
import pygame

from retrolight import faces
from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.views import TEXT, surface_of
from retrolight.arrays import Mask
from retrolight.brushes import regions
from retrolight.brushes.ball import ball, normals_at
from retrolight.formats.maps import normal_map

DARK = (20, 20, 28)
ACCENT = (255, 184, 92)
WHITE = (255, 255, 255)

_DASH = 4  # pixels


def outline(mask: Mask, scale: int, *colors: tuple[int, int, int]) -> pygame.Surface:
    """The border of a mask that is enlarged by `scale`, in dashes of these colours.

    It has a margin of one pixel.
    """
    large = np.pad(mask.repeat(scale, axis=0).repeat(scale, axis=1), 1)
    edge = (large != np.roll(large, 1, axis=0)) | (large != np.roll(large, 1, axis=1))
    rows, columns = np.divmod(np.flatnonzero(edge), edge.shape[1])
    dashes = np.array([(*reversed(color), 255) for color in colors], np.uint8)
    pixels = np.zeros((*large.shape, 4), np.uint8)
    pixels[rows, columns] = dashes[(rows + columns) // _DASH % len(dashes)]
    return pygame.image.frombytes(pixels.tobytes(), edge.shape[::-1], "BGRA")


@lru_cache(maxsize=4)
def tip_outline(size: int, scale: int) -> pygame.Surface:
    return outline(regions.tip(size), scale, WHITE)


@lru_cache(maxsize=8)
def ball_picture(size: int, count: int | None) -> pygame.Surface:
    """A ball in the colours of a normal map or, with a `count`, of that many faces."""
    normals, inside = ball(2 * size, count)
    pixels = np.dstack([normal_map.encode(normals), inside * np.uint8(255)])
    return pygame.transform.smoothscale(surface_of(pixels), (size, size))


def mark_normal(surface: pygame.Surface, rect: pygame.Rect, normal: tuple[float, ...]) -> None:
    """Ring the place on a ball that has this normal."""
    at = rect.centerx + normal[0] * rect.w / 2, rect.centery - normal[1] * rect.h / 2
    pygame.draw.circle(surface, DARK, at, 7, 4)
    pygame.draw.circle(surface, "white", at, 6, 2)


def pick_from_ball(editor: Editor, rect: pygame.Rect, point: tuple[int, int]) -> None:
    """Give the brush the normal at a point of a ball."""
    offset = np.array([point[0] - rect.centerx, rect.centery - point[1]]) * 2 / rect.w
    count = editor.document.picture.face_count if editor.snap else None
    editor.set_brush(normal=tuple(normals_at(offset.astype(np.float32), count).tolist()))


def draw_legend(
    screen: pygame.Surface,
    font: pygame.font.Font,
    rect: pygame.Rect,
    view: str,
    count: int,
    top: float,
) -> None:
    """What the colours of a map mean. `top` is the height of white."""

    def write(text: str, color: tuple[int, int, int], **place: object) -> None:
        label = font.render(text, True, color)
        screen.blit(label, label.get_rect(**place))

    if view == "height":
        bar = pygame.Rect(rect.right - 12, rect.top, 12, rect.h)
        for row in range(bar.h):
            screen.fill([255 - 255 * row // (bar.h - 1)] * 3, (bar.x, bar.y + row, bar.w, 1))
        write(f"{top:.3g} px", TEXT, topright=(bar.x - 6, bar.top))
        write("0", TEXT, bottomright=(bar.x - 6, bar.bottom))
    elif view == "faces":
        screen.blit(ball_picture(rect.w, count), rect)
        for face, (x, y, _) in enumerate(faces.directions(count).tolist()):
            if count == 8 or face == 0 or face % (count // 4) == 1:
                write(
                    str(face),
                    DARK,
                    center=(rect.centerx + x * rect.w / 2, rect.centery - y * rect.h / 2),
                )
    elif view == "normals":
        screen.blit(ball_picture(rect.w, None), rect)
        write("up", DARK, midtop=(rect.centerx, rect.top + 3))
        write("down", TEXT, midbottom=(rect.centerx, rect.bottom - 5))
        write("left", DARK, midleft=(rect.left + 4, rect.centery))
        write("right", DARK, midright=(rect.right - 3, rect.centery))
