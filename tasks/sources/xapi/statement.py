"""What one statement says of who did what, in which course. No name or typed text is looked at."""

import re
import zlib
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from stillhere.tasks.settings import moodle_events

VOIDED = "voided"
_JISC = "http://xapi.jisc.ac.uk/"
_MOODLE = "http://lrs.learninglocker.net/define/extensions/info"
_CODES = [
    f"https://w3id.org/learning-analytics/learning-management-system/{name}"
    for name in ("short-id", "external-id")
]
_RELATIONS = ("parent", "grouping", "category", "other")
_IN_ADDRESS = re.compile(r".*?(?:/course/view\.php\?id=|/courses/)[^/?#&]+")
# Open edX has a course's key in several addresses, and in the key of each of its blocks.
_OPEN_EDX = re.compile(r"\b(?:course|block)-v1:([^/?#&]+?)(?:\+type@|[/?#&]|$)")
_PLACE = re.compile(r"^(?:\w+://)?(?:[^/]*@)?(?:www\.)?([^?#]*).*")
# No id or address is nearly so long, and a batch of statements must fit in memory.
_LONGEST = 2_000
_ID_PARAMETER = re.compile(r"[?&]id=([^&#]+)")
_NUMBER = re.compile(r"(?:\b(?:cm)?id=|/)(\d{1,18})(?:[&#]|/?$)")
_TOOL = re.compile(r"(?:\\mod_|/mod/)([a-z]+)")
# The actor of these is whom it was done to.
PASSIVE_VERBS = {
    *("scored", "graded", "evaluated", "enrolled", "registered", "assign", "assigned", "receive"),
    *("achieved", "earned", "awarded", "forfeited", "satisfied", "waived", "abandoned"),
    *("unregistered", "unenrolled", "unassigned", "exempted", "unexempted", "expired", "revoked"),
    "received",
}
# Said of a whole course, these are the platform's verdict, or a change to an enrolment.
VERDICTS = {
    *("passed", "failed", "completed", "mastered", "progressed"),
    *("leave", "suspended", "withdrew", "withdrawn", "dropped", "remove", "removed"),
}


class Event(NamedTuple):
    key: str | None = None
    time: str | None = None
    lms_user_id: str | None = None
    # The system that gave the account its name, and whether the course is on the same host.
    home_page: str | None = None
    is_at_home: bool = False
    lms_course_id: str | None = None
    # The course's code where the statement gives it, and else what its address suggests.
    code: str | None = None
    implied_code: str | None = None
    event_name: str | None = None
    label: str | None = None
    object_id: int | None = None
    staff_only: bool = False
    voids: str | None = None
    # Why a sound statement is not kept.
    left_out: str | None = None
    problem: str | None = None


class _Course(NamedTuple):
    address: str | None = None
    code: str | None = None
    # Its id, where that is not its address.
    key: str | None = None


def interpret(statement: Any, course_pattern: re.Pattern[str] | None) -> Event:
    verb = _tail(_text(statement, "verb", "id") or "").lower()
    if not verb or not (actor := statement.get("actor")):
        return Event(problem="it is not JSON with an actor and a verb")
    context, thing = statement.get("context"), statement.get("object")
    key, target = _text(statement, "id"), _text(thing, "id") or ""
    key, time = key and key.lower(), _text(statement, "timestamp") or _text(statement, "stored")
    if verb == VOIDED:
        return Event(key, time, event_name=VOIDED, voids=target.lower())
    if statement.get(VOIDED) is True:
        # The store says so, and the statement that voided it may not be in the export.
        return Event(time=time, voids=key, left_out=None if key else VOIDED)

    moodle_event = _text(context, "extensions", _MOODLE, "event_name") or ""
    component, _, name = moodle_event.strip("\\").partition("\\event\\")
    person, course = _person(actor), _course(context, thing, course_pattern)
    is_home = target == course.address
    if reason := _why_left_out(statement, person, verb, name, (target or None) == course.address):
        return Event(key, time, left_out=reason)

    lms_course_id = course.key or course.address
    home_page = plain_address(_text(actor, "account", "homePage") or "") or None
    tool, number = _TOOL.search(f"{moodle_event} {target}"), _NUMBER.search(target)
    return Event(
        key,
        time,
        lms_user_id=person,
        home_page=home_page,
        is_at_home=_host(home_page or "") == _host(course.address or target),
        lms_course_id=lms_course_id,
        code=course.code,
        implied_code=lms_course_id and _tail(lms_course_id),
        event_name=name or verb,
        label="home" if is_home else tool[1] if tool else _type(thing),
        object_id=None if is_home else int(number[1]) if number else zlib.crc32(target.encode()),
        staff_only=name in moodle_events.STAFF or f"{component}/{name}" in moodle_events.STAFF,
    )


@lru_cache(maxsize=10_000)
def plain_address(address: str) -> str:
    """Without what one site spells in several ways, and without a login or a query."""
    return _PLACE.sub(r"\1", address.lower()).rstrip("/")


@lru_cache(maxsize=10_000)
def _host(address: str) -> str:
    return plain_address(address).partition("/")[0]


def _why_left_out(
    statement: Any, actor: str | None, verb: str, moodle_event: str, of_the_course: bool
) -> str | None:
    if _at(statement, "actor", "objectType") == "Group":
        return "the actor is a group"
    if actor == "anonymous":
        return "anonymous"
    instructor = _person(_at(statement, "context", "instructor"))
    is_passive = (
        verb in PASSIVE_VERBS
        or (verb in VERDICTS and of_the_course)
        or (verb in ("passed", "failed") and instructor)
    )
    if is_passive and actor != instructor:
        return "done to the actor"
    # Moodle logs one event for a quiz, and its plugin adds a statement for each question.
    if verb == "answered" and moodle_event.endswith("_submitted"):
        return "part of another statement"
    return None


def _person(agent: Any) -> str | None:
    if not agent:
        return None
    return (
        _text(agent, "account", "name")
        or (_text(agent, "mbox") or "").lower().removeprefix("mailto:")
        or _text(agent, "mbox_sha1sum")
        or _text(agent, "openid")
    )


def _course(context: Any, thing: Any, pattern: re.Pattern[str] | None) -> _Course:
    """The context comes first, as a package may be typed a course."""
    around = _at(context, "contextActivities")
    groups = map(around.get, _RELATIONS) if isinstance(around, dict) else ()
    activities = [
        (address, activity)
        for group in [*groups, thing]
        if group
        for activity in (group if isinstance(group, list) else [group])
        if (address := _text(activity, "id"))
    ]
    addresses = [address for address, _ in activities]
    typed = next((each for each in activities if _type(each[1]) == "course"), None)
    within = next((found[0] for found in map(_IN_ADDRESS.match, addresses) if found), None)
    address = typed[0] if typed else within
    if pattern:
        found = next(filter(None, map(pattern.search, addresses)), None)
        code = found[1] if found else None
        if found and not address:
            address = found.string[: found.end()]
        return _Course(address, code, code) if code else _Course()
    area = _at(context, "extensions", f"{_JISC}courseArea")
    for name in ("uddModInstanceID", "vle_mod_id") if area else ():
        if code := _text(area, _JISC + name) or _text(area, name):
            return _Course(address, code, code)
    for each in [address] if address else addresses:
        if found := _OPEN_EDX.search(unquote(each)):
            return _Course(address, found[1], f"course-v1:{found[1]}")
    codes = (_text(typed[1], "definition", "extensions", name) for name in _CODES) if typed else ()
    return _Course(address, next(filter(None, codes), None))


def _type(activity: Any) -> str:
    return _tail(_text(activity, "definition", "type") or "").lower()


@lru_cache(maxsize=10_000)
def _tail(address: str) -> str:
    """What an IRI names: its id parameter, or else its last part."""
    found = _ID_PARAMETER.search(address)
    return unquote(found[1] if found else re.split("[/:#]", address.rstrip("/"))[-1])


def _text(value: Any, *path: str) -> str | None:
    found = _at(value, *path)
    return str(found)[:_LONGEST].strip() or None if isinstance(found, (str, int)) else None


def _at(value: Any, *path: str) -> Any:
    for key in path:
        if not isinstance(value, dict):
            return None
        # Learning Locker's database spells a key's dots in this way.
        value = value.get(key.replace(".", "&46;") if "." in key and key not in value else key)
    return value
