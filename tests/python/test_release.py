import runpy
from pathlib import Path


def test_program_for_the_first_release_runs(device):
    runpy.run_path(Path(__file__).parents[1] / "release" / "program.py")["run"](device)
