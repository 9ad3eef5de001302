"""The warehouse's schema ``published`` is the truth, and each target is made to match it."""

from stillhere.tasks.publish import files
from stillhere.tasks.publish.tables import digests_by_day, published_tables
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse import Warehouse


def publish(db: Warehouse, settings: Settings, *, afresh: bool = False) -> None:
    """Give readers what the warehouse has committed, all of it or none.

    With ``afresh``, nothing is carried over from earlier output, so no trace of a deleted row stays.
    """
    tables = {table: digests_by_day(db, table) for table in published_tables(db)}
    files.sync(db, tables, settings.published_dir, afresh=afresh)
