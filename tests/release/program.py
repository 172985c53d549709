"""Calls every function of the Python package, with every argument by name."""

from pathlib import Path

import torch
from torch.testing import assert_close

import fftune


def run(device):
    fftune.load_table(path=Path(__file__).with_name("measured.fftune"))
    x = torch.randn(16, 16, 16, device=device)
    spectrum = torch.fft.rfftn(x)
    close = {"rtol": 1e-4, "atol": 1e-2}

    assert_close(fftune.rfftn(input=x, s=None, dim=None, norm="backward", out=None), spectrum, **close)
    assert_close(fftune.irfftn(input=spectrum, s=x.shape, dim=(0, 1, 2), norm=None, out=None), x, **close)
    assert_close(fftune.r2c(x=x, out=torch.empty_like(spectrum)), spectrum, **close)
    assert_close(fftune.c2r(x=spectrum, nx=16, out=None), x * x.numel(), **close)

    forward = fftune.prepare_r2c(example=x)
    inverse = fftune.prepare_c2r(example=spectrum, nx=16)
    assert isinstance(forward, fftune.Prepared)
    assert_close(inverse(forward(x=x), out=torch.empty_like(x)), x * x.numel(), **close)
    assert "r2c-f32-16x16x16" in forward.description
    assert "r2c-f32-16x16x16" in fftune.describe(workload="r2c-f32-16x16x16", device=device)
    assert issubclass(fftune.UntunedWarning, UserWarning)
    fftune.load_table(None)
