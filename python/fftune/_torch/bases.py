"""The transform along one axis, as a workload's name spells it: fft, dct1 to dct4 or dst1 to dst4."""

import math
from collections.abc import Sequence

from torch import Tensor

WALLS = ("dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4")

_INVERSES = {"dct2": "dct3", "dct3": "dct2", "dst2": "dst3", "dst3": "dst2"}
# The points that a type counts once. It counts all others twice.
_ENDS = {"dct1": (0, -1), "dct3": (0,), "dst3": (-1,)}


def inverse_of(basis: str) -> str:
    return _INVERSES.get(basis, basis)


def gain_of(bases: Sequence[str], grid: Sequence[int]) -> int:
    """What a round trip multiplies by."""
    return math.prod(
        [
            n if basis == "fft" else 2 * (n + {"dct1": -1, "dst1": 1}.get(basis, 0))
            for basis, n in zip(bases, grid, strict=True)
        ]
    )


def require_lengths(bases: Sequence[str], grid: Sequence[int]) -> None:
    for basis, n in zip(bases, grid, strict=True):
        if n < (least := 2 if basis == "dct1" else 1):
            raise ValueError(f"an axis has length {n}; {basis} needs at least {least}")


def has_ends(bases: Sequence[str]) -> bool:
    return any(basis in _ENDS for basis in bases)


def scale_ends(
    x: Tensor, axes: Sequence[int], bases: Sequence[str], factor: float, in_place: bool = False
) -> Tensor:
    """Multiplies the points that these types count once.

    Without those weights, each type is the transpose of its inverse.
    """
    if not has_ends(bases):
        return x
    x = x if in_place else x.clone()
    for axis, basis in zip(axes, bases, strict=True):
        for end in _ENDS.get(basis, ()):
            x.select(axis, end).mul_(factor)
    return x
