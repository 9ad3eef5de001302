"""The gate on meaning: it stops what no university looks like, which is usually a wrong setting.

It judges the core tables as they were known on the as-of date, so it is the same for every source.
"""

from collections import defaultdict
from datetime import date

import polars as pl

from stillhere.tasks.base import suites
from stillhere.tasks.base.findings import Finding, Status
from stillhere.tasks.base.questions import Question, toml_key
from stillhere.tasks.base.seeds import digest_of
from stillhere.tasks.context import Context
from stillhere.tasks.core.meaning import outcomes, settings, sources
from stillhere.tasks.core.meaning.measure import Measure
from stillhere.tasks.ingest.acceptances import is_accepted
from stillhere.tasks.warehouse import ledger, results
from stillhere.tasks.warehouse.state import recall, remember

SUITE = "meaning"
_ACCEPTED = "accepted_oddities"
_SHOWN = 3
_VERDICTS = pl.Schema({"check": pl.String(), "rule": pl.String(), "broken_by": pl.List(pl.Int64)})


def judge(ctx: Context, as_of: date) -> list[str]:
    """Report each check, and return a message for each that fails."""
    measures = [m for part in (outcomes, sources, settings) for m in part.measures(ctx, as_of)]
    values = [(measure.check, measure.value) for measure in measures]
    verdicts = ctx.ledger(results.MEANING).cached(
        ledger.whole(digest_of(values)), lambda _: _verdicts(values)
    )
    # An oddity that is real stays in the data, so it is accepted once and for all.
    accepted = set(recall(ctx.db, _ACCEPTED, []))
    failures = defaultdict(list)
    for _, check, description, positions in verdicts.sort("place").rows():
        if not positions:
            ctx.report(Finding(check, "passed", f"No sign that {description}."))
        for odd in (measures[position] for position in positions):
            status = _status(ctx, odd, as_of, accepted)
            ctx.report(Finding(odd.check, status, odd.message, odd.source))
            if status == "failed":
                failures[odd.check].append(odd.message)
                _suggest(ctx, odd)
            elif status == "accepted":
                accepted.add(odd.key)
                remember(ctx.db, _ACCEPTED, sorted(accepted))
    return [_message(check, messages, as_of) for check, messages in failures.items()]


def _verdicts(values: list[tuple[str, float]]) -> pl.DataFrame:
    """Each rule, with the position of every value that breaks it."""
    checks = dict.fromkeys((rule.column for rule in suites.rules(SUITE)), pl.Float64)
    broken = suites.broken(SUITE, pl.DataFrame([dict([each]) for each in values] or [{}], checks))
    rows = [(rule.column, rule.description, positions) for rule, positions in broken.items()]
    return pl.DataFrame(rows, _VERDICTS, orient="row").with_row_index("place")


def _status(ctx: Context, odd: Measure, as_of: date, accepted: set[str]) -> Status:
    if odd.key in accepted:
        return "info"
    return "accepted" if is_accepted(ctx.db, odd.check, odd.source, as_of) else "failed"


def _suggest(ctx: Context, odd: Measure) -> None:
    if odd.line and odd.source and not any(q.lines == (odd.line,) for q in ctx.questions):
        text = f"This mends the likely cause of the failed check {odd.check}."
        table = f"sources.{toml_key(odd.source)}"
        ctx.questions.append(Question(odd.check, text, table, (odd.line,), odd.source))


def _message(check: str, messages: list[str], as_of: date) -> str:
    shown = messages[:_SHOWN] if check.endswith("_unmatched") else messages[:1]
    more = f" The same goes for {len(messages) - len(shown):,} more." if messages != shown else ""
    return (
        f"The check {check} failed, so nothing was loaded. {' '.join(shown)}{more} If all is as it "
        f"should be, do `stillhere accept {check} --as-of {as_of}`, which is needed only once."
    )
