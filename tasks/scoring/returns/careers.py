"""What was known of students' careers on a date, read for only the terms that are asked about."""

from collections.abc import Collection
from datetime import date
from functools import cached_property

import polars as pl
from polars import col
from polars.dataframe.group_by import GroupBy

from stillhere.tasks.context import Context
from stillhere.tasks.scoring.returns import awards, calendar, outcomes
from stillhere.tasks.scoring.returns.outcomes import IS_KEPT
from stillhere.tasks.warehouse import results

ALL, GROUPS = "all", ("cohort", "programme", "faculty")
# Fewer than this after a term of any size are a fault in the records, or a term that is optional.
_LEAST_KEPT, _ANY_SIZE = 0.35, 20
_TERMS = "published.student_terms"


class Careers:
    def __init__(self, ctx: Context, as_of: date, all_awards: pl.DataFrame) -> None:
        self.ctx, self.as_of, self.all_awards = ctx, as_of, all_awards
        terms = calendar.as_known(ctx, as_of)
        self._awards = awards.known(ctx, all_awards, terms, as_of)
        missing = awards.are_missing(all_awards, self._awards, terms, as_of)
        # Nobody is said to have left after these, though it is time to say.
        is_overdue = missing & (terms["settled_on"] <= as_of).fill_null(value=False)
        self.without_awards: list[str] = terms.filter(is_overdue)["term"].to_list()
        self.calendar = terms.with_columns(pl.when(~is_overdue).then("settled_on"))
        self._read: tuple[set[int], pl.DataFrame] | None = None

    def on(self, day: date) -> "Careers":
        return self if day == self.as_of else Careers(self.ctx, day, self.all_awards)

    def whole(self, places: Collection[int]) -> pl.DataFrame:
        """Every term of at least the students of some terms, as `outcomes.of` gives them."""
        if self._read is None or not self._read[0].issuperset(places):
            terms = self.calendar.select("place", "term", is_wanted=col("place").is_in([*places]))
            records = self.ctx.db.query("returns/records", terms=terms, as_of=self.as_of)
            self._read = set(places), outcomes.of(records, self.calendar, self._awards, self.as_of)
        return self._read[1]

    def of_terms(self, places: Collection[int]) -> pl.DataFrame:
        """The rows that stand for their students in some terms."""
        return self.whole(places).filter(col("place").is_in([*places]), ~col("is_sequel"))

    @cached_property
    def counts(self) -> pl.DataFrame:
        """One row per term that has begun and group: its `students`, and how many were `kept`."""

        def counted(terms: pl.DataFrame) -> pl.DataFrame:
            rows = self.of_terms(terms["place"].to_list())
            return pl.concat(
                grouped(rows, group, "term").agg(students=pl.len(), kept=IS_KEPT.sum())
                for group in (ALL, *GROUPS)
            )

        return self.ctx.ledger(results.TERM_COUNTS).cached(self._parts, counted)

    @cached_property
    def terms(self) -> pl.DataFrame:
        """The calendar, with `students`, and whether each term `is_lesson` or `is_doubtful`."""
        counts = self.counts.filter(group_by=ALL).select("term", "students", "kept")
        is_settled = (col("settled_on") <= self.as_of) & col("students").is_not_null()
        # Those who come only for a summer may well not return.
        is_doubtful = pl.all_horizontal(
            ~col("is_optional"),
            col("students") >= _ANY_SIZE,
            col("kept") < _LEAST_KEPT * col("students"),
        )
        return self.calendar.join(counts, "term", how="left", maintain_order="left").with_columns(
            is_doubtful=(is_settled & is_doubtful).fill_null(value=False),
            is_lesson=(is_settled & ~is_doubtful).fill_null(value=False),
        )

    def publish(self) -> None:
        """Replace the terms of student_terms that may have changed: mostly the last two."""
        db, changed = self.ctx.db, self.ctx.ledger(results.STUDENT_TERMS).renew(self._parts)
        db.delete(_TERMS, changed)
        if places := self.calendar.join(changed, "term", "semi")["place"].to_list():
            rows = self.whole(places).filter(col("place").is_in(places))
            columns = db.connection.table(_TERMS).columns
            db.insert(_TERMS, rows.select(columns).sort("term_start", "student_id"))

    def digest_until(self, days: pl.Series) -> pl.Series:
        """For each day, a digest of the terms that begin, and the awards that count, by then."""
        terms = self.calendar.drop("returns_in")
        dated = pl.concat(
            frame.select(day=day, digest=frame.hash_rows().cast(pl.Int128))
            for frame, day in [(terms, "term_start"), (self._awards, "finished_on")]
        )
        totals = dated.group_by("day").sum().sort("day")
        sums = pl.concat([pl.Series("digest", [0], pl.Int128), totals["digest"].cum_sum()])
        return sums[totals["day"].search_sorted(days, "right")].cast(pl.String)

    @cached_property
    def _parts(self) -> pl.DataFrame:
        """A term's rows rest on all that came before it, and on the next term.

        Until that has ended they change with the date too.
        """
        terms = self.calendar.with_columns(
            until=pl.coalesce(col("term_end").gather(col("next_place")), date.max)
        ).filter(col("term_start") <= self.as_of, col("facts").is_not_null())
        is_open = (col("until") >= self.as_of) | (col("settled_on") > self.as_of)
        facts = pl.lit(self.digest_until(terms["until"]))
        inputs = pl.concat_str(facts, pl.when(is_open).then(self.as_of), ignore_nulls=True)
        return terms.select("term", "place", inputs=inputs)


def grouped(rows: pl.DataFrame, group: str, *keys: str) -> GroupBy:
    name = pl.lit(ALL) if group == ALL else col(group)
    named = rows.with_columns(group_by=pl.lit(group), group_name=name).drop_nulls("group_name")
    return named.group_by(*keys, "group_by", "group_name", maintain_order=True)
