"""How this package compiles its kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use, free of the GIL, with IEEE results where Python would raise.

    numba caches the machine code beside the source or, in a read-only install, in the user's
    cache folder. With nowhere to write it refuses, and each process then compiles for itself.
    """
    try:
        return cast(Function, njit(function, cache=True, nogil=True, error_model="numpy"))
    except RuntimeError:
        return cast(Function, njit(function, nogil=True, error_model="numpy"))
