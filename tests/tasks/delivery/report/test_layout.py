"""Every width, and paper."""

import re
import shutil
import subprocess

import pytest

from support.outreach import SUNDAY, score, university
from support.report import SIZES, night, overflowing


@pytest.mark.parametrize("size", SIZES)
def test_each_page_fits_and_a_tapped_student_is_in_sight(site, visit, size):
    for name in ("index.html", "advisers/ADV1/index.html", "courses/SMALL/index.html"):
        page = visit(site / name, size)
        assert overflowing(page) == []
        assert min(cell.bounding_box()["width"] for cell in page.locator("td.why-cell").all()) > 230
        page.locator("#students").get_by_role("link", name="Simulée Alpha").click()
        heading = page.locator("#student h1").bounding_box()
        assert 0 < heading["y"] < size[1] - heading["height"]
        assert overflowing(page) == []
        assert page.locator(".timeline").first.locator(".dates span").count() == 4


def printed(page):
    if not shutil.which("pdftotext"):
        pytest.skip("needs poppler (pdftotext) on the PATH")
    done = subprocess.run(["pdftotext", "-", "-"], input=page.pdf(), capture_output=True)
    return done.stdout.decode()


def test_every_table_prints_all_the_rows_that_were_found(tmp_path, visit):
    risks = {(f"s{n:02}", "A"): 0.1 for n in range(30)} | {("x", f"C{n}"): 0.1 for n in range(30)}
    ctx = university(tmp_path, risks)
    score(ctx, SUNDAY, risks)
    site = night(ctx, SUNDAY)
    assert len(set(re.findall(r"s\d\d", printed(visit(site / "courses/A/index.html"))))) == 30
    assert printed(visit(site / "index.html")).count("5 of 18") == 31


def test_a_printed_list_of_300_is_whole_and_a_student_prints_alone(site, visit):
    page = visit(site / "index.html")
    text = printed(page)
    assert all(f"large{n:04}" in text for n in range(607, 900))
    assert text.count("Missed 1 of 3 pieces of work") == 300
    page.locator("#students").get_by_role("link", name="Simulée Alpha").click()
    page.locator("#student h1").wait_for()
    text = printed(page)
    assert "large0" not in text
    assert "Active on 1 day" in text, "a past course is opened"
