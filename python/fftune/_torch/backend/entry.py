"""What torch.compile calls: Inductor, with our passes over each graph that autograd hands it."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._functorch import config as autograd_config
from torch._inductor import config as inductor_config
from torch._inductor import list_mode_options
from torch._inductor.compile_fx import compile_fx, compile_fx_inner
from torch._inductor.custom_graph_pass import CustomGraphPass
from torch.fx import Graph, GraphModule, Node

from . import assignments, capture, fusion, leftovers, report, shifts, trimming
from .graphs import is_dense, is_static, source_of, transforms, until_mutation, value

_TRIMS = (trimming.hoist_crops, trimming.trim_input, trimming.trim_output)
_FUSIONS = (
    assignments.turn_into_choices,
    shifts.absorb_half_shifts,
    fusion.fuse_filter,
    fusion.fuse_transform,
)


def _attempt(rewrite: Callable[[Node], None], node: Node) -> None:
    """A pass adds its nodes before it redirects any use, so one that fails leaves the graph right."""
    try:
        rewrite(node)
    except Exception as error:
        report.failed(node, error)


def _has_static_shapes(transform: Node) -> bool:
    return is_static(transform) and is_static(source_of(transform))


def _rewrite(graph: Graph, passes: Sequence[Callable[[Node], None]]) -> None:
    leftovers.fold_conjugates(graph)
    graph.eliminate_dead_code()
    for rewrite in passes:
        for node in sorted(until_mutation(graph).intersection(transforms(graph))):
            if node.users and _has_static_shapes(node):
                count = len(graph.nodes)
                _attempt(rewrite, node)
                if len(graph.nodes) != count:
                    graph.eliminate_dead_code()


class _TrimBeforeSaving(CustomGraphPass):
    """Runs while forward and backward are one graph, or whole spectra and their zeros would be saved."""

    def __call__(self, graph: Graph) -> None:
        _rewrite(graph, _TRIMS)

    def uuid(self) -> str:
        return "fftune"  # the key of Inductor's cache also holds the graph that this leaves


def _fuse(graph: Graph) -> None:
    in_time = until_mutation(graph)
    for node in transforms(graph):
        if not _has_static_shapes(node):
            report.left(node, [(node, "has a dynamic shape")])
        elif node not in in_time:
            report.left(node, [(node, "follows a write to an input")])
    _rewrite(graph, (*_TRIMS, *_FUSIONS))


def _free_gaps(output: Node) -> None:
    """Or Inductor would copy a cropped result back into the strides of the whole."""
    results: Any = output.args[0]
    output.meta["user_visible_output_idxs"] = [
        index
        for index in output.meta.get("user_visible_output_idxs", ())
        if not is_static(results[index]) or is_dense(value(results[index]))
    ]


def _compile_functional(module: GraphModule, *args: Any, **kwargs: Any) -> Any:
    graph = module.graph
    _free_gaps(graph.find_nodes(op="output")[0])
    _fuse(graph)
    lower = functools.partial(leftovers.lower_to_pairs, pairs={})
    for node in leftovers.complex_chains(graph):
        _attempt(lower, node)
    for part in module.modules():
        if isinstance(part, GraphModule):
            leftovers.decompose(part.graph)
            part.graph.eliminate_dead_code()
            part.graph.lint()
            part.recompile()
    return compile_fx_inner(module, *args, **kwargs)


class _Backend:
    __name__ = "fftune"

    def __call__(
        self,
        module: GraphModule,
        inputs: Sequence[Any],
        mode: str | None = None,
        options: dict[str, Any] | None = None,
        name: str | None = None,
    ) -> Any:
        """`mode` and `options` are Inductor's."""
        patches = dict(list_mode_options(mode)) if mode else {}
        patches.update({key.replace("-", "_"): setting for key, setting in (options or {}).items()})
        inductor = functools.partial(compile_fx, module, inputs, config_patches=patches)
        if not capture.take_transforms(module):
            return inductor()
        if not inductor_config.joint_custom_post_pass:  # the user's own comes first
            patches.setdefault("joint_custom_post_pass", _TrimBeforeSaving())
        # That cache's key knows nothing of our passes. Inductor's own comes after them, and stays on.
        with autograd_config.patch(enable_autograd_cache=False, enable_remote_autograd_cache=False):
            return inductor(inner_compile=_compile_functional, decompositions=leftovers.decompositions())

    def reset(self) -> None:
        if torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
            from torch._inductor.cudagraph_trees import reset_cudagraph_trees

            reset_cudagraph_trees()


backend = _Backend()
