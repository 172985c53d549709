"""Real transforms that take only CUDA tensors, and return contiguous tensors."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _arrays, _plans
from . import state
from .arguments import integers, require_tensor, steps_for
from .calls import take, way_for
from .layouts import COMPLEX, MAX_RANK, REAL, layout_of

Axes = Sequence[int] | int | None


def _require(x: Tensor, role: str, shape: Sequence[int], dtype: torch.dtype, device: torch.device) -> None:
    """A complex `out` may be held as pairs of reals."""
    require_tensor(x, role)
    if role == "out" and x.dtype == REAL.get(dtype):
        shape = (*shape, 2)
    elif x.dtype != dtype:
        raise TypeError(f"{role} has dtype {x.dtype}; it must be {dtype}")
    if x.shape != shape:
        raise ValueError(f"{role} has shape {tuple(x.shape)}; it must be {tuple(shape)}")
    if x.device != device:
        raise ValueError(f"{role} is on device {x.device}; it must be on {device}")


def _transform(name: str, x: Tensor, s: Any, dim: Any, norm: str | None, out: Tensor | None) -> Tensor:
    require_tensor(x, "the input")
    way = way_for(name, x, s, dim, norm)
    if out is not None:
        _require(out, "out", way.steps.output_shape, way.steps.transforms[-1].output_dtype(x.dtype), x.device)
        if state.needs_gradient(x):
            raise ValueError("the input requires a gradient, which cannot flow through out; leave out unset")
    return take(way, x, out)


def _hashable(values: Any) -> Any:
    if values is None or isinstance(values, int):
        return values
    is_sequence = isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0
    return integers(tuple(values) if is_sequence else values)


def rfftn(
    input: Tensor, s: Axes = None, dim: Axes = None, norm: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """As torch.fft.rfftn, for CUDA tensors of float32 or float64."""
    return _transform("dense_rfftn", input, _hashable(s), _hashable(dim), norm, out)


def irfftn(
    input: Tensor, s: Axes = None, dim: Axes = None, norm: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """As torch.fft.irfftn, for CUDA tensors of complex64 or complex128. The input is not written."""
    require_tensor(input, "the input")
    if not input.is_complex():
        raise TypeError(f"the input has dtype {input.dtype}; it must be complex64 or complex128")
    return _transform("dense_irfftn", input, _hashable(s), _hashable(dim), norm, out)


def _as_complex(x: Tensor) -> Tensor:
    if x.dtype not in COMPLEX:
        return x
    if x.shape[-1:] != (2,):
        raise ValueError(f"the input has shape {tuple(x.shape)}; a spectrum held as reals must end in 2")
    if state.is_direct(x) and x.is_contiguous() and x.storage_offset() % 2 == 0 and x.numel() > 0:
        return torch.view_as_complex(x.view(-1, 2)).view(x.shape[:-1])
    return torch.complex(x[..., 0], x[..., 1])


def _unnormalised(x: Tensor, inverse: bool, nx: int | None) -> tuple[str, Tensor, Any, Any, str | None]:
    """The arguments of `_transform`."""
    require_tensor(x, "the input")
    x = _as_complex(x) if inverse else x
    axes = (-3, -2, -1)[-min(x.ndim, MAX_RANK) :]
    if not inverse:
        return "dense_rfftn", x, None, axes, None
    if nx is not None and x.ndim > 0 and (nx < 1 or nx // 2 + 1 != x.shape[-1]):
        lengths = "1" if x.shape[-1] == 1 else f"{2 * x.shape[-1] - 2} or {2 * x.shape[-1] - 1}"
        raise ValueError(f"nx is {nx}; for an input of shape {tuple(x.shape)} it must be {lengths}")
    return "dense_irfftn", x, None if nx is None else (*(-1,) * (len(axes) - 1), nx), axes, "forward"


def r2c(x: Tensor, out: Tensor | None = None) -> Tensor:
    """The unnormalised half spectrum of the last three axes of `x`, or of all if it has fewer.

    `out` is complex, or real with a last axis of 2.
    """
    return _transform(*_unnormalised(x, False, None), out)


def c2r(x: Tensor, nx: int | None = None, out: Tensor | None = None) -> Tensor:
    """The unnormalised inverse of `r2c`. `x` is complex, or real with a last axis of 2, and is not written.

    `nx` is the length of the result's last axis: by default, the even one.
    """
    return _transform(*_unnormalised(x, True, nx), out)


def _is_dense(x: Tensor) -> bool:
    return state.is_bare(x) and x.is_contiguous() and x.numel() > 0


class Prepared:
    """`r2c` or `c2r` with its plan, workspace and output. It serves one stream at a time."""

    def __init__(self, example: Tensor, inverse: bool, nx: int | None) -> None:
        require_tensor(example, "the example")
        self._arguments = (inverse, nx)
        self._shape, self._dtype, self._device = example.shape, example.dtype, example.device
        name, x, *arguments = _unnormalised(example.new_empty(example.shape), inverse, nx)
        (transform,) = steps_for(name, x, *arguments).transforms
        layout = layout_of(transform, x.shape, x.stride(), x.dtype)
        self._ordinal = _plans.ordinal_of(x.device)
        allocate = functools.partial(torch.empty, dtype=torch.uint8, device=x.device)
        self._call = _arrays.Call(layout.workload, layout.scale, self._ordinal, allocate)
        self._out = x.new_empty(transform.output_shape(x.shape), dtype=transform.output_dtype(x.dtype))
        self._stream = state.current_stream(self._ordinal)

    def __reduce__(self) -> tuple[object, ...]:
        """A copy is prepared afresh, from an example that stores one value."""
        example = torch.zeros((), dtype=self._dtype, device=self._device).expand(self._shape)
        return Prepared, (example, *self._arguments)

    @property
    def description(self) -> str:
        """Which plan was chosen, and why."""
        return self._call.description

    def __call__(self, x: Tensor, out: Tensor | None = None) -> Tensor:
        """Transforms `x` into `out`: by default, into one tensor that each call overwrites."""
        _require(x, "the input", self._shape, self._dtype, self._device)
        if out is None:
            out = self._out
        else:
            _require(out, "out", self._out.shape, self._out.dtype, self._device)
        if not (_is_dense(x) and (out is self._out or _is_dense(out))):
            return _transform(*_unnormalised(x, *self._arguments), out)

        stream = state.current_stream(self._ordinal)
        if stream != self._stream:  # or the allocator could hand these out again while that stream uses them
            self._stream = stream
            for owned in (self._call.workspace, self._out):
                owned.record_stream(torch.cuda.current_stream(self._device))
        state.mark_written(out)
        self._call.launch((x.data_ptr(), out.data_ptr()), stream, owner=self)
        return out


def prepare_r2c(example: Tensor) -> Prepared:
    """Prepares `r2c` for tensors with the shape, dtype and device of `example`."""
    return Prepared(example, inverse=False, nx=None)


def prepare_c2r(example: Tensor, nx: int | None = None) -> Prepared:
    """Prepares `c2r` for spectra with the shape, dtype and device of `example`."""
    return Prepared(example, inverse=True, nx=nx)
