import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("STILLHERE_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and reference values, which the project does not ship."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public data sets in ../shared (or in $STILLHERE_SHARED)")
    return SHARED
