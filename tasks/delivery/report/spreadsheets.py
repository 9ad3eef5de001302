"""The week's lists as a workbook and as a CSV. Either can be handed back as a contacts file."""

from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from stillhere.tasks.delivery.report.students import Students
from stillhere.tasks.delivery.report.students.directory import DETAILS
from stillhere.tasks.delivery.report.students.load import KEY
from stillhere.tasks.settings.outreach import OUTCOMES, UNASSIGNED

CSV_NAME = "outreach.csv"
NO_REASON_LEFT = "The reason for listing them no longer holds."
# A spreadsheet would run a CSV's cell that starts with one of these.
_FORMULA = r"^[=+\-@\t\r\n＝＋－＠]"
_CSV = [
    *("as_of", "position", "student_id", *DETAILS, "adviser", "course_id", "p_fail", "risk_score"),
    *("risk_change", "p_withdraw_28d", "p_alive", "last_active_date", "why_now", "reasons"),
    *("other_courses", "replayed", "withdrawn", "withdrawn_on", "do_not_contact"),
    *("risk_rank", "class_size", "outcome", "contacted_on", "course_title"),
]
# Each column's heading and width. tasks/sources/contacts.py knows the headings that it reads back.
_WHO = {
    "student_id": ("Student ID", 14),
    "name": ("Name", 22),
    "phone": ("Phone", 16),
    "email": ("Email", 24),
    "course_id": ("Course", 17),
    "course_title": ("Course title", 24),
}
_TO_CONTACT = {
    "position": ("Priority", 9),
    **_WHO,
    "p_fail": ("Chance of not passing", 11),
    "place": ("Place in the class", 11),
    "why": ("Why now", 52),
    "outcome": ("Outcome", 15),
    "contacted_on": ("Contacted on", 14),
    "follow_up_on": ("Follow up on", 14),
    "caution": ("Note", 22),
    "due_next": ("Next deadline", 14),
    "last_active_date": ("Last active", 12),
    "other_courses": ("Other courses", 18),
    "adviser": ("Adviser", 12),
    "as_of": ("List date", 12),
}
# The last two are hidden. They say whose list it was, and when, once it is handed back.
_FOR_AN_ADVISER = {
    name: _TO_CONTACT[name]
    for name in [
        *("student_id", "name", "phone", "email", "course_id", "why"),
        *("outcome", "contacted_on", "follow_up_on", "caution"),
    ]
} | {name: (_TO_CONTACT[name][0], 0) for name in ("adviser", "as_of")}
_FOR_THE_REGISTRAR = {
    **_WHO,
    "note": ("What to check", 52),
    "caution": ("Note", 22),
    "enrolled_on": ("Enrolled on", 12),
    "last_active_date": ("Last active", 12),
    "other_courses": ("Other courses", 18),
}
# These are left out where a site has none.
_OPTIONAL = {*DETAILS, "adviser", "course_title", "p_fail", "place"}
_WRAPPED = ["name", "course_title", "why", "note", "caution", "other_courses"]
_LINE_HEIGHT = 15
_TO_FILL_IN = {"outcome", "contacted_on", "follow_up_on"}


@dataclass(frozen=True)
class Lists:
    to_contact: pl.DataFrame
    for_the_registrar: pl.DataFrame

    def only(self, condition: pl.Expr) -> "Lists":
        return Lists(self.to_contact.filter(condition), self.for_the_registrar.filter(condition))


def lists(students: Students, current: pl.DataFrame) -> Lists:
    """The two lists as issued, with who each student is and what has happened since."""
    caution = (
        pl.when("barred")
        .then(pl.lit("Do not contact"))
        .when("unclear")
        .then(pl.lit("Check first: an earlier outcome was not understood"))
        .otherwise("standing")
    )
    today = current.select(
        *KEY,
        "caseload",
        "faculty",
        "due_next",
        caution=caution,
        is_barred="barred",
        course_title="title",
    ).join(students.people.select("student_id", *DETAILS), "student_id")
    to_contact, checks = (
        issued.join(today, KEY, maintain_order="left")
        for issued in (students.listed, students.checks)
    )
    why = pl.coalesce("why_now", "reasons")
    to_contact = to_contact.with_columns(
        adviser=pl.col("caseload").replace(UNASSIGNED, None),
        why=pl.when(pl.col("why_now").list.len() == 0).then([NO_REASON_LEFT]).otherwise(why),
        place=pl.when(pl.col("p_fail").is_null()).then(
            pl.format("{} of {}", "risk_rank", "class_size")
        ),
        follow_up_on=pl.lit(None, pl.Date),
    )
    return Lists(to_contact, checks)


def write(lists: Lists, workbook: Path, as_of: date, *, is_advisers: bool) -> None:
    _write_csv(lists.to_contact, workbook.with_name(CSV_NAME))
    layout = _FOR_AN_ADVISER if is_advisers else _TO_CONTACT
    try:
        with Workbook(workbook, {"in_memory": True}) as book:
            book.set_properties({"created": datetime.combine(as_of, time())})
            _add_sheet(book, "Whom to contact", lists.to_contact, layout)
            _add_sheet(book, "For the registrar", lists.for_the_registrar, _FOR_THE_REGISTRAR)
    except FileCreateError as error:
        raise error.args[0] from None


def _write_csv(listed: pl.DataFrame, path: Path) -> None:
    unused = [name for name in (*DETAILS, "course_title") if listed[name].count() == 0]
    rows = listed.rename({"is_barred": "do_not_contact"}).select(_CSV).drop(unused)
    rows = rows.with_columns(cs.list().list.join(" | ").replace("", None))
    rows.with_columns(cs.string().str.replace(_FORMULA, "'$0")).write_csv(
        path, include_bom=True, line_terminator="\r\n", float_precision=3, quote_style="non_numeric"
    )


def _add_sheet(
    book: Workbook, title: str, rows: pl.DataFrame, layout: dict[str, tuple[str, int]]
) -> None:
    sheet = book.add_worksheet(title)
    names = [name for name in layout if name not in _OPTIONAL or rows[name].count()]
    rows = rows.select(names).with_columns(cs.list().list.join("\n"))
    for number, lines in enumerate(_lines_needed(rows, layout), 1):
        sheet.set_row(number, _LINE_HEIGHT * lines)
    sheet.set_row(0, 2 * _LINE_HEIGHT)
    heading = book.add_format({"bold": True, "text_wrap": True, "bottom": 1, "bg_color": "#e9f1f7"})
    for place, name in enumerate(names):
        label, width = layout[name]
        sheet.set_column(place, place, width or None, options={"hidden": not width})
        sheet.write_string(0, place, label, heading)
        style = book.add_format(_style(rows[name]))
        # The general write() would take text for a formula, a link or a number.
        write = sheet.write_string if rows[name].dtype == pl.String else sheet.write
        for number, value in enumerate(rows[name].to_list(), 1):
            if value is not None:
                write(number, place, value, style)
            elif name in _TO_FILL_IN:
                sheet.write_blank(number, place, None, style)
    if "outcome" in names and len(rows):
        _offer_outcomes(sheet, names.index("outcome"), len(rows))
    sheet.autofilter(0, 0, len(rows), len(names) - 1)
    sheet.freeze_panes(1, names.index("student_id") + 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)


def _lines_needed(rows: pl.DataFrame, layout: dict[str, tuple[str, int]]) -> list[int]:
    """LibreOffice does not make a row taller for text that wraps."""
    texts = [(rows[name].to_list(), layout[name][1]) for name in _WRAPPED if name in rows]
    return [
        max(
            sum(len(line) // width + 1 for line in (column[row] or "").split("\n"))
            for column, width in texts
        )
        for row in range(len(rows))
    ]


def _style(column: pl.Series) -> dict[str, Any]:
    shown_as = {pl.String: "@", pl.Date: "yyyy-mm-dd", pl.Float64: "0%"}.get(
        type(column.dtype), "0"
    )
    style: dict[str, Any] = {"num_format": shown_as, "valign": "top", "align": "left"}
    style["text_wrap"] = column.name in _WRAPPED
    return style | ({"bg_color": "#fff8e1", "border": 4} if column.name in _TO_FILL_IN else {})


def _offer_outcomes(sheet: Any, place: int, count: int) -> None:
    rule = {
        "validate": "list",
        "source": list(OUTCOMES),
        "input_message": "Choose one, add the date, and save this workbook in the contacts folder.",
    }
    sheet.data_validation(1, place, count, place, rule)
