"""What a student's record says before a term, what the term adds, and how to tell an adviser."""

from dataclasses import dataclass
from typing import Literal

import polars as pl
from polars import col

from stillhere.tasks.features.definition import counted, percent, snapped
from stillhere.tasks.models.returns.additive import Input
from stillhere.tasks.models.risk.logistic import Grouping
from stillhere.tasks.scoring.returns.careers import Careers
from stillhere.tasks.scoring.returns.outcomes import IS_FIRST, from_the_first

# What a model knows of the term itself: only its load, also what was failed, or also its grades.
Basis = Literal["record", "courses", "results"]

# Prior standard deviations, in log-odds.
_SITE_SPREAD, _SEASON_SPREAD, _PROGRAMME_SPREAD, _STAGE_SPREAD = 3.0, 0.5, 0.25, 0.2
# A term has its results once no more than this share of its load waits for one.
MOST_OPEN = 0.5
_LATE_TERMS, _EARLY_TERMS = 6, 2
# The median among those whom the model learnt from.
TYPICAL = col("typical")


@dataclass(frozen=True)
class Topic:
    """An input, and what to say when it lowers p_return. That is null unless it is true."""

    name: str
    reason: pl.Expr
    basis: Basis = "record"
    is_share: bool = False
    # It bears differently on these students, who get a second curve.
    also: tuple[pl.Expr, ...] = ()
    by_season: bool = False


def _figure(value: pl.Expr) -> pl.Expr:
    return value.round(2).cast(pl.String).str.strip_suffix(".0")


def _lower(name: str, text: str) -> pl.Expr:
    sentence = pl.format(f"{text}, against a typical {{}}", _figure(col(name)), _figure(TYPICAL))
    return pl.when(col(name).round(2) < TYPICAL.round(2)).then(sentence)


def _unlike(name: str, text: str) -> pl.Expr:
    """Low grade points are good on some scales."""
    sentence = pl.format(f"{text}, against a typical {{}}", _figure(col(name)), _figure(TYPICAL))
    return pl.when(col(name).round(2) != TYPICAL.round(2)).then(sentence)


def _share(name: str, text: str) -> pl.Expr:
    return pl.when(col(name) >= 0.005).then(pl.format(text, percent(col(name))))


_NOTHING = pl.lit(None, pl.String)
_WITHDREW = _share("withdrawn", "Withdrew from {} of this term's load")
_STAGE = (
    pl.when(col("term_number") == 1, ~col("is_oldest_cohort"))
    .then(pl.lit("In their first term"))
    .when(~col("is_oldest_cohort"))
    .then(pl.format("In term {} of their studies, after which more leave", "term_number"))
)
TOPICS = (
    Topic("terms_before", _STAGE, by_season=True),
    Topic(
        "credits_before",
        pl.when(col("term_number") > 1).then(_lower("credits_before", "{} credits earned so far")),
        by_season=True,
    ),
    Topic(
        "credits_attempted",
        _lower("credits_attempted", "A load of {} credits"),
        also=(col("terms_before") >= _LATE_TERMS,),
    ),
    Topic(
        "course_load",
        pl.when(col("course_load") < TYPICAL).then(
            pl.format(
                "Taking {}, against a typical {}",
                counted(col("course_load"), "course"),
                _figure(TYPICAL),
            )
        ),
    ),
    Topic("last_load", _lower("last_load", "A load of {} credits in their last term")),
    Topic("gpa_before", _unlike("gpa_before", "A grade point average of {} before this term")),
    Topic("last_gpa", _unlike("last_gpa", "A grade point average of {} in their last term")),
    Topic(
        "failed_before",
        _share("failed_before", "Did not pass {} of their earlier study"),
        is_share=True,
    ),
    Topic(
        "last_failed",
        _share("last_failed", "Did not pass {} of their last term's load"),
        is_share=True,
    ),
    Topic(
        "just_missed",
        pl.when(col("just_missed") > 0).then(
            pl.format("Back after {} away", counted(col("just_missed"), "term"))
        ),
    ),
    Topic(
        "missed",
        pl.when(col("missed") > col("just_missed")).then(
            pl.format("Has missed {} since starting", counted(col("missed"), "term"))
        ),
    ),
    Topic("optional_terms", _NOTHING),
    Topic("follows_optional", _NOTHING),
    Topic(
        "changed_programme",
        pl.when(col("changed_programme") > 0).then(pl.lit("Has just changed programme")),
    ),
    Topic("is_oldest_cohort", _NOTHING),
    Topic(
        "failed",
        pl.when(col("failed") > col("withdrawn"))
        .then(_share("failed", "Did not pass {} of this term's load"))
        .otherwise(_WITHDREW),
        "courses",
        is_share=True,
    ),
    Topic(
        "withdrawn",
        _WITHDREW,
        "courses",
        is_share=True,
    ),
    Topic(
        "gpa",
        _unlike("gpa", "A grade point average of {} this term"),
        "results",
        also=(col("terms_before") < _EARLY_TERMS,),
    ),
)
_BASES: list[Basis] = ["record", "courses", "results"]


def with_record(careers: Careers, wanted: pl.DataFrame) -> pl.DataFrame:
    """Some of the careers' rows, each with what the student's earlier terms say."""
    oldest = careers.terms.drop_nulls("students")["place"].min()
    rows = careers.whole(wanted["place"].unique().to_list()).filter(
        col("person").is_in(wanted["person"].unique().implode())
    )

    def before(value: pl.Expr) -> pl.Expr:
        # Whole numbers keep one person's sum free of the rounding in the others'.
        units = (value.cast(pl.Float64) * 10_000).round().cast(pl.Int64).fill_null(0)
        total = units.cum_sum() - units
        return (total - from_the_first(total)) / 10_000

    def last(value: pl.Expr) -> pl.Expr:
        return pl.when(~IS_FIRST).then(value.shift())

    credits, required = col("credits_attempted"), ~col("is_optional")
    weight, closed = pl.coalesce(credits, "courses", 1), 1 - col("open")
    terms_before, passed = before(required), col("required_before")
    is_graded = col("gpa").is_not_null()
    rows = rows.with_columns(
        terms_before=terms_before,
        optional_terms=before(~required),
        follows_optional=last(col("is_optional")),
        # Results that are still to come are mostly passes.
        credits_before=pl.when(credits.is_not_null()).then(before(credits * (1 - col("failed")))),
        course_load=pl.when(credits.is_null()).then("courses"),
        last_load=last(credits),
        gpa_before=pl.coalesce(
            (before(col("gpa") * weight) / before(is_graded * weight)).fill_nan(None), "prior_gpa"
        ),
        last_gpa=last(col("gpa")),
        failed_before=(before(col("failed") * weight) / before(closed * weight)).fill_nan(None),
        last_failed=last(pl.when(col("open") <= MOST_OPEN).then("failed")),
        just_missed=(passed - last(passed + required)).clip(0).fill_null(0),
        missed=(passed - from_the_first(passed) - terms_before).clip(0),
        changed_programme=(col("programme") != last(col("programme"))).fill_null(value=False),
        # A cohort shares this with the one that entered a year before it, as that was a year ago.
        stage=pl.concat_str(
            "season", passed - from_the_first(passed), from_the_first(required), separator=" "
        ),
        # They may have begun before the records do.
        is_oldest_cohort=col("cohort_place") == pl.lit(oldest),
    )
    return rows.join(
        wanted.select("person", "place"), ["person", "place"], "semi", maintain_order="left"
    )


def topics_of(basis: Basis) -> list[Topic]:
    return [topic for topic in TOPICS if _BASES.index(topic.basis) <= _BASES.index(basis)]


def inputs_of(rows: pl.DataFrame, topic: Topic, seasons: list[str]) -> dict[str, Input]:
    """A topic's input, and the same for each kind of student who gets a curve of their own."""
    value = snapped(col(topic.name), 6)
    kinds = [*topic.also, *(col("season") == season for season in seasons if topic.by_season)]
    own = {f"{topic.name}/{place}": pl.when(kind).then(value) for place, kind in enumerate(kinds)}
    columns = rows.select(value.alias(topic.name), **own)
    return {each.name: Input(each.to_numpy(), topic.is_share) for each in columns}


def inputs(rows: pl.DataFrame, basis: Basis, seasons: list[str]) -> dict[str, Input]:
    each = (inputs_of(rows, topic, seasons) for topic in topics_of(basis))
    return {name: values for some in each for name, values in some.items()}


def grouping(rows: pl.DataFrame, column: str, spread: float) -> Grouping:
    names = rows.select(pl.format(f"{column} {{}}", col(column).cast(pl.String).fill_null("")))
    known = names.to_series().unique().sort()
    codes = names.to_series().cast(pl.Enum(known)).to_physical().cast(pl.Int64)
    return Grouping(known.to_numpy(), codes.to_numpy(), spread)


def groupings(rows: pl.DataFrame) -> list[Grouping]:
    spreads = {
        "is_optional": _SITE_SPREAD,
        "season": _SEASON_SPREAD,
        "programme": _PROGRAMME_SPREAD,
        "stage": _STAGE_SPREAD,
    }
    return [grouping(rows, column, spread) for column, spread in spreads.items()]
