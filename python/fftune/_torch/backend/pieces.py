"""What slices, pads and writes into zeros make: a sum of boxes that are cut from other tensors."""

import functools
import math
from typing import NamedTuple

from torch.fx import Node

from .graphs import Builder, arguments, aten, is_static, name, value

Box = tuple[tuple[int, int], ...]  # the start and the stop on each axis


class Piece(NamedTuple):
    source: Node  # with one axis more if it holds complex values as pairs of reals
    box: Box  # where the piece lies
    offset: tuple[int, ...]  # from there to its place in the source


def whole(node: Node) -> Box:
    return tuple((0, length) for length in value(node).shape)


def _volume(box: Box) -> int:
    return math.prod(max(stop - start, 0) for start, stop in box)


def _common(a: Box, b: Box) -> Box:
    return tuple((max(p[0], q[0]), min(p[1], q[1])) for p, q in zip(a, b, strict=True))


def moved(box: Box, offset: tuple[int, ...]) -> Box:
    return tuple((start + by, stop + by) for (start, stop), by in zip(box, offset, strict=True))


def _is_zero(node: Node) -> bool:
    if name(node) == "copy":
        return _is_zero(arguments(node)["src"])
    return name(node) == "full" and arguments(node)["fill_value"] == 0


def _parts(node: Node) -> list[Piece] | None:
    """The node in terms of its own arguments, if it only places them."""
    kind = name(node)
    if not kind or not all(map(is_static, (node, *node.all_input_nodes))):
        return None
    given, box, traced = arguments(node), whole(node), value(node)
    still = (0,) * traced.ndim

    def on_axis(source: Node, start: int, stop: int, by: int) -> Piece:
        axis = given["dim"] % traced.ndim
        return Piece(
            source, (*box[:axis], (start, stop), *box[axis + 1 :]), (*still[:axis], by, *still[axis + 1 :])
        )

    parts = None
    if _is_zero(node):
        parts = []
    elif kind in ("clone", "alias", "inductor_force_stride_order"):
        parts = [Piece(node.all_input_nodes[0], box, still)]
    elif kind == "copy" and value(given["src"]).shape == traced.shape:
        parts = [Piece(given["src"], box, still)]
    elif kind in ("slice", "slice_scatter") and given["step"] == 1:
        base = given["self"]
        length = value(base).shape[given["dim"]]
        start, stop, _ = slice(given["start"], given["end"]).indices(length)
        parts = [on_axis(base, 0, stop - start, start)]
        if kind == "slice_scatter":
            parts = [on_axis(base, 0, start, 0), on_axis(given["src"], start, stop, -start)]
            parts.append(on_axis(base, stop, length, 0))
    elif kind == "cat":
        parts, start = [], 0
        for source in given["tensors"]:
            parts.append(on_axis(source, start, stop := start + value(source).shape[given["dim"]], -start))
            start = stop
    elif kind == "constant_pad_nd" and given["value"] == 0:
        margins = (*still, *given["pad"][-2::-2])[-traced.ndim :]
        parts = [Piece(given["self"], moved(whole(given["self"]), margins), tuple(-n for n in margins))]

    def is_alike(source: Node) -> bool:
        other = value(source)
        return (other.dtype, other.device) == (
            traced.dtype,
            traced.device,
        ) and not other.is_conj() | other.is_neg()

    return parts if parts is not None and all(is_alike(part.source) for part in parts) else None


def only_places(node: Node) -> bool:
    return _parts(node) is not None or (name(node) in ("view_as_real", "view_as_complex") and is_static(node))


def pieces_of(node: Node) -> list[Piece]:
    """The node is their sum, and zero elsewhere."""

    @functools.cache
    def within(node: Node, box: Box) -> list[Piece]:
        itself = [Piece(node, box, (0,) * len(box))]
        kind, inputs = name(node), node.all_input_nodes
        if kind == "view_as_real" and box[-1] == (0, 2):
            return [Piece(p.source, (*p.box, (0, 2)), (*p.offset, 0)) for p in within(inputs[0], box[:-1])]
        if kind == "view_as_complex":
            pairs = within(inputs[0], (*box, (0, 2)))
            if all((p.box[-1], p.offset[-1]) == ((0, 2), 0) and _holds_pairs(p) for p in pairs):
                return [Piece(p.source, p.box[:-1], p.offset[:-1]) for p in pairs]
        if kind == "add" and len(inputs) == 2 and arguments(node).get("alpha") == 1:
            kinds = {
                is_static(n) and (value(n).shape, value(n).dtype, value(n).device) for n in (node, *inputs)
            }
            terms = [piece for term in inputs for piece in within(term, box)] if len(kinds) == 1 else itself
            return itself if any(piece.box == box for piece in terms) else terms
        if (parts := _parts(node)) is None:
            return itself
        return [
            Piece(p.source, moved(p.box, tuple(-n for n in part.offset)), _sum(p.offset, part.offset))
            for part in parts
            if _volume(shared := _common(part.box, box))
            for p in within(part.source, moved(shared, part.offset))
        ]

    return within(node, whole(node))


def _holds_pairs(piece: Piece) -> bool:
    return value(piece.source).is_complex() or value(piece.source).shape[-1] == 2


def _sum(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(p + q for p, q in zip(a, b, strict=True))


def assembled(build: Builder, pieces: list[Piece], shape: list[int], is_complex: bool) -> Node:
    """The sum of one or more pieces: a view if they tile one, and otherwise one kernel of Inductor's."""
    box, first = tuple((0, length) for length in shape), pieces[0]
    if (
        all((p.source, p.offset) == (first.source, first.offset) for p in pieces)
        and sum(_volume(_common(p.box, q.box)) for p in pieces for q in pieces) == _volume(box)
        and sum(_volume(p.box) for p in pieces) == _volume(box)
        and value(first.source).is_complex() == is_complex
    ):
        return build.sliced(first.source, moved(box, first.offset))
    terms = []
    for source, place, offset in pieces:
        source = build(aten.view_as_real.default, source) if value(source).is_complex() else source
        margins = [(start, length - stop) for (start, stop), length in zip(place, shape, strict=True)]
        terms.append(
            build.padded(build.sliced(source, moved(place, offset)), margins + [(0, 0)] * is_complex)
        )
    total = functools.reduce(functools.partial(build, aten.add.Tensor), terms)
    if not is_complex:
        return total
    return build.as_complex(total, range(len(shape)))
