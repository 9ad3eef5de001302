"""The outreach list as a CSV that Excel opens as it was meant."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

# Excel would run these as formulas.
_FORMULA = r"^[=+\-@\t\r\n＝＋－＠]"
# It would turn these into a number or a date: 00123, sixteen digits, 12E5, 3-4, MAR21, 22-JAN.
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)"
_CONVERTED = (
    rf"(?i)^(0\d+|\d{{12,}}|\d+e[+-]?\d+|\d+([-/.,:]\d+)+|{_MONTH}[-/ ]?\d+|\d+[-/ ]?{_MONTH})$"
)


def write_csv(listed: pl.DataFrame, path: Path) -> None:
    """Advisers can fill in outcome and contacted_on, and hand the file back as a contacts file."""
    listed.select(
        "as_of",
        "position",
        "student_id",
        "adviser",
        "course_id",
        "p_fail",
        "risk_score",
        "risk_change",
        "p_withdraw_28d",
        "p_alive",
        "last_active_date",
        pl.col("why_now", "reasons").list.join(" | "),
        pl.col("other_courses").list.join(" | ").replace("", None),
        "replayed",
        "withdrawn",
        "withdrawn_on",
        "outcome",
        "contacted_on",
    ).with_columns(_as_text(cs.string())).write_csv(
        path, include_bom=True, line_terminator="\r\n", float_precision=3
    )


def _as_text(cells: pl.Expr) -> pl.Expr:
    # A leading tab keeps a cell as text without showing, but is no sure guard against a formula.
    return cells.str.replace(_FORMULA, "'$0").str.replace(_CONVERTED, "\t$0")
