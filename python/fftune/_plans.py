"""Plans: which table they come from, how long they live, and launching one."""

import math
import os
import threading
import warnings
import weakref
from ctypes import c_void_p

import torch
from torch import Tensor

from . import _cuda, _library
from ._layout import Layout, layout_of

MAX_CACHED_PLANS = 1024

_lock = threading.RLock()
_table: _library.Table | None = None
_cache: dict[tuple[object, ...], "Plan"] = {}
_warned: set[str] = set()
# Nothing tells when a graph dies, so what one has captured stays for the life of the process.
_captured: set[object] = set()
# The collector may drop a plan while its work is still enqueued, or during a capture, so it only lists it.
_dropped: list[tuple[int, c_void_p]] = []


class UntunedWarning(UserWarning):
    """A workload runs on cuFFT or a borrowed plan, as none was tuned or made on demand for it."""


def load_table(path: str | os.PathLike[str] | None) -> None:
    """Takes plans from this table from now on. None returns to the default ones."""
    global _table
    table = None if path is None else _library.Table(path)
    with _lock:
        _table = table
        _cache.clear()


def describe(workload: str, device: torch.device | str | int = "cuda") -> str:
    """Says which plan a workload such as "r2c-f32-96x96x144" gets on the device, and why. It makes none."""
    return _LoadedPlan(workload, torch.device(device), scale=1, may_make=False).description


def _destroy_dropped() -> None:
    while _dropped and not _cuda.is_capturing():
        ordinal, handle = _dropped.pop()
        with _cuda.using(ordinal):
            _cuda.synchronize()
            _library.plan_destroy(handle)


class _LoadedPlan:
    def __init__(self, workload: str, device: torch.device, scale: float, may_make: bool) -> None:
        self.ordinal = _cuda.ordinal(device)
        with _lock, _cuda.using(self.ordinal):
            _destroy_dropped()
            on_demand = _library.MAY_MAKE if may_make and not _cuda.is_capturing() else _library.ONLY_STORED
            self.handle = _library.plan_create(_table, workload, scale, on_demand)
        weakref.finalize(self, _dropped.append, (self.ordinal, self.handle))
        self.description: str = _library.plan_describe(self.handle).decode(errors="replace")


class Plan(_LoadedPlan):
    """A plan for tensors of one layout on one device."""

    def __init__(self, layout: Layout, device: torch.device, power: float) -> None:
        self.empty = 0 in layout.batch
        super().__init__(layout.workload(), device, math.prod(layout.grid) ** -power, not self.empty)
        self.device = device
        self.output_shape = layout.output_shape()
        self.output_dtype = layout.output_dtype()
        self.workspace_bytes: int = 0 if self.empty else _library.plan_workspace_size(self.handle)

    def new_output(self) -> Tensor:
        # PyTorch reads separate lengths twice as fast as a tuple of them.
        return torch.empty(*self.output_shape, dtype=self.output_dtype, device=self.device)

    def new_workspace(self) -> Tensor:
        return torch.empty(self.workspace_bytes, dtype=torch.uint8, device=self.device)

    def launch(self, source: int, target: int, workspace: int, stream: int, owner: object) -> None:
        """Takes addresses. If a graph is being captured, `owner` is kept alive for it."""
        if self.empty:
            return
        if _cuda.current_device() != self.ordinal:
            with _cuda.using(self.ordinal):
                self.launch(source, target, workspace, stream, owner)
            return
        if stream and _cuda.is_capturing():  # the default stream cannot be captured
            _captured.add(owner)
        if status := _library.execute(self.handle, source, target, workspace, self.workspace_bytes, stream):
            _library.check(status)

    def run(self, x: Tensor, out: Tensor) -> Tensor:
        """Both tensors are dense. PyTorch's allocator makes the workspace safe on any stream or graph."""
        stream = _cuda.current_stream(self.ordinal)
        if self.workspace_bytes:
            workspace = self.new_workspace()
            self.launch(x.data_ptr(), out.data_ptr(), workspace.data_ptr(), stream, self)
        else:
            self.launch(x.data_ptr(), out.data_ptr(), 0, stream, self)
        return out


def plan_for(x: Tensor, inverse: bool, rank: int, nx: int | None, power: float) -> Plan:
    """The plan that transforms `x` and scales the result by the grid's size to the power of -`power`."""
    key = (x.shape, x.dtype, x.device, inverse, rank, nx, power)
    if plan := _cache.get(key):
        return plan
    layout = layout_of(x, inverse, rank, nx)
    with _lock:
        if len(_cache) >= MAX_CACHED_PLANS:
            del _cache[next(iter(_cache))]
        plan = _cache[key] = Plan(layout, x.device, power)
        made_on_demand = _library.plan_source(plan.handle) == _library.SOURCE_ON_DEMAND
        untuned = _library.plan_is_miss(plan.handle) and not made_on_demand
        if untuned and not plan.empty and layout.workload() not in _warned:
            _warned.add(layout.workload())
            warnings.warn(f"{plan.description}, from fftune[tune]", UntunedWarning, stacklevel=4)
    return plan
