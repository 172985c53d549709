"""Turns the calls of torch.fft in Dynamo's graph into our operator, before autograd differentiates them."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._subclasses.fake_tensor import FakeTensor
from torch.fx import GraphModule, Node

from .. import derivatives, state
from ..arguments import steps_for
from . import report
from .graphs import descendants, in_order, order_of, undoing

_NAMES = {
    getattr(torch.fft, stem + axes): stem + axes
    for stem in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
    for axes in ("", "2", "n")
}
_NEED_STRIDES = ("view", "view_as", "as_strided", "as_strided_", "as_strided_scatter", "stride")
_MAY_COPY = ("reshape", "reshape_as", "flatten", "ravel", "contiguous", "to")


def _called(node: Node) -> str:
    return str(getattr(node.target, "__name__", node.target)).partition(".")[0]


def _writes(node: Node) -> bool:
    called = _called(node)
    return (
        called.endswith("_")
        or called in ("setitem", "iadd", "isub", "imul", "itruediv", "ipow")
        or bool({"out", "inplace"} & node.kwargs.keys())
    )


def _layout_shows(node: Node) -> bool:
    """Whether the program could tell our result's strides from those that it was traced with."""
    later = descendants([node])
    copies = [each for each in later if _called(each) in _MAY_COPY]
    return any(_called(each) in _NEED_STRIDES for each in later) or bool(copies and any(map(_writes, later)))


def _over_last_axes(x: Tensor, *arguments: Any) -> Tensor:
    """Hooks run only on those. The result then lies batch first, as PyTorch's does, which saves a copy."""
    transform = in_order(derivatives.transform_of(*arguments))
    order = [*(axis for axis in range(x.ndim) if axis not in transform.axes), *transform.axes]
    moves = order != sorted(order)
    transform = transform._replace(axes=tuple(map(order.index, transform.axes)))
    result: Tensor = derivatives.operator(x.permute(order) if moves else x, *transform)
    return result.permute(undoing(order)) if moves else result


def _stand_in(name: str, order: list[int] | None) -> Callable[..., Tensor]:
    """`order` is that of the result's axes in memory, if it matters."""
    usual = {"2": (-2, -1), "n": None}.get(name[-1], -1)

    def call(input: Tensor, s: Any = None, dim: Any = usual, norm: Any = None, *, n: Any = None) -> Tensor:
        s = s if n is None else n
        theirs: Callable[..., Tensor] = getattr(torch.fft, name)
        if state.is_transformed():  # the operator has no rule for torch.func
            return theirs(input, s, dim, norm)
        try:
            steps = steps_for(name, input, s, dim, norm)
        except (TypeError, ValueError):
            return theirs(input, s, dim, norm)
        x = steps.fit(input)
        for transform in steps.transforms:
            x = _over_last_axes(x, *transform)
        if order and not x.permute(order).is_contiguous():
            x = x.permute(order).contiguous().permute(undoing(order))
        return steps.finish(x)

    call.__name__ = call.__qualname__ = name
    return call


def _obstacle(node: Node) -> str:
    source: Any = node.args[0] if node.args else node.kwargs["input"]
    x = source.meta.get("example_value")
    if type(x) is not FakeTensor or not state.is_on_gpu(x):
        return "takes no plain CUDA tensor"
    if x.dtype not in (torch.float32, torch.float64, torch.complex64, torch.complex128):
        return f"takes {x.dtype}"
    if any(type(length) is int and length == 0 for length in x.shape):
        return "takes an empty tensor"
    return "is given out=" if "out" in node.kwargs else ""


def take_transforms(module: GraphModule) -> bool:
    """Says whether the graph now has any of ours."""
    found = False
    for part in module.modules():
        if not isinstance(part, GraphModule):
            continue
        for node in part.graph.nodes:
            if node.target is derivatives.operator:
                node.target, found = node.target if _layout_shows(node) else _over_last_axes, True
            if node.op != "call_function" or node.target not in _NAMES:
                continue
            if obstacle := _obstacle(node):
                report.left(node, [(node, obstacle)])
                continue
            traced = node.meta["example_value"]
            order = order_of(traced) if _layout_shows(node) else None
            node.target, found = _stand_in(_NAMES[node.target], order), True
        part.recompile()
    return found
