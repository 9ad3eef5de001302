"""What goes wrong between the learning platform and its export. The students go on as before."""

from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from stillhere.tasks.simulation.incidents.incident import Exports, Incident


@dataclass(frozen=True)
class TableCut(Incident):
    """For a week a table is read half written. `contents` is a key of moodle_site.CONTENTS."""

    contents: str
    share: float = 0.25

    def apply(self, exports: Exports, before: Exports) -> None:
        if exports.day < self.on + timedelta(7):
            exports.lms.cut(self.contents, self.share)


@dataclass(frozen=True)
class ExportStopped(Incident):
    """The export job stops, and leaves its last files in place."""

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.lms = before.lms


@dataclass(frozen=True)
class OnlyCronLogged(Incident):
    """People's events stop reaching the log, while the site's scheduled jobs still write to it."""

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.lms.log_only_cron(self.on)


@dataclass(frozen=True)
class LogPurged(Incident):
    """From now on the platform keeps its log for only so many days."""

    days: int

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.lms.purge_log(exports.day - timedelta(self.days))


@dataclass(frozen=True)
class StudentIdsBlanked(Incident):
    """A failed synchronisation empties the student id of every account."""

    def apply(self, exports: Exports, before: Exports) -> None:
        students = pl.concat(rows["USER_ID"] for rows in exports.extracts.values()).drop_nulls()
        exports.lms.set_student_ids(dict.fromkeys(students), self.on)
