"""A transform in PyTorch's own operators, for an exported program or where the library cannot run.

Nothing here writes through a view: Inductor can move such a write past a read of a complex tensor.
"""

import math

import torch
from torch import Tensor

from .bases import gain_of, scale_ends
from .layouts import COMPLEX, REAL, Transform, spectrum_of

_NORMS = ("backward", "ortho", "forward")  # by twice the power that divides a forward transform


def _is_lone(spectrum: Tensor, axis: int, nx: int) -> Tensor:
    """Marks the columns of a half spectrum that have no mirror image: kx = 0, and Nyquist."""
    kx = torch.arange(spectrum.shape[axis], device=spectrum.device)
    return ((kx == 0) | (2 * kx == nx)).view(-1, *(1,) * (spectrum.ndim - 1 - axis))


def _weighed(spectrum: Tensor, transform: Transform) -> Tensor:
    if not transform.adjoint:
        return spectrum
    is_lone = _is_lone(spectrum, transform.axes[-1], transform.grid[-1])
    return spectrum * torch.where(is_lone, 1, 2.0 if transform.is_forward else 0.5).to(REAL[spectrum.dtype])


def _resized(spectrum: Tensor, transform: Transform, lengths: tuple[int, ...]) -> Tensor:
    """Drops the highest modes, or puts zeros in their place."""
    for axis, length, kept in zip(transform.axes, lengths, transform.modes, strict=True):
        if (now := spectrum.shape[axis]) == length:
            continue
        negative = 0 if transform.is_real and axis == transform.axes[-1] else kept // 2
        shape = [length - kept if other == axis else size for other, size in enumerate(spectrum.shape)]
        low, high = spectrum.narrow(axis, 0, kept - negative), spectrum.narrow(axis, now - negative, negative)
        spectrum = torch.cat([low, spectrum.new_zeros(shape), high], axis)
    return spectrum


def _along_wall(x: Tensor, axis: int, basis: str) -> Tensor:
    """Mode k sums 2 cos or 2 sin of 2 pi (k + a) (j + b) / period over the points j."""
    a, b = {
        "dct1": (0, 0),
        "dct2": (0, 0.5),
        "dct3": (0.5, 0),
        "dst1": (1, 1),
        "dst2": (1, 0.5),
        "dst3": (0.5, 1),
    }.get(basis, (0.5, 0.5))
    x = scale_ends(x, [axis], [basis], 0.5).movedim(axis, -1)
    n = x.shape[-1]
    period = gain_of([basis], [n])
    index = torch.arange(n, dtype=torch.float64, device=x.device)

    def phases(turns: Tensor) -> Tensor:
        return torch.exp(turns * (-2j * math.pi) / period).to(COMPLEX[x.dtype])

    sums = torch.fft.fft(x * phases(a * index), period)[..., :n] * phases((index + a) * b)
    modes: Tensor = 2 * sums.real if basis.startswith("dct") else -2 * sums.imag
    return modes.movedim(-1, axis)


def by_torch(x: Tensor, transform: Transform) -> Tensor:
    if transform.walls:
        for axis, basis in zip(transform.axes, transform.walls, strict=True):
            x = _along_wall(x, axis, basis)
        return x * transform.gain**-transform.power if transform.power else x
    kind, axes, grid, signal, modes, power, _ = transform
    norm = _NORMS[int(2 * (power if transform.is_forward else 1 - power))]
    result: Tensor
    if transform.is_forward:
        result = (torch.fft.rfftn if kind == "r2c" else torch.fft.fftn)(x, grid, axes, norm)
        return _weighed(_resized(result, transform, modes), transform)

    x = _resized(_weighed(x, transform), transform, spectrum_of(kind, grid))
    if kind == "c2r":
        # NumPy's definition, step by step. What cuFFT makes of a spectrum that is not Hermitian is undefined.
        lines = torch.fft.ifftn(x, dim=axes[:-1], norm=norm) if axes[:-1] else x
        lines = torch.complex(lines.real, torch.where(_is_lone(lines, axes[-1], grid[-1]), 0, lines.imag))
        result = torch.fft.irfft(lines, grid[-1], axes[-1], norm)
    else:
        result = torch.fft.ifftn(x, dim=axes, norm=norm)
    for axis, length in zip(axes, signal, strict=True):
        if result.shape[axis] != length:
            result = result.narrow(axis, 0, length)
    return result
