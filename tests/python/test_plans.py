import warnings

import pytest
import torch

import fftune
from fftune import _library, _plans


def test_plan_is_made_once(fake):
    for _ in range(3):
        fftune.r2c(torch.ones(2, 1, 4, 6))
    assert [plan.workload for plan in fake.plans] == ["r2c-f32-4x6-b2"]


def test_plan_without_a_workspace(fake):
    fake.workspace_bytes = 0
    assert fftune.r2c(torch.ones(4)).tolist() == [4, 0, 0]


def test_untuned_workload_warns_once_with_the_command(fake):
    fake.untuned = True
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        fftune.r2c(torch.ones(4, 6))
        fftune.rfftn(torch.ones(1, 4, 6), norm="ortho")
    assert [(warning.category, warning.filename) for warning in seen] == [(fftune.UntunedWarning, __file__)]
    assert "fftune campaign r2c-f32-4x6 -o DIR" in str(seen[0].message)


def test_only_a_call_outside_a_capture_may_make_a_plan(fake):
    fftune.r2c(torch.ones(2))
    fftune.describe("r2c-f32-3")
    fake.capturing = True
    fftune.r2c(torch.ones(4))
    assert [plan.on_demand for plan in fake.plans] == [1, 2, 2]


def test_plan_is_made_on_demand_and_kept(gpu, monkeypatch):
    monkeypatch.delenv("FFTUNE_ON_DEMAND")
    x = torch.randn(18, 20, 42, device=gpu)
    assert "made on demand" not in fftune.describe("r2c-f32-18x20x42")
    torch.testing.assert_close(fftune.rfftn(x), torch.fft.rfftn(x), rtol=1e-4, atol=1e-3)
    assert ": made on demand, " in fftune.describe("r2c-f32-18x20x42")


@pytest.mark.parametrize("on_demand", [False, True])
def test_workload_with_its_own_plan_does_not_warn(fake, on_demand):
    fake.untuned, fake.source = (True, _library.SOURCE_ON_DEMAND) if on_demand else (False, 0)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert fftune.r2c(torch.ones(4, 6))[0, 0] == 24


def test_eviction_spares_captured_and_prepared_plans(fake, monkeypatch):
    monkeypatch.setattr(_plans, "MAX_CACHED_PLANS", 2)
    fftune.r2c(torch.ones(2))
    prepared = fftune.prepare_r2c(torch.ones(3))
    fake.capturing = True
    fftune.r2c(torch.ones(4))
    fake.capturing = False
    for length in range(5, 9):
        fftune.r2c(torch.ones(length))
    assert [plan.workload for plan in fake.plans if plan.destroyed] == ["r2c-f32-2", "r2c-f32-5", "r2c-f32-6"]
    assert prepared(torch.ones(3))[0] == 3


def test_nothing_is_destroyed_during_a_capture(fake, monkeypatch):
    monkeypatch.setattr(_plans, "MAX_CACHED_PLANS", 1)
    fftune.r2c(torch.ones(2))
    fake.capturing = True
    fftune.r2c(torch.ones(3))
    assert not fake.plans[0].destroyed


def test_load_table_applies_to_later_calls(fake, table):
    for path in (None, table, None):
        fftune.load_table(path)
        fftune.r2c(torch.ones(4))
    assert [plan.table is not None for plan in fake.plans] == [False, True, False]


def test_bad_table_is_refused_and_the_old_one_kept(fake, table, tmp_path):
    fftune.load_table(table)
    cut = tmp_path / "cut.fftune"
    cut.write_bytes(table.read_bytes()[:-1])
    with pytest.raises(OSError, match=r"cut\.fftune: the table is damaged"):
        fftune.load_table(cut)
    with pytest.raises(OSError, match="absent: No such file"):
        fftune.load_table(tmp_path / "absent")
    with pytest.raises(ValueError, match="null character"):
        fftune.load_table(f"{table}\0")
    fftune.r2c(torch.ones(4))
    assert fake.plans[0].table is not None
