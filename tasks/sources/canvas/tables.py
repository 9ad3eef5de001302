"""What is read of each of Canvas's tables."""

from typing import NamedTuple

from stillhere.tasks.sources.header import Columns


class Table(NamedTuple):
    """Columns are named with spaces between."""

    required: str
    optional: str
    # The staged table among whose rows its bad ones are counted.
    staged: str
    # The column that has a row's course.
    course: str | None = None
    # The column that has its title, which is read only if titles are wanted.
    title: str = ""

    def columns(self, file: str, user_field: str, *, titles: bool) -> Columns:
        """Under their names in the client's files, such as value.user_id, or in its database."""
        required = ["id", *self.required.split()]
        optional = [name for name in self.optional.split() if name not in required]
        optional += ["title"] * bool(titles and self.title)
        spellings = {name: [f"value.{name}", name] for name in [*required, *optional]} | {
            "id": ["key.id", "id"],
            "ts": ["meta.ts"],
            "action": ["meta.action"],
            "registrar_id": [f"value.{user_field}", user_field],
            "title": [f"value.{self.title}", self.title],
        }
        return Columns(file, required, [*optional, "ts", "action"], spellings, mark="key.id")


LOG = "web_logs"
_DATED = "workflow_state created_at updated_at"
TABLES = {
    LOG: Table(
        "timestamp user_id course_id",
        "real_user_id assignment_id quiz_id discussion_id url web_application_controller "
        "web_application_action",
        "events",
    ),
    "courses": Table(
        "",
        "sis_source_id course_code enrollment_term_id start_at conclude_at "
        f"restrict_enrollments_to_course_dates {_DATED}",
        "lms_courses",
        "id",
        "name",
    ),
    "enrollment_terms": Table("", f"start_at end_at {_DATED}", "lms_courses"),
    "course_sections": Table(
        "course_id",
        "sis_source_id nonxlist_course_id start_at end_at restrict_enrollments_to_section_dates "
        + _DATED,
        "lms_links",
    ),
    "pseudonyms": Table("user_id registrar_id", _DATED, "lms_users"),
    "enrollments": Table(
        "user_id course_id type workflow_state",
        "course_section_id sis_pseudonym_id start_at end_at completed_at last_activity_at "
        + _DATED,
        "lms_enrolments",
        "course_id",
    ),
    "assignments": Table(
        "context_id",
        "context_type due_at points_possible submission_types omit_from_final_grade "
        f"only_visible_to_overrides {_DATED}",
        "assessments",
        "context_id",
        "title",
    ),
    "submissions": Table(
        "assignment_id user_id submitted_at posted_at",
        "course_id graded_at score cached_due_date cached_quiz_lti excused late_policy_status "
        f"grader_id custom_grade_status_id {_DATED}",
        "submissions",
        "course_id",
    ),
}
ESSENTIAL = (LOG, "courses", "enrollments")


def namespace_of(table: str) -> str:
    return "canvas_logs" if table == LOG else "canvas"
