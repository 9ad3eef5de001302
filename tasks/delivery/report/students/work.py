"""Each enrolment's pieces of work, as a short text that assets/student.js reads.

A piece is a word, "kind,due,handed in,mark,state". Its state is d for done, c for carried over,
m for missed, or empty.
"""

import polars as pl
from polars import col

from stillhere.tasks.delivery.report.published import Published


def encode(published: Published, lines: pl.DataFrame) -> pl.DataFrame:
    """For each line with any: its `work`, their `titles` if any has one, and `due_next`."""
    pieces = published.rows("students/work", lines=lines)
    # The scores know more of what is missed, such as work on paper that is still being marked.
    # Unless they count as many pieces as look missed here, none is called so.
    agreed = (
        pieces.filter("looks_missed")
        .group_by("line")
        .agg(work_missed=pl.len().cast(pl.Int32))
        .join(lines, ["line", "work_missed"], how="semi")
    )
    state = (
        pl.when("is_carried")
        .then(pl.lit("c"))
        .when("is_finished")
        .then(pl.lit("d"))
        .when("looks_missed", col("line").is_in(agreed["line"].implode()))
        .then(pl.lit("m"))
    )
    figures = col("due_day", "handed_day", "mark").cast(pl.String).fill_null("")
    return (
        pieces.select(
            "line",
            "due_next",
            "title",
            order=col("line").cast(pl.Int64) * 2**32 + col("piece"),
            word=pl.concat_str("initial", figures, state.fill_null(""), separator=","),
        )
        .sort("order")
        .group_by("line")
        .agg(
            col("due_next").min(),
            work=col("word").str.join(" "),
            titles=col("title").fill_null("").str.join("\n"),
        )
        .with_columns(pl.when(col("titles").str.contains(r"[^\n]")).then("titles"))
    )


def pieces(enrolments: pl.DataFrame) -> pl.DataFrame:
    """Each enrolment's `work` as a list, in order of date and without the marks."""
    key, word = ["course_id", "student_id"], col("work").str.split(",")

    def day(place: int) -> pl.Expr:
        days = word.list.get(place).cast(pl.Int32, strict=False)
        return col("start_date") + pl.duration(days=days)

    return (
        enrolments.drop_nulls("work")
        .select(*key, "start_date", col("work").str.split(" "), col("titles").str.split("\n"))
        .with_columns(place=pl.int_ranges(col("work").list.len()))
        .explode("work", "place")
        .select(
            *key,
            title=col("titles").list.get("place", null_on_oob=True),
            initial=word.list.first(),
            due=day(1),
            handed=day(2),
            state=word.list.last(),
        )
        .sort(pl.coalesce("due", "handed"), nulls_last=True, maintain_order=True)
        .group_by(key)
        .agg(work=pl.struct(pl.exclude(key)))
    )
