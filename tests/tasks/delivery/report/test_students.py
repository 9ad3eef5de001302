"""Finding students, filtering them, and the view of one."""

import pytest

from support.outreach import SUNDAY, after, score, university
from support.report import SCRIPT, night, shown


def look_up(page, typed):
    page.get_by_label("Find any student").fill(typed)
    page.keyboard.press("Enter")
    page.locator("#student h1").wait_for()
    return page.locator("#student")


def status(page):
    return page.locator("#students [role=status]").inner_text()


def test_one_view_has_all_of_a_students_courses_work_and_contacts(site, visit):
    view = look_up(visit(site / "index.html"), "alpha simulee")
    assert view.locator("h1").inner_text() == "Simulée Alpha"
    assert (
        view.locator("a[href='tel:+6435550100'], a[href='mailto:alpha@example.org']").count() == 2
    )
    assert view.locator(".course-title h2").all_inner_texts() == ["SMALL", "OTHER", "PAST"]
    assert view.locator(".events").inner_text().splitlines() == [
        "24 Mar 2024",
        "Listed for SMALL: Missed 1 of 3 pieces of work",
        "4 Mar 2024",
        "Contacted, with no answer",
    ]
    small, other, past = (view.locator("section").nth(n) for n in (1, 2, 3))
    for words in ("96%", "▲ 48 points", "Quiet in SMALL", "Next deadline\n28 Mar"):
        assert words in small.inner_text()
    assert small.locator("rect").all_text_contents() == [
        "19 Feb: 1 to 4 clicks",
        "21 Mar: 5 to 19 clicks",
        "24 Mar: 20 or more clicks",
    ]
    # The break is a stretch of the floor, one day long, and nothing rises from it.
    assert small.locator(".pause").get_attribute("d") == "M32 10h1"
    assert small.get_by_role("img", name="Oldest first: 48%, 96%").is_visible()
    # Excused work, work that may not have been set, and a mark that may be hidden are not told.
    work = small.locator("table:visible tbody tr").all_inner_texts()
    assert [line.split()[1:] for line in work] == [
        line.split()
        for line in [
            "4 Mar Handed in 6 Mar, late 62%",
            "9 Mar Missed",
            "14 Mar Marked",
            "28 Mar Not due yet",
            "2 Apr Not due yet",
        ]
    ]
    assert "Silent since 12 Mar" in other.inner_text()
    assert "Not taking part for 12 teaching days" in other.inner_text()
    assert "Passed" in past.inner_text()
    assert past.locator("rect").text_content() == "22 Feb: 5 to 19 clicks"


def test_those_who_left_finished_or_have_no_score_are_found_and_shown_as_such(site, visit):
    page = visit(site / "index.html")
    for student, words in [
        ("left", "Withdrew 19 Mar 2024"),
        ("finished", "Did not pass"),
        ("absent", "Not scored: no account"),
    ]:
        view = look_up(page, student)
        assert words in view.inner_text()
        assert view.locator(".risk").count() == 0
        page.go_back()
    assert "Do not contact" in look_up(page, "hushed").inner_text()


def test_each_tile_is_a_filter_that_gives_its_number(site, visit):
    page = visit(site / "index.html")
    assert status(page) == "First 25 of 300 students: on the list"
    # LARGE has 405 that are shown as 50% or more, and SMALL, FRESH and the odd courses have eight.
    for label, number in [
        ("for the registrar", 1),
        ("at 50% risk or more", 413),
        ("gone quiet", 2),
        ("missed work", 907),
        ("enrolled now", 911),
        ("still to contact", 300),
    ]:
        tile = page.get_by_role("button", name=f"{number} {label}")
        tile.click()
        assert tile.get_attribute("aria-pressed") == "true"
        assert status(page).removeprefix("First 25 of ").startswith(f"{number} ")


def test_filters_combine_and_outlast_back_and_reload(site, visit):
    page = visit(site / "index.html")
    page.get_by_label("On the list").uncheck()
    page.get_by_label("Gone quiet").check()
    assert shown(page) == ["Simulée Alpha", "hushed"]
    assert page.locator("td.course-cell").first.inner_text().splitlines() == ["OTHER", "also SMALL"]
    page.get_by_label("Risk", exact=True).select_option("30")
    page.locator("#students").get_by_role("link", name="Simulée Alpha").click()
    page.get_by_role("link", name="Back to the students").click()
    page.get_by_role("link", name="OTHER").click()
    page.wait_for_url("**/OTHER/*")
    page.go_back()
    page.reload()
    assert shown(page) == ["Simulée Alpha"]
    assert page.get_by_label("Gone quiet").is_checked()

    search = page.get_by_label("Find any student")
    search.fill("never active")
    assert shown(page) == ["unseen"]
    search.fill("97%")
    assert sorted(shown(page)) == sorted([SCRIPT, "=1+1", "../x", "unseen"])
    search.fill("Beta")
    page.reload()
    assert shown(page) == ["Simulated Beta"]
    assert "Beta" not in page.url


def test_a_class_is_sorted_and_paged_by_keyboard(site, visit):
    page = visit(site / "courses/LARGE/index.html")
    assert shown(page)[:2] == ["Simulated Beta", "large0898"]
    page.get_by_label("Find any student").fill("LARGE00")
    page.get_by_role("button", name="Student", exact=True).press("Enter")
    page.get_by_role("button", name="Show all 100").press("Enter")
    assert shown(page) == [f"large{n:04}" for n in range(100)]

    page = visit(site / "courses/SMALL/index.html")
    for _ in range(2):
        page.get_by_role("button", name="Chance of not passing").click()
        assert shown(page)[-1] == "absent"
    totals = page.inner_text(".totals")
    assert totals.startswith("5 students enrolled now, of whom 4 scored.")
    assert "Another 1 withdrew, which makes 6 in all." in totals


def test_a_filter_turns_off_those_that_would_leave_nobody(site, visit):
    page = visit(site / "courses/SMALL/index.html")
    page.get_by_label("Risk", exact=True).select_option("50")
    page.get_by_label("Withdrawn").check()
    assert shown(page) == ["left"]
    assert not page.get_by_label("Enrolled now").is_checked()
    page.get_by_label("Missed work").check()
    assert len(shown(page)) == 4
    page.get_by_label("Withdrawn").check()
    page.get_by_label("Risk", exact=True).select_option("90")
    assert len(shown(page)) == 4


def test_a_class_is_filtered_and_searched_by_what_it_shows(site, visit):
    page = visit(site / "courses/LARGE/index.html")
    page.get_by_label("Risk", exact=True).select_option("50")
    page.get_by_role("button", name="Chance of not passing").click()
    page.get_by_role("button", name="Chance of not passing").click()
    assert shown(page)[:2] == ["large0495", "large0496"]
    assert page.locator("td.risk-cell .risk").first.inner_text() == "50%"

    page = visit(site / "courses/OTHER/index.html")
    page.get_by_label("Find any student").fill("he")
    assert shown(page) == ["hushed"]
    page = visit(site / "advisers/ADV1/index.html")
    page.get_by_label("Find any student").fill("adv")
    assert shown(page) == []
    page.get_by_label("Find any student").fill("fresh")
    assert shown(page) == ["unseen"]


@pytest.mark.parametrize("name", [SCRIPT, "../x"])
def test_an_odd_name_stays_text_from_the_front_page_to_its_course_and_back(site, visit, name):
    page = visit(site / "index.html")
    page.locator("#courses").get_by_role("link", name=name, exact=True).click()
    page.wait_for_url("**/courses/**")
    assert page.locator("h1").inner_text() == name
    page.locator("#students").get_by_role("link", name=name, exact=True).click()
    assert page.locator("#student h1").inner_text() == name
    assert page.url.startswith((site / "index.html").as_uri())
    page.get_by_role("link", name="Back to the students").click()
    page.wait_for_url("**/courses/**")


def test_names_and_addresses_are_found_from_a_plain_keyboard_and_a_number_can_be_dialled(
    tmp_path, visit
):
    people = {
        "s1": ("Simulated O’Brien", "+44 (0)20 7946 0000 ext. 12", "o'brien", "+442079460000"),
        "s2": ("Łukasz Simulated", "(312) 555-0100 x204", "lukasz", "3125550100"),
        "s3": ("Søren Simulated", "Tel. 030/555 0101", "soren", "0305550101"),
        "s4": ("Simulated Four", "555 0102;7", "S4@example.org", "5550102"),
    }
    risks = {(student, "A"): 0.9 for student in people}
    rows = "".join(
        f"{id},{name},{id}@example.org,{tel}\n" for id, (name, tel, *_) in people.items()
    )
    (tmp_path / "people.csv").write_text(f"id,name,email,phone\n{rows}", encoding="utf-8")
    toml = '[report]\ndirectory = "people.csv"\ncrm_url = "https://crm.example.org/{student_id}"'
    ctx = university(tmp_path, risks, toml)
    score(ctx, SUNDAY, risks)
    page = visit(night(ctx, SUNDAY) / "index.html")
    for student, (name, _, typed, number) in people.items():
        view = look_up(page, typed)
        view.get_by_role("heading", name=name).wait_for()
        links = [link.get_attribute("href") for link in view.locator(".about a").all()]
        assert (links[0], links[2]) == (f"tel:{number}", f"https://crm.example.org/{student}")
        view.get_by_role("link", name="Back to the students").click()
        page.locator("#students a:focus", has_text=name).wait_for()


def test_five_students_show_without_scrolling(site, visit):
    page = visit(site / "advisers/ADV2/index.html", (1280, 800), today=after(5))
    fifth = page.locator("#students tbody tr").nth(4).bounding_box()
    assert fifth["y"] + fifth["height"] <= 800
