"""The three kinds of array that the models pass around, and the way in for a caller's numbers."""

from datetime import date, timedelta

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Index = NDArray[np.int64]
Mask = NDArray[np.bool_]

_TIMES = (date, timedelta, np.datetime64, np.timedelta64)


def as_numbers(values: ArrayLike) -> Array:
    """Floats. NumPy would read a date or a timedelta as a count of ticks, such as nanoseconds.

    They are refused and not converted, since only the caller knows the unit of a model's rates.
    """
    given = np.asarray(values)
    kind = given.dtype.kind
    if kind in "mM" or (kind == "O" and any(isinstance(each, _TIMES) for each in given.flat)):
        raise ValueError(
            "the models take times as numbers in one unit, not as dates or timedeltas: "
            "for days, divide a timedelta by numpy.timedelta64(1, 'D')"
        )
    return np.asarray(values, dtype=float)
