"""A layer of a Fourier neural operator, forward and backward: gelu(spectral(x) + 1x1 convolution(x))."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import conv1d, gelu, pad

import fftune

from .common import AXES, Step, Ways

BATCH, CHANNELS, N, M = 4, 32, 64, 8  # the modes are -M to M - 1, and 0 to M - 1 along x
GRID, MODES = (N, N, N), (2 * M, 2 * M, M)

Spectral = Callable[[Tensor, Tensor], Tensor]


def mix(modes: Tensor, weights: Tensor) -> Tensor:
    return torch.einsum("bizyx,iozyx->bozyx", modes, torch.view_as_complex(weights))


def by_corners(x: Tensor, weights: Tensor) -> Tensor:
    spectrum = torch.fft.rfftn(x, dim=AXES)
    mixed = torch.zeros_like(spectrum)
    ends = (slice(M), slice(-M, None))
    for z in ends:
        for y in ends:
            mixed[..., z, y, :M] = mix(spectrum[..., z, y, :M], weights[:, :, z, y])
    result: Tensor = torch.fft.irfftn(mixed, GRID)
    return result


def by_real_views(x: Tensor, weights: Tensor) -> Tensor:
    """One gather and one scatter for each axis."""
    parts = torch.view_as_real(torch.fft.rfftn(x, dim=AXES))[..., :M, :]
    for axis in (2, 3):
        parts = torch.cat([parts.narrow(axis, 0, M), parts.narrow(axis, N - M, M)], axis)
    parts = torch.view_as_real(mix(torch.view_as_complex(parts.contiguous()), weights))
    for axis in (2, 3):
        low, high = parts.split_with_sizes([M, M], axis)
        zeros = parts.new_zeros([N - 2 * M if a == axis else size for a, size in enumerate(parts.shape)])
        parts = torch.cat([low, zeros, high], axis)
    spectrum = torch.view_as_complex(pad(parts, (0, 0, 0, N // 2 + 1 - M)).contiguous())
    result: Tensor = torch.fft.irfftn(spectrum, GRID)
    return result


def by_matrices() -> Spectral:
    """No FFT at all: each axis is a product with the kept rows of the DFT matrix."""
    k = torch.fft.fftfreq(2 * M, 1 / (2 * M), dtype=torch.float64)
    rows = torch.exp(-2j * math.pi / N * k[:, None] * torch.arange(N)).to("cuda", torch.complex64)
    there, back = rows.T.contiguous(), rows.conj().resolve_conj()
    there_x = torch.view_as_real(there[:, :M]).flatten(1)
    counts = torch.tensor([1, 1] + [2] * (2 * M - 2), device="cuda")
    back_x = (there_x * counts / N**3).T.contiguous()

    def spectral(x: Tensor, weights: Tensor) -> Tensor:
        z = torch.view_as_complex((x @ there_x).view(*x.shape[:-1], M, 2))
        for axis in (3, 2):
            z = (z.transpose(axis, 4) @ there).transpose(axis, 4)
        z = mix(z, weights)
        for axis in (2, 3):
            z = (z.transpose(axis, 4) @ back).transpose(axis, 4)
        return torch.view_as_real(z.contiguous()).flatten(-2) @ back_x

    return spectral


def by_modes(x: Tensor, weights: Tensor) -> Tensor:
    return fftune.from_modes(mix(fftune.to_modes(x, MODES), weights), GRID)


def layer(spectral: Spectral, x: Tensor, weights: Tensor, skip: Tensor) -> Tensor:
    return gelu(spectral(x, weights) + conv1d(x.flatten(2), skip).view(x.shape))


def ways() -> Ways:
    data, given = torch.randn(2, BATCH, CHANNELS, *GRID, device="cuda")
    weights = torch.randn(CHANNELS, CHANNELS, *MODES, 2, device="cuda") / math.sqrt(CHANNELS)
    skip = torch.randn(CHANNELS, CHANNELS, 1, device="cuda") / CHANNELS

    def step_of(spectral: Spectral) -> Step:
        def step() -> Tensor:
            leaves = [tensor.detach().requires_grad_() for tensor in (data, weights, skip)]
            return torch.autograd.grad(layer(spectral, *leaves), leaves, given)[0]

        return step

    rival = ("products with DFT matrices", step_of(by_matrices()))
    return Ways(step_of(by_corners), step_of(by_real_views), step_of(by_modes), rivals=(rival,))
