"""What a prepared call needs of each of its operands, and reading them from any library's arrays."""

import functools
import importlib
import math
import numbers
import re
import sys
from collections.abc import Mapping
from typing import Any

from . import _hooks, _library

_DTYPES = {
    "<f4": "float32",
    "<f8": "float64",
    "<c8": "complex64",
    "<c16": "complex128",
    "<f2": "float16",
    "|b1": "bool",
}
_BYTES = {"float16": 2, "float32": 4, "float64": 8, "complex64": 8, "complex128": 16}
_OTHER_DOMAIN = {"float32": "complex64", "float64": "complex128"}
_OTHER_DOMAIN.update({value: key for key, value in _OTHER_DOMAIN.items()})
_MAX_REMEMBERED_LAYOUTS = 64

Lengths = tuple[int, ...]


@functools.cache
def _torch_state() -> Any:
    return importlib.import_module("._torch.state", __package__)


def _dense_strides(shape: Lengths) -> Lengths:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _steps(shape: Lengths, strides: Lengths, rank: int) -> list[tuple[int, int]]:
    """The length and stride of each axis longer than 1, with those before the last `rank` joined if even."""
    axes = [axis for axis in zip(shape, strides, strict=True) if axis[0] != 1]
    while len(axes) > rank + 1 and axes[0][1] == axes[1][0] * axes[1][1]:
        axes[:2] = [(axes[0][0] * axes[1][0], axes[1][1])]
    return axes


class Array:
    """An array on the GPU. This class takes any, and notes its layout."""

    def __init__(self, role: str, written: bool = False) -> None:
        self._role, self._written = role, written
        self._accepted: set[tuple[object, ...]] = set()

    def read(self, array: Any) -> tuple[int, int | None]:
        """The array's address, and the stream on which its library would use it."""
        torch = sys.modules.get("torch")
        if torch and isinstance(array, torch.Tensor):  # whose interface is slow, and names no stream
            return self._read_tensor(array)
        try:
            interface = array.__cuda_array_interface__
        except AttributeError:
            raise TypeError(
                f"{self._role} is a {type(array).__name__}; it must be an array on the GPU, such as CuPy's"
            ) from None
        address, read_only = interface["data"]
        if (self._written and read_only) or interface.get("mask") is not None:
            raise ValueError(f"{self._role} is read-only or masked. For JAX, start it with `fftune run`")
        strides = interface.get("strides")
        layout = (interface["typestr"], tuple(interface["shape"]), strides and tuple(strides))
        if layout not in self._accepted:
            dtype = _DTYPES.get(layout[0], layout[0])
            # A stride of part of an element then equals none of ours.
            steps = tuple(stride / _BYTES.get(dtype, 1) for stride in strides or ())
            self._accept(layout, dtype, layout[1], steps or _dense_strides(layout[1]))
        return address, interface.get("stream")

    def _read_tensor(self, tensor: Any) -> tuple[int, int]:
        state = _torch_state()
        if not state.is_on_gpu(tensor):
            raise ValueError(f"{self._role} is on device {tensor.device}; fftune runs on CUDA devices only")
        if state.needs_gradient(tensor):
            raise ValueError(f"{self._role} requires a gradient; use fftune.fft or fftune.filter for that")
        if state.is_lazy(tensor):
            raise ValueError(f"{self._role} is a conjugate or negative view; clone it")
        layout = (tensor.dtype, tensor.shape, tensor.stride())
        if layout not in self._accepted:
            self._accept(layout, str(tensor.dtype).removeprefix("torch."), tuple(tensor.shape), layout[2])
        if self._written:
            state.mark_written(tensor)
        return tensor.data_ptr(), state.current_stream(tensor.get_device())

    def _accept(self, layout: tuple[object, ...], dtype: str, shape: Lengths, strides: Lengths) -> None:
        self._check(dtype, shape, strides)
        if len(self._accepted) < _MAX_REMEMBERED_LAYOUTS:
            self._accepted.add(layout)

    def _check(self, dtype: str, shape: Lengths, strides: Lengths) -> None:
        self.dtype, self.shape, self.strides = dtype, shape, strides


class _Own(Array):
    """A workload's input, its output or its factors."""

    def __init__(self, role: str, array: _library.Array, shared: bool) -> None:
        """One that is `shared` by reals and their spectrum may be any dense array that holds its span."""
        super().__init__(role, written=role == "out")
        shape, strides = list(array.extents), list(array.strides)
        if role == "factors":
            shape[0], strides[0] = 1, math.prod(shape[1:])
        if shared and array.dtype.startswith("float"):  # real rows are padded
            shape[-1] = 2 * (shape[-1] // 2 + 1)
        self._dtypes = [array.dtype, _OTHER_DOMAIN[array.dtype]][: 1 + shared]
        self._shape, self._strides = tuple(shape), tuple(strides)
        rank = sum(length != 1 for length in shape[1:])
        dense = _steps(self._shape, _dense_strides(self._shape), rank)
        self._raw = shared or _steps(self._shape, self._strides, rank) != dense

    def _check(self, dtype: str, shape: Lengths, strides: Lengths) -> None:
        if dtype not in self._dtypes:
            raise TypeError(f"{self._role} has dtype {dtype}; it must be {self._dtypes[0]}")
        rank = sum(length != 1 for length in self._shape[1:])
        steps, wanted = _steps(shape, strides, rank), _steps(self._shape, self._strides, rank)
        span = 1 + sum((length - 1) * stride for length, stride in wanted)
        holds_span = (
            self._raw
            and steps == _steps(shape, _dense_strides(shape), rank)
            and math.prod(shape) * _BYTES[dtype] >= span * _BYTES[self._dtypes[0]]
        )
        if not (holds_span or (steps == wanted and dtype == self._dtypes[0])):
            raise ValueError(
                f"{self._role} has shape {shape} and strides {tuple(map(int, strides))}, in elements; "
                f"it must have shape {tuple(length for length, _ in wanted)} "
                f"and strides {tuple(stride for _, stride in wanted)}"
                + (f", or be contiguous and hold {span} {self._dtypes[0]} values" if self._raw else "")
            )


class _Declared(Array):
    """An array that a hook names. It must be laid out as its example is."""

    def __init__(self, example: Array, written: bool) -> None:
        super().__init__(example._role, written)
        self._example = example

    def _check(self, dtype: str, shape: Lengths, strides: Lengths) -> None:
        def layout(shape: Lengths, strides: Lengths) -> list[Lengths]:
            axes = zip(range(-len(shape), 0), shape, strides, strict=True)
            return [axis for axis in axes if axis[1] != 1]

        example = self._example
        if dtype != example.dtype:
            raise TypeError(f"{self._role} has dtype {dtype}; it must be {example.dtype}, as its example has")
        if layout(shape, strides) != layout(example.shape, example.strides):
            raise ValueError(
                f"{self._role} has shape {shape} and strides {tuple(map(int, strides))}, in elements; "
                f"it must have those of its example, {example.shape} and {tuple(map(int, example.strides))}"
            )


def _is_bool(value: Any) -> bool:
    return type(value).__name__ in ("bool", "bool_")  # Python's or NumPy's


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Complex) or _is_bool(value)


class Scalar:
    """A number on the host that a hook names."""

    def __init__(self, role: str, dtype: str) -> None:
        self._role, self._dtype = role, dtype

    def memory(self, value: Any) -> Any:
        kind = numbers.Complex if self._dtype.startswith("complex") else numbers.Real
        if not (_is_bool(value) or (isinstance(value, kind) and self._dtype != "bool")):
            wanted = "a bool" if self._dtype == "bool" else f"a {kind.__name__.lower()} number"
            raise TypeError(
                f"{self._role} is a {type(value).__name__}; it must be {wanted}, as its example is"
            )
        return _hooks.host_scalar(value, self._dtype)


Operands = dict[str, Array | Scalar]


def _own(name: str, code: Mapping[str, str], arrays: list[_library.Array]) -> Operands:
    roles = ["x"] * ("before" not in code)
    roles += ["factors"] * ("filter" in name.lower() and "middle" not in code)
    roles += ["out"] * ("after" not in code)
    shared = bool(roles and arrays[0].inplace) and arrays[0].type != arrays[len(roles) - 1].type
    return {role: _Own(role, array, shared) for role, array in zip(roles, arrays, strict=False)}


def _scalar_dtype(value: Any, is_double: bool) -> str:
    real = "float64" if is_double else "float32"
    return "bool" if _is_bool(value) else real if isinstance(value, numbers.Real) else _OTHER_DOMAIN[real]


def _strides(example: Array, array: _library.Array, rank: int, has_fields: bool) -> Lengths:
    batch, fields, *grid = array.extents
    lengths = [fields] * has_fields + grid[-rank:]
    if (strides := _hooks.broadcast_strides(example.shape, example.strides, batch, lengths)) is None:
        raise ValueError(
            f"{example._role} has shape {example.shape} and strides {tuple(map(int, example.strides))}, in "
            f"elements; it must broadcast to {(*[batch] * (batch > 1), *lengths)}, with no negative stride, "
            "and with axes that one stride can step through in place of a batch"
        )
    return (strides[0], strides[1] * has_fields, *[0] * (3 - rank), *strides[-rank:])


def operands_of(name: str, code: Mapping[str, str], examples: Mapping[str, Any]) -> tuple[str, Operands]:
    """The workload as the library takes it, and its operands in the order of a launch."""
    if not (code or examples):
        return name, _own(name, code, _library.arrays_of(name))
    parts = name.lower().split("-")
    shape = next((part for part in parts if re.fullmatch(r"\d+(x\d+)*", part)), "")
    rank, has_fields = shape.count("x") + 1, any(part.startswith("fields") for part in parts)
    arrays: dict[str, Array] = {}
    declared = []
    for role, value in examples.items():
        if _is_number(value):
            declared.append(_hooks.Operand(role, _scalar_dtype(value, "f64" in parts), on_host=True))
            continue
        (example := arrays.setdefault(role, Array(role))).read(value)
        if example.dtype not in _hooks.TYPES:
            raise TypeError(f"{role} has dtype {example.dtype}; it must be one of {', '.join(_hooks.TYPES)}")
        middle, components = code.get("middle", ""), 0
        if has_fields and len(example.shape) > rank and _hooks.mentions(middle, rf"{re.escape(role)}\b"):
            components = example.shape[-rank - 1]
            components *= components > 1 or _hooks.mentions(middle, rf"{re.escape(role)}\s*\[")
        is_scalar = math.prod(example.shape) == 1  # which hooks on both sides may name
        declared.append(_hooks.Operand(role, example.dtype, (0,) * 5 if is_scalar else None, components))

    listed = _library.arrays_of(_hooks.line_of(name, code, declared))  # which tells each operand's side
    operands = _own(name, code, listed)
    for index, array in enumerate(listed[len(operands) :]):
        role = declared[index].name
        if role in operands or role == "stream":
            raise ValueError(f"an operand is called {role}, as is an argument of this call; rename it")
        if role in arrays:
            operands[role] = _Declared(arrays[role], bool(array.written))
            if declared[index].strides is None:
                strides = _strides(arrays[role], array, rank, has_fields)
                declared[index] = declared[index]._replace(strides=strides)
        else:
            operands[role] = Scalar(role, declared[index].dtype)
    return _hooks.line_of(name, code, declared), operands
