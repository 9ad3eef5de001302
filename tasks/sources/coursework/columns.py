"""The columns of a table of coursework."""

from typing import ClassVar

from pydantic import Field

from stillhere.tasks.sources.mapping import COURSE, STUDENT, ColumnMapping


class CourseworkColumns(ColumnMapping):
    usual: ClassVar[dict[str, list[str]]] = {
        "student_id": [*STUDENT, "numéro d'identification", "id-nummer", "número de id"],
        "course_id": COURSE,
        "assessment_id": [
            *("assessment id", "assignment id", "item id", "piece id", "assessment", "assignment"),
            *("piece", "item", "grade item", "gradable object", "task", "work"),
            *("assessment name", "assignment name", "item name"),
        ],
        "title": ["title", "assessment name", "assignment name", "item name"],
        "kind": ["kind", "type", "assessment type", "category"],
        "due_at": ["due at", "due", "due date", "due on", "deadline"],
        "submitted_at": [
            *("submitted at", "submitted on", "submission date", "date submitted", "handed in at"),
            *("handed in on", "submitted date", "submitted", "handed in"),
        ],
        "mark": ["mark", "score", "earned points", "points earned", "points", "grade", "percent"],
        "out_of": [
            *("out of", "max points", "points possible", "max mark", "max marks", "max score"),
            *("max grade", "full marks", "maximum", "max", "possible"),
        ],
        "marked_at": [
            *("released at", "released on", "release date", "released", "posted at", "returned at"),
            *("marked at", "marked on", "marked", "graded at", "graded on", "graded", "grade date"),
        ],
        "weight": ["weight", "weighting"],
        "excused": ["excused", "exempt", "exempted"],
        "extract_date": [
            *("extract date", "as of", "last downloaded from this course"),
            "dernier téléchargement depuis ce cours",
        ],
    }

    student_id: str | None = Field(default=None, description="The student's id.")
    course_id: str | None = Field(default=None, description="The course's code.")
    assessment_id: str | None = Field(
        default=None, description="The piece of work. Without it, each piece is a column."
    )
    title: str | None = Field(default=None, description="Its title, where that is not its id.")
    kind: str | None = Field(default=None, description="Assignment, quiz or exam.")
    due_at: str | None = Field(default=None, description="This student's deadline.")
    submitted_at: str | None = Field(
        default=None, description="When it was handed in, or else yes or no."
    )
    mark: str | None = Field(default=None, description="The mark, such as 7, 7/10 or 70%.")
    out_of: str | None = Field(default=None, description="Full marks.")
    marked_at: str | None = Field(default=None, description="When the mark was released.")
    weight: str | None = Field(default=None, description="The piece's share of the course's mark.")
    excused: str | None = Field(default=None, description="Yes if the student need not do it.")
    extract_date: str | None = Field(default=None, description="The date of the export.")
