"""The Python that draws what the editor shows."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from retrolight.editing.board import Board
from retrolight.editing.document import Document
from retrolight.runtime.light import Light

_PROGRAM = """\
import pygame

import retrolight as rl

{setup}

screen = pygame.display.set_mode(canvas.size, pygame.SCALED)
clock = pygame.time.Clock()
while all(event.type != pygame.QUIT for event in pygame.event.get()):
    canvas.fill("black")
    {draw}
    canvas.render(screen)
    pygame.display.flip()
    clock.tick(60)
"""


def snippet(
    document: Document,
    board: Board,
    lights: Sequence[Light],
    on_palette: bool,
    playing: Sequence[int] = (),
) -> str:
    """A program that shows a board of a document in its lighting.

    Args:
        document: The art. Its strokes and its ramps are read from their files.
        board: The frame, or the sheet.
        lights: The document's lights, as they fall on that board.
        on_palette: False for the RGB path.
        playing: The frames of the animation, if one is playing.
    """
    picture, lighting = document.picture, document.draft.lighting
    arguments = ", ".join([_literal(document.path), *_keywords(document.settings)])
    single = len(picture.frames) == 1 or (board.frame is None and not picture.options.frame)
    single = single and not (board.frame is None and picture.animations)
    setup = [f"art = rl.{'load' if single else 'load_sheet'}({arguments})"]
    palette = lighting.palette and _literal(lighting.palette)
    given = [repr(board.rect.size), *[f"palette={palette or 'art.palette'}"] * on_palette]
    setup += [f"canvas = rl.Canvas({', '.join(given)})"]
    options = dict(lighting.options)
    if picture.face_count != 8:
        options["faces"] = picture.face_count
    setup += [f"canvas.{name} = {_literal(value)}" for name, value in options.items()]
    for light, placed in zip(lights, lighting.lights, strict=True):
        values = {"radius": light.radius, "height": light.height, **placed.options}
        setup += [f"canvas.lights.append(rl.Light({light.pos}, {', '.join(_keywords(values))}))"]

    sprite = "art" if single else f"art[{board.frame}]"
    if len(playing) > 1:
        named = (name for name, frames in picture.animations.items() if frames == tuple(playing))
        if (name := next(named, None)) is None:
            name, whole = "all", len(playing) == len(picture.frames)
            numbers = "range(len(art))" if whole else list(playing)
            setup.insert(1, f"art = art.animate({name!r}, {numbers})")
        sprite = f"art.frame({name!r}, pygame.time.get_ticks() / 1000)"
    draw = f"canvas.blit({sprite})"
    if board.tiled:
        setup += [f"corners = {[cell.topleft for cell in board.cells]}"]
        draw = f"canvas.blits(({sprite}, corner) for corner in corners)"
    elif board.frame is None and not single:
        setup += [f"corners = {[(frame.x, frame.y) for frame in picture.frames]}"]
        draw = "canvas.blits(zip(art, corners))"
    return _PROGRAM.format(setup="\n".join(setup), draw=draw)


def _keywords(values: dict[str, Any]) -> list[str]:
    return [f"{name}={_literal(value)}" for name, value in values.items()]


def _literal(value: Any) -> str:
    """A value as Python. A file under the current folder is named from there."""
    if isinstance(value, Path) or (isinstance(value, str) and os.path.isabs(value)):  # noqa: PTH117
        path = Path(value)
        value = (
            path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        ).as_posix()
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)
