"""Which courses and pieces of work are doing worse than usual, beyond chance."""

import polars as pl
from polars import col

from stillhere.tasks.models.offerings import Changes

# One night's p-value under which each sign is flagged. A course is looked at every night, so these
# are set for at most FALSE_ALARMS of unchanged courses to be flagged in a whole term. That of
# withdrawals is for the last day, and shrinks with the share of the course that has run: the first
# few withdrawals give chance many tries, and a real rise few.
THRESHOLDS = {"withdrawals": 0.016, "activity": 0.0003, "missed work": 0.003}
FALSE_ALARMS = 0.05
# However unlikely, fewer extra students than this are not a matter for a dean.
FEWEST_EXTRA = 5
# Informal extensions have run out by then.
_GRACE_DAYS = 3
# Work that more than this share usually skip is optional, whatever the platform says.
_OPTIONAL = 2 / 3


def of_pieces(pieces: pl.DataFrame) -> pl.DataFrame:
    usual = col("usual_missed") / col("usual_students")
    is_due = (col("as_of") - col("due_on")).dt.total_days() >= _GRACE_DAYS
    counts = col("missed"), col("students"), col("usual_missed"), col("usual_students")
    tested = pl.when(is_due, usual <= _OPTIONAL).then("offerings")
    p, is_large = _test(pieces, *counts, tested)
    return pieces.with_columns(
        missed_p=p, usual_missed_rate=usual, offerings=col("offerings").fill_null(0)
    ).with_columns(
        flagged=(col("missed_p") * col("pieces") < THRESHOLDS["missed work"]).fill_null(False)
        & is_large
    )


def of_courses(offerings: pl.DataFrame, pieces: pl.DataFrame) -> pl.DataFrame:
    """One row per running course, from the rows of health/comparisons and of `of_pieces`."""
    own, earlier = offerings.filter(terms_ago=0), offerings.filter(col("terms_ago") > 0)
    usual = earlier.group_by("course_id").agg(
        col("followed", "withdrawn", "seen", "active").sum().name.prefix("usual_"),
        compared_with="offering",
        followed_terms=col("followed").count(),
        seen_terms=col("seen").count(),
    )
    is_compared = col("offerings") > 0
    counted = pieces.filter(is_compared | ~is_compared.any().over("course_id"))
    work = counted.group_by("course_id").agg(
        missed_rate=col("missed").sum() / col("students").sum(),
        usual_missed_rate=pl.when(is_compared.any()).then(
            (col("usual_missed_rate") * col("students")).sum() / col("students").sum()
        ),
        missed_work_p=(col("missed_p") * col("pieces")).min().clip(0, 1),
        has_flagged_work=col("flagged").any(),
    )
    rows = own.join(usual, "course_id", how="left", maintain_order="left")
    rows = rows.join(work, "course_id", how="left", maintain_order="left")

    leaving = col("withdrawn"), col("students"), col("usual_withdrawn"), col("usual_followed")
    withdrawals_p, many_left = _test(rows, *leaving, col("followed_terms"))
    quiet = col("seen") - col("active"), col("seen")
    usually_quiet = col("usual_seen") - col("usual_active"), col("usual_seen")
    activity_p, many_quiet = _test(rows, *quiet, *usually_quiet, col("seen_terms"))
    signs = {
        "withdrawals": (withdrawals_p < THRESHOLDS["withdrawals"] * rows["progress"]) & many_left,
        "activity": (activity_p < THRESHOLDS["activity"]) & many_quiet,
        "missed work": rows["has_flagged_work"],
    }
    flags = pl.concat_list(
        pl.when(pl.lit(is_on)).then(pl.lit(sign)) for sign, is_on in signs.items()
    )
    return rows.with_columns(
        compared_with=col("compared_with").fill_null([]),
        withdrawn=col("all_withdrawn"),
        usual_withdrawn_rate=share("usual_withdrawn", "usual_followed"),
        usual_active_rate=share("usual_active", "usual_seen"),
        withdrawals_p=withdrawals_p,
        activity_p=activity_p,
        flags=flags.list.drop_nulls(),
    ).with_columns(flagged=col("flags").list.len() > 0)


def share(part: str | pl.Expr, whole: str) -> pl.Expr:
    return pl.when(col(whole) > 0).then((col(part) if isinstance(part, str) else part) / col(whole))


def _test(
    rows: pl.DataFrame,
    count: pl.Expr,
    size: pl.Expr,
    past_count: pl.Expr,
    past_size: pl.Expr,
    terms: pl.Expr,
) -> tuple[pl.Series, pl.Series]:
    """Each row's p-value, where it can be tested, and whether it has enough extra students."""
    counts = rows.select(n=count, of=size, past=past_count, past_of=past_size, terms=terms)
    counts = counts.cast(pl.Float64)
    usable = counts.with_row_index().drop_nulls().filter(col("of") > 0, col("past_of") > 0)
    p = pl.repeat(None, len(rows), dtype=pl.Float64, eager=True)
    if not usable.is_empty():
        p = p.scatter(usable["index"], Changes.of(*usable.drop("index").to_numpy().T).p_values())
    extra = col("n") - col("of") * share("past", "past_of")
    return p.round_sig_figs(6), counts.select(extra >= FEWEST_EXTRA).to_series().fill_null(False)
