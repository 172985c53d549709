"""Which points of its arguments an operator reads for one point of its result."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torch.fx import Node

from ..._hooks import MAX_FIELDS
from .graphs import Stop, arguments, name, source_of, value
from .shifts import shifts_of


class Along(NamedTuple):
    """An index that runs with an axis of the plan, shifted cyclically."""

    axis: int
    shift: int = 0


Point = tuple[Along | int, ...]  # an index for each axis of a tensor; 0 where that has length 1
Place = tuple[Node, Point]

_RESHAPES = ("view", "_unsafe_view", "reshape", "squeeze", "unsqueeze")
_SCATTERS = ("select_scatter", "slice_scatter")
# Operators whose value is that of one point of one argument.
MAPS = (*_RESHAPES, *_SCATTERS, "permute", "expand", "select", "slice", "roll", "rev", "cat", "stack")
# And those that combine a few points.
MIXES = ("view_as_real", "view_as_complex", "sum", "linalg_cross")


def point_of(node: Node, indices: Sequence[Along | int]) -> Point:
    """The last indices, as the node takes them when it is broadcast."""
    shape = value(node).shape
    return tuple(
        0 if n == 1 else at for n, at in zip(shape, indices[len(indices) - len(shape) :], strict=True)
    )


def _with(point: Point, axis: int, *indices: Along | int, replacing: int = 1) -> Point:
    return (*point[:axis], *indices, *point[axis + replacing :])


def fixed(index: Along | int) -> int:
    if isinstance(index, Along):
        raise Stop("moves values between points")
    return index


def _mapped(node: Node, point: Point) -> Place:
    kind, given, shape = name(node), arguments(node), value(node).shape
    if kind in ("cat", "stack"):
        axis = given["dim"] % len(shape)
        at = fixed(point[axis])
        if kind == "stack":
            return given["tensors"][at], _with(point, axis)
        for source in given["tensors"]:
            if at < (length := value(source).shape[axis]):
                return source, _with(point, axis, at)
            at -= length
    source = source_of(node)
    before = value(source).shape
    if kind in _RESHAPES:
        if [n for n in shape if n != 1] != [n for n in before if n != 1]:
            raise Stop("splits or joins axes")
        indices = (at for at, n in zip(point, shape, strict=True) if n != 1)
        return source, tuple(0 if n == 1 else next(indices) for n in before)
    if kind == "permute":
        axes = [axis % len(shape) for axis in given["dims"]]
        return source, tuple(point[axes.index(axis)] for axis in range(len(shape)))
    if kind == "roll":
        if (shifts := shifts_of(node)) is None:
            raise Stop("moves values between axes")
        return source, tuple(
            Along(at.axis, (at.shift + by) % n) if isinstance(at, Along) else (at + by) % n
            for at, by, n in zip(point, shifts, shape, strict=True)
        )
    if kind == "rev":
        axes = [axis % len(shape) for axis in given["dims"]]
        return source, tuple(shape[a] - 1 - fixed(at) if a in axes else at for a, at in enumerate(point))
    if kind == "expand":
        return source, point
    axis = given["dim"] % len(before)
    if kind == "select":
        return source, _with(point, axis, given["index"] % before[axis], replacing=0)
    if kind == "select_scatter":
        is_written = fixed(point[axis]) == given["index"] % before[axis]
        return (given["src"], _with(point, axis)) if is_written else (source, point)
    taken = range(before[axis])[given["start"] : given["end"] : given["step"]]
    if len(taken) == before[axis]:
        return given.get("src", source), point
    at = fixed(point[axis])
    if kind == "slice":
        return source, _with(point, axis, taken[at])
    return (given["src"], _with(point, axis, taken.index(at))) if at in taken else (source, point)


def _mixed(node: Node, point: Point) -> Iterator[Place]:
    kind, given, source = name(node), arguments(node), source_of(node)
    before = value(source).shape
    if kind == "view_as_real":
        fixed(point[-1])
        yield source, point[:-1]
    elif kind == "view_as_complex":
        yield from ((source, (*point, part)) for part in (0, 1))
    elif kind == "linalg_cross":
        axis = given["dim"] % len(point)
        for steps in ((1, 2), (2, 1)):
            for factor, step in zip((source, given["other"]), steps, strict=True):
                yield factor, _with(point, axis, (fixed(point[axis]) + step) % 3)
    else:
        axes = sorted(axis % len(before) for axis in given.get("dim") or range(len(before)) if before)
        if math.prod(before[axis] for axis in axes) > MAX_FIELDS:
            raise Stop("adds up a long axis")
        for indices in itertools.product(*(range(before[axis]) for axis in axes)):
            term = point
            for axis, at in zip(axes, indices, strict=True):
                term = _with(term, axis, at, replacing=int(given.get("keepdim", False)))
            yield source, term


def inputs_at(node: Node, point: Point) -> list[Place]:
    """Any other operator is taken to be pointwise."""
    kind = name(node)
    if kind in MAPS or kind in MIXES:
        places = [_mapped(node, point)] if kind in MAPS else list(_mixed(node, point))
    else:
        sources = [arguments(node)["src"]] if kind == "copy" else node.all_input_nodes
        places = [(source, point) for source in sources]
    return [(source, point_of(source, indices)) for source, indices in places]
