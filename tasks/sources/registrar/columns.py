"""The columns of a registrar's extract."""

from typing import Any, ClassVar, Self

from pydantic import ConfigDict, Field, ValidationInfo, model_validator

from stillhere.tasks.settings.ingest import PROTECTED
from stillhere.tasks.settings.section import refuse_unknown_keys
from stillhere.tasks.sources.header import fold
from stillhere.tasks.sources.mapping import COURSE, STUDENT, ColumnMapping

# The columns that the models learn from.
INPUTS = ("previous_attempts", "credits", "prior_gpa", "prior_education")


class RegistrarColumns(ColumnMapping):
    # Any attribute listed under [audit] is a key too.
    model_config = ConfigDict(extra="allow")

    # Jade's own name comes first. A bare GPA is left out: it is usually the running average.
    usual: ClassVar[dict[str, list[str]]] = {
        "student_id": ["USER_ID", *STUDENT],
        "course_id": ["COURSE_CODE", "course occurrence code", "course occurrence", *COURSE],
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
        # A cumulative GPA is left out too: once the course is over, it holds the outcome.
        "prior_gpa": ["prior gpa", "previous gpa", "entry gpa", "incoming gpa", "admission gpa"],
        "prior_education": ["prior education", "highest education", "education level"],
        "programme": ["programme", "program", "programme code", "program code", "degree"],
        "faculty": ["faculty", "faculty code", "college"],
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
    prior_gpa: str | None = Field(
        default=None, description="The grade point average from before this course."
    )
    prior_education: str | None = Field(
        default=None, description="The highest earlier qualification, in words or from 0 to 4."
    )
    programme: str | None = Field(default=None, description="The programme of study.")
    faculty: str | None = Field(default=None, description="The faculty, school or college.")
    age: str | None = Field(default=None, description="Age in years, or its band. For the audit.")
    gender: str | None = Field(default=None, description="For the audit.")
    ethnicity: str | None = Field(default=None, description="For the audit.")
    disability: str | None = Field(default=None, description="For the audit.")
    deprivation: str | None = Field(default=None, description="For the audit.")
    region: str | None = Field(default=None, description="For the audit.")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any, info: ValidationInfo) -> Any:
        return refuse_unknown_keys(
            table, [*cls.model_fields, *(info.context or {}).get("audited", [])]
        )

    @model_validator(mode="after")
    def _has_no_protected_input(self, info: ValidationInfo) -> Self:
        headers = dict(self)
        for attribute in [*PROTECTED, *(info.context or {}).get("audited", [])]:
            taken = [str(headers.get(attribute) or attribute), *self.usual.get(attribute, [])]
            for key in [each for each in INPUTS if each != attribute]:
                if headers[key] and fold(headers[key]) in map(fold, taken):
                    raise ValueError(
                        f"{key} names the column of {attribute}, which is never an input"
                    )
        return self

    def with_attributes(self, attributes: list[str]) -> Self:
        return self.model_copy(update={name: None for name in attributes if name not in dict(self)})
