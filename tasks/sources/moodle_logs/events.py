"""Who did what in each row of the report. No name or description goes further than this."""

import polars as pl

from stillhere.tasks.settings import moodle_events
from stillhere.tasks.sources.moodle_logs import naming
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id

# Moodle writes "The user with id '12'", and plugins such things as "Student with id 12".
_USER = r"(?i:the )?(?i:user|student|learner|teacher)(?: with)?(?: the)? ?(?i:id)?:? ?'?(-?\d+)'?"
# Typed text comes late in a description, so what decides a row is matched from its start.
_SUBJECT = rf"^{_USER},? ?(?:has |have )?"
# The user named first had something done to them, by Moodle or by whoever is named after "by".
_PASSIVE_VOICE = r"^(?:had|been|was|received|earned|completed the course with)\b"
_AGENT = rf"ed by {_USER}"
# Moodle has long filled this sentence in the wrong way round, with the reviewer first.
_REVIEW = r"^had their attempt with id '\d+' reviewed by"
# "X as Y", in the languages that can be recognised even where Y never appears alone.
_LOGGED_IN_AS = r"^.+? (?:as|en tant que|als|como|come|som|jako|ως|как|بصفة) (.+)$"
_GUEST = "Guest user"
_ORIGINS = ["web", "ws", "cli", "restore"]

# Stored ids are compared with new ones for years, so these two must never change.
_USER_IN_ID = r"(?:[Tt]he )?[Uu]ser (?:with )?(?:the )?(?:id|ID)?:? ?'?(-?\d+)'?"
_EVENTS_IN_ID = [
    *("user_graded", "course_module_completion_updated"),
    *("notification_sent", "webservice_function_called"),
]

_text, _deed, _event = pl.col("description"), pl.col("deed"), pl.col("event")
_user = pl.col("lms_user_id")


def interpret(rows: pl.DataFrame, by_pseudonym: bool) -> pl.DataFrame:
    """Each row as a staged event, but for its time and id.

    Two more columns are `detail`, which tells it from other events of the same user and time in
    a download of any language, and `moodle_course`, the course's id if the row gives it away.
    """
    rows = rows.with_columns(
        # Some versions of Moodle leave the quotes escaped for HTML.
        _text.str.replace_all(r"&#0?39;|&apos;|&quot;|[‘’\"]", "'").str.replace_all(r"\s+", " "),
        shown=pl.col("student_id" if by_pseudonym else "user"),
    ).with_columns(deed=_text.str.replace(_SUBJECT, ""), actor=_actor())
    rows = rows.with_columns(event=naming.event_names(rows["deed"], rows["event_name"]))

    shown = pl.col("shown")
    impersonated = shown.str.contains(_LOGGED_IN_AS)
    if by_pseudonym:
        rows = rows.with_columns(lms_user_id=plain_id(shown.str.replace(_LOGGED_IN_AS, "$1")))
        rows = rows.with_columns(pl.when(_user != _GUEST).then(_user))
        # A pseudonymised file need not agree with its descriptions, or have any.
        ids = pl.lit("")
    else:
        rows = rows.with_columns(lms_user_id=_moodle_user())
        impersonated |= _has_a_longer_name()
        # The users' own ids are left out, or a digest of this would undo their hashing.
        others = _text.str.replace_all(_USER_IN_ID, "").str.extract_all(r"id '\d+'")
        ids = others.list.eval(pl.element().sort()).list.join("")
    staff_only = _event.is_in(moodle_events.STAFF) | (
        _event.is_in(moodle_events.STAFF_IF_TO_ANOTHER) & _is_to_another()
    )
    return rows.select(
        "file",
        "row",
        "lms_user_id",
        event_name=_event.str.replace(r".*/", ""),
        problem=pl.coalesce("problem", pl.when(is_rounded(_user)).then(pl.lit(ROUNDED))),
        lms_course_id="course_id",
        kind=naming.kind(_event, _deed, rows["component"]),
        # A completion would show who has answered a survey.
        object_id=pl.when(_event != "course_module_completion_updated").then(
            _text.str.extract(r"course module (?:with )?id '([0-9]{1,18})'").cast(pl.Int64)
        ),
        origin=_origin(),
        impersonated=impersonated.fill_null(False),
        staff_only=staff_only,
        anonymous=naming.is_of_survey(_deed, rows["component"], rows["event_name"]) & ~staff_only,
        detail=pl.concat_str(_event.is_in(_EVENTS_IN_ID), ids, ignore_nulls=True),
        moodle_course=pl.when(_event == "course_viewed").then(
            _deed.str.extract(r"course with id '(\d+)'")
        ),
    )


def _actor() -> pl.Expr:
    """The id of whoever the description says did it."""
    is_active = ~_text.str.replace(_SUBJECT, "").str.contains(_PASSIVE_VOICE)
    return (
        pl.when(_text.str.contains(_SUBJECT) & is_active)
        .then(_text.str.extract(_SUBJECT))
        .otherwise(_text.str.extract(_AGENT))
    )


def _moodle_user() -> pl.Expr:
    """The actor or, where that is in doubt, the one user who bears the row's name in other rows."""
    actor, is_review = pl.col("actor"), _deed.str.contains(_REVIEW)
    person = pl.when(~actor.str.contains(r"^(0+|-\d+)$") & ~is_review).then(actor)
    namesake = pl.when(person.min() == person.max()).then(person.min()).over("shown")
    namesake = pl.when(pl.col("shown").is_not_null()).then(namesake)
    return (
        pl.when(is_review)
        .then(pl.when(namesake == actor).then(actor).otherwise(_text.str.extract(_SUBJECT)))
        .when(actor.is_null() & ~_text.str.contains(_SUBJECT))
        .then(namesake)
        .otherwise(person)
    )


def _has_a_longer_name() -> pl.Expr:
    """In any language, "X as Y" is a name that holds the one that the user otherwise has."""
    shown = pl.col("shown")
    own = shown.sort_by(shown.str.len_chars(), shown, nulls_last=True).first().over(_user)
    longer = shown.str.count_matches(" ") >= own.str.count_matches(" ") + 2
    return _user.is_not_null() & longer & shown.str.contains(own, literal=True)


def _is_to_another() -> pl.Expr:
    """Whether the description, or else the column Affected user, names a second person."""
    named = _text.str.extract_all(_USER).list.eval(pl.element().str.extract(r"([1-9]\d*)"))
    named = named.list.drop_nulls()
    by_description = pl.when(named.list.len() > 1).then(named.list.n_unique() > 1)
    affected = pl.col("affected_user")
    # A pseudonymised file may have a pseudonym for "-" too, which a view of the course shows.
    nobody = affected.filter(_event == "course_viewed").mode().min()
    by_column = (affected != pl.col("shown")) & affected.ne_missing(nobody)
    return pl.coalesce(by_description, by_column, False)


def _origin() -> pl.Expr:
    """A column in which no row has one of Moodle's origins is some other column."""
    origin = pl.col("origin").str.to_lowercase()
    is_known = origin.is_in(_ORIGINS)
    return (
        pl.when(is_known)
        .then(origin)
        .when(origin.is_not_null() & is_known.any())
        .then(pl.lit("other"))
        .otherwise(pl.lit("web"))
    )
