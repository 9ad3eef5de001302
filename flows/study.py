"""The EWW paper's simulation study, spread over processes and laid out as tables."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from stillhere.flows.console import console, print_table
from stillhere.flows.progress import Tracker
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.models.survival import study
from stillhere.tasks.models.survival.eww import EWW

_CELL = ("scenario", "scheme", "censoring", "method", "prior", "repetitions")
_OVERVIEW = (*_CELL[:-1], "bias", "rmse", "true_median", "median", "curve_error")


def write_study(cells: list[study.Cell], output: Path, processes: int | None) -> None:
    # Every refusal comes before the minutes of work.
    if not cells:
        raise SettingsError("Both numbers of repetitions are 0; raise at least one of them.")
    if output.exists():
        raise SettingsError(f"{output} exists already; remove it or give another --output.")
    if not (output.parent.is_dir() and os.access(output.parent, os.W_OK)):
        raise SettingsError(f"{output.parent} is not a writable folder; give another --output.")
    rows = run_cells(cells, processes)
    rows.write_csv(output)
    print_table(_OVERVIEW, rows.filter(parameter="all").select(_OVERVIEW).iter_rows())
    console.print(f"Each parameter's figures are in {output}.")


def run_cells(cells: list[study.Cell], processes: int | None) -> pl.DataFrame:
    """Every cell's rows. The seeds are the cells' own, so `processes` changes no figure."""
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"))
    try:
        pending = [pool.submit(study.run, cell) for cell in cells]
        jobs = Tracker()(pending, "Simulating")
        return pl.concat(_rows(job.result()) for job in jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def _rows(result: study.Result) -> pl.DataFrame:
    """One row per parameter, as in the paper's Tables 1 to 4, and one for all five together."""
    cell = result.cell
    spreads = pl.DataFrame(result.spreads, orient="row").fill_nan(None)
    each = pl.DataFrame(
        {
            "parameter": EWW.names(),
            "truth": cell.truth,
            "estimate": result.estimates.mean(axis=0),
            "spread": pl.Series(spreads.mean().row(0), dtype=pl.Float64),
            "share_with_spread": np.isfinite(result.spreads).mean(axis=0),
            "bias": result.bias,
            "rmse": result.rmse,
        }
    )
    together = pl.DataFrame(
        {
            "parameter": "all",
            "bias": result.bias.mean(),
            "rmse": result.overall_rmse,
            "true_median": study.SCENARIOS[cell.scenario].median(),
            "median": result.medians.mean(),
            "curve_error": result.curve_errors.mean(),
        }
    )
    labels = pl.DataFrame({name: getattr(cell, name) for name in _CELL})
    return labels.join(pl.concat([each, together], how="diagonal"), how="cross")
