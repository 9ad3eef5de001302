import gzip
import json
from urllib.parse import quote

import pytest

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.ingest import memory
from stillhere.tasks.sources.xapi.files import statements
from stillhere.tasks.sources.xapi.statement import interpret
from support.project import counts, ingested, rows, staged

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
        (2 * json.dumps({"_id": {"$oid": "1"}, "statement": statement()}, indent=1)).encode(),
        json.dumps({"edges": [{"node": {"statement": statement()}}] * 2}).encode(),
        lines({"_id": "1", "_source": statement()}, {"event": json.dumps(statement())}).encode(),
        json.dumps({"hits": {"total": 2, "hits": [{"_source": statement()}] * 2}}).encode(),
    ],
    ids=[
        *("lines", "array", "array in lines", "a store's answer", "wrapped", "mongoexport"),
        *("Learning Locker's API", "Ralph", "Elasticsearch"),
    ],
)
def test_each_layout_gives_the_same_statements(tmp_path, content):
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(content))
    assert [each for _, each in statements(tmp_path / "a.json.gz")] == [statement()] * 2


@pytest.mark.parametrize("text", ['[\n{"actor": CANARY', '[\n{"actor": 1},', "\n" + "[" * 100_000])
def test_a_broken_document_is_named_and_not_quoted(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(DataError, match=r"^a.json is not valid JSON at line 2; export it again.$"):
        list(statements(tmp_path / "a.json"))


def test_a_page_may_be_longer_than_any_statement(tmp_path):
    one = statement(result={"response": "x" * 100_000})
    (tmp_path / "a.json").write_text(lines({"statements": [one] * 250, "more": "/next"}, one))
    assert [each == one for _, each in statements(tmp_path / "a.json")] == [True] * 251


@pytest.mark.parametrize(
    ("verb", "target", "counts"),
    [
        ("failed", COURSE, False),
        ("completed", COURSE, False),
        ("unregistered", COURSE, False),
        ("withdrew", COURSE, False),
        ("viewed", COURSE, True),
        ("failed", {"id": f"{SITE}/quiz/1"}, True),
    ],
)
def test_what_the_platform_does_to_a_student_is_left_out(verb, target, counts):
    assert (interpret(statement(verb, object=target), None).left_out is None) == counts


def test_every_address_of_an_open_edx_course_is_one_course():
    key = "course-v1:Uni+LAB+2024"
    objects = [
        COURSE | {"id": f"{SITE}/course/{key}"},
        {"id": f"{SITE}/courses/{key}/jump_to/unit"},
        {"id": f"{SITE}/courses/{quote(key)}/progress"},
        {"id": f"https://apps.example.org/learning/course/{key}/home"},
        {"id": f"{SITE}/xblock/block-v1:Uni+LAB+2024+type@video+block@1"},
    ]
    events = [interpret(statement(object=each, context={}), None) for each in objects]
    assert {(each.lms_course_id, each.code) for each in events} == {(key, "Uni+LAB+2024")}


def test_learning_lockers_keys_and_voiding(tmp_path):
    info = "http://lrs&46;learninglocker&46;net/define/extensions/info"
    code = "https://w3id&46;org/learning-analytics/learning-management-system/short-id"
    bare = COURSE | {"id": f"{SITE}/course/view.php?id=2"}
    coded = bare | {"definition": COURSE["definition"] | {"extensions": {code: "LAB"}}}
    completion = {
        "contextActivities": {"parent": [bare]},
        "extensions": {info: {"event_name": r"\core\event\course_module_completion_updated"}},
    }
    (tmp_path / "a.json").write_text(
        lines(
            {"statement": statement(id="a", object=coded, context={}), "voided": False},
            {"statement": statement("completed", id="b", context=completion)},
            {"statement": statement(id="c", object=bare, context={}), "voided": True},
        )
    )
    with staged(tmp_path, settings()) as ctx:
        assert rows(ctx, "SELECT code FROM staged.lms_courses") == [("LAB",)]
        assert rows(ctx, "SELECT event_name FROM staged.events ORDER BY row") == [
            ("viewed",),
            ("course_module_completion_updated",),
            ("voided",),
        ]


def at(home_page, name, **parts):
    return statement(actor={"account": {"homePage": home_page, "name": name}}, **parts)


@pytest.mark.parametrize(
    ("own", "more", "counted", "question"),
    [
        ("HTTP://learn.example.org/", "", ["7"], ('home_pages = ["learn.example.org"]', False)),
        ("https://login.example.org", "", [], ('home_pages = ["?"]', True)),
        (SITE, 'home_pages = ["https://*.example.com", "learn.example.org"]', ["7", "8"], None),
    ],
    ids=["the course's own", "in doubt", "stated"],
)
def test_whose_accounts_are_the_students(tmp_path, own, more, counted, question):
    (tmp_path / "a.jsonl").write_text(lines(at(own, "7"), at("https://video.example.com", "8")))
    with staged(tmp_path, settings(more=more)) as ctx:
        assert (
            sorted(each for (each,) in rows(ctx, "SELECT lms_user_id FROM staged.events"))
            == counted
        )
        assert [(*each.lines, each.stops) for each in ctx.questions] == [question] * bool(question)


@pytest.mark.thorough
def test_statements_that_an_older_release_stored_are_mended(tmp_path):
    first, second = (f"{SITE}/{part}/course-v1:LAB" for part in ("course", "courses"))
    edx = {"context": {"contextActivities": {"parent": [COURSE | {"id": first}]}}}
    kept = [at(SITE, name, id=name, **edx) for name in "789"]
    (tmp_path / "gone.jsonl").write_text(lines(*(at(SITE, "7", id=key, **edx) for key in "abc")))
    (tmp_path / "kept.jsonl").write_text(lines(*kept, at(SITE, "8", id="d", **edx)))
    with ingested(tmp_path, settings()) as ctx:
        ctx.db.connection.execute(
            f"""UPDATE history.events SET lms_course_id = if(event_id = event_digest('a'), '{second}', '{first}');
            UPDATE history.events SET event_name = 'failed', kind = 'home' WHERE event_id = event_digest('b');
            UPDATE history.lms_courses SET lms_course_id = '{first}';
            INSERT INTO history.lms_courses SELECT * REPLACE ('{second}' AS lms_course_id) FROM history.lms_courses;
            DELETE FROM ledger"""  # noqa: E501
        )
        known = memory.recall(ctx.db, ctx.settings, "store")
        memory.remember(ctx.db, "store", known.model_copy(update={"assumptions": None, "code": ""}))
    (tmp_path / "gone.jsonl").unlink()
    video = at("https://video.example.com", "8", id="d", **edx)
    (tmp_path / "kept.jsonl").write_text(lines(*kept, video))
    with ingested(tmp_path) as ctx:
        assert rows(ctx, "SELECT course_id FROM courses") == [("LAB",)]
        assert [each[::2] for each in rows(ctx, DAYS)] == [("7", 3), ("8", 1), ("9", 1)]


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
    event = interpret(statement(**parts), None)
    assert (event.code or event.implied_code) == "LAB"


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
