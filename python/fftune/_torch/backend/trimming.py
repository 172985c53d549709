"""Zeros that a transform reads, and results that nothing reads, become its -from and -keep."""

import torch
from torch.fx import Node, map_arg

from ..layouts import Transform
from .graphs import (
    Builder,
    arguments,
    aten,
    call_of,
    descendants,
    is_static,
    name,
    shows_its_storage,
    source_of,
    value,
)
from .pieces import Box, Piece, assembled, moved, only_places, pieces_of


class _Side:
    """The least of a transform's signal or spectrum that holds these boxes."""

    def __init__(self, transform: Transform, is_spectrum: bool, boxes: list[Box]) -> None:
        self._before = dict(
            zip(transform.axes, transform.modes if is_spectrum else transform.signal, strict=True)
        )
        self._after, self._first_negative = {}, {}
        for axis, length in self._before.items():
            is_signed = is_spectrum and not (transform.is_real and axis == transform.axes[-1])
            turn = self._first_negative[axis] = (length + 1) // 2 if is_signed else length
            spans = [box[axis] for box in boxes]
            low = max((stop for start, stop in spans if start < turn), default=0)
            high = max((length - start for start, _ in spans if start >= turn), default=0)
            self._after[axis] = min(length, max(2 * low - 1, 2 * high)) if is_signed else low
        self.is_smaller = self._after != self._before
        lengths = tuple(self._after.values())
        self.transform = (
            transform._replace(modes=lengths) if is_spectrum else transform._replace(signal=lengths)
        )

    def shift(self, box: Box) -> tuple[int, ...]:
        """How far a box moves: negative modes stay at the end."""
        return tuple(
            self._after[axis] - self._before[axis]
            if start >= self._first_negative.get(axis, start + 1)
            else 0
            for axis, (start, _) in enumerate(box)
        )

    def shape(self, node: Node) -> list[int]:
        return [self._after.get(axis, length) for axis, length in enumerate(value(node).shape)]


def _commutes_with_slices(node: Node) -> bool:
    is_pointwise = torch.Tag.pointwise in getattr(node.target, "tags", ()) and name(node) != "clone"
    is_part = name(node) == "select" and name(source_of(node)) == "view_as_real"
    is_part = is_part and arguments(node)["dim"] in (-1, value(node).ndim)
    fits = is_pointwise or is_part or name(node) == "convert_element_type"
    return fits and all(map(is_static, (node, *node.all_input_nodes)))


def _hoist_crop(crop: Node) -> None:
    source, given = source_of(crop), arguments(crop)
    build, shape = Builder(crop), value(source).shape
    axis = given["dim"] % len(shape)

    def cropped(operand: Node) -> Node:
        own = axis + min(value(operand).ndim - len(shape), 0)
        if own < 0 or value(operand).shape[own] != shape[axis]:
            return operand
        return build(aten.slice.Tensor, operand, own, given["start"], given["end"])

    smaller = build(source.target, *map_arg(source.args, cropped), **source.kwargs)
    build.replace(crop, smaller)


def hoist_crops(node: Node) -> None:
    """Slices a transform's result before the pointwise work on it, and not after."""
    node = call_of(node).result

    def is_crop(user: Node) -> bool:
        is_slice = name(user) == "slice" and arguments(user)["step"] == 1
        return is_slice and all(map(is_static, (user, *user.all_input_nodes))) and not shows_its_storage(user)

    def is_passed(user: Node) -> bool:
        return is_crop(user) or _commutes_with_slices(user) or name(user) == "view_as_real"

    while crops := [
        crop
        for crop in descendants([node], is_passed)
        if is_crop(crop) and len(source_of(crop).users) == 1 and _commutes_with_slices(source_of(crop))
    ]:
        _hoist_crop(crops[0])
        node.graph.eliminate_dead_code()


def trim_input(node: Node) -> None:
    node, source, transform, order = call_of(node)
    pieces = pieces_of(source)
    if transform.walls or not pieces:
        return
    if not (side := _Side(transform, not transform.is_forward, [p.box for p in pieces])).is_smaller:
        return
    placed = []
    for origin, box, offset in pieces:
        shift = side.shift(box)
        placed.append(
            Piece(origin, moved(box, shift), tuple(a - b for a, b in zip(offset, shift, strict=True)))
        )
    build = Builder(node)
    smaller = assembled(build, placed, side.shape(source), value(source).is_complex())
    node.replace_all_uses_with(build.transform(smaller, side.transform, order))


def trim_output(node: Node) -> None:
    node, source, transform, order = call_of(node)
    rank = value(node).ndim
    placing = descendants([node], only_places)
    ends = {end: pieces_of(end) for end in placing if any(user not in placing for user in end.users)}
    if transform.walls or any(shows_its_storage(end) or not pieces for end, pieces in ends.items()):
        return
    if any(piece.source in placing[1:] for pieces in ends.values() for piece in pieces):
        return
    boxes = [moved(p.box, p.offset)[:rank] for pieces in ends.values() for p in pieces if p.source is node]
    if not boxes or not (side := _Side(transform, transform.is_forward, boxes)).is_smaller:
        return
    smaller = Builder(node).transform(source, side.transform, order)

    def redirected(piece: Piece) -> Piece:
        shift = side.shift(moved(piece.box, piece.offset))
        return Piece(smaller, piece.box, tuple(a + b for a, b in zip(piece.offset, shift, strict=True)))

    for end, pieces in reversed(ends.items()):
        if any(piece.source is node for piece in pieces):
            build, traced = Builder(end), value(end)
            pieces = [redirected(piece) if piece.source is node else piece for piece in pieces]
            build.replace(end, assembled(build, pieces, list(traced.shape), traced.is_complex()))
