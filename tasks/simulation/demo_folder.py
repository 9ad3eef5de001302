"""Write the demo into a folder without overwriting anything of the user's."""

import hashlib
from pathlib import Path

from stillhere.tasks.base.errors import SettingsError, StillhereError
from stillhere.tasks.base.files import write_text
from stillhere.tasks.simulation.export import CONFIG, EXPORTS, Truth, simulate
from stillhere.tasks.simulation.university import University

# The digest and name of each file that the demo wrote. It is empty until all are written.
RECEIPT = ".stillhere-demo"
_CASELOADS = f"{EXPORTS}/caseloads.csv"


def write_demo(folder: Path, university: University) -> Truth:
    """Simulate into a folder that is new, empty, or an earlier demo with its inputs untouched."""
    receipt = folder / RECEIPT
    try:
        _refuse_to_overwrite(folder)
        folder.mkdir(parents=True, exist_ok=True)
        receipt.write_bytes(b"")
        truth = simulate(folder, university)
        _add_advisers(folder, truth)
        lines = (f"{_receipt_line(folder, path)}\n" for path in _inputs(folder))
        write_text(receipt, "".join(lines))
    except OSError as error:
        raise StillhereError(
            f"The demo cannot be written in {folder} ({error.strerror or error}); "
            "name another folder."
        ) from None
    return truth


def _add_advisers(folder: Path, truth: Truth) -> None:
    """Three simulated advisers share the students, so that each role has a page to try."""
    students = truth.enrolments["student_id"].unique().sort()
    rows = (f"adv{1 + place % 3},{student}\n" for place, student in enumerate(students))
    write_text(folder / _CASELOADS, "adviser,student_id\n" + "".join(rows))
    settings = truth.config.read_text(encoding="utf-8")
    caseload = f'[outreach]\ncaseload = "{_CASELOADS}"\n'
    own_pages = "\n# Each student can see their own page.\n[web]\nstudents = true\n"
    write_text(truth.config, settings.replace("[outreach]\n", caseload) + own_pages)


def _refuse_to_overwrite(folder: Path) -> None:
    receipt = folder / RECEIPT
    if not receipt.is_file():
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise SettingsError(
                f"{folder} exists and is not an earlier demo; name a new or empty folder."
            )
        return
    written = receipt.read_text("utf-8", "replace").splitlines()
    if not written:
        return  # The earlier demo was interrupted.
    # A demo is a natural start for a real project, so an edit may be somebody's work.
    for path in _inputs(folder):
        if _receipt_line(folder, path) not in written:
            raise SettingsError(
                f"{path} was changed or added after the demo was written, and a new demo would "
                "overwrite it; remove it, name another folder, or keep it and use `stillhere run`."
            )


def _inputs(folder: Path) -> list[Path]:
    paths = [folder / CONFIG, *sorted((folder / EXPORTS).rglob("*"))]
    return [path for path in paths if path.is_file()]


def _receipt_line(folder: Path, path: Path) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return f"{digest}  {path.relative_to(folder).as_posix()}"
