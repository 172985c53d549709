"""A transform as autograd, torch.func and torch.compile each need to see it."""

from typing import Any

import torch
from torch import Tensor

from . import state
from .bases import inverse_of, scale_ends
from .by_torch import by_torch
from .layouts import Transform
from .routes import Route, route_for

# Named after the package, so that the wheel and copies in the Hugging Face layout can share a process.
NAMESPACE = __name__.partition(".")[0]
# torch.compile keeps backward graphs on disk, by the operators' names. Change this when a gradient changes.
_OVERLOAD = "v3"

_ADJOINT = {"r2c": "c2r", "c2r": "r2c", "c2c": "ic2c", "ic2c": "c2c"}


def register(name: str, schema: str, run: Any, fake: Any, function: Any = None) -> Any:
    """Defines an operator, with the gradient of an autograd function if it has one, and returns it.

    torch.library.custom_op would import the compiler at the first call, which takes seconds.
    """
    qualified = f"{NAMESPACE}::{name}.{_OVERLOAD}"
    # Any strides will do. Inductor would otherwise restore the traced ones, and cannot copy complex values.
    torch.library.define(qualified, schema, tags=(torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout))
    torch.library.impl(qualified, "default", run)
    torch.library.register_fake(qualified, fake)
    if function:
        torch.library.register_autograd(qualified, function.backward, setup_context=function.save)
    return getattr(getattr(getattr(torch.ops, NAMESPACE), name), _OVERLOAD)


def _adjoint(gradient: Tensor, transform: Transform) -> Tensor:
    if walls := transform.walls:
        axes, inverses = transform.axes, [inverse_of(basis) for basis in walls]
        back = apply(scale_ends(gradient, axes, inverses, 2), transform._replace(kind="x".join(inverses)))
        return scale_ends(back, axes, walls, 0.5, in_place=True)
    # Each direction is the other's adjoint, except that c2r counts mirrored columns twice.
    adjoint = transform.is_real and not transform.adjoint
    return apply(gradient, transform._replace(kind=_ADJOINT[transform.kind], adjoint=adjoint))


class _Eager(torch.autograd.Function):
    """Reverse mode alone. Without `setup_context`, PyTorch applies a function several times as fast."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, route: Route) -> Tensor:
        ctx.transform = route.transform
        return route.run(x)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _adjoint(gradients[0], ctx.transform), None


def transform_of(kind: str, axes: Any, grid: Any, signal: Any, modes: Any, *rest: Any) -> Transform:
    return Transform(kind, tuple(axes), tuple(grid), tuple(signal), tuple(modes), *rest)


class _General(torch.autograd.Function):
    """Adds forward mode and torch.func to the operator. torch.compile cannot trace it."""

    @staticmethod
    def forward(x: Tensor, *transform: Any) -> Tensor:
        result: Tensor = operator(x, *transform)
        return result

    @staticmethod
    def save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.transform = transform_of(*inputs[1:])

    setup_context = save

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return _adjoint(gradients[0], ctx.transform), *(None,) * len(ctx.transform)

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor) -> Tensor:
        return apply(tangents[0], ctx.transform).contiguous()

    @staticmethod
    def vmap(
        _: Any, mapped: tuple[Any, ...], x: Tensor, kind: str, axes: Any, *rest: Any
    ) -> tuple[Tensor, int]:
        shifted = [axis + 1 for axis in axes]
        return apply(x.movedim(mapped[0], 0), transform_of(kind, shifted, *rest)), 0


def _run(x: Tensor, *transform: Any) -> Tensor:
    x = state.resolved(x)
    return route_for(x, transform_of(*transform)).run(x).contiguous()


def _fake(x: Tensor, *arguments: Any) -> Tensor:
    transform = transform_of(*arguments)
    return x.new_empty(transform.output_shape(x.shape), dtype=transform.output_dtype(x.dtype))


_SCHEMA = (
    "(Tensor x, str kind, int[] axes, SymInt[] grid, SymInt[] signal, SymInt[] modes, "
    "float power, bool adjoint) -> Tensor"
)
operator = register("transform", _SCHEMA, _run, _fake, _General)


def follow(route: Route, x: Tensor) -> Tensor:
    """For a direct tensor that is not lazy."""
    if state.needs_gradient(x):
        result: Tensor = _Eager.apply(x, route)
        return result
    return route.run(x)


def apply(x: Tensor, transform: Transform) -> Tensor:
    """For any tensor, by the cheapest way that its observers allow."""
    if state.is_direct(x):
        x = state.resolved(x)
        return follow(route_for(x, transform), x)
    if state.is_exporting():  # the program must load without us
        return by_torch(x, transform)
    call: Any = operator if torch.compiler.is_compiling() else _General.apply
    result: Tensor = call(x, *transform)
    return result
