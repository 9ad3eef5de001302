"""Neither the future nor anything personal gets into a night's output, from any kind of source.

The shared project answers for Moodle's tables, the registrar, attendance and a site's own
features. test_platforms.py asks the same of the other platforms, and test_nightly.py of OULAD.
"""

from datetime import datetime, time, timedelta

import numpy as np
import pytest

from stillhere.tasks import messages
from stillhere.tasks.outreach.enrolments import with_circumstances
from stillhere.tasks.simulation import AS_OF, TINY
from support.command import differing, query, results
from support.logs_report import Entry, write_report
from support.nights import run_night, without_report
from support.personal import assert_nothing_personal, run_and_keep_printed
from support.project import copied, opened
from support.university import LATER, NIGHTS

LISTED = "SELECT * EXCLUDE replayed FROM outreach_list ORDER BY as_of, position"


def test_a_fresh_backfill_that_knows_the_future_gives_the_rows_of_the_nights(
    undisturbed, hindsight
):
    scored = query(undisturbed, "FROM student_scores WHERE status = 'scored'")
    assert set(scored["as_of"]) == set(NIGHTS)
    filled = scored.select("p_alive", "p_engaged", "p_withdraw_28d", "p_fail", "p_fail_forest")
    assert filled.drop_nulls().height == scored.height > 60
    assert differing(results(undisturbed), results(hindsight)) == []
    assert query(undisturbed, LISTED).height > 5
    assert query(undisturbed, LISTED).equals(query(hindsight, LISTED))


def test_messages_chosen_with_hindsight_are_those_of_the_nights(undisturbed, hindsight, tmp_path):
    assert query(hindsight, "FROM messages").is_empty()
    with opened(copied(hindsight, tmp_path / "again")) as ctx:
        for night in NIGHTS:
            scores = ctx.db.query("outreach/scores", as_of=night)
            messages.choose(ctx, night, with_circumstances(ctx.db, scores, night))
        for table in ("messages", "message_items"):
            then = query(undisturbed, f"FROM {table} ORDER BY ALL")
            assert then.height > 5
            assert then.equals(ctx.db.connection.sql(f"FROM published.{table} ORDER BY ALL").pl())


def test_nothing_personal_is_written_or_printed(undisturbed):
    assert_nothing_personal(undisturbed, undisturbed.with_name("prefect"))


@pytest.mark.thorough
def test_the_same_holds_of_a_logs_report(tmp_path, prefect_dir):
    start, random = datetime.combine(TINY.terms[-1].start, time(10)), np.random.default_rng(0)
    # Some students first come after the as-of date, and some have left by then.
    first, last = np.sort(random.integers(-60, 160, (2, 40)), axis=0)
    entries = [
        Entry(start + timedelta(number, minutes=student), 100 + student)
        for number in range(120)
        for student in range(40)
        if random.random() < 0.6 and first[student] <= number <= last[student]
    ]
    then, later = tmp_path / "then", tmp_path / "later"
    for folder, day in ((then, AS_OF), (later, AS_OF + LATER)):
        write_report(folder / "exports/logs.csv", [e for e in entries if e.time.date() <= day])
        (folder / "stillhere.toml").write_text(
            '[sources.download]\nkind = "moodle-logs"\npath = "exports/logs.csv"\n'
            'course_id = "ALGO2"\n'
            f"[courses.ALGO2]\nstart = {start.date()}\nend = {start.date() + timedelta(119)}\n"
        )
    run_night(then, AS_OF, without_report)
    run_and_keep_printed(later, AS_OF)
    scored = query(then, "FROM student_scores WHERE status = 'scored'")
    assert scored["p_alive"].count() == scored.height > 20
    assert differing(results(then), results(later)) == []
    assert query(then, LISTED).equals(query(later, LISTED))
    assert_nothing_personal(later, prefect_dir)
