"""The faults that a user can put right. Each message is shown as it is, with no traceback."""


class StillhereError(Exception):
    """The command could not finish, and the last good output stands."""

    exit_status = 1


class DataError(StillhereError):
    """A source holds something that cannot be used."""


class DamagedFileError(StillhereError):
    """A warehouse or a backup is not what DuckDB wrote."""


class TransientError(StillhereError):
    """A fault that may clear by itself, such as a dropped connection, and so is worth a retry."""


class SettingsError(StillhereError):
    """The settings or the command line are wrong."""

    exit_status = 2
