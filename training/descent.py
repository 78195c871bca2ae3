"""Gradients and their use. This is the only module that needs PyTorch.

The layers run in bfloat16, which is several times as fast on processors that have it. The weights
and the loss stay in float32.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize, pad

from retrolight.normals import network
from retrolight.normals.pyramid import PyramidLevel, pack, pyramid
from training.examples import Batch

_RATE, _SMALL_RATE, _DECAY, _MOMENTUM = 0.005, 0.003, 0.02, 0.95
# What each fault costs, against a radian of error in the normal.
_STEADINESS = 1.5  # a radian between twins
_SHADING, _SHADING_EDGES = 0.7, 1.0  # an error in the shading, and in its step to the next pixel
_TRACKING = 0.02  # how fast the running statistics follow each batch
_ROWS = 512  # whose patches stay in the cache between being gathered and multiplied


class Learner:
    """The learned half of each layer, and what the optimisers remember of them."""

    def __init__(self, seed: int) -> None:
        torch.manual_seed(seed)
        self.halves = dict(_first_weights())
        self.momentum = {
            name: torch.zeros_like(half)
            for name, half in self.halves.items()
            if name != "last" and not name.endswith("bias")
        }
        self.statistics: dict[str, Tensor] = {}
        """For each bias, the running mean and spread of what it is added to."""
        rest = [half for name, half in self.halves.items() if name not in self.momentum]
        self.adam = torch.optim.Adam(rest, betas=(0.9, 0.99), fused=True)

    def step(self, batch: Batch, rate: float) -> tuple[float, float]:
        """Learn from a batch at a share of the full rate. Returns its errors: degrees, shading."""
        torch.set_num_threads(1)  # more would sum in another order, and the matrices are small
        weights = {
            name: torch.from_numpy(network.whole(name, half.numpy())).bfloat16().requires_grad_()
            for name, half in self.halves.items()
        }
        points = batch.points
        levels = pyramid(pack(points.shape, points.row, points.column), len(network.WIDTHS))
        cues = network.cues(points, levels[0])
        pools = {name: _Traced(pool) for name, pool in network.groups(cues, levels[0]).items()}
        seen = torch.from_numpy(cues)
        padded = pad(seen.bfloat16(), (0, 0, 0, _rounded(len(seen)) - len(seen)))
        activate = partial(self._activate, weights)
        outputs = network.forward(weights, padded, list(map(_Traced, levels)), pools, activate)
        *axes, shading = network.decode(outputs[: len(seen)].float(), seen)
        normals = normalize(torch.stack(axes, dim=1), dim=1)
        loss, error, shading_error = _loss(batch, levels[0].near, normals, shading)
        loss.backward()

        for name, half in self.halves.items():
            slope = weights[name].grad.float().numpy().reshape(*half.shape[:2], -1)
            own, reflected = np.split(slope, 2, axis=2)
            half.grad = torch.from_numpy(own + network.mirrored(name, reflected))
        self._descend(rate)
        return float(np.degrees(error.item())), shading_error.item()

    def arrays(self) -> dict[str, np.ndarray]:
        """The learned halves as the network runs them, with the statistics inside the biases."""
        halves = dict(self.halves)
        for name, (mean, spread) in self.statistics.items():
            halves[name] = halves[name] * spread - mean
        return {name: half.half().numpy() for name, half in halves.items()}

    def _activate(self, weights: dict[str, Tensor], name: str, values: Tensor) -> Tensor:
        """A ReLU that cannot die, as whole layers otherwise do under Muon.

        Its input is centred by a running mean, as in batch renormalisation, and its learned bias
        is in standard deviations and bounded.
        """
        sample = (
            values.detach()[:: len(values) // 256 + 1].float().reshape(-1, values.shape[1] // 2)
        )
        centre = sample.mean(dim=0)
        now = torch.stack([centre, (sample - centre).square().mean(dim=0).sqrt()])
        mean, spread = self.statistics.setdefault(name, now).lerp_(now, _TRACKING).repeat(1, 2)
        return _CentredRelu.apply(values, (weights[name] * spread - mean).bfloat16())

    def _descend(self, rate: float) -> None:
        """Muon for the kernels: momentum, with all its singular values brought near 1."""
        for name, momentum in self.momentum.items():
            half = self.halves[name]
            momentum.lerp_(half.grad, 1 - _MOMENTUM)
            change = _orthogonal(half.grad.lerp(momentum, _MOMENTUM).flatten(0, 1).numpy())
            half.mul_(1 - rate * _RATE * _DECAY)
            half.sub_(torch.from_numpy(change).view_as(half), alpha=rate * _RATE)
        self.adam.param_groups[0]["lr"] = rate * _SMALL_RATE
        self.adam.step()
        for name in self.statistics:
            self.halves[name].clamp_(-1, 1)


def _loss(
    batch: Batch, near: np.ndarray, normals: Tensor, shading: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """All that is wrong with an estimate, then the errors of its normals and its shading alone."""
    # Between counting every pixel alike and every sprite alike, as the score does.
    share = torch.from_numpy(np.bincount(batch.points.shape)[batch.points.shape] ** -0.6).float()
    share /= share.sum()
    error = share @ _angle(normals, torch.from_numpy(batch.normals))
    miss = shading - torch.from_numpy(batch.shading)
    shading_error = share @ _size(miss)
    loss = error + _SHADING * shading_error
    for beside in torch.from_numpy(near[:, [5, 7]].T):  # right and below
        step = miss - miss.index_select(0, beside.clamp(max=len(miss) - 1))
        loss = loss + _SHADING_EDGES * (share * (beside < len(miss))) @ _size(step)

    one, other = torch.from_numpy(batch.twins)
    drift = 2 * _angle(normals.index_select(0, one), normals.index_select(0, other))
    return loss + _STEADINESS * share[one] @ drift, error, shading_error


def _first_weights() -> Iterator[tuple[str, Tensor]]:
    def half(taps: int, inputs: int, outputs: int, gain: float) -> Tensor:
        return torch.randn(taps, inputs, outputs // 2) * gain / (taps * inputs) ** 0.5

    widths = network.WIDTHS
    yield "first", half(9, network.CUES, widths[0], 1.4)
    yield "first.bias", half(1, 1, widths[0], 0)
    yield "summary.bias", half(1, 1, widths[-1], 0)
    yield "last.bias", half(1, 1, widths[0], 0)
    yield "last", half(1, widths[0], 2 * network.OUTPUTS, 0.03)
    for depth, (fine, coarse) in enumerate(zip(widths, widths[1:] + widths[-1:], strict=True)):
        yield f"shrink{depth}", half(1, fine, coarse, 1)
        yield f"grow{depth}", half(1, coarse, fine, 0.5)
        for way, counts in ("down", network.DOWN_BLOCKS), ("up", network.UP_BLOCKS):
            for block in (f"{way}{depth}.{number}" for number in range(counts[depth])):
                yield f"{block}.in", half(1, fine, fine // 2, 1)
                yield block, half(9, fine // 2, 3 * fine // 2, 1)
                yield f"{block}.bias", half(1, 1, 3 * fine // 2, 0)
                yield f"{block}.mix", half(1, 3 * fine // 2, fine, 0.4)
    for way, names in ("down", network.DOWN_GROUPS), ("up", network.UP_GROUPS):
        for block in (f"{way}.{name}" for name in names):
            yield block, half(1, widths[0], 2 * widths[0], 1)
            yield f"{block}.bias", half(1, 1, 2 * widths[0], 0)
            yield f"{block}.mix", half(1, 2 * widths[0], widths[0], 0.3)


def _angle(a: Tensor, b: Tensor) -> Tensor:
    """The chord between unit vectors: near enough the angle, and smooth at zero."""
    return ((a - b).square().sum(dim=1) + 1e-4).sqrt()


def _size(values: Tensor) -> Tensor:
    """The absolute value, but quadratic below about 0.1, so that doubt gives a share of a step."""
    return (values.square() + 0.01).sqrt() - 0.1


def _orthogonal(matrix: np.ndarray) -> np.ndarray:
    """Five Newton-Schulz steps, with the coefficients of Keller Jordan's Muon."""
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-12))
    for _ in range(5):
        square = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * square @ square - 4.775 * square)
    return matrix


def _rounded(rows: int) -> int:
    """Up to one of a few sizes, because PyTorch compiles a matrix product for each new size."""
    step = max(16, 1 << rows.bit_length() >> 5)
    return -(-rows // step) * step


class _Traced:
    """A level whose three operations pass gradients back, padded with pixels that nothing reads."""

    def __init__(self, level: PyramidLevel) -> None:
        self.level = level
        fine, coarse = map(_rounded, level.growing.shape)
        self.shrinking = _rows(level.shrinking, coarse), _rows(level.shrinking.T, fine)
        self.growing = _rows(level.growing, fine), _rows(level.growing.T, coarse)

    @cached_property
    def near(self) -> np.ndarray:
        count = len(self.level.near)
        near = np.full((_rounded(count), 9), _rounded(count))
        np.copyto(near[:count], self.level.near, where=self.level.near < count)
        return near

    def convolve(self, values: Tensor, kernel: Tensor) -> Tensor:
        return _Convolve.apply(values, kernel, self.near)

    def shrink(self, values: Tensor) -> Tensor:
        return _Resample.apply(values, *self.shrinking)

    def grow(self, values: Tensor) -> Tensor:
        return _Resample.apply(values, *self.growing)


def _rows(matrix, count: int) -> Callable[[Tensor], Tensor]:
    """The product with a sparse matrix that is padded to `count` rows, in bfloat16."""
    matrix = csr_array(matrix)
    starts = np.full(count, matrix.nnz, matrix.indices.dtype)
    starts[: len(matrix.indptr) - 1] = matrix.indptr[:-1]
    columns, starts, shares = map(torch.from_numpy, (matrix.indices, starts, matrix.data))
    bag = partial(embedding_bag, offsets=starts, mode="sum", per_sample_weights=shares.bfloat16())
    return lambda values: bag(columns, values.detach().contiguous())


def _patches(values: Tensor, near: np.ndarray) -> Iterator[tuple[slice, Tensor]]:
    """Some rows at a time, the (rows, 9 * channels) values around them."""
    bits = pad(values.detach(), (0, 0, 0, 1)).view(torch.int16).numpy()  # NumPy gathers faster
    for rows in (slice(start, start + _ROWS) for start in range(0, len(near), _ROWS)):
        yield rows, torch.from_numpy(bits.take(near[rows], axis=0)).view(torch.bfloat16).flatten(1)


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(context, values: Tensor, kernel: Tensor, near: np.ndarray) -> Tensor:
        context.kept = values, kernel, near
        return torch.cat([patches @ kernel for _, patches in _patches(values, near)])

    @staticmethod
    def backward(context, slope: Tensor) -> tuple[Tensor, Tensor, None]:
        # Being neighbours is mutual, so what autograd would scatter can be gathered instead,
        # through the kernel turned half round. One gathering serves both gradients.
        values, kernel, near = context.kept
        inputs, outputs = values.shape[1], kernel.shape[1]
        turned = kernel.view(9, inputs, outputs).flip(0).transpose(1, 2).reshape(-1, inputs)
        to_values, to_turned = torch.empty_like(values), torch.zeros(inputs, 9 * outputs)
        for rows, patches in _patches(slope, near):
            if context.needs_input_grad[0]:
                torch.mm(patches, turned, out=to_values[rows])
            to_turned += values[rows].T @ patches
        to_kernel = to_turned.view(inputs, 9, outputs).flip(1).transpose(0, 1).reshape(-1, outputs)
        return to_values, to_kernel, None


class _CentredRelu(torch.autograd.Function):
    """Passes back no gradient for moving a whole channel: only its bias may do that."""

    @staticmethod
    def forward(context, values: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(result := (values + bias).relu_())
        return result

    @staticmethod
    def backward(context, slope: Tensor) -> tuple[Tensor, Tensor]:
        slope = torch.ops.aten.threshold_backward(slope, *context.saved_tensors, 0)
        total = slope.sum(dim=0, keepdim=True)
        return slope.sub_(total / len(slope)), total


class _Resample(torch.autograd.Function):
    @staticmethod
    def forward(context, values: Tensor, product, transposed) -> Tensor:
        context.transposed = transposed
        return product(values)

    @staticmethod
    def backward(context, slope: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed(slope), None, None
