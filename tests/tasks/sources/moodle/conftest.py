import pytest

from support.moodle import EXPORT, Site
from support.project import ingested, rows


@pytest.fixture
def site():
    return Site()


@pytest.fixture
def night(site, tmp_path):
    """Export the site, ingest it, and give the rows of each query."""

    def run(*queries, settings=""):
        site.write(tmp_path / "export")
        with ingested(tmp_path, EXPORT + settings) as ctx:
            found = [rows(ctx, query) for query in queries]
        return found[0] if len(found) == 1 else found

    return run
