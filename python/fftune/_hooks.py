"""A workload with the user's code, as the JSON line that the library takes in place of a name."""

import ctypes
import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# In the order of the library's fftune_type.
TYPES = {
    "float32": "f32",
    "float64": "f64",
    "complex64": "c64",
    "complex128": "c128",
    "float16": "f16",
    "bfloat16": "bf16",
    "bool": "bool",
}
MAX_OPERANDS, MAX_CODE_BYTES, MAX_FIELDS, MAX_COMPONENTS = 24, 16 << 10, 9, 81

_PARTS: dict[str, Any] = {"float32": ctypes.c_float, "complex64": ctypes.c_float, "bool": ctypes.c_bool}


class Operand(NamedTuple):
    name: str
    dtype: str
    strides: tuple[int, ...] | None = None  # of batch, field or component, z, y and x; None is dense
    components: int = 0
    on_host: bool = False


def line_of(name: str, code: Mapping[str, str], operands: Sequence[Operand]) -> str:
    """`code` is by hook. Without any, this is the name."""

    def entry(operand: Operand) -> dict[str, Any]:
        fields = {**operand._asdict(), "dtype": None, "type": TYPES[operand.dtype]}
        return {key: value for key, value in fields.items() if value}

    if not (code or operands):
        return name
    return json.dumps({"workload": name, **code, "operands": [entry(operand) for operand in operands]})


def name_of(workload: str) -> str:
    """What a message calls a name or a line."""
    return f"{json.loads(workload)['workload']} with hooks" if workload.startswith("{") else workload


def mentions(code: str, pattern: str) -> bool:
    return re.search(rf"(?<![\w.]){pattern}", re.sub(r"//.*|/\*[\s\S]*?\*/", " ", code)) is not None


def broadcast_strides(
    shape: Sequence[int], strides: Sequence[int], batch: int, lengths: Sequence[int]
) -> tuple[int, ...] | None:
    """Those that spread an array over a batch of items with these lengths, if any do."""
    axes = [(1, 0)] * (len(lengths) - len(shape)) + list(zip(shape, strides, strict=True))
    outer, inner = [axis for axis in axes[: -len(lengths)] if axis[0] != 1], axes[-len(lengths) :]
    step = outer[-1][1] if outer else 0
    fits = (
        all(stride >= 0 and stride % 1 == 0 for length, stride in axes if length != 1)
        and all(length in (1, wanted) for (length, _), wanted in zip(inner, lengths, strict=True))
        and (not outer or math.prod(length for length, _ in outer) == batch)
        and all(outer[a][1] == outer[a + 1][0] * outer[a + 1][1] for a in range(len(outer) - 1))
    )
    return (int(step), *(int(stride) * (length != 1) for length, stride in inner)) if fits else None


def host_scalar(value: Any, dtype: str) -> Any:
    """Its memory, which must outlive the launch."""
    parts = (value.real, value.imag) if dtype.startswith("complex") else (value,)
    return (_PARTS.get(dtype, ctypes.c_double) * len(parts))(*parts)
