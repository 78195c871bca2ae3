"""`python -m benchmarks.renders MODELS FOLDER`: make sprites with known normals, for `accuracy`.

Each model is rendered at four sizes by `retrolight render`, whose styles the network never saw.
"""

from pathlib import Path

import click
import numpy as np
from PIL import Image

from retrolight.formats.art.readers import MODELS
from retrolight.formats.maps import normal_map
from retrolight.render3d import render
from retrolight.render3d.model import Model

SIZES = 16, 24, 32, 48
VIEWS = "side", "front", "three-quarter", "isometric"


@click.command(help=__doc__)
@click.argument("models", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(models: Path, folder: Path) -> None:
    random = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted(each for each in models.rglob("*") if each.suffix.lower() in MODELS):
        model, name = Model.load(path), "-".join(path.relative_to(models).with_suffix("").parts)
        for size, view in zip(SIZES, random.permutation(VIEWS).tolist(), strict=True):
            shade = "cel" if random.random() < 0.5 else "unlit"
            outline = "dark" if random.random() < 0.5 else "none"
            made = render(model, size=size, view=view, shade=shade, outline=outline, inner="none")
            truth = np.dstack([normal_map.encode(made.normals), made.pixels[..., 3]])
            Image.fromarray(made.pixels).save(folder / f"{name}-{size}.png")
            Image.fromarray(truth).save(folder / f"{name}-{size}_truth.png")


if __name__ == "__main__":
    command()
