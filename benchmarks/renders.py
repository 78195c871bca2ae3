"""`python -m benchmarks.renders MODELS FOLDER`: make sprites with known normals, for `accuracy`.

Each model is drawn at four sizes from random sides, flat or cel-shaded, and half of the time with
an outline. A pixel's true normal is the mean over its area, and an outline faces outward.
"""

from pathlib import Path

import click
import numpy as np
from PIL import Image
from scipy import ndimage

from retrolight.arrays import Normals, Pixels, inside
from retrolight.formats.art.readers import MODELS
from retrolight.formats.maps import normal_map
from retrolight.render3d import render
from retrolight.render3d.mesh import unit
from retrolight.render3d.model import Model

SIZES = 16, 24, 32, 48
YAWS, PITCHES = (0, 30, -30, 45, -45, 90), (0, 15, 30)
_FINE = 3  # samples along each side of a pixel
_INK, _RIM_Z = (24, 18, 30, 255), 0.33


def sprite(model: Model, size: int, random: np.random.Generator) -> tuple[Pixels, Normals]:
    """One view, with an empty pixel on every side."""
    yaw, pitch = float(random.choice(YAWS)), float(random.choice(PITCHES))
    shade = "cel" if random.random() < 0.5 else "unlit"
    made = render(
        model, size=size * _FINE, yaw=yaw, pitch=pitch, shade=shade, outline="none", inner="none"
    )
    covered = inside(made.pixels)
    samples = (made.normals * covered[..., None]).reshape(size, _FINE, size, _FINE, 3)
    pixels = made.pixels[_FINE // 2 :: _FINE, _FINE // 2 :: _FINE]
    margin = (1, 1), (1, 1), (0, 0)
    return np.pad(pixels, margin), np.pad(unit(samples.sum(axis=(1, 3))), margin)


def add_outline(pixels: Pixels, normals: Normals) -> None:
    body = inside(pixels)
    rim = ndimage.binary_dilation(body) & ~body
    blurred = ndimage.gaussian_filter(np.pad(body, 1).astype(np.float32), 1)
    down, right = (slope[1:-1, 1:-1][rim] for slope in np.gradient(blurred))
    lean = unit(np.stack([-right, down], axis=-1)) * (1 - _RIM_Z**2) ** 0.5
    pixels[rim], normals[rim] = _INK, unit(np.insert(lean, 2, _RIM_Z, axis=1))


@click.command(help=__doc__)
@click.argument("models", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(models: Path, folder: Path) -> None:
    random = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted(each for each in models.rglob("*") if each.suffix.lower() in MODELS):
        model, name = Model.load(path), "-".join(path.relative_to(models).with_suffix("").parts)
        for size in SIZES:
            pixels, normals = sprite(model, size, random)
            if random.random() < 0.5:
                add_outline(pixels, normals)
            truth = np.dstack([normal_map.encode(normals), pixels[..., 3]])
            Image.fromarray(pixels).save(folder / f"{name}-{size}.png")
            Image.fromarray(truth).save(folder / f"{name}-{size}_truth.png")


if __name__ == "__main__":
    command()
