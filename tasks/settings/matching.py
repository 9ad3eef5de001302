"""[matching]: how students and courses on the platform are tied to the registrar's."""

import re
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import Field, field_validator

from stillhere.tasks.settings.section import ConfigPath, Day, Section


class MatchingSettings(Section):
    user_field: Literal["idnumber", "username", "email", "id"] = Field(
        "idnumber", description="The field of Moodle's user table that holds the registrar's id."
    )
    course_field: Literal["shortname", "idnumber"] = Field(
        "shortname", description="The field of Moodle's course table that holds the course's code."
    )
    course_pattern: re.Pattern[str] = Field(
        re.compile(r"^(?P<module>[^\s_-]+)[_-](?P<term>[^\s_(-]+)(?![^\s(])"),
        description="A regular expression that splits a course's code, with the named groups "
        "module and term.",
    )
    crosswalk: ConfigPath | None = Field(
        None,
        description="A file with the columns lms_course (the platform's code or id) and course_id, "
        "for the courses whose codes do not match.",
    )
    student_crosswalk: ConfigPath | None = Field(
        None,
        description="A file with the columns lms_user_id and student_id, for a source such as the "
        "Logs report whose ids are not the registrar's.",
    )
    staff: list[Annotated[str, Field(coerce_numbers_to_str=True, strict=False)]] = Field(
        [], description="The ids of people who are not students, where there is no registrar."
    )
    include: list[str] = Field(
        ["*"], description="Score only courses whose id fits one of these patterns, such as MATH*."
    )
    exclude: list[str] = Field([], description="Never score courses whose id fits one of these.")
    cancelled: list[str] = Field(
        [], description="Courses that the registrar has cancelled. Their past scores are kept."
    )
    id_changes: ConfigPath | None = Field(
        None,
        description="A file with the columns old_id and new_id, for students who have had two ids "
        "on different accounts.",
    )
    reassigned_on: list[Day] = Field(
        [], description="Days, as a hold names them, on which accounts went to other people."
    )
    corrected_on: list[Day] = Field(
        [],
        description="Days, as a message names them, on which wrong ids on accounts were put right.",
    )
    hash_key_env: str | None = Field(
        None,
        pattern=r"^\w+$",
        description="The environment variable with a secret key. If set, student ids are stored "
        "and published as keyed hashes.",
    )

    @field_validator("course_pattern")
    @classmethod
    def _names_the_module(cls, pattern: re.Pattern[str]) -> re.Pattern[str]:
        if "module" not in pattern.groupindex:
            raise ValueError("it has no group named module; add (?P<module>…)")
        return pattern

    def module_and_term(self, code: str) -> tuple[str, str | None]:
        """What a course's code names. A code that does not fit the pattern is its own module."""
        found = self.course_pattern.search(code)
        if not found or not found["module"]:
            return code, None
        return found["module"], found.groupdict().get("term")

    def is_cancelled(self, course_id: str) -> bool:
        return course_id.upper() in map(str.upper, self.cancelled)

    def wants(self, course_id: str) -> bool:
        def fits(patterns: list[str]) -> bool:
            return any(fnmatchcase(course_id.upper(), pattern.upper()) for pattern in patterns)

        return fits(self.include) and not fits(self.exclude)
