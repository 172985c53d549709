"""Reading and adding the nodes of a functional ATen graph."""

import itertools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._inductor.decomposition import select_decomp_table
from torch.fx import Graph, Node, map_arg
from torch.fx.experimental.proxy_tensor import make_fx

from .. import derivatives
from ..layouts import Transform, strides_in_order

aten, prims = torch.ops.aten, torch.ops.prims
# The others share names with ATen's operators, but not arguments.
_PRIMS = ("convert_element_type", "fma", "inductor_force_stride_order", "rev")
# In the meta of a table that a hook can compute from its point: the expression, given one for each index.
BY_INDEX = "fftune_by_index"


class Stop(Exception):
    """Why something cannot be fused, as words that follow the name of the operator at fault."""

    def __init__(self, why: str = "", node: Node | None = None) -> None:
        super().__init__(why)
        self.node = node


def value(node: Node) -> Tensor:
    """The tensor that stood for the node's result while it was traced."""
    traced: Tensor = node.meta["val"]
    return traced


def name(node: Node) -> str:
    """Of one of PyTorch's own operators, whatever the overload."""
    if not isinstance(node.target, torch._ops.OpOverload):
        return ""
    namespace, called, _ = str(node.target).split(".")
    return called if namespace == "aten" or (namespace == "prims" and called in _PRIMS) else ""


def arguments(node: Node) -> dict[str, Any]:
    """All of an operator's arguments by name, in their order."""
    target: Any = node.target
    return {
        each.name: node.args[at] if at < len(node.args) else node.kwargs.get(each.name, each.default_value)
        for at, each in enumerate(target._schema.arguments)
    }


def is_static(node: Node) -> bool:
    """Whether it is a tensor that holds something, with a layout that is known while compiling."""
    traced = node.meta.get("val")
    return (
        isinstance(traced, Tensor)
        and traced.layout == torch.strided
        and all(type(n) is int for n in (*traced.shape, *traced.stride()))
        and traced.numel() > 0
    )


def is_view(node: Node) -> bool:
    return bool(getattr(node.target, "is_view", False)) or name(node) == "_unsafe_view"


def users_through_views(node: Node) -> list[Node]:
    return [user for view in descendants([node], is_view) for user in view.users]


def shows_its_storage(node: Node) -> bool:
    return any(name(user).startswith("as_strided") for user in users_through_views(node))


def shows_its_layout(node: Node) -> bool:
    return shows_its_storage(node) or any(user.op == "output" for user in users_through_views(node))


def is_movable(node: Node) -> bool:
    """Whether it may run earlier. A transform stays, and takes into its own hook what waits for it."""
    if node.op == "get_attr" or node.target is operator.getitem:
        return True
    is_own = getattr(node.target, "namespace", "") in ("aten", "prims")
    return is_own and torch.Tag.nondeterministic_seeded not in getattr(node.target, "tags", ())


def until_mutation(graph: Graph) -> set[Node]:
    """The nodes before the first that writes to an input, whose order cannot matter."""

    def is_pure(node: Node) -> bool:
        return not (isinstance(node.target, torch._ops.OpOverload) and node.target._schema.is_mutable)

    return set(itertools.takewhile(is_pure, graph.nodes))


def order_of(tensor: Tensor) -> list[int]:
    """Its axes, slowest first. Those of length 1 keep their places."""
    long = [axis for axis, length in enumerate(tensor.shape) if length != 1]
    ordered = iter(sorted(long, key=lambda axis: -tensor.stride()[axis]))
    return [next(ordered) if axis in long else axis for axis in range(tensor.ndim)]


def is_dense(tensor: Tensor) -> bool:
    strides = strides_in_order(tensor.shape, order_of(tensor))
    return all(n == 1 or a == b for n, a, b in zip(tensor.shape, tensor.stride(), strides, strict=True))


def transforms(graph: Graph) -> list[Node]:
    return [node for node in graph.nodes if node.target is derivatives.operator]


def source_of(node: Node) -> Node:
    source = node.args[0]
    assert isinstance(source, Node)
    return source


def in_order(transform: Transform) -> Transform:
    """With its axes sorted. Those of a real transform are, but for the halved one."""
    if transform.is_real:
        return transform
    places = sorted(range(len(transform.axes)), key=lambda place: transform.axes[place])
    kind = "x".join(transform.walls[place] for place in places) if transform.walls else transform.kind
    columns = [[column[place] for place in places] for column in transform[1:5]]
    return derivatives.transform_of(kind, *columns, *transform[5:])


def transform_of(node: Node) -> Transform:
    return in_order(derivatives.transform_of(*list(arguments(node).values())[1:]))


def undoing(order: Sequence[int]) -> list[int]:
    return [order.index(axis) for axis in range(len(order))]


class Call(NamedTuple):
    """A transform as the program called it, before its axes were put last."""

    result: Node
    source: Node
    transform: Transform
    order: list[int]  # of the program's axes, as the operator has them


def call_of(node: Node) -> Call:
    source, transform, user = source_of(node), transform_of(node), next(iter(node.users))
    if len(node.users) == 1 and name(source) == name(user) == "permute":
        order, back = ([axis % value(node).ndim for axis in arguments(n)["dims"]] for n in (source, user))
        if back == undoing(order):
            axes = tuple(order[axis] for axis in transform.axes)
            return Call(user, source_of(source), transform._replace(axes=axes), order)
    return Call(node, source, transform, list(range(value(node).ndim)))


def descendants(nodes: Iterable[Node], through: Callable[[Node], bool] = lambda _: True) -> list[Node]:
    """With the nodes themselves, in the graph's order."""
    found, pending = set(nodes), list(nodes)
    while pending:
        fresh = [user for user in pending.pop().users if user not in found and through(user)]
        found.update(fresh)
        pending += fresh
    return sorted(found)


class Builder:
    """Adds nodes just before one, with its place in the source. Their operators must be Inductor's."""

    def __init__(self, place: Node) -> None:
        self._place = place
        traced: Any = value(place)
        self._mode = traced.fake_mode

    def __call__(self, target: Any, *args: Any, **kwargs: Any) -> Node:
        with self._mode:
            result = target(*map_arg(args, value), **map_arg(kwargs, value))
        with self._place.graph.inserting_before(self._place):
            node = self._place.graph.call_function(target, args, kwargs)
        node.meta.update(val=result, stack_trace=self._place.meta.get("stack_trace"))
        return node

    def traced(self, function: Callable[..., Tensor], *args: Any, **kwargs: Any) -> Node:
        """Adds the operators that Inductor would make of this call."""
        inputs: list[Node] = []
        map_arg((args, kwargs), inputs.append)

        def call(*tensors: Tensor) -> Tensor:
            given = dict(zip(inputs, tensors, strict=True))
            return function(*map_arg(args, given.__getitem__), **map_arg(kwargs, given.__getitem__))

        with self._mode:
            graph = make_fx(call, select_decomp_table())(*(value(node).detach() for node in inputs)).graph
        places = dict(zip(graph.find_nodes(op="placeholder"), inputs, strict=True))
        with self._place.graph.inserting_before(self._place):
            result = self._place.graph.graph_copy(graph, places)
        assert isinstance(result, Node)
        return result

    def transform(self, source: Node, transform: Transform, order: Sequence[int]) -> Node:
        transform = transform._replace(axes=tuple(map(order.index, transform.axes)))
        given = [list(argument) if type(argument) is tuple else argument for argument in transform]
        return self.permuted(self(derivatives.operator, self.permuted(source, order), *given), undoing(order))

    def sliced(self, node: Node, box: Sequence[tuple[int, int]]) -> Node:
        for axis, (start, stop) in enumerate(box):
            if stop - start != value(node).shape[axis]:
                node = self(aten.slice.Tensor, node, axis, start, stop)
        return node

    def padded(self, node: Node, margins: Sequence[tuple[int, int]]) -> Node:
        padding = [n for margin in reversed(margins) for n in margin]
        return self(aten.constant_pad_nd.default, node, padding, 0.0) if any(padding) else node

    def permuted(self, node: Node, order: Sequence[int]) -> Node:
        return node if list(order) == sorted(order) else self(aten.permute.default, node, list(order))

    def as_complex(self, pairs: Node, order: Sequence[int]) -> Node:
        """With its axes in this order in memory. Inductor takes only contiguous pairs for complex values."""
        pairs = self.permuted(pairs, [*order, len(order)])
        strides = strides_in_order(value(pairs).shape, range(len(order) + 1))
        pairs = self(prims.inductor_force_stride_order.default, pairs, strides)
        return self.permuted(self(aten.view_as_complex.default, pairs), undoing(order))

    def replace(self, old: Node, new: Node) -> None:
        """Keeps the layout but for gaps, and a result of the graph apart from every other tensor."""
        traced, order = value(old), order_of(value(old))
        is_returned = any(user.op == "output" for user in users_through_views(old))
        moves = order != order_of(value(new)) or (is_dense(traced) and not is_dense(value(new)))
        if moves or (is_returned and not is_view(old)):
            new = self(aten.clone.default, self.permuted(new, order), memory_format=torch.contiguous_format)
            new = self.permuted(new, undoing(order))
        old.replace_all_uses_with(new)
