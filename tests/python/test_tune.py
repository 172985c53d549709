import os
import sys

import pytest
import torch
from fake_runtime import TUNED

import fftune
from fftune import _tuning


def pretend_command(monkeypatch, ending=""):
    program = "import os, sys; print(os.environ['FFTUNE_IDLE_PROCESS'], *sys.argv[3:], file=sys.stderr)\n"
    monkeypatch.setattr(_tuning, "_command", lambda: [sys.executable, "-c", program + ending])


def test_tunes_what_was_used_and_starts_using_it(fake, monkeypatch, capsys):
    pretend_command(monkeypatch)
    prepared = fftune.prepare_r2c(torch.ones(4))
    fftune.fft.ifft(torch.ones(2, 5))
    fftune.describe("r2c-f32-9")
    fftune.tune()
    expected = f"{os.getpid()} --install --device=0 --effort=normal -- ic2c-f32-5-b2 r2c-f32-4\n"
    assert capsys.readouterr().err == expected
    fake.source = TUNED
    fftune.fft.ifft(torch.ones(2, 5))
    assert (fake.plans[-1].workload, fake.plans[-1].source) == ("ic2c-f32-5-b2", TUNED)
    assert prepared(torch.ones(4))[0] == 4
    fftune.tune()
    assert "no workload that needs tuning" in capsys.readouterr().err


def test_failure_is_raised_with_its_cause(fake, monkeypatch):
    pretend_command(monkeypatch, "sys.exit('fftune: the GPU is busy')")
    with pytest.raises(RuntimeError, match="the GPU is busy"):
        fftune.tune("r2c-f32-8")


def test_real_command_refuses_a_bad_name(fake):
    with pytest.raises(ValueError, match="f16"):
        fftune.tune("r2c-f16-8", effort="quick", budget=5)
    with pytest.raises(TypeError, match="list"):
        fftune.tune(["r2c-f32-8"])


@pytest.mark.skipif("PYTEST_XDIST_WORKER" in os.environ, reason="needs the GPU to itself")
def test_tunes_while_this_process_holds_the_gpu(gpu, capsys):
    x = torch.randn(8, 10, 12, device=gpu)
    fftune.tune("r2c-f32-8x10x12", effort="quick")
    assert "[1/1] r2c-f32-8x10x12" in capsys.readouterr().err
    assert ": tuned, " in fftune.prepare_r2c(x).description
