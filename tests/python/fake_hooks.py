"""Runs a hook as a plain loop on the host, compiled with the library's own vocabulary."""

import ctypes
import functools
import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch

_VOCABULARY = Path(__file__).parents[2] / "kernels" / "device" / "vocabulary.cuh"
_TYPES = {"f64": "double", "c64": "Complex", "c128": "ComplexOf<double>", "bool": "bool"}
_SOURCE = """#define FFTUNE_DEVICE static inline
#define FFTUNE_F64 {is_double:d}
#include "{vocabulary}"
namespace hook {{
extern "C" void run(void** _arrays, long _count) {{ for (long _i = 0; _i < _count; ++_i) {{ {body} }} }}
}}
"""


def memory_of(address, array):
    """A tensor, as NumPy has no bfloat16."""
    dtype = getattr(torch, array.dtype)
    span = 1 + sum((n - 1) * stride for n, stride in zip(array.extents, array.strides, strict=True))
    memory = (ctypes.c_char * (span * dtype.itemsize)).from_address(address)
    return torch.frombuffer(memory, dtype=dtype).as_strided(tuple(array.extents), tuple(array.strides))


@functools.cache
def _compiled(body, is_double):
    source = _SOURCE.format(is_double=is_double, vocabulary=_VOCABULARY, body=body)
    with tempfile.NamedTemporaryFile(suffix=".so") as library:
        command = ["g++", "-std=c++14", "-shared", "-fPIC", "-nostdlib", "-xc++", "-", "-o", library.name]
        if (compiler := subprocess.run(command, input=source, text=True, capture_output=True)).returncode:
            raise ValueError(compiler.stderr)
        return ctypes.CDLL(library.name).run


class FakeHook:
    def __init__(self, line, hook, value_type, fields):
        """`fields` is the length of `value`, where that is an array."""
        workload = json.loads(line)
        self.is_double, self.fields, self.value_type = "-f64" in workload["workload"], fields, value_type
        self.operands = [
            each for each in workload["operands"] if re.search(rf"\b{each['name']}\b", workload[hook])
        ]
        self.variables = [("value", value_type, fields, True)]
        for each in self.operands:
            kind = _TYPES.get(each["type"], "Real")
            self.variables.append((each["name"], kind, each.get("components", 0), hook == "after"))
        on_spectrum = hook == "middle" or workload["workload"].startswith(
            ("c2r", "ic2c") if hook == "before" else ("r2c", "c2c", "r2r")
        )
        self.on_spectrum = on_spectrum
        names = ["item", "field", *(f"{'k' if on_spectrum else 'i'}{axis}" for axis in "zyx")]
        self.variables += [(name, "int", 0, False) for name in names]
        body = ""
        for index, (name, kind, length, is_mutable) in enumerate(self.variables):
            at = f"(({kind}*)_arrays[{index}] + _i * {length or 1})"
            body += f"{'' if is_mutable else 'const '}{kind}" + (
                f"* {name} = {at};" if length else f"& {name} = *{at};"
            )
        self.loop = _compiled(f"{body} {{\n{workload[hook]}\n}}", self.is_double)

    def run(self, value, memories, written, modes):
        """`value` has the axes batch, field, z, y and x, as has each operand's memory."""
        real, complex_ = (
            (torch.float64, torch.complex128) if self.is_double else (torch.float32, torch.complex64)
        )
        dtypes = {
            "Real": real,
            "Complex": complex_,
            "double": torch.float64,
            "int": torch.int32,
            "bool": torch.bool,
        }
        shape = (len(value), 1 if self.fields else value.shape[1], *value.shape[2:])
        points = np.ix_(
            *map(np.arange, shape[:2]), *(modes if self.on_spectrum else map(np.arange, shape[2:]))
        )
        if self.fields:
            value = np.pad(value, [(0, 0), (0, self.fields - value.shape[1]), *[(0, 0)] * 3])
        sources = [value, *(memories[each["name"]] for each in self.operands), *points]
        arrays = []
        for source, (_, kind, length, _) in zip(sources, self.variables, strict=True):
            whole = torch.as_tensor(source).expand(shape[0], length or shape[1], *shape[2:]).movedim(1, -1)
            arrays.append(torch.empty(whole.shape, dtype=dtypes.get(kind, torch.complex128)).copy_(whole))
        addresses = (ctypes.c_void_p * len(arrays))(*(array.data_ptr() for array in arrays))
        self.loop(addresses, ctypes.c_long(int(np.prod(shape))))
        for each, array in zip(self.operands, arrays[1:], strict=False):
            if each["name"] in written:
                memories[each["name"]].copy_(array.movedim(-1, 1))
        return arrays[0].movedim(-1, 1).numpy()
