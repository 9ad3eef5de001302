"""What is read of each data set, under D2L's own names for the columns."""

from typing import NamedTuple

from stillhere.tasks.sources.header import Columns


class DataSet(NamedTuple):
    """Columns are named with spaces between."""

    title: str
    # The staged table among whose rows its bad ones are counted.
    staged: str
    key: str
    required: str = ""
    optional: str = ""
    # The column that says when a row last changed.
    changed: str | None = None
    # The sets without which it would mislead, as folders do without their submissions.
    needs: tuple[str, ...] = ()
    # The optional columns without which work may wrongly seem missed.
    excuses: str = ""

    def columns(self, file: str, user_field: str) -> Columns:
        required = f"{self.key} {self.required}".split()
        spellings = {"StudentId": [user_field], "CreationDate": ["CreationDate", "SignupDate"]}
        return Columns(file, required, [*self.optional.split(), "Version"], spellings)


# Their rows never change, so a file is read once.
VISITS = {
    "days": DataSet("Course Access", "events", "OrgUnitId UserId DayAccessed"),
    "log": DataSet("Course Access Log", "events", "OrgUnitId UserId Timestamp"),
}
STATES = {
    "users": DataSet("Users", "lms_users", "UserId", "StudentId", "CreationDate"),
    "units": DataSet(
        "Organizational Units",
        "lms_courses",
        "OrgUnitId",
        "Type Code",
        "Name OrgUnitTypeId StartDate EndDate IsDeleted",
    ),
    "merges": DataSet(
        "SIS Course Merge Log",
        "lms_links",
        "BatchId OriginalSourceOrgUnitId Timestamp Status",
        "JobType OriginalTargetOrgUnitId",
    ),
    "roles": DataSet("Role Details", "lms_enrolments", "RoleId", "RoleName"),
    "enrolments": DataSet(
        "User Enrollments",
        "lms_enrolments",
        "OrgUnitId UserId EnrollmentDate",
        "RoleName",
        "RoleId",
    ),
    "moves": DataSet(
        "Enrollments and Withdrawals",
        "lms_enrolments",
        "OrgUnitId UserId EnrollmentDate Action",
        "RoleId",
        "LogId",
    ),
    "folders": DataSet(
        "Assignment Summary",
        "assessments",
        "DropboxId",
        "OrgUnitId DueDate",
        "Name Type GradeItemId EndDate IsRestricted IsDeleted IsHidden SubmissionType "
        "CompletionType ResultId",
        needs=("submissions",),
        excuses="IsRestricted IsDeleted IsHidden",
    ),
    "access": DataSet(
        "Assignment Special Access",
        "assessments",
        "DropboxId UserId",
        "DueDate",
        "EndDate IsDeleted LastModified",
        "LastModified",
    ),
    "submissions": DataSet(
        "Assignment Submissions",
        "submissions",
        "DropboxId SubmitterId SubmitterType",
        "LastSubmissionDate",
        "OrgUnitId CompletionDate",
        needs=("folders",),
    ),
    "uploads": DataSet(
        "Assignment Submission Details",
        "submissions",
        "SubmissionId",
        "DropboxId UserId DateSubmitted",
        "GroupId IsPreview",
    ),
    "quizzes": DataSet(
        "Quiz Objects",
        "assessments",
        "QuizId",
        "OrgUnitId DueDate",
        "QuizName GradeObjectId EndDate IsActive CreationDate LastModified",
        "LastModified",
        needs=("attempts",),
    ),
    "attempts": DataSet(
        "Quiz Attempts",
        "submissions",
        "AttemptId",
        "QuizId UserId TimeCompleted",
        "OrgUnitId",
        needs=("quizzes",),
    ),
    "items": DataSet(
        "Grade Objects",
        "marks",
        "GradeObjectId",
        "GradeObjectTypeId",
        "Name StartDate IsBonus ExcludeFromFinalGradeCalc IsDeleted DeletedDate",
    ),
    "results": DataSet(
        "Grade Results",
        "marks",
        "GradeObjectId UserId",
        "OrgUnitId PointsNumerator PointsDenominator LastModified",
        "IsReleased GradeReleasedDate IsExempt IsDeleted",
        "LastModified",
        needs=("items",),
        excuses="IsExempt",
    ),
    "exemptions": DataSet(
        "Activity Exemptions Log",
        "assessments",
        "OrgUnitId UserId LastModifiedUtc ActivityExemptionsLogId",
        "ObjectId LogTypeName",
    ),
}
DATA_SETS = VISITS | STATES
