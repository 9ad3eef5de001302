"""The faults that a user can put right. Each message is shown as it is, with no traceback."""

import traceback
from collections.abc import Sequence
from errno import errorcode
from os import strerror
from pathlib import Path


class StillhereError(Exception):
    """The command could not finish, and the last good output stands."""

    exit_status = 1


class DataError(StillhereError):
    """A source holds something that cannot be used."""


class MissingColumnsError(DataError):
    """A file lacks columns, which may be there under other headers."""

    def __init__(self, message: str, file: str = "", columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.file, self.columns = file, columns


class DamagedFileError(StillhereError):
    """A warehouse or a backup is not what DuckDB wrote."""


class TransientError(StillhereError):
    """A fault that may clear by itself, such as a dropped connection, and so is worth a retry."""


class SettingsError(StillhereError):
    """The settings or the command line are wrong."""

    exit_status = 2


def sentence(error: BaseException) -> str:
    """What may be kept of any error. Another library's text can quote a row, so it is left out."""
    if isinstance(error, StillhereError):
        return str(error)
    package = Path(__file__).parents[2]
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if Path(frame.filename).is_relative_to(package)]
    place = f" at {Path(ours[-1].filename).relative_to(package)}:{ours[-1].lineno}" if ours else ""
    return (
        f"An unexpected {type(error).__name__} was raised{place}. Its text may quote a student's "
        "data, so it is shown only when the command is run in a terminal."
    )


def storage_reason(error: Exception) -> str:
    """Why a file could not be used, in the operating system's words and none of a library's."""
    reasons = [strerror(number) for number in errorcode if strerror(number) in str(error)]
    reason = max(reasons, key=len, default=type(error).__name__)
    file = getattr(error, "filename", None)
    return f"{reason}: {file}" if file else reason
