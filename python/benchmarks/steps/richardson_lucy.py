"""An iteration of Richardson-Lucy deconvolution on a microscope's stack of images."""

import math

import torch
from torch import Tensor

import fftune

from .common import AXES, Step, Ways, kernel, wavenumbers


def ways(grid: tuple[int, int, int] = (100, 512, 512)) -> Ways:
    z, y, x = map(wavenumbers, grid)
    spread = torch.exp(-((z[:, None, None] - 0.5) ** 2) / 16 - (y[:, None] ** 2 + x**2) / 6)
    blur = torch.fft.rfftn(spread / spread.sum()).contiguous()
    mirrored = blur.conj().resolve_conj()
    image, guess, ratio, out = (torch.rand(1, *grid, device="cuda") + 0.5 for _ in range(4))
    points = math.prod(grid)

    def ordinary() -> object:
        def convolved(data: Tensor, factors: Tensor) -> Tensor:
            result: Tensor = torch.fft.irfftn(torch.fft.rfftn(data, dim=AXES) * factors, grid, AXES)
            return result

        return guess * convolved(image / convolved(guess, blur).clamp(min=1e-6), mirrored)

    def expert() -> Step:
        divide = kernel("const float* image, float* x", "x[i] = image[i] / fmaxf(x[i], 1e-6f);", points, 4)
        there, back = blur / points, mirrored / points

        def convolved(data: Tensor, factors: Tensor) -> Tensor:
            spectrum = torch.fft.rfftn(data, dim=AXES).mul_(factors)
            result: Tensor = torch.fft.irfftn(spectrum, grid, AXES, norm="forward")
            return result

        def step() -> object:
            divide(image, blurred := convolved(guess, there))
            return convolved(blurred, back).mul_(guess)

        return step

    def fused() -> Step:
        name = "filter-f32-{}x{}x{}".format(*grid)
        compare = fftune.prepare(
            name, 1 / points, after="ratio = image / max(value, 1e-6f);", image=image, ratio=ratio
        )
        correct = fftune.prepare(name, 1 / points, after="better = guess * value;", guess=guess, better=out)

        def step() -> object:
            compare(guess, factors=blur, image=image, ratio=ratio)
            correct(ratio, factors=mirrored, guess=guess, better=out)
            return out

        return step

    return Ways(ordinary, expert(), fused())
