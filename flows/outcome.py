"""Telling Prefect, and through it a person, how a run went."""

import sys
from pathlib import Path
from typing import Any

from prefect.artifacts import create_table_artifact
from prefect.blocks.core import Block
from prefect.client.schemas import FlowRun, State

from stillhere.flows.config import load_settings
from stillhere.flows.console import console
from stillhere.flows.dates import utc_now
from stillhere.flows.summary import CoursesHeld, headline, problem_lines
from stillhere.tasks.operations.runs.records import RunRecord


def conclude(record: RunRecord) -> RunRecord:
    """Leave a summary in Prefect, and fail the flow if any course was held."""
    rows = [{"what": "outcome", "detail": headline(record)}]
    rows += [{"what": "finding", "detail": line} for line in problem_lines(record.problems)]
    rows += [{"what": step, "detail": f"{s:.1f} s"} for step, s in record.stage_seconds.items()]
    create_table_artifact(rows, key="stillhere-summary", description=f"Run {record.run_id}")
    if record.status == "held":
        raise CoursesHeld(record)
    return record


def log_run(flow: Any, flow_run: FlowRun, state: State) -> None:
    """A hook that gives `serve` its line for each run. Other commands print their own summary."""
    if flow_run.deployment_id:
        record: Any = state.result() if state.is_completed() else None
        outcome = f"{headline(record)} Run {record.run_id}." if record else state.message or ""
        console.print(
            f"{utc_now():%Y-%m-%dT%H:%M:%SZ} {flow.name} {state.name}: {' '.join(outcome.split())}"
        )


def notify(flow: Any, flow_run: FlowRun, state: State) -> None:
    """A hook for failed and crashed flows."""
    name = load_settings(Path(flow_run.parameters["config"])).schedule.notify_block
    if not name:
        return
    try:
        block: Any = Block.load(name)
        block.notify(f"{state.message} See `stillhere status`.", subject=f"{flow.name} failed")
    except Exception as error:
        # Prefect would store the error's text, which may hold the webhook's secret address.
        print(
            f"Nobody was notified ({type(error).__name__}). Check that the block {name} is saved "
            "on this project's Prefect server, and that it works.",
            file=sys.stderr,
        )
