"""A step on paper: its workload, its three hooks and the nodes that it replaces. The graph is not changed."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.fx import Node

from ..layouts import REAL, Transform, joined, layout_of, spectrum_of, strides_in_order, workload_name
from .formulas import Term, dtype_name, is_known, type_of
from .graphs import (
    Stop,
    descendants,
    is_dense,
    is_movable,
    is_static,
    is_view,
    name,
    order_of,
    shows_its_layout,
    source_of,
    transform_of,
    transforms,
    until_mutation,
    value,
)
from .hooks import Domain, Hook, Operands
from .points import Along, Place, Point
from .steps import Operand, Result, Step, strides_in_place

_INVERSES = ("c2r", "ic2c")  # to a hook, a cosine or sine transform of any type runs forward


class Ends(NamedTuple):
    """The transforms that a step begins and ends with, which are one unless it is a filter."""

    first: Node
    last: Node
    field_in: int | None = None  # the axis of each that holds the fields
    field_out: int | None = None

    def share_a_batch(self) -> bool:
        rank = len(transform_of(self.first).axes)
        return _spread(self.first, rank, self.field_in)[0] == _spread(self.last, rank, self.field_out)[0]


def _spread(node: Node, rank: int, field: int | None) -> tuple[tuple[int, ...], Point]:
    """The lengths of the node's batch, and its point that runs with the plan's."""
    shape = value(node).shape
    batch = [axis for axis, length in enumerate(shape[:-rank]) if length > 1 and axis != field]
    order = [*batch, field, *range(len(shape) - rank, len(shape))]
    point = [Along(order.index(axis)) if length > 1 else 0 for axis, length in enumerate(shape)]
    return tuple(shape[axis] for axis in batch), tuple(point)


def _side(node: Node, transform: Transform, field: int | None, is_spectrum: bool) -> tuple[Domain, Point]:
    rank, shape = len(transform.axes), value(node).shape
    batch, point = _spread(node, rank, field)
    indices = [("k" if is_spectrum else "i") + axis for axis in "zyx"[-rank:]]
    for axis, k in enumerate(indices):
        if is_spectrum and not transform.walls and not (transform.is_real and axis == rank - 1):
            indices[axis] = f"({k} < 0 ? {k} + {shape[axis - rank]} : {k})"
    return Domain(batch, 1 if field is None else shape[field], tuple(shape[-rank:]), tuple(indices)), point


def _at_field(point: Point, field: int | None, index: Along | int) -> Point:
    return tuple(index if axis == field else at for axis, at in enumerate(point))


def _weight(transform: Transform, factor: float) -> str:
    """What -adjoint would multiply a mode by, had a filter that word."""
    return f" * Real(kx == 0 || 2 * kx == {transform.grid[-1]} ? 1 : {factor})" * transform.adjoint


class Draft:
    def __init__(self, ends: Ends, barred: dict[Node, str], has_literals: bool) -> None:
        """Raises Stop if the way from one end to the other is no `middle`."""
        self.ends, dtype = ends, value(ends.last).dtype
        self._forward, self._inverse = transform_of(ends.first), transform_of(ends.last)
        self.operands = Operands(REAL.get(dtype, dtype), barred, has_literals)
        self.inside = set(descendants([ends.first]))
        self.results: list[Node] = []
        self._writes: list[Operand] = []
        self._factors: torch.dtype | None = None  # if the plan's own product takes the place of `middle`
        code = {"before": self._before(), "middle": self._middle(), "after": self._after()}
        rank = len(self._forward.axes)
        self.step = Step(
            self._workload(),
            self._inverse.gain ** -(self._inverse.power + self._forward.power * bool(self._factors)),
            {hook: text for hook, text in code.items() if text},
            dtype_name(self.operands.real),
            str(value(ends.last).device),
            (len(_spread(ends.first, rank, ends.field_in)[0]), rank),
            self.operands.reads,
            list(self.operands.numbers),
            self._writes,
            [_result_like(value(node)) for node in self.results],
        )

    def saves_a_kernel(self) -> bool:
        return bool(self.step.code) and not all(map(is_view, self.operands.computed))

    def _workload(self) -> str:
        first, last, field_in, field_out = self.ends
        transform, x = self._forward, value(source_of(first))
        if first is last:
            return layout_of(transform, x.shape, strides_in_order(x.shape, range(x.ndim)), x.dtype).workload
        details = f"-{transform.kind}" * bool(transform.walls)
        details += f"-from{joined(transform.signal)}" * (transform.signal != transform.grid)
        details += f"-keep{joined(transform.modes)}" * (
            transform.modes != spectrum_of(transform.kind, transform.grid)
        )
        if (field_in, field_out) != (None, None):
            counts = [
                1 if a is None else value(n).shape[a] for n, a in ((first, field_in), (last, field_out))
            ]
            details += f"-fields{counts[0]}" + f"to{counts[1]}" * (counts[0] != counts[1])
        details += "-real" * (self._factors == self.operands.real)
        items = math.prod(_spread(first, len(transform.axes), field_in)[0])
        return workload_name(
            "cfilter" if x.is_complex() else "filter", x.dtype, transform.grid, items, details
        )

    def _before(self) -> str:
        source, reads = source_of(self.ends.first), self.operands.reads
        domain, point = _side(source, self._forward, self.ends.field_in, self._forward.kind in _INVERSES)
        hook = Hook(self.operands, domain)
        term = hook.term(source, point)
        if reads and not hook.lines:
            tensor = value(self.operands.tensors[0][0])
            own, ranks = reads[0]._replace(name="", lengths=list(domain.lengths)), domain.ranks
            is_best = strides_in_place(own, tensor, ranks) or not strides_in_place(reads[0], tensor, ranks)
            if tensor.dtype == value(source).dtype and tensor.ndim and is_best:
                reads[0] = own
                return ""
        return hook.text([f"value = {term.to(type_of(value(source).dtype))};"])

    def _middle(self) -> str:
        first, last, field_in, field_out = self.ends
        if first is last:
            return ""
        forward, source = self._forward, source_of(last)
        _, own = _side(first, forward, field_in, is_spectrum=True)
        domain, point = _side(source, self._inverse, field_out, is_spectrum=True)
        has_fields, kind = (field_in, field_out) != (None, None), type_of(value(first).dtype)
        gain = f" * Real({forward.gain**-forward.power!r})" * bool(forward.power) + _weight(forward, 2)

        def spectrum(place: Place) -> Term | None:
            if place[0] is not first:
                return None
            field = 0 if field_in is None else place[1][field_in]
            if isinstance(field, Along) or place[1] != _at_field(own, field_in, field):
                raise Stop("moves values between points")
            return Term("value" + f"[{field}]" * has_fields + gain, kind)

        hook = Hook(self.operands, domain._replace(fields=1), self.inside, spectrum, has_fields)
        reads = self.operands.reads
        earlier = len(reads)
        terms = [hook.term(source, _at_field(point, field_out, field)) for field in range(domain.fields)]
        if not has_fields and len(reads) == earlier + 1 and self._multiplies_by(reads[-1], domain):
            self._factors = value(self.operands.tensors[reads[-1].tensor][0]).dtype
            reads[-1] = reads[-1]._replace(name="", lengths=[*[1] * (len(domain.batch) + 1), *domain.grid])
            return ""
        return hook.text(
            f"value{f'[{field}]' * has_fields} = {term.to(kind)}{_weight(self._inverse, 0.5)};"
            for field, term in enumerate(terms)
        )

    def _multiplies_by(self, table: Operand, domain: Domain) -> bool:
        """Whether that is all of `middle`, with a table that a plain filter takes. Its plan may be tuned."""
        product, (node, _) = source_of(self.ends.last), self.operands.tensors[table.tensor]
        traced = value(node)
        return (
            name(product) == "mul"
            and set(product.args) == {self.ends.first, node}
            and self._forward.adjoint == self._inverse.adjoint
            and traced.dtype in (value(product).dtype, self.operands.real)
            and traced.numel() == math.prod(domain.grid)
            and traced.shape[-len(domain.grid) :] == domain.grid
            and traced.is_contiguous()
            and not traced.is_conj()
        )

    def _after(self) -> str:
        first, last = self.ends[:2]
        is_spectrum = first is last and self._forward.kind not in _INVERSES
        domain, own = _side(last, self._inverse, self.ends.field_out, is_spectrum)
        later = list(last.graph.nodes)[list(last.graph.nodes).index(last) :]
        in_time = until_mutation(last.graph)
        # The step runs where `last` does, so what cannot move there is as far out of reach as its results.
        unready = set(descendants([last, *(n for n in later if not is_movable(n) or n not in in_time)]))

        def result(place: Place) -> Term | None:
            if place[0] is last and place[1] != own:
                raise Stop("moves values between points")
            return Term("value", type_of(value(last).dtype)) if place[0] is last else None

        def point_in(node: Node) -> Point:
            indices = dict(
                zip(_long_axes(value(node)), (at for at in own if isinstance(at, Along)), strict=True)
            )
            return tuple(indices.get(axis, 0) for axis in range(value(node).ndim))

        reach = descendants([last], lambda node: is_known(node) and node in in_time)
        trial = Hook(Operands(self.operands.real, self.operands.barred, True), domain, unready, result)
        able, stops = {last}, {}
        for node in reach[1:]:
            try:
                _require_storable(node, last)
                trial.stored(node, point_in(node))
                able.add(node)
            except Stop as stop:
                stops[node] = stop
        self.results = min(_outlets(reach, able), _outlets(reach, able - _tails(reach, able)), key=len)
        for user in (user for node in self.results for user in _consumers(node) if user not in able):
            reason = stops.get(user) or Stop("is no pointwise operator that hooks know" * (user in in_time))
            self.operands.note(reason.node or user, reason)

        hook = Hook(self.operands, domain, unready, result)
        terms = [hook.stored(node, point_in(node)) for node in self.results]
        labels = [f"r{index}" for index in range(len(terms))]
        self._writes = [domain.operand(labels[i], i, point_in(n), {}) for i, n in enumerate(self.results)]
        is_plain = [(t.text, value(n).dtype) for t, n in zip(terms, self.results, strict=True)]
        if is_plain == [("value", value(last).dtype)] and not hook.lines:
            own_output = self._writes[0]._replace(name="", lengths=list(domain.lengths))
            if strides_in_place(own_output, value(self.results[0]), domain.ranks):
                self._writes = [own_output]
                return ""
        return hook.text(
            f"{label} = {term.to(type_of(value(node).dtype))};"
            for label, term, node in zip(labels, terms, self.results, strict=True)
        )


def _long_axes(tensor: Tensor) -> list[int]:
    return [axis for axis in order_of(tensor) if tensor.shape[axis] > 1]


def _result_like(tensor: Tensor) -> Result:
    return list(tensor.shape), strides_in_order(tensor.shape, order_of(tensor)), dtype_name(tensor.dtype)


def _require_storable(node: Node, last: Node) -> None:
    """As a result of the step that ends in `last`. A Stop that says nothing is no news."""
    if not is_static(node):
        raise Stop("has a dynamic shape")
    traced = value(node)
    is_part = name(node) == "select" and name(source_of(node)) == "view_as_real"
    if is_view(node) and (not is_part or shows_its_layout(node)):
        raise Stop
    lengths, wanted = [traced.shape[a] for a in _long_axes(traced)], [n for n in value(last).shape if n > 1]
    if sorted(lengths) != sorted(wanted):
        raise Stop("has another shape than the transform's result")
    if lengths != wanted or not (is_dense(traced) or is_part) or traced.is_conj() or traced.is_neg():
        raise Stop("is stored in another order than the transform's result")


def _consumers(node: Node) -> list[Node]:
    return [each for user in node.users for each in (_consumers(user) if is_view(user) else [user])]


def _outlets(reach: list[Node], able: set[Node]) -> list[Node]:
    """Those of the nodes that a hook is `able` to store which the rest of the graph needs."""
    needed, within = set(), set(reach)
    for node in reversed(reach):
        if any(user not in within or (user in needed and user not in able) for user in node.users):
            needed.add(node)
    return [node for node in reach if node in needed and node in able]


def _tails(reach: list[Node], able: set[Node]) -> set[Node]:
    """The nodes that could as well be computed by the one kernel that uses them."""
    tails: set[Node] = set()
    takers = {*transforms(reach[0].graph), *(n for n in reach if n not in able and not is_view(n))}
    for node in reversed(reach[1:]):
        if len(node.users) == 1 and takers.issuperset(node.users):
            tails.add(node)
            takers.add(node)
    return tails
