"""Gradients and their use. This is the only module that needs PyTorch."""

import itertools
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from retrolight.normals.network import WIDTHS, cues, forward
from retrolight.normals.pyramid import PyramidLevel, pack, pyramid
from training.examples import Batch

_CUES = 12
_RATE, _SMALL_RATE, _DECAY, _MOMENTUM = 0.008, 0.002, 0.02, 0.95
_STEADINESS = 2.5  # what a degree between twins costs, against a degree of error


class Learner:
    """The weights, and what the optimisers remember of them."""

    def __init__(self, seed: int) -> None:
        torch.manual_seed(seed)
        torch.set_num_threads(1)  # more would sum in another order, and the matrices are small
        self.weights = {name: value.requires_grad_() for name, value in _first_weights().items()}
        self.momentum = {
            name: torch.zeros_like(value)
            for name, value in self.weights.items()
            if value.ndim == 2 and name != "last"
        }
        rest = [value for name, value in self.weights.items() if name not in self.momentum]
        self.adam = torch.optim.Adam(rest, betas=(0.9, 0.99))

    def step(self, batch: Batch, rate: float) -> float:
        """Learn from a batch at a share of the full rate. Returns its error in degrees."""
        points = batch.points
        levels = pyramid(pack(points.shape, points.row, points.column), len(WIDTHS))
        seen = torch.from_numpy(cues(points, levels[0]))
        found = forward(self.weights, seen, [_Traced(level) for level in levels], torch.relu)
        found = torch.nn.functional.normalize(found, dim=1)
        # Between counting every pixel alike and every sprite alike, as the score does.
        share = torch.from_numpy(np.bincount(points.shape)[points.shape] ** -0.6).float()
        share /= share.sum()
        error = share @ _angle(found, torch.from_numpy(batch.normals))
        one, other = torch.from_numpy(batch.twins)
        drift = 2 * share[one] @ _angle(found[one], found[other])
        (error + _STEADINESS * drift).backward()
        self._descend(rate)
        return float(np.degrees(error.item()))

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value.detach().half().numpy() for name, value in self.weights.items()}

    @torch.no_grad()
    def _descend(self, rate: float) -> None:
        """Muon for the kernels: momentum, with all its singular values brought near 1."""
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1)
        for name, momentum in self.momentum.items():
            weight = self.weights[name]
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            change = _orthogonal(weight.grad.lerp(momentum, _MOMENTUM).numpy())
            weight.mul_(1 - rate * _RATE * _DECAY).sub_(
                torch.from_numpy(change), alpha=rate * _RATE
            )
        self.adam.param_groups[0]["lr"] = rate * _SMALL_RATE
        self.adam.step()
        for weight in self.weights.values():
            weight.grad = None


def _first_weights() -> dict[str, Tensor]:
    def layer(name: str, inputs: int, outputs: int, gain: float) -> Iterable[tuple[str, Tensor]]:
        yield name, matrix(9 * inputs, outputs, gain)
        yield f"{name}.bias", torch.zeros(outputs)

    def block(name: str, width: int) -> Iterable[tuple[str, Tensor]]:
        yield from layer(f"{name}a", width, width, 1.4)
        yield from layer(f"{name}b", width, width, 0.3)

    def matrix(inputs: int, outputs: int, gain: float) -> Tensor:
        return torch.randn(inputs, outputs) * gain / inputs**0.5

    weights = dict(layer("first", _CUES, WIDTHS[0], 1), last=matrix(WIDTHS[0], 3, 0.05))
    for depth, (fine, coarse) in enumerate(itertools.pairwise(WIDTHS)):
        weights[f"shrink{depth + 1}"] = matrix(fine, coarse, 1.4)
        weights[f"grow{depth}"] = matrix(coarse, fine, 0.7)
        weights.update([*block(f"down{depth + 1}", coarse), *block(f"up{depth}", fine)])
    return weights


def _angle(a: Tensor, b: Tensor) -> Tensor:
    """The chord between unit vectors: near enough the angle, and smooth at zero."""
    return ((a - b).square().sum(dim=1) + 1e-4).sqrt()


def _orthogonal(matrix: np.ndarray) -> np.ndarray:
    """Five Newton-Schulz steps, with the coefficients of Keller Jordan's Muon."""
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-12))
    for _ in range(5):
        square = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * square @ square - 4.775 * square)
    return matrix


class _Traced:
    """A level whose three operations pass gradients back."""

    def __init__(self, level: PyramidLevel) -> None:
        self.level = level

    def convolve(self, values: Tensor, kernel: Tensor) -> Tensor:
        return _Convolve.apply(values, kernel, self.level)

    def shrink(self, values: Tensor) -> Tensor:
        return _Resample.apply(values, self.level.shrinking)

    def grow(self, values: Tensor) -> Tensor:
        return _Resample.apply(values, self.level.growing)


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(context, values: Tensor, kernel: Tensor, level: PyramidLevel) -> Tensor:
        context.kept = values.detach().numpy(), kernel.detach().numpy(), level
        return torch.from_numpy(level.convolve(*context.kept[:2]))

    @staticmethod
    def backward(context, slope: Tensor) -> tuple[Tensor, Tensor, None]:
        # Being neighbours is mutual, so what autograd would scatter can be gathered instead,
        # through the kernel turned half round. One gathering serves both gradients.
        values, kernel, level = context.kept
        inputs, outputs = values.shape[1], kernel.shape[1]
        turned = kernel.reshape(9, inputs, outputs)[::-1].swapaxes(1, 2).reshape(-1, inputs)
        to_values, to_turned = np.empty_like(values), np.zeros_like(turned)
        for rows, patches in level.patches(slope.numpy()):
            np.matmul(patches, turned, out=to_values[rows])
            to_turned += patches.T @ values[rows]
        to_kernel = to_turned.reshape(9, outputs, inputs)[::-1].swapaxes(1, 2).reshape(-1, outputs)
        return torch.from_numpy(to_values), torch.from_numpy(to_kernel), None


class _Resample(torch.autograd.Function):
    @staticmethod
    def forward(context, values: Tensor, matrix) -> Tensor:
        context.matrix = matrix
        return torch.from_numpy(matrix @ values.detach().numpy())

    @staticmethod
    def backward(context, slope: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(context.matrix.T @ slope.numpy()), None
