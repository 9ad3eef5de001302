"""The reader of tables in files."""

import csv
import gzip
import io
import zipfile

import duckdb
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.sources import delimited, tabular, unpacking
from stillhere.tasks.sources.header import Columns
from stillhere.tasks.sources.tabular import RAGGED, find_files, read_table, scan_table

CELLS = st.text('ab0é€ ,;\t|"\n', max_size=6)
TABLES = st.lists(st.tuples(st.from_regex(r"[0-9]{1,4}", fullmatch=True), CELLS, CELLS), max_size=6)


def save(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(path):
    return read_table(path, ["id"], ["note"]).rows()


@given(
    table=TABLES,
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from([[], ['"Maths" results, 2024; id'], ["sep=;", ""]]),
    order=st.permutations(range(3)),
    spell=st.sampled_from([str.lower, str.upper, " {} ".format]),
    gaps=st.booleans(),
)
def test_however_a_table_is_saved_it_reads_the_same(
    tmp_path_factory, table, separator, ending, encoding, title, order, spell, gaps
):
    text = io.StringIO()
    text.writelines(line + ending for line in title)
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=csv.QUOTE_ALL)
    for row in [[spell(name) for name in ("id", "note", "other")], *table]:
        writer.writerow(row[place] for place in order)
        text.write(gaps * (separator * 2 + ending))
    path = save(tmp_path_factory.getbasetemp() / "saved.csv", text.getvalue().encode(encoding))
    assert read(path) == [
        (key, note.strip() or None, len(title) + 1 + number * (1 + gaps))
        for number, (key, note, _) in enumerate(table, 1)
    ]


@given(
    content=st.binary(max_size=40) | st.text('id,;"\r\n 1', max_size=40),
    suffix=st.sampled_from(tabular.SUFFIXES),
)
def test_any_bytes_give_a_table_or_a_plain_error(tmp_path_factory, content, suffix):
    path = save(tmp_path_factory.getbasetemp() / f"any{suffix}", content)
    try:
        assert read_table(path, ["id"]).columns == ["id", "row"]
    except DataError as error:
        assert path.name in str(error)


@pytest.mark.parametrize(
    "content",
    [
        "id,note\n007,b−\n",
        '\ufeff"ID";"Note"\r\n007;b−',
        "note,id,\nb−,007,\n,,\n\n",
        "id,other,note\n007,padded\0\0,b−\0\n",
        "id,note\r007,b−\n\r\n",
        "\ufeffid\tnote\n007\tb−\n".encode("utf-16-be"),
    ],
)
def test_odd_layouts(tmp_path, content):
    assert read(save(tmp_path / "a[1].csv", content)) == [("007", "b−", 2)]


@pytest.mark.parametrize(
    "end",
    [b"", b"3, c\xc2\xa0", b"\n3,c\n", b"id,note\n3,c\n", b"3,c\r\n",
     b"3,\xe9\n", b"3,\0\n", b"3\n", b",\n"],
)  # fmt: skip
def test_a_large_file_reads_as_a_small_one_would(tmp_path, monkeypatch, end):
    path = save(tmp_path / "a.csv", b'"id",note\n1,a\n2,"b\nb"\n' + end)
    small = read_table(path, ["id"], ["note"], keep_ragged=True).rows()
    monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)
    assert read_table(path, ["id"], ["note"], keep_ragged=True).rows() == small
    assert small[:2] == [("1", "a", 2, None), ("2", "b\nb", 3, None)]


def test_a_title_with_another_line_ending_loses_no_row(tmp_path):
    path = save(tmp_path / "a.csv", "Title\n\nid,note\r\n1,a\r\n2,b\r\n")
    assert read(path) == [("1", "a", 4), ("2", "b", 5)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_the_file(tmp_path, encoding):
    text = "id,note\n" + f"1,{'a' * 999}\n" * 20_000 + "2,Élève\n"
    assert read(save(tmp_path / "a.csv", text.encode(encoding)))[-1] == ("2", "Élève", 20_002)


@pytest.mark.parametrize(
    "content",
    [
        # MySQL's INTO OUTFILE with enclosed cells and without, its client twice, and psql twice.
        '"id","other","note"\n"1","{\\"a\\":\\"b\\\\\\"}","x"\n"2","a\\\nb","y"\n',
        "id,other,note\n1,a\\,b,x\n2,a\\\nb,y\n",
        'id\tother\tnote\n1\t"Hi" he said\tx\n2\t"5\\tin\ty\n',
        '+----+-------+------+\n| id | other | note |\n+----+-------+------+\n'
        '|  1 | "a" b | x    |\n|  2 | NULL  | y    |\n+----+-------+------+\n',
        ' id | other | note \n----+-------+------\n  1 | "a   +| x\n    | b     | \n'
        "  2 |       | y\n(2 rows)\n\n",
        "id|other|note\n1|a|x\n2||y\n(2 rows)\n",
    ],
)  # fmt: skip
def test_tables_as_database_clients_write_them(tmp_path, content):
    assert [row[:2] for row in read(save(tmp_path / "a.txt", content))] == [("1", "x"), ("2", "y")]


def test_a_wrapped_header_and_a_repeated_one(tmp_path):
    path = save(tmp_path / "a.csv", '"Student\nID",x\n1,a\n\ufeffStudent ID,x\n2,b\n')
    assert read_table(path, ["student_id"]).rows() == [("1", 2), ("2", 4)]


@pytest.mark.parametrize("row", ["CANARY", "2,CANARY,more", '2,"CANARY', '2,"CANARY\n3,"b"'])
@pytest.mark.parametrize("after", ["", "\n4,c\n"])
def test_a_ragged_or_cut_off_row_is_refused_and_not_quoted(tmp_path, row, after):
    with pytest.raises(DataError, match=r"a\.csv, row 3") as caught:
        read(save(tmp_path / "a.csv", f"id,note\n1,a\n{row}{after}"))
    assert "CANARY" not in str(caught.value)
    assert caught.value.__cause__ is None


def test_a_ragged_row_can_be_kept_for_quarantine(tmp_path):
    table = read_table(save(tmp_path / "a.csv", "id,note\n1\n2,b\n"), ["id"], keep_ragged=True)
    assert table.rows() == [("1", 2, RAGGED), ("2", 3, None)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_file_of_many_blocks_keeps_its_rows_and_their_numbers(tmp_path, encoding):
    lines = [f'{row},"é\n{"x" * 40}"' for row in range(2, 60_000)]
    lines[100], lines[30_000], lines[50_000] = "", "30002", "50002,a,b"
    text = "id,note\n" + "".join(
        line + ("\r\n", "\n")[place < 9] for place, line in enumerate(lines)
    )
    path = save(tmp_path / "a.csv", text.encode(encoding))
    with scan_table(
        duckdb.connect(), path, Columns("a.csv", ["id", "note"], []), numbered_by="id"
    ) as rows:
        table = rows.pl()
    assert table["row"].to_list() == [row for row in range(2, 60_000) if row != 102]
    assert (table["id"].cast(int) == table["row"]).all()
    assert table.drop_nulls("problem")["row"].to_list() == [30_002, 50_002]
    assert table["note"][-1] == "é\n" + "x" * 40


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "CANARY,note\n1,2\n", "has no column named id"),
        ("a.csv", "1,CANARY\n", "export it with a header row"),
        ("a.csv", "id,note,ID\n1,2,3\n", "columns 1 and 3"),
        ("a.csv", "id" + ",x" * 2_000 + "\n", "over 2,000 columns"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0\0", "not CSV, xlsx or Parquet"),
        ("a.xlsx", "id\nCANARY\n", "not an xlsx workbook"),
        ("a.parquet", "id\nCANARY\n", "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_named(tmp_path, name, content, words):
    with pytest.raises(DataError, match=f"{name}.*{words}") as caught:
        read(save(tmp_path / name, content))
    assert "CANARY" not in str(caught.value)


def write_sheets(path, *sheets):
    with xlsxwriter.Workbook(path) as book:
        for cells in sheets:
            sheet = book.add_worksheet()
            for place, value in cells.items():
                sheet.write(place, value)
    return path


def test_a_workbook_is_read_from_the_sheet_with_the_table(tmp_path):
    table = {"B1": "Title", "B3": "Note", "C3": "ID", "C4": "007", "B6": 1.5, "C6": 12345678901}
    path = write_sheets(tmp_path / "a.xlsx", {}, {"A1": "Read me"}, table)
    assert read(path) == [("007", None, 4), ("12345678901", "1.5", 6)]
    with pytest.raises(DataError, match="several sheets"):
        read(write_sheets(path, table, table))


def test_parquet_ids_stay_whole_numbers(tmp_path):
    pl.DataFrame({"ID": [7.0, float("nan")], "note": [" a", "b"]}).write_parquet(
        tmp_path / "a.parquet"
    )
    assert read(tmp_path / "a.parquet") == [("7", "a", 1), (None, "b", 2)]


def test_a_second_sheet_of_rows_is_not_passed_over_for_lacking_a_column(tmp_path):
    first = {"A1": "id", "B1": "day", "A2": 1, "B2": 2}
    path = write_sheets(tmp_path / "a.xlsx", first | {"C1": "note"}, first)
    assert read(path) == [("1", None, 2)]
    with pytest.raises(DataError, match="several sheets"):
        read_table(path, ["id", "day"], ["note"])


def test_a_sheet_that_is_full_is_taken_to_be_cut_off(tmp_path):
    path = write_sheets(tmp_path / "a.xlsx", {"A1": "id", "A1048575": 1, "A1048576": 2})
    with pytest.raises(DataError, match="fills a sheet"):
        read(path)


def test_the_limits_on_size(tmp_path, monkeypatch):
    monkeypatch.setattr(tabular, "MAX_ROWS", 3)
    with pytest.raises(DataError, match="over 3 rows"):
        read(save(tmp_path / "a.csv", "id\n1\n2\n3\n4\n"))
    monkeypatch.setattr(unpacking, "MAX_FILE_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 20_000)
    with pytest.raises(DataError, match="unpacks to over"):
        read(tmp_path / "a.xlsx")
    monkeypatch.setattr(unpacking, "FREELY_UNPACKED_BYTES", 10_000)
    with pytest.raises(DataError, match="unpacks to over 10,000 bytes"):
        read(save(tmp_path / "a.csv.gz", gzip.compress(b"id,note\n1," + b"a" * 10_000)))
    monkeypatch.setattr(unpacking, "MAX_FILE_BYTES", 5)
    with pytest.raises(DataError, match="over 5 bytes"):
        read(tmp_path / "a.csv")


def test_finding_files(tmp_path):
    folder = tmp_path / "term [1]"
    folder.mkdir()
    marks, users, _, _ = (
        save(folder / name, "id") for name in ("Marks.CSV", "user.xlsx", "~$user.xlsx", ".x.csv")
    )
    assert find_files(folder) == find_files(folder / "*") == [marks, users]
    with pytest.raises(DataError, match="no file at"):
        find_files(folder / "nowhere" / "*.csv")


def test_a_misplaced_double_star_is_explained(tmp_path):
    with pytest.raises(SettingsError, match=r"\*\*/\*\.csv"):
        find_files(tmp_path / "**.csv")
