"""Paint a render the many ways that people colour, texture and outline pixel art."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy import ndimage

from retrolight.arrays import Colors, Mask, Normals, Plane
from retrolight.normals.inflate import inflate
from retrolight.render3d.mesh import unit
from training.patterns import carving, pattern
from training.shading import shaded
from training.views import View

_RIM = 0.94  # how far an outline's normal leans outward


class Drawing(NamedTuple):
    """A picture, and the truth about it."""

    inside: Mask
    color: Colors
    normals: Normals
    shading: Plane
    """What the painted light adds to each pixel's `log_lightness`. Lines have none."""


def paint(view: View, rng: Generator) -> Drawing:
    """The view as one imagined artist would draw it."""
    body, normals = view.body, view.normals.astype(np.float32)
    color = _materials(view, rng)
    modelled = rng.random() < 0.2  # relief is added, which only the painted light can show
    tone = np.ones(body.shape, np.float32)
    if modelled and rng.random() < 0.45:
        normals = _leaning(normals, _bevels(color, body) * rng.uniform(0.4, 1))
    elif modelled:
        tilt, cracks = carving(view, rng)
        normals, tone = _leaning(normals, tilt), 1 - cracks * rng.choice([0, 0, 0.25, 0.5])
    for _ in range(rng.choice(3, p=(0.85, 0.15, 0) if modelled else (0.62, 0.28, 0.1))):
        marks, grooves = pattern(view, rng)
        if grooves or rng.random() < 0.65:
            darker = tone if rng.random() < 0.6 else color
            darker[marks] *= rng.choice([0.45, 0.6, 0.75, 0.86, 0.7 if grooves else 1.25])
        else:
            color[marks] = rng.uniform(0, 255, 3) * rng.choice([0.2, 1, 1])
        if grooves and rng.random() < 0.6:
            normals = _tilted(normals, marks * -rng.uniform(0.8, 2))
    outlined, lines = rng.random() < 0.52, np.zeros_like(body)
    if rng.random() < (0.42 if outlined else 0.16):
        lines = _overlaps(view, rng)
        if rng.random() < 0.4:  # a cartoon: a line round every part, and each part round inside it
            lines |= _steps(color.mean(axis=-1), body, rng.uniform(25, 80))
            normals = _tilted(normals, inflate(body & ~lines) * rng.uniform(0.1, 0.6))
        if len(body) > 56 and rng.random() < 0.4:
            lines |= (np.roll(lines, 1, 0) | np.roll(lines, 1, 1)) & body
    if rng.random() < 0.1:  # folds, picked out in light or in dark
        color[_folds(view, rng.uniform(0.5, 0.8))] *= rng.choice([0.3, 0.65, 1.3])
    if modelled or rng.random() < 0.68:
        color, shading = shaded(color, tone, view, normals, rng)
    else:
        color, shading = (color * tone[..., None]).clip(0, 255), np.zeros_like(tone)
    ink = _ink(rng)
    color[lines] = ink if rng.random() < 0.5 else color[lines] * rng.uniform(0.35, 0.7)
    shading[lines] = 0
    if rng.random() < 0.35:
        color = _reduced(color, body, int(rng.integers(6, 24)))
    drawing = Drawing(body, color, normals, shading)
    drawing = _outlined(drawing, ink, rng) if outlined else drawing
    if rng.random() < (0.12 if outlined else 0.02):
        drawing = _cut(drawing, rng)
    return drawing._replace(color=drawing.color.astype(np.uint8))


def recolour(color: np.ndarray, rng: Generator) -> np.ndarray:
    """Another hue, saturation, brightness and contrast."""
    grey = color.mean(axis=-1, keepdims=True)
    turned = (color - grey)[..., rng.permutation(3)]
    turned += (np.roll(turned, 1, axis=-1) - turned) * rng.uniform(0, 0.5)
    color = (grey + turned * rng.uniform(0.5, 2)) * np.exp(rng.normal(0, 0.15, 3) / 2)
    color = (color.clip(0, 255) / 255) ** np.exp(rng.normal(-0.12, 0.2))
    return (color * 255 * rng.uniform(0.75, 1.4)).clip(0, 255).astype(np.float32)


def _materials(view: View, rng: Generator) -> np.ndarray:
    """The unshaded colours: the model's own, or fewer, or others."""
    color = view.color.astype(np.float32)
    kind = rng.random()
    if kind < 0.25:  # one strong colour for each of the model's tints, however light or dark
        tint = (color + 15) / (color + 15).sum(axis=-1, keepdims=True)
        material = np.floor(tint[..., ::2] * rng.uniform(5, 12) + rng.random(2)) @ (1, 8)
        strong = rng.random((61, 3), np.float32) ** 1.3
        strong *= rng.uniform(110, 255, (61, 1)) / strong.max(axis=1, keepdims=True)
        return strong[material.astype(int) % 61]
    if kind < 0.58:
        color = _reduced(color, view.body, int(rng.integers(2, 9)))
    return recolour(color, rng) if rng.random() < 0.65 else color


def _ink(rng: Generator) -> np.ndarray:
    """The colour of lines: mostly near black, often a deep colour, and now and then white."""
    kind = rng.random()
    if kind < 0.6:
        return rng.uniform(0, 30) + rng.uniform(0, 18, 3)
    return rng.uniform(15, 85, 3) if kind < 0.97 else rng.uniform(190, 255, 3)


def _outlined(drawing: Drawing, ink: np.ndarray, rng: Generator) -> Drawing:
    """With an outline around the shape or on its own last pixels: thin or thick, whole or not."""
    body, color, normals, shading = drawing
    outward = _outward(body)
    if rng.random() < 0.2:
        rim = body & ~np.logical_and.reduce(_sides(body))
        beside = color
    else:
        thick = rng.random() < (0.35 if len(body) < 22 or len(body) > 56 else 0.08)
        pen = np.ones((3, 3)) if rng.random() < 0.15 else None
        rim = ndimage.binary_dilation(body, pen)
        if thick:
            rim = ndimage.binary_dilation(rim, np.ones((3, 3)) if rng.random() < 0.4 else None)
        rim &= ~body
        beside = ndimage.maximum_filter(color * body[..., None], 3 + 2 * thick, axes=(0, 1))
        if thick:  # the form lies inside the line, however thick that is
            normals = _tilted(normals, inflate(body) * rng.uniform(0, 0.5))
        normals = np.where(rim[..., None], outward, normals)
    shade = beside * rng.uniform(0.3, 0.7)
    line, kind = np.broadcast_to(ink, color.shape), rng.random()
    lit_side = outward @ (rng.normal(0, 0.7), 0.7, 0) > rng.uniform(-0.1, 0.4)
    if kind < 0.18:  # a darker shade of what it borders
        line = shade
    elif kind < 0.26:  # that, but only where the light falls
        line = np.where(lit_side[..., None], shade, line)
    elif kind < 0.32:  # left out where the light falls
        rim &= ~lit_side
    return Drawing(body | rim, np.where(rim[..., None], line, color), normals, shading * ~rim)


def _outward(body: Mask) -> Normals:
    """An outline is the very edge of a shape, so it faces away from it."""
    down, right = np.gradient(ndimage.gaussian_filter(body.astype(np.float32), 1, mode="constant"))
    lean = _RIM * unit(np.stack([-right, down], axis=-1))
    return np.dstack([lean, np.sqrt(1 - (lean * lean).sum(axis=-1))])


def _cut(drawing: Drawing, rng: Generator) -> Drawing:
    """With one side beyond a tile's border. The surface runs on, so the cut is not rounded."""
    along = np.indices(drawing.inside.shape)[rng.integers(2)] * rng.choice([-1, 1, 1])
    kept = along <= np.quantile(along[drawing.inside], rng.uniform(0.5, 0.95))
    return drawing._replace(inside=drawing.inside & kept)


def _tilted(normals: Normals, bumps: Plane) -> Normals:
    """The normals of a surface with bumps added to it."""
    down, right = np.gradient(bumps.astype(np.float32))
    return _leaning(normals, np.dstack([-right, down]))


def _leaning(normals: Normals, tilt: Plane) -> Normals:
    return unit(normals + np.insert(tilt, 2, 0, axis=-1).astype(np.float32))


def _bevels(color: np.ndarray, body: Mask) -> Plane:
    """A tilt toward the edge of each patch of colour, as if each were a rounded part."""
    color = np.where(body[..., None], color, -255)
    below, right, above, left = (abs(color - other).sum(axis=-1) > 70 for other in _sides(color))
    return np.dstack([right * 1.0 - left, above * 1.0 - below])


def _overlaps(view: View, rng: Generator) -> Mask:
    """Inner outlines, just behind nearer parts."""
    return _steps(view.depth, view.body, rng.uniform(1.2, 5) * max(len(view.body) / 40, 0.8))


def _folds(view: View, cosine: float) -> Mask:
    turns = [(view.normals * other).sum(axis=-1) < cosine for other in _sides(view.normals)[:2]]
    return np.logical_or.reduce(turns) & np.logical_and.reduce(_sides(view.body))


def _steps(plane: Plane, body: Mask, gap: float) -> Mask:
    """The pixels on the low side of a step."""
    plane = plane.astype(np.float32)
    return body & (np.maximum.reduce(_sides(np.where(body, plane, -np.inf))) > plane + gap)


def _sides(plane: np.ndarray) -> list[np.ndarray]:
    return [np.roll(plane, step, axis) for step in (-1, 1) for axis in (0, 1)]


def _reduced(color: np.ndarray, body: Mask, count: int) -> np.ndarray:
    few = Image.fromarray(color[body][None].astype(np.uint8)).quantize(count)
    color[body] = np.asarray(few.convert("RGB"))[0]
    return color
