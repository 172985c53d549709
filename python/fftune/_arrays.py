"""Prepared calls for any workload, on the GPU arrays of any library."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

from . import _cuda, _hooks, _library, _plans
from ._operands import Operands, Scalar, operands_of


def _stream_handle(stream: Any) -> int:
    for name in ("cuda_stream", "ptr"):  # PyTorch's and CuPy's
        if hasattr(stream, name):
            return int(getattr(stream, name))
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    if isinstance(stream, float) or not hasattr(stream, "__int__"):
        raise TypeError(f"stream is a {type(stream).__name__}; it must be a CUDA stream or its handle")
    return int(stream)


def _streams_to_join(stream: int, others: set[Any]) -> set[Any]:
    """An event cannot cross the border of a capture, and a graph runs where its owner launches it."""
    others = {other or _cuda.LEGACY_STREAM for other in others} - {stream or _cuda.LEGACY_STREAM}
    return {other for other in others if _cuda.is_captured(other) == _cuda.is_captured(stream)}


class Call:
    """A workload with its plan and workspace. It serves one stream at a time; a copy can serve another."""

    def __init__(
        self,
        workload: str,
        scale: float,
        ordinal: int,
        allocate: Callable[[int], Any] | None = None,
        operands: Operands | None = None,
    ) -> None:
        self._operands = operands or operands_of(workload, {}, {})[1]
        self._arguments = (workload, scale, ordinal, None, self._operands)
        self._plan = _plans.plan_for(workload, ordinal, scale, own_batch=True)
        size = self._plan.workspace_bytes
        self.workspace: Any = allocate(size) if allocate else None  # a tensor, for memory from PyTorch's pool
        self._address = 0 if self.workspace is None else self.workspace.data_ptr()
        if size and not allocate:
            with _cuda.using(ordinal):
                address = self._address = _cuda.allocate(size)
            _plans.release_after(self, ordinal, lambda: _cuda.free(address))

    def __reduce__(self) -> tuple[object, ...]:
        return Call, self._arguments

    @property
    def description(self) -> str:
        """Which plan was chosen, and why."""
        return self._plan.description

    def __call__(
        self, /, x: Any = None, out: Any = None, factors: Any = None, stream: Any = None, **operands: Any
    ) -> Any:
        """Enqueues the workload, by default on the stream that the arrays' library uses. Returns `out`.

        It runs after what each array's stream holds now, and before what that stream gets later.
        """
        for role, value in (("x", x), ("out", out), ("factors", factors)):
            if value is not None:
                operands[role] = value
        if operands.keys() != self._operands.keys():
            raise TypeError(self._complaint(operands))
        addresses, streams, scalars = [], {}, []
        for role, operand in self._operands.items():
            if isinstance(operand, Scalar):
                scalars.append(operand.memory(operands[role]))
                addresses.append(ctypes.addressof(scalars[-1]))
            else:
                address, streams[role] = operand.read(operands[role])
                addresses.append(address)
        if stream is None:
            handle = streams.get("x") or streams.get("out") or next(filter(None, streams.values()), 0)
        else:
            handle = _stream_handle(stream)
        others: set[Any] = {*streams.values()} - {None, handle}
        if others := others and _streams_to_join(handle, others):
            with _cuda.using(self._plan.ordinal):
                for other in others:
                    _cuda.order(other, handle)
                self.launch(addresses, handle, owner=self)
                for other in others:
                    _cuda.order(handle, other)
        else:
            self.launch(addresses, handle, owner=self)
        return out

    def _complaint(self, given: dict[str, Any]) -> str:
        missing = ", ".join(role for role in self._operands if role not in given)
        extra = ", ".join(role for role in given if role not in self._operands)
        faults = [f"needs {missing}"] * bool(missing) + [f"takes no {extra}"] * bool(extra)
        name = _hooks.name_of(self._arguments[0])
        return f"{name} {' and '.join(faults)}; its operands are {', '.join(self._operands)}"

    def launch(self, operands: Sequence[int], stream: int, owner: object) -> None:
        self._plan.launch(operands, self._address, stream, owner)


def prepare(
    name: str,
    scale: float = 1,
    *,
    before: str | None = None,
    middle: str | None = None,
    after: str | None = None,
    **operands: Any,
) -> Call:
    """Plans a workload such as "r2c-f32-96x96x144" on the current device, for CuPy, Numba or PyTorch.

    Returns `call(x, out, factors=None, stream=None)`. Nothing is normalised, beyond multiplying by `scale`.

    `before`, `middle` and `after` are statements of CUDA C++ that take the place of `x`, `factors` and `out`.
    Each other keyword is an operand that they name, with an example: a number, or an array that broadcasts to
    the signal or the spectrum. The call then takes each operand by keyword.
    """
    hooks = {"before": before, "middle": middle, "after": after}
    code = {hook: text for hook, text in hooks.items() if text is not None}
    for role, text in {"the workload": name, **code}.items():
        if not isinstance(text, str):
            wanted = "a string of CUDA C++" if role in code else "a name, as 'r2c-f32-64x64x64'"
            raise TypeError(f"{role} is a {type(text).__name__}; it must be {wanted}")
        if role in code and not text.strip():
            raise ValueError(f"{role} is empty; leave it out, or give it a statement")
    if operands and not code:
        raise TypeError(f"there is no hook to name {', '.join(operands)}; give before, middle or after")
    workload, readers = operands_of(name, code, operands)
    _library.arrays_of(workload)
    if scale == 0:  # which the library would take for its default
        raise ValueError("scale is 0; it must be a finite number other than 0")
    return Call(workload, float(scale), _plans.ordinal_of("cuda"), None, readers)
