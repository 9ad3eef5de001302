from datetime import date, timedelta

import pytest

from stillhere.tasks.operations.maintenance import retention, retraction
from stillhere.tasks.scoring.returns.calendar import Term, laid_out
from support.project import TODAY, forget, ingested, opened, rows
from support.registrar_only import CALENDAR, SOURCES, outcomes, scored, write

HEADER = "student_id,subject,course number,term,credits,grade points,result,status,programme"
CAREERS = {
    "stays": "21A 22B 22A",
    "summer": "21A 22B 22U",
    "007": "21A 22B",
    "goes_on": "21A 22B 22A",
    "pauses": "21A 22A",
    "late_award": "22B 22U",
}
OTHERS = [
    "stays,BIO,101,21A,10,0,fail,enrolled,BSc",
    "stays,BIO,102,21A,10,,,dropped,BSc",
    "drops,ART,101,21A,30,,,withdrawn,BA",
    "drops,ART,101,22B,30,,,dropped,BA",
]
AWARDS = ["student_id,term,date", "7,22B,", "goes_on,,2021-12-20", "late_award,22U,"]
SETTINGS = SOURCES.replace("[sources.degrees]", 'statuses = { dropped = "dropped" }\n[sources.d]')


@pytest.fixture
def folder(tmp_path):
    taken = [
        f"{student},ART,101,{term},30,4,pass,enrolled,BSc"
        for student, terms in CAREERS.items()
        for term in terms.split()
    ]
    write(tmp_path, "records_2023-01-10.csv", HEADER, *taken, *OTHERS)
    write(tmp_path, "degrees.csv", *AWARDS)
    (tmp_path / "stillhere.toml").write_text(SETTINGS + CALENDAR)
    return tmp_path


def test_each_outcome_appears_once_it_is_known(folder):
    with ingested(folder) as ctx:
        assert set(outcomes(ctx, "2021-12-19").values()) == {"21A ?"}
        assert rows(ctx, "SELECT count(gpa) FROM published.student_terms") == [(0,)]
        early = outcomes(ctx, "2022-01-20")
        assert early["stays"] == "21A returned, 22B ?"
        assert early["goes_on"] == "21A graduated, 22B ?"
        assert early["pauses"] == "21A ?"
        # A summer's awards come with its results, and nobody has left until then.
        assert outcomes(ctx, "2022-09-09")["late_award"] == "22B ?, 22U ?"
        final = outcomes(ctx, "2023-03-01")
        assert final == {
            # No extract has 23B, so nobody is said to have left after 22A.
            "stays": "21A returned, 22B returned, 22A ?",
            "summer": "21A returned, 22B left, 22U left",
            "007": "21A returned, 22B graduated",
            "goes_on": "21A graduated, 22B returned, 22A ?",
            "pauses": "21A left, 22A ?",
            "late_award": "22B graduated, 22U graduated",
            "drops": "21A left",
        }
        columns = "cohort, term_number, courses, credits_attempted, credits_earned, gpa, next_term"
        assert rows(
            ctx,
            f"SELECT {columns} FROM published.student_terms "
            "WHERE student_id = 'stays' ORDER BY term_start LIMIT 2",
        ) == [("21A", 1, 2, 40, 30, 3, "22B"), ("21A", 2, 1, 30, 30, 4, "22A")]

        assert scored(ctx, "2022-10-01") == 0
        assert not ctx.db.has_rows("published.return_scores")
        [(students, rate, note)] = rows(
            ctx,
            "SELECT students, rate, note FROM published.return_forecast WHERE as_of = '2022-10-01'",
        )
        assert (students, rate) == (3, None)
        assert "too little history" in note
        assert note in [f.message for f in ctx.findings if f.status == "warning"]


def test_a_later_award_counts_from_its_file_and_can_be_retracted(folder):
    with ingested(folder):
        pass
    write(folder, "degrees_2026-06-20.csv", "student_id,term", "pauses,21A", "stays,99Z")
    tomorrow = TODAY + timedelta(7)
    with ingested(folder, today=tomorrow) as ctx:
        assert outcomes(ctx, "2026-06-19")["pauses"] == "21A left, 22A ?"
        assert outcomes(ctx, "2026-06-20")["pauses"] == "21A graduated, 22A ?"
        assert any("terms with no dates" in f.message and "99Z" in f.message for f in ctx.findings)
        retraction.retract(ctx.db, ctx.settings, "d", tomorrow, events=False)
        assert outcomes(ctx, "2026-06-20")["pauses"] == "21A left, 22A ?"


def test_an_early_extract_of_the_next_term_makes_nobody_a_leaver(tmp_path):
    header = "student_id,term,credits earned,enrolled on"
    write(tmp_path, "records_2021-12-20.csv", header, "a,21A,9,", "b,21A,9,", "a,22B,,2021-11-01")
    write(tmp_path, "degrees.csv", "student_id,term")
    with ingested(tmp_path, SOURCES + CALENDAR) as ctx:
        assert outcomes(ctx, "2022-03-01") == {"a": "21A returned, 22B ?", "b": "21A ?"}


@pytest.mark.thorough
def test_a_student_with_a_new_id_has_returned(folder):
    write(folder, "records_more_2023-01-10.csv", HEADER, "new,LAW,101,22A,30,4,pass,enrolled,BSc")
    write(folder, "ids.csv", "old_id,new_id", "summer,new")
    with ingested(folder, f'{SETTINGS}{CALENDAR}[matching]\nid_changes = "ids.csv"\n') as ctx:
        assert "left" not in str(outcomes(ctx, "2023-03-01").get("summer"))
        found = "SELECT cohort, term_number FROM published.student_terms WHERE term = '22A'"
        assert rows(ctx, f"{found} AND student_id = 'new'") == [("21A", 4)]


@pytest.mark.thorough
def test_erasure_and_retention_reach_terms_and_awards(folder):
    with ingested(folder) as ctx:
        scored(ctx, "2023-03-01")
        forget(ctx, "007")
    write(folder, "degrees.csv", *AWARDS, "stays,22A,")
    with ingested(folder) as ctx:
        assert "007" not in outcomes(ctx, "2023-03-01")
    with opened(folder) as ctx:
        cutoff = date(2022, 8, 31)
        retention.prune(ctx.db, retention.ended_before(ctx.db, cutoff), cutoff)
        assert rows(ctx, "SELECT DISTINCT term FROM published.student_terms") == [("22A",)]
        kept = rows(ctx, "SELECT student_id FROM history.awards ORDER BY 1")
        assert kept == [("goes_on",), ("stays",)]


def test_a_year_long_term_runs_through_the_second_half():
    terms = laid_out(
        [
            Term("S1", date(2023, 2, 20), date(2023, 6, 25)),
            Term("year", date(2023, 2, 20), date(2023, 11, 12)),
            Term("S2", date(2023, 7, 17), date(2023, 11, 12)),
            Term("next", date(2024, 2, 19), date(2024, 6, 23)),
        ],
        timedelta(21),
    )
    assert terms.select("term", "next_term", "returns_in", "season").rows() == [
        ("S1", "S2", [1, 2], "S1"),
        ("year", "next", [3], "year"),
        ("S2", "next", [3], "S2"),
        ("next", None, [], "S1"),
    ]


@pytest.mark.parametrize(
    ("awards", "after_21a", "after_22a"),
    [
        ("old{},21A new{},22A", "left", "left"),
        ("old{},21A", "left", "?"),
        ("Sold{},21A Snew{},22A", "?", "?"),
    ],
)
def test_nobody_has_left_while_awards_are_missing(tmp_path, awards, after_21a, after_22a):
    terms = [
        f"{who}{n},{term},9" for who, term in (("old", "21A"), ("new", "22A")) for n in range(6)
    ]
    others = [f"stays,{term},9" for term in ("21A", "22B", "22A", "23B")]
    write(tmp_path, "records_2023-06-10.csv", "student_id,term,credits earned", *terms, *others)
    listed = [each.format(n) for each in awards.split() for n in range(5)]
    write(tmp_path, "degrees.csv", "student_id,term", *listed)
    with ingested(tmp_path, SOURCES + CALENDAR) as ctx:
        found = outcomes(ctx, "2023-06-10")
    assert (found["old5"], found["new5"]) == (f"21A {after_21a}", f"22A {after_22a}")
    assert any("No award matches" in f.message for f in ctx.findings) == (after_22a == "?")


def test_a_term_with_no_dates_makes_no_leavers_of_those_who_were_in_it(folder):
    calendar = "\n".join(line for line in CALENDAR.splitlines() if not line.startswith("22B"))
    with ingested(folder, SETTINGS + calendar) as ctx:
        found = outcomes(ctx, "2023-03-01")
    assert (found["007"], found["pauses"]) == ("21A ?", "21A ?, 22A ?")
