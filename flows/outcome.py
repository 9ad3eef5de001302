"""Telling Prefect, and through it a person, how a run went."""

from pathlib import Path
from typing import Any

from prefect.artifacts import create_table_artifact
from prefect.blocks.core import Block
from prefect.client.schemas import FlowRun, State

from stillhere.flows.config import load_settings
from stillhere.flows.summary import CoursesHeld, headline, problem_lines
from stillhere.tasks.operations.runs.journal import RunRecord


def conclude(record: RunRecord) -> RunRecord:
    """Leave a summary in Prefect, and fail the flow if any course was held."""
    rows = [{"what": "outcome", "detail": headline(record)}]
    rows += [{"what": "finding", "detail": line} for line in problem_lines(record.problems)]
    rows += [{"what": step, "detail": f"{s:.1f} s"} for step, s in record.stage_seconds.items()]
    create_table_artifact(rows, key="stillhere-summary", description=f"Run {record.run_id}")
    if record.status == "held":
        raise CoursesHeld(record)
    return record


def notify(flow: Any, flow_run: FlowRun, state: State) -> None:
    """A hook for failed and crashed flows."""
    settings = load_settings(Path(flow_run.parameters["config"]))
    if settings.schedule.notify_block:
        block: Any = Block.load(settings.schedule.notify_block)
        block.notify(f"{state.message} See `stillhere status`.", subject=f"{flow.name} failed")
