"""`filter`: a transform, a product and the inverse transform, as one plan."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _caches, fft
from . import state
from .arguments import integers, require_tensor
from .bases import WALLS, has_ends, inverse_of, require_lengths, scale_ends
from .derivatives import apply, register
from .layouts import COMPLEX, MAX_RANK, REAL, Transform
from .routes import FilterRoute, filter_route_for
from .walls import along_walls, resized

# By a call's arguments, the route of one that needs no conversion.
_ready: _caches.Cache[FilterRoute] = _caches.Cache()


class _Axes:
    """The last axes of a tensor, sorted by their bases. `basis` is as in a workload's name."""

    def __init__(self, x: Tensor, grid: Sequence[int], basis: str) -> None:
        self.bases = basis.split("x")
        self.all = tuple(range(x.ndim - len(grid), x.ndim))
        self.grid, self.data = grid, tuple(x.shape[self.all[0] :])
        each = list(zip(self.all, self.bases, grid, strict=True))
        self.periodic = tuple(axis for axis, name, _ in each if name == "fft")
        self.periods = tuple(n for _, name, n in each if name == "fft")
        self.walled = [axis for axis, name, _ in each if name != "fft"]
        self.walls = [name for name in self.bases if name != "fft"]
        self.widths = [n for _, name, n in each if name != "fft"]
        self.inverses = [inverse_of(name) for name in self.walls]

    def spectrum(self, x: Tensor) -> Tensor:
        x = along_walls(resized(x, self.walled, self.widths), self.walled, self.walls, 0.0)
        if not self.periodic:
            return x
        return (fft.fftn if x.is_complex() else fft.rfftn)(x, self.periods, self.periodic)

    def scale_ends(self, x: Tensor, factor: float) -> Tensor:
        if not has_ends(self.walls):
            return x
        whole = scale_ends(resized(x, self.walled, self.widths), self.walled, self.walls, factor)
        return resized(whole, self.all, self.data)

    def adjoint_of_inverse(self, gradient: Tensor) -> Tensor:
        """With the scale of that inverse."""
        x = resized(self.scale_ends(gradient, 2), self.walled, self.widths)
        x = scale_ends(along_walls(x, self.walled, self.walls, 1.0), self.walled, self.inverses, 0.5)
        if not self.periodic:
            return x
        is_real, signal = not x.is_complex(), tuple(x.shape[axis] for axis in self.periodic)
        modes = (*self.periods[:-1], self.periods[-1] // 2 + 1) if is_real else self.periods
        kind = "r2c" if is_real else "c2c"
        return apply(x, Transform(kind, self.periodic, self.periods, signal, modes, 1.0, is_real))


def _in_three_steps(x: Tensor, factors: Tensor, grid: Sequence[int], basis: str) -> Tensor:
    axes = _Axes(x, grid, basis)
    whole = axes.spectrum(x) * factors
    if axes.periodic:
        whole = (fft.ifftn if x.is_complex() else fft.irfftn)(whole, axes.periods, axes.periodic)
    return resized(along_walls(whole, axes.walled, axes.inverses, 1.0), axes.all, axes.data)


class _Filter(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, factors: Tensor, grid: tuple[int, ...], basis: str) -> Tensor:
        _Filter.save(ctx, (x, factors, grid, basis), None)
        return _run(x, factors, grid, basis)

    @staticmethod
    def save(ctx: Any, inputs: tuple[Any, ...], output: Tensor | None) -> None:
        x, factors, grid, ctx.basis = inputs
        ctx.grid = tuple(grid)
        ctx.save_for_backward(x if factors.requires_grad else None, factors)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (x, factors), (gradient,) = ctx.saved_tensors, gradients
        axes = _Axes(gradient, ctx.grid, ctx.basis)
        of_x = of_factors = None
        if ctx.needs_input_grad[0]:
            conjugates = factors.conj().resolve_conj().contiguous()
            of_x = axes.scale_ends(_apply(axes.scale_ends(gradient, 2), conjugates, ctx.grid, ctx.basis), 0.5)
        if ctx.needs_input_grad[1]:
            products = (axes.adjoint_of_inverse(gradient) * axes.spectrum(x).conj()).sum_to_size(
                factors.shape
            )
            of_factors = products if factors.is_complex() else products.real
        return of_x, of_factors, None, None


def _run(x: Tensor, factors: Tensor, grid: Sequence[int], basis: str) -> Tensor:
    result = filter_route_for(x, factors, tuple(grid), basis).run(x, factors)
    return _in_three_steps(x, factors, grid, basis).contiguous() if result is None else result


def _fake(x: Tensor, factors: Tensor, grid: Sequence[int], basis: str) -> Tensor:
    return x.new_empty(x.shape)


_SCHEMA = "(Tensor x, Tensor factors, SymInt[] grid, str basis) -> Tensor"
_operator = register("filter", _SCHEMA, _run, _fake, _Filter)


def _apply(x: Tensor, factors: Tensor, grid: tuple[int, ...], basis: str) -> Tensor:
    """`factors` has the spectrum's shape, or the batch's and then that."""
    if state.is_direct(x) and state.is_direct(factors):
        call: Any = _Filter.apply if state.needs_gradient(x) or state.needs_gradient(factors) else _run
    else:
        call = _in_three_steps if state.is_transformed() or state.is_exporting() else _operator
    result: Tensor = call(x, factors, grid, basis)
    return result


def _bases(x: Tensor, factors: Tensor, basis: Any, ndim: Any) -> list[str]:
    """One for each axis that is filtered."""
    given = "fft" if basis is None else basis
    names = given.split("x") if isinstance(given, str) else list(given)
    if not names or any(name != "fft" and name not in WALLS for name in names):
        raise ValueError(f"basis is {basis!r}; it needs fft, dct1 to dct4 or dst1 to dst4 for each axis")
    serves_all = isinstance(given, str) and len(names) == 1
    if ndim is not None:
        (rank,) = integers((ndim,))
        cause = f"ndim is {rank}; it counts the filtered axes"
    elif serves_all:
        rank, cause = factors.ndim, f"factors has {factors.ndim} axes; it needs one for each filtered axis"
    else:
        rank, cause = len(names), f"basis names {len(names)} axes; it needs one for each filtered axis"
    if not 1 <= rank <= x.ndim:
        raise ValueError(f"{cause} of x, which has {x.ndim}")
    if not serves_all and len(names) != rank:
        raise ValueError(f"basis names {len(names)} axes, and ndim is {rank}; correct one of them")
    return names * rank if serves_all else names


def _grid(x: Tensor, factors: Tensor, s: Any, bases: list[str]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The grid, and the shape of its spectrum."""
    rank = len(bases)
    data = tuple(x.shape[-rank:])
    grid = data if s is None else integers(s)
    if len(grid) != rank or any(not 1 <= data[axis] <= grid[axis] for axis in range(rank)):
        raise ValueError(
            f"the grid is {grid} and x ends in {data}; s needs a length for each filtered axis, "
            "and x must be from 1 to that long"
        )
    require_lengths(bases, grid)
    periodic = [axis for axis in range(rank) if bases[axis] == "fft"]
    if not periodic and factors.is_complex() and not x.is_complex():
        raise ValueError("factors is complex; with no fft axis the spectrum is real, and so must they be")
    halved = periodic[-1] if periodic and not x.is_complex() else None
    spectrum = tuple(n // 2 + 1 if axis == halved else n for axis, n in enumerate(grid))
    if any(n != whole and n != 1 for n, whole in zip(factors.shape[::-1], spectrum[::-1], strict=False)):
        raise ValueError(
            f"factors has shape {tuple(factors.shape)}; the spectrum of this grid has {spectrum}"
        )
    if factors.device != x.device:
        raise ValueError(f"factors is on device {factors.device}; it must be on {x.device}, as x is")
    return grid, spectrum


def _batch(x: Tensor, factors: Tensor, rank: int) -> tuple[int, ...]:
    items, tables = tuple(x.shape[:-rank]), tuple(factors.shape[:-rank])
    if any(a != b and a != 1 and b != 1 for a, b in zip(items[::-1], tables[::-1], strict=False)):
        raise ValueError(f"the batch of x is {items} and that of factors {tables}; they must broadcast")
    return tuple(torch.broadcast_shapes(items, tables)) if tables else items  # type: ignore[no-untyped-call]


def _filtered(x: Tensor, factors: Tensor, s: Any, basis: Any, ndim: Any, key: Any, out: Any) -> Tensor:
    """Checks and converts the arguments. It writes to `out` only where the plan itself can."""
    bases = _bases(x, factors, basis, ndim)
    grid, spectrum = _grid(x, factors, s, bases)
    rank, basis = len(grid), "x".join(bases)
    batch = _batch(x, factors, rank)
    if batch != tuple(x.shape[:-rank]):
        x, key = x.expand(*batch, *x.shape[-rank:]), None
    plain = type(x) in state.PLAIN_TYPES and type(factors) in state.PLAIN_TYPES
    served = x.dtype in COMPLEX or (x.dtype in REAL and all(name == "fft" for name in bases))
    if not (plain and served and rank <= MAX_RANK and state.is_on_gpu(x)):
        return _in_three_steps(x, factors, grid, basis)
    complex_ = torch.promote_types(COMPLEX.get(x.dtype, x.dtype), factors.dtype)  # as in their product
    x_dtype, factors_dtype = (complex_ if t.is_complex() else REAL[complex_] for t in (x, factors))
    is_shared = all(n == 1 for n in factors.shape[:-rank])
    shape = spectrum if is_shared else (*batch, *spectrum)
    if (x.dtype, factors.dtype) != (x_dtype, factors_dtype) or tuple(factors.shape) != shape:
        x, factors, key = x.to(x_dtype), factors.to(factors_dtype), None
        if tuple(factors.shape) != shape:
            factors = factors.reshape(factors.shape[-rank:]) if is_shared else factors
            factors = factors.resolve_conj().expand(shape).contiguous()
    if state.is_direct(x) and state.is_direct(factors):
        route = filter_route_for(x, factors, grid, basis, in_place=out is x and x.is_contiguous())
        if key and key not in _ready:
            _ready.remember(key, route, route.has_kernels)
        if route.fits(x, out) and (filled := route.run(x, factors, out)) is not None:
            return filled
    return _apply(x, factors, grid, basis)


def filter(
    x: Tensor,
    factors: Tensor,
    s: Sequence[int] | int | None = None,
    *,
    basis: Sequence[str] | str | None = None,
    ndim: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """`irfftn(rfftn(x, s) * factors, s)`, cropped to `x`; with `fftn` and `ifftn` if it is complex.

    It works on the last `ndim` axes of `x`, or else on as many as `basis` names or `factors` has. The other
    axes of the two broadcast. A larger `s` pads with zeros. The result has the higher precision of the two.

    `basis` gives each axis's transform, as in ("dst2", "fft", "fft") or "dst2xfftxfft". A lone string such as
    "dct2" serves all. The last "fft" axis of a real `x` is the halved one. `out` may be `x`.
    """
    key = None
    if state.is_direct(x) and state.is_direct(factors):
        s = None if s is None else integers(s)
        basis = basis if basis is None or isinstance(basis, str) else tuple(basis)
        ndim = None if ndim is None else integers((ndim,))[0]
        key = (
            x.shape,
            x.dtype,
            x.device,
            factors.shape,
            factors.dtype,
            factors.device,
            s,
            basis,
            ndim,
            out is x and x.is_contiguous(),
        )
        route = None if state.needs_gradient(x) or state.needs_gradient(factors) else _ready.get(key)
        if (
            route
            and (out is None or route.fits(x, out))
            and (result := route.run(x, factors, out)) is not None
        ):
            return result

    require_tensor(x, "x")
    require_tensor(factors, "factors")
    if out is None:
        return _filtered(x, factors, s, basis, ndim, key, None)
    require_tensor(out, "out")
    if any(state.needs_gradient(each) for each in (x, factors, out)):
        raise ValueError("a call with out= has no gradient; leave it out, or call under torch.no_grad()")
    result = _filtered(x, factors, s, basis, ndim, key, out)
    if (out.shape, out.dtype, out.device) != (result.shape, result.dtype, result.device):
        raise ValueError(
            f"out has shape {tuple(out.shape)}, {out.dtype}, on {out.device}; "
            f"the result has {tuple(result.shape)}, {result.dtype}, on {result.device}"
        )
    return out if result is out else out.copy_(result)
