"""A report's list of its own pages: whom each is for, and which students it has.

The report writes it. The server and the mail go by it, and so never open a database of scores.
"""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from stillhere.tasks.advising.staff import ADVISER, HEAD, Member
from stillhere.tasks.base.errors import StillhereError

# A link in reports/ to the newest one.
LATEST = "latest"
FILE_NAME = ".pages.json"
RECORDS = "students"
# A file of records is a script, because a page that is opened from disk may load nothing else.
_OPENING, BETWEEN_RECORDS, _CLOSING = "receiveStudents([", ",\n", "]);\n"
_BEFORE_THE_ID = len('[{"student_id":')


@dataclass(frozen=True)
class Page:
    # The role that it is for, and the caseload, course or faculty.
    role: str
    name: str
    # Within the report, with a slash at the end unless it is the front page's.
    folder: str
    # The files beside its index.html that the same people may have.
    downloads: list[str]
    # Each student, with the number of the file that has their record.
    students: dict[str, int]
    # Those on the list who were still to be contacted.
    waiting: list[str]

    def is_for(self, member: Member) -> bool:
        return member.is_head or (self.role != HEAD and member.holds(self.role, self.name))


@dataclass(frozen=True)
class Report:
    root: Path
    as_of: date
    # The date and the Monday of the list that was issued, if there is one.
    listed_on: date | None
    week_of: date | None
    # By folder.
    pages: dict[str, Page]

    def save(self) -> None:
        dates = {name: getattr(self, name) for name in ("as_of", "listed_on", "week_of")}
        text = json.dumps([dates, [vars(page) for page in self.pages.values()]], default=str)
        (self.root / FILE_NAME).write_text(text, encoding="utf-8")

    def record(self, page: Page, student_id: str) -> str:
        """One student's record as JSON, without the others in its file."""
        path = self.root / page.folder / RECORDS / f"{page.students[student_id]}.js"
        text = path.read_text(encoding="utf-8").removeprefix(_OPENING).removesuffix(_CLOSING)
        read = json.JSONDecoder().raw_decode
        for record in text.split(BETWEEN_RECORDS):
            if record and read(record, _BEFORE_THE_ID)[0] == student_id:
                return record
        raise KeyError(student_id)

    def caseloads(self, member: Member, staff: list[Member]) -> list[Page]:
        """The pages of those whom they should contact. Heads have the caseloads that nobody has."""
        pages = [page for page in self.pages.values() if page.role == ADVISER]
        if not pages:
            return [self.pages[""]] if member.is_head else []
        return [
            page
            for page in pages
            if member.holds(ADVISER, page.name)
            or (member.is_head and not any(each.holds(ADVISER, page.name) for each in staff))
        ]


def write_records(folder: Path, number: int, records: str) -> Path:
    (folder / RECORDS).mkdir(exist_ok=True)
    path = folder / RECORDS / f"{number}.js"
    path.write_text(_OPENING + records + _CLOSING, encoding="utf-8")
    return path


def newest(reports: Path) -> Report:
    root = (reports / LATEST).resolve()
    try:
        dates, pages = json.loads((root / FILE_NAME).read_bytes())
    except (OSError, ValueError):
        raise StillhereError(
            f"{reports} has no report from this version yet; do `stillhere run`."
        ) from None
    days = {name: day and date.fromisoformat(day) for name, day in dates.items()}
    return Report(root, **days, pages={page["folder"]: Page(**page) for page in pages})
