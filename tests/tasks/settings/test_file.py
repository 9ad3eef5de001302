import re
from datetime import date

import pytest

from stillhere.flows import config
from stillhere.flows.config import load_settings
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.settings.template import PLATFORMS, template

SOURCE = '[sources.ou]\nkind = "oulad"\npath = "data"\n'


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "stillhere.toml").write_text(text, encoding=encoding)
    return load_settings(tmp_path / "stillhere.toml")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SOURCE + "[terms.A]\nstart = 2022-02-30\n", "line 5.*start needs real dates"),
        (SOURCE + "[terms.A]\nstart = 17/02/2022\n", "line 5.*written like 2022-02-17"),
        (SOURCE + '[terms.A]\nend = "2 May"\n', "terms.A.end: 2 May is not a date"),
        (SOURCE + "[terms.A]\nstart = 2022-03-01\nend = 2022-02-01\n", "end .* is before start"),
        (SOURCE + "[terms.A]\nbreaks = [[2022-04-29, 2022-04-11]]\n", "ends earlier"),
        (SOURCE + "[terms.A]\nbreaks = [2022-04-11, 2022-04-29]\n", r"breaks: .*\[\[2022"),
        (SOURCE + "[outreach]\ncapasity = 3\n", "outreach: capasity .* did you mean capacity"),
        (SOURCE + 'paht = "x"\n', "sources.ou: paht .* did you mean path"),
        (SOURCE + 'timezone = "UTC"\n', "timezone belongs at the top"),
        (SOURCE + "results_lag_days = 3\n", "results_lag_days belongs at the top"),
        ('time_zone = "UTC"\n' + SOURCE, "did you mean timezone"),
        ('timezone = "Auckland"\n' + SOURCE, "Auckland is not a time zone"),
        ('[sources.a]\nkind = "moodle_db"\n', "did you mean moodle-db"),
        ('[sources.a]\nkind = "oulad"\n', "sources.a.path is missing"),
        ('[sources.a]\nkind = "moodle-tables"\npath = "x"\n', "timezone is missing"),
        ('[sources.a]\nkind = "oulad"\npath = "C:\\Users\\x"\n', "write paths with /"),
        (SOURCE + '[matching]\ncourse_pattern = "(x)"\n', "no group named module"),
        ("", "sources is missing"),
    ],
)
def test_a_mistake_gets_one_sentence_with_its_file_and_place(tmp_path, text, expected):
    with pytest.raises(SettingsError, match=expected) as caught:
        load(tmp_path, text)
    assert "stillhere.toml" in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("line", ['url = "mysql://u:hunter2@h/d"', "url_env = mysql://u:hunter2@h"])
def test_a_password_typed_into_the_file_is_not_repeated(tmp_path, line):
    with pytest.raises(SettingsError) as caught:
        load(tmp_path, f'timezone = "UTC"\n[sources.a]\nkind = "moodle-db"\n{line}\n')
    assert "hunter2" not in str(caught.value)


def test_paths_start_at_the_file_and_a_bom_is_harmless(tmp_path):
    settings = load(tmp_path, SOURCE, encoding="utf-8-sig")
    assert settings.sources["ou"].path == tmp_path / "data"
    assert settings.published_dir == tmp_path / "published"


def test_a_course_takes_what_it_leaves_unsaid_from_its_term(tmp_path):
    settings = load(
        tmp_path,
        SOURCE + "[terms.22s1]\nstart = 2022-02-17\nend = 2022-06-25\n"
        'breaks = [[2022-04-11, 2022-04-29]]\n[courses.MATH101-22S1]\nend = "2022-05-30"\n',
    )
    calendar = settings.declared_calendar("MATH101-22S1")
    assert (calendar.start, calendar.end) == (date(2022, 2, 17), date(2022, 5, 30))
    assert calendar.breaks == [(date(2022, 4, 11), date(2022, 4, 29))]


def test_moving_the_folder_keeps_the_digest_and_a_new_setting_changes_it(tmp_path):
    (tmp_path / "moved").mkdir()
    digest = load(tmp_path, SOURCE).digest()
    assert load(tmp_path / "moved", SOURCE).digest() == digest
    assert load(tmp_path, "results_lag_days = 3\n" + SOURCE).digest() != digest


@pytest.mark.parametrize("platform", PLATFORMS)
def test_each_platforms_template_is_valid_and_names_no_other(tmp_path, platform):
    text = template(platform, "other", "UTC")
    assert load(tmp_path, text).has_registrar
    assert ("moodle" in text.lower()) == platform.startswith("moodle")
    assert load(
        tmp_path, re.sub(r"^# (\[|(?!url_env)\w+ = )", r"\1", text, flags=re.MULTILINE)
    ).terms


def test_another_package_can_register_a_kind(tmp_path, monkeypatch):
    (tmp_path / "doors.py").write_text(
        "from stillhere.tasks.sources.events import EventsSource\nclass Doors(EventsSource): pass"
    )
    (tmp_path / "doors-1.dist-info").mkdir()
    (tmp_path / "doors-1.dist-info/METADATA").write_text("Name: doors\nVersion: 1")
    (tmp_path / "doors-1.dist-info/entry_points.txt").write_text(
        "[stillhere.sources]\nDoors = doors:Doors\nlifts = doors:Lifts\njade = doors:Doors"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(config, "_installed_kinds", config._installed_kinds.__wrapped__)

    def source(kind):
        return load(tmp_path, f'[sources.a]\nkind = "{kind}"\npath = "a"').sources["a"]

    assert [type(source(kind)).__name__ for kind in ("doors", "jade")] == [
        "Doors",
        "RegistrarSource",
    ]
    with pytest.raises(SettingsError, match="doors:Lifts, which cannot be loaded"):
        source("lifts")
