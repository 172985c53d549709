import functools

import pytest
import torch
from torch.testing import assert_close

import fftune


def passes_gradient_checks(function, x):
    x.requires_grad_()
    return torch.autograd.gradcheck(
        function, x, check_forward_ad=True, fast_mode=True
    ) and torch.autograd.gradgradcheck(function, x, fast_mode=True)


@pytest.mark.parametrize("nx", [2, 4, 5])
@pytest.mark.parametrize("norm", ["backward", "ortho"])
def test_derivatives_match_finite_differences(device, nx, norm):
    x = torch.randn(2, 3, nx, dtype=torch.float64, device=device)
    assert passes_gradient_checks(functools.partial(fftune.rfftn, dim=(1, 2), norm=norm), x)
    spectrum = torch.randn(2, 3, nx // 2 + 1, dtype=torch.complex128, device=device)
    assert passes_gradient_checks(functools.partial(fftune.irfftn, s=(3, nx), norm=norm), spectrum)


def test_gradient_of_a_spectrum_held_as_reals(device):
    assert passes_gradient_checks(fftune.c2r, torch.randn(2, 3, 3, 2, dtype=torch.float64, device=device))


def smooth(fft, x):
    spectrum = fft.rfftn(x.sin(), dim=(-2, -1), norm="ortho")
    return fft.irfftn(spectrum * spectrum, s=x.shape[-2:]).cos()


def value_and_gradient(function, x):
    x = x.clone().requires_grad_()
    y = function(x)
    return y, torch.autograd.grad(y.sum(), x)


@pytest.mark.parametrize("nx", [1, 6, 7, 2049, 2050])
@pytest.mark.parametrize("dim", [0, 1])
def test_gradients_of_short_and_long_axes_leave_the_given_one_alone(device, nx, dim):
    x = torch.randn((3, nx) if dim else (nx, 3), dtype=torch.float64, device=device)
    for name, data in (("rfft", x), ("irfft", torch.fft.rfft(x, dim=dim))):
        leaf = data.detach().requires_grad_()
        ours, theirs = (getattr(fft, name)(leaf, nx, dim) for fft in (fftune.fft, torch.fft))
        given = torch.randn_like(theirs)
        kept = given.clone()
        assert_close(torch.autograd.grad(ours, leaf, given), torch.autograd.grad(theirs, leaf, kept))
        assert torch.equal(given, kept)


def test_the_gradient_of_a_real_transform_is_one_plan_and_no_other_operator(fake, monkeypatch):
    x = torch.randn(2, 4, 6, requires_grad=True)
    y = fftune.fft.irfft2(fftune.fft.rfft2(x))
    given = torch.randn_like(y)
    assert_close(torch.autograd.grad(y, x, given, retain_graph=True)[0], given)
    assert fake.launched()[2:] == ["r2c-f32-4x6-adjoint-b2", "c2r-f32-4x6-adjoint-b2"]
    monkeypatch.setattr(fftune._library, "execute_with", lambda *_: 0)  # the fake has operators of its own
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        torch.autograd.grad(y, x, given)
    assert {e.name for e in profile.events() if "aten::" in e.name} <= {"aten::empty", "aten::empty_strided"}


def test_function_transforms(device):
    x = torch.randn(3, 2, 5, dtype=torch.float64, device=device)
    for jacobian in (torch.func.jacrev, torch.func.jacfwd):
        ours, theirs = (jacobian(functools.partial(smooth, fft))(x[0]) for fft in (fftune, torch.fft))
        assert_close(ours, theirs)
    assert_close(torch.vmap(fftune.r2c, in_dims=1)(x), torch.fft.rfft2(x.transpose(0, 1)))


@pytest.mark.parametrize("dynamic", [False, True])
def test_compiles_into_one_graph_with_gradients(device, dynamic):
    torch.compiler.reset()
    compiled = torch.compile(
        lambda x: smooth(fftune, x), backend="aot_eager", fullgraph=True, dynamic=dynamic
    )
    for shape in ((2, 4, 6), (3, 5, 7)):
        x = torch.randn(shape, dtype=torch.float64, device=device)
        assert_close(value_and_gradient(compiled, x), value_and_gradient(lambda x: smooth(torch.fft, x), x))


def test_prepared_calls_and_out_compile(device):
    x = torch.randn(2, 4, 6, dtype=torch.float64, device=device)
    forward, out = fftune.prepare_r2c(x), torch.empty_like(x)
    torch.compile(lambda x: fftune.c2r(forward(x), out=out), backend="aot_eager", fullgraph=True)(x)
    assert_close(out, 48 * x)


def test_tracers_record_the_transform(device):
    from torch.fx.experimental.proxy_tensor import make_fx

    x = torch.randn(2, 4, 6, dtype=torch.float64, device=device)
    assert_close(make_fx(lambda x: fftune.r2c(x))(x)(2 * x), torch.fft.rfftn(2 * x))


def test_inductor_with_cuda_graphs(gpu):
    compiled = torch.compile(
        lambda x: fftune.irfftn(fftune.rfftn(x + 1)) * 2, mode="reduce-overhead", fullgraph=True
    )
    for _ in range(4):  # a warm-up, the capture, then replays
        x = torch.randn(32, 32, 32, device=gpu)
        assert_close(compiled(x), 2 * (x + 1))
