"""Runs a step through the backend and in eager PyTorch, and compares the two."""

import contextlib
import json
from unittest import mock

import torch
from torch._inductor.fx_passes.post_grad import view_to_reshape
from torch.utils._pytree import tree_leaves

from fftune._torch.backend import entry, report, steps


class Record:
    """The graphs that the backend has handed to Inductor."""

    def __init__(self):
        self.nodes = []

    @property
    def steps(self):
        calls = [node for node in self.nodes if node.target is steps.operator]
        return [steps.Step(*json.loads(node.args[2])) for node in calls]

    @property
    def plans(self):
        """Each step's workload and hooks."""
        return [" ".join((step.workload, *step.code)) for step in self.steps]

    @property
    def others(self):
        """The operators that are no steps and no views."""
        targets = [node.target for node in self.nodes if isinstance(node.target, torch._ops.OpOverload)]
        names = [str(target).split(".")[1] for target in targets if not target.is_view]
        return [name for name in names if name != "step"]


def _interpreter(module, *_, **__):
    view_to_reshape(module)
    module.recompile()

    def run(inputs):
        return module(*inputs)

    run._boxed_call = True
    return run


def _raise(_, error):
    raise error


@contextlib.contextmanager
def recording(inductor):
    """Without `inductor`, which takes seconds on the host, the rewritten graphs run as they are."""
    record, inner = Record(), entry.compile_fx_inner if inductor else _interpreter

    def note(module, *args, **kwargs):
        record.nodes += torch.fx.GraphModule(module, module.graph.__deepcopy__()).graph.nodes
        return inner(module, *args, **kwargs)

    torch.compiler.reset()
    with (
        mock.patch.object(entry, "compile_fx_inner", note),
        mock.patch.object(report, "failed", _raise),
        torch._inductor.config.patch({"cpp.vec_isa_ok": False}),  # probing the host for vectors takes long
    ):
        yield record


def require_close(results, expected):
    for result, wanted in zip(tree_leaves(results), tree_leaves(expected), strict=True):
        assert (result.shape, result.dtype) == (wanted.shape, wanted.dtype)
        epsilon = torch.finfo(wanted.dtype).eps if wanted.dtype != torch.bool else 0
        tolerance = epsilon if epsilon > 1e-4 else 100 * epsilon  # half precision rounds only once
        result, wanted = (tensor.detach().cpu().to(torch.complex128) for tensor in (result, wanted))
        assert (result - wanted).norm() <= tolerance * wanted.norm()


def outcome(step, inputs, device):
    """The results, the inputs as the step leaves them, and the gradients."""
    inputs = [x.detach().to(device, copy=True).requires_grad_(x.requires_grad) for x in inputs]
    results = tree_leaves(step(*inputs))
    live = [result for result in results if result.requires_grad]
    if not live:
        return results, inputs
    seeded = torch.Generator().manual_seed(0)
    weights = [torch.randn(y.shape, dtype=y.dtype, generator=seeded).to(device) for y in live]
    leaves = [x for x in inputs if x.requires_grad]
    return results, inputs, torch.autograd.grad(live, leaves, weights, materialize_grads=True)


def compare(step, inputs, device, inductor=None, **options):
    """The reference runs on the host, where c2r is defined for every spectrum."""
    with recording(device != "cpu" if inductor is None else inductor) as record:
        results = outcome(
            torch.compile(step, backend=entry.backend, fullgraph=True, **options), inputs, device
        )
    require_close(results, outcome(step, inputs, "cpu"))
    return record
