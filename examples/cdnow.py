"""Reproduce Fader, Hardie and Lee's Pareto/NBD results on CDNOW, as the ACE-3 paper first did.

    python examples/cdnow.py FOLDER

FOLDER holds purchase_days.csv (id, date): each day on which a customer of the CDNOW sample
(Fader and Hardie 2001) bought something. The model sees 39 weeks and forecasts the next 39.
"""

import argparse
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from stillhere.tasks.models import ParetoNBD

WEEKS = 39
PUBLISHED = {"r": 0.553, "alpha": 10.58, "s": 0.606, "beta": 11.67}


def main(folder: Path) -> None:
    week = pl.col("week")
    purchases = pl.read_csv(folder / "purchase_days.csv", try_parse_dates=True).with_columns(
        week=(pl.col("date") - date(1996, 12, 31)).dt.total_days() / 7
    )
    customers = purchases.group_by("id").agg(
        joined=week.min(),
        x=(week <= WEEKS).sum() - 1,
        t_x=week.filter(week <= WEEKS).max() - week.min(),
        T=WEEKS - week.min(),
        later=(week > WEEKS).sum(),
    )
    joined, x, t_x, T, later = customers.drop("id").to_numpy().T

    fit = ParetoNBD.fit(x, t_x, T, method="mle")
    print(f"{len(x):,} customers; log-likelihood {fit.log_likelihood:.1f} (published -9595.0)")
    for name, published in PUBLISHED.items():
        print(f"{name:>6} = {getattr(fit.model, name):6.3f} (published {published})")

    print("\nCumulative repeat purchases\n  week  actual  expected")
    repeats = purchases.filter(week > week.min().over("id"))["week"]
    weeks = np.arange(13, 2 * WEEKS + 1, 13)
    for until, expected in zip(weeks, fit.model.expected_cumulative(weeks, joined), strict=True):
        print(f"{until:6} {(repeats <= until).sum():7} {expected:9.0f}")

    print("\nThe next 39 weeks, by repeat purchases in the first 39")
    print("     x  customers  actual  expected  bought again  P(alive)")
    expected, p_alive = fit.model.expected_count(WEEKS, x, t_x, T), fit.model.p_alive(x, t_x, T)
    for count in range(8):
        group = np.minimum(x, 7) == count
        print(
            f"{'7+' if count == 7 else count:>6} {group.sum():10} {later[group].mean():7.2f}"
            f" {expected[group].mean():9.2f} {(later[group] > 0).mean():13.2f}"
            f" {p_alive[group].mean():9.2f}"
        )
    print(f"\nCorrelation of expected with actual: {np.corrcoef(expected, later)[0, 1]:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="The Pareto/NBD on the CDNOW sample.")
    parser.add_argument("folder", type=Path, help="holds purchase_days.csv")
    main(parser.parse_args().folder)
