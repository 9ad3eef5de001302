"""A run's Data Docs: every expectation and check with its counts, on one page.

Great Expectations' own pages load scripts and a logo from outside hosts, so this one is ours.
"""

from pathlib import Path
from typing import get_args

from jinja2 import Template

from stillhere.tasks.base.findings import Finding, Status
from stillhere.tasks.operations.runs.journal import RunRecord


def write(folder: Path, record: RunRecord, findings: list[Finding]) -> Path:
    template = Path(__file__).with_name("data_docs.html").read_text(encoding="utf-8")
    worst_first = [status for status in reversed(get_args(Status)) if status != "info"] + ["info"]
    groups = {
        status: [finding for finding in dict.fromkeys(findings) if finding.status == status]
        for status in worst_first
    }
    page = folder / "data_docs" / "index.html"
    page.parent.mkdir(parents=True, exist_ok=True)
    html = Template(template, autoescape=True).render(run=record, groups=groups)
    page.write_text(html, encoding="utf-8")
    return page
