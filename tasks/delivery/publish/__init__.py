"""The warehouse's schema ``published`` is the truth, and each target is made to match it."""

from collections.abc import Collection, Iterator
from importlib import import_module
from types import ModuleType

from stillhere.tasks.base.errors import SettingsError, StillhereError, TransientError, sentence
from stillhere.tasks.delivery.publish import files
from stillhere.tasks.delivery.publish.tables import digested_tables
from stillhere.tasks.delivery.publish.validation import validate
from stillhere.tasks.delivery.publish.versions import Versions
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse


class Undelivered(StillhereError):
    """published/ is up to date, but a target on another machine is not."""


class _UndeliveredForNow(Undelivered, TransientError):
    pass


def publish(db: Warehouse, settings: Settings) -> None:
    """Give readers what the warehouse has committed, if it is valid.

    A target that fails does not stop the others. After an erasure each target is rewritten, since
    deleted rows linger in a patched file.
    """
    tables = digested_tables(db)
    validate(db, tables, Versions(settings.published_dir).manifest().digests)
    erasures = db.query("publish/erasures").item()
    faults: dict[str, Exception] = {}
    try:
        files.sync(db, tables, settings.published_dir, erasures)
    except Exception as fault:
        faults["files"] = fault
    for name in _remote_targets(settings):
        try:
            _target(name).sync(db, tables, settings.publish, erasures)
        except Exception as fault:
            faults[name] = fault
    if faults:
        raise faults.get("files") or _undelivered(faults.values())


def check(settings: Settings) -> None:
    """Raise the error that a run would, if it could not log in to a target."""
    for name in _remote_targets(settings):
        _target(name).check(settings.publish)


def _remote_targets(settings: Settings) -> Iterator[str]:
    if settings.publish.postgres_url_env:
        yield "postgres"
    if settings.publish.bucket_url:
        yield "bucket"


def _target(name: str) -> ModuleType:
    """Each has a module here, and an extra with its library, of the same name."""
    try:
        return import_module(f"{__name__}.{name}")
    except ImportError:
        raise SettingsError(
            f"A target under [publish] needs the extra {name}; "
            f'run `pip install ".[{name}]"` in your clone of stillhere.'
        ) from None


def _undelivered(faults: Collection[Exception]) -> Undelivered:
    may_clear = any(isinstance(fault, TransientError) for fault in faults)
    message = " ".join([*map(sentence, faults), "published/ is up to date."])
    error = _UndeliveredForNow(message) if may_clear else Undelivered(message)
    if any(isinstance(fault, SettingsError) for fault in faults):
        error.exit_status = SettingsError.exit_status
    return error
