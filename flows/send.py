"""The morning's flow, which mails the advisers."""

from pathlib import Path

from stillhere.flows.config import load_settings
from stillhere.flows.dates import local_now
from stillhere.flows.orchestration import flow
from stillhere.tasks.advising import notices
from stillhere.tasks.base.files import keep_files_private


@flow(name="stillhere-send")
def send(config: Path) -> str:
    """Tell each adviser, once for each list, how many students wait.

    Args:
        config: The settings file.
    """
    settings = load_settings(config)
    keep_files_private()
    return notices.send(settings, local_now(settings))
