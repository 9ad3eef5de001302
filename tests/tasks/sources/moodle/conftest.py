from dataclasses import replace

import pytest

from stillhere.tasks.simulation import TINY, simulate
from support.moodle import EXPORT, Site, stored
from support.project import ingested, rows


@pytest.fixture
def site():
    return Site()


@pytest.fixture(scope="session")
def university(tmp_path_factory):
    """A simulated university's truth, and what its export leaves in the warehouse."""
    folder = tmp_path_factory.mktemp("university")
    truth = simulate(folder, replace(TINY, finished_terms=0, late_share=0))
    with ingested(folder) as ctx:
        return truth, stored(ctx)


@pytest.fixture
def night(site, tmp_path):
    """Export the site, ingest it, and give the rows of each query."""

    def run(*queries, settings=""):
        site.write(tmp_path / "export")
        with ingested(tmp_path, EXPORT + settings) as ctx:
            found = [rows(ctx, query) for query in queries]
        return found[0] if len(found) == 1 else found

    return run
