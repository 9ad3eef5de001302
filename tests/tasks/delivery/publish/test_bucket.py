"""The bucket is read back with Arrow's S3 client, which shares no code with the one that wrote."""

import json
from types import SimpleNamespace

import duckdb
import pytest
from obstore.store import MemoryStore
from pyarrow.fs import FileSelector, copy_files

from stillhere.tasks.base.errors import SettingsError, StillhereError
from stillhere.tasks.delivery.publish import Undelivered, bucket, check, parquet, publish
from support.published import add_night, bag, in_duckdb, in_warehouse, project


@pytest.fixture
def site(s3, tmp_path, monkeypatch):
    """Three nights across the end of a month, and an empty bucket."""
    for name, value in s3.environment().items():
        monkeypatch.setenv(name, value)
    prefix = f"{s3.new_bucket()}/early warning"
    ctx = project(tmp_path, f'[publish]\nbucket_url = "s3://{prefix}/"\n')
    for night in range(3):
        add_night(ctx.db, night)
    return SimpleNamespace(
        ctx=ctx,
        db=ctx.db,
        s3=s3.connect(),
        prefix=prefix,
        root=tmp_path,
        publish=lambda: publish(ctx.db, ctx.settings),
    )


def objects(site):
    found = site.s3.get_file_info(FileSelector(site.prefix, recursive=True))
    return {o.path.removeprefix(f"{site.prefix}/"): o.mtime for o in found if o.is_file}


def put(site, path):
    with site.s3.open_output_stream(f"{site.prefix}/{path}") as stream:
        stream.write(b"{}")


def assert_matches(site, others=()):
    copy = site.root / "copy"
    for path in objects(site):
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        copy_files(f"{site.prefix}/{path}", str(copy / path), source_filesystem=site.s3)
    manifest = json.loads((copy / "manifest.json").read_text())
    files = {name: [f["path"] for f in t["files"]] for name, t in manifest["tables"].items()}
    assert objects(site).keys() == {"manifest.json", *others}.union(*files.values())
    rows = {
        name: bag(duckdb.read_parquet([str(copy / path) for path in paths]).fetchall())
        for name, paths in files.items()
    }
    assert rows == in_warehouse(site.db)
    return manifest


def test_only_what_changed_is_sent_and_the_manifest_comes_last(site):
    check(site.ctx.settings)
    site.publish()
    put(site, "theirs/2022-03.parquet")
    put(site, "courses/undated.parquet")
    before = objects(site)
    add_night(site.db, 3)
    site.db.connection.execute("DELETE FROM published.daily_activity WHERE date < '2022-04-01'")
    site.publish()
    after = objects(site)
    assert assert_matches(site, ["theirs/2022-03.parquet"])["run_id"] == "run-3"
    assert after["student_scores/2022-03.parquet"] == before["student_scores/2022-03.parquet"]
    assert after["manifest.json"] == max(after.values())


def test_an_upload_that_is_cut_off_leaves_no_manifest_and_is_made_up(site, monkeypatch):
    site.publish()
    add_night(site.db, 3)
    write_days = parquet.write_days

    def fail_at_the_scores(db, table, days, path):
        if table.name == "student_scores" and not path.is_relative_to(site.root):
            raise OSError
        write_days(db, table, days, path)

    with monkeypatch.context() as patch, pytest.raises(Undelivered):
        patch.setattr(parquet, "write_days", fail_at_the_scores)
        site.publish()
    assert "manifest.json" not in objects(site)
    site.publish()
    assert_matches(site)


def test_a_wrong_key_costs_no_other_target_and_is_not_quoted(site, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "CANARY")
    with pytest.raises(StillhereError, match="credentials"):
        check(site.ctx.settings)
    with pytest.raises(Undelivered, match="credentials") as refusal:
        site.publish()
    assert "CANARY" not in str(refusal.value)
    assert in_duckdb(site.root) == in_warehouse(site.db)


def test_someone_elses_manifest_is_left_alone(site):
    put(site, "manifest.json")
    with pytest.raises(SettingsError, match="a prefix of its own"):
        check(site.ctx.settings)
    with pytest.raises(Undelivered, match="a prefix of its own"):
        site.publish()
    assert list(objects(site)) == ["manifest.json"]


def test_a_listing_whose_etags_have_no_quotes_sends_nothing_again(tmp_path, monkeypatch):
    memory, sent = MemoryStore(), []

    class LikeAzure:
        def __getattr__(self, name):
            return getattr(memory, name)

        def put(self, path, content):
            sent.append(path)
            return {"e_tag": '"{}"'.format(memory.put(path, content)["e_tag"].strip('"'))}

        def list(self):
            return [[it | {"e_tag": it["e_tag"].strip('"')} for it in memory.list().collect()]]

    monkeypatch.setattr(bucket, "from_url", lambda *_, **__: LikeAzure())
    ctx = project(tmp_path, '[publish]\nbucket_url = "az://container/prefix"\n')
    add_night(ctx.db, 0)
    for _ in range(2):
        sent.clear()
        publish(ctx.db, ctx.settings)
    assert sent == ["manifest.json"]
