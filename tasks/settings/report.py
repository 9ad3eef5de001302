"""[report]: the HTML report."""

from pydantic import Field

from stillhere.tasks.settings.section import ConfigPath, Section


class ReportSettings(Section):
    keep: int = Field(14, ge=1, description="How many of the latest reports to keep.")
    directory: ConfigPath | None = Field(
        None,
        description="A file with the columns student_id and any of name, email and phone. They are "
        "shown in the report, and stored nowhere else.",
    )
    crm_url: str | None = Field(
        None,
        pattern=r"^https?://[^\s/{}]+/\S*\{student_id\}\S*$",
        description="A link from each student to your own records, where advisers keep notes, "
        "such as https://crm.example.edu/students/{student_id}.",
    )
    titles: bool = Field(
        False,
        description="Keep and show the titles of courses, and of work that is set for a whole "
        "class. Turning it off removes them.",
    )
