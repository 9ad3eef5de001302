"""Where reports go on disk: safe names, all-or-nothing replacement, and how many are kept."""

import hashlib
import re
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

from filelock import FileLock, Timeout

from stillhere.tasks.advising.pages import LATEST
from stillhere.tasks.base import files, timeouts
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.settings import Settings

_MAX_NAME = 60
_HAS_TITLES = ".titles"
_UNSAFE = re.compile(r"[^A-Za-z0-9_-]+")
_PLAIN = re.compile(r"\w[\w-]*(\.[\w-]+)*", re.ASCII)
# Names that Windows reserves, and names that could be another's with its digest.
_TAKEN = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*-[0-9a-f]{12}", re.IGNORECASE)


def folder_names(codes: Collection[str]) -> dict[str, str]:
    """A name for each code that is safe in a URL and distinct on any file system."""
    uses = Counter(code.lower() for code in codes)
    names = {}
    for code in codes:
        is_plain = _PLAIN.fullmatch(code) and len(code) <= _MAX_NAME and not _TAKEN.fullmatch(code)
        if is_plain and uses[code.lower()] == 1:
            names[code] = code
        else:
            stem = _UNSAFE.sub("-", code).strip("-")[:_MAX_NAME] or "x"
            names[code] = f"{stem}-{hashlib.sha256(code.encode()).hexdigest()[:12]}"
    return names


def link(original: Path, folder: Path) -> None:
    """Put a file in another folder too, using no more space where the file system allows."""
    files.link_or_copy(original, folder / original.name)


def kept_dates(settings: Settings) -> list[date]:
    """The dates that have a report, oldest first."""
    dates = []
    for page in settings.reports_dir.glob("????-??-??/index.html"):
        with suppress(ValueError):
            dates.append(date.fromisoformat(page.parent.name))
    return sorted(dates)


def note_titles(settings: Settings, folder: Path, *, has_titles: bool) -> None:
    """Mark a new report that has titles. Once they have been removed, such reports go too."""
    if has_titles:
        (folder / _HAS_TITLES).touch()
    else:
        for mark in list(settings.reports_dir.glob(f"????-??-??/{_HAS_TITLES}")):
            mark.parent.rename(folder.parent / f"titled-{mark.parent.name}")


@contextmanager
def locked(settings: Settings) -> Iterator[None]:
    """Take it before opening the published tables, so that no report outlasts a `forget`."""
    reports = settings.reports_dir
    reports.mkdir(exist_ok=True)
    try:
        lock = FileLock(reports / ".lock").acquire(timeouts.WORK_SECONDS)
    except Timeout:
        raise StillhereError(
            f"Another stillhere command is stuck writing to {reports}. End it, and try again."
        ) from None
    with lock:
        yield


def remove_all(settings: Settings) -> list[date]:
    """Wait for any that is being written, and give the dates that had one."""
    with locked(settings):
        dates, reports = kept_dates(settings), settings.reports_dir
        for path in [reports / LATEST, *reports.glob(".finished.*")]:
            path.unlink(missing_ok=True)
        for path in [*reports.glob("????-??-??"), *reports.glob(".work")]:
            shutil.rmtree(path)
    return dates


@contextmanager
def replacing(settings: Settings, as_of: date) -> Iterator[Path]:
    """An empty folder that becomes the date's report if the block ends well. Hold the lock."""
    reports = settings.reports_dir
    work, target = reports / ".work", reports / str(as_of)
    _clear(work)
    # A project from release 0.2.0 has students' details here, which retention would not reach.
    for kept in reports.glob(".finished.*"):
        kept.unlink()
    try:
        (work / "new").mkdir(parents=True)
        yield work / "new"
        if target.exists():
            target.rename(work / target.name)
        (work / "new").rename(target)
        # A report just asked for is spared, however old its date.
        for day in set(kept_dates(settings)[: -settings.report.keep]) - {as_of}:
            (reports / str(day)).rename(work / f"spent-{day}")
    finally:
        _clear(work)
        link_the_latest(settings)


def link_the_latest(settings: Settings) -> None:
    latest = settings.reports_dir / LATEST
    if dates := kept_dates(settings):
        with files.replacing(latest) as draft:
            draft.symlink_to(str(dates[-1]), target_is_directory=True)
    else:
        latest.unlink(missing_ok=True)


def _clear(work: Path) -> None:
    """Delete the work folder, first putting back a report that was moved aside for nothing."""
    for aside in work.glob("????-??-??"):
        if not (work.parent / aside.name).exists():
            aside.rename(work.parent / aside.name)
    if work.exists():
        shutil.rmtree(work)
