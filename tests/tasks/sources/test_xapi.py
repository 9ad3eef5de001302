import gzip
import json

import pytest

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.sources.xapi.files import statements
from stillhere.tasks.sources.xapi.statement import interpret
from support.project import counts, ingested, rows

SITE = "https://learn.example.org"
COURSE = {
    "id": f"{SITE}/c/LAB",
    "definition": {"type": "http://adlnet.gov/expapi/activities/course"},
}
DAYS = "SELECT student_id, date::VARCHAR, clicks FROM daily_activity ORDER BY ALL"


def settings(course="LAB", more=""):
    return (
        f'timezone = "Pacific/Auckland"\n[courses.{course}]\nstart = 2024-02-19\nend = 2024-06-01\n'
        f'[sources.store]\nkind = "xapi"\npath = "."\n{more}'
    )


def statement(verb="viewed", **parts):
    return {
        "actor": {"name": "CANARY", "account": {"homePage": SITE, "name": "7"}},
        "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}"},
        "object": {"id": f"{SITE}/page/1"},
        "context": {"contextActivities": {"parent": [COURSE]}},
        "timestamp": "2024-03-13T11:30:00.123Z",
    } | parts


def lines(*each):
    return "".join(json.dumps(one) + "\n" for one in each)


@pytest.mark.parametrize(
    "content",
    [
        lines(statement(), statement()).encode("utf-16"),
        json.dumps([statement()] * 2).encode("utf-8-sig"),
        f"[\n{json.dumps(statement())},\n{json.dumps(statement())}\n]".encode(),
        json.dumps({"statements": [statement()] * 2, "more": ""}, indent=2).encode(),
        lines({"statements": [statement()]}, {"statement": statement()}).encode(),
    ],
    ids=["lines", "array", "array in lines", "a store's answer", "wrapped"],
)
def test_each_layout_gives_the_same_statements(tmp_path, content):
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(content))
    assert [each for _, each in statements(tmp_path / "a.json.gz")] == [statement()] * 2


def test_a_broken_document_is_named_and_not_quoted(tmp_path):
    (tmp_path / "a.json").write_text('[\n{"actor": CANARY')
    with pytest.raises(DataError, match=r"^a.json is not valid JSON at line 2 column \d+; export"):
        list(statements(tmp_path / "a.json"))


@pytest.mark.parametrize(
    "parts",
    [
        {"context": {"contextActivities": {"grouping": COURSE}}},
        {"context": {}, "object": COURSE},
        {"object": COURSE | {"id": f"{SITE}/package/1"}},
        {"context": {}, "object": {"id": f"{SITE}/courses/LAB/pages/1"}},
        {"context": {}, "object": {"id": f"{SITE}/course/view.php?id=LAB#top"}},
        {
            "context": {
                "extensions": {
                    "http://xapi.jisc.ac.uk/courseArea": {
                        "http://xapi.jisc.ac.uk/vle_mod_id": "LAB"
                    }
                }
            }
        },
    ],
)
def test_the_course_is_found_wherever_it_is_put(parts):
    assert interpret(statement(**parts), None).code == "LAB"


def test_times_ids_and_voiding(tmp_path):
    void = {"verb": "voided", "timestamp": "2024-04-20T00:00:00Z"}
    (tmp_path / "a.jsonl").write_text(
        lines(
            *[statement(id="a")] * 2,
            statement(id="b"),
            statement(id="c", timestamp="2024-03-13T23:30:00"),
            statement(id="d", timestamp=None, stored="2024-03-15T00:00:00+13:00"),
            statement(id="e"),
            statement(**void, object={"objectType": "StatementRef", "id": "E"}),
            statement("scored"),
        )
        + '{"actor": CANARY\n'
    )
    days = [("7", "2024-03-13", 1), ("7", "2024-03-14", 2), ("7", "2024-03-15", 1)]
    with ingested(tmp_path, settings()) as ctx:
        assert rows(ctx, DAYS) == days
        assert rows(ctx, "SELECT file, row FROM quarantine") == [("a.jsonl", 9)]
        assert counts(ctx)["rows.events.read"] == 9
    (tmp_path / "b.jsonl").write_text(lines(statement(**void, object={"id": "c"})))
    with ingested(tmp_path) as ctx:
        assert rows(ctx, DAYS) == days[1:]


@pytest.mark.thorough
def test_a_mailbox_is_refused_unless_ids_are_hashed(tmp_path, monkeypatch):
    (tmp_path / "a.jsonl").write_text(
        lines(*[statement(actor={"mbox": "mailto:Jo@example.org"})] * 2)
    )
    with pytest.raises(DataError, match="hash_key_env"), ingested(tmp_path, settings()):
        pass
    monkeypatch.setenv("KEY", "secret")
    with ingested(tmp_path, settings(more='[matching]\nhash_key_env = "KEY"')) as ctx:
        [(student, _, clicks)] = rows(ctx, DAYS)
        assert (len(student), clicks) == (32, 2)


@pytest.mark.world
def test_every_statement_of_moodles_plugin_is_counted_or_excluded_for_a_reason(tmp_path, shared):
    texts = (shared / "data/xapi-moodle/statements.jsonl").read_text().splitlines()
    (tmp_path / "a.jsonl").write_text(
        lines(*(json.loads(text) | {"timestamp": "2024-03-14T00:00:00Z"} for text in texts))
    )
    # The plugin's tests make one user do everything, so the registrar says that they are a student.
    (tmp_path / "roll.csv").write_text("student,course\n1,2\n2,2\n")
    with ingested(
        tmp_path, settings("2", '[sources.sis]\nkind = "registrar"\npath = "roll.csv"')
    ) as ctx:
        fates = counts(ctx, "events.") | counts(ctx, "rows.events.excluded")
        assert sum(fates.values()) == len(texts) == 190
        assert fates["events.counted"] > 95
        # The second user only has things done to them, but for one message and one session.
        assert rows(ctx, "SELECT clicks FROM daily_activity WHERE student_id = '2'") == [(2,)]
        assert "test_" not in str(
            rows(ctx, "FROM history.events") + rows(ctx, "FROM history.lms_courses")
        )
