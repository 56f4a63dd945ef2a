"""Array types and the decorator that compiles loops over them."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Hashes = NDArray[np.uint64]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., object])


# Checks for division by zero keep a loop from using vector instructions. Without Numba's own memory
# management, a loop counts no references to its arrays, and both runs and compiles more quickly.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def compiled(function: Function) -> Function:
    """Compile with Numba on first use, and keep the machine code on disk for later runs.

    The function can neither make nor return an array. Its caller gives it those to fill.
    """
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder can be written, as in a read-only container.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A step that only compiled loops call. It is compiled once, and copied into each."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def scrambled(hashes: Hashes, seed: int) -> Hashes:
    """Other hashes for each seed, one for one. The steps are those of SplitMix64."""
    mixed = hashes + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    mixed = (mixed ^ mixed >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(mixed ^ mixed >> 31, np.uint64)


def distinct_pairs(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Each pair once, in order. Both hold numbers from 0 to 2**31."""
    pairs = np.sort(left << 32 | right)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs >> 32, pairs & 0xFFFFFFFF


def members_of(groups: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    """Each position in `groups`, paired with each member of the group named there.

    The members of group `g` are the numbers from `offsets[g]` up to `offsets[g + 1]`.
    """
    sizes = offsets[groups + 1] - offsets[groups]
    positions = np.repeat(np.arange(len(groups)), sizes)
    return positions, np.arange(len(positions)) + (offsets[groups] - np.cumsum(sizes) + sizes)[positions]
