"""The manual's commands, settings, queries and code, run against a small simulated university."""

import re
import runpy
import shlex
import shutil
import sys
import tomllib
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
import typer

from stillhere.flows.cli import app
from stillhere.tasks.settings import Settings
from stillhere.tasks.simulation import AS_OF, TINY, simulate
from stillhere.tasks.simulation.clock import TIMEZONE
from stillhere.tasks.simulation.config import config_text
from stillhere.tasks.simulation.platforms import simulate_on
from stillhere.tasks.sources import KINDS
from support.command import query, stillhere
from support.nights import CHEAP_MODELS, run_night, without_report
from support.pasting import pasted
from support.project import copied, ingested, rows
from support.risk import in_few_weeks

ROOT = Path(__file__).parents[1]
TUTORIAL = ROOT / "docs" / "tutorial.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = typer.main.get_command(app).commands


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def name_of(page):
    return str(page.relative_to(ROOT).with_suffix("")).removeprefix("docs/")


def blocks(language, but=None):
    return [
        pytest.param(text, id=f"{name_of(page)}-{number}")
        for page in PAGES
        if page != but
        for number, text in enumerate(blocks_of(page, language))
    ]


@pytest.fixture(scope="module")
def university(demo_project, tmp_path_factory):
    folder = copied(demo_project[0], tmp_path_factory.mktemp("docs") / "u")
    with in_few_weeks():
        assert stillhere(folder, "evaluate").out
    return folder


@pytest.mark.parametrize("text", blocks("sql"))
def test_queries(university, text):
    assert not query(university, text).is_empty()


@pytest.mark.parametrize("text", blocks("toml"))
def test_settings(tmp_path, text):
    usual, shown = tomllib.loads(config_text(TINY, "csv")), tomllib.loads(text)
    table = usual | shown | {"sources": usual["sources"] | shown.get("sources", {})}
    settings = Settings.model_validate(table, context={"root": tmp_path, "kinds": KINDS})
    assert settings.model_fields_set >= tomllib.loads(text).keys()


@pytest.mark.parametrize("text", blocks("python"))
def test_code(university, text):
    names = {}
    with chdir(university):
        exec(text, names)
    assert names.keys() - {"__builtins__"}


@pytest.mark.parametrize("text", blocks("sh", but=TUTORIAL))
def test_commands(university, tmp_path, text):
    folder = copied(university, tmp_path / "copy")
    for line in filter(None, (shlex.split(line, comments=True) for line in text.splitlines())):
        if line[0] == "make":
            assert f"\n{line[1]}:" in (ROOT / "Makefile").read_text()
        # The fixture has run this one.
        elif line != ["stillhere", "evaluate"]:
            assert line[0] == "stillhere"
            assert stillhere(folder, *line[1:]).out


def test_the_tutorial_leads_from_exports_to_a_first_list(demo_project, tmp_path):
    demo, init, check, run = map(shlex.split, blocks_of(TUTORIAL, "sh"))
    assert demo == ["make", "demo"]
    stillhere(tmp_path, *init[1:])
    shutil.copytree(demo_project[0] / "exports", tmp_path / "exports")
    (settings,) = blocks_of(TUTORIAL, "toml")
    (tmp_path / "stillhere.toml").write_text(settings)
    assert "MATH101-24S1" in stillhere(tmp_path, *check[1:]).out
    stillhere(tmp_path, *run[1:])
    assert not query(tmp_path, "FROM outreach_list").is_empty()
    for written in re.findall(r"^\| `((?!exports).*?)` \|", TUTORIAL.read_text(), re.MULTILINE):
        assert (tmp_path / written).exists()


@pytest.mark.thorough
def test_banner_and_canvas_need_init_and_two_checks(tmp_path):
    university = replace(
        TINY, finished_terms=1, registrar="banner", sections=True, extract_every=63
    )
    simulate_on("canvas", tmp_path, university, AS_OF)
    settings = tmp_path / "stillhere.toml"
    settings.unlink()
    # Every site has codes of its own.
    answers = {"RX": "enrolled", "DN": "dropped", "FX": "fail", "AEG": "unknown"}
    for path in (tmp_path / "exports/banner").iterdir():
        text = path.read_text().replace(",RE,", ",RX,").replace(",DD,", ",DN,")
        path.write_text(text.replace(",F,", ",FX,"))

    (init,) = re.findall(r"`stillhere (init [^`]*banner)`", TUTORIAL.read_text())
    stillhere(tmp_path, *init.split(), "--timezone", TIMEZONE)
    lines = stillhere(tmp_path, "check", "--as-of", AS_OF, status=2).out
    assert set(re.findall(r'^\w+\.(\w+) = "\?"', lines, re.MULTILINE)) == answers.keys()
    lines = re.sub(r'(\w+) = "\?"', lambda blank: f'{blank[1]} = "{answers[blank[1]]}"', lines)
    settings.write_text(pasted(settings.read_text(), lines) + CHEAP_MODELS)
    shown = stillhere(tmp_path, "check", "--as-of", AS_OF).out
    assert re.search(r"^SFRSTCR_RSTS_DATE +status_on$", shown, re.MULTILINE)
    assert "Paste" not in shown

    run_night(tmp_path, AS_OF, without_report)
    truth = simulate(tmp_path / "truth", university).enrolments
    past = truth.filter(pl.col("course_id").str.contains("23S2"))["outcome"]
    counts = (past.eq(each).sum() for each in ("passed", "failed", "withdrawn", "refunded"))
    assert re.search(r"^23S2 +\d+ +{} +{} +{} +{} ".format(*counts), shown, re.MULTILINE)
    scored = query(tmp_path, "FROM student_scores WHERE status = 'scored'")
    scored = scored.join(truth, ["course_id", "student_id"])
    risks = dict(scored.group_by("outcome").agg(pl.mean("p_fail")).rows())
    assert "starter" not in set(scored["method"]) and risks["passed"] < risks["failed"] - 0.1


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_what_a_page_names_in_passing_exists(page):
    text = page.read_text()
    for command, rest in re.findall(r"`stillhere ([a-z]+)([^`]*)`", text):
        options = {name for option in COMMANDS[command].params for name in option.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= options | {"--help"}
    for module in re.findall(r"python -m ((?:benchmarks|examples)\.\w+)", text):
        assert (ROOT / f"{module.replace('.', '/')}.py").exists()
    for target, anchor in re.findall(r"\]\((?!https?:|\?)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", line).replace(" ", "-") for line in headings}


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\((docs/[^)#]*\.md)\)", PAGES[0].read_text())
    assert {ROOT / page for page in listed} == set(PAGES[1:])


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]()
    assert [page.name for page, text in pages.items() if page.read_text() != text] == [], (
        "make docs"
    )


def test_the_guides_source_needs_one_file_and_one_registration(tmp_path, monkeypatch):
    source = blocks_of(ROOT / "docs" / "guides" / "develop.md", "python")[0]
    (tmp_path / "door_swipes.py").write_text(source)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setitem(KINDS, "door-swipes", "door_swipes:DoorSwipes")
    (tmp_path / "swipes.csv").write_text(
        "id,course,student,time\n1,LAB,007,1709294400\n2,LAB,007,1709298000\n3,LAB,8,soon\n"
    )
    settings = (
        '[sources.doors]\nkind = "door-swipes"\npath = "swipes.csv"\n'
        "[courses.LAB]\nstart = 2024-02-19\nend = 2024-06-01\n"
    )
    with ingested(tmp_path, settings) as ctx:
        assert rows(ctx, "SELECT student_id, clicks FROM daily_activity") == [("007", 2)]
        assert rows(ctx, "SELECT row, reason FROM quarantine") == [(4, "the time is missing")]
