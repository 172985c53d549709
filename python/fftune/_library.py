"""libfftune's C interface. fftune/fftune.h documents it."""

import ctypes
import os
import weakref
from ctypes import byref, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

# Not resolved: the library looks for tables beside this path, and a Hugging Face cache links each file.
FOLDER = Path(__file__).absolute().parent / "native" / "lib"
SONAME = "libfftune.so.0"

_library = ctypes.CDLL(str(FOLDER / SONAME))


def _bind(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *parameters)((f"fftune_{name}", _library))


execute = _bind("execute", c_int, c_void_p, c_void_p, c_void_p, c_void_p, c_size_t, c_void_p)
plan_describe = _bind("plan_describe", c_char_p, c_void_p)
plan_destroy = _bind("plan_destroy", None, c_void_p)
plan_is_miss = _bind("plan_is_miss", c_int, c_void_p)
plan_source = _bind("plan_source", c_int, c_void_p)
plan_workspace_size = _bind("plan_workspace_size", c_size_t, c_void_p)
_last_error = _bind("last_error", c_char_p)
_plan_create = _bind("plan_create", c_int, c_void_p, c_void_p, c_void_p, c_void_p)
_table_close = _bind("table_close", None, c_void_p)
_table_open = _bind("table_open", c_int, c_char_p, c_void_p)
_workload_parse = _bind("workload_parse", c_int, c_char_p, c_void_p)

SOURCE_ON_DEMAND = 4  # an fftune_source
MAY_MAKE, ONLY_STORED = 1, 2  # values of fftune_options.on_demand

_EXCEPTIONS = {1: ValueError, 2: OSError, 3: OSError, 6: MemoryError}  # by fftune_status


class _Options(ctypes.Structure):
    _fields_ = (("scale", c_double), ("flags", c_int32 * 2), ("on_demand", c_int32), ("rest", c_int32 * 27))


def check(status: int) -> None:
    if status:
        raise _EXCEPTIONS.get(status, RuntimeError)(_last_error().decode(errors="replace"))


def _c_string(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a null character")
    return encoded


class Table:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.handle = c_void_p()
        check(_table_open(_c_string(path), byref(self.handle)))
        weakref.finalize(self, _table_close, self.handle)


def plan_create(table: Table | None, workload: str, scale: float, on_demand: int) -> c_void_p:
    """Loads a plan for the current device. The caller owns it."""
    parsed = (c_int64 * 16)()  # an fftune_workload, whose size is fixed
    check(_workload_parse(_c_string(workload), parsed))
    plan = c_void_p()
    options = _Options(scale, on_demand=on_demand)
    check(_plan_create(table.handle if table else None, parsed, byref(options), byref(plan)))
    return plan
