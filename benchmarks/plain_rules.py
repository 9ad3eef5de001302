"""p_fail after one small course, beside the plain rules, where a rule is hard to beat.

The French course is real: half of its students are trained on, and the rest are ranked. The others
have the features of OULAD's courses before 2014J, and simulated results that follow one rule alone.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from polars import col
from scipy.special import expit, ndtri

from benchmarks.engagement_data import DATA, ingested, oulad, print_markdown
from benchmarks.risk import GivenPast, activity_alone, history, ranks_well, with_one_tree
from stillhere.tasks.context import Context
from stillhere.tasks.features.definition import standing
from stillhere.tasks.models.risk.blend import REGRESSION
from stillhere.tasks.models.risk.metrics import auroc
from stillhere.tasks.models.risk.model import Blend
from stillhere.tasks.scoring.risk.baselines import side_by_side
from stillhere.tasks.scoring.risk.cases import BASELINES
from stillhere.tasks.scoring.risk.past import Past
from stillhere.tasks.scoring.risk.training import PARTS, train_each
from stillhere.tasks.scoring.starter import shipped

FRENCH = f"""timezone = "Europe/Paris"
[courses.ALGO2]
start = 2023-11-06
end = 2023-12-28
[sources.download]
kind = "moodle-logs"
path = "{DATA}/moodle-logs-fr/logs.csv"
course_id = "ALGO2"
columns = {{ student_id = "Nom complet de l'utilisateur" }}
[sources.records]
kind = "jade"
path = "{DATA}/moodle-logs-fr/grades.csv"
course_id = "ALGO2"
columns = {{ student_id = "ID", mark = "note" }}
pass_mark = 10
"""
DRAWS, PHASE = 20, 8
# Each pair is a class to train on and one to rank.
Pairs = list[tuple[pl.DataFrame, pl.DataFrame]]


def figures(ctx: Context, past: Past, pairs: Pairs) -> list[str]:
    """The mean AUROC of p_fail, of the regression alone, and of the rule that did best."""
    starter, found = shipped("p_fail"), []
    ctx = with_one_tree(ctx)
    pasts = [(GivenPast(**vars(past), rows=rows), PHASE) for rows, _ in pairs]
    for training, (_, tested) in zip(train_each(ctx, pasts, starter), pairs, strict=True):
        assert training
        alone = replace(training.version, p_fail=Blend(np.eye(len(PARTS))[REGRESSION], 0))
        rules, failed = side_by_side(tested, None), tested["failed"].to_numpy()
        found.append(
            [
                *(ranks_well(tested, starter, each) for each in (training.version, alone)),
                *(auroc(rules[f"risk_{rule}"].to_numpy(), failed).value for rule in BASELINES),
            ]
        )
    blended, regression, *by_rule = np.mean(found, axis=0)
    best = int(np.argmax(by_rule))
    return [f"{blended:.3f}", f"{regression:.3f}", f"{by_rule[best]:.3f}, {list(BASELINES)[best]}"]


def french() -> list[str]:
    with TemporaryDirectory() as folder:
        config, after = Path(folder, "stillhere.toml"), date(2024, 3, 1)
        config.write_text(FRENCH)
        with ingested(config, after) as ctx:
            past = Past.known_by(ctx, after)
            rows = history(ctx, past, PHASE).drop_nulls("failed")
            ids, pairs = rows["student_id"].unique().sort(), []
            for seed in range(5 * DRAWS):
                is_seen = col("student_id").is_in(ids.sample(fraction=0.5, seed=seed).implode())
                pairs.append((rows.filter(is_seen), rows.filter(~is_seen, "is_nearest")))
            return ["The French course", str(len(ids) // 2), *figures(ctx, past, pairs)]


def simulated() -> Iterator[list[str]]:
    random = np.random.default_rng(0)

    def with_results(rows: pl.DataFrame, rule: pl.Expr) -> pl.DataFrame:
        scores = ndtri(rows.select(standing(rule)).to_series().to_numpy())
        return rows.with_columns(failed=random.random(len(rows)) < expit(-0.8 - 1.2 * scores))

    with oulad() as ctx:
        past = Past.known_by(ctx, date(2014, 9, 30))
        rows = history(ctx, past, PHASE).filter("is_nearest").with_columns(weight=1.0)
        marked = [c for c in rows.partition_by("course_id") if c["mean_score"].count() > 500]
        worlds = {
            "Simulated: clicks decide": ([*map(activity_alone, marked)], col("clicks")),
            "Simulated: marks decide": (marked, col("mean_score").fill_null(0)),
        }
        for name, (courses, rule) in worlds.items():
            for size in (100, 300):
                pairs = [
                    (
                        with_results(courses[n % len(courses)].sample(size, seed=n), rule),
                        with_results(courses[(n + 1) % len(courses)], rule),
                    )
                    for n in range(DRAWS)
                ]
                yield [name, str(size), *figures(ctx, past, pairs)]


if __name__ == "__main__":
    columns = ["Course", "Students trained on", "p_fail", "The regression alone", "The best rule"]
    print_markdown(columns, [french(), *simulated()])
