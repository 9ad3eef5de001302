"""Offerings whose place was deleted, or went with a rebuilt site, while they were running."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from stillhere.tasks.core.courses.links import Span
from stillhere.tasks.core.courses.offering import Offering
from stillhere.tasks.core.holds import Hold
from stillhere.tasks.settings import Settings


def settle(settings: Settings, offering: Offering, span: Span) -> list[Hold]:
    """Close the offering if it is declared cancelled, or else hold it: its class looks silent."""

    def day_of(seconds: int) -> date:
        return datetime.fromtimestamp(seconds, ZoneInfo(settings.timezone)).date()

    course_id, (start, end) = offering.course_id, span
    losses = [use.lost_at or 0 for use in offering.uses]
    lost_on = day_of(max(losses)) if losses and all(losses) else None
    built_on = day_of(min((use.site_from for use in offering.uses), default=0))
    if settings.matching.is_cancelled(course_id):
        offering.closed_on = offering.closed_on or lost_on or start
        return []
    if lost_on and lost_on < end:
        since = lost_on
        or_else = ", or give its new code in the crosswalk" if offering.has_registrar else ""
        message = (
            f"{course_id} has been gone from the LMS since about {since}, when it was deleted or "
            f"the site was rebuilt, so it is held. Restore it under its code{or_else}. If it is "
            f'over, set cancelled = ["{course_id}"] under [matching].'
        )
    elif not offering.has_registrar and start < built_on <= end:
        since = built_on
        message = (
            f"{course_id} began before the site was rebuilt, about {since}, and nothing says whose "
            f"its old accounts were, so it is held. To score it from then on, set start = {since} "
            f'under [courses."{course_id}"].'
        )
    else:
        return []
    return [Hold(course_id, "lms_course_gone", since, message)]
