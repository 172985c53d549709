"""Plans: where they come from, how long they live, and launching one."""

import atexit
import contextlib
import functools
import os
import re
import struct
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from . import _caches, _cuda, _hooks, _library, _notices
from ._library import OnDemand, Reason

if TYPE_CHECKING:
    import torch

# With less than this free, merely starting to plan could take the memory that cuFFT then needs.
_ROOM_TO_PLAN = 64 << 20
# After so many calls on the kernels of a near batch, a workload gets its own.
_CALLS_THAT_EARN_A_PLAN = 1000

# The workloads that this process has used and that tuning could speed up, with their devices.
untuned: set[tuple[int, str]] = set()

_lock = threading.RLock()
_table: _library.Table | None = None
# Nothing tells when a graph dies, so what one has captured stays for the life of the process.
_captured: set[object] = set()
# The collector may drop a plan while its work is still enqueued, or during a capture, so it only lists it.
_dropped: list[tuple[int, Callable[[], None]]] = []


class UntunedWarning(UserWarning):
    """A workload runs on cuFFT, as no plan of ours could be found, made or run."""


def forget_plans() -> None:
    """Makes later calls choose their plans afresh."""
    with _lock:
        _caches.clear()
        _notices.forget()


def load_table(path: str | os.PathLike[str] | None) -> None:
    """Looks for plans in this table from now on, before the default ones. None ends that."""
    global _table
    _table = None if path is None else _library.Table(path)
    forget_plans()


def describe(workload: str, device: "torch.device | str | int" = "cuda") -> str:
    """Says which plan a workload such as "r2c-f32-96x96x144" gets on the device, and why. It makes none."""
    return Plan(workload, ordinal_of(device), 1, OnDemand.STORED, skip_fallback=True).description


def ordinal_of(device: "torch.device | str | int") -> int:
    if not (match := re.fullmatch(r"cuda|(?:cuda:)?(\d+)", str(device))):
        raise ValueError(f"the device is {device}; fftune runs on CUDA devices only")
    if match[1]:
        return int(match[1])
    # PyTorch puts off telling the driver of a device that it has not used yet.
    torch = sys.modules.get("torch")
    return torch.cuda.current_device() if torch and torch.cuda.is_initialized() else _cuda.current_device()


def release_after(owner: object, ordinal: int, release: Callable[[], None]) -> None:
    """Calls `release` once `owner` is gone and the device has done its work."""
    weakref.finalize(owner, _dropped.append, (ordinal, release))


def _release_dropped() -> None:
    while _dropped and not _cuda.is_capturing(_dropped[-1][0]):
        ordinal, release = _dropped.pop()
        with _cuda.using(ordinal):
            _cuda.synchronize()
            release()


class Plan:
    """A workload's plan on one device."""

    def __init__(
        self, workload: str, ordinal: int, scale: float, on_demand: int, skip_fallback: bool
    ) -> None:
        count = len(_library.arrays_of(workload))  # a bad name is refused even without a GPU
        self._pack = struct.Struct(f"{count}P").pack
        self._workload, self.ordinal, self._scale = workload, ordinal, scale
        with _lock, _cuda.using(ordinal):
            _release_dropped()
            handle = self._handle = _library.plan_create(_table, workload, scale, on_demand, skip_fallback)
        self._has_neighbours = _cuda.device_count() > 1
        self.description: str = _library.plan_describe(handle).decode(errors="replace")
        self.workspace_bytes: int = _library.plan_workspace_size(handle)
        self.is_miss = bool(_library.plan_is_miss(handle))
        self.is_cufft: bool = _library.plan_source(handle) == _library.SOURCE_CUFFT
        self.is_skipped = self.is_cufft and skip_fallback
        self.reason, self.obstacle = _library.plan_reason(handle)
        # Until it has earned its own plan, or 0 if it needs none.
        self.calls_to_go = _CALLS_THAT_EARN_A_PLAN * (
            self.reason == Reason.NEAR_BATCH and on_demand != OnDemand.OWN_BATCH
        )
        if self.is_skipped:  # it has no work to wait for
            _library.plan_destroy(handle)
        else:
            release_after(self, ordinal, functools.partial(_library.plan_destroy, handle))

    def with_fallback(self) -> "Plan":
        """What was skipped. Only a capture is worth the 20 MB that go with admitting plans on demand."""
        stored = self.reason == Reason.CUFFT_WON or _cuda.is_capturing(self.ordinal)
        on_demand = OnDemand.STORED if stored else OnDemand.NEVER
        return Plan(self._workload, self.ordinal, self._scale, on_demand, skip_fallback=False)

    def after_a_call(self) -> "Plan":
        """This borrowed plan, or the one that it has earned. A graph earns one for the next run."""
        self.calls_to_go -= 1
        if _cuda.is_capturing(self.ordinal):
            self.calls_to_go = 0
            atexit.register(self._own)
            return self
        return self if self.calls_to_go else self._own()

    def _own(self) -> "Plan":
        with contextlib.suppress(MemoryError, OSError, RuntimeError):
            _cuda.require_usable(self.ordinal)
            own = plan_for(self._workload, self.ordinal, self._scale, skip_fallback=True, own_batch=True)
            return self if own.is_cufft else own
        return self

    def launch(self, operands: Sequence[int], workspace: int, stream: int, owner: object) -> None:
        """Takes addresses. If a graph is being captured, `owner` is kept alive for it."""
        if self._has_neighbours and _cuda.current_device() != self.ordinal:
            with _cuda.using(self.ordinal):
                self.launch(operands, workspace, stream, owner)
            return
        if stream > _cuda.LEGACY_STREAM and _cuda.is_captured(stream):
            _captured.add(owner)
        packed, size = self._pack(*operands), self.workspace_bytes
        if status := _library.execute_with(self._handle, packed, len(operands), workspace, size, stream):
            _library.check(status)


def plan_for(
    workload: str, ordinal: int, scale: float, skip_fallback: bool = False, own_batch: bool = False
) -> Plan:
    """A plan that is about to be used: it is made if need be, and the user hears if none could be."""
    allowed = OnDemand.OWN_BATCH if own_batch else OnDemand.ALLOWED
    on_demand = OnDemand.STORED if _cuda.is_capturing(ordinal) else allowed
    may_be_slow = on_demand == allowed and not any(
        map(_notices.has_warned, (Reason.TURNED_OFF, Reason.TIME_SPENT))
    )
    cramped = may_be_slow and _cuda.free_bytes(ordinal) < _ROOM_TO_PLAN
    name = _hooks.name_of(workload)
    line = f"fftune: making a plan for {name}, which takes a few seconds"
    with _notices.if_slow(line) if may_be_slow else contextlib.nullcontext():
        plan = Plan(workload, ordinal, scale, OnDemand.STORED if cramped else on_demand, skip_fallback)

    reason, why = plan.reason, plan.obstacle
    if cramped and reason == Reason.NOT_STORED:
        reason, why = Reason.OUT_OF_MEMORY, "no plan on demand: too little GPU memory is free"
    if plan.is_miss and reason != Reason.BEYOND_KERNELS:
        untuned.add((ordinal, workload))
        why += "; fftune.tune() would tune it"
    if plan.is_miss and plan.is_cufft and reason != Reason.CUFFT_WON:
        _notices.warn_once(reason, UntunedWarning(f"{name} runs on cuFFT, as will others like it; {why}"))
    return plan


def report_failure(workload: str, error: Exception) -> None:
    name = _hooks.name_of(workload)
    cause = re.split(r"[;.]", re.sub(r"\d", "", str(error).replace(name.split()[0], "")))[0]
    _notices.warn_once(cause, UntunedWarning(f"{name} goes to torch.fft, as will others like it; {error}"))
