"""The warehouse's schema ``published`` is the truth, and each target is made to match it."""

from importlib import import_module
from types import ModuleType

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.delivery.publish import files
from stillhere.tasks.delivery.publish.tables import digests_by_day, published_tables
from stillhere.tasks.delivery.publish.validation import validate
from stillhere.tasks.delivery.publish.versions import Versions
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse


def publish(db: Warehouse, settings: Settings) -> None:
    """Give readers what the warehouse has committed, if it is valid: all of it or none.

    After an erasure each target is rewritten, since deleted rows linger in a patched file.
    """
    tables = {table: digests_by_day(db, table) for table in published_tables(db)}
    validate(db, tables, Versions(settings.published_dir).manifest().digests)
    erasures = db.query("publish/erasures").item()
    files.sync(db, tables, settings.published_dir, erasures)
    if settings.publish.postgres_url_env:
        _postgres().sync(db, tables, settings.publish, erasures)


def check(settings: Settings) -> None:
    """Raise the error that a run would, if it could not log in to PostgreSQL."""
    if settings.publish.postgres_url_env:
        _postgres().connect(settings.publish).close()


def _postgres() -> ModuleType:
    try:
        return import_module("stillhere.tasks.delivery.publish.postgres")
    except ImportError:
        raise SettingsError(
            "publish.postgres_url_env needs the driver psycopg; "
            'run `pip install ".[postgres]"` in your clone of stillhere.'
        ) from None
