"""The migration of what releases 0.1.0 and 0.2.0 remembered of a source."""

from typing import Any

from stillhere.tasks.ingest.fingerprints import of_value
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.state import recall

_AS_THEY_WERE = ("origin", "continuous", "has_activity", "retracted", "confirmed")


def migrated(db: Warehouse, settings: Settings, name: str, old: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `Memory`."""
    state, source = old["state"], settings.sources.get(name)
    files = {
        key: {"stamp": file["stamp"], "content": file["content"]}
        for key, file in old["files"].items()
    }
    logs = state.get("log_files", {})
    folder = f"{getattr(source, 'path', '')}/".removeprefix(f"{settings.root}/")
    for label, (size, changed_ns, _) in logs.items():
        files[folder + label] = {"stamp": [size, 0, changed_ns], "content": None}
    # Nothing was noted when a log was overwritten.
    may_have_rolled = bool(logs) and db.query("ingest/reads_with_events", source=name).item() > 1

    known = _known_settings(db, state)
    if source and state.get("columns.student_id") == source.has_moodle_ids:
        known["columns"] = "other columns"
    # The order was still remembered after it had left the settings.
    if not getattr(source, "date_order", None):
        known.pop("date_order", None)
    return {key: old[key] for key in _AS_THEY_WERE if key in old} | {
        "settings": {key: of_value(value) for key, value in known.items()},
        "assumptions": None,
        "zone": known.get("timezone") or known.get("settings.timezone"),
        "files": files,
        "cursors": _cursors(state),
        "is_only_copy": may_have_rolled or not old.get("none_overwritten"),
        "versions": _versions(state.get("versions", state), files, old.get("saved_at", {})),
        "courses_read_at": state.get("courses_read_at", {}),
        "lacking_columns": state.get("lacking_columns", {}),
        "downloaded_courses": state.get("moodle_courses", {}),
    }


def _known_settings(db: Warehouse, state: dict[str, Any]) -> dict[str, Any]:
    """The few whose values were kept. The rest are taken to be as they are now."""
    site = recall(db, "read_with", {})
    known: dict[str, Any] = {key: state[key] for key in ("date_order", "course_id") if key in state}
    for key, name in [("timezone", "timezone"), ("student_id", "student_id_field")]:
        if key in site:
            known[f"settings.{name}"] = site[key]
    for key in state.keys() & {"zones", "timezone"}:
        known["timezone"] = state[key] and state[key][0]
    return known


def _cursors(state: dict[str, Any]) -> dict[str, Any]:
    cursors = {}
    for table, stored in state.items():
        match stored:
            case [int(last_id), newest]:
                cursors[table] = {"position": last_id, "check": newest}
            case {"day": day, "rows": rows, "query": query}:
                cursors[table] = {"position": day, "check": rows, "query": query}
    return cursors


def _versions(
    stored: dict[str, Any], files: dict[str, Any], saved_at: dict[str, float]
) -> dict[str, Any]:
    """Each had a digest of its own. It takes that of the last file to be read under its name."""
    in_order = sorted(files, key=lambda key: files[key]["stamp"][2])
    contents = {
        "/".join(parts[first:]): files[key]["content"]
        for key in in_order
        for parts in (key.split("/"), key.removesuffix(".parquet").split("/"))
        for first in range(len(parts))
    }
    return {
        name: version | {"content": contents.get(name, ""), "saved_at": saved_at.get(name)}
        for name, version in stored.items()
        if isinstance(version, dict) and "dates" in version
    }
