"""Publishing is all or nothing, wherever it is cut off."""

import shutil

import pytest

from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.delivery.publish import publish
from support.faults import killed_at, on_small_disk
from support.published import add_night, in_duckdb, in_parquet, in_warehouse, project, publish_in

pytestmark = pytest.mark.world


@pytest.fixture(scope="module")
def unpublished(tmp_path_factory):
    """A project whose warehouse is a night ahead of its output, and the rows of each."""
    folder = tmp_path_factory.mktemp("unpublished")
    ctx = project(folder, on_disk=True)
    with ctx.db:
        for night in (0, 1):
            add_night(ctx.db, night)
            publish(ctx.db, ctx.settings)
        old = in_warehouse(ctx.db)
        add_night(ctx.db, 2)
        return folder, old, in_warehouse(ctx.db)


def assert_catches_up(folder, new):
    publish_in(folder)
    assert in_duckdb(folder) == in_parquet(folder) == new
    assert len(list((folder / "published").glob(".version-*"))) <= 2


@pytest.mark.parametrize(
    ("event", "path_part"),
    [
        ("os.remove", "2022-03."),
        ("os.link", "student_scores"),
        ("open", ".version-3/manifest.json"),
        ("os.rename", ".current"),
    ],
)
def test_sigkill_leaves_the_last_good_output(unpublished, tmp_path, event, path_part):
    original, old, new = unpublished
    folder = shutil.copytree(original, tmp_path / "project", symlinks=True)
    killed_at(event, path_part, publish_in, folder)
    assert in_duckdb(folder) == in_parquet(folder) == old
    assert_catches_up(folder, new)


# The disk fills while the database is copied, while Parquet is written, and at the checkpoint.
@pytest.mark.parametrize("beyond_the_copy", [-100, 4, 200])
def test_a_full_disk_leaves_the_last_good_output(unpublished, tmp_path, beyond_the_copy):
    original, old, new = unpublished
    folder = shutil.copytree(original, tmp_path / "project", symlinks=True)
    shutil.rmtree(folder / "published/.version-1")
    copy = (folder / "published/stillhere.duckdb").stat().st_size // 1024
    with pytest.raises(StillhereError, match=r"^Could not write to.*No space left on device"):
        on_small_disk(folder, copy + beyond_the_copy, publish_in, folder)
    assert in_duckdb(folder) == in_parquet(folder) == old
    assert len(list((folder / "published").glob(".version-*"))) == 1
    assert_catches_up(folder, new)
