"""Deciding whether a source's stored rows stand, are replaced, or stop the run."""

from datetime import date

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.ingest import fingerprints
from stillhere.tasks.ingest.acceptances import is_accepted
from stillhere.tasks.ingest.changes import Changes, Plan
from stillhere.tasks.ingest.intake import Intake
from stillhere.tasks.settings.source import Bearing

CHECK = "settings_changed"


def plan(changes: Changes, as_of: date, intake: Intake | None = None) -> Plan:
    """The likely plan or, once an `intake` has shown what the files hold, the right one."""
    name, misread = changes.name, sorted(_misread(changes, intake))
    is_upgrade = changes.has_new_code and (intake or changes.source).replaced_on_upgrade
    # Counts cannot prove that a database has all that it gave, so new code alone never risks it.
    is_upgrade = is_upgrade and not changes.before.cursors
    if not (misread or is_upgrade) or changes.source.whole or not changes.has_stored_rows():
        return Plan.ADD
    if misread and is_accepted(changes.db, CHECK, name, as_of):
        return Plan.SETTLE
    if not changes.before.is_only_copy and (not intake or intake.has_all_it_had()):
        return Plan.REPLACE
    if not misread:
        return Plan.ADD
    settings = " and ".join(dict.fromkeys(key.removeprefix("settings.") for key in misread))
    raise SettingsError(
        f"The stored rows of source {name} were read with another {settings}, and not all that "
        "they came from is still there to be read again, so nothing was loaded. Put the setting "
        f"back; or, if those rows are wrong, do `stillhere retract {name} --all` to start that "
        "source afresh; or, if they are right and only new exports differ, do "
        f"`stillhere accept {CHECK} --source {name} --as-of {as_of}` and run that date."
    )


def _misread(changes: Changes, intake: Intake | None) -> set[str]:
    """The settings under which some stored rows would now be read in another way."""
    # Where an older release noted nothing, tonight's rows stand for the stored ones.
    assumed = changes.before.assumptions or (intake and intake.assumptions)
    used = assumed.used if assumed else {}
    misread = set(intake.misread if intake else ())
    for key, bearing in changes.changed.items():
        old, new = changes.before.settings[key], changes.settings[key]
        if (
            bearing == Bearing.FIXED
            or (bearing == Bearing.ONCE_SET and old)
            or not used.get(key, set()).isdisjoint(map(fingerprints.key_in, old ^ new))
        ):
            misread.add(key)
    return misread
