"""The lines that `check` prints, pasted as their comments say."""

import tomllib
from datetime import date

import pytest

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.questions import BLANK, Question, toml_line
from stillhere.tasks.settings.file import read_settings
from stillhere.tasks.settings.pasting import to_paste
from support.pasting import pasted

SOURCE = '[sources.records]\nkind = "registrar"\n'
QUESTIONS = [
    Question("a", "One\n[x]", "sources.records", (toml_line("grades", {"B+": BLANK}),)),
    Question("b", "Two.", "sources.records", (toml_line("grades", {"A": "pass", "D": "fail"}),)),
    Question("c", "Three.", "sources.records", ("pass_mark = 4.0",)),
    *[Question("d", "Four.", 'terms."24.1"', (toml_line("end", date(2024, 6, 1)),))] * 2,
]


@pytest.mark.parametrize(
    "text",
    [
        SOURCE,
        SOURCE + 'grades = { A = "pass", D = "pass" }\npass_mark = 50\n[outreach]\n',
        SOURCE + 'grades.A = "pass"\ngrades.D = "pass"\n[terms."24.1"]\n',
        SOURCE + '[ sources.records.grades ]  # ours\nA = "pass"\n',
        '[sources]\nrecords = { kind = "registrar", grades = { A = "pass" } }\n[terms]\n',
        'sources.records.kind = "registrar"\nterms = {}\n',
    ],
)
def test_the_lines_fit_however_the_file_is_written(text):
    settings = tomllib.loads(pasted(text, to_paste(QUESTIONS, text)))
    grades = {"A": "pass", "B+": BLANK, "D": "fail"}
    assert settings["sources"] == {
        "records": {"kind": "registrar", "grades": grades, "pass_mark": 4.0}
    }
    assert settings["terms"] == {"24.1": {"end": date(2024, 6, 1)}}


def test_a_second_round_only_adds_lines():
    text = pasted(SOURCE, to_paste(QUESTIONS[:1], SOURCE))
    assert to_paste(QUESTIONS[:2], text).splitlines() == [
        *("# Under [sources.records]:", "# Two."),
        *('grades.A = "pass"', 'grades.D = "fail"'),
    ]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ('grades."B+" = "?"\n', r'replace the "\?" of sources.records.grades."B\+"'),
        ('kind = "jade"\n', "further up too"),
        ('grades = {}\ngrades.A = "pass"\n', "further up too"),
        (SOURCE, "further up too"),
    ],
)
def test_a_slip_in_pasting_is_named(tmp_path, more, words):
    (tmp_path / "s.toml").write_text(SOURCE + more)
    with pytest.raises(SettingsError, match=words):
        read_settings(tmp_path / "s.toml", {})
