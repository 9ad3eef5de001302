"""The report's pages and files. Every route first asks who is there and whether the page is theirs.

No part of an address becomes a path: a file is served only if the report lists it for that page.
"""

from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse

from stillhere.flows.dates import utc_now
from stillhere.flows.web import recording
from stillhere.flows.web.recording import NOT_YOURS, Change, NewEntry
from stillhere.flows.web.sessions import Door, Visitor
from stillhere.flows.web.site import Refusal, message
from stillhere.flows.web.students import trial_address
from stillhere.tasks.advising.pages import Page, Report
from stillhere.tasks.advising.staff import ADVISER, FACULTY, HEAD, LECTURER

TOKEN = "X-Stillhere-Token"
_STUDENTS_TO_TRY = 5
_FRONT = "index.html"
# These name no student, and any member of staff may have them.
_FOR_ALL = ("report.css", "report.js", "charts.js")
_EVIDENCE = ("evidence.html", "diagnostics.html")
_SERVED = b'"use strict";globalThis.servedByStillhere = true;\n'
_PAGES = {HEAD: "Everyone", ADVISER: "Caseloads", FACULTY: "Faculties", LECTURER: "Courses"}
_ROLES = {HEAD: "Head of advising", ADVISER: "Adviser", FACULTY: "Dean", LECTURER: "Lecturer"}


def routes(door: Door) -> APIRouter:
    router, site = APIRouter(), door.site

    def opened(request: Request, folder: str) -> tuple[Visitor, Report, Page]:
        visitor, report = door.visitor(request), site.report.get()
        if request.method != "GET":
            visitor.require_token(request.headers.get(TOKEN))
        page = report.pages.get(folder)
        if not page or not page.is_for(visitor.member):
            raise Refusal(404, NOT_YOURS)
        return visitor, report, page

    def note_look(visitor: Visitor, page: Page, name: str, student_id: str | None = None) -> None:
        site.store.note_look(utc_now(), visitor.member.code, page.folder + name, student_id)

    @router.get("/signed-out")
    def signed_out() -> Response:
        return message("Signed out", groups={"": [("Sign in again", "/")]})

    @router.post("/sign-out")
    def sign_out(request: Request) -> None:
        visitor = door.visitor(request)
        visitor.require_token(request.headers.get(TOKEN))
        door.sign_out(visitor)

    @router.get("/pages")
    def own_pages(request: Request) -> Response:
        visitor, report = door.visitor(request), site.report.get()
        groups: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for page in report.pages.values():
            label = page.name if page.folder else "All students"
            if door.is_trial:
                address = f"/view-as?{urlencode({'folder': page.folder, 'token': visitor.token})}"
                groups[_ROLES[page.role]].append((label, address))
            elif page.is_for(visitor.member):
                groups[_PAGES[page.role]].append((label, f"/{page.folder}"))
        if door.is_trial and site.settings.web.students:
            front = report.pages[""]
            some = list(dict.fromkeys([*front.waiting, *front.students]))[:_STUDENTS_TO_TRY]
            groups["Student"] = [(student, trial_address(student)) for student in some]
        if door.is_trial:
            return message("View as", "Each role sees only its own students.", groups=groups)
        nothing = "None of your caseloads or courses has students in the newest report."
        return message("Your pages", "" if groups else nothing, groups=groups)

    @router.get("/{folder:path}live")
    def live(request: Request, folder: str) -> Response:
        visitor, report, page = opened(request, folder)
        told = recording.live(site, report, page, visitor)
        return JSONResponse(told | {"is_trial": door.is_trial})

    @router.get("/{folder:path}student")
    def student(request: Request, folder: str, id: str = "") -> Response:
        visitor, report, page = opened(request, folder)
        try:
            record = report.record(page, id)
        except KeyError:
            raise Refusal(404, NOT_YOURS) from None
        note_look(visitor, page, "student", id)
        return Response(record, media_type="application/json")

    @router.post("/{folder:path}entries")
    def add(request: Request, folder: str, new: NewEntry) -> None:
        visitor, _, page = opened(request, folder)
        recording.add(site, page, visitor, new)

    @router.post("/{folder:path}undo")
    def undo(request: Request, folder: str, change: Change) -> None:
        visitor, _, page = opened(request, folder)
        recording.undo(site, page, visitor, change)

    @router.get("/{path:path}")
    def file(request: Request, path: str) -> Response:
        name = path.rpartition("/")[2]
        folder, name = path.removesuffix(name), name or _FRONT
        member, report = door.visitor(request).member, site.report.get()
        if name in _FOR_ALL or path in _EVIDENCE:
            return _shared(report.root / name)
        if (folder, name) == ("", _FRONT) and not member.is_head:
            own = [page.folder for page in report.pages.values() if page.is_for(member)]
            return RedirectResponse(f"/{own[0]}" if len(own) == 1 else "/pages", 303)
        visitor, report, page = opened(request, folder)
        if name != _FRONT and name not in page.downloads:
            raise Refusal(404, NOT_YOURS)
        note_look(visitor, page, name)
        found = report.root / page.folder / name
        is_page = found.suffix == ".html"
        return FileResponse(found, filename=None if is_page else name, stat_result=found.stat())

    return router


def _shared(path: Path) -> Response:
    if path.name == "report.js":
        return Response(_SERVED + path.read_bytes(), media_type="text/javascript")
    # The charts' library is large, and changes only with an upgrade.
    headers = {"Cache-Control": "private, max-age=3600"} if path.name == "charts.js" else {}
    return FileResponse(path, headers=headers, stat_result=path.stat())
