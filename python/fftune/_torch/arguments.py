"""The arguments of torch.fft's functions and of ours, as the steps that compute them."""

import operator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .layouts import COMPLEX, MAX_RANK, REAL, Transform, spectrum_of

# By the stem of a function's name: our kind, and whether `norm` counts it as a forward transform.
# hfft is the c2r of the conjugate, and ihfft the conjugate of the r2c.
_STEMS = {
    "fft": ("c2c", True),
    "ifft": ("ic2c", False),
    "rfft": ("r2c", True),
    "irfft": ("c2r", False),
    "hfft": ("c2r", True),
    "ihfft": ("r2c", False),
    "dense_rfft": ("r2c", True),
    "dense_irfft": ("c2r", False),
}
# By name: our kind for real data, and for complex.
_MODES = {"to_modes": ("r2c", "c2c"), "from_modes": ("ic2c", "ic2c"), "from_real_modes": ("c2r", "c2r")}
SINGLE = {torch.float16: torch.float32, torch.bfloat16: torch.float32, torch.complex32: torch.complex64}
# A forward transform is divided by the grid's size to this power, and an inverse one by the rest.
_POWERS = {None: 0.0, "backward": 0.0, "ortho": 0.5, "forward": 1.0}


class Steps(NamedTuple):
    name: str
    crop: tuple[slice, ...]  # each is empty if it has nothing to do
    padding: tuple[int, ...]
    promotion: torch.dtype | None
    transforms: tuple[Transform, ...]
    output_shape: tuple[int, ...]

    @property
    def is_dense(self) -> bool:
        """Whether a view is copied, so that one tuned plan serves all, and the result is contiguous."""
        return self.name.startswith("dense")

    def is_simple(self) -> bool:
        """Whether the call is one transform, and nothing else."""
        return not (self.crop or self.padding or self.promotion or self.transforms[1:] or "hfft" in self.name)

    def ends_in_c2r(self) -> bool:
        return self.transforms[-1].kind == "c2r"

    def has_namesake(self) -> bool:
        """In torch.fft."""
        return self.name not in _MODES

    def fit(self, x: Tensor) -> Tensor:
        """The input of the first transform."""
        if self.name.startswith("hfft"):
            x = x.conj()
        if self.crop:
            x = x[self.crop]
        if self.promotion:
            x = x.to(self.promotion)
        if self.padding:
            x = torch.constant_pad_nd(x, self.padding)
        return x.contiguous() if self.is_dense else x

    def finish(self, x: Tensor) -> Tensor:
        """The result, from the output of the last transform."""
        if self.name.startswith("ihfft"):
            return x.conj() if self.name == "ihfft" else x.conj().resolve_conj()  # as PyTorch leaves them
        return x.contiguous() if self.is_dense else x


def is_foreign(value: object) -> bool:
    return not isinstance(value, Tensor) and "__cuda_array_interface__" in dir(value)


def require_tensor(value: object, name: str) -> None:
    if not isinstance(value, Tensor):
        advice = ". For another library's arrays, use fftune.prepare" if is_foreign(value) else ""
        raise TypeError(f"{name} is a {type(value).__name__}; it must be a torch.Tensor{advice}")


def integers(values: Any) -> tuple[Any, ...]:
    """One integer or a sequence of them, of any type. A symbolic one stays symbolic."""
    values = values if isinstance(values, (tuple, list)) else (values,)
    if any(isinstance(value, bool) for value in values):
        raise TypeError(f"{values} holds a bool; lengths and axes must be integers")
    return tuple(n if isinstance(n, (int, torch.SymInt)) else operator.index(n) for n in values)


def axes_and_lengths(x: Tensor, s: Any, dim: Any) -> tuple[list[int], tuple[int, ...]]:
    ndim = x.ndim
    lengths = None if s is None else integers(s)
    given = tuple(range(-(ndim if lengths is None else len(lengths)), 0)) if dim is None else integers(dim)
    given = tuple(operator.index(axis) for axis in given)  # under torch.compile, this makes them constants
    axes = [axis + ndim if axis < 0 else axis for axis in given]
    if not axes or len(set(axes)) < len(axes) or min(axes) < 0 or max(axes) >= ndim:
        raise ValueError(f"cannot transform the axes {given} of an input of shape {tuple(x.shape)}")
    if lengths is None:
        return axes, (-1,) * len(axes)
    if len(lengths) != len(axes) or any(length < 1 and length != -1 for length in lengths):
        raise ValueError(f"s is {s}; it needs a length of 1 or more, or -1, for each of the axes {given}")
    return axes, lengths


def power_of(norm: str | None, forward: bool) -> float:
    if norm not in _POWERS:
        raise ValueError(f"norm is {norm!r}; it must be 'backward', 'ortho' or 'forward'")
    return _POWERS[norm] if forward else 1 - _POWERS[norm]


def _in_groups(whole: Transform) -> tuple[Transform, ...]:
    """Beyond three axes, complex transforms take the rest: before a c2r, and after any other."""
    groups: list[Transform] = []
    for end in range(len(whole.axes), 0, -MAX_RANK):
        kind = whole.kind if not groups else "c2c" if whole.is_forward else "ic2c"
        part = slice(max(end - MAX_RANK, 0), end)
        lengths = (whole.grid[part], whole.signal[part], whole.modes[part])
        groups.append(Transform(kind, whole.axes[part], *lengths, whole.power))
    return tuple(groups[::-1] if whole.kind == "c2r" else groups)


def _mode_steps(name: str, x: Tensor, given: tuple[int, ...], norm: str | None) -> Steps:
    dtype = SINGLE.get(x.dtype, x.dtype)
    if dtype not in COMPLEX and dtype not in REAL:
        raise TypeError(f"the input has dtype {x.dtype}; it must be a floating-point or complex type")
    kind, forward = _MODES[name][1 if dtype in REAL else 0], name == "to_modes"
    argument = "modes" if forward else "shape"
    if not 1 <= len(given) <= x.ndim:
        raise ValueError(f"{argument} is {given}; it needs a number for each of 1 to {x.ndim} last axes")
    stored = tuple(x.shape[-len(given) :])
    grid, modes = (stored, given) if forward else (given, stored)
    spectrum = spectrum_of(kind, grid)
    if any(grid[a] < 1 or not 1 <= modes[a] <= spectrum[a] for a in range(len(grid))):
        raise ValueError(
            f"{argument} is {given} and the input ends in {stored}; each length must be at least 1, "
            f"and each count of modes from 1 to the spectrum's, {spectrum}"
        )
    whole = Transform(
        kind, tuple(range(x.ndim - len(grid), x.ndim)), grid, grid, modes, power_of(norm, forward)
    )
    dtype = dtype if forward else COMPLEX.get(dtype, dtype)
    promotion = None if dtype == x.dtype else dtype
    return Steps(name, (), (), promotion, _in_groups(whole), tuple(whole.output_shape(x.shape)))


def steps_for(name: str, x: Tensor, s: Any, dim: Any, norm: str | None) -> Steps:
    """Raises TypeError or ValueError for what we cannot compute."""
    if name in _MODES:
        return _mode_steps(name, x, integers(s), norm)
    kind, forward = _STEMS[name.rstrip("2n")]
    if name in _STEMS:  # over one axis
        if s is not None and s == -1:
            raise ValueError("n is -1")
        s, dim = None if s is None else (s,), (dim,)
    elif dim is None and name.endswith("2"):
        raise TypeError("dim is None")
    if x.dtype not in COMPLEX and (kind == "r2c" or x.dtype not in REAL):
        allowed = "float32 or float64" if kind == "r2c" else "complex64, complex128, float32 or float64"
        raise TypeError(f"the input has dtype {x.dtype}; it must be {allowed}")
    power = power_of(norm, forward)
    axes, lengths = axes_and_lengths(x, s, dim)

    shape = list(x.shape)
    for axis, length in zip(axes, lengths, strict=True):
        if length != -1:
            shape[axis] = length
        if shape[axis] == 0:
            raise ValueError(
                f"the input has shape {tuple(x.shape)}; a transform needs axes of length 1 or more"
            )
    nx = shape[axes[-1]]
    if kind == "c2r":
        nx = 2 * (nx - 1) if lengths[-1] == -1 else nx
        if nx == 0:
            raise ValueError(f"nx is 0; for an input of shape {tuple(x.shape)} it must be 1")
        shape[axes[-1]] = nx // 2 + 1
    growth = [shape[axis] - x.shape[axis] for axis in range(x.ndim)]
    crop = tuple(slice(length) for length in shape) if any(more < 0 for more in growth) else ()
    axes = [*sorted(axes[:-1]), axes[-1]]
    signal = grid = (*(shape[axis] for axis in axes[:-1]), nx)
    padding: list[int] = []
    if kind in ("r2c", "c2c") and all(x.shape[axis] > 0 for axis in axes):  # the plan pads a signal itself
        signal = tuple(x.shape[axis] if growth[axis] > 0 else shape[axis] for axis in axes)
    elif any(more > 0 for more in growth):
        for more in reversed(growth):
            padding += [0, more if more > 0 else 0]

    whole = Transform(kind, tuple(axes), grid, signal, spectrum_of(kind, grid), power)
    promotion = None if kind == "r2c" else COMPLEX.get(x.dtype)
    return Steps(name, crop, tuple(padding), promotion, _in_groups(whole), tuple(whole.output_shape(shape)))
