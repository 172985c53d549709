"""What happens where no kernel of ours runs: cuFFT wins, planning fails, or a program is exported."""

import subprocess
import sys
import warnings

import numpy as np
import pytest
import torch
from fake_runtime import CUFFT, ON_DEMAND
from test_fft import TRANSFORMS, calls
from test_filter import reference
from test_plans import warnings_of
from torch.testing import assert_close

import fftune
from fftune import _caches, _cuda, _library
from fftune._library import OnDemand, Reason

fails_over = pytest.mark.filterwarnings("ignore::fftune.UntunedWarning")


def raiser(error):
    def fail(*_):
        raise error

    return fail


@pytest.fixture(params=["plan_create", "execute_with", "require_usable"])
def broken(request, fake, monkeypatch):
    """The library fails when it plans, when it launches, or before it is asked."""
    module = _cuda if request.param == "require_usable" else _library
    monkeypatch.setattr(module, request.param, raiser(RuntimeError("the driver is too old")))


@pytest.fixture
def strict_c2r(monkeypatch):
    """On the host, torch.fft has NumPy's convention. This refuses what cuFFT leaves undefined."""

    def irfft(x, n, dim, norm, theirs=torch.fft.irfft):
        assert not x.imag.movedim(dim, 0)[:: (n + 1) // 2].any()
        return theirs(x, n, dim, norm)

    monkeypatch.setattr(torch.fft, "irfft", irfft)


def test_no_cufft_plan_is_built_for_a_call_that_pytorch_runs(fake):
    fake.source = CUFFT
    for n in range(2, 6):
        fftune.fft.rfft(torch.ones(n))
    fftune.describe("r2c-f32-9")
    assert [(plan.skipped, plan.destroyed) for plan in fake.plans] == [(True, True)] * 5


@pytest.mark.parametrize("reason", [Reason.CUFFT_WON, Reason.TIME_SPENT])
def test_the_library_runs_a_c2r_that_cufft_has(fake, reason):
    fake.source, fake.reason = CUFFT, reason
    z = torch.randn(4, 4, dtype=torch.complex128)
    for out in (None, torch.empty(6, 4, dtype=torch.float64).T, torch.empty(0, dtype=torch.float64)):
        assert_close(fftune.fft.irfftn(z, out=out), torch.fft.irfftn(z))
    _, built = fake.plans
    assert len(built.streams) == 3
    assert built.on_demand == (OnDemand.STORED if reason == Reason.CUFFT_WON else OnDemand.NEVER)


def test_hand_offs_outlast_the_cache_of_plans(fake, monkeypatch):
    monkeypatch.setattr(_caches, "MAX_PLANS", 2)
    fake.source = CUFFT
    for n in [*range(2, 8)] * 2:
        fftune.fft.rfft(torch.ones(n))
    assert len(fake.plans) == 6


def test_a_hand_off_speaks_for_no_other_layout_precision_or_arguments(fake):
    fake.source = CUFFT
    x = torch.randn(4, 4)
    for dim in (None, None, [0, 1], [0, 1]):
        assert torch.equal(fftune.fft.rfftn(x, dim=dim), torch.fft.rfftn(x))
    fake.source = ON_DEMAND
    for view, dim in ((x, None), (x.T, None), (x.double(), None), (x, 1)):
        fftune.fft.rfftn(view, dim=dim)
    assert len(fake.launched()) == 3


def test_nothing_is_made_in_the_last_of_the_memory(fake):
    fake.source, fake.reason, fake.free_bytes = CUFFT, Reason.NOT_STORED, 20 << 20
    (warning,) = warnings_of(lambda: fftune.fft.rfft(torch.ones(4)))
    assert "too little GPU memory" in warning
    assert [plan.on_demand for plan in fake.plans] == [OnDemand.STORED]


@fails_over
@pytest.mark.usefixtures("broken")
def test_every_transform_and_gradient_survives_a_failure():
    for name in TRANSFORMS:
        for x, ours, theirs in calls(name, "cpu", 3, precisions=[torch.float64]):
            leaf, given = x.detach().requires_grad_(), torch.randn_like(theirs(x))
            assert_close(*((y := f(leaf), torch.autograd.grad(y, leaf, given)) for f in (ours, theirs)))


@pytest.mark.usefixtures("broken", "strict_c2r")
def test_a_failure_warns_once_and_keeps_numpys_c2r():
    def work():
        for nx in (6, 7):
            x, z = torch.randn(3, nx), torch.randn(3, 4, dtype=torch.complex64)
            kept = z.clone()
            assert_close(fftune.fft.irfftn(z, (3, nx)), torch.fft.irfftn(z, (3, nx)))
            assert_close(fftune.c2r(z[0], nx), torch.fft.irfftn(z[0], nx, norm="forward"))
            assert_close(fftune.filter(x, z), reference(x, z))
            assert_close(fftune.r2c(x, torch.empty(3, 4, 2)), torch.view_as_real(torch.fft.rfftn(x)))
            assert torch.equal(z, kept)

    (warning,) = warnings_of(work)
    assert warning.endswith("goes to torch.fft, as will others like it; the driver is too old")


@fails_over
def test_a_workspace_that_does_not_fit_is_tried_again(fake, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(_library, "execute_with", raiser(torch.OutOfMemoryError("out of memory")))
        assert fftune.fft.rfft(torch.ones(4))[0] == 4
    fftune.fft.rfft(torch.ones(4))
    assert fake.launched() == ["r2c-f32-4"]


def test_another_librarys_array_is_sent_to_prepare():
    array = type("ndarray", (), {"__cuda_array_interface__": {}})()
    for function in (fftune.fft.rfftn, fftune.r2c, lambda x: fftune.filter(x, x)):
        with pytest.raises(TypeError, match=r"fftune\.prepare"):
            function(array)


class Model(torch.nn.Module):
    def forward(self, x, z):
        fft = fftune.fft
        mixed = fft.irfft2(fft.rfft2(x, norm="ortho") * z) + fftune.c2r(fftune.r2c(x))
        return mixed + fftune.filter(x, z) + fft.hfft(fft.ihfft(x)) + fft.ifft(fft.fft(x)).real


def test_exported_programs_run_without_the_package(device, tmp_path):
    x, z = torch.randn(4, 6, device=device), torch.randn(4, 4, dtype=torch.complex64, device=device)
    torch.save((x, z, Model()(x, z)), tmp_path / "case")
    for strict in (False, True):
        program = torch.export.export(Model(), (x, z), strict=strict)
        assert "irfft2" not in str(program.graph), "cuFFT's is undefined for this spectrum"
        torch.export.save(program, tmp_path / f"{strict}.pt2")
    script = (
        "import sys; sys.modules['fftune'] = None; import torch; *inputs, expected = torch.load('case')\n"
        "for name in ('False.pt2', 'True.pt2'):\n"
        "    result = torch.export.load(name).module()(*inputs)\n"
        "    torch.testing.assert_close(result, expected, rtol=0, atol=1e-3)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@fails_over
@pytest.mark.parametrize("usable", [True, False])
@pytest.mark.parametrize("shape", [(4097,), (64, 33), (12, 20, 17), (3, 4, 5, 6)])
def test_c2r_on_cufft_is_numpys(bare_gpu, monkeypatch, shape, usable):
    if not usable:
        monkeypatch.setattr(_cuda, "require_usable", raiser(RuntimeError("unusable")))
    z = torch.randn(shape, dtype=torch.complex64, device=bare_gpu)
    z.view(-1)[0] = 100j
    expected = torch.from_numpy(np.fft.irfftn(z.cpu().numpy(), norm="ortho")).float()
    for out in (None, torch.empty(0, device=bare_gpu)):
        assert_close(fftune.fft.irfftn(z, norm="ortho", out=out).cpu(), expected, rtol=0, atol=1e-4)


def test_green_context_goes_to_pytorch(bare_gpu):
    contexts = pytest.importorskip("torch.cuda.green_contexts")
    known, new = torch.randn(32, 32, 32, device=bare_gpu), torch.randn(6, 14, device=bare_gpu)
    fftune.fft.irfftn(fftune.fft.rfftn(known))
    torch.cuda.synchronize()
    context = contexts.GreenContext.create(num_sms=16, device_id=0)
    context.set_context()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", fftune.UntunedWarning)
            for x in (known, new):
                assert_close(fftune.fft.irfftn(fftune.fft.rfftn(x)), x)
    finally:
        context.pop_context()
