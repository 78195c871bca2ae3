"""The training commands: `render` makes the views, and `fit` learns the weights from them."""

import io
import pickle
import time
from pathlib import Path

import click
import numpy as np

from retrolight.files.atomic import write_bytes
from retrolight.formats.art.readers import MODELS
from retrolight.render3d.model import Model
from training.drawings import drawn
from training.views import model_views, solid_views

_WARM_UP, _REPORT, _SAVE = 100, 250, 1000  # steps

_seed = click.option("--seed", type=click.IntRange(0), default=0, show_default=True)


@click.group()
def main() -> None:
    """Train the learned method."""


@main.command()
@click.argument("models", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=Path, required=True, help="The views, as a pickle.")
@click.option("--each", type=click.IntRange(1), default=12, help="Views of each still model.")
@click.option("--solids", type=click.IntRange(0), default=15_000, help="Views of built solids.")
@_seed
def render(models: Path, output: Path, each: int, solids: int, seed: int) -> None:
    """Render every 3D model under MODELS, and solids that are built in code."""
    paths = [path for path in sorted(models.rglob("*")) if path.suffix.lower() in MODELS]
    if not paths:
        raise click.UsageError(f"{models} has no models ({', '.join(MODELS)}) to train on")
    rng = np.random.default_rng(seed)
    views = [view for path in paths for view in model_views(Model.load(path), each, rng)]
    views += solid_views(solids, rng)
    write_bytes(output, pickle.dumps(views))
    click.echo(f"{len(views)} views of {len(paths)} models, {time.process_time() / 60:.1f} min")


@main.command()
@click.argument("views", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--output", type=Path, required=True, help="The weights, as an .npz file.")
@click.option("--steps", type=click.IntRange(1), default=51_000, show_default=True)
@click.option(
    "--cooling",
    type=click.IntRange(1),
    default=45_000,
    show_default=True,
    help="The learning rate falls to zero over this many last steps.",
)
@click.option(
    "--drawings",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of pixel art (PNG and GIF) to learn steadiness from. It needs no normals.",
)
@click.option("--checkpoint", type=Path, help="Save progress here (a pickle), and resume from it.")
@_seed
def fit(
    views: Path,
    output: Path,
    steps: int,
    cooling: int,
    drawings: Path | None,
    checkpoint: Path | None,
    seed: int,
) -> None:
    """Learn the weights from the VIEWS that `render` made."""
    from training.descent import Learner
    from training.examples import Supply

    rendered = pickle.loads(views.read_bytes())
    paths = sorted(drawings.rglob("*")) if drawings else []
    art = [each for path in paths if path.suffix in (".png", ".gif") for each in drawn(path)]
    done, learner, supply = 0, Learner(seed), Supply(np.random.default_rng(seed))
    if checkpoint and checkpoint.exists():
        done, learner, supply = pickle.loads(checkpoint.read_bytes())
    errors = []
    for step in range(done + 1, steps + 1):
        rate = min(step / _WARM_UP, 1, (steps + 1 - step) / cooling)
        errors.append(learner.step(supply.batch(rendered, art), rate))
        if step % _REPORT == 0:
            degrees, shading = np.mean(errors[-_REPORT:], axis=0)
            minutes = time.process_time() / 60
            click.echo(
                f"step {step}: {degrees:.2f} degrees, shading {shading:.4f}, {minutes:.1f} min"
            )
        if step % _SAVE == 0 or step == steps:
            np.savez(packed := io.BytesIO(), **learner.arrays())
            write_bytes(output, packed.getvalue())
            if checkpoint:
                write_bytes(checkpoint, pickle.dumps((step, learner, supply)))


if __name__ == "__main__":
    main()
