"""Which data set each file holds, and the day on which it was delivered."""

import re
import zipfile
from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.base.findings import Finding, name_some
from stillhere.tasks.ingest.memory import Version
from stillhere.tasks.sources.brightspace.data_sets import DATA_SETS, STATES, VISITS
from stillhere.tasks.sources.tabular import SUFFIXES, find_files, has_suffix, reading

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

# Each data set's files, by their names within the source's folder.
Found = dict[str, dict[str, Path]]

# Such as Users.zip or 2024-03-01_GradeObjectsDifferential.csv, but not Grade Objects Log.
_NAMES = {
    name: re.compile(rf"(?<![a-z])(?<!run.){'.?'.join(each.title.split())}(?!.?log)", re.IGNORECASE)
    for name, each in DATA_SETS.items()
}
_DAY = re.compile(r"(?<!\d)(20\d\d)[-_. ]?([01]\d)[-_. ]?([0-3]\d)(?=(?:\d{4}|\d{6})?(?!\d))")
_SCHEMA = {
    "file": pl.String,
    "seen_at": pl.Int64,
    "place": pl.Int64,
    "is_opening": pl.Boolean,
    "is_new": pl.Boolean,
}


def find(intake: "Intake", folder: Path) -> Found:
    """A file belongs to the set that it, its folder or the table zipped in it is named after."""
    if not folder.is_dir():
        raise DataError(f"There is no folder {folder}; correct the source's path.")
    found: Found = {}
    unused = []
    for path in find_files(folder / "**" / "*"):
        name = path.relative_to(folder)
        if not has_suffix(path, (*SUFFIXES, ".zip")):
            continue
        if data_set := _named([name.name]) or _named([*_zipped(path), *name.parts[-2::-1]]):
            found.setdefault(data_set, {})[name.as_posix()] = path
        else:
            unused.append(name.as_posix())
    if unused:
        message = f"These files are named after no data set that is read: {name_some(unused)}."
        intake.report(Finding("brightspace_files_unused", "info", message))
    _check_sets(intake, folder, set(found) | {_set_of(key) for key in intake.memory.versions})
    return found


def _named(names: list[str]) -> str | None:
    return next((key for name in names for key in _NAMES if _NAMES[key].search(name)), None)


def _zipped(path: Path) -> list[str]:
    if path.suffix.lower() != ".zip":
        return []
    with reading(path), zipfile.ZipFile(path) as archive:
        return archive.namelist()


def _check_sets(intake: "Intake", folder: Path, given: set[str]) -> None:
    needed = ["users", "units", *(need for name in given for need in DATA_SETS[name].needs)]
    needed += ["days"] * (given.isdisjoint(VISITS) and not intake.before.files)
    if lacking := [DATA_SETS[name].title for name in dict.fromkeys(needed) if name not in given]:
        raise DataError(
            f"{folder} has no file named after the data set {' or '.join(lacking)}; download it "
            "from Data Hub, and put it there."
        )
    if absent := [each.title for name, each in STATES.items() if name not in given]:
        message = f"These sets are not given, so what they hold is not used: {', '.join(absent)}."
        intake.report(Finding("brightspace_sets_absent", "info", message))


class Deliveries(NamedTuple):
    # One row per file. The opening ones are the earliest of a set that had not been read before.
    files: pl.DataFrame
    # The sets that have lost a file, with no full one since to make up for it.
    incomplete: list[str]


def deliveries(intake: "Intake", found: Found, newest_day: date) -> Deliveries:
    """A file goes by the date in its name, or else by the newest visit when it was first read."""
    before, now = intake.memory.versions, dict[str, Version]()
    rows, incomplete = [], []
    for data_set in STATES:
        known = {key: version for key, version in before.items() if _set_of(key) == data_set}
        files = found.get(data_set, {})
        named = {name: _day_in(name) for name in files}
        earliest = min(filter(None, named.values()), default=newest_day)
        keys, days = {}, {}
        for name, path in files.items():
            content = intake.files.content(path)
            key = keys[name] = f"{data_set}/{named[name] or ''}/{content}"
            # In a first read, the differentials come after the full file.
            unnamed = earliest if not known and _is_full(name) else newest_day
            days[name] = known[key].dates[0] if key in known else named[name] or unnamed
            now[key] = Version(content=content, dates=[days[name]])
        first_day = min(days.values(), default=None)
        for place, name in enumerate(sorted(files, key=_order)):
            is_opening = (not known or intake.replaces_history) and days[name] == first_day
            seen_at = end_of(days[name], intake.settings.timezone)
            rows.append((name, seen_at, place, is_opening, keys[name] not in known))

        full = [(days[name], keys[name] not in known) for name in files if _is_full(name)]
        present = {now[key].content for key in keys.values()}
        for key, version in known.items():
            is_made_up = any(each > (version.dates[0], False) for each in full)
            if version.content not in present and not is_made_up:
                now[key] = version
                incomplete.append(data_set)
    intake.memory.versions = now
    return Deliveries(pl.DataFrame(rows, _SCHEMA, orient="row"), sorted(set(incomplete)))


def end_of(day: date, zone: str) -> int:
    return int(datetime.combine(day, time(23, 59), ZoneInfo(zone)).timestamp())


def _set_of(key: str) -> str:
    return key.partition("/")[0]


def _is_full(name: str) -> bool:
    return "diff" not in name.lower()


def _day_in(name: str) -> date | None:
    for parts in reversed(_DAY.findall(name)):
        with suppress(ValueError):
            return date(*map(int, parts))
    return None


def _order(name: str) -> tuple[bool, list[int], str]:
    """Within a day. A browser saves a second Users.zip as Users (1).zip."""
    return not _is_full(name), list(map(int, re.findall(r"\d+", name))), name
