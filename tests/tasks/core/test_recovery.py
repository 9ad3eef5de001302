"""A reset and a rename in a real Moodle, and history that an earlier release had hidden."""

import shutil
from datetime import date, timedelta

import duckdb
import polars as pl
import pytest

from support.campus import S2, accounts, active_days, course, night, roll, visits
from support.project import counts, ingested, rows
from support.releases import unpacked
from support.scripted import FEED, REGISTRAR

NIGHTS = (date(2024, 3, 24), date(2024, 5, 12), date(2024, 8, 18))
COURSES = ["RESET101-24S1", "RESET101-24S2", "TEAM101-24S1"]
SETTINGS = """timezone = "UTC"
[sources.lms]
kind = "moodle-tables"
path = "export"
[sources.records]
kind = "jade"
path = "roll_*.csv"
"""
ACTIVITY = """SELECT course_id, student_id, date FROM daily_activity JOIN courses USING (course_id)
    WHERE date >= start_date AND list_contains($1, course_id) ORDER BY ALL"""


@pytest.mark.world
@pytest.mark.parametrize("nights", [NIGHTS, NIGHTS[-1:]], ids=["as they happen", "afterwards"])
def test_the_reset_and_the_rename_match_the_key(shared, tmp_path, nights):
    data = shared / "data" / "moodle-two-terms"

    def key(name):
        kinds = {"idnumber": pl.String}
        return pl.read_csv(data / f"truth_{name}.csv", try_parse_dates=True, schema_overrides=kinds)

    for day in nights:
        shutil.copytree(
            data / str(day),
            tmp_path / "export",
            dirs_exist_ok=True,
            copy_function=shutil.copyfile,
        )
        roll = (
            key("roll")
            .filter(pl.col("as_of") <= day)
            .select(COURSE_CODE="course", USER_ID="idnumber")
        )
        roll.unique().write_csv(tmp_path / f"roll_{day}.csv")
        with ingested(tmp_path, SETTINGS, day + timedelta(1)) as ctx:
            if day < NIGHTS[-1]:
                continue
            first, second = (date(2024, 2, 19), NIGHTS[1]), (date(2024, 7, 15), date(2024, 10, 6))
            calendars = (
                "SELECT start_date, end_date FROM courses WHERE course_id IN ? ORDER BY course_id"
            )
            assert rows(ctx, calendars, COURSES) == [first, second, first]
            days = key("days").filter(pl.col("course").is_in(COURSES))
            assert rows(ctx, ACTIVITY, COURSES) == sorted(days.rows())

            # The reset deleted the first term's hand-ins, so a later read cannot have them.
            kept = COURSES if len(nights) > 1 else COURSES[1:]
            work = key("work").filter(pl.col("course").is_in(kept), pieces_missed=0)
            handed_in = (
                "SELECT course_id, student_id FROM submissions WHERE course_id IN ? ORDER BY ALL"
            )
            assert rows(ctx, handed_in, COURSES) == sorted(
                set(work.select("course", "idnumber").rows())
            )


@pytest.mark.world
def test_an_upgrade_gets_back_the_courses_whose_new_names_had_hidden_them(tmp_path):
    unpacked("0.1.0", tmp_path)
    with duckdb.connect(tmp_path / "warehouse/stillhere.duckdb") as released:
        finished = "SELECT list(course_id) FROM courses WHERE on_lms AND end_date < '2024-01-01'"
        [(courses,)] = released.execute(finished).fetchall()
        days = released.execute(ACTIVITY, [courses]).fetchall()
        # What that release made of a rename.
        released.execute(
            "UPDATE history.lms_courses SET code = code || '_old' WHERE code IN ?", [courses]
        )
        released.execute("DELETE FROM daily_activity WHERE course_id IN ?", [courses])
    path = tmp_path / "exports/moodle/mdl_course.csv"
    name = pl.col("shortname")
    renamed = pl.when(name.is_in(courses)).then(name + "_old").otherwise(name)
    pl.read_csv(path.read_bytes(), infer_schema=False).with_columns(renamed).write_csv(path)

    with ingested(tmp_path) as ctx:
        assert len(days) > 100
        assert rows(ctx, ACTIVITY, courses) == days
        assert sorted(
            f.course_id for f in ctx.findings if f.check_name == "course_recovered"
        ) == sorted(courses)


@pytest.mark.thorough
def test_after_a_rebuild_that_the_release_overwrote_old_clicks_go_to_nobody(tmp_path):
    places = [course("2", "OLD-24S1"), course("3", "NEW-24S2", S2)]
    lms = {"lms_courses": places, "events": visits("2", 3) + visits("3", 150, users=[1, 2])}
    records = {"records": roll("OLD-24S1", 0) + roll("NEW-24S2", 0)}
    with night(
        tmp_path, FEED + REGISTRAR, lms=lms | {"lms_users": accounts("bacd")}, records=records
    ) as ctx:
        # Format 1 has no reads, and kept each account's last id beside its first time of creation.
        ctx.db.connection.execute("DELETE FROM history.reads")
    with night(tmp_path, FEED + REGISTRAR, lms={"lms_users": accounts("ba", made=140)}) as ctx:
        assert active_days(ctx, "OLD-24S1") == {"c": [3], "d": [3]}
        assert active_days(ctx, "NEW-24S2") == {"a": [150], "b": [150]}
        assert counts(ctx)["accounts.overwritten"] == 2
