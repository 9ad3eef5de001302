"""Publishing the Parquet to object storage.

A month keeps its object's name, so an external table over TABLE/ never finds a row twice. The
manifest is deleted before any object changes and written after the last, so while it is there, the
objects are those of one run.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Literal

from obstore import exceptions
from obstore.store import ObjectStore, from_url
from pydantic import BaseModel, ValidationError

from stillhere.tasks.base.errors import SettingsError, TransientError
from stillhere.tasks.base.scratch import scratch_folder
from stillhere.tasks.delivery.publish import parquet
from stillhere.tasks.delivery.publish.tables import UNDATED, Column, Digests, Table, digest
from stillhere.tasks.settings.storage import PublishSettings
from stillhere.tasks.warehouse import Warehouse

MANIFEST = "manifest.json"
_MONTH_FILE = re.compile(rf"(?P<table>\w+)/(\d{{4}}-\d\d|{UNDATED})\.parquet")


class File(BaseModel):
    path: str
    bytes: int
    e_tag: str | None
    # Of the rows and the layout. It changes whenever the file must be written again.
    digest: str


class Listing(BaseModel):
    description: str
    columns: list[Column]
    files: list[File]


class Manifest(BaseModel):
    written_by: Literal["stillhere"]
    run_id: str | None
    tables: dict[str, Listing]


def sync(
    db: Warehouse, tables: dict[Table, Digests], settings: PublishSettings, erasures: int
) -> None:
    with _opened(settings) as store:
        stored = {found["path"]: found["e_tag"] for batch in store.list() for found in batch}
        earlier = _manifest(store).tables if MANIFEST in stored else {}
        intact = {
            (file.path, file.digest): file
            for listing in earlier.values()
            for file in listing.files
            if file.path in stored and _bare(stored[file.path]) == _bare(file.e_tag)
        }
        if MANIFEST in stored:
            store.delete(MANIFEST)
        listings = {
            table.name: Listing(
                description=table.comment,
                columns=list(table.columns),
                files=list(_upload(store, db, table, digests, erasures, intact)),
            )
            for table, digests in tables.items()
        }
        wanted = {file.path for listing in listings.values() for file in listing.files}
        for path in stored.keys() - wanted:
            if (match := _MONTH_FILE.fullmatch(path)) and match["table"] in earlier | listings:
                store.delete(path)
        run_id = db.query("publish/last_run").item()
        manifest = Manifest(written_by="stillhere", run_id=run_id, tables=listings)
        store.put(MANIFEST, manifest.model_dump_json(indent=1).encode())


def check(settings: PublishSettings) -> None:
    with _opened(settings) as store:
        if any(found["path"] == MANIFEST for found in store.list_with_delimiter()["objects"]):
            _manifest(store)


def _upload(
    store: ObjectStore,
    db: Warehouse,
    table: Table,
    digests: Digests,
    erasures: int,
    intact: dict[tuple[str, str], File],
) -> Iterator[File]:
    """Each of a table's files, which is sent unless the store has it already."""
    for month, days in parquet.months_of(digests).items():
        path = f"{table.name}/{month}.parquet"
        rows = digest(table.shape, erasures, {day: digests.get(day) for day in days})
        if (path, rows) in intact:
            yield intact[path, rows]
            continue
        with scratch_folder() as folder:
            draft = Path(folder, "month.parquet")
            parquet.write_days(db, table, days, draft)
            e_tag = store.put(path, draft)["e_tag"]
            yield File(path=path, bytes=draft.stat().st_size, e_tag=e_tag, digest=rows)


def _bare(e_tag: str | None) -> str | None:
    """Azure quotes an ETag in its answer to an upload, and not in a listing."""
    return e_tag and e_tag.strip('"')


def _manifest(store: ObjectStore) -> Manifest:
    with suppress(ValidationError):
        return Manifest.model_validate_json(bytes(store.get(MANIFEST).bytes()))
    raise SettingsError(
        f"publish.bucket_url has a {MANIFEST} that stillhere did not write, so nothing was "
        "uploaded. Give stillhere a prefix of its own."
    )


@contextmanager
def _opened(settings: PublishSettings) -> Iterator[ObjectStore]:
    # The library's messages quote requests and replies, so none is passed on.
    try:
        yield from_url(
            settings.bucket_url or "",
            # The library gives each request 30 s.
            retry_config={"max_retries": 3, "retry_timeout": timedelta(minutes=1)},
        )
    except (exceptions.BaseError, FileNotFoundError) as error:
        raise TransientError(
            f"Could not write to {settings.bucket_url} ({type(error).__name__}). Check that the "
            "bucket exists, and the credentials, region and endpoint in the environment. It "
            "catches up at the first run that reaches it."
        ) from None
