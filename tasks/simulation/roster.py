"""The students, the courses, and who takes which."""

import numpy as np
import polars as pl

from stillhere.tasks.simulation.chance import some
from stillhere.tasks.simulation.clock import day_number
from stillhere.tasks.simulation.university import LAST_DAY, SECOND_HALF, TROUBLED_CLASS, University

# One module of each kind that a pipeline must cope with.
SHOWCASE = ("MATH101", "COSC121", "STAT101", "DATA121", "GEOL115")
LARGEST, META_PARENT, NO_END_DATE, META_CHILD, NOT_ON_MOODLE = SHOWCASE
WITH_SWIPES = NO_END_DATE
SUBJECTS = ("ACCT", "BIOL", "CHEM", "ECON", "ENGL", "HIST", "LAWS", "PHYS", "PSYC", "SOCI")

# Moodle's own ids.
GUEST, ADMIN = 1, 2
SITE_COURSE = 1

ETHNICITIES = {"European": 0.58, "Asian": 0.17, "Māori": 0.13, "Pacific": 0.07, "Other": 0.05}
GENDERS = {"F": 0.49, "M": 0.49, "X": 0.02}


def draw_students(university: University) -> pl.DataFrame:
    """One row per student. Age, gender and ethnicity have no effect on anything else.

    `account` is ordinary, none, blank (no idnumber), repeated (an unused second account has the
    same idnumber) or deleted (on `deleted_on`, after the first term).
    """
    rng = university.random("students")
    count = university.students
    account = np.full(count, "ordinary", dtype=object)
    # The first term's largest class is the first students, so each oddity is sure to be enrolled.
    in_first_class = np.arange(count) < university.largest_class
    for oddity in ("none", "blank", "repeated", "deleted"):
        account[some(rng, in_first_class & (account == "ordinary"), 0.001)] = oddity
    for oddity in ("none", "blank"):
        account[(rng.random(count) < 0.003) & (account == "ordinary")] = oddity
    ability = rng.normal(size=count)
    return pl.DataFrame(
        {
            "student": np.arange(count),
            "student_id": [f"{number:08}" for number in 400_000 + 7 * rng.permutation(count)],
            "account": account.tolist(),
            "ability": ability,
            "diligence": 0.3 * ability + 0.95 * rng.normal(size=count),
            "age": 18 + rng.negative_binomial(0.6, 0.15, count),
            "gender": rng.choice(list(GENDERS), count, p=list(GENDERS.values())),
            "ethnicity": rng.choice(list(ETHNICITIES), count, p=list(ETHNICITIES.values())),
        }
    ).with_columns(
        user=pl.when(pl.col("account") != "none").then(
            pl.col("student") + ADMIN + university.modules + 1
        ),
        deleted_on=pl.when(pl.col("account") == "deleted").then(
            day_number(university.terms[0].day(LAST_DAY + 18))
        ),
    )


def draw_courses(university: University) -> pl.DataFrame:
    """One row per course. `home` is its Moodle course, and `course` is where its work is done."""
    rng = university.random("courses")
    others = range(university.modules - len(SHOWCASE))
    names = [*SHOWCASE, *(f"{SUBJECTS[n % 10]}{101 + n // 10}" for n in others)]
    sizes = np.clip(rng.lognormal(-0.1, 0.5, len(names)), 0.15, 2)
    sizes[: len(SHOWCASE)] = (0, 1.3, 1.2, 0.5, 0.25)
    is_troubled = np.arange(len(names)) >= len(names) - university.troubled_modules
    modules = pl.DataFrame(
        {
            "module": names,
            "teacher": ADMIN + 1 + np.arange(len(names)),
            "size": np.where(is_troubled, TROUBLED_CLASS, sizes * university.usual_class),
            "is_troubled": is_troubled,
            "difficulty": rng.normal(0, 0.15, len(names)),
        }
    )
    terms = pl.DataFrame(
        {
            "term": [term.name for term in university.terms],
            "start": [day_number(term.start) for term in university.terms],
        }
    )
    module = pl.col("module")
    semester_share = pl.when(pl.col("term").str.ends_with("S1")).then(1.0).otherwise(0.4)
    return (
        terms.join(modules, how="cross", maintain_order="left_right")
        .with_columns(
            course_id=pl.format("{}-{}", "module", "term"),
            size=pl.when(module == LARGEST)
            .then(university.largest_class * semester_share)
            .otherwise("size")
            .ceil()
            .cast(pl.Int64),
            is_troubled=pl.col("is_troubled") & (pl.col("start") == pl.col("start").max()),
            home=pl.when(module != NOT_ON_MOODLE).then(pl.int_range(pl.len()) + SITE_COURSE + 1),
        )
        .with_columns(
            course=pl.when(module == META_CHILD)
            .then(pl.col("home").filter(module == META_PARENT).first().over("term"))
            .otherwise("home")
        )
    )


def draw_classes(
    university: University, students: pl.DataFrame, courses: pl.DataFrame
) -> pl.DataFrame:
    """One row per course and student, numbered by `enrolment`, with the columns of both.

    `opens` is the day of the term on which their section begins.
    """
    rng = university.random("classes")
    classes = []
    for (module,), offerings in courses.group_by("module", maintain_order=True):
        # Each offering takes the next students in the module's queue, so few take a module twice.
        queue = (
            np.arange(students.height) if module == LARGEST else rng.permutation(students.height)
        )
        seats = np.repeat(np.arange(offerings.height), offerings["size"].to_numpy())
        student = np.resize(queue, len(seats))
        if university.students_by_term:
            student = student - student % offerings.height + seats
            student = np.where(student < students.height, student, seats)
        classes.append(offerings[seats].with_columns(student=student))
    seat = pl.int_range(pl.len()).over("course_id")
    is_split = (pl.col("module") == LARGEST) & university.sections
    return (
        pl.concat(classes)
        .join(students, on="student", maintain_order="left")
        .filter(pl.col("deleted_on").is_null() | (pl.col("start") < pl.col("deleted_on")))
        # Nobody takes both of two courses that share their work.
        .filter(pl.struct("term", "course", "student").is_first_distinct())
        .sort("start", "course_id", "student")
        .with_columns(
            enrolment=pl.int_range(pl.len()),
            section=pl.when(is_split).then(seat % 3 + 1).otherwise(1),
            first_class_number=10_000 + 3 * pl.col("module").rank("dense").cast(pl.Int64),
        )
        .with_columns(
            opens=pl.when(pl.col("section") == 3).then(SECOND_HALF).otherwise(0),
            course_id=section_id() if university.sections else "course_id",
        )
    )


def section_name() -> pl.Expr:
    return pl.col("section").cast(pl.String).str.zfill(3)


def class_number() -> pl.Expr:
    return pl.col("first_class_number") + pl.col("section")


def section_id() -> pl.Expr:
    return pl.format("{}-{}-{}-{}", "module", "term", section_name(), class_number())
