"""The columns of a registrar's extract."""

from typing import ClassVar

from pydantic import Field

from stillhere.tasks.sources.mapping import ColumnMapping


class JadeColumns(ColumnMapping):
    # Jade's own name comes first. A bare GPA is left out: it is usually the running average.
    usual: ClassVar[dict[str, list[str]]] = {
        "student_id": [
            "USER_ID",
            "student id",
            "student number",
            "student no",
            "student code",
            "id student",
            "id number",
        ],
        "course_id": [
            "COURSE_CODE",
            "course occurrence code",
            "course occurrence",
            "course id",
            "course",
            "module code",
            "unit code",
            "paper code",
        ],
        "grade": ["GRADE", "final grade", "letter grade", "grade code"],
        "gpa": ["GPAVALUE", "grade points", "grade point", "grade point value"],
        "result": ["GRADERESULT", "result", "final result", "outcome"],
        "mark": ["mark", "final mark", "final score"],
        "status": ["enrolment status", "enrollment status", "status"],
        "enrolled_on": [
            "ENROLMENT_DATE",
            "enrollment date",
            "enrolled on",
            "enrolled date",
            "enrol date",
            "date enrolled",
            "registration date",
        ],
        "withdrawn_on": [
            "WITHDRAWAL_DATE",
            "withdrawn on",
            "withdrawn date",
            "withdraw date",
            "date withdrawn",
            "drop date",
        ],
        "result_on": ["result date", "result on", "grade date"],
        "extract_date": ["extract date", "extracted on", "snapshot date", "as of", "as of date"],
        "previous_attempts": ["previous attempts"],
        "credits": ["total credits", "study load"],
        "age": ["AGE", "age band", "age group"],
        "gender": ["GENDER", "sex"],
        "ethnicity": ["ETHNICITY", "ethnic group"],
        "disability": ["disability"],
        "deprivation": ["deprivation"],
        "region": ["region"],
    }

    student_id: str | None = Field(default=None, description="The student's id.")
    course_id: str | None = Field(default=None, description="The course's code.")
    term: str | None = Field(
        default=None, description="The term, where the code lacks it. A hyphen joins the two."
    )
    grade: str | None = Field(default=None, description="The letter grade.")
    gpa: str | None = Field(default=None, description="The grade points earned in this course.")
    result: str | None = Field(default=None, description="Pass or fail.")
    mark: str | None = Field(default=None, description="The final mark, as a number.")
    status: str | None = Field(default=None, description="Enrolled, withdrawn or refunded.")
    enrolled_on: str | None = Field(default=None, description="The date of enrolment.")
    withdrawn_on: str | None = Field(default=None, description="The date of withdrawal.")
    result_on: str | None = Field(default=None, description="The date of the result.")
    extract_date: str | None = Field(default=None, description="The date of the extract.")
    previous_attempts: str | None = Field(
        default=None, description="Earlier attempts at the module."
    )
    credits: str | None = Field(default=None, description="The student's whole study load.")
    age: str | None = Field(default=None, description="Age in years, or its band. For the audit.")
    gender: str | None = Field(default=None, description="For the audit.")
    ethnicity: str | None = Field(default=None, description="For the audit.")
    disability: str | None = Field(default=None, description="For the audit.")
    deprivation: str | None = Field(default=None, description="For the audit.")
    region: str | None = Field(default=None, description="For the audit.")
