"""How a transform of some axes of a strided tensor becomes a workload. Nothing here touches a GPU."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from .bases import gain_of

MAX_RANK = 3

COMPLEX = {torch.float32: torch.complex64, torch.float64: torch.complex128}
REAL = {torch.complex64: torch.float32, torch.complex128: torch.float64}


def spectrum_of(kind: str, grid: Sequence[int]) -> tuple[int, ...]:
    return (*grid[:-1], grid[-1] // 2 + 1) if kind in ("r2c", "c2r") else tuple(grid)


class Transform(NamedTuple):
    """Its result is divided by the gain of a round trip to this `power`."""

    kind: str  # r2c, c2r, c2c or ic2c; or an r2r's basis, such as dct2xdst3
    axes: tuple[int, ...]  # at most three, none negative; a real transform halves the last
    grid: tuple[int, ...]  # their lengths in real space
    signal: tuple[int, ...]  # and as they are stored, there and in the spectrum: a workload's -from and -keep
    modes: tuple[int, ...]
    power: float
    adjoint: bool = False  # as in a workload's name

    @property
    def walls(self) -> list[str]:
        """For each axis of an r2r, which stores its whole grid."""
        return self.kind.split("x") if self.kind.startswith("d") else []

    @property
    def gain(self) -> int:
        return gain_of(self.walls or ["fft"] * len(self.grid), self.grid)

    @property
    def is_real(self) -> bool:
        return self.kind in ("r2c", "c2r")

    @property
    def is_forward(self) -> bool:
        return self.kind in ("r2c", "c2c")

    def output_shape(self, shape: Sequence[int]) -> list[int]:
        result = list(shape)
        for axis, length in zip(self.axes, self.modes if self.is_forward else self.signal, strict=True):
            result[axis] = length
        return result

    def output_dtype(self, dtype: torch.dtype) -> torch.dtype:
        if self.walls:
            return dtype
        return REAL[dtype] if self.kind == "c2r" else COMPLEX.get(dtype, dtype)


class Layout(NamedTuple):
    workload: str
    scale: float
    order: tuple[int, ...]  # of the axes in the output's memory, slowest first
    copies: bool  # whether the input must first be copied into that order


def workload_name(kind: str, dtype: torch.dtype, grid: Sequence[int], batch: int, details: str = "") -> str:
    bits = 8 * REAL.get(dtype, dtype).itemsize
    return f"{kind}-f{bits}-{joined(grid)}{details}" + (f"-b{batch}" if batch > 1 else "")


def joined(numbers: Sequence[int]) -> str:
    return "x".join(map(str, numbers))


def strides_in_order(shape: Sequence[int], order: Sequence[int]) -> list[int]:
    """Those of a dense tensor whose axes lie in this order."""
    strides, step = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis] = step
        step *= max(shape[axis], 1)
    return strides


def layout_of(
    transform: Transform, shape: Sequence[int], strides: Sequence[int], dtype: torch.dtype
) -> Layout:
    """Reads the input where it lies if a workload's strides can say so. The output is dense, batch first."""

    def slowest_first(axes: Sequence[int]) -> list[int]:
        return sorted((axis for axis in axes if shape[axis] != 1), key=lambda axis: -strides[axis])

    *others, last = transform.axes
    pads = transform.signal != transform.grid
    keeps = transform.modes != spectrum_of(transform.kind, transform.grid)
    grid = [*slowest_first(others), last] if transform.is_real else slowest_first(transform.axes) or [last]
    if transform.walls:  # along a length of 1, they still multiply
        grid = [*(axis for axis in transform.axes if axis not in grid), *grid]
    batch = slowest_first([axis for axis in range(len(shape)) if axis not in transform.axes])
    stepped = [axis for axis in grid if shape[axis] != 1]
    copies = not (
        all(strides[axis] > 0 for axis in batch + stepped)
        and all(strides[slow] == shape[fast] * strides[fast] for slow, fast in itertools.pairwise(batch))
        and all(
            strides[slow] % strides[fast] == 0 and strides[slow] >= shape[fast] * strides[fast]
            for slow, fast in itertools.pairwise(stepped)
        )
    )
    if pads or keeps:  # such a workload takes no strides, and an axis that stores one value still counts
        grid, copies = list(transform.axes), True
    if copies:  # then the order is free, and the tensor's own keeps the result contiguous if any does
        batch.sort()
        grid = [*sorted(grid[:-1]), last] if transform.is_real else sorted(grid)
    order = (*(axis for axis in range(len(shape)) if axis not in batch + grid), *batch, *grid)
    dense = strides_in_order(shape, order)
    is_dense = all(strides[axis] == dense[axis] for axis in batch + stepped)

    def in_order(values: Sequence[Any]) -> list[Any]:
        return [values[transform.axes.index(axis)] for axis in grid]

    details = "-" + "x".join(in_order(transform.walls)) if transform.walls else ""
    details += f"-from{joined(in_order(transform.signal))}" if pads else ""
    details += f"-keep{joined(in_order(transform.modes))}" if keeps else ""
    details += "-adjoint" if transform.adjoint else ""
    items = math.prod(shape[axis] for axis in batch)
    kind = "r2r" if transform.walls else transform.kind
    name = workload_name(kind, dtype, in_order(transform.grid), items, details)
    if not (copies or is_dense):
        name += "-in" + joined([strides[batch[-1]] if batch else 0, *(strides[axis] for axis in grid)])
    return Layout(name, transform.gain**-transform.power, order, copies and not is_dense)
