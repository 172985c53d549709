"""libfftune's C interface. fftune/fftune.h documents it."""

import ctypes
import enum
import os
import weakref
from ctypes import byref, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from . import _hooks

# Not resolved: the library looks for tables beside this path, and a Hugging Face cache links each file.
FOLDER = Path(__file__).absolute().parent / "native" / "lib"
SONAME = "libfftune.so.0"

_library = ctypes.CDLL(str(FOLDER / SONAME))


def _bind(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *parameters)((f"fftune_{name}", _library))


execute_with = _bind("execute_with", c_int, c_void_p, c_char_p, c_size_t, c_void_p, c_size_t, c_void_p)
plan_describe = _bind("plan_describe", c_char_p, c_void_p)
plan_destroy = _bind("plan_destroy", None, c_void_p)
plan_is_miss = _bind("plan_is_miss", c_int, c_void_p)
plan_source = _bind("plan_source", c_int, c_void_p)
plan_workspace_size = _bind("plan_workspace_size", c_size_t, c_void_p)
_last_error = _bind("last_error", c_char_p)
_plan_create = _bind("plan_create_named", c_int, c_void_p, c_char_p, c_void_p, c_void_p, c_void_p)
_plan_reason = _bind("plan_reason", c_int, c_void_p, c_void_p)
_table_close = _bind("table_close", None, c_void_p)
_table_open = _bind("table_open", c_int, c_char_p, c_void_p)
_workload_arrays = _bind("workload_arrays", c_int, c_char_p, c_void_p, c_size_t, c_void_p)

SOURCE_CUFFT = 3  # an fftune_source
OnDemand = enum.IntEnum("OnDemand", "NEVER DEFAULT ALLOWED STORED OWN_BATCH", start=-1)
Reason = enum.IntEnum(
    "Reason",
    "NONE CUFFT_WON BEYOND_KERNELS TURNED_OFF NOT_STORED TIME_SPENT OUT_OF_MEMORY PLANNING_FAILED NEAR_BATCH",
    start=0,
)

_EXCEPTIONS = {1: ValueError, 2: OSError, 3: OSError, 6: MemoryError}  # by fftune_status


class _Options(ctypes.Structure):
    _fields_ = (
        ("scale", c_double),
        ("flags", c_int32 * 2),
        ("on_demand", c_int32),
        ("then_defaults", c_int32),
        ("skip_fallback", c_int32),
        ("rest", c_int32 * 25),
    )


def check(status: int) -> None:
    if status:
        raise _EXCEPTIONS.get(status, RuntimeError)(_last_error().decode(errors="replace"))


def _c_string(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a null character")
    return encoded


class Array(ctypes.Structure):
    """An fftune_array."""

    _fields_ = (
        ("type", c_int32),
        ("written", c_int32),
        ("extents", c_int64 * 5),
        ("strides", c_int64 * 5),
        ("bytes", c_int64),
        ("inplace", c_int32),
        ("on_host", c_int32),
        ("reserved", c_int64 * 3),
    )

    @property
    def dtype(self) -> str:
        return list(_hooks.TYPES)[int(self.type)]


def arrays_of(workload: str) -> list[Array]:
    """A plan's operands, in the order of a launch. It refuses a bad workload even without a GPU."""
    if not isinstance(workload, str):
        raise TypeError(
            f"the workload is a {type(workload).__name__}; it must be a name, as 'r2c-f32-64x64x64'"
        )
    arrays, count = (Array * (_hooks.MAX_OPERANDS + 3))(), c_size_t()
    check(_workload_arrays(_c_string(workload), arrays, len(arrays), byref(count)))
    return list(arrays[: count.value])


class Table:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.handle = c_void_p()
        check(_table_open(_c_string(path), byref(self.handle)))
        weakref.finalize(self, _table_close, self.handle)


def plan_create(
    table: Table | None, workload: str, scale: float, on_demand: int, skip_fallback: bool
) -> c_void_p:
    """Loads a plan for the current device, from the table or the default ones. The caller owns it."""
    plan = c_void_p()
    options = _Options(scale, on_demand=on_demand, then_defaults=True, skip_fallback=skip_fallback)
    check(
        _plan_create(table.handle if table else None, _c_string(workload), None, byref(options), byref(plan))
    )
    return plan


def plan_reason(plan: c_void_p) -> tuple[Reason, str]:
    detail = c_char_p()
    return Reason(_plan_reason(plan, byref(detail))), (detail.value or b"").decode(errors="replace")
