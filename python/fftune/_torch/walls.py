"""Cosine and sine transforms, with SciPy's types and norms and torch.fft's other arguments."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from . import state
from .arguments import SINGLE, axes_and_lengths, integers, power_of, require_tensor
from .bases import inverse_of, require_lengths, scale_ends
from .by_torch import by_torch
from .derivatives import apply
from .layouts import MAX_RANK, Transform


def resized(x: Tensor, axes: Sequence[int], lengths: Sequence[int]) -> Tensor:
    """Cropped, or padded with zeros."""
    for axis, length in zip(axes, lengths, strict=True):
        if length < x.shape[axis]:
            x = x.narrow(axis, 0, length)
        elif length > x.shape[axis]:
            x = torch.constant_pad_nd(x, (0, 0) * (x.ndim - 1 - axis) + (0, length - x.shape[axis]))
    return x


def along_walls(x: Tensor, axes: Sequence[int], bases: Sequence[str], power: float) -> Tensor:
    """The transform, divided by the gain of a round trip to this power. No axis is negative."""
    if not axes or x.numel() == 0:
        return x
    if x.is_complex():
        return torch.complex(*(along_walls(part, axes, bases, power) for part in (x.real, x.imag)))
    run = apply if type(x) in state.PLAIN_TYPES and state.is_on_gpu(x) else by_torch
    for end in range(len(axes), 0, -MAX_RANK):
        part = slice(max(end - MAX_RANK, 0), end)
        grid = tuple(x.shape[axis] for axis in axes[part])
        x = run(x, Transform("x".join(bases[part]), tuple(axes[part]), grid, grid, grid, power))
    return x


def _transform(name: str, x: Tensor, kind: Any, s: Any, dim: Any, norm: str | None) -> Tensor:
    require_tensor(x, "the input")
    if integers(kind) not in ((1,), (2,), (3,), (4,)):
        raise ValueError(f"type is {kind}; it must be 1, 2, 3 or 4")
    is_inverse = name.startswith("i")
    basis = name.removeprefix("i")[:3] + "01234"[integers(kind)[0]]
    power = power_of(norm, not is_inverse)
    axes, lengths = axes_and_lengths(x, s, dim)
    grid = [x.shape[axis] if n == -1 else n for axis, n in zip(axes, lengths, strict=True)]
    bases = [inverse_of(basis) if is_inverse else basis] * len(axes)
    require_lengths(bases, grid)
    is_inexact = x.is_floating_point() or x.is_complex()
    x = resized(x.to(SINGLE.get(x.dtype, x.dtype) if is_inexact else torch.get_default_dtype()), axes, grid)
    if x.numel() == 0:
        return x.clone()
    if norm != "ortho":
        return along_walls(x, axes, bases, power)
    x = along_walls(scale_ends(x, axes, bases, math.sqrt(2)), axes, bases, power)
    return scale_ends(x, axes, [inverse_of(each) for each in bases], math.sqrt(0.5), in_place=True)


def wall_function(name: str) -> Callable[..., Tensor]:
    def over_one_axis(
        input: Tensor, type: int = 2, n: int | None = None, dim: int = -1, norm: str | None = None
    ) -> Tensor:
        if n is not None and n < 1:
            raise ValueError(f"n is {n}; it must be at least 1")
        return _transform(name, input, type, None if n is None else (n,), (dim,), norm)

    def over_axes(
        input: Tensor, type: int = 2, s: Any = None, dim: Any = None, norm: str | None = None
    ) -> Tensor:
        return _transform(name, input, type, s, dim, norm)

    function: Callable[..., Tensor] = over_axes if name.endswith("n") else over_one_axis
    function.__name__ = function.__qualname__ = name
    function.__module__ = f"{__name__.partition('.')[0]}.fft"
    function.__doc__ = f"As scipy.fft.{name}, on a tensor, with the lengths and `dim` of torch.fft."
    return function
