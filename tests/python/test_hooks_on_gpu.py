"""The life of a plan with the user's code: made, remembered, tuned, refused and replayed."""

import json
import os
import subprocess
import sys

import pytest
import torch
from torch.testing import assert_close

import fftune

GRID = (12, 16, 20)
NAME = "filter-f32-12x16x20"
DIFFUSION = "value *= exp(-dt * (kx * kx + ky * ky + kz * kz));"


def diffused(x, dt):
    z, y, w = (torch.fft.fftfreq(n, 1 / n, device=x.device) for n in GRID)
    k2 = z[:, None, None] ** 2 + y[:, None] ** 2 + w[:11] ** 2
    return torch.fft.irfftn(torch.fft.rfftn(x) * torch.exp(-dt * k2)) * x.numel()


@pytest.fixture(params=["fused", "unfused"])
def way(request, gpu, monkeypatch):
    if request.param == "fused":
        monkeypatch.delenv("FFTUNE_ON_DEMAND")
    return request.param


@pytest.fixture
def on_demand(gpu, monkeypatch):
    monkeypatch.delenv("FFTUNE_ON_DEMAND")


def test_scalars_change_between_calls_and_between_replays(gpu, way):
    x, out, dt = torch.randn(GRID, device=gpu), torch.empty(GRID, device=gpu), torch.zeros((), device=gpu)
    by_value, by_address = (fftune.prepare(NAME, middle=DIFFUSION, dt=example) for example in (1.0, dt))
    assert ("made on demand" in by_value.description) == (way == "fused")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        by_address(x, out, dt=dt)
    for value in (0.01, 0.2):
        assert_close(by_value(x, out, dt=value), diffused(x, value), rtol=0, atol=1e-2)
        dt.fill_(value)
        out.zero_()
        graph.replay()
        assert_close(out, diffused(x, value), rtol=0, atol=1e-2)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_storage_rounds_once(gpu, way, dtype):
    x, u = torch.randn(2, *GRID, device=gpu).to(dtype)
    expected = (u + diffused(x.float(), 0.1) / x.numel()).to(dtype)
    operands = {"h": x, "u": u, "dt": 0.1}
    hooks = {"before": "value = h;", "middle": DIFFUSION, "after": "u += value;"}
    fftune.prepare(NAME, 1 / x.numel(), **hooks, **operands)(**operands)
    assert_close(u, expected)
    assert (u != expected).float().mean() < 0.01


def test_bad_code_is_named_at_its_own_line_and_the_process_goes_on(gpu, way):
    with pytest.raises(ValueError, match=r"(?s)middle\(3\).*absent"):
        fftune.prepare(NAME, middle="value *= 2;\n\nvalue += absent;")
    x = torch.randn(GRID, device=gpu)
    assert_close(fftune.prepare(NAME, 0.5 / x.numel(), middle="value *= 2;")(x, torch.empty_like(x)), x)


def test_written_operand_may_not_overlap_another(gpu):
    memory = torch.zeros(20, device=gpu)
    operands = {"a": memory[:16], "b": memory[4:]}
    call = fftune.prepare(
        "filter-f32-16", before="value = a;", middle="value *= 2;", after="b = value;", **operands
    )
    with pytest.raises(ValueError, match="overlap"):
        call(**operands)


@pytest.mark.usefixtures("on_demand")
def test_code_that_no_check_can_follow_runs_unfused_and_says_why(gpu):
    x = torch.randn(GRID, device=gpu)
    call = fftune.prepare(NAME, middle="value *= 1;", after="u = sin(1e9f * value);", u=x)
    assert "made on demand" not in call.description
    assert "cannot" in call.description
    u = torch.full_like(x, 2)
    call(x, u=u)
    assert u.abs().max() <= 1


def in_new_process(middle, **environment):
    program = f"import fftune, sys; print(fftune.prepare({NAME!r}, middle=sys.argv[1], dt=1.0).description)"
    done = subprocess.run(
        [sys.executable, "-c", program, middle],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    return done.stdout + done.stderr


@pytest.mark.usefixtures("on_demand")
def test_a_stored_plan_needs_no_compiler_and_serves_only_its_own_code(tmp_path):
    misses = tmp_path / "misses.txt"
    assert "made on demand" in in_new_process(DIFFUSION, FFTUNE_LOG_MISSES=str(misses))
    assert json.loads(misses.read_text().splitlines()[-1])["middle"] == DIFFUSION
    assert "made on demand" in in_new_process(DIFFUSION, FFTUNE_NVRTC="/absent")
    refusal = in_new_process(DIFFUSION + " ", FFTUNE_NVRTC="/absent")
    assert "Error" in refusal
    assert "compiler" in refusal


@pytest.mark.skipif("PYTEST_XDIST_WORKER" in os.environ, reason="needs the GPU to itself")
def test_tune_takes_what_was_used_with_its_code(gpu, monkeypatch):
    monkeypatch.setattr(fftune._plans, "untuned", set())
    x = torch.randn(GRID, device=gpu)
    fftune.prepare(NAME, middle=DIFFUSION, dt=1.0)
    fftune.tune(effort="quick")
    call = fftune.prepare(NAME, middle=DIFFUSION, dt=1.0)
    assert ": tuned, " in call.description
    assert_close(call(x, torch.empty_like(x), dt=0.1), diffused(x, 0.1), rtol=0, atol=1e-2)
    assert ": tuned, " in in_new_process(DIFFUSION, FFTUNE_NVRTC="/absent")
