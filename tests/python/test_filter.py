import random
import warnings

import pytest
import torch
from test_fft import random_view
from torch.testing import assert_close

import fftune


def reference(x, factors, s=None):
    axes = tuple(range(-factors.ndim, 0))
    s = s or x.shape[axes[0] :]
    forward, inverse = (
        (torch.fft.fftn, torch.fft.ifftn) if x.is_complex() else (torch.fft.rfftn, torch.fft.irfftn)
    )
    whole = inverse(forward(x.cpu(), s, axes) * factors.cpu(), s, axes)
    return whole[(..., *[slice(x.shape[axis]) for axis in axes])].to(x.device)


def random_filter(rng, device, precisions):
    rank = rng.choice([1, 2, 3, 3, 4])
    shape = [rng.randint(1, 5) for _ in range(rank + rng.randint(0, 2))]
    s = tuple(length + rng.randint(0, 3) for length in shape[-rank:]) if rng.random() < 0.5 else None
    x_type, factors_type = (rng.choice([real, real.to_complex()]) for real in rng.choices(precisions, k=2))
    spectrum = list(s or shape[-rank:])
    spectrum[-1] = spectrum[-1] if x_type.is_complex else spectrum[-1] // 2 + 1
    spectrum[0] = 1 if rng.random() < 0.2 else spectrum[0]
    print(shape, x_type, spectrum, factors_type, s)  # shown if the test fails
    return random_view(rng, shape, x_type, device), random_view(rng, spectrum, factors_type, device), s


def test_values(device):
    rng = random.Random(1)
    for _ in range(200 if device == "cpu" else 15):
        case = random_filter(rng, device, [torch.float32, torch.float64])
        for _ in range(2):
            assert_close(fftune.filter(*case), reference(*case), rtol=1e-4, atol=1e-4)


def test_derivatives_for_both_arguments(device):
    rng = random.Random(2)
    for _ in range(40 if device == "cpu" else 4):
        x, factors, s = random_filter(rng, device, [torch.float64])
        leaves = [x.detach().requires_grad_(), factors.detach().requires_grad_()]
        outcomes = []
        for function in (fftune.filter, reference):
            first = torch.autograd.grad(
                (function(*leaves, s) * x).real.sin().sum(), leaves, create_graph=True
            )
            second = torch.autograd.grad(sum(each.real.sin().sum() for each in first), leaves)
            mapped = torch.vmap(function, (None, 0, None))(x, torch.stack([factors, 2 * factors]), s)
            outcomes.append((first, second, mapped))
        assert_close(*outcomes)


def test_is_one_plan_and_so_is_the_gradient_of_x(fake):
    fftune.filter(torch.ones(2, 3, 4, requires_grad=True), torch.ones(6, 5), (6, 8)).sum().backward()
    assert [(plan.workload, len(plan.streams)) for plan in fake.plans] == [
        ("filter-f32-6x8-from3x4-real-b2", 2)
    ]


@pytest.mark.parametrize("view", [torch.conj, lambda table: table.T.contiguous().T])
def test_a_table_that_is_copied_warns_once(fake, view):
    x, table = torch.ones(4, 6, requires_grad=True), torch.randn(4, 4, dtype=torch.complex64)
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        for factors in (table, table[:1]):
            fftune.filter(x, factors).sum().backward()
        assert not seen
        for _ in range(2):
            assert_close(fftune.filter(x.detach(), view(table)), reference(x, view(table)))
    assert [("contiguous()" in str(each.message), each.filename) for each in seen] == [(True, __file__)]


def test_result_has_the_higher_precision(device):
    x, table = torch.ones(4, device=device), torch.ones(3, device=device)
    assert fftune.filter(x, table.double()).dtype == fftune.filter(x.double(), table).dtype == torch.float64


def test_x_may_be_its_own_factors(device):
    x = torch.randn(4, 6, dtype=torch.complex128, device=device)
    assert_close(fftune.filter(x, x), reference(x, x))


def test_compiles_into_one_graph(device):
    shapes = ((2, 3, 4), (6, 5))
    leaves = [torch.randn(shape, dtype=torch.float64, device=device, requires_grad=True) for shape in shapes]
    compiled = torch.compile(lambda *both: fftune.filter(*both, (6, 8)), backend="aot_eager", fullgraph=True)
    results = compiled(*leaves), reference(*leaves, (6, 8))
    assert_close(*results)
    assert_close(*(torch.autograd.grad(result.sin().sum(), leaves) for result in results))


def test_host_tensors_go_to_pytorch():
    x, factors = torch.randn(3, 4), torch.randn(5, 4)
    assert_close(fftune.filter(x, factors, [5, 7]), reference(x, factors, (5, 7)))


@pytest.mark.parametrize(
    ("arguments", "error", "names"),
    [
        ((torch.ones(4, 6),), ValueError, r"\(4, 6\).*\(4, 4\)"),
        ((torch.ones(2, 4, 4),), ValueError, "3 axes"),
        ((torch.ones(4, 3), (4, 4)), ValueError, r"\(4, 4\).*\(4, 6\)"),
        ((torch.ones(4, 4), (6,)), ValueError, "a length for each filtered axis"),
        ((torch.ones(4, 4, device="meta"),), ValueError, "meta"),
        ((2.0,), TypeError, "factors is a float"),
    ],
)
def test_bad_argument_is_named(fake, arguments, error, names):
    with pytest.raises(error, match=names):
        fftune.filter(torch.ones(4, 6), *arguments)


def test_ndim_makes_the_field_axis_a_batch(device):
    x, tables = torch.randn(3, 4, 6, device=device), torch.randn(3, 4, 4, device=device)
    each = torch.stack([reference(*pair) for pair in zip(x, tables, strict=True)])
    assert_close(fftune.filter(x, tables, ndim=2), each)
    assert not torch.allclose(fftune.filter(x, tables), each)
    assert_close(
        fftune.filter(x[0], tables, ndim=2), torch.stack([reference(x[0], table) for table in tables])
    )
    assert_close(fftune.filter(x, tables[:1], ndim=2), reference(x, tables[0]))
    assert_close(fftune.filter(x, tables[0, 0], ndim=2), reference(x, tables[0, :1]))


def test_a_table_for_each_item_is_one_plan(fake):
    fftune.filter(torch.ones(2, 3, 4), torch.ones(3, 3), ndim=1)
    assert [(plan.name, plan.code) for plan in fake.plans] == [
        ("filter-f32-4-b6", {"middle": "value *= table;"})
    ]


def test_out_may_be_any_tensor_of_the_results_kind(device):
    for _ in range(2):
        memory, factors = (
            torch.randn(5, 4, dtype=torch.complex64, device=device),
            torch.randn(4, 4, dtype=torch.complex64, device=device),
        )
        x = memory[:4]
        for out in (
            torch.empty_like(x),
            torch.empty_like(x).T,
            torch.empty_like(x).conj(),
            x,
            memory[1:],
            factors,
        ):
            expected = reference(x, factors)
            assert fftune.filter(x, factors, out=out) is out
            assert_close(out, expected)
        expected = reference(x := x.T, factors)
        assert_close(fftune.filter(x, factors, out=x), expected)


@pytest.mark.parametrize(
    ("options", "error", "names"),
    [
        ({"ndim": 4}, ValueError, "ndim is 4"),
        ({"ndim": 1}, ValueError, r"batch of x is \(2, 4\) and that of factors \(3,\)"),
        ({"basis": "dct5"}, ValueError, "basis is 'dct5'"),
        ({"basis": ("dct2", "fft"), "ndim": 1}, ValueError, "2 axes, and ndim is 1"),
        ({"basis": "dct2"}, ValueError, "factors is complex"),
        ({"basis": "fftxdct2", "out": torch.ones(2, 4)}, ValueError, r"out has shape \(2, 4\)"),
        ({"basis": "fftxdct2", "out": torch.ones(2, 4, 1).double()}, ValueError, "float64"),
        ({"out": torch.ones(2, 4, 1, requires_grad=True)}, ValueError, "no gradient"),
        ({"out": []}, TypeError, "out is a list"),
    ],
)
def test_bad_option_is_named(fake, options, error, names):
    with pytest.raises(error, match=names):
        fftune.filter(torch.ones(2, 4, 1), torch.ones(3, 1, dtype=torch.complex64), **options)
