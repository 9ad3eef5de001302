"""One finished course in depth: its search, and each student's posterior at its best cell."""

from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from typing import get_args

import polars as pl

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.features.rfd import histories
from stillhere.tasks.models.engagement import grid
from stillhere.tasks.models.engagement.pareto_nbd import ParetoNBD
from stillhere.tasks.models.sampling import Posterior
from stillhere.tasks.scoring.grid import posteriors, searches


@dataclass(frozen=True)
class Examination:
    """The course's cells, each rule's choice, and what sampling found at the rule in force."""

    cells: pl.DataFrame
    choices: dict[grid.Rule, grid.Choice]
    posterior: Posterior
    quantities: pl.DataFrame
    students: int


def examine(ctx: Context, course_id: str, as_of: date) -> Examination:
    """Also writes the course's rows of grid_results, grid_posteriors and student_posteriors."""
    version = _version(ctx, course_id, as_of)
    cells = searches.cells(ctx, version)
    if cells.is_empty():
        raise DataError(
            f"{course_id} cannot be searched: it needs a full teaching week with some activity, "
            "and with both a student who went on to pass and one who went on to fail."
        )
    ctx.db.execute("grid/publish_cells", cells=cells)
    choices = {rule: grid.choose([searches.surface(cells)], rule) for rule in get_args(grid.Rule)}
    recipe, week, threshold, *_ = choices[ctx.settings.grid.rule]

    known_on, module = version.select("as_of", "module").row(0)
    cell = {"course_id": course_id, "week": week, "recipe": recipe, "threshold": threshold}
    rfd = searches.students_at(ctx, pl.DataFrame(cell))
    x, t_x, T = histories(rfd)
    fit = ParetoNBD.fit(x, t_x, T, "nested", seed=seed_for(course_id, known_on))
    assert fit.posterior is not None

    scope = version.select("course_id")
    stamp = {"course_id": pl.lit(course_id), "as_of": pl.lit(known_on)}
    quantities = pl.DataFrame(posteriors.quantities(fit, recipe), posteriors.QUANTITY)
    rows = quantities.with_columns(**stamp, module=pl.lit(module))
    ctx.db.replace("published.grid_posteriors", rows, scope)
    draws = fit.p_alive_draws()[0][:, rfd["enrolled"].to_numpy()]
    students = pl.DataFrame(posteriors.summaries(draws), posteriors.SUMMARY).with_columns(
        **stamp,
        student_id=rfd.filter("enrolled")["student_id"],
        recipe=pl.lit(recipe),
        week=week,
        threshold=threshold,
    )
    ctx.db.replace("published.student_posteriors", students, scope)
    return Examination(cells, choices, fit.posterior, quantities, len(students))


def _version(ctx: Context, course_id: str, as_of: date) -> pl.DataFrame:
    """The course's row of `searches.in_force`, or the reason why it has none."""
    ends = dict(ctx.db.query("engagement/modules").select("course_id", "end_date").iter_rows())
    if course_id not in ends:
        near = get_close_matches(course_id.upper(), ends, n=1) or get_close_matches(course_id, ends)
        hint = f"did you mean {near[0]}?" if near else "`stillhere check` shows what was found."
        raise SettingsError(f"There is no course {course_id}; {hint}")
    if ends[course_id] > as_of:
        raise SettingsError(
            f"{course_id} runs until {ends[course_id]}, and the grid needs a finished course; "
            "name an earlier offering."
        )
    version = searches.in_force(searches.versions(ctx.db), as_of).filter(course_id=course_id)
    if version.is_empty():
        raise DataError(
            f"{course_id} cannot be searched as of {as_of}: it needs its whole activity log, and "
            "results for half of its students with both passes and failures among them."
        )
    return version
