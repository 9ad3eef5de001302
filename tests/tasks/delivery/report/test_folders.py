import re
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from stillhere.tasks.delivery.report import folders
from support.outreach import settings_in

DAY = date(2024, 3, 1)


def write(settings, day, text="page"):
    with folders.locked(settings), folders.replacing(settings, day) as folder:
        (folder / "index.html").write_text(text)


@given(st.sets(st.text()))
@example(
    {"../x", "x", "..", ".", "", "a/b", "a-b", "A-B", "CON", "con.x", "<script>", "数学", "y" * 500}
)
def test_folder_names_are_safe_and_distinct(course_ids):
    names = list(folders.folder_names(course_ids).values())
    assert len({name.lower() for name in names}) == len(course_ids)
    assert all(re.fullmatch(r"\w[\w.-]{0,72}(?<!\.)", name, re.ASCII) for name in names)
    assert not {"CON", "con.x"} & set(names)


@pytest.mark.parametrize("code", ["MATH101-24S1", "adv.01"])
def test_an_ordinary_code_keeps_its_name(code):
    assert folders.folder_names([code]) == {code: code}


def test_the_latest_fourteen_are_kept_with_the_one_just_asked_for(tmp_path):
    settings = settings_in(tmp_path)
    (tmp_path / "reports/mine").mkdir(parents=True)
    days = [DAY + timedelta(days=n) for n in range(17)]
    for day in days:
        write(settings, day)
    assert folders.kept_dates(settings) == days[3:]
    write(settings, days[0])
    assert folders.kept_dates(settings) == [days[0], *days[3:]]
    write(settings, days[-1])
    assert folders.kept_dates(settings) == days[3:]
    assert (tmp_path / "reports/mine").exists()


def test_a_failed_write_leaves_the_last_report(tmp_path):
    settings = settings_in(tmp_path)
    write(settings, DAY, "good")
    with pytest.raises(ZeroDivisionError), folders.replacing(settings, DAY) as folder:
        (folder / "index.html").write_text(str(1 / 0))
    assert [page.read_text() for page in tmp_path.rglob("index.html")] == ["good"]


def test_a_report_left_aside_by_a_killed_write_is_put_back(tmp_path):
    settings = settings_in(tmp_path)
    write(settings, DAY, "good")
    (tmp_path / "reports/.work/new").mkdir(parents=True)
    (tmp_path / f"reports/{DAY}").rename(tmp_path / f"reports/.work/{DAY}")
    write(settings, DAY + timedelta(days=1))
    assert (tmp_path / f"reports/{DAY}/index.html").read_text() == "good"


def test_a_file_system_without_hard_links_gets_copies(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    (tmp_path / "course").mkdir()
    (tmp_path / "asset").write_text("style")
    folders.link(tmp_path / "asset", tmp_path / "course")
    assert (tmp_path / "course/asset").read_text() == "style"
