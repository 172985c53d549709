"""CuPy programs under the installed package's `fftune run`, alone and as two MPI ranks on one GPU."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

FFTUNE = [sys.executable, "-c", "import _fftune_command; _fftune_command.main()"]
SOLVER = [sys.executable, Path(__file__).parent / "programs" / "slabs.py"]
CALLBACKS = [sys.executable, Path(__file__).parent / "programs" / "callbacks.py"]
PLANES = ["c2r-f32-96x128-b32", "r2c-f32-96x128-b32"]
LINES = ["c2c-f32-64-b3120", "ic2c-f32-64-b3120"]


def require(needed, probe):
    if subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode:
        pytest.skip(f"needs {needed}")


@pytest.fixture(scope="module", autouse=True)
def _cupy():
    require("CuPy and a GPU", "import cupy; assert cupy.cuda.is_available()")


@pytest.fixture(scope="module")
def two_ranks():
    require("mpi4py and an MPI", "import mpi4py; mpi4py.rc.initialize = False; import mpi4py.MPI")
    # A wheel or a conda package puts it beside the interpreter.
    mpirun = shutil.which("mpirun", path=Path(sys.executable).parent) or shutil.which("mpirun")
    return [mpirun, "-n", "2"] if mpirun else pytest.skip("needs mpirun")


def solve(command, folder, verdict="2 ranks differ"):
    """Checks the values, and returns the summaries."""
    environment = os.environ | {"FFTUNE_USER_PLANS": str(folder / "plans"), "FFTUNE_ON_DEMAND": "300"}
    environment |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}  # in a container
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
    print(ran.stdout, ran.stderr)
    assert ran.returncode == 0
    assert float(re.search(rf"{verdict} from NumPy by (\S+)", ran.stdout)[1]) < 1e-6
    return ran.stderr


def check_summaries(text, count, calls):
    assert len(re.findall(rf"fftune: served \d+ of {4 * calls} transforms", text)) == count
    for name in PLANES:
        assert len(re.findall(rf" {name} +{calls} calls +fftune: ", text)) == count
    for name in LINES:  # which either may win
        assert sum(map(int, re.findall(rf" {name} +(\d+) calls? ", text))) == count * calls


def test_gpu_callbacks_are_honoured_beside_plain_calls_that_are_served(tmp_path):
    summary = solve([*FFTUNE, "run", "--plan-first", "--", *CALLBACKS], tmp_path, "differs")
    assert re.search(r" c2c-f32-64x64x64 +2 calls +fftune: ", summary)
    assert re.search(r" c2c-f32-64x64x64 +2 calls +cuFFT: it has a callback", summary)


def test_gpu_ranks_each_give_a_summary_and_share_a_list(two_ranks, tmp_path):
    command = [*two_ranks, *FFTUNE, "run", "--plan-first", "--log", "used.txt", "--", *SOLVER]
    check_summaries(solve(command, tmp_path), count=2, calls=3)
    assert sorted((tmp_path / "used.txt").read_text().split()) == sorted(PLANES + LINES)


def test_gpu_ranks_under_one_launcher_give_one_summary(two_ranks, tmp_path):
    command = [*FFTUNE, "run", "--plan-first", "--", *two_ranks, *SOLVER]
    check_summaries(solve(command, tmp_path), count=1, calls=6)
