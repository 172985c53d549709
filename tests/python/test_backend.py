"""What torch.compile(backend="fftune") fuses, what it leaves, and that both give eager PyTorch's results."""

import logging
import re
from importlib.metadata import entry_points

import pytest
import torch
from compiled_steps import compare, recording, require_close
from torch import fft
from torch.nn.functional import gelu, pad

import fftune
from fftune import _library
from fftune._torch.backend import entry


def real(*shape, **options):
    return torch.randn(shape, **options)


def wave(*shape, **options):
    return torch.randn(shape, dtype=torch.complex64, **options)


def test_entry_point_names_the_backend():
    assert entry_points(group="torch_dynamo_backends")["fftune"].load() is entry.backend


def split_step(psi, potential, kinetic):
    psi = psi * torch.exp(-0.01j * (potential + 3 * psi.abs() ** 2))
    return fft.ifftn(fft.fftn(psi, dim=(-3, -2, -1)).mul_(kinetic), dim=(-1, -2, -3), norm="forward")


def projection(patches, probe, measured):
    psi = probe * patches
    far = fft.fftshift(fft.fft2(psi, norm="ortho"), (-2, -1))
    far = far * (measured / (far.abs() + 1e-3))
    return probe.conj() * (fft.ifft2(fft.ifftshift(far, (-2, -1)), norm="ortho") - psi)


def open_convolution(x, table):
    return (fft.irfft2(fft.rfft2(x, (8, 12)) * table, (8, 12)).clamp(min=0) * 2)[:, :4, :6] + x


def mixed_fields(m, table):
    a, b, c = fft.rfft2(m).unbind(0)
    return fft.irfft2(torch.stack([table[0] * a + table[1] * b, table[2] * c - a]))


def curl(u, k):
    return fft.irfft2(torch.linalg.cross(1j * k, fft.rfft2(u), dim=0))


def slopes(u, k):
    return fft.ifft2(k * fft.fft2(u)).real * 2


def low_pass(x, table):
    return fft.irfft(pad(fft.rfft(x)[..., :3] * table, (0, 6)))


def half_storage(x, mask):
    return torch.where(
        mask, fft.irfft(fft.rfft(x.float()) * torch.arange(9, device=x.device)), 0.0
    ).bfloat16()


def between_walls(x, table):
    return fftune.fft.idctn(fftune.fft.dctn(x.sin(), dim=(1, 2)) * table, dim=(1, 2))


def channels_last(x, table):
    return fft.irfft2(fft.rfft2(x, dim=(0, 1)) * table.unsqueeze(-1), dim=(0, 1)).tanh()


def assignments(x, mask):
    z = fft.rfft2(x)
    z[:, 0, 0] = 0
    z[:, -1, 1] += 2
    z[:, 2:4] *= 0.5j
    z[:, mask] = 1
    return fft.irfft2(z)


WHOLE = [
    (split_step, [wave(1, 4, 6, 8), real(4, 6, 8), wave(4, 6, 8)], "cfilter-f32-4x6x8 before"),
    (projection, [wave(3, 6, 8), wave(6, 8), real(3, 6, 8)], "cfilter-f32-6x8-b3 before middle after"),
    (open_convolution, [real(2, 4, 6), wave(8, 7)], "filter-f32-8x12-from4x6-b2 after"),
    (mixed_fields, [real(3, 6, 8), real(3, 6, 5)], "filter-f32-6x8-fields3to2 middle"),
    (curl, [real(3, 6, 8), real(3, 6, 5)], "filter-f32-6x8-fields3 middle"),
    (slopes, [real(6, 8), wave(2, 6, 8)], "cfilter-f32-6x8-fields1to2 before middle after"),
    (low_pass, [real(5, 16), wave(3)], "filter-f32-16-keep3-b5"),
    (between_walls, [real(2, 6, 8), real(6, 8)], "filter-f32-6x8-dct2xdct2-real-b2 before"),
    (channels_last, [real(6, 8, 10), real(6, 5)], "filter-f32-6x8-b10 middle after"),
    (assignments, [real(10, 6, 8), real(6, 5) > 1], "filter-f32-6x8-b10 middle"),
]


@pytest.mark.parametrize(("step", "inputs", "plan"), WHOLE, ids=[case[0].__name__ for case in WHOLE])
def test_a_step_becomes_one_plan(device, step, inputs, plan):
    record = compare(step, inputs, device)
    assert (record.plans, record.others) == ([plan], [])


def test_casts_and_integers_fuse(device):
    record = compare(half_storage, [real(3, 16).half(), real(16) > 0], device)
    assert record.plans == ["filter-f32-16-b3 before middle after"]
    assert record.others == ["iota", "convert_element_type"]


def of_reals(x, y):
    names = "sin cos tan asin acos atan sinh cosh exp exp2 expm1 erf erfc floor ceil round sign sigmoid relu"
    values = [getattr(torch, name)(x.tanh()) for name in names.split()]
    names = "log log2 log10 log1p sqrt rsqrt reciprocal"
    values += [getattr(torch, name)(x.abs() + 1) for name in names.split()]
    names = "atan2 hypot fmod copysign maximum minimum lt le gt ge eq ne"
    values += [getattr(torch, name)(x, y) for name in names.split()]
    return [*values, x.abs() ** y, x**3, 2**x, (x > 0) & ~(y > 0), (x > 0) ^ (y > 0) | x.isnan()]


def of_complex_values(z, w):
    names = "exp log sqrt sin cos tanh abs angle sgn reciprocal conj_physical neg square real imag"
    values = [getattr(torch, name)(z) for name in names.split()]
    return [*values, z / w, z**w, z**-2, z**1.5, torch.polar(z.real, w.imag), z == w, (2 - z) / 3j]


@pytest.mark.parametrize("functions", [of_reals, of_complex_values])
def test_each_function_is_pytorchs(device, functions):
    def step(x, y):
        return fft.fft(sum(functions(x, y)))

    dtype = torch.float64 if functions is of_reals else torch.complex128
    record = compare(step, list(torch.randn(2, 64, dtype=dtype)), device)
    assert (record.plans, record.others) == (["c2c-f64-64 before"], [])


def test_a_shift_that_is_undone_moves_onto_the_other_operand(device):
    record = compare(projection, [wave(2, 5, 7), wave(5, 7), real(5, 7)], device)
    assert record.plans == ["cfilter-f32-5x7-b2 before middle after"]
    assert all(node.meta["val"].numel() <= 35 for node in record.nodes if "aten" in str(node.target))


def test_orthonormal_cosines_fuse_with_their_weights(device):
    def smooth(x, table):
        return fftune.fft.idctn(fftune.fft.dctn(x, norm="ortho") * table, norm="ortho")

    def modes(x, table):
        return fftune.fft.dctn(x, norm="ortho") * table

    for step, plan in (smooth, "filter-f32-6x8-dct2xdct2 middle"), (modes, "r2r-f32-6x8-dct2xdct2 after"):
        record = compare(step, [real(6, 8), real(6, 8)], device)
        assert (record.plans, record.others) == ([plan], [])


def test_factors_may_be_the_input(device):
    record = compare(lambda x: fft.ifft(fft.fft(x, norm="ortho") * x), [wave(8)], device)
    assert record.plans == ["cfilter-f32-8"]


def test_a_stencil_is_left_to_inductor(device):
    def pressure(u, v, table):
        divergence = u.roll(-1, 0) - u + v.roll(-1, 1) - v
        return fft.irfft2(fft.rfft2(divergence) * table)

    assert compare(pressure, [real(6, 8), real(6, 8), real(6, 5)], device).plans == ["filter-f32-6x8-real"]


def neural_layer(x, weights):
    spectrum = fft.rfft2(x)
    mixed = torch.zeros_like(spectrum)
    for rows, own in ((slice(2), slice(2)), (slice(-2, None), slice(2, None))):
        mixed[..., rows, :3] = torch.einsum("biyx,ioyx->boyx", spectrum[..., rows, :3], weights[:, :, own])
    return gelu(fft.irfft2(mixed) + x)


def test_low_modes_are_all_that_is_stored_forward_and_backward(device):
    inputs = [real(2, 3, 8, 12, requires_grad=True), wave(3, 3, 4, 3, requires_grad=True)]
    record = compare(neural_layer, inputs, device)
    tensors = [value for node in record.nodes if torch.is_tensor(value := node.meta.get("val"))]
    assert max(tensor.numel() for tensor in tensors if tensor.is_complex()) == inputs[1].numel()
    assert "c2r-f32-8x12-keep4x3-b6 after" in record.plans


def test_the_gradient_of_a_filter_is_a_filter(device):
    def step(x, table):
        return fft.irfft2(fft.rfft2(x, (8, 12)) * table, (8, 12))[:, :4, :6].tanh()

    record = compare(step, [real(2, 4, 6, requires_grad=True), wave(8, 7)], device)
    assert [step.workload for step in record.steps] == ["filter-f32-8x12-from4x6-b2"] * 2


def spectrum_returned(x, table):
    return fft.irfft(spectrum := fft.rfft(x)) * 1, fft.irfft(spectrum * table), spectrum


def unknown_between(x, table):
    return fft.irfft(fft.rfft(x.exp()).cumsum(-1) * table)


def promoted(x, table):
    return fft.irfft(fft.rfft(x) * table.double())


def rounded_between(x, table):
    return fft.rfft((x.half() * 2).float()) * table


def transposed_between(x, table):
    return fft.ifft(fft.fft(x[:, :4]).T * table[:4])


def unit_axis(x, table):
    return fft.rfft2(x[:1]) * table


STOPS = [
    (spectrum_returned, "has a spectrum that is used elsewhere"),
    (unknown_between, "cumsum at .*test_backend.py:.* is no pointwise operator that hooks know"),
    (promoted, "computes in complex128, and the transform in float32|differs .* precision"),
    (rounded_between, "computes in float16"),
    (transposed_between, "moves values between points"),
    (unit_axis, "has an axis of length 1"),
]


@pytest.mark.parametrize(("step", "why"), STOPS, ids=[case[0].__name__ for case in STOPS])
def test_what_cannot_be_proved_equal_ends_the_fusion_and_says_why(device, caplog, step, why):
    with caplog.at_level(logging.INFO, "fftune.compile"), recording(inductor=False) as record:
        inputs = [real(4, 8, device=device), real(5, device=device)]
        results = torch.compile(step, backend=entry.backend)(*inputs)
    torch.testing.assert_close(results, step(*inputs), rtol=1e-5, atol=1e-4)
    assert not [plan for plan in record.plans if "filter" in plan]
    assert re.search(why, caplog.text)


def test_the_report_shows_the_code(device, caplog):
    with caplog.at_level(logging.INFO, "fftune.compile"):
        (step,) = compare(split_step, WHOLE[0][1], device).steps
    assert "norm(a0)" in step.code["before"]
    assert "expi(" in step.code["before"]
    assert all(line in caplog.text for text in step.code.values() for line in text.splitlines())


def test_a_dynamic_shape_leaves_plain_transforms(device):
    def step(x, table):
        return fft.ifft(fft.fftshift(fft.fft(x), 0) * table + table).roll(1, -1)

    record = compare(step, [wave(3, 8), wave(8)], device, dynamic=True)
    assert (record.plans, record.others.count("transform")) == ([], 2)


def test_a_program_that_can_tell_strides_gets_pytorchs(device):
    def step(x):
        return fft.fft(x, dim=0).T.view(-1)

    assert compare(step, [wave(4, 6)], device).others.count("transform") == 1


@pytest.mark.skipif(torch.__version__ < "2.7", reason="its Inductor fails on a write to a complex input")
def test_inductor_keeps_a_write_to_an_input_after_its_reads(device):
    def step(u, rate, table):
        change = fft.ifft(fft.fft(u) * table)
        old = u * table - rate * 2
        u.add_(change)
        return old, change[:, :5]

    record = compare(step, [wave(3, 8), wave(3, 8), wave(8)], device, inductor=True)
    assert record.plans == ["cfilter-f32-8-b3 after"]


def test_complex_arithmetic_that_no_hook_takes_becomes_real(device):
    def step(u, k):
        spectrum = fft.fft(u)
        return spectrum.flip(-1) - k * (k * spectrum).sum(0) * u * 2j

    record = compare(step, [wave(3, 8), real(3, 8)], device)
    arithmetic = [node for node in record.nodes if str(node.target).startswith(("aten.mul", "aten.su"))]
    assert arithmetic
    assert not any(node.meta["val"].is_complex() for node in arithmetic)


def test_inductor_saves_a_transposed_conjugate_for_the_gradient(device):
    def step(u, weights):
        return fft.fft(u, dim=0).cumsum(0).T.contiguous().T * 2 / weights

    compare(step, [wave(4, 6), real(4, 6, requires_grad=True)], device, inductor=True)


def test_a_plan_that_cannot_be_made_ends_only_the_fusion(fake, monkeypatch):
    def create(table, workload, *rest):
        if "filter" in workload or "after" in workload or "before" in workload:
            raise OSError("no compiler")
        return fake._create(table, workload, *rest)

    monkeypatch.setattr(_library, "plan_create", create)
    assert compare(low_pass, [real(5, 16), wave(3)], "cpu").plans == []
    assert fake.launched() == ["r2c-f32-16-keep3-b5", "c2r-f32-16-keep3-b5"]


def diffuse(x, k2, dt):
    return fft.irfft(fft.rfft(x) * torch.exp(k2 * (-dt / 2))) + dt * x


def test_a_float_that_changes_makes_no_new_plan(fake):
    x, k2 = real(16), real(9)
    with recording(inductor=False):
        compiled = torch.compile(diffuse, backend=entry.backend)
        for dt in (0.5, 0.25, 0.75, 1.0):
            require_close(compiled(x, k2, dt), diffuse(x, k2, dt))
    assert len(fake.plans) == 1


@pytest.mark.parametrize("steps", [(0.5,) * 5, (0.5, 0.25, 0.75, 1.0, 0.3, 0.6, 0.2)])
def test_inductors_cuda_graphs_see_new_data_and_new_floats(gpu, steps):
    k2 = real(9, device=gpu)
    with recording(inductor=True) as record:
        compiled = torch.compile(diffuse, backend="fftune", mode="reduce-overhead")
        for dt in steps:
            x = real(16, device=gpu)
            require_close(compiled(x, k2, dt), diffuse(x, k2, dt))
        manager = torch._inductor.cudagraph_trees.get_manager(0, create_if_none_exists=False)
    assert set(record.plans) == {"filter-f32-16 middle after"}
    assert any(manager.roots.values())


def test_a_captured_step_replays(gpu):
    inputs = [x.to(gpu) for x in WHOLE[1][1]]
    with recording(inductor=True) as record:
        compiled = torch.compile(projection, backend=entry.backend)
        compiled(*inputs)
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            result = compiled(*inputs)
    inputs[0].normal_()
    graph.replay()
    require_close(result, projection(*inputs))
    assert len(record.plans) == 1
