"""Paint light into a render as pixel artists do: in a few tones, along ramps that shift in hue."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from retrolight.arrays import Normals, Plane
from retrolight.colour.palette import Palette
from retrolight.normals.unshade import log_lightness
from retrolight.render3d.mesh import unit
from training.patterns import blotches
from training.views import View

_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) / 16 - 15 / 32
_COOL = np.array([-0.6, -0.3, 1.0])
_BASE_TONE = 0.6  # the quantile of a sprite's light that counts as unshaded
_PALETTES = [Palette.load(name) for name in ("db32", "db32", "pico8-32", "sweetie16", "db16")]


def shaded(
    color: np.ndarray, tone: Plane, view: View, normals: Normals, rng: Generator
) -> tuple[np.ndarray, Plane]:
    """The colours with light painted in, and what that adds to their `log_lightness`.

    `tone` makes markings darker or lighter along the same ramps as the light, and is no shading.
    """
    color, drawn = color.clip(0, 255), rng.random() < 0.5
    if rng.random() < 0.12:  # hollows are dark from whichever side the light comes, so they stay
        depth = np.where(view.body, view.depth, view.depth[view.body].min()).astype(np.float32)
        color[depth < ndimage.uniform_filter(depth, 5) - 0.6] *= rng.uniform(0.5, 0.8)
    toward = _direction(rng)
    level = normals @ toward
    if rng.random() < 0.18:  # what lies just below an overhang is in its shadow
        above = np.roll(np.where(view.body, view.depth, -np.inf), 1 + len(level) // 48, 0)
        level = level - 0.5 * (above > view.depth + 2)
    if rng.random() < 0.15:  # a hand is not exact
        level = level + blotches(level.shape, rng) * rng.uniform(0.03, 0.13)
    if rng.random() < 0.08:
        rows, columns = np.indices(level.shape) % rng.choice([2, 4])
        level = level + _BAYER[rows, columns] * rng.uniform(0.1, 0.3)
    light = _tones(level, level[view.body], rng) if drawn else _bands(level, rng)
    if rng.random() < 0.15:
        glint = normals @ unit(toward + np.array([0, 0, 1])) > rng.uniform(0.95, 0.99)
        light = light + rng.uniform(0.3, 0.8) * glint
    ramp, tones = _ramp(color, drawn, rng), np.sort(light[view.body])
    unshaded = tones[int(_BASE_TONE * len(tones))]
    lit, base = (ramp((each * tone)[..., None]) for each in (light, unshaded))
    if drawn and rng.random() < 0.3:
        palette = _PALETTES[rng.integers(len(_PALETTES))]
        lit, base = palette.colors[palette.nearest(np.uint8([lit, base]))].astype(np.float32)
    return lit, log_lightness(lit) - log_lightness(base)


def _direction(rng: Generator) -> np.ndarray:
    kind = rng.random()
    if kind < 0.76:  # from above and to one side, as nearly everyone draws it
        return unit(rng.normal((0.52 * rng.choice([-1, 1]), 0.58, 0.6), 0.15))
    if kind < 0.95:
        return unit(rng.normal((0, 0.72, 0.6), (0.12, 0.15, 0.15)))
    return unit(rng.normal((0, 0.1, 1), 0.12))  # pillow shading


def _bands(level: Plane, rng: Generator) -> Plane:
    """What each colour is multiplied by, as a cel shader does it: N.L in even steps."""
    level = level.clip(0, 1) if rng.random() < 0.7 else (0.35 + 0.65 * level).clip(0, 1)
    if rng.random() < 0.88:
        bands = rng.choice([2, 3, 3, 3, 4, 4, 5])
        level = np.floor(level * bands + rng.normal(0, 0.2)).clip(0, bands - 1) / (bands - 1)
    darkest, lightest = rng.uniform(0.35, 0.75), rng.uniform(0.95, 1.3)
    if rng.random() < 0.12:  # shadows that run nearly to black
        darkest *= 0.35
    return darkest + (lightest - darkest) * level


def _tones(level: Plane, shown: Plane, rng: Generator) -> Plane:
    """The same as a hand does it: a base colour, with a shadow or two, and often a highlight."""
    shares = rng.uniform((0.04, 0.18, 0.72), (0.15, 0.5, 0.95))
    deep, shadow, highlight = np.sort(shown)[(shares * len(shown)).astype(int)]
    step = rng.uniform(0.58, 0.85)
    light = np.where(level < shadow - 0.02, step, 1)
    if rng.random() < 0.4:
        light[level < min(deep, shadow - 0.15)] *= step
    if rng.random() < 0.6:
        light[level > highlight + 0.01] = rng.uniform(1.15, 1.45)
    return light


def _ramp(color: np.ndarray, drawn: bool, rng: Generator) -> Callable[[np.ndarray], np.ndarray]:
    """What the colours become in more or less light. Shadows run cool, highlights warm and pale."""
    shift = (_COOL * rng.uniform(0, 55) + rng.normal(0, 10, 3)) * (rng.random() < 0.6)
    pale = rng.uniform(0, 220) * (rng.random() < (0.7 if drawn else 0.3))
    chroma = color - color.mean(axis=-1, keepdims=True)
    drift = chroma * rng.uniform(-0.5, 0.9) * (rng.random() < 0.5)
    if drawn and rng.random() < 0.75:
        # A shadow's hue turns away from yellow: through red on the warm side, green on the other.
        turned = np.roll(chroma, 1, axis=-1) - np.roll(chroma, -1, axis=-1)
        warm = color[..., :1] > color[..., 1:2]
        drift = drift + turned * np.where(warm, -1, 1) * rng.uniform(0.1, 1.6)

    def ramp(light: np.ndarray) -> np.ndarray:
        tinted = (1 - light) * (shift + drift * light) + np.maximum(light - 1, 0) * pale
        return (color * light + tinted).clip(0, 255).astype(np.float32)

    return ramp
