from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.testing import assert_close

import fftune

TUNED, UNTUNED = (32, 32, 32), (6, 10, 22)


def assert_spectrum(spectrum, x):
    assert_close(spectrum.cdouble(), torch.fft.rfftn(x.double()), rtol=1e-3, atol=1e-2)


@pytest.mark.filterwarnings("error::fftune.UntunedWarning")
@pytest.mark.usefixtures("tuned_table")
def test_installed_plan_runs(gpu):
    x = torch.randn(TUNED, device=gpu)
    forward = fftune.prepare_r2c(x)
    assert ": tuned, " in forward.description
    assert_spectrum(forward(x), x)
    assert_close(fftune.irfftn(forward(x)), x)


def test_untuned_workload_says_why_and_how_to_tune(gpu):
    with pytest.warns(fftune.UntunedWarning, match=r"r2c-f32-3x5x46 .*fftune\.tune"):
        fftune.r2c(torch.ones(3, 5, 46, device=gpu))
    assert "cuFFT" in fftune.describe("r2c-f32-3x5x46")
    with pytest.raises(ValueError, match="f16"):
        fftune.describe("r2c-f16-8")


def test_overlapping_out_is_refused(gpu):
    memory = torch.ones(10, device=gpu)
    with pytest.raises(ValueError, match="overlap"):
        fftune.r2c(memory[:8], out=memory.view(5, 2))


@pytest.mark.parametrize("shape", [TUNED, UNTUNED])
def test_calls_follow_the_current_stream(gpu, shape):
    x, source = torch.zeros(shape, device=gpu), torch.randn(shape, device=gpu)
    forward = fftune.prepare_r2c(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(20_000_000)
        x.copy_(source)
        results = [fftune.r2c(x), forward(x)]
    torch.cuda.synchronize()
    for result in results:
        assert_spectrum(result, source)


@pytest.mark.parametrize("shape", [TUNED, UNTUNED])
def test_first_call_can_be_captured_and_outlives_the_cache(gpu, shape):
    fftune.load_table(None)
    x = torch.zeros(shape, device=gpu)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        spectrum = fftune.r2c(x)
        back = fftune.prepare_c2r(spectrum)(spectrum)
    fftune.load_table(None)
    fftune.r2c(torch.ones(4, device=gpu))  # making a plan frees those that were dropped
    for _ in range(2):
        x.normal_()
        graph.replay()
        assert_spectrum(spectrum, x)
        assert_close(back / x.numel(), x)


def test_tensor_on_another_device(gpu):
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    x = torch.randn(UNTUNED, device="cuda:1")
    assert_spectrum(fftune.r2c(x), x)
    assert torch.cuda.current_device() == 0


def spectral_step(fft, x, factors):
    return (
        fft.irfftn(fft.rfftn(x) * 2).sin()
        + fft.ifft2(fft.fft2(x.transpose(0, 1)) * factors[0, 0, 0]).real.sum()
    )


def test_a_whole_step_and_its_gradient_replay_from_a_graph(gpu):
    x = torch.randn(TUNED, device=gpu, dtype=torch.float64, requires_grad=True)
    factors = torch.randn(32, 32, 17, device=gpu, dtype=torch.float64)

    def step(fft, filtered):
        return torch.autograd.grad(filtered(spectral_step(fft, x, factors)).square().sum(), x)[0]

    def ours():
        return step(fftune.fft, lambda y: fftune.filter(y, factors))

    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda.synchronize()
        ours()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        gradient = ours()
    x.detach().normal_()
    graph.replay()
    expected = step(torch.fft, lambda y: torch.fft.irfftn(torch.fft.rfftn(y).cpu() * factors.cpu()))
    assert_close(gradient, expected, rtol=1e-6, atol=1e-9 * float(expected.abs().max()))


def test_a_thread_that_has_not_used_the_gpu(gpu):
    x = torch.randn(UNTUNED, device=gpu)
    with ThreadPoolExecutor() as pool:
        assert_spectrum(pool.submit(fftune.fft.rfftn, x).result(), x)


@pytest.mark.parametrize("case", ["strided", "filter"])
def test_plans_on_demand_serve_views_and_filters(gpu, monkeypatch, case):
    monkeypatch.delenv("FFTUNE_ON_DEMAND")
    x = torch.randn(20, 20, 24, device=gpu)
    if case == "strided":
        assert_spectrum(fftune.fft.rfftn(x[2:18, 2:18, 3:19]), x[2:18, 2:18, 3:19])
    else:
        assert_close(fftune.filter(x, torch.ones(32, 32, 17, device=gpu), (32, 32, 32)), x)
    name = "r2c-f32-16x16x16-in0x480x24x1" if case == "strided" else "filter-f32-32x32x32-from20x20x24-real"
    assert ": made on demand, " in fftune.describe(name)
