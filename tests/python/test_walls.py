import itertools
import pickle
import random

import numpy as np
import pytest
import scipy.fft
import torch
from test_fft import random_view
from torch.testing import assert_close

import fftune

STEMS = ["dct", "idct", "dst", "idst"]
NORMS = [None, "backward", "ortho", "forward"]
WALLS = [f"{stem}{kind}" for stem in ("dct", "dst") for kind in range(1, 5)]


@pytest.fixture(params=["torch", "host", "gpu"])
def place(request):
    """As `device`, and also a plain CPU tensor."""
    if request.param == "gpu":
        return request.getfixturevalue("gpu")
    if request.param == "host":
        request.getfixturevalue("fake")
    return "cpu"


def by_scipy(name, x, *arguments):
    return torch.from_numpy(getattr(scipy.fft, name)(x.numpy(force=True).copy(), *arguments)).to(x.device)


@pytest.mark.parametrize("stem", STEMS)
def test_every_type_and_norm_is_scipys(place, stem):
    for kind, norm, n in itertools.product(
        range(1, 5), NORMS, (1, 2, 7) if place == "cuda" else (1, 2, 3, 8)
    ):
        x = torch.randn(2, n, dtype=torch.float64, device=place)
        if (stem[-3:], kind, n) == ("dct", 1, 1):
            with pytest.raises(ValueError, match="dct1 needs at least 2"):
                getattr(fftune.fft, stem)(x, kind, norm=norm)
        else:
            ours = getattr(fftune.fft, stem)(x, kind, norm=norm)
            assert_close(ours, by_scipy(stem, x, kind, None, -1, norm), rtol=0, atol=1e-13)


def random_call(rng, place, dtypes):
    name, kind = rng.choice(STEMS) + rng.choice(["", "n", "n"]), rng.randint(1, 4)
    least = 2 if "dct" in name and kind == 1 else 1
    shape = [rng.randint(least, 4) for _ in range(rng.randint(1, 4))]
    dim = rng.sample(range(-len(shape), 0), rng.randint(1, len(shape)) if name.endswith("n") else 1)
    s = [rng.randint(least, 5) for _ in dim] if rng.random() < 0.3 else None
    if not name.endswith("n"):
        s, dim = s and s[0], dim[0]
    arguments = (kind, s, dim, rng.choice(NORMS))
    print(name, shape, arguments)  # shown if the test fails
    return name, random_view(rng, shape, rng.choice(dtypes), place), arguments


def test_any_axes_lengths_and_views(place):
    rng = random.Random(1)
    for _ in range(30 if place == "cuda" else 200):
        name, x, arguments = random_call(rng, place, [torch.float32, torch.float64, torch.complex128])
        before = x.clone()
        assert_close(
            getattr(fftune.fft, name)(x, *arguments), by_scipy(name, x, *arguments), rtol=1e-4, atol=1e-4
        )
        assert torch.equal(x, before)


def test_derivatives(place):
    rng = random.Random(2)
    for _ in range(8 if place == "cuda" else 40):
        name, x, arguments = random_call(rng, place, [torch.float64])
        function = lambda t: getattr(fftune.fft, name)(t, *arguments)  # noqa: B023, E731
        leaf = x.detach().clone().requires_grad_()
        assert torch.autograd.gradcheck(function, leaf, fast_mode=True, check_forward_ad=True)
        assert torch.autograd.gradgradcheck(function, leaf, fast_mode=True)
        assert_close(torch.vmap(function)(torch.stack([x, 2 * x]))[1], 2 * function(x))


def test_other_inputs():
    assert (
        fftune.fft.dct(torch.arange(4)).dtype == fftune.fft.dst(torch.ones(4).half()).dtype == torch.float32
    )
    assert fftune.fft.dctn(torch.ones(0, 3), s=[5]).shape == (0, 5)
    assert pickle.loads(pickle.dumps(fftune.fft.idstn)) is fftune.fft.idstn


def test_is_one_plan_and_so_is_its_gradient(fake):
    fftune.fft.dctn(torch.ones(5, 1, 4, requires_grad=True), dim=(1, 2)).backward(torch.ones(5, 1, 4))
    assert fake.launched() == ["r2r-f32-1x4-dct2xdct2-b5", "r2r-f32-1x4-dct3xdct3-b5"]


@pytest.mark.parametrize(
    ("arguments", "error", "names"),
    [
        ({"type": 5}, ValueError, "type is 5"),
        ({"type": 2.0}, TypeError, "float"),
        ({"n": 0}, ValueError, "n is 0"),
        ({"dim": 2}, ValueError, r"axes \(2,\)"),
        ({"norm": "unit"}, ValueError, "norm is 'unit'"),
        ({"input": [1.0]}, TypeError, "a list"),
        ({"input": torch.ones(2, 0)}, ValueError, "length 0"),
    ],
)
def test_bad_argument_is_named(arguments, error, names):
    with pytest.raises(error, match=names):
        fftune.fft.dct(**{"input": torch.ones(2, 3), **arguments})


def filter_by_matrices(x, factors, grid, bases):
    """Differentiable, with each cosine or sine as SciPy's matrix."""
    axes = range(-len(grid), 0)
    periodic = [axis for axis in axes if bases[axis] == "fft"]
    periods = [grid[axis] for axis in periodic]

    def along_walls(t, prefix):
        for axis in set(axes) - set(periodic):
            matrix = getattr(scipy.fft, prefix + bases[axis][:3])(np.eye(grid[axis]), int(bases[axis][3]))
            t = (t.movedim(axis, -1) @ torch.from_numpy(matrix[: t.shape[axis]]).to(t)).movedim(-1, axis)
        return t

    forward, inverse = (
        (torch.fft.fftn, torch.fft.ifftn) if x.is_complex() else (torch.fft.rfftn, torch.fft.irfftn)
    )
    whole = along_walls(x.cpu(), "")
    if periodic:
        whole = inverse(forward(whole, periods, periodic) * factors.cpu(), periods, periodic)
    else:
        whole = whole * factors.cpu()
    return along_walls(whole, "i")[(..., *[slice(x.shape[axis]) for axis in axes])].to(x.device)


def random_filter(rng, place, own_tables):
    bases = [rng.choice(["fft", rng.choice(WALLS)]) for _ in range(rng.choice([1, 2, 2, 3, 3, 4]))]
    data = [rng.randint(2 if basis == "dct1" else 1, 4) for basis in bases]
    grid = [n + rng.randint(0, 2) for n in data] if rng.random() < 0.3 else data
    x_type = rng.choice([torch.float64] * 4 + [torch.complex128])
    spectrum = list(grid)
    if "fft" in bases and not x_type.is_complex:
        halved = len(bases) - 1 - bases[::-1].index("fft")
        spectrum[halved] = grid[halved] // 2 + 1
    batch = [rng.randint(2, 3) for _ in range(rng.randint(own_tables, 2))]
    items, tables = ([rng.choice([n, n, 1]) for n in batch] for _ in range(2))
    tables = tables[rng.randint(0, 1) :] if own_tables else []
    factors_type = rng.choice([torch.float64, torch.complex128]) if "fft" in bases else torch.float64
    print(bases, items, data, grid, tables, x_type, factors_type)  # shown if the test fails
    x, factors = (
        random_view(rng, items + data, x_type, place),
        random_view(rng, tables + spectrum, factors_type, place),
    )
    return x, factors, grid, bases


@pytest.mark.parametrize("own_tables", [False, True])
def test_filter_with_a_basis_and_its_derivatives(place, own_tables):
    rng = random.Random(3)
    for _ in range(8 if place == "cuda" else 20 if own_tables else 60):
        x, factors, grid, bases = random_filter(rng, place, own_tables)
        leaves = [x.detach().requires_grad_(), factors.detach().requires_grad_()]
        outcomes = []
        for result in (fftune.filter(*leaves, grid, basis=bases), filter_by_matrices(*leaves, grid, bases)):
            first = torch.autograd.grad((result * x).real.sin().sum(), leaves, create_graph=True)
            second = torch.autograd.grad(sum(each.real.sin().sum() for each in first), leaves)
            outcomes.append((result, first, second))
        assert_close(*outcomes)


def test_filter_solves_in_a_channel(place):
    z, x = (
        (torch.arange(16, dtype=torch.float64, device=place) + 0.5) * torch.pi / 16,
        torch.arange(8, device=place),
    )
    u = (3 * z).sin()[:, None] * (x.double() * torch.pi / 2).cos()
    k2 = torch.arange(1, 17, device=place)[:, None] ** 2 + x[:5].double() ** 2
    assert_close(fftune.filter(-13 * u, -1 / k2, basis="dst2xfft"), u)


def test_filter_with_walls_is_one_plan(fake):
    x = torch.ones(2, 3, 4)
    fftune.filter(x, torch.ones(3, 4), basis="dct2")
    fftune.filter(x, torch.ones(2, 4), basis=("fft", "dst2"), out=x)
    assert fake.launched() == ["filter-f32-3x4-dct2xdct2-real-b2", "filter-f32-3x4-fftxdst2-real-b2-inplace"]


def test_compiles_into_one_graph(place):
    def step(x, factors):
        y = fftune.fft.idstn(fftune.fft.dct(x, 3, norm="ortho"), dim=(0, 2))
        return fftune.filter(y, factors, basis=("dct3", "fft"))

    shapes = ((2, 3, 4), (2, 3, 3))
    leaves = [torch.randn(shape, dtype=torch.float64, device=place, requires_grad=True) for shape in shapes]
    torch.compiler.reset()
    results = torch.compile(step, backend="aot_eager", fullgraph=True)(*leaves), step(*leaves)
    assert_close(*results)
    assert_close(*(torch.autograd.grad(result.sin().sum(), leaves) for result in results))
