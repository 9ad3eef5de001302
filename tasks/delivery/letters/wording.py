"""Turning a message into text and HTML, with the site's templates in Jinja's sandbox."""

import re
import shutil
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path

from babel.dates import format_skeleton
from jinja2 import FileSystemLoader, StrictUndefined, Template, TemplateError, select_autoescape
from jinja2.sandbox import ImmutableSandboxedEnvironment

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.settings import Settings
from stillhere.tasks.settings.messages import KINDS, NOT_YET_ENROLLED, language_code, template_name
from stillhere.tasks.settings.section import suggestion

BUILT_IN = Path(__file__).parent / "templates"
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_BETWEEN_PARAGRAPHS = re.compile(r"\n\s*\n")
_LABELLING = re.compile(r"\b(risk|probabilit|rank)\w*", re.IGNORECASE)


@dataclass(frozen=True)
class Item:
    """What a message says of one course."""

    kind: str
    course_id: str
    course_title: str | None
    start_date: date
    title: str | None
    is_quiz: bool
    due_on: date | None
    last_active_date: date | None
    next_term: str | None = None


@dataclass(frozen=True)
class Draft:
    student_id: str
    # Its main point comes first.
    items: Sequence[Item]
    wording: str | None = None
    name: str | None = None
    language: str | None = None


@dataclass(frozen=True)
class Letter:
    subject: str
    text: str
    html: str


class Writer:
    """It has rendered every template on samples, so a fault is met before any mail goes."""

    def __init__(self, settings: Settings) -> None:
        self._settings, folder = settings, settings.messages.templates
        if folder and not folder.is_dir():
            raise SettingsError(
                f"{folder} is not a folder; make it with `stillhere messages --templates {folder}`."
            )
        own = [folder] if folder else []
        self._languages = {settings.messages.language: _Templates(own)}
        for each in sorted(folder.glob("[!.]*/") if folder else ()):
            if not (code := _language(each.name)):
                raise SettingsError(f"{each} is not named for a language; name it like fr or mi.")
            for kind in settings.messages.with_two_wordings:
                first, second = (each / template_name(kind, wording) for wording in "ab")
                if first.exists() and not second.exists():
                    raise SettingsError(f"{second} is missing; translate both wordings.")
            self._languages[code] = _Templates([each, *own])
        for language in self._languages:
            self._try(language)

    def write(self, draft: Draft, stop_url: str) -> Letter:
        # A student's fr_CA is served by the folder fr.
        wish = _language(draft.language or "") or ""
        usual = self._settings.messages.language
        language = next(it for it in (wish, wish.partition("_")[0], usual) if it in self._languages)
        templates, web = self._languages[language], self._settings.web
        main, *others = (_words(item, templates, language) for item in draft.items)
        shared = {"name": _line(draft.name), "ask": self._settings.whom_to_ask}
        name = templates.name(draft.items[0].kind, draft.wording)
        subject, _, body = templates.render(name, main | shared).strip().partition("\n")
        if body.partition("\n")[0].strip() or not body.strip():
            raise SettingsError(
                f"{name} needs a subject on its first line, then an empty line, then the message."
            )
        whole = shared | {
            "paragraphs": [part.strip() for part in _BETWEEN_PARAGRAPHS.split(body.strip())],
            "others": [_line(templates.render("other_course.txt", each)) for each in others],
            "language": language.replace("_", "-"),
            "page_url": f"{web.url}/me" if web.url and web.students else None,
            "stop_url": stop_url,
        }
        text, html = (templates.render(f"letter.{form}", whole) for form in ("txt", "html"))
        return Letter(_line(subject), text + "\n", html)

    def _try(self, language: str) -> None:
        day, stop = date(2024, 4, 30), "https://stillhere.example.edu/stop/sample"
        full = Item(KINDS[0], "MATH101-24S1", "Algebra", day, "Essay 1", False, day, day)
        bare = replace(full, course_title=None, title=None, is_quiz=True)
        undated = replace(bare, due_on=None, last_active_date=None)
        templates = self._languages[language]
        templates.quotes_errors = True
        for kind in KINDS:
            for wording in "ab":
                for item, name in ((full, "Sample"), (bare, None), (undated, None)):
                    term = "24S2" if kind == NOT_YET_ENROLLED else None
                    items = [replace(item, kind=kind, next_term=term)] * 2
                    letter = self.write(Draft("", items, wording, name, language), stop)
                    _inspect(letter, templates.name(kind, wording), stop)
        templates.quotes_errors = False


class _Templates:
    def __init__(self, folders: list[Path]) -> None:
        self._environment = ImmutableSandboxedEnvironment(
            loader=FileSystemLoader([*folders, BUILT_IN], encoding="utf-8-sig"),
            autoescape=select_autoescape(["html"]),
            undefined=StrictUndefined,
            trim_blocks=True,
            finalize=lambda value: "" if value is None else value,
            auto_reload=False,
        )
        self._folders = [*folders, BUILT_IN]
        self._names = {file.name for folder in self._folders for file in folder.iterdir()}
        known = [file.name for file in BUILT_IN.iterdir()] + [template_name(k, "b") for k in KINDS]
        for name in sorted(self._names.difference(known)):
            if name.lower().endswith((".txt", ".html")) and not name.startswith("."):
                raise SettingsError(f"{self._path(name)} is no template; {suggestion(name, known)}")
        self._loaded: dict[str, Template] = {}
        # An error's own text can quote a name, so only a sample's is shown.
        self.quotes_errors = False

    def name(self, kind: str, wording: str | None) -> str:
        wanted = template_name(kind, wording)
        return wanted if wanted in self._names else template_name(kind)

    def render(self, name: str, values: Mapping[str, object]) -> str:
        try:
            if name not in self._loaded:
                self._loaded[name] = self._environment.get_template(name)
            return self._loaded[name].render(values)
        except UnicodeError:
            raise SettingsError(f"{self._path(name)} is not UTF-8; save it as that.") from None
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if Path(frame.filename).name == name]
            place = f", line {lines[-1]}" if lines else ""
            is_quoted = self.quotes_errors and isinstance(error, TemplateError)
            fault = str(error).rstrip(".") if is_quoted else type(error).__name__
            raise SettingsError(
                f"{self._path(name)}{place}: {fault}. Correct it; it can use {', '.join(values)}."
            ) from None

    def _path(self, name: str) -> Path:
        return next(path for folder in self._folders if (path := folder / name).exists())


def copy_templates(folder: Path) -> list[str]:
    """Put in a folder those that it lacks, and name them."""
    folder.mkdir(parents=True, exist_ok=True)
    lacking = [file for file in sorted(BUILT_IN.iterdir()) if not (folder / file.name).exists()]
    for file in lacking:
        shutil.copyfile(file, folder / file.name)
    return [file.name for file in lacking]


def _words(item: Item, templates: _Templates, language: str) -> dict[str, object]:
    code, title = _line(item.course_id), _line(item.course_title)
    piece = {"title": _line(item.title), "is_quiz": item.is_quiz}
    return {
        "kind": item.kind,
        "course": f"{title} ({code})" if title else code,
        "piece": item.due_on and _line(templates.render("piece.txt", piece)),
        "due": item.due_on and _day(item.due_on, language),
        "next_term": _line(item.next_term),
        "start": _day(item.start_date, language),
        "last_active": item.last_active_date and _day(item.last_active_date, language),
    }


def _inspect(letter: Letter, template: str, stop_url: str) -> None:
    for name, text in (("letter.txt", letter.text), ("letter.html", letter.html)):
        if stop_url not in text:
            raise SettingsError(f"{name} gives no way to stop; put {{{{ stop_url }}}} in it.")
        if word := _LABELLING.search(f"{letter.subject} {text}"):
            raise SettingsError(
                f'A message from {template} and {name} says "{word[0]}", which labels a student '
                "and does not help them; take the word out."
            )


def _line(text: str | None) -> str:
    return _BREAKS.sub(" ", text or "").strip()


@cache
def _day(day: date, language: str) -> str:
    return format_skeleton("MMMMEEEEd", day, locale=language)


@cache
def _language(text: str) -> str | None:
    try:
        return language_code(text)
    except ValueError:
        return None
