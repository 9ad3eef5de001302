"""One course in every known format: the same marks and the same attendance."""

import hmac
from dataclasses import replace

import pytest

from stillhere.tasks.simulation import AS_OF, TINY
from stillhere.tasks.simulation.clock import TIMEZONE
from stillhere.tasks.simulation.downloads import gradebooks, registers
from stillhere.tasks.simulation.site import MARKER
from stillhere.tasks.simulation.world import World
from stillhere.tasks.sources.coursework.gradebook import GRADEBOOKS
from stillhere.tasks.sources.known_registers import REGISTERS
from support.project import rows, staged


@pytest.fixture(scope="module")
def world():
    return World.draw(replace(TINY, finished_terms=0))


def project(folder, writer, what, platforms, source):
    for platform in platforms:
        (folder / platform).mkdir()
        writer.write(platform, folder / platform, what)
    sources = "".join(f'[sources.{each}]\npath = "{each}"\n{source}\n' for each in platforms)
    return f'timezone = "{TIMEZONE}"\n{sources}'


def assert_plain(ctx, *tables):
    assert ctx.questions == []
    held = [ctx.findings, *(rows(ctx, f"FROM staged.{table}") for table in tables)]
    assert MARKER.lower() not in repr(held).lower()


def test_every_gradebook_gives_the_courses_marks(tmp_path, world):
    marks = gradebooks.Marks.of(world, "MATH101-24S1", AS_OF)
    shares = sorted(
        (student, mark / full)
        for student, work in marks.students.items()
        for (mark, _), (_, full) in zip(work, marks.pieces.values(), strict=True)
        if mark is not None
    )
    times = sorted((s, at) for s, work in marks.students.items() for _, at in work if at)
    assert len(shares) > 100
    source = 'kind = "coursework"\ncourse_id = "MATH101-24S1"'
    with staged(tmp_path, project(tmp_path, gradebooks, marks, GRADEBOOKS, source)) as ctx:
        for platform in GRADEBOOKS:
            read = "SELECT lms_user_id, score FROM staged.marks WHERE source = ? ORDER BY ALL"
            assert rows(ctx, read, platform) == [
                (student, pytest.approx(share, abs=1e-4)) for student, share in shares
            ], platform
        hand_ins = "SELECT lms_user_id, submitted_at FROM staged.submissions ORDER BY ALL"
        assert rows(ctx, hand_ins) == times
        assert {f.check_name for f in ctx.findings if f.status == "warning"} <= {"undated_marks"}
        assert_plain(ctx, "marks", "assessments", "submissions")


def test_every_register_gives_the_courses_attendance(tmp_path, world, monkeypatch):
    monkeypatch.setenv("ID_KEY", "key")
    lectures = registers.Lectures.of(world, AS_OF.replace(month=3, day=4))
    source = f'kind = "events"\nsignal = "attendance"\ncourse_id = "{lectures.course_id}"'
    settings = project(tmp_path, registers, lectures, REGISTERS, source)
    with staged(tmp_path, settings + '[matching]\nhash_key_env = "ID_KEY"') as ctx:
        for platform in REGISTERS:
            known_as = registers.address if platform in ("teams", "zoom") else str
            came = sorted(
                (
                    hmac.digest(b"key", known_as(each).lower().lstrip("0").encode(), "sha256")[
                        :16
                    ].hex(),
                    day,
                    1,
                )
                for day, students in lectures.came.items()
                for each in students
            )
            read = """SELECT lms_user_id, local_date(occurred_at), clicks FROM staged.events
                WHERE source = ? AND (clicks > 0 OR problem IS NOT NULL) ORDER BY ALL"""
            assert len(came) > 50 and rows(ctx, read, platform) == came, platform
        assert [finding for finding in ctx.findings if finding.status == "warning"] == []
        assert_plain(ctx, "events")
