"""A small simulated data set in OULAD's layout."""

from datetime import date

import numpy as np
import polars as pl

SETTINGS = """
timezone = "Europe/London"

[sources.ou]
kind = "oulad"
path = "{path}"
"""
# Day 48 of the last presentation, so T = 49.
AS_OF = date(2014, 11, 18)
PRESENTATIONS = ("2013J", "2014B", "2014J")
LENGTH = 112
DEADLINES = (20, 45, 70, 95)


def write_oulad(folder, seed=0, students=120, modules=("AAA", "BBB"), presentations=PRESENTATIONS):
    """Write the seven tables as Parquet, and return them by name."""
    random = np.random.default_rng(seed)
    tables = {}
    courses = [(module, presentation) for presentation in presentations for module in modules]
    for number, (module, presentation) in enumerate(courses, start=1):
        for name, table in _course(random, number, students).items():
            if name != "studentAssessment":
                table = table.with_columns(
                    code_module=pl.lit(module), code_presentation=pl.lit(presentation)
                )
            tables.setdefault(name, []).append(table)
    tables = {name: pl.concat(parts) for name, parts in tables.items()}
    save(folder, tables)
    return tables


def save(folder, tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.write_parquet(folder / f"{name}.parquet")


def _course(random, number, students):
    ids = number * 10_000 + np.arange(students)
    ability = random.normal(size=students)
    leaves = random.random(students) < 0.25 - 0.1 * np.tanh(ability)
    last_day = np.where(leaves, random.integers(0, LENGTH - 15, students), LENGTH)
    withdraws = leaves & (random.random(students) < 0.8)
    passes = ~leaves & (ability + random.normal(size=students) > -1.2)
    registered = np.where(random.random(students) < 0.05, 10, -30)

    days = np.arange(-10, LENGTH)
    rate = 1 / (1 + np.exp(0.3 - 0.8 * ability))
    present = (days >= registered[:, None]) & (days <= last_day[:, None])
    who, day = np.nonzero(present & (random.random(present.shape) < rate[:, None]))
    who, day = np.repeat(who, 2), np.repeat(day, 2)
    sites = number * 100 + np.arange(4)

    work = number * 100 + np.arange(len(DEADLINES))
    due = np.array(DEADLINES)
    diligent = random.random((students, len(due))) < 0.85 + 0.1 * np.tanh(ability)[:, None]
    author, piece = np.nonzero(diligent & (due <= last_day[:, None]))
    return {
        "courses": pl.DataFrame({"module_presentation_length": [LENGTH]}),
        "vle": pl.DataFrame(
            {"id_site": sites, "activity_type": ["homepage", "resource", "forumng", "quiz"]}
        ),
        "studentVle": pl.DataFrame(
            {
                "id_student": ids[who],
                "id_site": random.choice(sites, len(who)),
                "date": days[day],
                "sum_click": random.geometric(0.15, len(who)),
            }
        ),
        "studentRegistration": pl.DataFrame(
            {
                "id_student": ids,
                "date_registration": registered,
                "date_unregistration": np.maximum(last_day, registered)
                + random.integers(1, 14, students),
            }
        ).with_columns(pl.when(pl.Series(withdraws)).then("date_unregistration")),
        "studentInfo": pl.DataFrame(
            {
                "id_student": ids,
                "gender": random.choice(["F", "M"], students),
                "region": random.choice(["North", "South"], students),
                "highest_education": random.choice(
                    ["A Level or Equivalent", "HE Qualification"], students
                ),
                "imd_band": random.choice(["0-10%", "10-20", "90-100%"], students),
                "age_band": random.choice(["0-35", "35-55"], students),
                "num_of_prev_attempts": random.binomial(1, 0.1, students),
                "studied_credits": random.choice([60, 120], students),
                "disability": random.choice(["N", "Y"], students, p=[0.8, 0.2]),
                "final_result": np.select([withdraws, passes], ["Withdrawn", "Pass"], "Fail"),
            }
        ),
        "assessments": pl.DataFrame(
            {
                "id_assessment": work,
                "assessment_type": ["TMA", "CMA", "TMA", "TMA"],
                "date": due,
                "weight": 25.0,
            }
        ),
        "studentAssessment": pl.DataFrame(
            {
                "id_assessment": work[piece],
                "id_student": ids[author],
                "date_submitted": due[piece] + random.integers(-3, 3, len(piece)),
                "is_banked": 0,
                "score": np.clip(random.normal(68 + 10 * ability[author], 10), 0, 100).astype(int),
            }
        ),
    }


def known_by(tables, last_day):
    """The tables as they stood at the end of a day of 2014J, when earlier courses had ended."""
    past, later = pl.col("code_presentation") != "2014J", pl.col("date_registration") > last_day
    student = ["code_module", "code_presentation", "id_student"]
    registered = tables["studentRegistration"].filter(past | ~later.fill_null(False))
    work = tables["studentAssessment"].join(tables["assessments"], on="id_assessment")
    wait = pl.when(pl.col("assessment_type") == "CMA").then(0).otherwise(14)
    marked = pl.max_horizontal("date", "date_submitted") + wait <= last_day
    return tables | {
        "studentVle": tables["studentVle"].filter(past | (pl.col("date") <= last_day)),
        "studentRegistration": registered.with_columns(
            pl.when(past | (pl.col("date_unregistration") <= last_day)).then("date_unregistration")
        ),
        "studentInfo": tables["studentInfo"]
        .join(registered, on=student, how="semi")
        .with_columns(pl.when(past).then("final_result")),
        "studentAssessment": work.filter(past | (pl.col("date_submitted") <= last_day))
        .with_columns(pl.when(past | marked).then("score"))
        .select(tables["studentAssessment"].columns),
    }


def load(folder):
    return {file.stem: pl.read_parquet(file) for file in folder.glob("*.parquet")}
