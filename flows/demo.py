"""The demo: simulate a university, and run the nightly flow on its exports."""

import shlex
import sys
from datetime import timedelta
from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.flows.console import console, print_table
from stillhere.flows.progress import working
from stillhere.flows.summary import print_summary
from stillhere.tasks.settings import Settings
from stillhere.tasks.simulation import AS_OF, DEMO, University
from stillhere.tasks.simulation.demo_folder import write_demo

STUDENTS_SHOWN = 10
# The report's trends and the change since last week need some earlier dates.
WEEKS_BACKFILLED = 3


def demo(folder: Path, university: University = DEMO) -> None:
    """Write the exports and settings into a folder, run on them, and show the result."""
    with working("Simulating a university"):
        truth = write_demo(folder, university)
    console.print(
        f"Simulated {truth.enrolments['student_id'].n_unique():,} students and "
        f"{truth.log_rows:,} Moodle events up to {AS_OF}. Their settings are in {truth.config}."
    )

    # Imported here so that a folder is refused before Prefect takes its time to start.
    from stillhere.flows.backfill import backfill
    from stillhere.flows.nightly import nightly

    config, week = truth.config.absolute(), timedelta(weeks=1)
    backfill(config, AS_OF - WEEKS_BACKFILLED * week, AS_OF - week, every=week.days)
    record = nightly(config, AS_OF)
    settings = load_settings(truth.config)
    _print_list(settings)
    print_summary(settings, record)
    for purpose, name in (
        ("read the messages that students would get", "messages"),
        ("open it as an adviser, and record calls", "web"),
    ):
        command = shlex.join([sys.argv[0], name, "--config", str(truth.config)])
        console.print(f"To {purpose}: {command}")


def _print_list(settings: Settings) -> None:
    from stillhere.tasks.delivery.report.published import reading

    with reading(settings, AS_OF) as published:
        chosen = published.table("outreach_list", "position", as_of=AS_OF)
        checks = len(published.table("enrolment_checks", "student_id", as_of=AS_OF))
    listed = len(chosen)
    rows = chosen.head(STUDENTS_SHOWN).select("student_id", "course_id", "p_fail", "why_now").rows()
    console.print()
    print_table(
        ["Student", "Course", "P(fail)", "Why now"],
        [(*scores, "\n".join(why_now)) for *scores, why_now in rows],
        title=f"Whom to contact this week: the first {len(rows)} of {listed} simulated students",
    )
    console.print(f"For the registrar, enrolments that never began or have stopped: {checks:,}.")
    console.print()
