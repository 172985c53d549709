"""Makes one step of a transform, or of a transform and its inverse, with the pointwise work round them."""

import itertools
import json
import operator
from collections.abc import Iterator

from torch import Tensor
from torch._inductor import config as inductor_config
from torch.fx import Node

from ... import _hooks
from ..bases import inverse_of
from ..layouts import REAL
from . import report, steps
from .drafts import Draft, Ends
from .formulas import dtype_name, is_free, is_known, type_of
from .graphs import (
    Builder,
    Stop,
    aten,
    descendants,
    is_static,
    name,
    prims,
    source_of,
    transform_of,
    transforms,
    value,
)

_MOVES = ("roll", "rev", "constant_pad_nd", "cat", "stack", "index", "slice_scatter", "select_scatter")
_NO_FILTER = "fftune_no_filter"  # in the meta of an inverse transform: the stops on the way to one


def _require_last_axes(node: Node) -> None:
    transform, rank = transform_of(node), value(node).ndim
    if transform.axes != tuple(range(rank - len(transform.axes), rank)):
        raise Stop("is not over the last axes", node)
    if 1 in transform.grid:
        raise Stop("has an axis of length 1", node)


def _stencils(draft: Draft, gone: set[Node]) -> set[Node]:
    """Real work on moved values: one kernel of Inductor's, where a hook would need each stored first."""
    computed, read = draft.operands.computed, [node for node, _ in draft.operands.tensors]
    beyond_inductor = [node for node in (*computed, *read) if value(node).is_complex()]
    real = computed - draft.inside - set(descendants(beyond_inductor, computed.__contains__))
    moved = [
        node
        for node in read
        if name(node) in _MOVES
        and gone.issuperset(node.users)
        and all(value(user).numel() <= value(node).numel() for user in computed.intersection(node.users))
    ]
    return real.intersection(descendants(moved, real.__contains__)) - draft.operands.barred.keys()


def _settled(ends: Ends) -> Draft:
    """The draft that repeats no work which the graph must do anyway, within the limit on operands."""
    barred: dict[Node, str] = {}
    has_literals = False
    while True:
        draft = Draft(ends, barred, has_literals)
        gone = {ends.last, *draft.results}
        kept = {node for node, _ in draft.operands.tensors}
        for node in reversed(ends.last.graph.nodes):
            if node.users and node not in kept and gone.issuperset(node.users):
                gone.add(node)
        repeated = [node for node in draft.operands.computed - gone - draft.inside if not is_free(node)]
        if repeated:
            barred |= dict.fromkeys(repeated, "is used elsewhere, so it is stored")
        elif stencils := _stencils(draft, gone):
            barred |= dict.fromkeys(stencils, "joins shifted or padded values, which Inductor does better")
        elif draft.step.operand_count <= _hooks.MAX_OPERANDS:
            return draft
        elif has_literals:
            raise Stop(f"would need more than {_hooks.MAX_OPERANDS} operands", ends.last)
        else:
            has_literals = True


def _hoist(nodes: list[Node], place: Node) -> None:
    """Moves them ahead of the place, with what they need."""
    later = list(itertools.dropwhile(lambda node: node is not place, place.graph.nodes))
    needed = set(nodes)
    for node in reversed(later):
        needed.update(node.all_input_nodes * (node in needed))
    for node in later:
        if node in needed:
            place.prepend(node)


def _readable(build: Builder, node: Node, shifts: tuple[int, ...], result: Tensor) -> Node:
    """The node as the step with this result takes it."""
    traced, real = value(node), result.dtype.to_real()
    if traced.is_conj():  # the hook conjugates, where PyTorch would make a copy
        node = build(aten._conj.default, node)
    if axes := [axis for axis, shift in enumerate(shifts) if shift]:
        node = build(aten.roll.default, node, [-shifts[axis] for axis in axes], axes)
    if dtype_name(traced.dtype) not in _hooks.TYPES:
        node = build(prims.convert_element_type.default, node, real)
    if steps.is_host_scalar(traced) and inductor_config.triton.cudagraphs:  # which would replay one value
        dtype = {"Real": real, "Complex": real.to_complex()}.get(type_of(traced.dtype), traced.dtype)
        node = build(prims.device_put.default, node, result.device)
        node = build(prims.convert_element_type.default, node, dtype)
    return node


def _install(draft: Draft) -> None:
    last, operands = draft.ends.last, draft.operands
    _hoist([node for node, _ in operands.tensors], last)
    build = Builder(last)
    tensors = [_readable(build, node, shifts, value(last)) for node, shifts in operands.tensors]
    traced, text = [value(node) for node in tensors], json.dumps(draft.step)
    if all(map(steps.is_host_scalar, traced)):
        raise Stop("reads no tensor", last)
    try:
        plan = steps.launcher_for(traced, text).plan
    except (MemoryError, OSError, RuntimeError, ValueError) as error:
        raise Stop(f"gets no plan with hooks: {error}", last) from error
    call = build(steps.operator, tensors, list(operands.numbers.values()), text)
    for node, result in [(node, build(operator.getitem, call, at)) for at, node in enumerate(draft.results)]:
        node.replace_all_uses_with(result)
    stops = [*last.meta.get(_NO_FILTER, ()), *operands.stops.items()]
    report.fused(draft.ends.first, plan.description, draft.step.code, operands.meanings(), stops)


def _partners(last: Node) -> list[Node]:
    """The transforms that it would undo and that feed it, largest first."""
    kind, walls = transform_of(last).kind, transform_of(last).walls
    wanted = "x".join(map(inverse_of, walls)) if walls else {"c2r": "r2c", "ic2c": "c2c"}.get(kind)
    every, feeding = set(transforms(last.graph)), {source_of(last)}
    for node in reversed(last.graph.nodes):
        if node in feeding and node not in every and is_known(node):
            feeding.update(node.all_input_nodes)
    found = [n for n in transforms(last.graph) if n in feeding and transform_of(n).kind == wanted]
    return sorted(filter(is_static, found), key=lambda node: -value(node).numel())


def _pairings(first: Node, last: Node) -> Iterator[Ends]:
    """With no fields, and then with each choice of them that leaves both ends the same batch."""
    forward, inverse = transform_of(first), transform_of(last)
    _require_last_axes(first)
    _require_last_axes(last)
    if forward[2:5] != inverse[2:5] or len({REAL.get(t := value(n).dtype, t) for n in (first, last)}) > 1:
        raise Stop("differs from the forward transform in its grid, crop, modes or precision", last)
    if any(not node.users for node in descendants([first], lambda user: user is not last)):
        raise Stop("has a spectrum that is used elsewhere", first)

    def choices(node: Node) -> list[int | None]:
        leading = value(node).shape[: -len(forward.axes)]
        return [None, *(axis for axis, n in reversed(list(enumerate(leading))) if 1 < n <= _hooks.MAX_FIELDS)]

    for fields in itertools.product(choices(first), choices(last)):
        if (ends := Ends(first, last, *fields)).share_a_batch():
            yield ends


def fuse_filter(last: Node) -> None:
    stops = []
    for first in _partners(last):
        try:
            reason = Stop("has another batch than the forward transform", last)
            for ends in _pairings(first, last):
                try:
                    draft = _settled(ends)
                    break
                except Stop as stop:
                    reason = stop
            else:
                raise reason
            _install(draft)
            return
        except Stop as stop:
            stops.append((stop.node or last, f"{stop}, so the two transforms are no filter"))
    last.meta[_NO_FILTER] = stops


def fuse_transform(node: Node) -> None:
    stops = list(node.meta.get(_NO_FILTER, ()))
    try:
        _require_last_axes(node)
        draft = _settled(Ends(node, node))
        if draft.saves_a_kernel():
            _install(draft)
            return
        stops += draft.operands.stops.items()
    except Stop as stop:
        stops.append((stop.node or node, str(stop)))
    report.left(node, stops)
