"""Replay past courses, publish how well each scorer did, and say so."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from stillhere.flows.console import console, print_table
from stillhere.flows.dates import as_of_or_yesterday
from stillhere.flows.session import session
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.delivery.report.evidence import Tested, on_the_scores
from stillhere.tasks.messages import trial as message_trial
from stillhere.tasks.outreach import comparison, trial
from stillhere.tasks.scoring.evaluation import results
from stillhere.tasks.scoring.evaluation.replay import Replay, replay
from stillhere.tasks.scoring.metrics.comparison import LISTS
from stillhere.tasks.scoring.metrics.scorers import LABELS
from stillhere.tasks.warehouse.state import recall

_RULE_HEADINGS = [
    "Rule",
    "Places filled",
    "Students listed",
    "To a failing student",
    "To someone silent for 28 days",
    "Reached in time",
    "Per 100 places",
]
_OUTCOMES = {
    "active_days_28d": "Are listed students more active?",
    "withdrew_28d": "Do fewer of them withdraw?",
    "passed": "Do more of them pass?",
}
_METRICS = {
    "Over all weeks, with 95% intervals": {
        "auroc": "AUROC",
        "auroc_within_courses": "AUROC within courses",
        "calibration_error": "Calibration error",
    },
    "Of each week's riskiest students, the share who failed (precision)": {
        f"precision_top_{size}": f"Riskiest {size}%" for size in LISTS
    },
    "Of those who failed, the share among the riskiest (recall)": {
        f"recall_top_{size}": f"Riskiest {size}%" for size in LISTS
    },
    "Flags": {
        "share_flagged": "Share flagged",
        "precision_flagged": "Precision",
        "recall_flagged": "Recall",
        "share_warned": "Withdrawals flagged first",
        "days_of_warning": "Median days of warning",
    },
}


@dataclass(frozen=True)
class Evaluation:
    """With no finished course there is no replay and no test, but only the trials."""

    replay: Replay | None
    tested: Tested | None
    trial: pl.DataFrame
    messages: pl.DataFrame


def evaluate_past(config: Path, as_of: date | None, since: date) -> Evaluation:
    with session(config, "evaluate") as ctx:
        day = as_of_or_yesterday(ctx.settings, as_of)
        # Days after the last run would count as silent, and its report would not show the trial.
        last_run = date.fromisoformat(recall(ctx.db, "horizon", str(day)))
        effects = trial.evaluate(ctx, min(day, last_run))
        of_messages = message_trial.evaluate(ctx, min(day, last_run))
        if replayed := replay(ctx, day, since):
            found = results.publish(ctx, replayed)
            tested = Tested(
                found["model_metrics"],
                found["model_calibration"],
                found["fairness_audit"],
                comparison.evaluate(ctx, replayed.weekly, day),
                progress=None,
            )
            return Evaluation(replayed, tested, effects, of_messages)
        if effects.is_empty() and of_messages.is_empty():
            began = "" if since == date.min else f" that began on or after {since}"
            raise StillhereError(
                f"No course{began} had finished by {day} with both activity and results, so there "
                "is nothing to replay. Load a past term's logs and grades, then do `stillhere run`."
            )
        return Evaluation(None, None, effects, of_messages)


def print_evaluation(evaluation: Evaluation) -> None:
    """The verdict, in the words of the report's evidence, and then the figures behind it."""
    for paragraph in verdict(evaluation):
        console.print(f"{paragraph}\n", soft_wrap=not console.is_terminal)
    console.print("The figures", style="bold")
    if evaluation.replay and evaluation.tested:
        _print_replay(evaluation.replay, evaluation.tested)
        print_rules(evaluation.tested.rules)
    for subject, effects in (("being listed", evaluation.trial), ("messages", evaluation.messages)):
        if not effects.is_empty():
            console.print()
            print_table(effects.columns, effects.rows(), f"The effect of {subject}")


def verdict(evaluation: Evaluation) -> list[str]:
    paragraphs = ["There is no finished course to replay, so only the trial was evaluated."]
    if evaluation.tested:
        paragraphs = on_the_scores(evaluation.tested)
    effects = (
        f"{_OUTCOMES[effect['outcome']]} {effect['verdict']}"
        for effect in evaluation.trial.iter_rows(named=True)
    )
    return [*paragraphs, *effects, *message_trial.verdicts(evaluation.messages)]


def _print_replay(replayed: Replay, tested: Tested) -> None:
    weekly, metrics = replayed.weekly, tested.metrics
    console.print(
        f"Replayed {weekly['course_id'].n_unique():,} of {replayed.finished_courses:,} "
        f"finished courses, with {weekly.n_unique(['course_id', 'student_id']):,} enrolments. "
        "Each week was scored out of time, from the courses that had finished by then."
    )
    refined = weekly.drop_nulls("risk_forest")
    if refined.is_empty():
        console.print("No course had finished before these, so the starter model gave the score.")
        metrics = metrics.remove(scorer="starter")
    elif len(refined) < len(weekly):
        console.print(
            f"Until {refined['as_of'].min()!s} the starter model gave the score, and the forests "
            "had none. Use --since to compare them all on the same students."
        )
    if tested.share_assumed:
        console.print(
            f"{tested.share_assumed:.0%} of the scores were made before any results were known. "
            "Their assumed pass rate bears on the calibration error, the flags and the fairness "
            "audit below, but not on the ranks within a course."
        )
    metrics = metrics.with_columns(pl.col("scorer").replace(LABELS))
    by_week = metrics.filter(metric="auroc").drop_nulls("week")
    _print_figures("AUROC by week", by_week.with_columns(low=None), ["week"], "scorer")
    overall = metrics.filter(pl.col("week").is_null())
    sizes = overall.filter(metric="auroc").select("scorer", enrolments="students")
    overall = overall.join(sizes, "scorer", maintain_order="left")
    for title, labels in _METRICS.items():
        figures = overall.filter(pl.col("metric").is_in(list(labels)))
        labelled = figures.with_columns(pl.col("metric").replace(labels))
        _print_figures(title, labelled, ["scorer", "enrolments"], "metric")
    audit = tested.audit.rename({"group_name": "group"})
    _print_figures("The fairness of p_fail", audit, ["attribute", "group"], "metric")
    console.print("\nEvery figure is in the published tables, where model_version is 'replay'.")


def _print_figures(title: str, figures: pl.DataFrame, down: list[str], across: str) -> None:
    if figures.is_empty():
        return
    cells = [_figure(*estimate) for estimate in figures.select("value", "low", "high").rows()]
    table = figures.with_columns(cell=pl.Series(cells)).pivot(across, index=down, values="cell")
    headings = [column[0].upper() + column[1:].replace("_", " ") for column in table.columns]
    console.print()
    print_table(headings, table.rows(), title)


def _figure(value: float, low: float | None, high: float | None) -> str:
    text = f"{value:.0f}" if value > 1 else f"{value:.3f}"
    return text if low is None else f"{text} ({low:.2f} to {high:.2f})"


def print_rules(rules: pl.DataFrame) -> None:
    """Print rows of outreach_rules."""
    weeks, capacity, as_of = rules.select("weeks", "capacity", "as_of").row(0)
    rows = rules.select(
        "rule",
        "places",
        "students",
        *(
            pl.format("{}%", (100 * pl.col(share)).round().cast(int)).alias(share)
            for share in ("failing_share", "silent_share")
        ),
        "in_time",
        pl.col("in_time_per_100").round().cast(int),
    )
    console.print()
    title = f"Whom to contact: {weeks} weekly lists of up to {capacity:,}, to {as_of}"
    print_table(_RULE_HEADINGS, rows.rows(), title)
    simple = ", ".join(f'"{rule}"' for rule in rules.remove("uses_score")["rule"])
    console.print(
        f"Every rule but {simple} goes by stillhere's score. "
        "A student is reached in time if they went on to fail the course, and were listed within "
        '14 days of being active in it. "In time" stands in for being helped, which only a trial '
        "can show."
    )
