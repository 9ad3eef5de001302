"""Who is served what, for every route and role."""

import io
import os
import re
import shutil
import uuid
import zipfile
from datetime import timedelta
from unittest.mock import patch

import httpx
import pytest

from stillhere.flows.dates import utc_now
from stillhere.flows.web import server, sessions
from stillhere.tasks.advising import pages
from stillhere.tasks.advising.store import Store
from stillhere.tasks.base.errors import SettingsError
from support import web
from support.outreach import SUNDAY, score, settings_in, university
from support.report import night
from support.servers import free_port

pytestmark = pytest.mark.world

RISKS = {
    ("stu-a", "MATH"): 0.9,
    ("stu-a", "LAW"): 0.5,
    ("stu-b", "MATH"): 0.8,
    ("stu-c", "LAW"): 0.7,
    ("stu-d", "ART"): 0.6,
}
STAFF = """staff,email,role,scope
ab1,ab1@example.org,adviser,
cd2,CD2@example.org,adviser,
cd2,CD2@example.org,lecturer,ar*
le3,le3@example.org,lecturer,MATH
de4,de4@example.org,faculty,humanities
he5,he5@example.org,head,
id6,id6@example.org,adviser,
"""
EVERY_FOLDER = {
    *("", "advisers/ab1/", "advisers/cd2/", "advisers/unassigned/"),
    *(
        "courses/MATH/",
        "courses/LAW/",
        "courses/ART/",
        "faculties/Humanities/",
        "faculties/Science/",
    ),
}
# Each member's folders and students.
OWN = {
    "ab1": ({"advisers/ab1/"}, "a"),
    "cd2": ({"advisers/cd2/", "courses/ART/"}, "bcd"),
    "le3": ({"courses/MATH/"}, "ab"),
    "de4": ({"faculties/Humanities/"}, "cd"),
    "he5": (EVERY_FOLDER, "abcd"),
    "id6": (set(), ""),
}
STUDENTS = [f"stu-{letter}" for letter in "abcd"]


@pytest.fixture(scope="module")
def issuer():
    with web.provider() as address:
        yield address


@pytest.fixture(scope="module")
def door(issuer, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("web"), free_port()
    lines, secret = web.register(issuer, f"http://127.0.0.1:{port}")
    (folder / "staff.csv").write_text(STAFF)
    (folder / "caseloads.csv").write_text("adviser,student_id\nab1,stu-a\ncd2,stu-b\ncd2,stu-c\n")
    ctx = university(folder, RISKS, f'{lines}[outreach]\ncaseload = "caseloads.csv"')
    ctx.db.connection.execute(
        "UPDATE enrolments SET faculty = if(student_id < 'stu-c', 'Science', 'Humanities')"
    )
    score(ctx, SUNDAY, RISKS)
    night(ctx, SUNDAY)
    with patch.dict(os.environ, {web.SECRET: secret}), web.in_a_thread(ctx.settings, port) as made:
        head = signed_in(made, "he5")
        for student, course in RISKS:
            web.post(head, "", "entries", student_id=student, what="no answer")
            web.post(head, f"courses/{course}/", "entries", student_id=student, what=CONCERN)
        yield made


CONCERN = "Has asked for help"


def signed_in(door, code):
    visitor = web.client(door.origin)
    web.sign_in(visitor, f"{code}@example.org")
    return visitor


def addresses(door):
    """Every file of the report and of the project, and every route for every folder and student."""
    root = door.site.settings.reports_dir / pages.LATEST
    files = [path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()]
    asks = ["", "live", *(f"student?id={student}" for student in STUDENTS)]
    routes = [folder + ask for folder in EVERY_FOLDER for ask in asks]
    outside = ["%2e%2e/%2e%2e/caseloads.csv", "advisers/ab1/%2e%2e/cd2/index.html", "latest/"]
    return [f"/{each}" for each in [*files, *routes, *outside, "pages", "docs", "openapi.json"]]


def students_in(answer):
    data = answer.content
    if data.startswith(b"PK"):
        data = zipfile.ZipFile(io.BytesIO(data)).read("xl/sharedStrings.xml")
    return set(re.findall(r"stu-(\w)", data.decode(errors="replace")))


def all_served(door, visitor):
    answers = (visitor.get(each, follow_redirects=False) for each in addresses(door))
    return "".join(sorted({student for answer in answers for student in students_in(answer)}))


def changes(door, visitor, token):
    """The folders and students for which a call or a concern is taken."""
    taken = set()
    for folder in EVERY_FOLDER:
        for student in STUDENTS:
            what = CONCERN if folder.startswith("courses") else "reached"
            body = {"id": str(uuid.uuid4()), "student_id": student, "what": what}
            headers = {"X-Stillhere-Token": token}
            if visitor.post(f"/{folder}entries", json=body, headers=headers).is_success:
                taken.add((folder, student[-1]))
    return taken


def test_the_routes_are_those_that_these_tests_try(door):
    found = {route.path for route in [*door.routes.routes, *server.routes(door).routes]}
    asks = {f"/{{folder:path}}{ask}" for ask in ("live", "student", "entries", "undo")}
    signing = {"/sign-in", "/signed-in", "/sign-out", "/signed-out"}
    assert found == {*asks, *signing, "/pages", "/{path:path}"}


@pytest.mark.parametrize("code", OWN)
def test_each_role_is_served_its_own_students_and_nobody_else(door, code):
    visitor, (folders, students) = signed_in(door, code), OWN[code]
    assert all_served(door, visitor) == students
    assert {f for f in EVERY_FOLDER if visitor.get(f"/{f}live").is_success} == folders
    token = sessions.Session(visitor.cookies[door.cookie], "").token
    taken = changes(door, visitor, token)
    assert {folder for folder, _ in taken} == folders
    assert {student for _, student in taken} == set(students)


@pytest.mark.parametrize("code", OWN)
def test_the_page_for_deans_is_the_heads_and_each_facultys_own(door, code):
    visitor = signed_in(door, code)
    answers = {folder: visitor.get(f"/{folder}health.html") for folder in EVERY_FOLDER}
    served = {folder: answer for folder, answer in answers.items() if answer.is_success}
    assert served.keys() == OWN[code][0] & {"", "faculties/Humanities/", "faculties/Science/"}
    assert not any("content-disposition" in answer.headers for answer in served.values())


def test_a_lecturer_sees_no_other_course_and_records_no_call(door):
    visitor = signed_in(door, "le3")
    for ask in ("", "live", "student?id=stu-a"):
        assert "LAW" not in visitor.get(f"/courses/MATH/{ask}").text
    assert visitor.get("/courses/MATH/live").json()["contacts"] == []
    answer = web.post(visitor, "courses/MATH/", "entries", student_id="stu-a", what="reached")
    assert answer.status_code == 400


@pytest.mark.parametrize("how", ["never", "signed out", "expired", "removed", "bad table"])
def test_nothing_is_served_or_taken_without_a_standing_sign_in(door, how, request):
    visitor, table = signed_in(door, "he5"), door.site.settings.web.staff
    token = visitor.get("/live").json()["token"]
    request.addfinalizer(lambda: table.write_text(STAFF))
    later = timedelta(hours=10.01 * (how == "expired"))
    if how == "never":
        visitor.cookies.clear()
    elif how == "signed out":
        assert web.post(visitor, "", "sign-out").is_success
    elif how == "removed":
        table.write_text(STAFF.replace("he5@", "other@"))
    elif how == "bad table":
        table.write_text(STAFF + "x,x@example.org,king,\n")
    with patch.object(sessions, "utc_now", lambda: utc_now() + later):
        assert (all_served(door, visitor), changes(door, visitor, token)) == ("", set())


def test_a_stranger_or_an_unverified_address_is_not_let_in(door, issuer):
    claims = {"email": "he5@example.org", "email_verified": False}
    httpx.put(f"{issuer}/users/pretender", json=claims)
    for name in ("stranger@example.org", "pretender"):
        visitor = web.client(door.origin)
        assert web.sign_in(visitor, name).status_code == 403
        assert door.cookie not in visitor.cookies


def test_a_sign_in_that_another_browser_began_is_refused_and_none_leads_elsewhere(door):
    visitor = web.client(door.origin)
    form = visitor.get("/sign-in", params={"to": "//example.org/"}).url
    back = visitor.post(form, data={"sub": "he5@example.org"}, follow_redirects=False)
    assert web.client(door.origin).get(back.headers["Location"]).status_code == 400
    done = visitor.get(back.headers["Location"], follow_redirects=False)
    assert done.headers["Location"] == "/"
    assert "httponly" in done.headers["Set-Cookie"].lower()


def test_a_form_from_another_site_changes_nothing(door):
    visitor, store = signed_in(door, "he5"), door.site.store
    before = store.whole("entries")
    others = signed_in(door, "ab1").get("/advisers/ab1/live").json()["token"]
    assert changes(door, visitor, "") == changes(door, visitor, others) == set()
    body = {"id": before[1][0][0], "student_id": "stu-a", "what": "reached"}
    for action in ("entries", "undo", "sign-out"):
        assert visitor.post(f"/{action}", data=body).is_client_error
    assert visitor.post("/undo", json={"id": body["id"]}).status_code == 403
    assert (store.whole("entries"), visitor.get("/live").status_code) == (before, 200)


def test_a_call_counts_once_and_only_its_maker_undoes_it(door):
    adviser, head, call = signed_in(door, "ab1"), signed_in(door, "he5"), str(uuid.uuid4())
    body = {"id": call, "student_id": "stu-a", "what": "referred"}
    for _ in range(2):
        assert web.post(adviser, "advisers/ab1/", "entries", **body).is_success
    assert web.post(adviser, "advisers/ab1/", "entries", **body, note="typed").status_code == 400
    assert web.post(head, "", "undo", id=call).status_code == 403
    assert web.post(signed_in(door, "cd2"), "advisers/cd2/", "undo", id=call).status_code == 404
    assert web.post(adviser, "advisers/ab1/", "undo", id=call).is_success
    assert web.post(adviser, "advisers/ab1/", "entries", **body).status_code == 409
    told = [each for each in head.get("/live").json()["contacts"] if each["id"] == call]
    assert [(each["by"], each["is_undone"]) for each in told] == [("ab1", True)]


def test_each_look_is_noted_under_a_code_and_no_address_is_stored(door):
    visitor, store = signed_in(door, "de4"), door.site.store
    store.write("DELETE FROM looks")
    for ask in ("student?id=stu-c", "student?id=stu-a", "outreach.csv"):
        answer = visitor.get(f"/faculties/Humanities/{ask}")
        assert answer.headers["Cache-Control"] == "no-store"
    assert store.read("SELECT staff, page, student_id FROM looks ORDER BY at") == [
        ("de4", "faculties/Humanities/student", "stu-c"),
        ("de4", "faculties/Humanities/outreach.csv", ""),
    ]
    assert not any(b"example.org" in path.read_bytes() for path in store.path.parent.iterdir())


def test_with_no_provider_only_the_secret_link_opens_it_and_any_role_can_be_tried(door, tmp_path):
    shutil.copytree(door.site.settings.reports_dir, tmp_path / "reports", symlinks=True)
    settings = settings_in(tmp_path)
    with web.in_a_thread(settings) as local:
        visitor = web.client(local.origin)
        assert visitor.get("/enter?key=guess").status_code == 403
        assert all_served(local, visitor) == ""
        roles = visitor.get(local.link).text
        assert visitor.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
        visitor.get(re.search(r'href="([^"]*)">cd2', roles)[1].replace("&amp;", "&"))
        assert all_served(local, visitor) == "bc"
        web.post(visitor, "advisers/cd2/", "entries", student_id="stu-b", what="reached")
    assert [entry.made_by for entry in Store(settings.web_store).contacts()] == ["cd2"]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('host = "0.0.0.0"', "loopback only"),
        ('issuer = "https://id.example.org"', "needs url and client_id and staff"),
        ('url = "http://stillhere.example.org"', "https://"),
    ],
)
def test_it_refuses_to_be_reached_without_sign_in_or_tls(tmp_path, lines, words):
    with pytest.raises(SettingsError, match=words):
        settings_in(tmp_path, f"[web]\n{lines}")
