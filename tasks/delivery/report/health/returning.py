"""What the page says of who will come back."""

from dataclasses import dataclass
from types import SimpleNamespace

import polars as pl
from polars import col

from stillhere.tasks.delivery.report import pages
from stillhere.tasks.delivery.report.charts import Axis, Chart, layer

# The forecast for fewer would come close to being one student's.
SMALLEST_GROUP = 10
_GROUPS = {"cohort": "Entry cohort", "faculty": "Faculty", "programme": "Programme"}


@dataclass(frozen=True)
class Term:
    name: str
    # Empty where there is no forecast. The note then says why.
    sentences: list[str]
    note: str | None
    charts: list[Chart]
    groups: dict[str, list[SimpleNamespace]]


def terms(forecasts: pl.DataFrame, faculty: str | None) -> list[Term]:
    return [_term(rows, faculty) for rows in forecasts.partition_by("term")]


def _term(rows: pl.DataFrame, faculty: str | None) -> Term:
    [whole] = pages.records(rows.filter(group_by="all"))
    if whole.rate is None:
        return Term(whole.term, [], whole.note, [], {})
    large = rows.filter(col("students") >= SMALLEST_GROUP)
    if faculty is None:
        groups = {name: pages.records(large.filter(group_by=by)) for by, name in _GROUPS.items()}
        groups = {name: found for name, found in groups.items() if found}
        return Term(whole.term, _sentences(whole, "the"), whole.note, _charts(whole), groups)
    for own in pages.records(large.filter(group_by="faculty", group_name=faculty)):
        others = f"For the whole university, the forecast is {whole.rate:.1%}."
        sentences = [*_sentences(own, "this faculty's"), others]
        return Term(whole.term, sentences, own.note or whole.note, _charts(own), {})
    note = (
        f"This faculty has under {SMALLEST_GROUP} students in it, so these are everyone's figures."
    )
    sentences = _sentences(whole, "the university's")
    return Term(whole.term, sentences, f"{note} {whole.note or ''}".strip(), _charts(whole), {})


def _sentences(row: SimpleNamespace, whose: str) -> list[str]:
    only = ", who were not in the term before it," if row.is_optional else ""
    sentences = [
        f"About {row.expected:,.0f} of {whose} {row.students:,} students of {row.term}{only} are "
        f"expected to return {f'in {row.next_term}' if row.next_term else 'next term'} or to "
        f"graduate: {row.rate:.1%}.",
        f"The 90% interval is {row.rate_low:.1%} to {row.rate_high:.1%}.",
    ]
    if (before := row.last_year_rate) is None:
        return [*sentences, "The rate a year ago is not known."]
    if round(before, 3) > round(row.rate_high, 3):
        verdict = "so a fall is likely"
    elif round(before, 3) < round(row.rate_low, 3):
        verdict = "so a rise is likely"
    else:
        verdict = "which is within that interval"
    return [*sentences, f"A year ago the rate was {before:.1%}, {verdict}."]


def _charts(row: SimpleNamespace) -> list[Chart]:
    if not row.past_terms:
        return []
    past = pl.DataFrame({"term": row.past_terms, "rate": row.past_rates})
    now = pl.DataFrame(
        [{name: vars(row)[name] for name in ("term", "rate", "rate_low", "rate_high")}]
    )
    return [
        Chart(
            "The forecast against past years",
            "The share who returned or graduated after this term of each year.",
            Axis("Term", "category"),
            Axis("Returned or graduated", "percent"),
            [
                layer("points", "What happened", past, x="term", y="rate"),
                layer("whiskers", "90% interval", now, x="term", low="rate_low", high="rate_high"),
                layer("points", "Forecast", now, "second", x="term", y="rate"),
            ],
        )
    ]
