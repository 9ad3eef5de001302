"""A site's own table of dated values."""

import numpy as np
import polars as pl
import pytest

from stillhere.flows.config import load_settings
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.features import snapshots
from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.measures import measure
from stillhere.tasks.sources.amounts import amounts, decimal_marks
from support.classroom import CALENDAR, day, scored, settings, source
from support.project import forget, ingested, rows, staged

FEES = '[sources.fees]\nkind = "features"\npath = "fees.csv"\nvalues = ["Unpaid fees"]\n'


def fees_on(ctx, number):
    running, column = snapshots.running(ctx.db, day(number)), "value:unpaid fees"
    found = measure(ctx.db, cohort(ctx.db, running), running, [column]).unnest(column)
    return dict(found.select("student_id", "value").drop_nulls().rows())


@pytest.mark.thorough
def test_a_value_counts_from_its_date_and_a_correction_from_when_it_was_read(tmp_path):
    table = (
        "Student,Course,Date,Name,unpaid_fees\n"
        f"007,,{day(-90)},CANARY,5\n7,,{day(10)},CANARY,0\n"
        f"8,lab,{day(3)},CANARY,{{}}\n8,OTHER,{day(4)},CANARY,99\n9,,{day(3)},CANARY,\n"
    )
    (tmp_path / "fees.csv").write_text(table.format(20))
    log = source(tmp_path, "log", [(who, when) for who in (7, 8, 9) for when in range(30)])
    with ingested(tmp_path, settings(log, FEES), day(30)) as ctx:
        seen = [fees_on(ctx, number) for number in (2, 9, 10)]
        assert seen == [{"7": 5}, {"7": 5, "8": 20}, {"7": 0, "8": 20}]
    (tmp_path / "fees.csv").write_text(table.format(30))
    with ingested(tmp_path, today=day(31)) as ctx:
        assert [fees_on(ctx, number)["8"] for number in (29, 30)] == [20, 30]
        forget(ctx, "7")
    (tmp_path / "fees.csv").write_text(table.format(30) + "\n")
    with ingested(tmp_path, today=day(32)) as ctx:
        assert rows(ctx, "SELECT DISTINCT student_id FROM history.student_values") == [("8",)]


def test_cells_are_numbers_or_yes_and_no_and_other_text_is_not_kept(tmp_path):
    cells = ["12,5", "Yes", "false", "-3", "1,200", "owes a lot"]
    lines = "".join(f"{n};14/03/2024;{cell}\n" for n, cell in enumerate(cells))
    (tmp_path / "fees.csv").write_text(f"Student ID;Date;UNPAID FEES\n{lines}")
    with staged(tmp_path, settings(FEES)) as ctx:
        found = rows(
            ctx, "SELECT coalesce(problem, value::TEXT) FROM staged.student_values ORDER BY row"
        )
    assert [cell for [cell] in found] == [
        *("12.5", "1.0", "0.0", "-3.0"),
        "a value's comma or point may mark thousands or decimals",
        "a value is not a plain number, yes or no",
    ]


@pytest.mark.parametrize(
    "column",
    [
        {"1.250,5": 1250.5, "12.000": 12000, "75,75 €": 75.75, "1 200": 1200, "0,125": 0.125},
        {"NZ$1,250.50": 1250.5, "12,000": 12000, "3.125": 3.125, "1'200": 1200},
        {"(20.25)": -20.25, "20.25-": -20.25, "-$5": -5, "($1,000)": -1000, "−3": -3},
        {"3.125": 3.125, "1,200": None, "1,2,3": None, "2024-03": None},
        {"1.5": 1.5, "1,5": 1.5, "1.500": None, "1,500": None},
    ],
)
def test_a_column_says_what_its_commas_and_points_mean(column):
    cells = pl.DataFrame({"text": list(column), "name": "fees"})
    read = amounts(cells, decimal_marks(cells.lazy()))
    assert (
        dict(read.select("text", pl.when(~pl.col("is_ambiguous")).then("amount")).rows()) == column
    )


@pytest.mark.parametrize(
    "header",
    ["Age", "age_at_entry", "isFemale", "Year of birth", "IMD decile", "First in family", "Phone"],
)
def test_a_protected_or_identifying_column_is_refused(tmp_path, header):
    config, audit = tmp_path / "stillhere.toml", '[audit]\nattributes = ["first_in_family"]\n'
    config.write_text(settings(audit, FEES.replace("Unpaid fees", "Average wage")))
    load_settings(config)
    config.write_text(settings(audit, FEES.replace("Unpaid fees", header)))
    with pytest.raises(SettingsError, match=f"{header} (is a protected attribute|identifies)"):
        load_settings(config)


@pytest.mark.thorough
def test_the_model_learns_a_value_from_a_finished_course(tmp_path):
    random, log, roll, fees = np.random.default_rng(0), [], [], []
    for course, first, students in (("OLD", -200, range(400)), ("LAB", 0, range(400, 440))):
        for who in students:
            owes = who % 3 == 0
            result = (
                "" if course == "LAB" else "Fail" if owes != (random.random() < 0.1) else "Pass"
            )
            roll.append(f"{who},{course},{result}\n")
            fees.append(f"{who},{day(first)},{250 * owes}\n")
            log += [
                f"{who},{course},{day(first + n)}\n" for n in range(42) if random.random() < 0.5
            ]
    (tmp_path / "log.csv").write_text("student,course,date\n" + "".join(log))
    (tmp_path / f"roll_{day(20)}.csv").write_text("student,course,result\n" + "".join(roll))
    (tmp_path / "fees.csv").write_text("student,date,unpaid fees\n" + "".join(fees))
    config = settings(
        '[sources.log]\nkind = "events"\npath = "log.csv"',
        '[sources.roll]\nkind = "registrar"\npath = "roll_*.csv"\n[risk]\ntrees = 5',
        FEES,
        calendar=f"{CALENDAR}[courses.OLD]\nstart = {day(-200)}\nend = {day(-159)}\n",
    )
    with ingested(tmp_path, config) as ctx:
        students = scored(ctx, day(20)).values()
    owing = [each for each in students if int(each["student_id"]) % 3 == 0]
    others = [each["p_fail"] for each in students if each not in owing]
    assert np.mean([each["p_fail"] for each in owing]) > np.mean(others) + 0.3
    assert {each["reasons"][0] for each in owing} == {"Unpaid fees: 250; the class median is 0"}
