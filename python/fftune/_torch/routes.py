"""Running plans on tensors' memory, with no regard for derivatives."""

import functools
import json
import math
from collections.abc import Hashable
from typing import Any

import torch
from torch import Tensor

from .. import _caches, _cuda, _notices, _plans
from . import state
from .bases import gain_of
from .by_torch import by_torch
from .layouts import Transform, joined, layout_of, strides_in_order, workload_name

_FAILURES = (MemoryError, OSError, RuntimeError, ValueError)  # all that the library and the driver raise
_TABLE_IS_COPIED = (
    "fftune.filter copies its factors on every call, as they are a strided or conjugated view; "
    "if you reuse them, keep factors.resolve_conj().contiguous()"
)

_routes: _caches.Cache[Any] = _caches.Cache()


def shares_memory(a: Tensor, b: Tensor) -> bool:
    return a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()


def fill(out: Tensor, result: Tensor) -> Tensor:
    """`out` may hold a complex result as pairs of reals."""
    return out.copy_(torch.view_as_real(result) if out.ndim > result.ndim else result)


class _Route:
    """A plan, and the tensors that it fills. cuFFT's plan is built only once something needs it."""

    _has_hook = False  # whose operand comes last

    def __init__(
        self, workload: str, scale: float, x: Tensor, shape: list[int], strides: list[int], dtype: torch.dtype
    ) -> None:
        self._workload, self._empty, self.strides, self.dtype = workload, 0 in shape, tuple(strides), dtype
        self.new_output = functools.partial(torch.empty_strided, shape, strides, dtype=dtype, device=x.device)
        self._allocate = functools.partial(torch.empty, dtype=torch.uint8, device=x.device)
        self._plan: _plans.Plan | None = None
        ordinal = _plans.ordinal_of(x.device)
        if not self._empty:
            try:
                _cuda.require_usable(ordinal)
                self._plan = _plans.plan_for(workload, ordinal, scale, skip_fallback=True)
            except _FAILURES as error:
                _plans.report_failure(workload, error)

    @property
    def has_kernels(self) -> bool:
        return self._plan is not None and not self._plan.is_cufft

    def _launch(self, x: Tensor, out: Tensor | None, factors: int | None) -> Tensor | None:
        """None if the library cannot run. PyTorch's allocator makes the workspace safe on any stream."""
        if (plan := self._plan) is None:
            return (self.new_output() if out is None else out) if self._empty else None
        out = self.new_output() if out is None else out
        try:
            if plan.is_skipped:
                plan = self._plan = plan.with_fallback()
            elif plan.calls_to_go:
                plan = self._plan = plan.after_a_call()
            workspace = self._allocate(plan.workspace_bytes) if plan.workspace_bytes else None
            address = 0 if workspace is None else workspace.data_ptr()
            stream = state.current_stream(plan.ordinal)
            source, target = x.data_ptr(), out.data_ptr()
            operands: tuple[int, ...] = (source, target)
            if factors is not None:
                operands = (source, target, factors) if self._has_hook else (source, factors, target)
            plan.launch(operands, address, stream, plan)
        except _FAILURES as error:
            if shares_memory(x, out):  # the caller's mistake
                raise
            if not isinstance(error, torch.OutOfMemoryError):  # which may pass
                self._plan = None
                _caches.clear(but=_routes)
            _plans.report_failure(self._workload, error)
            return None
        return out


class Route(_Route):
    """A transform of tensors that have the shape, strides, dtype and device of `x`."""

    def __init__(self, x: Tensor, transform: Transform) -> None:
        workload, scale, order, copies = layout_of(transform, x.shape, x.stride(), x.dtype)
        shape = transform.output_shape(x.shape)
        longer = [axis for axis in order if shape[axis] != 1]
        self.is_contiguous = longer == sorted(longer)
        # Where it makes no difference, axes of length 1 get the strides that PyTorch would give them.
        strides = strides_in_order(shape, sorted(order) if self.is_contiguous else order)
        super().__init__(workload, scale, x, shape, strides, transform.output_dtype(x.dtype))
        self.transform = transform
        self._order_of_copy = order if copies else None

    def fits(self, out: Tensor) -> bool:
        """Whether the plan can write to `out` itself."""
        return state.is_bare(out) and (
            out.is_contiguous()
            if self.is_contiguous
            else (out.stride(), out.dtype) == (self.strides, self.dtype)
        )

    def run(self, x: Tensor, out: Tensor | None = None) -> Tensor:
        source = x.permute(self._order_of_copy).contiguous() if self._order_of_copy and self._plan else x
        if out is not None:
            state.mark_written(out)
        if (result := self._launch(source, out, None)) is not None:
            return result
        result = by_torch(x, self.transform)
        return result if out is None else fill(out, result)


def _overlap(a: Tensor, b: Tensor) -> bool:
    """Of contiguous tensors."""
    return -a.nbytes < a.data_ptr() - b.data_ptr() < b.nbytes


class FilterRoute(_Route):
    """A filter on this grid, for tensors like `x` and `factors`, of one precision.

    Factors with more axes than the grid are a table for each item, which a hook multiplies by.
    """

    def __init__(self, x: Tensor, factors: Tensor, grid: tuple[int, ...], basis: str, in_place: bool) -> None:
        shape, rank = list(x.shape), len(grid)
        self._like, self._in_place, self._has_hook = (
            (x.shape, x.dtype, x.device),
            in_place,
            factors.ndim > rank,
        )
        details = f"-{basis}" if "d" in basis else ""
        details += f"-from{joined(shape[-rank:])}" if tuple(shape[-rank:]) != grid else ""
        details += "" if factors.is_complex() or self._has_hook else "-real"
        kind = "cfilter" if x.is_complex() else "filter"
        workload = (
            workload_name(kind, x.dtype, grid, math.prod(shape[:-rank]), details) + "-inplace" * in_place
        )
        if self._has_hook:
            table = {"name": "table", "type": f"{'c' if factors.is_complex() else 'f'}{8 * factors.itemsize}"}
            workload = json.dumps({"workload": workload, "middle": "value *= table;", "operands": [table]})
        strides = strides_in_order(shape, range(len(shape)))
        super().__init__(workload, 1 / gain_of(basis.split("x"), grid), x, shape, strides, x.dtype)

    def fits(self, x: Tensor, out: object) -> bool:
        """Whether the plan can write to `out` itself."""
        return (
            isinstance(out, Tensor)
            and state.is_bare(out)
            and (out.shape, out.dtype, out.device) == self._like
            and out.is_contiguous()
            and (out is x if self._in_place else not (x.is_contiguous() and _overlap(x, out)))
        )

    def run(self, x: Tensor, factors: Tensor, out: Tensor | None = None) -> Tensor | None:
        if state.is_lazy(factors) or not factors.is_contiguous():
            factors = state.resolved(factors).contiguous()
            _notices.warn_once(_TABLE_IS_COPIED, UserWarning(_TABLE_IS_COPIED))
        x = state.resolved(x).contiguous()
        if _overlap(factors, x) or (out is not None and _overlap(factors, out)):  # which the library refuses
            factors = factors.clone()
        if out is not None:
            state.mark_written(out)
        return self._launch(x, out, factors.data_ptr())


def _remember(key: Hashable, route: _Route) -> Any:
    return _routes.remember(key, route, route.has_kernels)


def route_for(x: Tensor, transform: Transform) -> Route:
    key = (x.shape, x.stride(), x.dtype, x.device, transform)
    route: Route = _routes.get(key) or _remember(key, Route(x, transform))
    return route


def filter_route_for(
    x: Tensor, factors: Tensor, grid: tuple[int, ...], basis: str, in_place: bool = False
) -> FilterRoute:
    key = (x.shape, x.dtype, x.device, factors.dtype, factors.ndim, grid, basis, in_place)
    route: FilterRoute = _routes.get(key) or _remember(key, FilterRoute(x, factors, grid, basis, in_place))
    return route
