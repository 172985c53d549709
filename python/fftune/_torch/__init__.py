"""The part of the package that needs PyTorch."""

from importlib.util import find_spec

if not find_spec("torch"):
    raise ImportError("this part of fftune needs PyTorch; install it, or use fftune.prepare on other arrays")
