"""What a night's extracts leave unsettled. Each question is asked once, for all the files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from stillhere.tasks.base.findings import name_some
from stillhere.tasks.base.questions import BLANK, Question, toml_key, toml_line
from stillhere.tasks.settings import Settings
from stillhere.tasks.sources.header import fold
from stillhere.tasks.sources.registrar import marks
from stillhere.tasks.sources.registrar.codes import Meanings, code
from stillhere.tasks.sources.registrar.systems import SYSTEMS

# A text may have been typed, so it is quoted only if it looks like a code or a few students share
# it, and never where there are so many that they may be names.
_CODE = r"[A-Z]{1,4}[0-9]?[+*-]?|[0-9]{1,2}"
_LABEL = r"[^@\d]{1,30}\d{0,2}"
_SHARED_BY, _MOST_CODES = 3, 30
# What an unknown grade most likely means. A fail is never suggested.
_LIKELY = {
    "withdrawn": r"W[A-Z]?|DEM",
    "pass": r"[AB][+-]?|C\+?|HD|D[NI]|DIS|CRE?|P[ASC]?|PAS|[CR]P|SAT|H[123]A?",
    "unknown": r"I|I[PNC]C?|AUD?|DEF|N[RG]|TB[AC]",
}
_AS_STATUS = {"refunded": "dropped", "unknown": "enrolled", "over": "enrolled"}


@dataclass
class _Unknown:
    """The codes of one column that have no meaning."""

    # Each code, as a file has it and with the most students who have it in one file.
    texts: dict[str, tuple[str, int]] = field(default_factory=dict)
    where: str = ""
    rows: int = 0

    def note(self, rows: pl.DataFrame, column: str, file: str) -> None:
        if rows.is_empty():
            return
        counted = rows.group_by(code=code(pl.col(column))).agg(
            pl.min(column), pl.col("student_id").n_unique()
        )
        for key, text, students in counted.rows():
            self.texts[key] = max((text, students), self.texts.get(key, ("", 0)), key=_students)
        self.where = f"in {rows.height:,} of the rows of {file}, first at row {rows['row'][0]}"
        self.rows = rows.height

    def quotable(self, shared_by: int) -> dict[str, str]:
        return {
            key: text
            for key, (text, students) in sorted(self.texts.items())
            if len(self.texts) <= _MOST_CODES
            and (
                re.fullmatch(_CODE, text) or (students >= shared_by and re.fullmatch(_LABEL, text))
            )
        }


@dataclass
class Doubts:
    meanings: Meanings
    source: str
    # What `check` asks is stored nowhere, so it may quote a status that only one student has.
    is_rehearsal: bool
    _statuses: _Unknown = field(default_factory=_Unknown)
    _grades: _Unknown = field(default_factory=_Unknown)
    _status_header: str = ""
    _status_matters: bool = False
    _terms: dict[str, set[str]] = field(default_factory=dict)
    _others: dict[str, Question] = field(default_factory=dict)

    def note(self, rows: pl.DataFrame, file: str, headers: dict[str, str]) -> None:
        """Look at a file's good rows, once they have outcomes."""
        self._grades.note(rows.drop_nulls("unknown_grade"), "unknown_grade", file)
        codes = set(rows["status_code"].drop_nulls().unique())
        unclear = [key for key in codes if key not in self.meanings.statuses or self._moved(key)]
        if unclear:
            odd = rows.filter(pl.col("status_code").is_in(unclear))
            self._statuses.note(odd, "status", file)
            self._status_header = headers["status"]
            # The one status that everybody has sets nobody apart.
            is_everyones = (
                odd.height == rows.height
                and len(codes) == 1
                and not (self.meanings.own_statuses or self.meanings.system.statuses)
                and self._likely_status(unclear[0]) in (BLANK, "enrolled")
            )
            # With only a date of leaving, the status tells a drop from a withdrawal.
            is_unsettled = odd["is_open"] | (
                odd["state"].eq("withdrawn") & ~odd["marked_withdrawn"]
            )
            fits_nothing = len(unclear) == len(codes) and bool(self.meanings.own_statuses)
            self._status_matters |= (is_unsettled.any() and not is_everyones) or fits_nothing
        for question in (self._direction(rows, file), self._dates(rows, file, headers)):
            if question:
                self._others[question.check_name] = question

    def note_terms(self, rows: pl.DataFrame, header: str, settings: Settings) -> None:
        """Look at the courses' codes beside a column of terms that the settings do not name."""
        for course, term in rows.drop_nulls().unique().rows():
            if not settings.matching.module_and_term(course)[1]:
                self._terms.setdefault(course, set()).add(fold(term))
        merged = [course for course, terms in self._terms.items() if len(terms) > 1]
        unsure = [course for course in self._terms if not settings.own_calendar(course).start]
        if merged or unsure:
            fault = "are in several terms" if merged else "hold no term"
            text = (
                f"The codes of {name_some(merged or unsure)} {fault}, and the column {header} is "
                "not read, so one term's rows would be taken for another's. If it is not the "
                """course's term, put term = "" in columns instead."""
            )
            line = toml_line("columns", {"term": header})
            self._others["terms"] = self._question("terms", text, line, stops=bool(merged))

    def note_no_status(self, file: str, rows: int) -> None:
        if rows:
            text = (
                f"{file} has no status that is known by its header, so any who dropped or are on a "
                'waiting list count as enrolled. If it lists none of those, put status = "" in '
                "columns instead."
            )
            line = toml_line("columns", {"status": BLANK})
            self._others["no_status"] = self._question("no_status", text, line, stops=False)

    def questions(self) -> Iterator[Question]:
        if self._statuses.rows:
            yield self._about_statuses()
        if self._grades.rows:
            yield self._about_grades()
        yield from self._others.values()

    def _about_statuses(self) -> Question:
        found = self._statuses
        moved = {key: found.texts[key][0] for key in sorted(found.texts) if self._moved(key)}
        quoted = found.quotable(1 if self.is_rehearsal else _SHARED_BY) | moved
        stops = self._status_matters or bool(moved)
        text = (
            f"The status column, {self._status_header}, has a status that is not known"
            f"{_listed(quoted)} {found.where}. "
        )
        if moved:
            text += (
                f"`grades` gives a meaning to {', '.join(moved.values())}, but applies only to "
                "grades: move what is a status to `statuses`. "
            )
        text += (
            "A status is enrolled, withdrawn, dropped (left in time, and so no failure) or "
            "waitlisted. "
        )
        if not stops:
            text += (
                "Until it is mapped, those students count as enrolled, and their results stand. "
            )
        if len(quoted) < len(found.texts) and not self.is_rehearsal:
            text += (
                "`stillhere check` shows the others. " if quoted else "`stillhere check` shows it. "
            )
        text += (
            "If the column holds results, map it as result in columns; if it is about something "
            'else, put status = "" there.'
        )
        likely = {each: self._likely_status(key) for key, each in sorted(quoted.items())}
        line = toml_line("statuses", likely or {"the status": BLANK})
        return self._question("unknown_statuses", text, line, stops=stops, rows=found.rows)

    def _about_grades(self) -> Question:
        found = self._grades
        quoted = found.quotable(_SHARED_BY)
        text = (
            f"There is an unknown grade{_listed(quoted)} {found.where}. It gives no outcome until "
            "it is mapped to pass, fail, withdrawn, dropped or unknown."
        )
        likely = {each: _likely_grade(key) for key, each in quoted.items()}
        line = toml_line("grades", likely or {"the grade": BLANK})
        return self._question("unknown_grades", text, line, stops=False, rows=found.rows)

    def _direction(self, rows: pl.DataFrame, file: str) -> Question | None:
        if self.meanings.best_mark is not None or not (counts := marks.mostly_failed(rows)):
            return None
        text = (
            f"In {file}, a pass_mark of {self.meanings.pass_mark:g} fails {counts[0]:,} of "
            f"{counts[1]:,} marks, so the scale may be one on which low is good. Give the best "
            "mark that a student can get, such as 1.0 if low is good, or else full marks."
        )
        return self._question("scale_direction", text, f'best_mark = "{BLANK}"', stops=True)

    def _dates(self, rows: pl.DataFrame, file: str, headers: dict[str, str]) -> Question | None:
        courses = rows.filter("has_rival_dates")["course_id"].drop_nulls()
        if courses.is_empty():
            return None
        keys = [key for key in ("start_date", "end_date") if key in headers]
        text = (
            f"In {file}, the rows of {name_some(courses)} differ in "
            f"{' or '.join(headers[key] for key in keys)}. If they are of several sections, name "
            "the column that tells those apart. If the dates are not the course's, put "
            f"""{" and ".join(f'{key} = ""' for key in keys)} in columns instead."""
        )
        line = toml_line("columns", {"class_number" if "section" in headers else "section": BLANK})
        return self._question("section_dates", text, line, stops=True)

    def _question(
        self, check: str, text: str, line: str, *, stops: bool, rows: int | None = None
    ) -> Question:
        table = f"sources.{toml_key(self.source)}"
        return Question(check, text, table, (line,), stops=stops, rows=rows)

    def _moved(self, status: str) -> bool:
        """Whether only `grades` says what the settings take a status to mean."""
        meanings = self.meanings
        if status in meanings.own_statuses or status not in meanings.own_grades:
            return False
        if status not in meanings.statuses:
            return True
        # A system's single letters are grades too.
        meant, known = meanings.own_grades[status], meanings.statuses[status]
        return len(status) > 1 and _AS_STATUS.get(meant, meant) != _AS_STATUS.get(known, known)

    def _likely_status(self, status: str) -> str:
        """A letter is suggested only under its own system's header: W is not always the same."""
        by_header, by_code = None, None
        for system in SYSTEMS.values():
            if fold(self._status_header) in map(fold, system.columns.get("status", [])[:1]):
                by_header = system.by_status.get(status)
            if len(status) > 1 and status not in self.meanings.statuses:
                by_code = by_code or system.by_status.get(status)
        stated = self.meanings.own_grades.get(status)
        leaving = stated if stated in ("withdrawn", "dropped", "refunded") else None
        meant = by_header or leaving or by_code or stated
        return BLANK if meant in (None, "pass", "fail") else _AS_STATUS.get(str(meant), str(meant))


def _likely_grade(grade: str) -> str:
    return next((meant for meant, codes in _LIKELY.items() if re.fullmatch(codes, grade)), BLANK)


def _listed(quoted: dict[str, str]) -> str:
    return f" ({', '.join(quoted.values())})" if quoted else ""


def _students(entry: tuple[str, int]) -> int:
    return entry[1]
