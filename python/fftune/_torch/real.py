"""Real transforms that always run through the library, and return contiguous tensors."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _plans
from . import state
from .arguments import Steps, integers, require_tensor, steps_for
from .derivatives import apply
from .layouts import COMPLEX, MAX_RANK, REAL
from .routes import route_for

Axes = Sequence[int] | int | None

_known_steps = _plans.new_cache()


def _steps(x: Tensor, kind: str, s: Any, dim: Any, norm: str | None) -> Steps:
    if not state.is_direct(x):
        require_tensor(x, "the input")
        return steps_for(x, kind, kind == "r2c", s, dim, norm)
    key = (x.shape, x.dtype, kind, s, dim, norm)
    return _known_steps.get(key) or _plans.remember(
        _known_steps, key, steps_for(x, kind, kind == "r2c", s, dim, norm)
    )


def _check_output(out: Tensor, shape: tuple[int, ...], dtype: torch.dtype, device: torch.device) -> None:
    """Raises unless `out` can hold such a result. A complex one may be held as pairs of reals."""
    require_tensor(out, "out")
    if out.dtype == REAL.get(dtype):
        shape = (*shape, 2)
    elif out.dtype != dtype:
        raise TypeError(f"out has dtype {out.dtype}; it must be {dtype}")
    if out.shape != shape:
        raise ValueError(f"out has shape {tuple(out.shape)}; it must be {shape}")
    if out.device != device:
        raise ValueError(f"out is on device {out.device}; it must be on {device}, as the input is")


def _is_bare(x: Tensor) -> bool:
    """Whether a launch needs nothing of `x` but its address."""
    return state.is_direct(x) and x.is_contiguous() and not (state.needs_gradient(x) or state.is_lazy(x))


def _take(steps: Steps, x: Tensor, out: Tensor | None) -> Tensor:
    x = steps.fit(x).contiguous()  # so that one tuned plan serves every view
    for transform in steps.transforms[:-1]:
        x = apply(x, transform)
    transform = steps.transforms[-1]
    if out is None:
        return apply(x, transform).contiguous()
    shape = tuple(transform.output_shape(x.shape))
    _check_output(out, shape, transform.output_dtype(x.dtype), x.device)
    if state.needs_gradient(x):
        raise ValueError("the input requires a gradient, which cannot flow through out; leave out unset")
    if _is_bare(x) and _is_bare(out) and (route := route_for(x, transform)).is_contiguous:
        return route.run(x, out)
    result = apply(x, transform)
    return out.copy_(result if out.dtype == result.dtype else torch.view_as_real(result))


def _hashable(values: Any) -> Any:
    if values is None or isinstance(values, int):
        return values
    is_sequence = isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0
    return integers(tuple(values) if is_sequence else values)


def rfftn(
    input: Tensor, s: Axes = None, dim: Axes = None, norm: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """As torch.fft.rfftn, for CUDA tensors of float32 or float64."""
    return _take(_steps(input, "r2c", _hashable(s), _hashable(dim), norm), input, out)


def irfftn(
    input: Tensor, s: Axes = None, dim: Axes = None, norm: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """As torch.fft.irfftn, for CUDA tensors of complex64 or complex128. The input is not written."""
    require_tensor(input, "the input")
    if not input.is_complex():
        raise TypeError(f"the input has dtype {input.dtype}; it must be complex64 or complex128")
    return _take(_steps(input, "c2r", _hashable(s), _hashable(dim), norm), input, out)


def _as_complex(x: Tensor) -> Tensor:
    if x.dtype not in COMPLEX:
        return x
    if x.shape[-1:] != (2,):
        raise ValueError(f"the input has shape {tuple(x.shape)}; a spectrum held as reals must end in 2")
    if state.is_direct(x) and x.is_contiguous() and x.storage_offset() % 2 == 0 and x.numel() > 0:
        return torch.view_as_complex(x.view(-1, 2)).view(x.shape[:-1])
    return torch.complex(x[..., 0], x[..., 1])


def _unnormalised(x: Tensor, inverse: bool, nx: int | None) -> tuple[Steps, Tensor]:
    require_tensor(x, "the input")
    x = _as_complex(x) if inverse else x
    axes = (-3, -2, -1)[-min(x.ndim, MAX_RANK) :]
    if not inverse:
        return _steps(x, "r2c", None, axes, None), x
    if nx is None or x.ndim == 0:
        return _steps(x, "c2r", None, axes, "forward"), x
    if nx < 1 or nx // 2 + 1 != x.shape[-1]:
        lengths = "1" if x.shape[-1] == 1 else f"{2 * x.shape[-1] - 2} or {2 * x.shape[-1] - 1}"
        raise ValueError(f"nx is {nx}; for an input of shape {tuple(x.shape)} it must be {lengths}")
    return _steps(x, "c2r", (*(-1,) * (len(axes) - 1), *integers(nx)), axes, "forward"), x


def r2c(x: Tensor, out: Tensor | None = None) -> Tensor:
    """The unnormalised half spectrum of the last three axes of `x`, or of all if it has fewer.

    `out` is complex, or real with a last axis of 2.
    """
    return _take(*_unnormalised(x, False, None), out)


def c2r(x: Tensor, nx: int | None = None, out: Tensor | None = None) -> Tensor:
    """The unnormalised inverse of `r2c`. `x` is complex, or real with a last axis of 2, and is not written.

    `nx` is the length of the result's last axis: by default, the even one.
    """
    return _take(*_unnormalised(x, True, nx), out)


class Prepared:
    """`r2c` or `c2r` with its plan, workspace and output. It serves one stream at a time."""

    def __init__(self, example: Tensor, inverse: bool, nx: int | None) -> None:
        require_tensor(example, "the example")
        self._arguments = (inverse, nx)
        steps, x = _unnormalised(example.new_empty(example.shape), inverse, nx)
        self._route = route_for(x, steps.transforms[0])
        self._shape, self._dtype = example.shape, example.dtype
        self._out = self._route.new_output()
        self._workspace = self._route.new_workspace()
        self._workspace_address = self._workspace.data_ptr()
        self._stream = state.current_stream(self._route.plan.ordinal)

    def __reduce__(self) -> tuple[object, ...]:
        """A copy is prepared afresh, from an example that stores one value."""
        example = torch.zeros((), dtype=self._dtype, device=self._route.device).expand(self._shape)
        return Prepared, (example, *self._arguments)

    @property
    def description(self) -> str:
        """Which plan was chosen, and why."""
        return self._route.plan.description

    def __call__(self, x: Tensor, out: Tensor | None = None) -> Tensor:
        """Transforms `x` into `out`: by default, into one tensor that each call overwrites."""
        route = self._route
        if not isinstance(x, Tensor) or x.shape != self._shape or x.dtype != self._dtype:
            self._refuse(x)
        if x.device != route.device:
            raise ValueError(f"the input is on device {x.device}; the call was prepared for {route.device}")
        if out is None:
            out = self._out
        else:
            _check_output(out, route.shape, route.dtype, route.device)
        if not (_is_bare(x) and (out is self._out or _is_bare(out))) or route.empty:
            return _take(*_unnormalised(x, *self._arguments), out)

        stream = state.current_stream(route.plan.ordinal)
        if stream != self._stream:  # or the allocator could hand these out again while that stream uses them
            self._stream = stream
            for owned in (self._workspace, self._out):
                owned.record_stream(torch.cuda.current_stream(route.device))
        state.mark_written(out)
        route.plan.launch(x.data_ptr(), out.data_ptr(), None, self._workspace_address, stream, self)
        return out

    def _refuse(self, x: Tensor) -> None:
        require_tensor(x, "the input")
        if x.dtype != self._dtype:
            raise TypeError(f"the input has dtype {x.dtype}; the call was prepared for {self._dtype}")
        raise ValueError(
            f"the input has shape {tuple(x.shape)}; the call was prepared for {tuple(self._shape)}"
        )


def prepare_r2c(example: Tensor) -> Prepared:
    """Prepares `r2c` for tensors with the shape, dtype and device of `example`."""
    return Prepared(example, inverse=False, nx=None)


def prepare_c2r(example: Tensor, nx: int | None = None) -> Prepared:
    """Prepares `c2r` for spectra with the shape, dtype and device of `example`."""
    return Prepared(example, inverse=True, nx=nx)
