import gc
import re
import sys
import threading
import warnings
import weakref
from pathlib import Path

import pytest
import torch
from fake_runtime import COMPATIBLE, CUFFT, ON_DEMAND, TUNED

import fftune
from fftune import _caches, _library, _notices, _plans
from fftune._library import OnDemand, Reason


@pytest.mark.parametrize(("prefix", "values"), [("REASON", Reason), ("ON_DEMAND", OnDemand)])
def test_enumerations_are_the_headers(prefix, values):
    header = (Path(__file__).parents[2] / "runtime/include/fftune/fftune.h").read_text()
    stated = re.findall(rf"FFTUNE_{prefix}_(\w+) = (-?\d+)", header)
    assert stated == [(value.name, str(value.value)) for value in values]


def test_plan_is_made_once(fake):
    for _ in range(3):
        fftune.r2c(torch.ones(2, 1, 4, 6))
    assert [plan.workload for plan in fake.plans] == ["r2c-f32-4x6-b2"]


@pytest.fixture
def borrowing(fake, monkeypatch):
    def reason(plan):
        return (Reason.NONE if plan.on_demand == OnDemand.OWN_BATCH else Reason.NEAR_BATCH), ""

    monkeypatch.setattr(_library, "plan_reason", reason)
    monkeypatch.setattr(_plans, "_CALLS_THAT_EARN_A_PLAN", 5)
    return fake


def test_a_batch_that_is_used_often_stops_borrowing(borrowing):
    for _ in range(20):
        assert fftune.fft.rfft(torch.ones(2, 4))[1, 0] == 4
    used = [(plan.on_demand, len(plan.streams)) for plan in borrowing.plans]
    assert used == [(OnDemand.ALLOWED, 4), (OnDemand.OWN_BATCH, 16)]


def test_a_captured_batch_gets_its_own_plan_at_exit(borrowing, monkeypatch):
    at_exit = []
    monkeypatch.setattr(_plans.atexit, "register", at_exit.append)
    for borrowing.capturing in (False, True, True, False):
        fftune.fft.rfft(torch.ones(2, 4))
    assert (len(borrowing.plans), len(at_exit)) == (1, 1)
    at_exit[0]()
    assert borrowing.plans[1].on_demand == OnDemand.OWN_BATCH


def test_plan_without_a_workspace(fake):
    fake.workspace_bytes = 0
    assert fftune.r2c(torch.ones(4)).tolist() == [4, 0, 0]


def warnings_of(work):
    caller = sys._getframe(1).f_code.co_filename
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        work()
    assert all((each.category, each.filename) == (fftune.UntunedWarning, caller) for each in seen)
    return [str(each.message) for each in seen]


def test_each_cause_warns_once_and_briefly(fake):
    fake.source = CUFFT
    assert warnings_of(lambda: (fftune.r2c(torch.ones(4, 6)), fftune.fft.rfftn(torch.ones(4, 7)))) == [
        "r2c-f32-4x6 runs on cuFFT, as will others like it; TIME_SPENT; fftune.tune() would tune it"
    ]
    fake.reason = Reason.PLANNING_FAILED
    assert len(warnings_of(lambda: [fftune.r2c(torch.ones(n)) for n in (2, 3)])) == 1
    assert len(_plans.untuned) == 4


def test_what_no_kernel_serves_gets_no_advice_to_tune(fake):
    fake.source, fake.reason = CUFFT, Reason.BEYOND_KERNELS
    assert warnings_of(lambda: fftune.r2c(torch.ones(1031))) == [
        "r2c-f32-1031 runs on cuFFT, as will others like it; BEYOND_KERNELS"
    ]
    assert not _plans.untuned


def test_a_warning_keeps_nothing_of_the_callers_alive(fake):
    """The collector could free it during a later capture, and freeing a graph would end that."""

    def caller():
        x = torch.ones(4)
        fftune.r2c(x)
        return weakref.ref(x)

    fake.source = CUFFT
    gc.disable()
    try:
        assert caller()() is None
    finally:
        gc.enable()


def test_real_warnings_name_the_obstacle(gpu):
    tunable, beyond = warnings_of(lambda: [fftune.r2c(torch.ones(n, device=gpu)) for n in (46, 1031)])
    assert tunable.endswith("$FFTUNE_ON_DEMAND is 0; fftune.tune() would tune it")
    assert beyond.endswith("our kernels stop at 1021")


def test_warning_of_a_backward_pass_points_at_the_caller(device, request):
    if device == "cpu":
        request.getfixturevalue("fake").source = CUFFT
    loss = fftune.rfftn(torch.ones(3, 22, device=device, requires_grad=True)).abs().sum()
    _notices.forget()
    assert "c2r-f32-3x22" in warnings_of(loss.backward)[0]


def test_a_slow_plan_is_announced(fake, monkeypatch, capsys):
    fftune.r2c(torch.ones(2))
    monkeypatch.setattr(_notices, "PATIENCE_SECONDS", 0)
    create = _library.plan_create

    def slowly(*arguments):
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.join()
        return create(*arguments)

    monkeypatch.setattr(_library, "plan_create", slowly)
    fftune.r2c(torch.ones(3))
    assert capsys.readouterr().err == "fftune: making a plan for r2c-f32-3, which takes a few seconds\n"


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


@pytest.mark.parametrize("source", [TUNED, COMPATIBLE, ON_DEMAND, CUFFT])
def test_a_plan_of_ours_or_a_lost_race_does_not_warn(fake, source):
    fake.source, fake.reason = source, Reason.CUFFT_WON
    assert warnings_of(lambda: fftune.r2c(torch.ones(4, 6))) == []


def test_eviction_spares_captured_and_prepared_plans(fake, monkeypatch):
    monkeypatch.setattr(_caches, "MAX_PLANS", 2)
    fftune.r2c(torch.ones(2))
    prepared = fftune.prepare_r2c(torch.ones(3))
    fake.capturing = True
    fftune.r2c(torch.ones(4))
    fake.capturing = False
    for length in range(5, 10):
        fftune.r2c(torch.ones(length))
    assert [plan.workload for plan in fake.plans if plan.destroyed] == ["r2c-f32-2", "r2c-f32-5", "r2c-f32-6"]
    assert prepared(torch.ones(3))[0] == 3


def test_nothing_is_destroyed_during_a_capture(fake, monkeypatch):
    monkeypatch.setattr(_caches, "MAX_PLANS", 1)
    fftune.r2c(torch.ones(2))
    fake.capturing = True
    fftune.r2c(torch.ones(3))
    assert not fake.plans[0].destroyed


def test_load_table_applies_to_later_calls(fake, table):
    for path in (None, table, None):
        fftune.load_table(path)
        fftune.r2c(torch.ones(8, 8, 8))
    assert [plan.table is not None for plan in fake.plans] == [False, True, False]


@pytest.mark.usefixtures("tuned_table")
def test_installed_plans_stay_behind_a_loaded_table(table):
    fftune.load_table(table)
    try:
        assert ": tuned, " in fftune.describe("r2c-f32-256x256x256")
    finally:
        fftune.load_table(None)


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
    fftune.r2c(torch.ones(8, 8, 8))
    assert fake.plans[0].table is not None
