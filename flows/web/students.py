"""What students can open: the link that stops messages, and their own page."""

from datetime import date
from typing import Any
from urllib.parse import parse_qs, urlencode

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from stillhere.flows.dates import today, utc_now
from stillhere.flows.web.sessions import Door, Session
from stillhere.flows.web.site import Refusal, page
from stillhere.tasks.advising import own_pages
from stillhere.tasks.advising.outbox import Outbox
from stillhere.tasks.advising.own_pages import Own
from stillhere.tasks.settings import Settings

OWN_PAGE, STOP = "/me", "/stop/"
_KINDS = {"a": "Assignment", "q": "Quiz", "e": "Exam"}


def routes(door: Door) -> APIRouter:
    router, settings = APIRouter(), door.site.settings
    box = Outbox(door.site.store)

    def switch(student_id: str, *, is_on: bool) -> None:
        box.switch(student_id, utc_now(), today(settings), is_on=is_on)

    # Mail filters open every link, so only a POST stops anything. A mail program's own button
    # sends one, with no cookie.
    @router.api_route(STOP + "{token}", methods=["GET", "POST"])
    def stop(request: Request, token: str) -> Response:
        student_id, is_done = box.addressee(token), request.method == "POST"
        if student_id and is_done:
            switch(student_id, is_on=False)
        return page(
            "stop.html",
            200 if student_id else 404,
            is_known=student_id,
            is_done=is_done,
            ask=settings.whom_to_ask,
            own_page=settings.web.students and OWN_PAGE,
        )

    if not settings.web.students:
        return router

    def opened(request: Request, student_id: str) -> tuple[Session, Own]:
        session = door.session(request)
        if door.is_trial:
            door.visitor(request)
        wanted = {"student_id": student_id} if door.is_trial else {"login": session.login}
        if not (own := own_pages.find(settings.reports_dir, **wanted)):
            raise Refusal(404, "There is no student's page for you just now.")
        return session, own

    @router.get(OWN_PAGE)
    def own_page(request: Request, id: str = "") -> Response:
        session, own = opened(request, id)
        is_on, day = box.is_on(own.ids), today(settings)
        # A report that is old, as the demo's is, is shown as of its own morning.
        day = day if (day - own.as_of).days <= 7 else own.as_of
        return page(
            "own.html",
            as_of=own.as_of,
            courses=[_course(course, day) for course in own.courses],
            is_on=not own.is_off if is_on is None else is_on,
            has_messages=settings.messages.channel,
            ask=settings.whom_to_ask,
            token=session.token,
            also_kept=_also_kept(settings),
            keep_days=settings.retention.keep_days,
        )

    @router.post(OWN_PAGE)
    async def change(request: Request, id: str = "") -> Response:
        form = {
            key: values[0]
            for key, values in parse_qs((await request.body()).decode("latin-1")).items()
        }
        session, own = await run_in_threadpool(opened, request, id)
        session.require_token(form.get("token"))
        if form.get("do") == "sign out":
            await run_in_threadpool(door.sign_out, session)
            return RedirectResponse("/signed-out", 303)
        if form.get("do") not in ("on", "off"):
            raise Refusal(400, "The request was not understood. Reload the page.")
        await run_in_threadpool(switch, own.student_id, is_on=form["do"] == "on")
        return RedirectResponse(f"{trial_address(id) if door.is_trial else OWN_PAGE}#messages", 303)

    return router


def trial_address(student_id: str) -> str:
    return f"{OWN_PAGE}?{urlencode({'id': student_id})}"


def _course(course: dict[str, Any], day: date) -> dict[str, Any]:
    work = [
        piece | {"name": piece["title"] or _KINDS.get(piece["initial"], "Work")}
        for piece in course["work"] or ()
    ]
    coming = [it for it in work if not it["state"] and it["due"] and it["due"] >= day]
    return course | {"coming": coming, "past": [it for it in work if it not in coming]}


def _also_kept(settings: Settings) -> dict[str, list[str]]:
    values = {name for source in settings.sources.values() for name in source.value_names}
    return {
        "signals": sorted(set(settings.signals.values())),
        "own": sorted(name.replace("_", " ") for name in values),
        "audited": list(settings.audit.attributes),
    }
