"""Showing a night's messages as they would read."""

from collections import Counter
from datetime import date
from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.flows.dates import as_of_or_yesterday
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.delivery.letters import drafts
from stillhere.tasks.delivery.letters.wording import Writer, copy_templates
from stillhere.tasks.messages.states import PREVIEW


def as_they_read(config: Path, as_of: date | None) -> str:
    settings = load_settings(config)
    writer = Writer(settings)
    day, messages = drafts.of_night(settings, as_of and as_of_or_yesterday(settings, as_of))
    if not messages:
        return f"No message was chosen as of {day}. Only `stillhere run` chooses any."
    stop_url = f"{settings.web.url or 'https://stillhere.example.edu'}/stop/…"
    parts = []
    for message in messages:
        draft = message.draft
        letter = writer.write(draft, stop_url)
        about = f"Student {draft.student_id}: {draft.items[0].kind}, {message.state}"
        parts.append(f"── {about} ──\nSubject: {letter.subject}\n\n{letter.text}")
    states = Counter(message.state for message in messages)
    counts = ", ".join(f"{count:,} {state}" for state, count in states.most_common())
    if PREVIEW in states:
        ending = " A preview is from a run for another date than yesterday, and is never sent."
    else:
        is_off = not settings.messages.channel
        ending = " None is mailed unless send is true under [messages]." * is_off
    return "\n".join([*parts, f"Messages as of {day}: {counts}.{ending}"])


def start_templates(folder: Path) -> str:
    try:
        copied = copy_templates(folder)
    except OSError as error:
        raise SettingsError(
            f"{folder} cannot be written ({error.strerror}); name another."
        ) from None
    return (
        f"Copied {len(copied)} templates into {folder}, and replaced none. Edit them, set "
        "templates under [messages] to that folder, and do `stillhere check`."
    )
