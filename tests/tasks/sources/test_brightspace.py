# ruff: noqa: E501
import zipfile
from datetime import date

import pytest

from stillhere.tasks.base.errors import DataError
from support.brightspace import SETTINGS, SITE, download
from support.project import ingested, rows, staged

FOLDERS = "DropboxId,OrgUnitId,GradeItemId,DueDate,IsDeleted,Version "
HAND_INS = "DropboxId,SubmitterId,SubmitterType,LastSubmissionDate "
RESULTS = "GradeObjectId,OrgUnitId,UserId,PointsNumerator,PointsDenominator,IsReleased,LastModified"
EVERYTHING = SITE | {
    "2024-03-02/UsersDifferential.csv": "UserId,OrgDefinedId 6,S66",
    "Course Access Log": "OrgUnitId,UserId,Timestamp,Source 7,2,2024-03-31T03:00:00.0000000Z,Pulse",
    "Grade Objects Log": "LogId 1",
    "Assignment Summary/2024-03-01": """
        DropboxId,OrgUnitId,Name,Type,GradeItemId,DueDate,EndDate,IsRestricted,IsDeleted,IsHidden,SubmissionType,ResultId
        1,7,Essay,Individual,11,03-10,,False,False,False,File,
        2,7,Deleted,Individual,,03-10,,False,True,False,File,
        3,7,Hidden,Individual,,03-10,,False,False,True,File,
        4,7,CANARY,Individual,,03-10,,True,False,False,File,
        5,7,Poster,Group,,,03-11,False,False,False,File,
        6,7,Viva,Individual,,03-10,,False,False,False,Observed_in_person,
        7,7,CANARY,Individual,,03-10,,False,False,False,File,99
        8,7,Draft,Individual,,03-10,,False,False,False,Text,
        9,7,Bonus,Individual,15,03-10,,False,False,False,File,""",
    "Assignment Summary/2024-03-08 diff": FOLDERS + "1,7,11,03-12,False,2 8,7,,03-10,True,2",
    "Assignment Special Access": """DropboxId,UserId,DueDate,EndDate,LastModified,IsDeleted
        1,2,03-20,,03-05,False 1,3,,03-21,03-05,False 1,3,,03-21,03-06,True
        4,5,03-25,,03-05,False""",
    "Assignment Submissions": HAND_INS + "1,1,User,03-15 1,4,User, 5,8,Group,03-09",
    "Assignment Submission Details": """SubmissionId,DropboxId,UserId,DateSubmitted,IsPreview
        1,1,1,03-07,False 2,1,1,03-15,False 3,1,5,03-07,True""",
    "Quiz Objects": "QuizId,OrgUnitId,QuizName,DueDate,IsActive 21,7,CANARY,03-14,True",
    "Quiz Attempts": "AttemptId,QuizId,UserId,TimeCompleted 1,21,1,03-13 2,21,2,",
    "Grade Objects": """GradeObjectId,GradeObjectTypeId,IsBonus,IsDeleted,DeletedDate
        11,1,False,False, 12,7,False,False, 13,1,False,True,03-25 15,1,True,False,""",
    "Grade Results": f"""{RESULTS},GradeReleasedDate,IsExempt,IsDeleted,Version
        11,7,1,9,10,True,03-22,03-18,False,False,2 11,7,1,8,10,True,03-16,03-18,False,False,1
        11,7,2,3,10,False,03-16,,False,False,1
        11,7,4,,10,True,03-07,,True,False,1
        11,7,5,5,10,True,03-16,,False,False,1 11,7,5,,10,True,03-20,,False,True,2
        12,7,1,80,100,True,03-16,,False,False,1
        13,7,1,1,4,True,03-16,,False,False,1""",
    "Activity Exemptions Log": """ActivityExemptionsLogId,OrgUnitId,UserId,ObjectId,LogTypeName,LastModifiedUtc
        1,7,6,11,Exempt,03-03 2,7,6,11,Unexempt,03-09""",
    "Role Details": "RoleId,RoleName 1,Student 2,Instructor 3,Student_Auditor",
    "Enrollments and Withdrawals": """LogId,OrgUnitId,UserId,RoleId,Action,EnrollmentDate
        1,7,1,1,Enroll,02-01 2,7,5,1,Enroll,02-01 3,7,5,1,Withdraw,03-20 4,7,6,2,Enroll,02-01
        5,7,4,3,Enroll,02-01 6,8,1,1,Enroll,02-02 7,8,2,1,Enroll,02-02 8,8,3,1,Enroll,02-02
        9,8,3,1,Withdraw,03-01 10,9,2,1,Enroll,02-01 11,9,2,1,Withdraw,02-10
        12,7,2,1,Enroll,02-10 13,7,2,1,Withdraw,03-28""",
    "Organizational Units (1)": "OrgUnitId,Type,Code 9,Course_Offering,LAB2-24S1",
    "SIS Course Merge Log": """BatchId,JobType,Status,OriginalTargetOrgUnitId,OriginalSourceOrgUnitId,Timestamp
        a,Merge,Started,7,9,02-10 a,Merge,Completed,7,9,02-11""",
}


def day(column):
    return f"strftime(local_date({column}), '%m-%d')"


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("brightspace")
    download(folder, EVERYTHING)
    (folder / "roll.csv").write_text("student_id,course_id\nS1,LAB-24S1\n")
    more = '[report]\ntitles = true\n[sources.roll]\nkind = "registrar"\npath = "roll.csv"\n'
    with staged(folder, SETTINGS + more) as ctx:
        yield ctx


def terms(ctx, whose):
    return rows(
        ctx,
        f"SELECT assessment_id, {day('known_at')}, {day('due_at')}, required "
        "FROM staged.assessments WHERE lms_user_id IS NOT DISTINCT FROM ? "
        "ORDER BY assessment_id, known_at NULLS FIRST",
        whose,
    )


def test_a_day_is_local_and_a_time_is_utc(everything):
    visits = f"SELECT {day('occurred_at')} FROM staged.events WHERE lms_user_id = 'user:2'"
    assert sorted(rows(everything, visits)) == [("03-04",), ("03-30",)]
    assert rows(everything, "FROM staged.all_rows WHERE problem IS NOT NULL") == []


def test_a_differential_overrules_the_full_file(everything):
    assert rows(everything, "SELECT max(student_id), count(*) FROM staged.lms_users") == [
        ("S66", 6)
    ]


def test_only_an_open_folder_for_the_whole_class_is_required(everything):
    assert terms(everything, None) == [
        ("assign:1", None, "03-10", True),
        ("assign:1", "03-08", "03-12", True),
        ("assign:4", None, "03-10", False),
        ("assign:5", None, "03-11", True),
        ("assign:6", None, "03-10", None),
        ("assign:7", None, "03-10", None),
        ("assign:8", None, "03-10", True),
        ("assign:8", "03-08", "03-10", False),
        ("assign:9", None, "03-10", False),
        ("grade:13", "03-16", None, False),
        ("quiz:21", None, "03-14", None),
    ]


@pytest.mark.parametrize(
    ("user", "expected"),
    [
        (1, []),
        (2, [("03-05", "03-20", True)]),
        (3, [("03-05", "03-21", True), ("03-06", "03-10", True), ("03-08", "03-12", True)]),
        (4, [("03-07", "03-10", False), ("03-08", "03-12", False)]),
        (5, [("03-05", "03-25", True)]),
        (6, [("03-03", "03-10", False), ("03-08", "03-12", False), ("03-09", "03-12", True)]),
    ],
    ids=["none", "extension", "taken back", "exempt", "let in", "exempt in the log"],
)
def test_a_students_own_terms(everything, user, expected):
    assert [each[1:] for each in terms(everything, f"user:{user}")] == expected


def test_the_first_hand_in_counts_and_a_groups_is_its_members(everything):
    handed = f"SELECT assessment_id, lms_user_id, {day('submitted_at')} FROM staged.submissions"
    assert sorted(rows(everything, handed)) == [
        ("assign:1", "user:1", "03-07"),
        ("assign:5", "user:1", "03-09"),
        ("assign:5", "user:2", "03-09"),
        ("quiz:21", "user:1", "03-13"),
    ]


def test_a_mark_is_known_once_released_and_a_leaver_keeps_theirs(everything):
    marks = f"SELECT assessment_id, lms_user_id, {day('known_at')}, score FROM staged.marks"
    assert rows(everything, f"{marks} ORDER BY ALL") == [
        ("assign:1", "user:1", "03-18", 0.8),
        ("assign:1", "user:1", "03-22", 0.9),
        ("assign:1", "user:2", "03-16", None),
        ("assign:1", "user:5", "03-16", 0.5),
        ("grade:13", "user:1", "03-16", 0.25),
        ("grade:13", "user:1", "03-25", None),
    ]


def test_students_are_known_by_their_role_and_a_merge_is_no_leaving(everything):
    roll = f"SELECT lms_course_id, lms_user_id, {day('changed_at')}, enrolled"
    assert rows(everything, f"{roll} FROM staged.lms_enrolments ORDER BY ALL") == [
        ("7", "user:1", "02-01", True),
        ("7", "user:2", "02-10", True),
        ("7", "user:2", "03-28", False),
        ("7", "user:5", "02-01", True),
        ("7", "user:5", "03-20", False),
        ("9", "user:2", "02-01", True),
        ("9", "user:2", "03-28", False),
    ]
    links = "SELECT lms_course_id, child_course_id FROM staged.lms_links"
    assert rows(everything, links) == [("7", "9")]
    [question] = [each for each in everything.questions if each.source == "lms"]
    assert "Student Auditor" in question.text
    assert (question.lines, question.stops) == (('student_roles = ["Student"]',), False)


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        (
            {"Assignment Summary": FOLDERS},
            "no file named after the data set Assignment Submissions",
        ),
        ({"Users": "UserId,UserName 1,a"}, "Users.zip has no column named OrgDefinedId"),
    ],
)
def test_what_is_missing_is_named(tmp_path, sets, message):
    download(tmp_path, SITE | sets)
    with pytest.raises(DataError, match=message), staged(tmp_path, SETTINGS):
        pass


WORK = SITE | {
    "Assignment Summary": FOLDERS + "1,7,11,03-03,False,1 2,7,,03-03,False,1",
    "Assignment Submissions": HAND_INS + "1,1,User,03-02 1,2,User,03-02 2,2,User,03-01",
    "Grade Objects": "GradeObjectId,GradeObjectTypeId 11,1",
    "Grade Results": RESULTS + " 11,7,1,8,10,True,03-03 11,7,2,6,10,True,03-03",
}
DEADLINES = """
    SELECT assessment_id, known_from::VARCHAR, required FROM assessments ORDER BY ALL"""
MARKS = "SELECT student_id, assessment_id, day(known_from), score FROM marks ORDER BY ALL"
DAYS = (
    "SELECT student_id, day(date), clicks FROM daily_activity WHERE student_id < 'S3' ORDER BY ALL"
)


@pytest.mark.thorough
def test_nights_of_overwritten_differentials(tmp_path):
    def night(number, sets):
        visit = f"OrgUnitId,UserId,DayAccessed 7,1,2024-03-0{number}"
        download(tmp_path, sets | {"Course Access Differential": visit})
        return ingested(tmp_path, SETTINGS + "[report]\ntitles = true\n", date(2024, 3, number + 1))

    withheld = {"Grade Results (1)": RESULTS + " 11,7,3,1,10,False,03-03"}
    named = {"Quiz Objects": "QuizId,OrgUnitId,QuizName,DueDate 5,7,CANARY,"}
    with night(4, WORK | withheld | named | {"Quiz Attempts": EVERYTHING["Quiz Attempts"]}):
        pass
    changes = {
        "Assignment Summary Differential": FOLDERS + "2,7,,03-03,True,2",
        "Users Differential": "UserId,OrgDefinedId 6,S66",
        "Grade Results (1)": RESULTS + " 11,7,3,1,10,True,03-03",
    }
    with night(5, changes):
        pass
    with night(6, {name: changes[name].split()[0] for name in list(changes)[:2]}) as ctx:
        assert rows(ctx, DEADLINES)[1:3] == [
            ("assign:2", "2024-01-22", True),
            ("assign:2", "2024-03-05", False),
        ]
        assert "assign:2" not in str(rows(ctx, DEADLINES)[3:])
        assert rows(ctx, MARKS)[2:] == [("S3", "assign:1", 3, None), ("S3", "assign:1", 5, 0.1)]
        assert rows(ctx, DAYS) == [("S1", 4, 1), ("S1", 5, 1), ("S1", 6, 1), ("S2", 4, 1)]
        assert rows(ctx, "SELECT arg_max(student_id, read_after) FROM history.lms_users") == [
            ("S66",)
        ]
        assert rows(ctx, "SELECT title FROM history.titles") == [("Lab",)]
        assert "brightspace_files_gone" in [finding.check_name for finding in ctx.findings]


QUERIES = """
[sources.lms]
kind = "events"
path = "hub"
query = '''SELECT OrgDefinedId AS student_id, Code AS course_id, left(DayAccessed, 10) AS time
    FROM course_access JOIN users USING (UserId) JOIN organizational_units USING (OrgUnitId)'''
[sources.work]
kind = "coursework"
path = "hub"
query = '''SELECT OrgDefinedId AS student_id, 'LAB-24S1' AS course_id, work.* EXCLUDE (UserId) FROM (
        SELECT UserId, GradeObjectId AS piece, PointsNumerator AS mark, PointsDenominator AS out_of,
            LastModified AS released
        FROM grade_results
        UNION ALL BY NAME
        SELECT SubmitterId AS UserId, coalesce(GradeItemId, 'folder ' || DropboxId) AS piece,
            DueDate AS due, LastSubmissionDate AS submitted
        FROM assignment_submissions JOIN assignment_summary USING (DropboxId)
    ) AS work JOIN users USING (UserId)'''
"""


@pytest.mark.thorough
def test_switching_from_a_sites_own_queries_loses_nothing_and_counts_nothing_twice(tmp_path):
    download(tmp_path, WORK)
    with ingested(tmp_path, SETTINGS.partition("[sources")[0] + QUERIES):
        pass
    # Student 2's account has been deleted, and student 1 has handed in again for a better mark.
    later = {
        "Users": SITE["Users"].replace("2,S2,CANARY", ""),
        "Course Access": "OrgUnitId,UserId,DayAccessed 7,1,2024-03-04 7,1,2024-03-09",
        "Assignment Submissions": HAND_INS + "1,1,User,03-08",
        "Grade Results": RESULTS + " 11,7,1,9,10,True,03-09",
    }
    download(tmp_path, later)
    with ingested(tmp_path, SETTINGS) as ctx:
        assert rows(ctx, "SELECT course_id FROM courses") == [("LAB-24S1",)]
        assert rows(ctx, DAYS) == [("S1", 4, 1), ("S1", 9, 1), ("S2", 4, 1)]
        assert rows(ctx, MARKS) == [
            ("S1", "assign:1", 3, 0.8),
            ("S1", "assign:1", 9, 0.9),
            ("S2", "assign:1", 3, 0.6),
        ]
        handed = "SELECT student_id, assessment_id, day(submitted_on) FROM submissions ORDER BY ALL"
        assert rows(ctx, handed) == [
            ("S1", "assign:1", 2),
            ("S2", "assign:1", 2),
            ("S2", "assign:2", 1),
        ]


def test_a_zip_under_any_name_goes_by_its_table(tmp_path):
    download(tmp_path, {name: text for name, text in SITE.items() if name != "Users"})
    with zipfile.ZipFile(tmp_path / "hub" / "1d6d722e.zip", "w") as archive:
        archive.writestr("Users.csv", "UserId;OrgDefinedId\n1;S1\n")
    with staged(tmp_path, SETTINGS) as ctx:
        assert rows(ctx, "SELECT student_id FROM staged.lms_users") == [("S1",)]
