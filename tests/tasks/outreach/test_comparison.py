from collections import defaultdict
from datetime import date, timedelta

import polars as pl
import pytest

from stillhere.flows.evaluate import evaluate_past, print_evaluation
from stillhere.tasks.outreach.comparison import OURS
from support.command import query
from support.nights import run_backfill
from support.oulad import SETTINGS, write_oulad

# The simulated 2014J courses end their teaching weeks on Tuesdays, and finish on 20 January.
FIRST, LAST = date(2014, 10, 7), date(2015, 1, 13)


@pytest.mark.thorough
def test_evaluate_gives_what_a_backfill_of_the_term_lists(tmp_path, capsys):
    tables = write_oulad(tmp_path / "data", students=60, presentations=["2014J"])
    config = tmp_path / "stillhere.toml"
    config.write_text(SETTINGS.format(path="data") + "[outreach]\ncapacity = 3\n")
    middle = FIRST + timedelta(weeks=8)
    # The second half comes first, so its lists must be made again.
    run_backfill(tmp_path, middle, LAST, 7)
    run_backfill(tmp_path, FIRST, middle, 7)
    print_evaluation(evaluate_past(config, date(2015, 2, 1), date.min))

    info = tables["studentInfo"].filter(pl.col("final_result").is_in(["Fail", "Withdrawn"]))
    failing = {(f"{m}-2014J", str(s)) for m, s in info.select("code_module", "id_student").rows()}
    active = defaultdict(set)
    for module, student, day in (
        tables["studentVle"].select("code_module", "id_student", "date").rows()
    ):
        active[f"{module}-2014J", str(student)].add(date(2014, 10, 1) + timedelta(day))
    places = query(tmp_path, "SELECT course_id, student_id, as_of FROM outreach_list").rows()
    in_time = {
        student
        for course, student, as_of in places
        if (course, student) in failing
        and any(0 <= (as_of - day).days < 14 for day in active[course, student])
    }

    rules = query(tmp_path, "FROM outreach_rules")
    ours = rules.filter("in_use").row(0, named=True)
    assert (ours["weeks"], ours["places"], ours["in_time"]) == (15, len(places), len(in_time))
    assert ours["failing_share"] == pytest.approx(
        sum(place[:2] in failing for place in places) / len(places)
    )
    assert len(in_time) > 10
    once = rules.filter(pl.col("rule").str.ends_with("once each"))
    assert (len(rules), once["places"].to_list()) == (7, once["students"].to_list())
    assert rules.remove("uses_score")["rule"].to_list() == [
        rule for rule in rules["rule"] if "p_fail" not in rule and rule != OURS
    ]
    printed = capsys.readouterr().out
    assert OURS in printed
    assert "stands in for being helped" in printed
