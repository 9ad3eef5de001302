"""The Pareto/NBD beside lifetimes and pymc-marketing, in CPU seconds on one core, once compiled.

Every log-likelihood is ours, at the parameters that each library returned. `--nuts` adds
pymc-marketing's NUTS, which takes many minutes; its DEMetropolisZ is timed in any case.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from benchmarks import engagement_data as data
from benchmarks import peers
from stillhere.tasks.models import ParetoNBD
from stillhere.tasks.models.engagement import grid

Result = TypeVar("Result")


def timed(work: Callable[[], Result], repeats: int) -> tuple[float, Result]:
    result, seconds = work(), []
    for _ in range(repeats):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return float(np.median(seconds)), result


def ask(peer: str, histories: np.ndarray, **options: Any) -> dict[str, Any]:
    question = {"peer": peer, "histories": histories.tolist(), **options}
    return peers.ask("engagement_peers.py", question)


def row(job: str, ours: float, peer: str, theirs: float, note: str) -> list[str]:
    return [job, f"{ours:.3g} s", peer, f"{theirs:.3g} s", f"{theirs / ours:,.1f}×", note]


def one_fit(job: str, histories: np.ndarray, peer: str, **options: Any) -> list[str]:
    seconds, fit = timed(lambda: ParetoNBD.fit(*histories, "mle"), repeats=51)
    answer = ask(peer, histories, **options)
    reached = [ParetoNBD(*each).log_likelihood(*histories).sum() for each in answer["parameters"]]
    theirs = f"{max(reached):,.3f}" if reached else "no convergence"
    note = f"log-likelihood {fit.log_likelihood:,.3f} against {theirs}"
    return row(job, seconds, peer, answer["seconds"], note)


def real_clicks() -> list[str]:
    with data.oulad() as ctx:
        roster, activity = data.courses(ctx)["BBB-2014J"].class_on(48)
    histories = activity.histories("clicks")[:, roster.enrolled]
    return one_fit("BBB-2014J's clicks at T = 49", histories, "lifetimes", repeats=3)


def papers_grid() -> list[str]:
    """The paper's 17 weeks by 20 thresholds, on a simulated course of its size and shape."""
    with data.demo(declare_breaks=False) as ctx:
        course = data.courses(ctx)["MATH101-23S1"]
    final, levels = course.roster.on(1000), np.arange(3, 99, 5)
    outcome = np.full(len(course.clicks), np.nan)
    outcome[final.student] = final.failed

    def search() -> dict[str, np.ndarray]:
        classes = {week: course.class_on(7 * week - 1) for week in range(1, 18)}
        weeks = [
            grid.Week(week, activity, outcome[roster.student], 1 - week / 18)
            for week, (roster, activity) in classes.items()
        ]
        return grid.search(weeks, levels, share=0.2, recipes=["clicks"])

    seconds, cells = timed(search, repeats=5)
    cell = course.class_on(48)[1].histories("clicks", 48)
    job = f"{len(cells['week'])} cells of {cell.shape[1]} simulated students"
    theirs = ask("lifetimes", cell, repeats=3)["seconds"]
    note = f"{cells['converged'].mean():.0%} of our cells converged"
    return row(job, seconds, "lifetimes, one cell", theirs, note)


def posterior(histories: np.ndarray, method: str, draws: int) -> list[str]:
    seconds, fit = timed(lambda: ParetoNBD.fit(*histories, "mcmc"), repeats=3)
    assert fit.posterior is not None
    answer = ask("pymc-marketing", histories, method=method, draws=draws)
    ours, theirs = fit.posterior.effective_size, answer["effective_size"]
    return row(
        "CDNOW posterior, per 1,000 effective draws",
        1000 * seconds / ours,
        f"pymc-marketing, {method}",
        1000 * answer["seconds"] / theirs,
        f"{ours:,.0f} effective draws against {theirs:,.0f}",
    )


def rows(with_nuts: bool) -> Iterator[list[str]]:
    cdnow = data.cdnow()
    yield one_fit("CDNOW fit", cdnow, "lifetimes", repeats=7)
    yield one_fit("CDNOW fit", cdnow, "pymc-marketing", method="map")
    yield real_clicks()
    yield papers_grid()
    yield posterior(cdnow, "demz", draws=2500)
    if with_nuts:
        yield posterior(cdnow, "mcmc", draws=200)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nuts", action="store_true")
    columns = ["Job", "stillhere", "Peer", "Its time", "Ratio", "Check"]
    data.print_markdown(columns, rows(parser.parse_args().nuts))
