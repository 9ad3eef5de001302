"""Who is in each folder, and where names go."""

import io
import shutil
import zipfile
from hmac import digest

import pytest

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.delivery import report
from support.outreach import SUNDAY, after, score, university
from support.report import ACTIVE, LARGE, NEVER_ACTIVE, QUIET, UNSCORED, contents, night, shown

EVERYONE = {student for student, _ in ACTIVE | QUIET | NEVER_ACTIVE | UNSCORED}
NAMES = {"busy": ["Alpha", "alpha@"], "large0899": ["Beta", "beta@"], "00123": ["=2+2"]}
IN_LARGE = {student for student, _ in LARGE}
TWO = {("7", "A"): 0.9, ("8", "A"): 0.8}


def text_of(folder):
    """All that is in a folder's files, and in its workbook, less the scripts that all have."""
    files = {path.name: data for path, data in contents(folder).items()}
    del files["report.js"], files["report.css"]
    files.pop("charts.js", None)
    for name in [name for name in files if name.endswith(".xlsx")]:
        with zipfile.ZipFile(io.BytesIO(files.pop(name))) as book:
            files["cells"] = book.read("xl/sharedStrings.xml")
    return b"".join(files.values()).decode()


@pytest.mark.parametrize(
    ("pattern", "members"),
    [
        ("advisers/ADV1", {"busy", "left", "unseen"}),
        ("advisers/ADV2", IN_LARGE),
        ("faculties/Arts-Law-*", IN_LARGE),
        ("courses/OTHER", {"busy", "hushed"}),
    ],
)
def test_a_folder_has_all_its_students_and_nobody_else(site, pattern, members):
    (folder,) = site.glob(pattern)
    text = text_of(folder)
    # Some ids are ordinary words, so each is looked for as a whole value.
    found = {id for id in EVERYONE if any(f"{a}{id}{b}" in text for a, b in ('""', "><", "> "))}
    assert found == members
    for student, words in NAMES.items():
        assert [word in text for word in words] == [student in members] * len(words)


def test_a_caseloads_folder_works_alone(site, tmp_path, visit):
    page = visit(shutil.copytree(site / "advisers/ADV1", tmp_path / "alone") / "index.html")
    assert page.locator("a[href*='..']").count() == 0
    assert shown(page) == ["Simulée Alpha"]
    page.get_by_label("On the list").uncheck()
    assert shown(page) == ["unseen", "Simulée Alpha", "left"]
    page.locator("#students").get_by_role("link", name="Simulée Alpha").click()
    page.get_by_role("heading", name="Past courses").wait_for()


def test_a_courses_folder_works_alone_and_knows_no_other_course(site, tmp_path, visit):
    page = visit(shutil.copytree(site / "courses/SMALL", tmp_path / "alone") / "index.html")
    page.get_by_role("link", name="Simulée Alpha").click()
    page.locator("#student h1").wait_for()
    assert page.locator(".course-title h2").all_inner_texts() == ["SMALL"]
    assert (site / "courses/SMALL/charts.js").samefile(site / "charts.js")


def test_a_faculty_has_its_totals(site):
    (folder,) = site.glob("faculties/Arts-Law-*")
    text = (folder / "index.html").read_text()
    assert "900 students, with 900 enrolments in 1 running course" in text
    assert f"About {sum(LARGE.values()):.0f} of the scored (45%)" in text


def test_names_are_in_the_report_alone(site):
    published = b"".join(contents(site.parents[1] / "published").values())
    assert b"Alpha" not in published
    assert not any(b"gamma@" in data for data in contents(site).values()), "no student of ours"


@pytest.mark.thorough
def test_a_student_who_is_moved_leaves_the_folder_with_their_place_on_the_list(tmp_path):
    ctx = university(tmp_path, TWO, '[outreach]\ncaseload = "caseloads.csv"')
    score(ctx, SUNDAY, TWO)
    (tmp_path / "caseloads.csv").write_text("adviser,student_id\nX,7\nX,8\n")
    night(ctx, SUNDAY)
    (tmp_path / "caseloads.csv").write_text("adviser,student_id\nX,7\nY,8\n")
    moved = night(ctx, after(1))
    lists = [(moved / f"advisers/{code}/outreach.csv").read_text() for code in "XY"]
    assert [('"7"' in text, '"8"' in text) for text in lists] == [(True, False), (False, True)]
    assert not (report.write(ctx.settings, SUNDAY).parent / "advisers/Y").exists()


@pytest.mark.thorough
def test_names_find_hashed_ids_and_a_doubtful_or_faulty_file_gives_none(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "secret")

    hashed = {
        (digest(b"secret", id.encode(), "sha256")[:16].hex(), c): p for (id, c), p in TWO.items()
    }
    toml = '[matching]\nhash_key_env = "KEY"\n[report]\ndirectory = "people.csv"'
    ctx = university(tmp_path, hashed, toml)
    score(ctx, SUNDAY, hashed)
    (tmp_path / "people.csv").write_text("id,name\n007,Alpha\n8,Beta\n8,Gamma\n")
    text = (night(ctx, SUNDAY) / "index.html").read_text()
    assert ["Alpha" in text, "Beta" in text, "Gamma" in text] == [True, False, False]
    assert "several names for 1 of the ids" in text

    (tmp_path / "people.csv").write_text("Alpha,7\nBeta,8\n")
    text = report.write(ctx.settings).read_text()
    assert "people.csv has no column named student_id" in text
    assert "Alpha" not in text
    with pytest.raises(DataError, match="no column named student_id"):
        report.check(ctx.settings)
