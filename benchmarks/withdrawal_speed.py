"""A multi-start EWW fit beside a lifelines custom fitter, and the paper's simulation study.

lifelines gets one start. `--repetitions 0` skips the study.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import ClassVar

import autograd.numpy as anp
import numpy as np
from lifelines.exceptions import ConvergenceError
from lifelines.fitters import ParametricUnivariateFitter

from benchmarks.withdrawal_data import oulad_courses
from stillhere.flows.study import run_cells
from stillhere.tasks.models import EWW
from stillhere.tasks.models.survival import study


class EWWFitter(ParametricUnivariateFitter):
    _fitted_parameter_names: ClassVar = ["lam_", "eta_", "gamma_", "delta_", "nu_"]

    def _cumulative_hazard(self, parameters: np.ndarray, t: np.ndarray) -> np.ndarray:
        lam, eta, gamma, delta, nu = parameters
        base = -anp.expm1(-delta * anp.expm1((nu * t) ** gamma) ** eta)
        return -anp.log1p(-(base**lam))


def with_lifelines(durations: np.ndarray, observed: np.ndarray) -> float:
    # From its default start of all ones, the cumulative hazard overflows within the course.
    start = np.array([1, 1, 1, 1, 0.5 / durations.max()])
    try:
        return EWWFitter().fit(durations, observed, initial_point=start).log_likelihood_
    except ConvergenceError:
        return np.nan


def with_ours(durations: np.ndarray, observed: np.ndarray) -> float:
    return EWW.fit(durations, observed).log_likelihood


def timed(fit: Callable[[], float]) -> tuple[float, float]:
    """The least CPU time of three runs, and the log-likelihood."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        value = fit()
        seconds.append(time.process_time() - start)
    return min(seconds), value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=1000)
    repetitions = parser.parse_args().repetitions
    warnings.simplefilter("ignore")
    courses = oulad_courses()
    print("| Course | stillhere, ms | lifelines, ms | Ratio | Log-likelihood | lifelines' |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name in "BBB-2013J", "DDD-2013J", "CCC-2014J":
        ours, our_value = timed(partial(with_ours, *courses[name]))
        theirs, their_value = timed(partial(with_lifelines, *courses[name]))
        reached = "did not converge" if np.isnan(their_value) else f"{their_value:.2f}"
        print(
            f"| {name} | {1000 * ours:.1f} | {1000 * theirs:.0f} | {theirs / ours:.0f}× "
            f"| {our_value:.2f} | {reached} |"
        )
    if cells := [cell for cell in study.cells(repetitions, 0) if cell.scheme == "paper"]:
        start = time.perf_counter()
        run_cells(cells, processes=2)
        seconds = time.perf_counter() - start
        print(
            f"\nThe paper's study: {len(cells) * repetitions:,} fits, {seconds:.0f} s on 2 cores."
        )


if __name__ == "__main__":
    main()
