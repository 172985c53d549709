"""The operator that runs a fused step: a plan with hooks, on tensors of any strides."""

import ctypes
import functools
import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ... import _caches, _cuda, _hooks, _plans
from .. import derivatives, state
from ..layouts import MAX_RANK
from ..routes import shares_memory
from .formulas import dtype_name

MAX_INNER_STRIDE = 2  # beyond it, a plan would fetch mostly what it does not use

Result = tuple[list[int], list[int], str]  # its shape, strides and dtype


class Operand(NamedTuple):
    """A tensor as a step sees it: the axes of the batch, of fields or components, and of the grid."""

    name: str  # empty for the plan's own input, factors or output, which are dense
    tensor: int
    lengths: list[int]
    axes: list[int | None]  # the tensor's own axis for each, or None to broadcast
    origin: list[int]  # the tensor's index at the first point
    components: int = 0


class Step(NamedTuple):
    workload: str
    scale: float
    code: dict[str, str]
    real: str  # the dtype of a Real
    device: str
    ranks: tuple[int, int]  # of the batch and of the grid
    reads: list[Operand]
    numbers: list[str]
    writes: list[Operand]
    results: list[Result]

    @property
    def operand_count(self) -> int:
        return len(self.numbers) + sum(bool(operand.name) for operand in (*self.reads, *self.writes))

    def new_results(self, device: str) -> list[Tensor]:
        return [
            torch.empty_strided(shape, strides, dtype=getattr(torch, dtype), device=device)
            for shape, strides, dtype in self.results
        ]


def _view(operand: Operand, tensor: Tensor) -> Tensor:
    strides = [0 if axis is None else tensor.stride(axis) for axis in operand.axes]
    offset = sum(at * stride for at, stride in zip(operand.origin, tensor.stride(), strict=True))
    return tensor.as_strided(operand.lengths, strides, tensor.storage_offset() + offset)


def _joined(view: Tensor, ranks: tuple[int, int]) -> list[int]:
    """The shape with one axis for the batch, one for fields, and three for the grid."""
    batch, grid = view.shape[: ranks[0]], view.shape[-ranks[1] :]
    return [
        math.prod(batch),
        math.prod(view.shape[ranks[0] : -ranks[1]]),
        *[1] * (MAX_RANK - len(grid)),
        *grid,
    ]


def strides_in_place(operand: Operand, tensor: Tensor, ranks: tuple[int, int]) -> tuple[int, ...] | None:
    """None if a plan cannot take the tensor where it lies, or would be slow."""
    view = _view(operand, torch.empty_strided(tensor.shape, tensor.stride(), device="meta"))
    try:
        view = view.view(_joined(view, ranks))
    except (RuntimeError, ValueError):
        return None
    strides = _strides(view)
    return strides if (strides[-1] <= MAX_INNER_STRIDE if operand.name else view.is_contiguous()) else None


def _strides(view: Tensor) -> tuple[int, ...]:
    return tuple(stride * (length > 1) for length, stride in zip(view.shape, view.stride(), strict=True))


def _copied(operand: Operand, tensor: Tensor, ranks: tuple[int, int]) -> Tensor:
    view = _view(operand, tensor)
    for axis in range(ranks[0]):
        if operand.name and not any(_strides(view)[: ranks[0]]):
            view = view.narrow(axis, 0, 1)
    return view.contiguous().view(_joined(view, ranks))


def is_host_scalar(tensor: Tensor) -> bool:
    return tensor.ndim == 0 and tensor.is_cpu


@functools.cache
def _parsed(text: str) -> Step:
    step = Step(*json.loads(text))
    return step._replace(reads=[Operand(*o) for o in step.reads], writes=[Operand(*o) for o in step.writes])


def _new_results(tensors: Sequence[Tensor], _: Sequence[float], text: str) -> list[Tensor]:
    step = _parsed(text)
    return step.new_results(step.device)


_known_plans: _caches.Cache[_plans.Plan] = _caches.Cache()


def _plan_for(line: str, ordinal: int, scale: float) -> _plans.Plan:
    """One for all graphs, as torch.compile makes another when it sees a float change."""
    if (known := _known_plans.get((line, ordinal, scale))) is not None:
        return known
    _cuda.require_usable(ordinal)
    plan = _plans.plan_for(line, ordinal, scale, own_batch=True)
    return _known_plans.remember((line, ordinal, scale), plan, holds_kernels=True)


class Launcher:
    """A step's plan for tensors with these strides. It touches no memory of theirs until it is called."""

    def __init__(self, step: Step, tensors: Sequence[Tensor]) -> None:
        self._step = step
        self._offsets: list[int | str | None] = []  # in bytes; a host scalar's dtype; None for a copy
        declared = []
        results = step.new_results("meta")
        for operand in (*step.reads, *step.writes):
            is_read = len(self._offsets) < len(step.reads)
            tensor = (tensors if is_read else results)[operand.tensor]
            if is_host_scalar(tensor):
                real = getattr(torch, step.real)
                dtype = real.to_complex() if tensor.is_complex() else real
                self._offsets.append(
                    name := dtype_name(tensor.dtype if tensor.dtype == torch.bool else dtype)
                )
                declared.append(_hooks.Operand(operand.name, name, on_host=True))
                continue
            if strides := strides_in_place(operand, tensor, step.ranks):
                elements = sum(at * n for at, n in zip(operand.origin, tensor.stride(), strict=True))
                self._offsets.append(elements * tensor.itemsize)
            else:
                like = torch.empty_strided(tensor.shape, tensor.stride(), device="meta")
                strides = _strides(_copied(operand, like, step.ranks))
                self._offsets.append(None)
            declared.append(
                _hooks.Operand(operand.name, dtype_name(tensor.dtype), strides, operand.components)
            )
        declared += [_hooks.Operand(label, step.real, on_host=True) for label in step.numbers]
        self._order = sorted(range(len(declared)), key=lambda index: declared[index].name)
        line = _hooks.line_of(
            step.workload, step.code, [declared[i] for i in self._order if declared[i].name]
        )
        self.plan = _plan_for(line, _plans.ordinal_of(step.device), step.scale)

    def __call__(self, tensors: Sequence[Tensor], numbers: Sequence[float], results: list[Tensor]) -> None:
        step, plan = self._step, self.plan
        addresses: list[int] = []
        held: list[Any] = []
        for operand, offset in zip(step.reads, self._offsets, strict=False):
            tensor = tensors[operand.tensor]
            if not step.code and addresses and shares_memory(tensor, tensors[0]):
                held.append(_copied(operand, tensor, step.ranks).clone())  # factors cannot overlap the input
                addresses.append(held[-1].data_ptr())
            elif isinstance(offset, int):
                addresses.append(tensor.data_ptr() + offset)
            elif offset is None:
                held.append(_copied(operand, tensor, step.ranks))
                addresses.append(held[-1].data_ptr())
            else:
                held.append(_hooks.host_scalar(tensor.item(), offset))
                addresses.append(ctypes.addressof(held[-1]))
        addresses += [result.data_ptr() for result in results]
        for number in numbers:
            held.append(_hooks.host_scalar(number, step.real))
            addresses.append(ctypes.addressof(held[-1]))
        workspace = results[0].new_empty(plan.workspace_bytes, dtype=torch.uint8)
        ordered = [addresses[index] for index in self._order]
        plan.launch(ordered, workspace.data_ptr(), state.current_stream(plan.ordinal), plan)


_launchers: _caches.Cache[Launcher] = _caches.Cache()


def launcher_for(tensors: Sequence[Tensor], text: str) -> Launcher:
    key = (text, *[(tensor.stride(), tensor.dtype, tensor.device) for tensor in tensors])
    if (known := _launchers.get(key)) is not None:
        return known
    return _launchers.remember(key, Launcher(_parsed(text), tensors), holds_kernels=True)


def _run(tensors: Sequence[Tensor], numbers: Sequence[float], text: str) -> list[Tensor]:
    results = _new_results(tensors, numbers, text)
    launcher_for(tensors := [state.resolved(tensor) for tensor in tensors], text)(tensors, numbers, results)
    return results


# Steps are made after autograd has run, so they need no gradient.
_SCHEMA = "(Tensor[] tensors, float[] numbers, str step) -> Tensor[]"
operator = derivatives.register("step", _SCHEMA, _run, _new_results)
