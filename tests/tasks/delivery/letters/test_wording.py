import re
from dataclasses import replace
from datetime import date

import pytest

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.delivery.letters.wording import Draft, Item, Writer, copy_templates
from stillhere.tasks.settings.messages import KINDS
from support.outreach import settings_in

DUE, SEEN, BEGAN = date(2024, 4, 30), date(2024, 4, 17), date(2024, 2, 19)
ITEM = Item("gone quiet", "MATH101-24S1", "Risk and Rank", BEGAN, "Essay 2", False, DUE, SEEN)
STOP = "https://example.org/stop/x"


def writer(folder, **files):
    copy_templates(folder / "own")
    for name, text in files.items():
        (path := folder / "own" / name).parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Writer(settings_in(folder, '[messages]\ntemplates = "own"\nask = "the help desk"'))


@pytest.mark.parametrize("kind", KINDS[:-1])
def test_each_names_the_course_the_piece_its_date_and_whom_to_ask(tmp_path, kind):
    other = replace(ITEM, kind=kind, course_id="STAT101", course_title=None, title=None)
    letter = writer(tmp_path).write(Draft("s", [replace(ITEM, kind=kind), other]), STOP)
    for form in (letter.text, letter.html):
        for words in ("(MATH101-24S1)", "“Essay 2”", "Tuesday 30 April", "ask the help desk", STOP):
            assert words in form
        assert re.search(r"STAT101: .*an assignment.* Tuesday 30 April\.", form)
    assert not re.search(r"\n\n\n|None|%", letter.text)


def test_a_site_rewords_and_translates_and_a_student_gets_their_language(tmp_path):
    files = {
        "gone_quiet.b.txt": "\ufeffCome back\r\n\r\nSince {{ last_active }}.\r\n",
        "fr/gone_quiet.txt": "Revenez\n\nDepuis le {{ last_active }}.",
    }
    with pytest.raises(SettingsError, match="translate both"):
        writer(tmp_path, **files)
    files["fr/gone_quiet.b.txt"] = "Bonjour\n\nRevenez."
    write = writer(tmp_path, **files).write
    assert "\nSince Wednesday 17 April.\n" in write(Draft("s", [ITEM], "b"), STOP).text
    assert "Depuis le mer. 17 avril." in write(Draft("s", [ITEM], language="fr-CA"), STOP).text
    assert "pick up" in write(Draft("s", [ITEM], language="Klingon"), STOP).subject
    assert copy_templates(tmp_path / "own") == []


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("never_began.txt", "Hi\n\n{{ cuorse }}", r"never_began.txt, line 3: 'cuorse' .* course"),
        ("gone_quiet.b.txt", "Hi\n\n\n{% if %}", "gone_quiet.b.txt, line 4: Expected an expr"),
        ("fr/piece.txt", "{{ title.__class__.__mro__ }}", "fr/piece.txt, line 1: .* unsafe"),
        ("letter.txt", "{% include '../stillhere.toml' %}", "letter.txt, line 1"),
        ("letter.html", "<p>Hello</p>", "letter.html gives no way to stop"),
        ("missed_work.txt", "Hi\n\nYou are at risk.", 'missed_work.txt .* says "risk"'),
        ("missed_work.txt", "No subject\nhere.", "needs a subject"),
        ("piece.txt", "é".encode("cp1252"), "piece.txt is not UTF-8"),
        ("gone-quiet.txt", "", "did you mean gone_quiet.txt"),
        ("french/piece.txt", "", "not named for a language"),
    ],
)
def test_a_faulty_template_is_met_before_any_message(tmp_path, name, text, fault):
    with pytest.raises(SettingsError, match=fault):
        writer(tmp_path, **{name: text})


def test_a_fault_that_only_a_real_name_brings_does_not_quote_it(tmp_path):
    text = "Hi\n\nText {% if name not in ('', 'Sample') %}{{ {}[name] }}{% endif %}"
    write = writer(tmp_path, **{"gone_quiet.txt": text}).write
    with pytest.raises(SettingsError, match="line 3") as failure:
        write(Draft("s", [ITEM], name="CANARY"), STOP)
    assert "CANARY" not in str(failure.value)
