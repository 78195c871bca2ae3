"""The training command."""

import io
import pickle
import time
from pathlib import Path

import click
import numpy as np

from retrolight.files.atomic import write_bytes
from retrolight.formats.art.readers import MODELS
from retrolight.render3d.model import Model
from training.descent import Learner
from training.examples import Supply
from training.views import poses

_WARM_UP, _REPORT, _SAVE = 100, 250, 500  # steps
_COOLING = 0.5  # the share of the run over which the rate falls to zero


@click.command()
@click.argument("models", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=Path, required=True, help="The weights, as an .npz file.")
@click.option("--hold-out", multiple=True, help="A subfolder of MODELS to keep out of training.")
@click.option("--steps", type=click.IntRange(1), default=24_000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--checkpoint", type=Path, help="Save progress here (a pickle), and resume from it.")
def main(
    models: Path,
    output: Path,
    hold_out: tuple[str, ...],
    steps: int,
    seed: int,
    checkpoint: Path | None,
) -> None:
    """Train the learned normals method on renders of the 3D models under MODELS."""
    if missing := [pack for pack in hold_out if not (models / pack).is_dir()]:
        raise click.UsageError(f"{models} has no folder {missing[0]} to hold out")
    paths = [
        path
        for path in sorted(models.rglob("*"))
        if path.suffix.lower() in MODELS
        and not any(path.is_relative_to(models / pack) for pack in hold_out)
    ]
    if not paths:
        raise click.UsageError(f"{models} has no models ({', '.join(MODELS)}) to train on")
    rng = np.random.default_rng(seed)
    meshes = [poses(Model.load(path), rng) for path in paths]
    done, learner, supply = 0, Learner(seed), Supply(rng)
    if checkpoint and checkpoint.exists():
        done, learner, supply = pickle.loads(checkpoint.read_bytes())
    click.echo(f"{len(paths)} models, from step {done}")

    errors = []
    for step in range(done + 1, steps + 1):
        rate = min(step / _WARM_UP, 1, (steps + 1 - step) / (_COOLING * steps))
        errors.append(learner.step(supply.batch(meshes), rate))
        if step % _REPORT == 0:
            minutes = time.process_time() / 60
            click.echo(f"step {step}: {np.mean(errors[-_REPORT:]):.2f} degrees, {minutes:.1f} min")
        if step % _SAVE == 0 or step == steps:
            np.savez(packed := io.BytesIO(), **learner.arrays())
            write_bytes(output, packed.getvalue())
            if checkpoint:
                write_bytes(checkpoint, pickle.dumps((step, learner, supply)))


if __name__ == "__main__":
    main()
