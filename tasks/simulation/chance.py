"""Random choices of rows."""

import numpy as np
import polars as pl


def some(rng: np.random.Generator, among: np.ndarray, share: float) -> np.ndarray:
    """Mark a share of the marked rows, rounded up so that a tiny university has every oddity."""
    candidates = np.flatnonzero(among)
    chosen = np.zeros(len(among), dtype=bool)
    chosen[rng.choice(candidates, int(np.ceil(share * len(candidates))), replace=False)] = True
    return chosen


def draw(rng: np.random.Generator, frame: pl.DataFrame, rows: float) -> pl.DataFrame:
    """So many rows, rounded up, with replacement."""
    return frame[rng.integers(frame.height, size=int(np.ceil(rows)))]
