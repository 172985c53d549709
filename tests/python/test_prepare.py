import copy
import pickle
import types

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import fftune
from fftune import _cuda


class HostArray:
    """Shows a NumPy array as a GPU library would."""

    def __init__(self, array, **changes):
        self.array, self.changes = array, changes

    @property
    def __cuda_array_interface__(self):
        return {**self.array.__array_interface__, "version": 3, **self.changes}

    def __getitem__(self, index):
        return HostArray(self.array[index])


@pytest.fixture(params=["host", "host-tensors", "gpu-torch", "gpu-cupy", "gpu-numba"])
def library(request):
    """Functions that copy a NumPy array to the library and back."""
    request.getfixturevalue("gpu" if request.param.startswith("gpu") else "fake")
    if request.param == "host":
        return lambda array: HostArray(array.copy()), lambda array: array.array
    if request.param == "gpu-cupy":
        cupy = pytest.importorskip("cupy")
        return cupy.asarray, cupy.asnumpy
    if request.param == "gpu-numba":
        return pytest.importorskip("numba.cuda").to_device, lambda array: array.copy_to_host()
    device = "cuda" if request.param == "gpu-torch" else "cpu"
    return lambda array: torch.tensor(array, device=device), lambda tensor: tensor.cpu().numpy()


def noise(*shape, dtype=float):
    real, imaginary = np.random.default_rng(shape).normal(size=(2, *shape))
    return real + 1j * imaginary if dtype is complex else real


def test_transform_with_a_scale_and_two_batch_axes(library):
    put, get = library
    x = noise(2, 3, 4, 6)
    out = put(noise(2, 3, 4, 4, dtype=complex))
    assert fftune.prepare("r2c-f64-4x6-b6", scale=0.5)(put(x), out) is out
    assert_allclose(get(out), np.fft.rfft2(x) / 2, atol=1e-12)


def test_padded_filter(library):
    put, get = library
    x, factors, out = noise(3, 4), noise(6, 5), put(noise(3, 4))
    fftune.prepare("filter-f64-6x8-from3x4-real", 1 / 48)(put(x), out, put(factors))
    assert_allclose(get(out), np.fft.irfft2(np.fft.rfft2(x, (6, 8)) * factors)[:3, :4], atol=1e-12)


def test_layouts_take_a_view_or_the_whole_array(library):
    put, get = library
    x, out = noise(6, 8, dtype=complex), put(noise(4, 5, dtype=complex))
    fftune.prepare("c2c-f64-4x5-in0x8x1")(put(x)[1:5, 2:7], out)
    assert_allclose(get(out), np.fft.fft2(x[1:5, 2:7]), atol=1e-12)
    fields = put(x)
    fftune.prepare("ic2c-f64-6-b8-in1x8-out1x8-inplace", 1 / 6)(fields, fields)
    assert_allclose(get(fields), np.fft.ifft(x, axis=0), atol=1e-12)


def test_real_transform_in_place(library):
    put, get = library
    x = noise(4, 8)
    padded = put(x)
    fftune.prepare("r2c-f64-4x6-inplace")(padded, padded)
    assert_allclose(get(padded).view(complex), np.fft.rfft2(x[:, :6]), atol=1e-12)


def test_hooks_make_a_split_step_with_a_scalar_that_changes(library):
    put, get = library
    psi, potential = noise(2, 4, 6, dtype=complex), noise(6)
    operands = {"psi": put(psi), "V": put(potential)}
    step = fftune.prepare(
        "cfilter-f64-4x6-b2",
        1 / 24,
        before="value = psi * expi(-dt * (V + norm(psi)));",
        middle="value *= expi(-dt / 2 * (kx * kx + ky * ky));",
        dt=0.1,
        **operands,
    )
    k2 = np.fft.fftfreq(4, 1 / 4)[:, None] ** 2 + np.fft.fftfreq(6, 1 / 6) ** 2
    for dt in (0.1, np.float32(0.5), 2):
        step(out=operands["psi"], dt=dt, **operands)
        psi = np.fft.fft2(psi * np.exp(-1j * dt * (potential + abs(psi) ** 2)))
        psi = np.fft.ifft2(psi * np.exp(-0.5j * dt * k2))
        assert_allclose(get(operands["psi"]), psi, atol=1e-10)


def test_after_updates_a_view_from_operands_of_every_type(library):
    put, get = library
    x, u, mask = noise(3, 8).astype("f2"), noise(3, 10, dtype=complex).astype("c8"), noise(3, 1) > 0
    whole = put(u)
    operands = {"x": put(x), "u": whole[:, ::2], "mask": put(mask), "turn": 1j, "on": True}
    call = fftune.prepare(
        "r2c-f32-8-b3", before="value = x;", after="if (on && mask) u += turn * value;", **operands
    )
    assert pickle.loads(pickle.dumps(call))(**operands) is None
    u[:, ::2] += 1j * mask * np.fft.rfft(x.astype(float))
    assert_allclose(get(whole), u, atol=1e-5)


def test_fields_meet_the_components_of_a_table(library):
    put, get = library
    x, table, weight, out = noise(2, 3, 4), noise(3, 6, 5), noise(2, 1, 1), put(noise(3, 3, 4))
    operands = {"N": put(table), "w": put(weight), "m": put(x)}
    middle = "Complex s = value[0] + value[1]; for (int j = 0; j < 3; ++j) value[j] = N[j] * s;"
    call = fftune.prepare(
        "filter-f64-6x8-from3x4-fields2to3", 1 / 48, before="value = w * m;", middle=middle, **operands
    )
    call(out=out, **operands)
    expected = np.fft.irfft2(table * np.fft.rfft2(x * weight, (6, 8)).sum(0))[:, :3, :4]
    assert_allclose(get(out), expected, atol=1e-12)


def prepare_hooked(**changes):
    arguments = {"before": "value = a * u;", "a": 2.0, "u": HostArray(noise(4, 6))}
    return fftune.prepare("r2c-f64-4x6-b6", **{**arguments, **changes})


@pytest.mark.parametrize(
    ("changes", "error", "names"),
    [
        ({"before": print}, TypeError, "before is a builtin_function_or_method"),
        ({"before": " "}, ValueError, "before is empty"),
        ({"before": None}, TypeError, "no hook to name a, u"),
        ({"middle": "value *= 2;"}, ValueError, "middle"),
        ({"u": noise(4, 6)}, TypeError, "u is a ndarray"),
        ({"u": HostArray(np.ones((4, 6), int))}, TypeError, "u has dtype <i8"),
        ({"u": HostArray(noise(4, 4))}, ValueError, r"u has shape \(4, 4\).*broadcast to \(6, 4, 6\)"),
        ({"u": HostArray(noise(3, 4, 6))}, ValueError, r"u has shape \(3, 4, 6\)"),
        ({"u": HostArray(noise(4, 6)[::-1])}, ValueError, "negative stride"),
        ({"u": HostArray(noise(2, 4, 4, 6)[:, :3])}, ValueError, "one stride"),
        ({"spare": 1.0}, ValueError, "spare"),
        ({"before": "value = a * u * out;", "out": 1.0}, ValueError, "called out"),
    ],
)
def test_bad_hook_or_example_is_named(fake, changes, error, names):
    with pytest.raises(error, match=names):
        prepare_hooked(**changes)


@pytest.mark.parametrize(
    ("changes", "error", "names"),
    [
        ({"a": 1j}, TypeError, "a is a complex; it must be a real number"),
        ({"u": 1.0}, TypeError, "u is a float"),
        ({"u": HostArray(noise(4, 6).astype("f4"))}, TypeError, "float32.*float64"),
        ({"u": HostArray(noise(6, 4).T)}, ValueError, r"\(1, 4\).*\(6, 1\)"),
        ({"u": HostArray(noise(6, 4, 6))}, ValueError, "those of its example"),
        ({"out": None, "b": 1}, TypeError, "^r2c-f64-4x6-b6 with hooks needs out and takes no b;"),
    ],
)
def test_operand_unlike_its_example_is_named(fake, changes, error, names):
    arguments = {"a": 2.0, "u": HostArray(noise(4, 6)), "out": HostArray(noise(6, 4, 4, dtype=complex))}
    with pytest.raises(error, match=names):
        prepare_hooked()(**{**arguments, **changes})


def test_operand_must_broadcast_along_the_axes_that_its_example_does(fake):
    call = fftune.prepare("c2c-f64-4x4", before="value = u;", u=HostArray(noise(4, 1)))
    with pytest.raises(ValueError, match="those of its example"):
        call(out=HostArray(noise(4, 4, dtype=complex)), u=HostArray(noise(4)))


def test_stream_is_the_arrays_unless_given(fake):
    call, out = fftune.prepare("r2c-f64-4"), HostArray(noise(3, dtype=complex))
    call(HostArray(noise(4)), out)
    call(HostArray(noise(4), stream=11), out)
    streams = [{"cuda_stream": 12}, {"ptr": 13}, {"__cuda_stream__": lambda: (0, 14)}]
    for stream in [0, *(types.SimpleNamespace(**each) for each in streams)]:
        call(HostArray(noise(4), stream=11), out, stream=stream)
    assert fake.plans[0].streams == [0, 11, 0, 12, 13, 14]


@pytest.mark.parametrize(
    ("streams", "given", "events"),
    [
        ((11, 11, None), None, [11]),
        ((1, 1, 1), 0, [0]),
        ((11, 12, 11), None, [(12, 11), 11, (11, 12)]),
        ((11, 11, 12), None, [(12, 11), 11, (11, 12)]),
        ((11, None, None), 12, [(11, 12), 12, (12, 11)]),
    ],
)
def test_every_arrays_stream_is_ordered_before_and_after(fake, streams, given, events):
    arrays = [HostArray(noise(n), stream=stream) for n, stream in zip((4, 4, 3), streams, strict=True)]
    fftune.prepare("filter-f64-4-real")(*arrays, stream=given)
    assert fake.events == events


def test_no_event_crosses_into_a_capture(fake, monkeypatch):
    monkeypatch.setattr(_cuda, "is_captured", lambda stream: stream == 12)
    fftune.prepare("c2c-f64-4")(*(HostArray(noise(4, dtype=complex), stream=1) for _ in "xy"), stream=12)
    assert fake.events == [12]


@pytest.mark.parametrize("late", ["x", "out", "factors"])
def test_work_on_another_stream_is_awaited(gpu, late):
    call = fftune.prepare("filter-f32-64-real", 1 / 64)
    tensors = {name: torch.ones(n, device=gpu) for name, n in (("x", 64), ("out", 64), ("factors", 33))}
    streams = {name: torch.cuda.Stream() for name in tensors}
    arrays = {
        name: types.SimpleNamespace(
            __cuda_array_interface__={**t.__cuda_array_interface__, "stream": streams[name].cuda_stream}
        )
        for name, t in tensors.items()
    }
    for value in (2, 3):  # the first loads the kernels, which waits for the device
        torch.cuda.synchronize()
        with torch.cuda.stream(streams[late]):
            torch.cuda._sleep(50_000_000)
            tensors[late].fill_(value)
        call(**arrays)
        with torch.cuda.stream(streams["out"]):
            seen = tensors["out"].clone()
        torch.cuda.synchronize()
        for result in (seen, tensors["out"]):
            assert_allclose(result.cpu(), 1 if late == "out" else value, rtol=1e-5)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda call: pickle.loads(pickle.dumps(call))])
def test_a_copy_owns_its_workspace(fake, duplicate):
    call = fftune.prepare("r2c-f64-4", 2)
    twin = duplicate(call)
    assert len(fake.memory) == 2
    del call
    fftune.describe("r2c-f64-4")  # making a plan frees what was dropped
    assert len(fake.memory) == 1
    assert twin(HostArray(np.ones(4)), HostArray(np.ones(3, complex))).array.tolist() == [8, 0, 0]


@pytest.mark.parametrize(
    ("changes", "error", "names"),
    [
        ({"x": noise(4, 6)}, TypeError, "x is a ndarray"),
        ({"x": HostArray(noise(4, 6).astype("f4"))}, TypeError, "float32.*float64"),
        ({"x": HostArray(noise(6, 4))}, ValueError, r"\(6, 4\).*\(4, 6\)"),
        ({"x": HostArray(noise(6, 4).T)}, ValueError, r"\(1, 4\).*\(6, 1\)"),
        ({"out": HostArray(noise(4, 3, dtype=complex))}, ValueError, r"out has shape \(4, 3\)"),
        ({"out": HostArray(noise(4, 4, dtype=complex), data=(8, True))}, ValueError, "read-only"),
        ({"x": torch.ones(4, 6, dtype=torch.float64, requires_grad=True)}, ValueError, "gradient"),
        ({"x": torch.ones(4, 6, device="meta")}, ValueError, "meta"),
        ({"out": torch.ones(4, 4, dtype=torch.complex128).conj()}, ValueError, "conjugate"),
        ({"factors": HostArray(noise(4, 4))}, TypeError, "takes no factors"),
        ({"stream": "mine"}, TypeError, "stream is a str"),
    ],
)
def test_bad_argument_is_named(fake, changes, error, names):
    arguments = {"x": HostArray(noise(4, 6)), "out": HostArray(noise(4, 4, dtype=complex))}
    with pytest.raises(error, match=names):
        fftune.prepare("r2c-f64-4x6")(**{**arguments, **changes})


def test_bad_name_scale_and_short_array_are_refused(fake):
    with pytest.raises(ValueError, match="f16"):
        fftune.prepare("r2c-f16-8")
    with pytest.raises(ValueError, match="scale is 0"):
        fftune.prepare("r2c-f32-8", 0)
    with pytest.raises(ValueError, match="hold 10 float64"):
        fftune.prepare("r2c-f64-4-in0x3")(HostArray(noise(9)), HostArray(noise(3, dtype=complex)))


def test_cupy_call_follows_the_current_stream_into_a_graph(gpu):
    cupy = pytest.importorskip("cupy")
    call = fftune.prepare("r2c-f64-32x32x32")
    x, out = cupy.asarray(noise(32, 32, 32)), cupy.asarray(np.zeros((32, 32, 17), complex))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        call(x, out)
        copy.copy(call)(x, out, stream=stream)
        graph = stream.end_capture()
        assert not out.get().any()
        graph.launch(stream)
        assert_allclose(out.get(), np.fft.rfftn(x.get()), atol=1e-9)


def test_numba_stream(gpu):
    cuda = pytest.importorskip("numba.cuda")
    call, stream = fftune.prepare("r2c-f64-8"), cuda.stream()
    for given in (None, stream):
        out = call(
            cuda.to_device(noise(8), stream), cuda.device_array(5, complex, stream=stream), stream=given
        )
        stream.synchronize()
        assert_allclose(out.copy_to_host(), np.fft.rfft(noise(8)), atol=1e-12)
