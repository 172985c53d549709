"""Stands in for libfftune's plans and for CUDA: the C interface's contract, kept by NumPy on host memory."""

import contextlib
import ctypes
import math
import re

import numpy as np

from fftune import _cuda, _library


def _array(address, dtype, shape):
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(address), dtype).reshape(shape)


class FakePlan:
    def __init__(self, table, workload, scale, on_demand):
        kind, bits, shape, batch = re.fullmatch(r"(\w+)-f(\d+)-([\dx]+)(?:-b(\d+))?", workload).groups()
        self.table, self.workload, self.scale, self.on_demand = table, workload, scale, on_demand
        self.inverse = kind == "c2r"
        self.real, self.complex = f"float{bits}", f"complex{2 * int(bits)}"
        self.shape = (int(batch or 1), *map(int, shape.split("x")))
        self.destroyed = False

    def execute(self, source, target):
        assert not self.destroyed
        axes = tuple(range(1, len(self.shape)))
        half = (*self.shape[:-1], self.shape[-1] // 2 + 1)
        if self.inverse:
            result = np.fft.irfftn(_array(source, self.complex, half), self.shape[1:], axes, norm="forward")
            _array(target, self.real, self.shape)[...] = result * self.scale
        else:
            result = np.fft.rfftn(_array(source, self.real, self.shape), axes=axes)
            _array(target, self.complex, half)[...] = result * self.scale


class FakeRuntime:
    def __init__(self, monkeypatch):
        self.plans = []
        self.untuned = False
        self.source = 3
        self.capturing = False
        self.workspace_bytes = 64
        for name, fake in {
            "plan_create": self._create,
            "plan_describe": lambda plan: (
                f"to tune it, run `fftune campaign {plan.workload} -o DIR`".encode()
            ),
            "plan_destroy": lambda plan: setattr(plan, "destroyed", True),
            "plan_is_miss": lambda plan: self.untuned,
            "plan_source": lambda plan: self.source,
            "plan_workspace_size": lambda plan: self.workspace_bytes,
            "execute": self._execute,
        }.items():
            monkeypatch.setattr(_library, name, fake)
        for name, fake in {
            "current_device": lambda: 0,
            "current_stream": lambda ordinal: int(self.capturing),
            "is_capturing": lambda: self.capturing,
            "synchronize": lambda: None,
            "using": contextlib.nullcontext,
            "ordinal": lambda device: 0,
        }.items():
            monkeypatch.setattr(_cuda, name, fake)

    def _create(self, *arguments):
        self.plans.append(FakePlan(*arguments))
        return self.plans[-1]

    def _execute(self, plan, source, target, workspace, workspace_bytes, stream):
        ctypes.memset(workspace, 0xFF, workspace_bytes)
        plan.execute(source, target)
        return 0
