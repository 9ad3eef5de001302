from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from stillhere.tasks.models import EWW, BetaGeoBB, BetaGeoNBD, CovariateParetoNBD, ParetoNBD

WEEKS = [timedelta(7), timedelta(14)]
TIMES = {
    "python": WEEKS,
    "numpy": np.array(WEEKS, "timedelta64[ns]"),
    "mixed": [np.timedelta64(7, "ns"), 14.5, None],
    "pandas": pd.Series(WEEKS),
    "polars": pl.Series(WEEKS),
    "dates": pl.Series([date(2024, 3, 1), date(2024, 3, 8)]),
}
PARETO, CURVE = ParetoNBD(1, 2, 1, 30), EWW(1, 1, 1, 1, 0.01)
CALLS = [
    lambda t: ParetoNBD(1, t, 1, 30),
    lambda t: PARETO.p_alive(1, t, t),
    lambda t: PARETO.expected_count(t, 1, 2, 3),
    lambda t: PARETO.expected_cumulative(t, 0),
    lambda t: PARETO.expected_cumulative([7], t),
    lambda t: PARETO.simulate(t, seed=0),
    lambda t: BetaGeoBB.fit(1, 1, t),
    lambda t: BetaGeoNBD.fit(1, 1, t),
    lambda t: CovariateParetoNBD.fit([1, 2], 3, 7, covariates=t),
    lambda t: CURVE.expect(lb=t),
    lambda t: EWW.fit([20, 30], entry=t),
    *(EWW.fit, EWW.fit_bayes, CURVE.sf, CURVE.cdf, CURVE.pdf, CURVE.hazard),
]


@pytest.mark.parametrize("times", TIMES.values(), ids=TIMES)
def test_dates_and_timedeltas_are_refused_wherever_a_model_takes_a_time(times):
    for call in CALLS:
        with pytest.raises(ValueError, match="divide a timedelta"):
            call(times)


def test_the_remedy_gives_what_plain_numbers_do():
    days = pl.Series(WEEKS).to_numpy() / np.timedelta64(1, "D")
    assert CURVE.sf(days).tolist() == CURVE.sf([7, 14]).tolist()
