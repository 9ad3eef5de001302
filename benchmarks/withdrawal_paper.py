"""The EWW paper's Tables 5 to 7 and its two figures on OULAD, and the fit to each course.

The figures are written to docs/images.
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.withdrawal_data import oulad_courses
from stillhere.tasks.models import EWW, Weibull
from stillhere.tasks.models.survival import bayes, study
from stillhere.tasks.models.survival.comparison import FAMILIES, compare
from stillhere.tasks.models.survival.fitting import Fit
from stillhere.tasks.models.survival.sample import Sample

IMAGES = Path("docs/images")
STYLES = ("-", "--", "-.", ":")


def table(title: str, header: str, rows: list[str]) -> None:
    rule = " | ".join(["---"] * (header.count("|") + 1))
    print(f"\n{title}\n", *(f"| {line} |" for line in (header, rule, *rows)), sep="\n")


def stratified(durations: np.ndarray, observed: np.ndarray, size: int = 500) -> Sample:
    """A sample with the whole's share of withdrawals, as the paper draws its own."""
    rng, leavers = np.random.default_rng(0), round(size * observed.mean())
    rows = np.append(
        rng.choice(np.flatnonzero(observed), leavers, replace=False),
        rng.choice(np.flatnonzero(~observed), size - leavers, replace=False),
    )
    return Sample.of(durations[rows], observed[rows])


def estimates(fit: Fit) -> None:
    chains, nested = (
        bayes.metropolis(EWW, fit.sample, seed=0),
        bayes.nested(EWW, fit.sample, seed=0),
    )
    rows = []
    for name, value in fit.model.parameters.items():
        error = f"{fit.standard_errors[name]:.2g}" if name in fit.standard_errors else "none"
        posteriors = (f"{b.means[name]:.3g} ({b.deviations[name]:.2g})" for b in (chains, nested))
        rows.append(f"{name} | {value:.3g} ({error}) | {' | '.join(posteriors)}")
    table("Table 5", "Parameter | MLE (SE) | Metropolis (SD) | Nested sampling (SD)", rows)
    walk = chains.posterior
    print(f"\nR-hat {walk.r_hat:.3f}, effective sample size {walk.effective_size:.0f}.")


def comparison(fits: dict[str, Fit], whole: dict[str, Fit]) -> None:
    rows = []
    for name, fit in fits.items():
        evidence = bayes.nested(FAMILIES[name], fit.sample, seed=0).posterior
        median = "not reached" if fit.median is None else f"{30 * fit.median:.0f}"
        rows.append(
            f"{name} | {fit.log_likelihood:.1f} | {fit.aic:.1f} | {fit.bic:.1f} "
            f"| {evidence.log_evidence:.1f} ± {evidence.log_evidence_error:.1f} "
            f"| {fit.distance:.3f} | {median} | {30 * fit.median_among_leavers:.0f} "
            f"| {whole[name].log_likelihood:.0f}"
        )
    header = "Model | Log-likelihood | AIC | BIC | Log evidence | KM distance | Median day"
    table("Tables 6 and 7", f"{header} | Among leavers | Log-likelihood, all students", rows)
    for sample in fits["eww"].sample, whole["eww"].sample:
        median = 30 * (sample.median_among_leavers() or np.nan)
        print(f"{sample.size} students, {sample.event_count} leavers, median day {median:.0f}.")


def band_coverage(samples: int = 100) -> None:
    """How often the published 90% band holds the true survival, in simulated courses."""
    truth, days, hits = Weibull(0.8, 1 / 900), np.array([14, 60, 120, 240]), []
    for seed in range(samples):
        times = np.ceil(truth.rvs(400, seed))
        fit = EWW.fit(times.clip(max=240), times <= 240)
        low, _, high = bayes.around(fit, seed=seed).band(days)
        hits.append((low <= truth.sf(days)) & (truth.sf(days) <= high))
    print(f"\nCoverage of the 90% band on days {days}: {np.mean(hits, axis=0)}")


def draw_scenarios() -> None:
    figure = Figure(figsize=(8, 2.8), layout="constrained")
    density, hazard = figure.subplots(1, 2)
    for (name, curve), style in zip(study.SCENARIOS.items(), STYLES, strict=True):
        t = np.geomspace(0.002, curve.isf(1e-3), 300)
        density.plot(t, curve.pdf(t), style, label=f"“{name}”")
        hazard.loglog(t, curve.hazard(t), style)
    density.set(xlabel="t", ylabel="Density", xlim=(0, 2), ylim=(0, 4.5))
    hazard.set(xlabel="t", ylabel="Hazard")
    density.legend(frameon=False)
    figure.savefig(IMAGES / "eww-scenarios.png", dpi=90)


def draw_fits(fits: dict[str, Fit]) -> None:
    figure = Figure(figsize=(8, 2.8), layout="constrained")
    cdf, pdf = figure.subplots(1, 2)
    sample = fits["eww"].sample
    days = np.arange(1, 30 * sample.horizon)
    cdf.step(days, 1 - sample.kaplan_meier(days / 30), "0.6", where="post", label="Kaplan-Meier")
    edges = days[::14] - 1
    pdf.stairs(-np.diff(sample.kaplan_meier(edges / 30)) / 14, edges, color="0.85", fill=True)
    for (name, fit), style in zip(fits.items(), STYLES, strict=False):
        cdf.plot(days, fit.model.cdf(days / 30), style, label=name)
        pdf.plot(days, fit.model.pdf(days / 30) / 30, style)
    cdf.set(xlabel="Day", ylabel="Share withdrawn")
    pdf.set(xlabel="Day", ylabel="Density per day", ylim=(0, None))
    cdf.legend(frameon=False, fontsize=8)
    figure.savefig(IMAGES / "eww-fits.png", dpi=90)


def main() -> None:
    courses = oulad_courses()
    everyone = [np.concatenate(column) for column in zip(*courses.values(), strict=True)]
    fits = compare(stratified(*everyone))
    draw_scenarios()
    draw_fits(fits)
    estimates(fits["eww"])
    comparison(fits, compare(Sample.of(*everyone)))
    rows = []
    for name, data in courses.items():
        fits = compare(Sample.of(*data))
        fit, best = fits["eww"], min(fits, key=lambda model: fits[model].aic)
        rows.append(
            f"{name} | {fit.sample.event_count} | {fit.log_likelihood:.1f} "
            f"| {fit.distance:.3f} | {best}"
        )
    table("Each course", "Course | Withdrawals | Log-likelihood | KM distance | Least AIC", rows)
    band_coverage()


if __name__ == "__main__":
    main()
