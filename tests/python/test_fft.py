"""fftune.fft against torch.fft, on seeded random calls."""

import inspect
import pickle
import random
import re

import numpy as np
import pytest
import torch
from fake_runtime import CUFFT
from torch.testing import assert_close

import fftune

THEIRS = [name for name in fftune.fft.__all__ if "fft" in name]
TRANSFORMS = [name for name in THEIRS if not name.endswith(("freq", "shift"))]


def random_view(rng, shape, dtype, device):
    """A tensor of this shape whose axes may be permuted, cut from a larger one, broadcast or conjugated."""
    order = rng.sample(range(len(shape)), len(shape)) if rng.random() < 0.4 else range(len(shape))
    cuts = [rng.choice([(0, 1)] * 6 + [(1, 1), (0, 2)]) for _ in shape]
    whole = [start + shape[axis] * step for axis, (start, step) in zip(order, cuts, strict=True)]
    x = torch.randn(whole, dtype=dtype, device=device)[
        tuple(slice(start, None, step) for start, step in cuts)
    ]
    x = x.permute([list(order).index(axis) for axis in range(len(shape))])
    return rng.choice([x] * 8 + [x.conj(), x[:1].expand(shape)])


def random_call(rng, name, device, precisions=(torch.float32, torch.float64)):
    count = 2 if name.endswith("2") else rng.choice([1, 2, 3, 3, 4]) if name.endswith("n") else 1
    shape = [rng.choice([1, 2, 3, 4, 5, 6]) for _ in range(rng.randint(count, max(count, 4)))]
    axes = list(range(-count, 0))
    if rng.random() < 0.6:
        axes = [axis - rng.choice([0, len(shape)]) for axis in rng.sample(range(len(shape)), count)]
    shape[axes[-1]] += name.startswith(("irfft", "hfft"))  # or the result would have no length
    lengths = [rng.choice([-1, 1, 2, 3, 4, 7]) for _ in axes] if rng.random() < 0.4 else None
    dtype = rng.choice(precisions)
    if not name.startswith(("rfft", "ihfft")) and rng.random() < 0.8:
        dtype = dtype.to_complex()
    arguments = {"s": lengths, "dim": axes}
    if not name.endswith(("2", "n")):
        arguments = {"n": lengths and abs(lengths[0]), "dim": axes[0]}
    norm = rng.choice([None, "backward", "ortho", "forward"])
    return random_view(rng, shape, dtype, device), {**arguments, "norm": norm}


def calls(name, device, count, **options):
    """Yields an input, our function and PyTorch's. That runs on the host, where c2r takes any spectrum."""
    rng = random.Random(f"{name} {count}")
    for _ in range(count):
        x, arguments = random_call(rng, name, device, **options)
        print(name, x.shape, x.stride(), x.dtype, arguments)  # shown if the test fails
        yield (
            x,
            lambda x, arguments=arguments: getattr(fftune.fft, name)(x, **arguments),
            lambda x, arguments=arguments: getattr(torch.fft, name)(x.cpu(), **arguments).to(x.device),
        )


def test_has_every_function_with_its_signature():
    theirs = {name: value for name, value in vars(torch.fft).items() if inspect.isbuiltin(value)}
    assert sorted(name for name in theirs if not name.startswith("_")) == THEIRS
    for name in TRANSFORMS:
        ours = getattr(fftune.fft, name)
        parameters = [
            each.replace(annotation=each.empty) for each in inspect.signature(ours).parameters.values()
        ]
        assert f"{name}{inspect.Signature(parameters)} -> Tensor" in theirs[name].__doc__
        assert pickle.loads(pickle.dumps(ours)) is ours


@pytest.mark.parametrize("name", TRANSFORMS)
def test_values(device, name, request):
    count = 100 if device == "cpu" else 10  # cuFFT takes long to plan
    for x, ours, theirs in calls(name, device, count):
        before = x.clone()
        for _ in range(2):  # the second finds its way remembered
            assert_close(ours(x), theirs(x), rtol=1e-4, atol=1e-4)
        assert torch.equal(x, before)
    if device == "cpu":
        assert len(request.getfixturevalue("fake").launched()) > count // 2


@pytest.mark.parametrize("name", TRANSFORMS)
def test_gradients_tangents_and_vmap(device, name):
    for x, ours, theirs in calls(name, device, 8 if device == "cpu" else 2, precisions=[torch.float64]):
        leaf, weights = x.detach().requires_grad_(), torch.randn_like(theirs(x))
        outcomes = []
        for function in (ours, theirs):
            loss = (function(leaf) * weights).real.sin().sum()
            (first,) = torch.autograd.grad(loss, leaf, create_graph=True)
            second = torch.autograd.grad((first * x).real.sum(), leaf)
            tangent = torch.func.jvp(function, (x.clone(),), (2 * x,))
            mapped = torch.vmap(function, in_dims=1)(torch.stack([x, 3 * x], 1))
            outcomes.append((first, second, tangent, mapped))
        assert_close(*outcomes)


@pytest.mark.parametrize("dynamic", [False, True])
def test_compiles_into_one_graph(device, dynamic):
    torch.compiler.reset()
    rng = random.Random(dynamic)
    names = rng.sample(TRANSFORMS, 2) if dynamic else ["fft", "ifft2", "rfftn", "irfftn", "hfft2", "ihfft"]
    cases = [random_call(rng, name, device, precisions=[torch.float64]) for name in names]
    inputs = [x.resolve_conj().detach().requires_grad_() for x, _ in cases]

    def losses(fft, xs):
        return [getattr(fft, names[i])(x, **cases[i][1]).real.sin().sum() for i, x in enumerate(xs)]

    graphs = []

    def backend(graph, examples):
        graphs.append(graph.code)
        return torch._dynamo.lookup_backend("aot_eager")(graph, examples)

    ours = torch.compile(losses, backend=backend, fullgraph=True, dynamic=dynamic)(fftune.fft, inputs)
    theirs = [loss.to(device) for loss in losses(torch.fft, [x.cpu() for x in inputs])]
    assert_close(ours, theirs)
    assert_close(torch.autograd.grad(ours, inputs), torch.autograd.grad(theirs, inputs))
    assert graphs[0].count("torch.ops.fftune.transform") >= len(names)


def outcome(function, x, arguments):
    try:
        return function(x, **arguments)
    except Exception as error:
        # After naming an argument of the wrong type, PyTorch's words depend on whether it came by keyword.
        return type(error), re.sub(r"(argument '\w+').*", r"\1", str(error))


@pytest.mark.parametrize("name", TRANSFORMS)
def test_odd_arguments_have_pytorchs_outcome(fake, name):
    rng = random.Random(name)
    odd = [0, -1, -2, 9, -9, 2.5, True, "1", None, (), (0, 0), [1, 2, 3, 4, 5], (0, 2), range(2), [[1]], {1}]
    odd += [np.int64(2), (np.int32(1), np.int64(0)), torch.tensor(1), np.arange(2)]
    for _ in range(100):
        x, arguments = random_call(rng, name, "cpu")
        if rng.random() < 0.7:
            arguments[rng.choice(list(arguments))] = rng.choice(odd)
        else:
            x = rng.choice(
                [x[:0], x.flatten()[0], x.real.long(), x.real.half(), x.cdouble(), x.tolist(), None]
            )
        ours, theirs = (outcome(getattr(fft, name), x, arguments) for fft in (fftune.fft, torch.fft))
        if isinstance(theirs, tuple):
            assert ours == theirs, arguments
        else:
            assert_close(ours, theirs, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("call", "workload"),
    [
        (lambda x: fftune.fft.rfft2(x), "r2c-f32-6x8-b4"),
        (lambda x: fftune.fft.rfftn(x[1:3, :5, :7]), "r2c-f32-2x5x7-in0x48x8x1"),
        (lambda x: fftune.fft.fft2(x.cfloat(), dim=(0, 1)), "c2c-f32-4x6-b8-in1x48x8"),
        (lambda x: fftune.fft.ifftn(x.cfloat().permute(2, 0, 1)), "ic2c-f32-4x6x8"),
        (lambda x: fftune.fft.rfft2(x, dim=(0, 2)), "r2c-f32-4x8-b6-in8x48x1"),
        (lambda x: fftune.fft.rfft(x, dim=1), "r2c-f32-6-b32"),  # copied
    ],
)
def test_views_become_layouts(fake, call, workload):
    call(torch.ones(4, 6, 8))
    assert fake.launched() == [workload]


def test_the_plan_pads_a_signal_itself(fake):
    for rfftn in (fftune.rfftn, fftune.fft.rfftn):
        x = torch.ones(1, 2, 3, requires_grad=True)
        spectrum = rfftn(x, s=(4, 4, 4))
        assert spectrum.grad_fn.next_functions[0][0].variable is x
    fftune.fft.fft(torch.ones(5, 3, dtype=torch.complex128), 8)
    assert fake.launched() == ["r2c-f32-4x4x4-from1x2x3", "c2c-f64-8-from3-b5"]


@pytest.mark.parametrize("arguments", [{}, {"s": (5, 6)}])
def test_what_cufft_wins_goes_to_pytorch(fake, arguments):
    fake.source = CUFFT
    x = torch.randn(4, 6)
    for _ in range(2):
        assert torch.equal(fftune.fft.rfftn(x, **arguments), torch.fft.rfftn(x, **arguments))
    assert (len(fake.plans), fake.launched()) == (1, [])


def test_host_and_meta_tensors_go_to_pytorch():
    x = torch.randn(4, 6)
    assert torch.equal(fftune.fft.fftn(x), torch.fft.fftn(x))
    assert fftune.fft.rfft(x.to("meta")).shape == (4, 4)


def test_half_precision_and_integers_go_to_pytorch(gpu):
    for x in (torch.ones(8, device=gpu).half(), torch.arange(8, device=gpu)):
        assert_close(fftune.fft.rfft(x), torch.fft.rfft(x))


def test_out(device):
    x = torch.randn(4, 6, dtype=torch.complex128, device=device)
    expected = torch.fft.fft2(x)
    for out in (torch.empty_like(x), x.new_empty(6, 4).T, x.new_empty(0), x):
        assert fftune.fft.fft2(x, out=out) is out
        assert_close(out, expected)


def test_a_length_held_in_a_tensor_may_change(fake):
    length = torch.tensor(4)
    for expected in (4, 5):
        assert fftune.fft.fft(torch.ones(3), length).shape == (expected,)
        length += 1


def test_batched_and_zero_gradients(device):
    x = torch.randn(3, 4, dtype=torch.float64, device=device)
    ours, theirs = (
        torch.autograd.functional.jacobian(lambda x, f=fft: f.irfft2(f.rfft2(x).sin()), x, vectorize=True)
        for fft in (fftune.fft, torch.fft)
    )
    assert_close(ours, theirs)
    fftune.fft.irfft(x.requires_grad_()).sgn().sum().backward()
    assert not x.grad.any()
