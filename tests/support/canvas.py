"""Rows of Canvas's tables, and the files in which its client writes them."""

import gzip
import json
from uuid import UUID

import polars as pl

FILES = 'timezone = "Pacific/Auckland"\n[sources.canvas]\nkind = "canvas"\npath = "cd2"\n'
DATABASE = FILES.replace('path = "cd2"', 'url_env = "CANVAS_URL"')


def at(day, month=3):
    """Half past midnight on the next day in Auckland."""
    return f"2024-{month:02}-{day:02}T11:30:00Z"


def request(number, user=1, **more):
    usual = {
        "timestamp": at(4),
        "user_id": user,
        "course_id": 10,
        "url": '/?q="CANARY',
        "web_application_controller": "courses",
        "web_application_action": "show",
    }
    return {"id": str(UUID(int=number * 7**40))} | usual | more


def enrolment(id, user, state="active", **more):
    usual = {
        "course_id": 10,
        "course_section_id": 1,
        "type": "StudentEnrollment",
        "created_at": at(1, 2),
        "updated_at": at(19),
    }
    return {"id": id, "user_id": user, "workflow_state": state} | usual | more


def assignment(id, **more):
    usual = {
        "context_id": 10,
        "due_at": at(9),
        "points_possible": 20.0,
        "submission_types": '["online_upload"]',
        "workflow_state": "published",
    }
    return {"id": id} | usual | more


def submission(piece, user, **more):
    usual = {"cached_due_date": at(9), "workflow_state": "unsubmitted", "updated_at": at(5)}
    ids = {"id": 10 * piece + user, "assignment_id": piece, "user_id": user, "course_id": 10}
    return ids | usual | more


def write(folder, tables, form="json", job="job_1", ts="2024-03-21T00:00:00Z"):
    for name, records in tables.items():
        path = folder / "cd2" / name / job / f"part-00000.{form}"
        path.parent.mkdir(parents=True, exist_ok=True)
        nested = [
            {
                "meta": {"ts": ts, "action": "U" if len(record) > 1 else "D"},
                "key": {"id": record["id"]},
                "value": {
                    key: value for key, value in record.items() if key != "id" and value is not None
                },
            }
            for record in records
        ]
        if form == "json":
            lines = "".join(json.dumps(line) + "\n" for line in nested)
            path.with_suffix(".json.gz").write_bytes(gzip.compress(lines.encode()))
        elif form == "parquet":
            pl.DataFrame(nested).write_parquet(path)
        elif form.startswith("tsv"):
            text = pl.json_normalize(nested).write_csv(
                separator="\t", null_value="\\N", quote_style="never"
            )
            path.write_bytes(gzip.compress(text.encode()) if form == "tsv.gz" else text.encode())
        else:
            pl.json_normalize(nested).write_csv(path, null_value="NULL")
