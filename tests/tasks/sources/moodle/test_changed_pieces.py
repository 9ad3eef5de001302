"""Passing over unchanged pieces of work gives what translating them all gives."""

from collections import defaultdict

import pytest

from stillhere.tasks.ingest.staging import staging
from support.moodle import COURSE, EXPORT, TEACHER, Site, at
from support.project import TODAY, ingested, opened, rows

pytestmark = pytest.mark.thorough

SUBMITTED = r"\mod_assign\event\assessable_submitted"


class Pieces:
    """A site with a marked assignment for each thing that can happen to one."""

    def __init__(self):
        self.site = Site((11, 12, 13))
        self.numbers = defaultdict(self._add)

    def _add(self):
        cells = {"duedate": at("03-08"), "grade": 10, "teamsubmission": 0, "blindmarking": 0}
        number = self.site.add("assign", course=COURSE, **cells)["id"]
        item = {"itemtype": "mod", "itemmodule": "assign", "iteminstance": number, "grademax": 10}
        self.site.add("grade_items", courseid=COURSE, hidden=0, timemodified=at("02-12"), **item)
        mark = {"itemid": number, "userid": 11, "finalgrade": 5, "hidden": 0}
        self.site.add("grade_grades", **mark, timemodified=at("03-09"))
        self.site.add("grade_grades_history", action=1, **mark, timemodified=at("03-09"))
        work = {"userid": 11, "groupid": 0, "status": "submitted", "timemodified": at("03-07")}
        self.site.add("assign_submission", assignment=number, **work)
        return number

    def edit(self, name, *tables, **cells):
        for table in tables:
            self.site.find(table, id=self.numbers[name]).update(cells)

    def named(self, assessment_ids):
        return {name for name, n in self.numbers.items() if f"assign:{n}" in assessment_ids}


def read(folder, *, whole=False):
    """The marks and submissions that tonight would stage, and the pieces translated for them."""
    with opened(folder) as ctx, staging(ctx, TODAY, folder / "scratch") as staged:
        if whole:
            rows(ctx, "DELETE FROM ledger WHERE result = 'pieces'")
        staged.read("lms")
        translated = staged.intakes["lms"].translated_pieces
        found = [
            rows(ctx, f"SELECT assessment_id, * FROM staged.{table} ORDER BY ALL")
            for table in ("marks", "submissions")
        ]
    return found, {piece.rpartition("/")[2] for frame in translated for piece in frame["piece"]}


def test_only_changed_pieces_are_translated_and_they_give_all_that_is_new(tmp_path):
    pieces = Pieces()
    site, edit, numbers = pieces.site, pieces.edit, pieces.numbers
    marks = ("grade_grades", "grade_grades_history")
    for name in ("untouched", "marked again", "mark deleted", "rescaled", "hidden", "erased"):
        edit(name, "assign", grade=10)
    for name in ("handed in again", "logged only", "team", "row mended", "now shown"):
        edit(name, "assign", grade=10)
    edit("mark released", *marks, hidden=at("03-12"))
    edit("column released", "grade_items", hidden=at("03-12"))
    edit("undated", *marks, timemodified=None, hidden=1)
    edit("now shown", *marks, hidden=1)
    edit("row mended", "assign_submission", timemodified="unknown")
    edit("resubmitted before", "assign_submission", timemodified=at("03-08"))
    site.log(11, "03-06", SUBMITTED, objectid=numbers["resubmitted before"])
    edit("team", "assign", teamsubmission=1)
    edit("team", "assign_submission", userid=0, groupid=1)
    site.add("groups", courseid=COURSE)
    site.add("groupings_groups", groupingid=1, groupid=1)
    site.add("groups_members", groupid=1, userid=11, timeadded=at("02-20"))
    site.add("quiz", course=COURSE, timeclose=at("03-08"))
    attempt = site.add("quiz_attempts", quiz=1, userid=11, state="inprogress", timefinish=0)
    site.log(TEACHER, "03-10")
    site.write(tmp_path / "export")
    with ingested(tmp_path, EXPORT) as ctx:
        erased = f"assign:{numbers['erased']}"
        rows(ctx, "DELETE FROM history.marks WHERE assessment_id = ?", erased)

    edit("marked again", "grade_grades", finalgrade=7, timemodified=at("03-11"))
    deletion = {"action": 3, "userid": 11, "timemodified": at("03-11")}
    site.add("grade_grades_history", itemid=numbers["mark deleted"], **deletion)
    site.delete("grade_grades", itemid=numbers["mark deleted"])
    edit("rescaled", "grade_items", grademax=20)
    edit("hidden", "grade_items", hidden=1, timemodified=at("03-11"))
    edit("now shown", *marks, hidden=0)
    edit("handed in again", "assign_submission", timemodified=at("03-11"))
    edit("row mended", "assign_submission", timemodified=at("03-07"))
    site.log(11, "03-05", SUBMITTED, objectid=numbers["logged only"])
    site.add("groups_members", groupid=1, userid=12, timeadded=at("03-11"))
    attempt.update(state="finished", timefinish=at("03-11"))
    site.log(TEACHER, "03-13")
    site.write(tmp_path / "export")

    found, translated = read(tmp_path)
    changed = set(numbers) - {"untouched"}
    assert pieces.named(translated) == changed
    assert pieces.named({row[0] for table in found for row in table}) == changed
    assert found == read(tmp_path, whole=True)[0]


def test_new_settings_or_newly_given_tables_translate_every_piece_again(tmp_path):
    pieces = Pieces()
    pieces.edit("untouched", "assign", grade=10)
    pieces.site.write(tmp_path / "export")
    with ingested(tmp_path, EXPORT):
        (tmp_path / "stillhere.toml").write_text(EXPORT.replace("Pacific/Auckland", "UTC"))
    assert read(tmp_path)[1] == {"assign:1"}

    (tmp_path / "stillhere.toml").write_text(EXPORT)
    pieces.site.add("grade_items_history", oldid=9, hidden=0, timemodified=at("02-12"))
    pieces.site.write(tmp_path / "export")
    assert read(tmp_path)[1] == {"assign:1"}
