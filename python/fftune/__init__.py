"""Fast FFTs on NVIDIA GPUs: `fftune.fft` for PyTorch, and `fftune.prepare` for any library's arrays."""

import importlib
from typing import TYPE_CHECKING

from ._arrays import prepare
from ._plans import UntunedWarning, describe, load_table
from ._tuning import tune

__version__ = "0.3.0"
__all__ = [  # without `filter`, or `from fftune import *` would hide Python's own
    "Prepared",
    "UntunedWarning",
    "c2r",
    "describe",
    "fft",
    "from_modes",
    "irfftn",
    "load_table",
    "prepare",
    "prepare_c2r",
    "prepare_r2c",
    "r2c",
    "rfftn",
    "to_modes",
    "tune",
]

if TYPE_CHECKING:
    from . import fft
    from ._torch.filters import filter as filter
    from ._torch.modes import from_modes, to_modes
    from ._torch.real import Prepared, c2r, irfftn, prepare_c2r, prepare_r2c, r2c, rfftn
else:

    def __getattr__(name: str) -> object:
        """Imports what needs PyTorch when it is first used."""
        if name not in (*__all__, "filter"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "fft":
            return importlib.import_module(".fft", __name__)
        home = {"filter": "filters", "from_modes": "modes", "to_modes": "modes"}.get(name, "real")
        module = importlib.import_module(f"._torch.{home}", __name__)
        return globals().setdefault(name, getattr(module, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, "filter"})
