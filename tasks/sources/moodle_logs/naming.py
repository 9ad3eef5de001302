"""From the report's wording to Moodle's name for an event, and to the kind of activity."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import polars as pl

from stillhere.tasks.settings import moodle_events
from stillhere.tasks.sources.header import fold

# For the vocabulary's titles, which every download is compared with.
_fold = cache(fold)
_VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
_KINDS = _VOCABULARY["kinds"]
_DEEDS = _VOCABULARY["deeds"] | {
    f"{name}_{verb}": f"{verb} {wording}"
    for name, wording in _VOCABULARY["objects"].items()
    for verb in ("created", "updated", "deleted")
}
_CLASSIFIED = (*moodle_events.PASSIVE, *moodle_events.STAFF, *moodle_events.COURSE_PAGE)
# An English title is usually the event's name: "Badge awarded" for badge_awarded.
_TITLES = {
    name: [name, *_VOCABULARY["titles"].get(name, [])]
    for name in (*_CLASSIFIED, *_DEEDS, *_VOCABULARY["titles"])
}


def event_names(deeds: pl.Series, titles: pl.Series) -> pl.Series:
    """Each row's event as moodle_events names it, or "other"."""
    # Without their numbers the deeds are few, and each is matched once.
    wordings = deeds.str.replace_all(r"\d+", "1")
    distinct = wordings.drop_nulls().unique()
    names = distinct.to_frame().select(
        pl.coalesce(
            pl.when(pl.first().str.contains(f"^(?:{deed})")).then(pl.lit(name))
            for name, deed in _DEEDS.items()
        )
    )
    by_deed = wordings.replace_strict(
        distinct, names.to_series(), default=None, return_dtype=pl.String
    )
    return by_deed.fill_null(_by_title(titles, _TITLES)).fill_null("other")


def kind(event: pl.Expr, deed: pl.Expr, components: pl.Series) -> pl.Expr:
    module = deed.str.extract(r"the '?(\w+)'? (?:activity )?with (?:the )?course module")
    return pl.coalesce(
        pl.when(event.is_in(moodle_events.COURSE_PAGE)).then(pl.lit("home")),
        *(
            pl.when(module.is_in(entry["modules"])).then(pl.lit(name))
            for name, entry in _KINDS.items()
        ),
        _by_title(components, {name: entry["titles"] for name, entry in _KINDS.items()}),
        pl.when(event == "course_module_viewed").then(pl.lit("content")),
        pl.lit("other"),
    )


def is_of_survey(deed: pl.Expr, components: pl.Series, titles: pl.Series) -> pl.Expr:
    """Whether a row may be anonymous. The report does not say which are."""
    surveys = _VOCABULARY["surveys"]
    return (
        deed.str.contains(f"^(?:{'|'.join(surveys['deeds'])})").fill_null(False)
        | _by_title(components, {"survey": surveys["components"]}).is_not_null()
        | _by_title(titles, {"survey": surveys["titles"]}).is_not_null()
    )


def _by_title(titles: pl.Series, entries: Mapping[str, Sequence[str]]) -> pl.Series:
    folded = {_fold(title): name for name, its in entries.items() for title in its}
    found = {title: folded.get(fold(title)) for title in titles.drop_nulls().unique()}
    return titles.replace_strict(found, default=None, return_dtype=pl.String)
