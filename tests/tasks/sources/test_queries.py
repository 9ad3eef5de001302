"""The general sources on real databases, and their queries over files."""

import sqlite3
from contextlib import closing
from datetime import date
from functools import partial

import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import mssql

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.sources.queries import database as queried
from stillhere.tasks.sources.queries.increments import rows_since
from stillhere.tasks.sources.queries.subqueries import rows_of
from support.project import counts, ingested, rows, staged

CALENDAR = 'timezone = "Pacific/Auckland"\n[courses.LAB]\nstart = 2024-02-19\nend = 2024-06-01\n'
DAYS = "SELECT student_id, date::VARCHAR, clicks FROM daily_activity ORDER BY ALL"


def source(kind, query, origin='url_env = "SITE_URL"'):
    return f"[sources.{kind}]\nkind = '{kind}'\n{origin}\nquery = '''{query}'''\n"


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def run(request, tmp_path, monkeypatch):
    """Runs statements as the owner of the empty database in SITE_URL."""
    if request.param != "sqlite":
        server = request.getfixturevalue(request.param)
        name = server.new_database()
        monkeypatch.setenv("SITE_URL", server.url(name))
        return partial(server.run, name)

    def run(*statements):
        with closing(sqlite3.connect(tmp_path / "site.db", isolation_level=None)) as db:
            return [db.execute(statement).fetchall() for statement in statements][-1]

    monkeypatch.setenv("SITE_URL", "sqlite:///site.db")
    return run


def test_all_three_kinds_are_read_from_a_database(tmp_path, run):
    run(
        "CREATE TABLE roll (student INT, course TEXT, grade TEXT, left_on DATE, name TEXT)",
        "INSERT INTO roll VALUES (1, 'LAB', 'H1', NULL, 'Jo')",
        "INSERT INTO roll VALUES (2, 'LAB', NULL, '2024-03-20', 'Al')",
        "CREATE TABLE work (student INT, piece TEXT, mark DECIMAL(5, 2), released DATE)",
        "INSERT INTO work VALUES (1, 'Quiz 1', 7.5, '2024-03-15')",
    )
    text = (
        CALENDAR
        + source(
            "events",
            "SELECT roll.*, '2024-03-14 10:00' AS ts FROM roll WHERE course LIKE 'L%'; -- all",
        )
        + source("coursework", "SELECT work.*, 'LAB' AS course, 10 AS out_of FROM work")
        + source("registrar", "select * from roll;")
        + 'grades = { H1 = "pass" }\ncolumns = { withdrawn_on = "left_on" }'
    )
    days = "lms_user_id, local_date(occurred_at)::VARCHAR, clicks"
    with staged(tmp_path, text) as ctx:
        assert rows(ctx, f"SELECT {days} FROM staged.events ORDER BY 1") == [
            ("1", "2024-03-14", 1),
            ("2", "2024-03-14", 1),
        ]
        assert rows(ctx, "SELECT lms_user_id, local_date(known_at), score FROM staged.marks") == [
            ("1", date(2024, 3, 15), 0.75)
        ]
        assert rows(
            ctx, "SELECT student_id, passed, withdrawn_on FROM staged.records ORDER BY ALL"
        ) == [
            ("1", True, None),
            ("2", None, date(2024, 3, 20)),
        ]


@pytest.mark.parametrize("run", ["mariadb"], indirect=True)
def test_a_bit_that_is_off_is_an_absence(tmp_path, run):
    run(
        "CREATE TABLE register (student INT, course TEXT, day DATE, attended BIT)",
        "INSERT INTO register VALUES (1, 'LAB', '2024-03-14', 1), (2, 'LAB', '2024-03-14', 0)",
    )
    text = CALENDAR + source("events", "SELECT * FROM register") + 'signal = "attendance"'
    with staged(tmp_path, text) as ctx:
        found = rows(ctx, "SELECT lms_user_id, clicks FROM staged.events ORDER BY 1")
    assert found == [("1", 1), ("2", 0)]


@pytest.mark.thorough
def test_only_recent_events_are_pulled_unless_old_ones_came_late(tmp_path, run):
    def night(*days):
        run(*(f"INSERT INTO log VALUES (1, 'LAB', '2024-03-{day:02} 10:00:00')" for day in days))
        with ingested(tmp_path, CALENDAR + source("events", "SELECT * FROM log")) as ctx:
            [(clicks,)] = rows(ctx, "SELECT sum(clicks) FROM daily_activity")
            return counts(ctx)["rows.events.read"], clicks

    run("CREATE TABLE log (student INT, course TEXT, time TIMESTAMP NULL)")
    assert night(*range(1, 21)) == (20, 20)
    assert night(18, 21) == (6, 22)
    assert night(2) == (23, 23)


@pytest.mark.parametrize(
    ("time", "pulled"),
    [
        ("1709251200 + 86400 * day", 5),
        ("1000 * (1709251200 + 86400 * day)", 5),
        ("day || '/3/2024'", 21),
    ],
)
def test_times_of_any_type_are_pulled_whole_or_in_part(time, pulled):
    query = sa.select(sa.text("*")).select_from(sa.text(f"(SELECT {time} AS time FROM log)"))
    cursor = None
    with sa.create_engine("sqlite://").connect() as db:
        db.exec_driver_sql("CREATE TABLE log (day INT)")
        for days in (range(1, 21), [21]):
            db.exec_driver_sql("INSERT INTO log VALUES (?)", [(day,) for day in days])
            latest, cursor = rows_since(db, query, sa.column("time"), cursor, date(2026, 1, 1))
        assert len(db.execute(latest).all()) == pulled


@pytest.mark.thorough
@pytest.mark.parametrize("run", ["sqlite"], indirect=True)
def test_each_nights_pull_of_the_registrar_is_an_extract_of_the_day_before(tmp_path, run):
    run("CREATE TABLE roll AS SELECT 1 AS student, 'LAB' AS course, 'enrolled' AS status")
    for day in (10, 11, 12):
        if day == 12:
            run("UPDATE roll SET status = 'withdrawn'")
        with ingested(
            tmp_path, CALENDAR + source("registrar", "SELECT * FROM roll"), date(2024, 3, day)
        ) as ctx:
            extracts = rows(ctx, "SELECT day(extract_date) FROM history.extracts ORDER BY ALL")
            states = rows(ctx, "SELECT day(extract_date), state FROM history.records ORDER BY ALL")
    assert (extracts, states) == ([(9,), (10,), (11,)], [(9, "enrolled"), (11, "withdrawn")])


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ("SELECT * FROM rol", "refused a query at rol;"),
        ("SELECT surname FROM roll", "refused a query at surname;"),
        ("WITH old AS (SELECT 1) DELETE FROM roll", "refused a query"),
        ("SELECT name FROM roll", "The query has no column named"),
    ],
)
def test_a_bad_query_gets_one_sentence_and_changes_nothing(tmp_path, run, query, sentence):
    run("CREATE TABLE roll (name TEXT)", "INSERT INTO roll VALUES ('Canary')")
    with (
        pytest.raises(DataError, match=sentence) as fault,
        ingested(tmp_path, source("registrar", query)),
    ):
        pass
    assert "Canary" not in str(fault.value) and "\n" not in str(fault.value)
    assert run("SELECT * FROM roll") == [("Canary",)]


def test_a_semicolon_in_a_comment_above_a_ruled_line_is_kept():
    query = f"-- the roll;\n{'-' * 79}\nSELECT 1"
    assert queried.as_written(f"{query}; -- done\n").text == f"{query}\n"


@pytest.mark.parametrize("name", ["postgres", "mariadb"])
def test_a_function_that_writes_is_refused(tmp_path, monkeypatch, request, name):
    server = request.getfixturevalue(name)
    database = server.new_database()
    server.run(database, "CREATE SEQUENCE numbers")
    monkeypatch.setenv("SITE_URL", server.url(database))
    number = "nextval('numbers')" if name == "postgres" else "nextval(numbers)"
    text = source("registrar", f"SELECT {number} AS student, 'LAB' AS course ")
    with pytest.raises(DataError, match="refused a query"), ingested(tmp_path, text):
        pass


@pytest.mark.parametrize(
    ("keys", "sentence"),
    [
        ("", "path is missing"),
        ('url_env = "A"', "needs a query"),
        ('url_env = "A"\npath = "a"\nquery = "SELECT 1"', "remove one"),
        ('url_env = "A"\nquery = "DROP TABLE roll"', "may only read"),
    ],
)
def test_a_source_has_one_origin(tmp_path, keys, sentence):
    with (
        pytest.raises(SettingsError, match=sentence),
        ingested(tmp_path, f'[sources.a]\nkind = "events"\n{keys}'),
    ):
        pass


@pytest.fixture
def exports(tmp_path):
    (tmp_path / "in" / "swipes").mkdir(parents=True)
    (tmp_path / "in" / "Card Holders.csv").write_text("card;student;name\n01;007;Canary\n")
    (tmp_path / "in" / "swipes" / "1.csv").write_text("card,time\n01,2024-03-14\n")
    (tmp_path / "in" / "swipes" / "2.csv").write_text("door,time,card\n5,2024-03-15,01\n")
    return tmp_path


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("origin", "tables"),
    [
        ('path = "in"', "swipes JOIN card_holders"),
        ("", "read_csv('in/swipes/*.csv', union_by_name = true) JOIN 'in/Card Holders.csv'"),
    ],
)
def test_a_query_joins_files(exports, origin, tables):
    query = f"SELECT student, 'LAB' AS course, time FROM {tables} USING (card)"
    with ingested(exports, CALENDAR + source("events", query, origin)) as ctx:
        assert rows(ctx, DAYS) == [("007", "2024-03-14", 1), ("007", "2024-03-15", 1)]
    with ingested(exports) as ctx:
        assert counts(ctx, "rows.") == {}


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ("SELECT * FROM swipe", "catalog error at swipe;"),
        # The reader has a variable of this name.
        ("SELECT * FROM files", "catalog error at files;"),
        ("SELECT name::INTEGER FROM card_holders", "conversion error"),
        ("SELECT 1; COPY swipes TO 'copy.csv' ", "one SELECT"),
    ],
)
def test_a_bad_query_over_files_quotes_no_row(exports, query, sentence):
    with (
        pytest.raises(DataError, match=sentence) as fault,
        ingested(exports, source("events", query, 'path = "in"')),
    ):
        pass
    assert "Canary" not in str(fault.value) and not (exports / "copy.csv").exists()


@pytest.mark.parametrize(
    ("lead", "opening", "body", "tail"),
    [
        ("", "", "SELECT * FROM log", " ORDER BY time DESC"),
        ("", "", "SELECT TOP 9 * FROM log ORDER BY time", ""),
        (";", "WITH a AS (SELECT * FROM log) ", "SELECT * FROM a", ";"),
        (
            "",
            "/* select ( */ with [a)] (time) as (select time from log where time <> ') :x'), "
            "-- select\n b AS (SELECT *, rank() OVER (ORDER BY time) AS n FROM [a)]) ",
            "select time from b where n < 9 union all select time from b where n >= 9",
            " order by 1",
        ),
    ],
)
def test_sql_server_is_sent_no_with_or_order_by_within_a_subquery(lead, opening, body, tail):
    dialect = mssql.dialect()
    query = rows_of(queried.as_written(lead + opening + body + tail), dialect)

    def sent(statement):
        return str(statement.compile(dialect=dialect)).split()

    for statement, selected in [(query, "*"), (query.with_only_columns(sa.column("id")), "id")]:
        expected = f"{opening} SELECT {selected} FROM ({body} ) AS events WHERE 0 = 1"
        assert sent(statement.where(sa.false())) == expected.split()
    if "TOP" not in body:
        # SQLite reads the same syntax, and so shows that only the latest rows are pulled.
        with sa.create_engine("sqlite://").connect() as db:
            db.exec_driver_sql("CREATE TABLE log (time TEXT)")
            db.exec_driver_sql(
                "INSERT INTO log VALUES (?)", [(f"2024-03-{n}",) for n in range(10, 30)]
            )
            pull = partial(rows_since, db, query, sa.column("time"), today=date(2026, 1, 1))
            assert len(db.execute(pull(pull(None)[1])[0]).all()) == 4
