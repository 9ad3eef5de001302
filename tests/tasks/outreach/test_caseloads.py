import pytest

from stillhere.tasks import outreach
from stillhere.tasks.base.errors import DataError
from support.outreach import SUNDAY, listed, score, settings_in, university

RISKS = {(f"00{n}", "AB"[n % 2]): 1 - n / 20 for n in range(1, 9)}


def issue(folder, caseload, toml=""):
    (folder / "caseload.csv").write_text(caseload, encoding="utf-8")
    ctx = university(folder, RISKS, f'[outreach]\ncaseload = "caseload.csv"\n{toml}')
    score(ctx, SUNDAY, RISKS)
    outreach.update(ctx, SUNDAY)
    return ctx


@pytest.mark.parametrize(
    "caseload",
    [
        "course_id,capacity\nA,1\nB,2\n",
        "\ufeffTerm 1\r\n\r\nCapacity;Course ID\r\n1; a\r\n;\r\n2,0;b\r\n",
    ],
)
def test_each_course_has_its_own_places(tmp_path, caseload):
    assert listed(issue(tmp_path, caseload), SUNDAY) == ["001", "002", "003"]


def test_a_row_for_a_student_wins_over_one_for_their_course(tmp_path):
    caseload = "adviser,student_id,course_id,capacity\nab1,,B,1\ncd2,3,,2\nCD2,007,A,\ncd2,008,,\n"
    ctx = issue(tmp_path, caseload, "caseload_capacity = 1")
    assert listed(ctx, SUNDAY, "student_id, adviser") == [
        ("001", "ab1"),
        ("002", None),
        ("003", "cd2"),
        ("007", "cd2"),
    ]


def test_the_closest_pattern_names_a_course(tmp_path):
    courses = ["STAT101", "STAT102", "STAT201", "stat[3]", "MATH101", "LAW1"]
    risks = {(course.lower(), course): 0.9 - n / 20 for n, course in enumerate(courses)}
    lines = ["any,*", "stats,stat*", "first,STAT1??", "own,stat102", "odd,STAT[3]*", "none,ART*"]
    (tmp_path / "caseload.csv").write_text("\n".join(["adviser,course_id", *lines]))
    ctx = university(tmp_path, risks, '[outreach]\ncaseload = "caseload.csv"')
    score(ctx, SUNDAY, risks)
    outreach.update(ctx, SUNDAY)
    assert listed(ctx, SUNDAY, "adviser") == ["first", "own", "stats", "odd", "any", "any"]
    assert [finding.message[:20] for finding in ctx.findings] == ["caseload.csv, row 7:"]


def test_the_courses_of_one_pattern_share_its_places(tmp_path):
    assert listed(issue(tmp_path, "course_id,capacity\n?,3\n"), SUNDAY) == ["001", "002", "003"]


def test_the_overall_capacity_caps_the_caseloads(tmp_path):
    ctx = issue(tmp_path, "course_id,capacity\nA,4\nB,1\n", "capacity = 3")
    assert listed(ctx, SUNDAY) == ["001", "002", "004"]


def test_an_unknown_id_is_reported_by_row_and_not_quoted(tmp_path):
    ctx = issue(tmp_path, "adviser,student_id\nab1,001\nab1,CANARY\n")
    assert [finding.message[:20] for finding in ctx.findings] == ["caseload.csv, row 3:"]
    assert "CANARY" not in repr(ctx.findings)
    assert listed(ctx, SUNDAY, "adviser")[:2] == ["ab1", None]


@pytest.mark.parametrize(
    ("caseload", "complaint"),
    [
        ("adviser,course_id\nCANARY Smith,A\n", "row 2: the adviser looks like a name"),
        ("course_id,capacity\nA,1\nB,CANARY\n", "row 3: the capacity is not a whole number"),
        ("course_id,capacity\nA,-1\n", "row 2: the capacity is not a whole number"),
        ("adviser,course_id,capacity\nx,A,1\nx,B,2\n", "row 3: .* another capacity"),
        ("adviser,student_id\nx,001\ny,1\n", "row 3: .* another caseload"),
        ("student_id,capacity\n001,1\n", "row 2: the capacity is for no adviser"),
        ("adviser,capacity\nx,1\n", "no student_id or course_id"),
    ],
)
def test_a_faulty_file_is_refused_with_its_row(tmp_path, caseload, complaint):
    with pytest.raises(DataError, match=f"caseload.csv.*{complaint}") as error:
        issue(tmp_path, caseload)
    assert "CANARY" not in str(error.value)


@pytest.mark.parametrize("key", ["caseload", "contacts"])
def test_check_finds_a_missing_file(tmp_path, key):
    with pytest.raises(DataError, match=r"(no file|nothing) at .*absent\.csv"):
        outreach.check(
            as_of=SUNDAY, settings=settings_in(tmp_path, f'[outreach]\n{key} = "absent.csv"')
        )
