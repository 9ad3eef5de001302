"""What every incident has, and the exports that it changes."""

from dataclasses import dataclass, replace
from datetime import date
from io import BytesIO
from pathlib import Path

import polars as pl

from stillhere.tasks.simulation.export import CONFIG, EXPORTS
from stillhere.tasks.simulation.incidents.moodle_site import MoodleSite


@dataclass
class Exports:
    """The settings, the learning platform and the registrar's extracts at the end of a day."""

    day: date
    settings: str
    lms: MoodleSite
    extracts: dict[date, pl.DataFrame]

    def copy(self) -> "Exports":
        return replace(self, lms=self.lms.copy(), extracts=dict(self.extracts))

    def write(self, folder: Path) -> None:
        """Make them a project's settings and exports. A file that is right already is left."""
        tables = self.lms.files() | {f"jade/jade_{d}": rows for d, rows in self.extracts.items()}
        files = {folder / EXPORTS / f"{name}.parquet": rows for name, rows in tables.items()}
        for path in set(folder.glob(f"{EXPORTS}/*/*")) - files.keys():
            path.unlink()
        for path, rows in files.items():
            rows.rechunk().write_parquet(content := BytesIO())
            if not path.exists() or path.read_bytes() != content.getvalue():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.getvalue())
        (folder / CONFIG).write_text(self.settings, encoding="utf-8")


@dataclass(frozen=True)
class Incident:
    """Something that happens just after midnight on a day, and shows in all later exports."""

    on: date

    def apply(self, exports: Exports, before: Exports) -> None:
        """Change the exports of that day or a later one. `before` has those of the day before."""

    def strike(self, folder: Path) -> None:
        """Change the project's own files, once."""

    def affected(self, day: date) -> pl.Expr:
        """Which rows, by course_id and student_id, no pipeline could keep as they were."""
        return pl.lit(False)

    def old_names(self) -> dict[str, str]:
        """For each student id or course code that it brings in, the one that it replaces."""
        return {}
