"""Students' whole careers: who enters, who fails, and so who leaves or graduates.

The courses on Moodle are a few of all that is taught, and their classes are drawn first. Each of
their students takes over the career of someone of like ability who is enrolled at the time.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from polars import col
from scipy.special import expit

from stillhere.tasks.simulation.clock import day_number
from stillhere.tasks.simulation.university import LAST_DAY, Term, University
from stillhere.tasks.simulation.world import World

# Each programme's faculty, its share of the intake, and what it adds to the log-odds of leaving.
PROGRAMMES = {
    "BSc": ("Science", 0.3, 0.0),
    "BDataSc": ("Science", 0.1, -0.2),
    "BE(Hons)": ("Engineering", 0.2, -0.4),
    "BA": ("Arts", 0.22, 0.3),
    "BCom": ("Business", 0.18, 0.1),
}
COURSES, CREDITS, CREDITS_TO_GRADUATE = 4, 15, 330
RESULTS_DAY = LAST_DAY + 21
_ENROLMENT_OPENS = 63


def terms_of(university: University) -> list[Term]:
    """The earlier years' terms, then those on Moodle, then the next."""
    finished = university.finished_terms + 2 * university.earlier_years
    return [*replace(university, finished_terms=finished).terms, university.next_term]


def draw_careers(world: World) -> pl.DataFrame:
    """One row per student and term, with `p_leave` as it was once the term's results were drawn."""
    university, rng = world.university, world.university.random("careers")
    terms, intake = terms_of(university), university.students // 5
    count = intake * len(terms) + university.students
    entry = np.arange(count) // intake
    entry[entry >= len(terms)] = -1
    ability, restlessness = rng.normal(size=(2, count))
    _, shares, effects = zip(*PROGRAMMES.values(), strict=True)
    programme = rng.choice(len(PROGRAMMES), count, p=shares)
    ids = np.array([f"{600_000 + 7 * number:08}" for number in rng.permutation(count)], object)
    taken = _taken_on_moodle(world, terms)
    career_of: dict[str, int] = {}
    is_enrolled, last_course = np.zeros(count, bool), np.full(count, -1)
    earned, studied, rows = np.zeros(count), np.zeros(count), []
    for place, term in enumerate(terms):
        is_enrolled |= entry == place
        on_moodle = taken.filter(place=place)
        new = on_moodle.filter(col("first_place") == place).sort("ability", "student_id")
        free = rng.permutation(np.flatnonzero(is_enrolled & (last_course < 0)))
        spare = np.flatnonzero((entry < 0) & (last_course < 0))
        chosen = np.append(free, spare)[: len(new)]
        chosen = chosen[np.argsort(ability[chosen])]
        career_of |= dict(zip(new["student_id"], chosen, strict=True))
        ids[chosen], last_course[chosen] = new["student_id"], new["last_place"]
        theirs = np.array([career_of[each] for each in on_moodle["student_id"]], int)
        is_enrolled[theirs] = True

        form = 0.6 * ability + 0.5 * rng.normal(size=count)
        fails = (form[:, None] + 0.62 * rng.normal(size=(count, COURSES)) < -0.75).mean(axis=1)
        withdrew = np.zeros(count)
        fails[theirs], withdrew[theirs] = on_moodle["failed"], on_moodle["withdrawn"]
        credits = COURSES * CREDITS * (1 - fails)
        earned += is_enrolled * credits
        graduates = is_enrolled & (earned >= CREDITS_TO_GRADUATE) & (last_course <= place)
        p_leave = ~graduates * expit(
            -2.9
            + 2.2 * fails
            + 0.6 * withdrew
            + 0.5 * (studied == 0)
            + 0.3 * term.name.endswith("S2")
            + 0.5 * restlessness
            + np.array(effects)[programme]
            + 0.06 * rng.normal()
        )
        # Those with a course on Moodle next term cannot leave, so their like leave in their place.
        bound = taken.filter(col("first_place") <= place, place=place + 1)["student_id"]
        is_bound = np.isin(np.arange(count), [career_of[each] for each in bound])
        alike = is_enrolled & (last_course >= 0)
        room = np.where(alike, 1 - (is_bound & alike).sum() / max(alike.sum(), 1), 1)
        leaves = ~is_bound & (rng.random(count) * room < p_leave)
        start = day_number(term.start)
        wait = np.minimum(rng.gamma(1.5, 12, count), _ENROLMENT_OPENS - 1).astype(int)
        own = {
            "career": np.arange(count),
            "term": [term.name] * count,
            "start": np.full(count, start),
            "enrolled_on": start - _ENROLMENT_OPENS + wait,
            "credits_earned": credits,
            "gpa": np.clip((1 - fails) * (4.5 + 1.5 * form), 0, 9).round(2),
            "graduates": graduates,
            "p_leave": p_leave,
        }
        rows.append(pl.DataFrame(own).filter(is_enrolled))
        studied += is_enrolled
        is_enrolled &= ~graduates & ~leaves
    names = pl.DataFrame({"student_id": list(ids), "programme": np.array([*PROGRAMMES])[programme]})
    careers = pl.concat(rows)
    faculties = {name: faculty for name, (faculty, *_) in PROGRAMMES.items()}
    return careers.hstack(names[careers["career"]]).with_columns(
        faculty=col("programme").replace_strict(faculties)
    )


def term_extract(careers: pl.DataFrame, day: int) -> pl.DataFrame:
    """One row per student and term, as the registrar has them on the day."""
    has_results = col("start") + RESULTS_DAY <= day
    return careers.filter(col("enrolled_on") <= day).select(
        *("student_id", "term", "programme", "faculty"),
        enrolled_on=col("enrolled_on").cast(pl.Date),
        credits_attempted=COURSES * CREDITS,
        credits_earned=pl.when(has_results).then(col("credits_earned").round(1)),
        term_gpa=pl.when(has_results).then("gpa"),
        extract_date=pl.lit(day).cast(pl.Date),
    )


def awards(careers: pl.DataFrame, day: int) -> pl.DataFrame:
    known = careers.filter("graduates", col("start") + RESULTS_DAY <= day)
    return known.select("student_id", "term", date=(col("start") + RESULTS_DAY).cast(pl.Date))


def _taken_on_moodle(world: World, terms: list[Term]) -> pl.DataFrame:
    """One row per student and term with a course, and the shares of those that were not passed."""
    places = {term.name: place for place, term in enumerate(terms)}
    counted = world.enrolments.remove(col("outcome").is_in(["refunded", "vanished"]))
    return (
        counted.group_by("student_id", place=col("term").replace_strict(places))
        .agg(
            col("ability").first(),
            failed=col("outcome").is_in(["failed", "withdrawn"]).mean(),
            withdrawn=(col("outcome") == "withdrawn").mean(),
        )
        .with_columns(
            first_place=col("place").min().over("student_id"),
            last_place=col("place").max().over("student_id"),
        )
        .sort("student_id")
    )
