"""The backend against eager PyTorch, in values and gradients, on seeded random graphs."""

import random

import pytest
import torch
from compiled_steps import compare
from torch import fft
from torch.nn.functional import pad

# Each takes a value and another that broadcasts against it. All are tame enough to compare.
POINTWISE = [
    lambda x, y: x * y,
    lambda x, y: y - x,
    lambda x, y: torch.add(x, y, alpha=0.3),
    lambda x, y: x / (y.abs() + 0.5),
    lambda x, y: y / (x.abs() ** 2 + 1),
    lambda x, y: x.conj() * y + 2,
    lambda x, y: (x + y).mul_(0.7).sub_(x),
    lambda x, y: torch.where(y.real > 0.1, x, -0.5 * x),
    lambda x, y: x * y.real.clamp(-0.4, 0.8),
    lambda x, y: x * torch.sigmoid(x.real) + y.real.sin(),
    lambda x, y: x + torch.maximum(x.real.tanh(), y.real),
    lambda x, y: x * x / (1 + x.abs()),
    lambda x, y: x * (y.real.float() * 2).to(y.real.dtype),
    lambda x, y: x * torch.exp(1j * y.real) if x.is_complex() else x * y.real.cos(),
    lambda x, y: torch.complex(x.imag, x.real * 2) if x.is_complex() else x.relu() - x / 3,
    lambda x, y: x * (0.5 - 2j) if x.is_complex() else 1 - x,
]
MOVES = [
    lambda x: fft.fftshift(x, -1),
    lambda x: fft.ifftshift(x, (-2, -1)),
    lambda x: x.roll(1, 0),
    lambda x: x.flip(0),
    lambda x: x.flip(-1),
    lambda x: x.transpose(-1, -2).contiguous().transpose(-1, -2),
    lambda x: torch.stack([x[i - 1] - 2 * x[i] for i in range(len(x))]),
    lambda x: torch.cat([x[1:], x[:1] * 2]),
    lambda x: x - x.sum(0, keepdim=True) / 4,
    lambda x: x.cumsum(-1) / 2,
    lambda x: pad(x[..., :2], (0, x.shape[-1] - 2)),
    lambda x: low_corners(x),
    lambda x: assigned(x),
]


def assigned(x):
    x = x * 2
    x[..., 0, 0] = 0
    x[..., 1] *= 0.5
    x[..., 2:-1, :] = 0
    return x


def low_corners(x):
    kept = torch.zeros_like(x)
    kept[..., :2, :2] = x[..., :2, :2]
    kept[..., -1:, :2] = 2 * x[..., -1:, :2]
    return kept


class RandomGraph:
    """Built while it runs once in eager PyTorch, so that each operand can be drawn in a shape that fits."""

    def __init__(self, seed):
        self.random, self.program, self.inputs, self.values = random.Random(seed), [], [], []
        torch.manual_seed(seed)
        choice = self.random.choice
        self.learns = self.random.random() < 0.4
        shape = (*choice([(3,), (2,), (2, 3), (1,)]), choice([4, 5, 6]), choice([6, 7, 8]))
        self.results = []
        x = self.new_input(shape, choice([True, False]))
        for _ in range(choice([1, 1, 2])):
            x = self.round_trip(x)
        self.results.append(self.work(x))

    def apply(self, function, *operands):
        self.values.append(function(*(self.values[index] for index in operands)))
        self.program.append((function, operands))
        return len(self.values) - 1

    def new_input(self, shape, is_complex):
        x = torch.randn(shape, dtype=torch.complex128 if is_complex else torch.float64)
        x = x.mT.contiguous().mT if x.ndim > 1 and self.random.random() < 0.1 else x
        self.inputs.append(x.requires_grad_(self.learns and self.random.random() < 0.6))
        self.values.append(x)
        self.program.append((None, len(self.inputs) - 1))
        return len(self.values) - 1

    def partner(self, x):
        value, chance = self.values[x], self.random.random
        alike = [i for i, v in enumerate(self.values) if (v.shape, v.dtype) == (value.shape, value.dtype)]
        if chance() < 0.3:
            return self.random.choice(alike)
        shape = [n if chance() < 0.8 else 1 for n in value.shape[self.random.randint(0, value.ndim) :]]
        return self.new_input(shape, value.is_complex() and chance() < 0.5)

    def work(self, x):
        for _ in range(self.random.randint(0, 3)):
            if self.random.random() < 0.25:
                x = self.apply(self.random.choice(MOVES), x)
            else:
                x = self.apply(self.random.choice(POINTWISE), x, self.partner(x))
            if self.random.random() < 0.06:
                self.results.append(x)
        return x

    def round_trip(self, x):
        choice, x = self.random.choice, self.work(x)
        shape, is_complex = self.values[x].shape, self.values[x].is_complex()
        axes = choice([(-1,), (-2, -1), (-2, -1), (-2, -1), (-3, -2, -1), (-1, -2), (-2,)])
        may_pad = axes != (-1, -2)  # or PyTorch 2.11 can fail to trace the call
        grid = [shape[axis] + choice([0, 0, 0, 1, 4]) * may_pad for axis in axes]
        forward, inverse = (fft.fftn, fft.ifftn) if is_complex else (fft.rfftn, fft.irfftn)
        norm, is_centred = choice([None, "ortho", "forward"]), self.random.random() < 0.25
        x = self.apply(lambda x: forward(x, grid, axes, norm), x)
        x = self.work(self.apply(lambda x: fft.fftshift(x, axes), x) if is_centred else x)
        x = self.apply(lambda x: fft.ifftshift(x, axes), x) if is_centred else x
        x = self.apply(lambda x: inverse(x, grid, axes, norm), x)
        x = self.work(x) if self.random.random() < 0.3 else x
        crop = tuple(map(slice, shape))
        return self.maybe_stored(self.apply(lambda x: x[crop], x))

    def maybe_stored(self, x):
        """Adds it to the first input, as a solver does to its state."""
        state, value = self.inputs[0], self.values[x]
        fits = (state.shape, state.dtype) == (value.shape, value.dtype) and not self.learns
        if fits and self.random.random() < 0.3:
            self.program.append((lambda state, x: state.add_(x), (0, x)))
            self.values.append(state + value)
        return x

    def __call__(self, *inputs):
        values = []
        for function, operands in self.program:
            values.append(function(*[values[index] for index in operands]) if function else inputs[operands])
        return [values[index] for index in self.results]


def plans_of(seeds, device, inductor=None):
    graphs = [RandomGraph(seed) for seed in seeds]
    return [
        plan for graph in graphs for plan in compare(graph.__call__, graph.inputs, device, inductor).plans
    ]


def test_random_graphs_on_the_host(fake):
    plans = plans_of(range(6), "cpu")
    assert {word for plan in plans for word in plan.split()} >= {"before", "middle", "after"}


@pytest.mark.parametrize("first", range(0, 24, 2))
def test_random_graphs_on_a_gpu(gpu, first):
    assert plans_of(range(first, first + 2), gpu)
