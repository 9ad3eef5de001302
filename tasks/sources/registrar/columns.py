"""The columns of a registrar's extract."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

from pydantic import ConfigDict, Field, PrivateAttr, ValidationInfo, model_validator

from stillhere.tasks.settings.ingest import PROTECTED
from stillhere.tasks.settings.section import refuse_unknown_keys
from stillhere.tasks.sources.header import Columns, fold
from stillhere.tasks.sources.mapping import COURSE, STUDENT, ColumnMapping
from stillhere.tasks.sources.registrar.systems import System

# The columns that the models learn from.
INPUTS = ("previous_attempts", "credits", "prior_gpa", "prior_education")
# These are published beside a student's id, and p_return learns from the first.
_GROUPS = ("programme", "faculty")
# A term's "grade points" are a total. Its bare GPA can do no harm, as no result is read from it.
_TERM_GPA = ["term gpa", "semester gpa", "gpa term", "gpa"]
_OF = ("section", "class", "part of term", "session", "course", "")


class RegistrarColumns(ColumnMapping):
    # Any attribute listed under [audit] is a key too.
    model_config = ConfigDict(extra="allow")

    # A bare GPA is left out: it is usually the running average.
    usual: ClassVar[dict[str, list[str]]] = {
        "student_id": STUDENT,
        "course_id": COURSE,
        "subject": ["subject code", "subject", "subj"],
        "number": ["course number", "catalog number", "catalogue number", "catalog nbr", "numb"],
        "term": ["term code", "term", "semester"],
        "section": ["section", "section number", "section code", "class section", "sec"],
        "class_number": ["crn", "class number", "class nbr"],
        "course_title": ["course title", "course name"],
        "start_date": [f"{of} start{date}" for of in _OF for date in (" date", "")],
        "end_date": [f"{of} end{date}" for of in _OF for date in (" date", "")],
        "grade": ["grade", "final grade", "letter grade", "grade code"],
        "gpa": ["grade points", "grade point", "grade point value"],
        "result": ["result", "final result", "outcome"],
        "mark": ["mark", "final mark", "final score"],
        "course_credits": [
            *("course credits", "credit hours", "credits", "units", "ects"),
            *("credits attempted", "attempted credits", "hours attempted", "attempted hours"),
        ],
        "credits_earned": ["credits earned", "earned credits", "hours earned", "earned hours"],
        "status": ["enrolment status", "enrollment status", "status"],
        "status_on": ["status date"],
        "enrolled_on": [
            "enrolment date",
            "enrollment date",
            "enrolled on",
            "enrolled date",
            "enrol date",
            "date enrolled",
            "registration date",
        ],
        "withdrawn_on": [
            "withdrawal date",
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
    subject: str | None = Field(default=None, description="With number, in place of the code.")
    number: str | None = Field(default=None, description="The course's number in its subject.")
    term: str | None = Field(default=None, description="The term, where the code lacks it.")
    section: str | None = Field(default=None, description="The section, which is a course itself.")
    class_number: str | None = Field(default=None, description="The section's number in its term.")
    course_title: str | None = Field(default=None, description="Kept only if the report shows it.")
    start_date: str | None = Field(default=None, description="The course's or section's first day.")
    end_date: str | None = Field(default=None, description="Its last day.")
    course_credits: str | None = Field(default=None, description="What this course is worth.")
    credits_earned: str | None = Field(
        default=None,
        description="The credits earned. With a term and no course, each row is a whole term.",
    )
    grade: str | None = Field(default=None, description="The letter grade.")
    gpa: str | None = Field(default=None, description="The grade points earned in this course.")
    result: str | None = Field(default=None, description="Pass or fail.")
    mark: str | None = Field(default=None, description="The final mark, as a number.")
    status: str | None = Field(default=None, description="A word, or a code of `statuses`.")
    status_on: str | None = Field(
        default=None, description="The date of the status. It counts only if the student has left."
    )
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

    _system: System | None = PrivateAttr(None)
    _has_whole_terms: bool = PrivateAttr(default=False)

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
            keys = INPUTS + _GROUPS * (attribute in PROTECTED)
            for key in [each for each in keys if each != attribute]:
                if headers[key] and fold(headers[key]) in map(fold, taken):
                    raise ValueError(
                        f"{key} names the column of {attribute}, which is never an input"
                    )
        return self

    def of(self, system: System, attributes: list[str]) -> Self:
        """The columns to read: with a system's headers, and the attributes under audit."""
        columns = self.model_copy(update={a: None for a in attributes if a not in dict(self)})
        columns._system = system.lender
        return columns

    def of_whole_terms(self) -> Self:
        columns = self.model_copy()
        columns._has_whole_terms = True
        return columns

    def wanted(
        self, file: str, source: str, required: Sequence[str], unwanted: Sequence[str]
    ) -> Columns:
        columns = super().wanted(file, source, required, unwanted)
        if self._has_whole_terms and not self.gpa and "gpa" not in unwanted:
            return replace(columns, spellings={**columns.spellings, "gpa": _TERM_GPA})
        if not self._system:
            return columns
        headers, spellings = dict(self), dict(columns.spellings)
        unfit = {fold(each) for each in [*headers.values(), *self._system.misleading] if each}
        for name, own in self._system.columns.items():
            if not headers[name]:
                spellings[name] = [h for h in (*own, *spellings[name]) if fold(h) not in unfit]
        return replace(columns, spellings=spellings)
