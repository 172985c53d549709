"""A shift by half an axis on one side of a transform is an alternating sign on the other, which is free."""

import math

import torch
from torch import Tensor
from torch.fx import Node

from ..layouts import spectrum_of
from .graphs import BY_INDEX, Builder, arguments, aten, call_of, is_static, name, source_of, value


def shifts_of(node: Node) -> list[int] | None:
    """Of a roll along axes: its point p is its argument's p + shifts."""
    if name(node) != "roll" or not is_static(node) or len(node.all_input_nodes) > 1:
        return None
    given, shape = arguments(node), value(node).shape
    if not given["dims"]:
        return None
    shifts = [0] * len(shape)
    for shift, axis in zip(given["shifts"], given["dims"], strict=True):
        shifts[axis] = (shifts[axis] - shift) % shape[axis]
    return shifts


def _signs(like: Tensor, axes: list[int], first: int) -> Tensor:
    shapes = [[n if other == axis else 1 for other, n in enumerate(like.shape)] for axis in axes]
    total = sum(torch.arange(math.prod(shape), device=like.device).view(shape) for shape in shapes)
    assert isinstance(total, Tensor)
    return (first - 2 * first * (total % 2)).to(like.dtype.to_real())


def _alternated(build: Builder, node: Node, axes: list[int], first: int) -> Node:
    if not axes:
        return node
    signs = build.traced(_signs, node, axes, first)
    signs.meta[BY_INDEX] = lambda at: f"Real(({' + '.join(at)}) & 1 ? {-first} : {first})"
    return build(aten.mul.Tensor, node, signs)


def absorb_half_shifts(node: Node) -> None:
    node, source, transform, order = call_of(node)
    halves = {
        axis: length // 2
        for axis, length, modes, every in zip(
            transform.axes,
            transform.grid,
            transform.modes,
            spectrum_of(transform.kind, transform.grid),
            strict=True,
        )
        if length % 2 == 0 and modes == every and not transform.walls
    }

    def halved_axes(roll: Node, is_spectrum: bool) -> list[int]:
        """Empty unless the roll is by these alone."""
        shifts = {axis: shift for axis, shift in enumerate(shifts_of(roll) or ()) if shift}
        fits = all(
            2 * shift == value(roll).shape[axis] and shift == halves.get(axis)
            for axis, shift in shifts.items()
        )
        has_no_halves = is_spectrum and transform.is_real and transform.axes[-1] in shifts
        return list(shifts) if fits and not has_no_halves else []

    user = next(iter(node.users))
    before = halved_axes(source, not transform.is_forward)
    after = halved_axes(user, transform.is_forward) if len(node.users) == 1 else []
    if before or after:
        build = Builder(node)
        source = _alternated(build, source_of(source) if before else source, after, 1)
        first = -1 if sum(halves[axis] for axis in before if axis in after) % 2 else 1
        result = _alternated(build, build.transform(source, transform, order), before, first)
        build.replace(user if after else node, result)
