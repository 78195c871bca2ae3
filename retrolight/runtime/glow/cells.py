"""The coarse grid that a glow spreads over. Its square cells are fixed to the world."""

import pygame


def cells_inside(area: pygame.Rect, cell: int) -> pygame.Rect:
    """The cells that lie wholly in an area of pixels."""
    left, top = -(-area.x // cell), -(-area.y // cell)
    return pygame.Rect(left, top, area.right // cell - left, area.bottom // cell - top)


def cells_around(area: pygame.Rect, cell: int) -> pygame.Rect:
    """The cells that touch an area of pixels."""
    return cells_inside(area.inflate(2 * cell - 2, 2 * cell - 2), cell)


def in_pixels(cells: pygame.Rect, cell: int) -> pygame.Rect:
    """The pixels of some cells."""
    return pygame.Rect([side * cell for side in cells])
