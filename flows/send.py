"""The morning's flow, which mails the advisers and, if the site says so, the students."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.flows.dates import local_now
from stillhere.flows.orchestration import flow
from stillhere.tasks.advising import notices
from stillhere.tasks.advising.store import Store
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.files import keep_files_private
from stillhere.tasks.settings import Settings


@flow(name="stillhere-send")
def send(config: Path) -> str:
    """Tell each adviser, once for each list, how many students wait. Mail last night's messages.

    Args:
        config: The settings file.
    """
    settings = load_settings(config)
    keep_files_private()
    jobs: list[Callable[[], str]] = []
    if settings.web.staff or not settings.messages.send:
        jobs.append(partial(notices.send, settings, local_now(settings)))
    if settings.messages.send:
        jobs.append(partial(_mail_students, settings))
    # Neither's fault keeps back the other's mail.
    lines, faults = [], []
    for job in jobs:
        try:
            lines.append(job())
        except StillhereError as error:
            lines.append(str(error))
            faults.append(error)
    if faults:
        faults[0].args = ("\n".join(lines),)
        raise faults[0]
    return "\n".join(lines)


def _mail_students(settings: Settings) -> str:
    # A site that mails only its advisers need not wait for the models' libraries to load.
    from stillhere.tasks.delivery.letters import mailing

    try:
        return mailing.send(settings, partial(local_now, settings))
    finally:
        _publish_states(settings)


def _publish_states(settings: Settings) -> None:
    """So that advisers see this morning what was sent. A run that is under way does it itself."""
    from stillhere.flows.session import open_run
    from stillhere.tasks import messages
    from stillhere.tasks.delivery import report
    from stillhere.tasks.delivery.letters.drafts import are_published
    from stillhere.tasks.warehouse.lock import writer_is_active

    if (
        not Store(settings.web_store).exists
        or are_published(settings)
        or writer_is_active(settings)
    ):
        return
    with open_run(settings, "send") as run:
        with run.ctx.db.transaction():
            messages.settle(run.ctx)
        run.publish()
        for day in report.kept_dates(settings)[-1:]:
            run.step("report", report.write, settings, day, run.ctx.db)
