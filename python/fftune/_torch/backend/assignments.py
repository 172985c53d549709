"""An assignment to part of a transform's result, as `z[0, 0] = 0`, becomes a choice at each point."""

import functools

import torch
from torch import Tensor
from torch.fx import Node, map_arg

from .formulas import is_known
from .graphs import (
    BY_INDEX,
    Builder,
    arguments,
    aten,
    descendants,
    is_static,
    name,
    shows_its_storage,
    source_of,
    transform_of,
    value,
)

_WRITES = ("select_scatter", "slice_scatter", "index_put")


def _span(node: Node) -> tuple[int, range]:
    """The axis and the indices that a selection, a slice or the scatter of one names."""
    given, shape = arguments(node), value(source_of(node)).shape
    axis = given["dim"] % len(shape)
    if "index" in given:
        return axis, range(at := given["index"] % shape[axis], at + 1)
    return axis, range(shape[axis])[given["start"] : given["end"] : given["step"]]


def _is_within(like: Tensor, axis: int, start: int, stop: int) -> Tensor:
    index = torch.arange(like.shape[axis], device=like.device).view(-1, *[1] * (like.ndim - 1 - axis))
    return (index >= start) & (index < stop)


def _widened(build: Builder, scatter: Node, inside: set[Node]) -> Node | None:
    """What equals the scattered values on their span, and goes on along the whole axis."""
    (axis, span), shape = _span(scatter), value(scatter).shape
    is_selection = name(scatter) == "select_scatter"

    @functools.cache
    def wide(node: Node) -> Node | None:
        if not all(map(is_static, (node, *node.all_input_nodes))):
            return None
        traced = value(node)
        is_part = f"{name(node)}_scatter" == name(scatter) and value(source_of(node)).shape == shape
        if is_part and _span(node) == (axis, span):
            return source_of(node)
        if name(node) == "copy" and value(source := arguments(node)["src"]).dtype == traced.dtype:
            return wide(source)
        is_pointwise = torch.Tag.pointwise in getattr(node.target, "tags", ())
        if is_pointwise and node in inside and all(map(wide, node.all_input_nodes)):
            result = build(node.target, *map_arg(node.args, wide), **map_arg(node.kwargs, wide))
            return result if value(result).dtype == traced.dtype else None
        own = axis - len(shape) + traced.ndim + is_selection  # its place among the node's axes
        if own < is_selection:
            return node
        if is_selection:
            return build(aten.unsqueeze.default, node, own)
        return node if traced.shape[own] == 1 else None

    return wide(arguments(scatter)["src"])


def _choose_by_index(scatter: Node, transform: Node) -> None:
    build, base, (axis, span) = Builder(scatter), source_of(scatter), _span(scatter)
    new = _widened(build, scatter, set(descendants([transform])))
    if not new or span.step != 1 or value(new).dtype != value(base).dtype:
        return
    mask = build.traced(_is_within, base, axis, span.start, span.stop)
    mask.meta[BY_INDEX] = lambda at: f"{at[0]} >= {span.start} && {at[0]} < {span.stop}"
    build.replace(scatter, build(aten.where.self, mask, new, base))


def _choose_by_mask(put: Node) -> None:
    base, indices, new, accumulates = arguments(put).values()
    *skipped, mask = indices
    if accumulates or any(skipped) or not mask or value(mask).dtype != torch.bool or value(new).ndim:
        return
    if value(new).dtype == value(base).dtype and value(mask).device == value(base).device:
        build = Builder(put)
        for _ in range(value(base).ndim - len(skipped) - value(mask).ndim):
            mask = build(aten.unsqueeze.default, mask, -1)
        build.replace(put, build(aten.where.self, mask, new, base))


def turn_into_choices(node: Node) -> None:
    rank = len(transform_of(node).axes)
    reach = descendants([node], lambda user: is_known(user) or name(user) == "index_put")
    for user in [user for user in reach if name(user) in _WRITES and source_of(user) in reach]:
        if not all(map(is_static, (user, *user.all_input_nodes))) or shows_its_storage(user):
            continue
        if name(user) == "index_put":
            _choose_by_mask(user)
        elif _span(user)[0] >= value(user).ndim - rank:  # along any other axis, it writes a field
            _choose_by_index(user, node)
