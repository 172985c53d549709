"""CuPy, for either version of CUDA, under the installed package's `fftune run`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

FFTUNE = [sys.executable, "-c", "import _fftune_command; _fftune_command.main()"]
PROGRAM = [sys.executable, Path(__file__).parent / "programs" / "callbacks.py"]


def test_gpu_callbacks_are_honoured_beside_plain_calls_that_are_served(tmp_path):
    probe = "import cupy; assert cupy.cuda.is_available()"
    if subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode:
        pytest.skip("needs CuPy and a GPU")
    environment = os.environ | {"FFTUNE_USER_PLANS": str(tmp_path), "FFTUNE_ON_DEMAND": "300"}
    command = [*FFTUNE, "run", "--plan-first", "--", *PROGRAM]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    print(ran.stdout, ran.stderr)
    assert ran.returncode == 0
    assert float(re.search(r"differs from NumPy by (\S+)", ran.stdout)[1]) < 1e-6
    assert re.search(r" c2c-f32-64x64x64 +2 calls +fftune: ", ran.stderr)
    assert re.search(r" c2c-f32-64x64x64 +2 calls +cuFFT: it has a callback", ran.stderr)
