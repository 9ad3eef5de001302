import pytest

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.operations.maintenance.retraction import retract
from support.moodle import EXPORT, Site
from support.project import ingested, rows
from support.scripted import TERM, day

JADE = f'[sources.records]\nkind = "jade"\npath = "*.csv"\n{TERM}'
RECORDS = "FROM history.records ORDER BY ALL"


def write_extract(folder, number, **grades):
    folder.mkdir(exist_ok=True)
    lines = "".join(f"{student},MATH101-24S1,{grade}\n" for student, grade in grades.items())
    (folder / f"{day(number)}.csv").write_text(f"student_id,course_id,grade\n{lines}")


def test_a_retracted_extract_is_as_if_it_had_never_come_until_it_is_corrected(tmp_path):
    site, twin = tmp_path / "site", tmp_path / "twin"
    for folder in (site, twin):
        write_extract(folder, 20, a="", b="", c="", d="")
        write_extract(folder, 34, a="", b="", c="WD", d="A", f="")
    write_extract(site, 27, b="WD", c="WD", d="E", e="", f="")
    with ingested(twin, JADE) as ctx:
        expected = rows(ctx, RECORDS)
    with ingested(site, JADE) as ctx:
        with pytest.raises(SettingsError, match=f"no extract of {day(28)}.*{day(27)}"):
            retract(ctx.db, ctx.settings, "records", day(28), events=False)
        retract(ctx.db, ctx.settings, "records", day(27), events=False)
    # A new term has every file read again.
    with ingested(site, JADE + TERM.replace("24S1", "24S2")) as ctx:
        assert rows(ctx, RECORDS) == expected

    write_extract(site, 27, a="", b="", c="WD", d="")
    with ingested(site) as ctx:
        withdrawn = "SELECT student_id, extract_date FROM history.records WHERE state = 'withdrawn'"
        assert rows(ctx, withdrawn) == [("c", day(27))]


@pytest.mark.thorough
@pytest.mark.parametrize(("events", "left"), [(False, 2), (True, 1)])
def test_events_are_kept_unless_they_were_wrong_too(tmp_path, events, left):
    site = Site()
    for number, when in enumerate(["02-19 10:00", "02-20 10:00"]):
        site.log(11, when)
        site.write(tmp_path / "export")
        with ingested(tmp_path, EXPORT, day(number)) as ctx:
            if number:
                retract(ctx.db, ctx.settings, "lms", day(number), events=events)
    site.delete("logstore_standard_log", userid=11)
    site.write(tmp_path / "export")
    with ingested(tmp_path, EXPORT, day(2)) as ctx:
        assert rows(ctx, "SELECT count(*) FROM daily_activity") == [(left,)]
