"""The workbook and the CSV, through real LibreOffice and back."""

import csv
import re
import shutil
import subprocess
import zipfile

import fastexcel
import pytest

from stillhere.tasks import outreach
from stillhere.tasks.outreach import contacts
from support.outreach import SUNDAY, after, score, university
from support.report import ACTIVE, SCRIPT, night

# As its dialogue offers: split at commas, semicolons and tabs, with quotes, in UTF-8.
DEFAULT_IMPORT = "CSV:44/59/9,34,76,1"
WORKBOOK = "outreach-all-2024-03-25.xlsx"
FIRST = [SCRIPT, "=1+1", "../x", "busy", "00123", "12345678901234567", "12E5"]


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice Calc (soffice) on the PATH")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def save_as(path, form, folder, *options):
        command = ["soffice", profile, "--headless", *options, "--convert-to", form]
        subprocess.run([*command, "--outdir", folder, path], check=True, capture_output=True)
        return folder / f"{path.stem}.{form.partition(':')[0]}"

    return save_as


def handed_back(folder):
    ctx = university(folder, ACTIVE, '[outreach]\ncontacts = "contacts"')
    contacts.load(ctx, after(3))
    assert ctx.findings == []
    return set(
        ctx.db.connection.table("published.outreach_contacts").select("#1, #2, #3").fetchall()
    )


def test_the_workbook_has_both_lists_plain_headings_and_a_drop_down(site):
    book = fastexcel.read_excel(site / WORKBOOK)
    listed, checks = (book.load_sheet(name).to_polars() for name in book.sheet_names)
    assert listed.columns[:6] == ["Priority", "Student ID", "Name", "Phone", "Email", "Course"]
    assert listed["Student ID"].head(7).to_list() == FIRST
    assert listed.height == 300
    assert checks["Student ID"].to_list() == ["unseen"]
    with zipfile.ZipFile(site / WORKBOOK) as parts:
        sheet = parts.read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in sheet
    assert listed.columns[8] == "Outcome"
    assert re.search(r'sqref="I2:I301"><formula1>"reached,no answer,referred,do not', sheet)


def test_an_advisers_workbook_has_her_caseload_and_week_in_its_name_and_few_columns(site):
    assert (site.parent / "latest").resolve() == site
    path = site / "advisers/ADV1/outreach-ADV1-2024-03-25.xlsx"
    sheet = fastexcel.read_excel(path).load_sheet(0).to_polars()
    assert sheet.columns[4:] == [
        *("Course", "Why now", "Outcome", "Contacted on", "Follow up on", "Note"),
        *("Adviser", "List date"),
    ]
    with zipfile.ZipFile(path) as parts:
        assert parts.read("xl/worksheets/sheet1.xml").count(b'min="11" max="12" width="0" hidden')


@pytest.mark.world
def test_the_workbook_is_filled_in_saved_by_libreoffice_and_read_back(site, convert, tmp_path):
    # The first seven rows get an outcome, and the first a date too, typed into their blank cells.
    filled = tmp_path / "outreach.xlsx"
    with zipfile.ZipFile(site / WORKBOOK) as parts, zipfile.ZipFile(filled, "w") as copy:
        for name in parts.namelist():
            text = parts.read(name).decode()
            if name.endswith("sheet1.xml"):
                typed = r'\1 t="inlineStr"><is><t>no answer</t></is></c>'
                text = re.sub(r'(<c r="I[2-8]" s="\d+")/>', typed, text)
                text = re.sub(r'(<c r="J2" s="\d+")/>', r"\1><v>45377</v></c>", text)
            copy.writestr(name, text)
    saved = convert(filled, "xlsx", tmp_path / "contacts")
    days = [after(2), *[SUNDAY] * 6]
    assert handed_back(tmp_path) == set(zip(days, FIRST, ["no answer"] * 7, strict=True))
    assert fastexcel.read_excel(saved).load_sheet(0).to_polars()["Name"][4] == "=2+2"


@pytest.mark.world
def test_the_csv_is_plain_and_comes_back_from_libreoffice(site, convert, tmp_path):
    data = (site / "outreach.csv").read_bytes()
    assert data.count(b"\r\n") == data.count(b"\n") == 301
    assert b"\t" not in data
    rows = list(csv.DictReader(data.decode("utf-8-sig").splitlines()))
    assert [row["student_id"] for row in rows[:7]] == [id.replace("=", "'=") for id in FIRST]

    # No CSV can stop a spreadsheet from rounding the sixth and seventh ids. The workbook can.
    filled = tmp_path / "outreach.csv"
    filled.write_bytes(re.sub(rb",,\r\n", f',"reached",{after(1)}\r\n'.encode(), data, count=5))
    form = "csv:Text - txt - csv (StarCalc):44,34,76"
    saved = convert(filled, form, tmp_path / "contacts", f"--infilter={DEFAULT_IMPORT}")
    assert handed_back(tmp_path) == {(after(1), id, "reached") for id in FIRST[:5]}
    again = list(csv.DictReader(saved.read_text(encoding="utf-8-sig").splitlines()))
    assert [row["student_id"] for row in again[7:]] == [row["student_id"] for row in rows[7:]]
    assert again[4]["name"] == "'=2+2"


@pytest.mark.thorough
def test_the_csv_marks_a_request_made_since_the_list_was_issued(tmp_path):
    risks = {("asked", "A"): 0.9, ("other", "A"): 0.8}
    ctx = university(tmp_path, risks, '[outreach]\ncontacts = "calls.csv"')
    heading = "student_id,contacted_on,outcome\n"
    (tmp_path / "calls.csv").write_text(heading)
    score(ctx, SUNDAY, risks)
    outreach.update(ctx, SUNDAY)
    (tmp_path / "calls.csv").write_text(f"{heading}asked,{after(1)},do not contact\n")
    text = (night(ctx, after(1)) / "outreach.csv").read_text(encoding="utf-8-sig")
    marks = {row["student_id"]: row["do_not_contact"] for row in csv.DictReader(text.splitlines())}
    assert marks == {"asked": "true", "other": "false"}
