"""Every width, and paper."""

import shutil
import subprocess

import pytest

from support.report import SIZES, overflowing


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


def test_a_printed_list_of_300_is_whole_and_a_student_prints_alone(site, visit):
    if not shutil.which("pdftotext"):
        pytest.skip("needs poppler (pdftotext) on the PATH")

    def printed():
        done = subprocess.run(["pdftotext", "-", "-"], input=page.pdf(), capture_output=True)
        return done.stdout.decode()

    page = visit(site / "index.html")
    text = printed()
    assert all(f"large{n:04}" in text for n in range(607, 900))
    assert text.count("Missed 1 of 3 pieces of work") == 300
    page.locator("#students").get_by_role("link", name="Simulée Alpha").click()
    page.locator("#student h1").wait_for()
    text = printed()
    assert "large0" not in text
    assert "Active on 1 day" in text, "a past course is opened"
