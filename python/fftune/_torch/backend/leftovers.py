"""Readies for Inductor what no hook took."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._inductor.decomposition import select_decomp_table
from torch.fx import Graph, Node
from torch.fx.node import map_aggregate

from .. import state
from .graphs import (
    Builder,
    arguments,
    aten,
    descendants,
    is_dense,
    is_static,
    name,
    order_of,
    source_of,
    value,
)

# Inductor would take these apart beyond recognition, so that waits until after fusion.
_MOVES = (aten.roll.default, aten.stack.default, aten.linalg_cross.default)
_WHOLE = (*_MOVES, aten.add.Tensor, aten.angle.default, aten.polar.default, aten.sgn.default)
_MAX_UNROLLED_SUM = 7  # Inductor makes a kernel of its own for a longer one


def _if_dynamic(decomposition: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    sizes: list[Any] = []
    map_aggregate(args, lambda a: sizes.extend((*a.shape, *a.stride()) if isinstance(a, Tensor) else (a,)))
    return decomposition(*args, **kwargs) if any(type(n) is torch.SymInt for n in sizes) else NotImplemented


def _selections(x: Tensor, dim: int = 0) -> list[Tensor]:
    return [x.select(dim, index) for index in range(x.shape[dim])]


def decompositions() -> dict[Any, Callable[..., Any]]:
    """Inductor's, for a graph that is yet to be fused."""
    table: dict[Any, Callable[..., Any]] = {**select_decomp_table(), aten.unbind.int: _selections}
    return table | {op: functools.partial(_if_dynamic, table[op]) for op in _WHOLE if op in table}


def fold_conjugates(graph: Graph) -> None:
    """The gradient of `1j * x` conjugates the number, which would make it a tensor on the host."""
    for node in graph.find_nodes(op="call_function", target=aten._conj.default):
        if not isinstance(number := node.args[0], complex):
            continue
        for user in descendants([node], lambda user: name(user) == "clone"):
            for product in [p for p in user.users if name(p) in ("mul", "div") and p.args[1] is user]:
                if value(source_of(product)).ndim:
                    product.update_arg(1, number.conjugate())


def decompose(graph: Graph) -> None:
    """But PyTorch's own kernel moves or adds complex values faster than the parts of a decomposition do."""
    for node in list(graph.nodes):
        waited = node.target in _WHOLE and node.target is not aten.add.Tensor and is_static(node)
        if waited and node.users and not (node.target in _MOVES and value(node).is_complex()):
            node.replace_all_uses_with(Builder(node).traced(node.target, *node.args, **node.kwargs))


def _is_complex(operand: Any) -> bool:
    return value(operand).is_complex() if isinstance(operand, Node) else isinstance(operand, complex)


def _may_be_lazy(node: Node) -> bool:
    """PyTorch 2.6 drops the copy that resolves a conjugate, and none traces that of a number as lazy."""
    node = source_of(node) if name(node) == "clone" else node
    return name(node) == "_conj" or state.is_lazy(value(node))


def _works_on_pairs(node: Node) -> bool:
    """Whether `_on_pairs` computes it."""
    kind, inputs = name(node), node.all_input_nodes
    if kind not in ("add", "sub", "neg", "mul", "div", "sum") or not all(map(is_static, (node, *inputs))):
        return False
    traced, given = value(node), arguments(node)
    if not (traced.is_complex() and state.is_on_gpu(traced) and is_dense(traced) and traced.itemsize >= 8):
        return False
    dtypes = (traced.dtype, traced.dtype.to_real(), torch.bool)
    if any(_may_be_lazy(n) or value(n).dtype not in dtypes for n in inputs):
        return False
    if kind == "sum":
        lengths = [value(inputs[0]).shape[axis] for axis in given.get("dim") or () if value(inputs[0]).ndim]
        return _is_complex(inputs[0]) and bool(lengths) and math.prod(lengths) <= _MAX_UNROLLED_SUM
    if kind in ("add", "sub"):
        are_complex = all(isinstance(a, Node) and _is_complex(a) for a in node.args[:2])
        return are_complex and type(given["alpha"]) in (int, float)
    if kind == "mul":
        return not any(isinstance(a, complex) for a in node.args) or all(map(_is_complex, node.args))
    return kind == "neg" or (isinstance(node.args[0], Node) and not _is_complex(given["other"]))


def complex_chains(graph: Graph) -> list[Node]:
    """The operators that Inductor would run one by one, and can join if it sees pairs of reals."""
    able = {node for node in graph.nodes if _works_on_pairs(node)}
    return [n for n in graph.nodes if n in able and able.intersection((*n.users, *n.all_input_nodes))]


def _product(a: Tensor, b: Tensor | complex) -> Tensor:
    real, imag = (b.real, b.imag) if isinstance(b, complex) else (b[..., :1], b[..., 1:])
    signs = 2 * torch.arange(2, device=a.device) - 1
    return a * real + a.flip(-1) * signs * imag


def _on_pairs(build: Builder, node: Node, pairs: dict[Node, Node]) -> Node:
    def widened(operand: Any) -> Any:
        if not isinstance(operand, Node) or not (_is_complex(operand) or value(operand).ndim):
            return operand
        if not _is_complex(operand):
            return build(aten.unsqueeze.default, operand, -1)
        return pairs.get(operand) or build(aten.view_as_real.default, operand)

    if name(node) == "sum":
        given, source = arguments(node), source_of(node)
        axes = [axis % value(source).ndim for axis in given["dim"]]
        return build(aten.sum.dim_IntList, widened(source), axes, given["keepdim"])
    operands = [widened(operand) for operand in node.args]
    if name(node) == "mul" and all(map(_is_complex, node.args)):
        return build.traced(_product, *sorted(operands, key=lambda operand: isinstance(operand, complex)))
    return build(node.target, *operands, **node.kwargs)


def lower_to_pairs(node: Node, pairs: dict[Node, Node]) -> None:
    """`pairs` has those of each node that was lowered before, which need not be stored to be used."""
    build = Builder(node)
    lowered = _on_pairs(build, node, pairs)
    pairs[result := build.as_complex(lowered, order_of(value(node)))] = lowered
    node.replace_all_uses_with(result)
