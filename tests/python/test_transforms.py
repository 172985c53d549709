import copy
import pickle

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import fftune

AXES = (-3, -2, -1)


def noise(*shape, device, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype, device=device)


def reference_r2c(x):
    return torch.fft.rfftn(x.cpu(), dim=AXES[-x.ndim :]).to(x.device)


def reference_c2r(x, nx):
    axes = AXES[-x.ndim :]
    result = np.fft.irfftn(x.cpu().numpy(), (*x.shape[-3:-1], nx), axes, norm="forward")
    return torch.from_numpy(result).to(x.device)


@pytest.mark.parametrize("shape", [(8,), (4, 5), (3, 4, 6), (2, 3, 3, 4, 7), (1, 1, 6)])
def test_both_directions_take_leading_batch_axes(device, shape):
    x = noise(*shape, device=device)
    spectrum = fftune.r2c(x)
    assert_close(spectrum, reference_r2c(x))
    assert_close(fftune.c2r(spectrum, shape[-1]), x * int(np.prod(shape[-3:])))


def test_single_precision_stays_single(device):
    x = noise(3, 4, 6, device=device, dtype=torch.float32)
    assert_close(fftune.r2c(x), reference_r2c(x))
    assert_close(fftune.c2r(fftune.r2c(x)) / 72, x)


def test_c2r_takes_any_spectrum_and_keeps_it(device):
    x = noise(3, 4, 4, device=device, dtype=torch.complex128)
    before = x.clone()
    assert_close(fftune.c2r(x), reference_c2r(x, 6))
    assert torch.equal(x, before)


def test_spectra_may_be_pairs_of_reals_at_an_odd_offset(device):
    x = noise(3, 4, 6, device=device)
    pairs = noise(97, device=device)[1:].view(3, 4, 4, 2)
    assert fftune.r2c(x, out=pairs) is pairs
    assert_close(pairs, torch.view_as_real(reference_r2c(x)))
    assert_close(fftune.c2r(pairs), 72 * x)


@pytest.mark.parametrize("view", [lambda t: t, lambda t: t.transpose(0, 2), torch.conj])
def test_out_may_be_any_view(device, view):
    x = noise(4, 4, 6, device=device)
    out = view(noise(4, 4, 4, device=device, dtype=torch.complex128))
    assert fftune.r2c(x, out=out) is out
    assert_close(out, reference_r2c(x))
    assert fftune.prepare_r2c(x)(2 * x, out=out) is out
    assert_close(out, 2 * reference_r2c(x))


def test_prepared_call_reuses_its_output(device):
    x = noise(3, 4, 7, device=device)
    forward = fftune.prepare_r2c(x)
    spectrum = forward(x)
    assert forward(2 * x) is spectrum
    assert_close(spectrum, 2 * reference_r2c(x))
    inverse = fftune.prepare_c2r(spectrum, 7)
    assert_close(inverse(spectrum), 2 * 84 * x)
    assert_close(inverse(spectrum.conj()), reference_c2r(spectrum.conj().resolve_conj(), 7))
    assert "c2r-f64-3x4x7" in inverse.description


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda module: pickle.loads(pickle.dumps(module))])
def test_copy_of_a_prepared_call_owns_its_output(device, duplicate):
    x = noise(3, 4, 4, device=device, dtype=torch.complex128)
    module = torch.nn.Identity()
    module.inverse = fftune.prepare_c2r(x, 7)
    first, second = module.inverse(x), duplicate(module).inverse(2 * x)
    assert_close(first, reference_c2r(x, 7))
    assert_close(second, 2 * first)


def test_overwriting_a_saved_output_is_noticed_by_autograd(device):
    x = noise(3, 4, 6, device=device)
    forward = fftune.prepare_r2c(x)
    out = forward(x)
    for overwrite in (lambda: forward(x), lambda: fftune.r2c(x, out=out)):
        loss = (torch.ones_like(out, requires_grad=True) * out).real.sum()
        overwrite()
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()


def test_inference_mode(device):
    with torch.inference_mode():
        x = noise(3, 4, 6, device=device)
        assert_close(fftune.prepare_r2c(x)(x), reference_r2c(x))


@pytest.mark.parametrize("norm", [None, "backward", "ortho", "forward"])
def test_norm_matches_torch(device, norm):
    x = noise(3, 4, 6, device=device)
    spectrum = fftune.rfftn(x, norm=norm)
    assert_close(spectrum, torch.fft.rfftn(x, norm=norm))
    assert_close(fftune.irfftn(spectrum, norm=norm), x)


@pytest.mark.parametrize(
    "arguments",
    [
        {"dim": -1},
        {"dim": (2, 3)},
        {"dim": [-2, 1, -1]},
        {"s": (5, 7)},
        {"s": torch.Size((2, 6, 9))},
        {"s": (6, -1, 4), "dim": (2, 1, 3)},
        {"s": (3, -1)},
        {"s": np.int64(4)},
        {"dim": (2, 0)},
        {},
    ],
    ids=str,
)
def test_axes_and_lengths_match_torch(device, arguments):
    x = noise(2, 3, 5, 7, device=device)
    assert_close(fftune.rfftn(x, **arguments).cpu(), torch.fft.rfftn(x.cpu(), **arguments))
    spectrum = noise(2, 3, 5, 4, device=device, dtype=torch.complex128)
    assert_close(fftune.irfftn(spectrum, **arguments).cpu(), torch.fft.irfftn(spectrum.cpu(), **arguments))


def test_strided_conjugate_and_negative_views(device):
    spectrum = torch.fft.rfftn(noise(4, 4, 6, device=device))
    for x in (spectrum.real.permute(2, 0, 1), spectrum.conj().imag, spectrum.real[:1].expand(4, 4, 4)):
        assert_close(fftune.rfftn(x), torch.fft.rfftn(x))
    for x in (spectrum.conj(), spectrum.transpose(0, 1), spectrum.contiguous().conj()):
        assert_close(fftune.irfftn(x), torch.fft.irfftn(x))


def test_empty_batch_gives_an_empty_result(device):
    spectrum = fftune.rfftn(noise(0, 3, 4, 6, device=device), dim=AXES)
    assert (spectrum.shape, spectrum.dtype) == ((0, 3, 4, 4), torch.complex128)
    assert fftune.irfftn(spectrum, dim=AXES).shape == (0, 3, 4, 6)
    assert fftune.prepare_c2r(spectrum)(spectrum).shape == (0, 3, 4, 6)


@pytest.mark.parametrize(
    ("call", "error", "names"),
    [
        (lambda x: fftune.r2c(x.half()), TypeError, "float16"),
        (lambda x: fftune.r2c(x.cdouble()), TypeError, "complex128"),
        (lambda x: fftune.c2r(x.long()), TypeError, "int64"),
        (lambda x: fftune.r2c([1.0]), TypeError, "list"),
        (lambda x: fftune.rfftn(np.ones(4)), TypeError, "ndarray"),
        (lambda x: fftune.irfftn(x), TypeError, "float64"),
        (lambda x: fftune.r2c(x[0, 0, 0]), ValueError, r"shape \(\)"),
        (lambda x: fftune.r2c(x[:, :0]), ValueError, r"\(3, 0, 6\)"),
        (lambda x: fftune.c2r(x), ValueError, r"\(3, 4, 6\).*end in 2"),
        (lambda x: fftune.c2r(x.cdouble(), 12), ValueError, "nx is 12.*10 or 11"),
        (lambda x: fftune.c2r(x.cdouble()[..., :1]), ValueError, "nx is 0"),
        (lambda x: fftune.r2c(x, out=x.cdouble()), ValueError, r"\(3, 4, 6\).*\(3, 4, 4\)"),
        (lambda x: fftune.r2c(x, out=x.cfloat()), TypeError, "complex64"),
        (lambda x: fftune.r2c(x, out=fftune.r2c(x).to("meta")), ValueError, "meta"),
        (lambda x: fftune.r2c(x.clone().requires_grad_(), out=fftune.r2c(x)), ValueError, "gradient"),
        (lambda x: fftune.rfftn(x, norm="none"), ValueError, "'none'"),
        (lambda x: fftune.rfftn(x, dim=(2, -1)), ValueError, r"\(2, -1\)"),
        (lambda x: fftune.rfftn(x[0], dim=AXES), ValueError, r"\(4, 6\)"),
        (lambda x: fftune.rfftn(x, s=(4, 0)), ValueError, r"s is \(4, 0\)"),
        (lambda x: fftune.prepare_r2c(x)(x[:2]), ValueError, r"\(2, 4, 6\).*\(3, 4, 6\)"),
        (lambda x: fftune.prepare_r2c(x)(x.float()), TypeError, "float32"),
        (lambda x: fftune.prepare_r2c(x)(x.to("meta")), ValueError, "meta"),
        (lambda x: fftune.prepare_r2c(x)(None), TypeError, "NoneType"),
    ],
)
def test_bad_argument_is_named(fake, call, error, names):
    with pytest.raises(error, match=names):
        call(noise(3, 4, 6, device="cpu"))


def test_host_tensor_is_refused():
    with pytest.raises(ValueError, match="the device is cpu"):
        fftune.r2c(torch.ones(8))
