"""Functions with the signatures of torch.fft's, which choose between our plans and their namesake."""

import numbers
from collections.abc import Callable
from typing import Any, Literal

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from .. import _plans
from . import state
from .arguments import Steps, steps_for
from .derivatives import apply, follow
from .routes import Route, route_for

Function = Callable[..., Tensor]

# By the stem of a function's name: our kind, and whether `norm` counts it as a forward transform.
# hfft is the c2r of the conjugate, and ihfft the conjugate of the r2c.
_STEMS = {
    "fft": ("c2c", True),
    "ifft": ("ic2c", False),
    "rfft": ("r2c", True),
    "irfft": ("c2r", False),
    "hfft": ("c2r", True),
    "ihfft": ("r2c", False),
}

# By a call's arguments: its one Route, its Steps, or False where it goes to torch.fft.
_ways = _plans.new_cache()


def _steps(name: str, x: Tensor, s: Any, dim: Any, norm: Any) -> Steps | None:
    """None for what we do not serve, bad arguments included: torch.fft then raises its own error."""
    stem = name.rstrip("2n")
    if name == stem:
        if s is not None and s == -1:
            return None
        s, dim = None if s is None else (s,), (dim,)
    if x.numel() == 0 or (dim is None and name.endswith("2")):
        return None
    try:
        return steps_for(x, *_STEMS[stem], s, dim, norm)
    except (TypeError, ValueError):
        return None


def _take(name: str, steps: Steps, x: Tensor, unless_cufft: bool = False) -> Tensor | None:
    x = steps.fit(x.conj() if name.startswith("hfft") else x)
    for transform in steps.transforms:
        if unless_cufft:
            x = state.resolved(x)
            if route_for(x, transform).plan.is_cufft:
                return None
        x = apply(x, transform)
    if name.startswith("ihfft"):
        return x.conj() if name == "ihfft" else x.conj().resolve_conj()  # as PyTorch leaves them
    return x


def _choose(name: str, x: Tensor, s: Any, dim: Any, norm: Any) -> Route | Steps | Literal[False]:
    if not (steps := _steps(name, x, s, dim, norm)):
        return False
    if len(steps.transforms) == 1 and not steps.changes_input() and "hfft" not in name:
        route = route_for(x, steps.transforms[0])
        return not route.plan.is_cufft and route
    # The strides that each transform will meet are found by a trial.
    return _take(name, steps, x.detach(), unless_cufft=True) is not None and steps


def _is_constant(value: Any) -> bool:
    """A tensor that serves as a length hashes the same after it has changed."""
    values = value if isinstance(value, tuple) else (value,)
    return all(item is None or isinstance(item, numbers.Integral) for item in values)


def _serve_observed(name: str, x: Tensor, s: Any, dim: Any, norm: Any, out: Any) -> Tensor | None:
    steps = _steps(name, x, s, dim, norm) if out is None else None
    return None if steps is None else _take(name, steps, x)


def _serve(name: str, x: Tensor, s: Any, dim: Any, norm: Any, out: Any) -> Tensor | None:
    """None leaves the call to torch.fft."""
    if is_dynamo_compiling():
        return _serve_observed(name, x, s, dim, norm, out)
    s, dim = tuple(s) if type(s) is list else s, tuple(dim) if type(dim) is list else dim
    try:
        key = (name, x.shape, x.stride(), x.dtype, x.device, s, dim, norm)
        way = _ways.get(key)
    except (TypeError, RuntimeError):  # an argument with no hash, or a tensor with no strides
        return None
    if way is False:
        return None
    if not state.is_direct(x):
        return _serve_observed(name, x, s, dim, norm, out)
    if state.is_lazy(x):
        return _serve(name, state.resolved(x), s, dim, norm, out)
    if way is None:
        way = _choose(name, x, s, dim, norm)
        if _is_constant(s) and _is_constant(dim):
            _plans.remember(_ways, key, way)
        if way is False:
            return None
    if out is None:
        return follow(way, x) if isinstance(way, Route) else _take(name, way, x)
    if not isinstance(way, Route) or state.needs_gradient(x) or not way.fits(out):
        return None
    return None if out.untyped_storage().data_ptr() == x.untyped_storage().data_ptr() else way.run(x, out)


def stand_in(name: str) -> Function:
    theirs: Function = getattr(torch.fft, name)
    usual = (-2, -1) if name.endswith("2") else None

    def call(x: Tensor, s: Any, dim: Any, norm: Any, out: Any) -> Tensor:
        # A subclass may have its own idea of a transform.
        if type(x) in state.PLAIN_TYPES and state.is_on_gpu(x):
            result = _serve(name, x, s, dim, norm, out)
            if result is not None:
                return result
        return theirs(x, s, dim, norm) if out is None else theirs(x, s, dim, norm, out=out)

    def over_one_axis(
        input: Tensor, n: Any = None, dim: Any = -1, norm: str | None = None, *, out: Tensor | None = None
    ) -> Tensor:
        return call(input, n, dim, norm, out)

    def over_axes(
        input: Tensor, s: Any = None, dim: Any = usual, norm: str | None = None, *, out: Tensor | None = None
    ) -> Tensor:
        return call(input, s, dim, norm, out)

    function: Function = over_one_axis if name in _STEMS else over_axes
    function.__name__ = function.__qualname__ = name
    function.__module__ = f"{__name__.partition('.')[0]}.fft"
    function.__doc__ = f"As torch.fft.{name}, and faster on CUDA tensors of single or double precision."
    return function
