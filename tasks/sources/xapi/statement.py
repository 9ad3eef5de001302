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
_IN_ADDRESS = re.compile(r".*?(?:/course/view\.php\?id=|/courses/)[^/?#&]+")
_ID_PARAMETER = re.compile(r"[?&]id=([^&#]+)")
_NUMBER = re.compile(r"(?:\b(?:cm)?id=|/)(\d{1,18})(?:[&#]|/?$)")
_TOOL = re.compile(r"(?:\\mod_|/mod/)([a-z]+)")
# The actor of these is whom it was done to.
_PASSIVE_VERBS = {
    *("scored", "graded", "evaluated", "enrolled", "registered", "assign", "assigned", "receive"),
    *("achieved", "earned", "awarded", "forfeited", "satisfied", "waived", "abandoned"),
}


class NotAnEvent(Exception):
    """A sound statement that is left out, and why."""


class Event(NamedTuple):
    key: str | None = None
    time: str | None = None
    lms_user_id: str | None = None
    lms_course_id: str | None = None
    code: str | None = None
    event_name: str | None = None
    label: str | None = None
    object_id: int | None = None
    staff_only: bool = False
    voids: str | None = None
    problem: str | None = None


def interpret(statement: Any, course_pattern: re.Pattern[str] | None) -> Event:
    verb = _tail(_text(statement, "verb", "id") or "").lower()
    target = _text(statement, "object", "id") or ""
    if not verb or not _at(statement, "actor"):
        return Event(problem="it is not JSON with an actor and a verb")
    key = _text(statement, "id")
    known = Event(key and key.lower(), _text(statement, "timestamp") or _text(statement, "stored"))
    if verb == VOIDED:
        return known._replace(event_name=VOIDED, voids=target.lower())

    context = _at(statement, "context")
    moodle_event = _text(context, "extensions", _MOODLE, "event_name") or ""
    component, _, name = moodle_event.strip("\\").partition("\\event\\")
    actor = _person(_at(statement, "actor"))
    if _at(statement, "actor", "objectType") == "Group":
        raise NotAnEvent("the actor is a group")
    if actor == "anonymous":
        raise NotAnEvent("anonymous")
    if verb in _PASSIVE_VERBS and actor != _person(_at(context, "instructor")):
        raise NotAnEvent("done to the actor")
    # Moodle logs one event for a quiz, and its plugin adds a statement for each question.
    if verb == "answered" and name.endswith("_submitted"):
        raise NotAnEvent("part of another statement")

    lms_course_id, code = _course(statement, course_pattern)
    tool = _TOOL.search(f"{moodle_event} {target}")
    number = _NUMBER.search(target)
    is_home = target == lms_course_id
    return known._replace(
        lms_user_id=actor,
        lms_course_id=lms_course_id,
        code=code,
        event_name=name or verb,
        label="home" if is_home else tool[1] if tool else _type(_at(statement, "object")),
        object_id=None if is_home else int(number[1]) if number else zlib.crc32(target.encode()),
        staff_only=name in moodle_events.STAFF or f"{component}/{name}" in moodle_events.STAFF,
    )


def _person(agent: Any) -> str | None:
    mailbox = _text(agent, "mbox")
    return (
        _text(agent, "account", "name")
        or (mailbox and mailbox.lower().removeprefix("mailto:"))
        or _text(agent, "mbox_sha1sum")
        or _text(agent, "openid")
    )


def _course(statement: Any, pattern: re.Pattern[str] | None) -> tuple[str | None, str | None]:
    """The course's id and its code. The context comes first, as a package may be typed a course."""
    around = _at(statement, "context", "contextActivities")
    groups = [_at(around, part) for part in ("parent", "grouping", "category", "other")]
    activities = [
        activity
        for group in [*groups, _at(statement, "object")]
        for activity in (group if isinstance(group, list) else [group])
        if _text(activity, "id")
    ]
    addresses = [str(activity["id"]) for activity in activities]
    if pattern:
        code = next((found[1] for found in map(pattern.search, addresses) if found), None)
        return code, code
    area = _at(statement, "context", "extensions", f"{_JISC}courseArea")
    for name in ("uddModInstanceID", "vle_mod_id"):
        if code := _text(area, _JISC + name) or _text(area, name):
            return code, code
    for address, activity in zip(addresses, activities, strict=True):
        if _type(activity) == "course":
            codes = (_text(activity, "definition", "extensions", name) for name in _CODES)
            return address, next(filter(None, codes), _tail(address))
    within = next((found[0] for found in map(_IN_ADDRESS.match, addresses) if found), None)
    return within, within and _tail(within)


def _type(activity: Any) -> str:
    return _tail(_text(activity, "definition", "type") or "").lower()


@lru_cache(maxsize=10_000)
def _tail(address: str) -> str:
    """What an IRI names: its id parameter, or else its last part."""
    found = _ID_PARAMETER.search(address)
    return unquote(found[1] if found else re.split("[/:#]", address.rstrip("/"))[-1])


def _text(value: Any, *path: str) -> str | None:
    found = _at(value, *path)
    return str(found).strip() or None if isinstance(found, str | int) else None


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
