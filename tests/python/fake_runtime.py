"""Stands in for libfftune's plans and for CUDA: the C interface's contract, kept by NumPy on host memory.

The real library still reads each workload's name, and so refuses the layouts that it cannot serve.
"""

import contextlib
import ctypes
import json
import re
import struct

import numpy as np
from fake_hooks import FakeHook, memory_of
from fake_walls import FakeWalls

from fftune import _cuda, _library, _plans
from fftune._library import Reason
from fftune._torch import state

TUNED, COMPATIBLE, CUFFT, ON_DEMAND = 0, 1, 3, 4


class FakePlan:
    def __init__(self, table, workload, scale, on_demand, skip_fallback, source, reason):
        self.table, self.workload, self.scale, self.on_demand = table, workload, scale, on_demand
        self.source, self.description = source, f"{workload} on a fake: {source}"
        self.reason = reason if source == CUFFT else Reason.NONE
        self.skipped = skip_fallback and source == CUFFT
        self.arrays = _library.arrays_of(workload)
        line = json.loads(workload) if workload.startswith("{") else {"workload": workload, "operands": []}
        self.name, self.code = (
            line["workload"],
            {h: line[h] for h in ("before", "middle", "after") if h in line},
        )
        self.kind, _, shape, *_ = self.name.split("-")
        self.grid = (1, 1, *map(int, shape.split("x")))[-3:]
        self.destroyed = False
        self.streams = []

        self.is_real, self.is_filter = self.kind in ("r2c", "c2r", "filter"), self.kind.endswith("filter")
        self.is_inverse = self.kind in ("c2r", "ic2c")
        roles = {"before": "(in)", "middle": "(factors)" * self.is_filter, "after": "(out)"}
        self.roles = [role for hook, role in roles.items() if role and hook not in line]
        self.roles += [each["name"] for each in line["operands"]]
        fields = re.search(r"-fields(\d)(?:to(\d))?", self.name)
        self.fields = (int(fields[1]), int(fields[2] or fields[1])) if fields else (1, 1)
        bare = re.sub(r"-fields\w+", "", self.name)
        if "middle" in line and re.search(r"-d[cs]t\d(xd[cs]t\d)*(-|$)", bare):  # its factors would be real
            bare = re.sub(r"(-b\d+)?$", r"-real\1", bare, count=1)
        self.bare = _library.arrays_of(bare)
        real_sides = {"r2c": ["before"], "c2r": ["after"], "filter": ["before", "after"]}.get(self.kind, [])
        if self.kind == "r2r" or (self.is_filter and re.search(r"-d[cs]t\d(xd[cs]t\d)*(-|$)", self.name)):
            real_sides = ["before", "middle", "after"]
        self.hooks = {
            hook: FakeHook(
                workload,
                hook,
                "Real" if hook in real_sides else "Complex",
                max(self.fields) if fields and hook == "middle" else 0,
            )
            for hook in self.code
        }

    def execute(self, addresses):
        assert not self.destroyed
        assert not self.skipped
        operands = list(zip(self.roles, addresses, self.arrays, strict=True))
        memories = {role: memory_of(address, array) for role, address, array in operands}
        written = {role for role, _, array in operands if array.written}
        x, table, out = (
            memories[r].numpy() if r in memories else None for r in ("(in)", "(factors)", "(out)")
        )
        if not self.code:
            assert (
                addresses[0] == addresses[-1] if self.arrays[0].inplace else not np.may_share_memory(x, out)
            )
            assert table is None or not np.may_share_memory(table, x)

        grid, axes, is_real, is_inverse = self.grid, (2, 3, 4), self.is_real, self.is_inverse
        forward, inverse = (np.fft.rfftn, np.fft.irfftn) if is_real else (np.fft.fftn, np.fft.ifftn)
        counts = self.bare[0 if is_inverse else 1].extents[2:]
        modes = [np.rint(np.fft.fftfreq(m) * m).astype(int) for m in counts]
        modes[2] = np.arange(counts[2]) if is_real else modes[2]
        if walls := FakeWalls.of(self.name, grid):
            forward, inverse, modes = walls.forward, walls.inverse, walls.modes(counts)

        def through(hook, value):
            return self.hooks[hook].run(value, memories, written if hook == "after" else (), modes)

        if x is None:
            batch, _, *lengths = self.bare[0].extents
            x = through("before", np.full((batch, self.fields[0], *lengths), np.nan))
        kept = (..., *np.ix_(*modes))
        result = x if is_inverse else forward(x, grid, axes)[kept]
        if "-adjoint" in self.name:
            result = result * np.where(2 * modes[2] % grid[2] == 0, 1, 0.5 if is_inverse else 2)
        if self.is_filter:
            result = through("middle", result)[:, : self.fields[1]] if table is None else result * table
        if is_inverse or self.is_filter:
            spectrum = walls.shape if walls else (*grid[:2], grid[2] // 2 + 1 if is_real else grid[2])
            whole = np.zeros((*result.shape[:2], *spectrum), complex)
            whole[kept] = result
            result = inverse(whole, grid, axes, norm="forward")[(..., *map(slice, self.bare[-1].extents[2:]))]
        if out is None:
            through("after", result * self.scale)
        else:
            out[...] = result * self.scale


class FakeRuntime:
    def __init__(self, monkeypatch):
        self.plans = []
        self.source = ON_DEMAND
        self.reason = Reason.TIME_SPENT  # where the source is cuFFT
        self.capturing = False
        self.workspace_bytes = 64
        self.free_bytes = 1 << 30
        self.memory = {}
        self.events = []  # each launch's stream, and each pair of streams that was ordered
        fakes = {
            _library: {
                "plan_create": self._create,
                "plan_describe": lambda plan: plan.description.encode(),
                "plan_destroy": lambda plan: setattr(plan, "destroyed", True),
                "plan_is_miss": lambda plan: plan.source != TUNED,
                "plan_reason": lambda plan: (plan.reason, plan.reason.name),
                "plan_source": lambda plan: plan.source,
                "plan_workspace_size": lambda plan: self.workspace_bytes,
                "execute_with": self._execute,
            },
            _cuda: {
                "current_device": lambda: 0,
                "device_count": lambda: 2,
                "require_usable": lambda ordinal: None,
                "free_bytes": lambda ordinal: self.free_bytes,
                "order": lambda *streams: self.events.append(streams),
                "has_context": lambda ordinal: True,
                "is_capturing": lambda ordinal: self.capturing,
                "is_captured": lambda stream: self.capturing,
                "synchronize": lambda: None,
                "using": contextlib.nullcontext,
                "allocate": self._allocate,
                "free": self.memory.pop,
            },
            state: {
                "current_stream": lambda ordinal: 7 if self.capturing else 0,
                "is_on_gpu": lambda x: x.device.type == "cpu",
            },
            _plans: {"ordinal_of": lambda device: 0},
        }
        for module, functions in fakes.items():
            for name, fake in functions.items():
                monkeypatch.setattr(module, name, fake)

    def launched(self):
        return [plan.name for plan in self.plans if plan.streams]

    def _allocate(self, size):
        block = ctypes.create_string_buffer(size)
        self.memory[ctypes.addressof(block)] = block
        return ctypes.addressof(block)

    def _create(self, *arguments):
        self.plans.append(FakePlan(*arguments, self.source, self.reason))
        return self.plans[-1]

    def _execute(self, plan, packed, count, workspace, workspace_bytes, stream):
        ctypes.memset(workspace, 0xFF, workspace_bytes)
        plan.streams.append(stream)
        self.events.append(stream)
        plan.execute(struct.unpack(f"{count}P", packed))
        return 0
