import gc
import os
import shutil
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from filelock import FileLock
from hypothesis import settings
from numba.core.dispatcher import Dispatcher

from stillhere.flows.demo import demo
from stillhere.tasks.features.snapshots import running
from stillhere.tasks.scoring.grid.choices import choice_for
from stillhere.tasks.settings import Settings
from stillhere.tasks.warehouse.database import FILE_NAME, Warehouse
from support.browser import browser  # noqa: F401
from support.command import stillhere
from support.nights import run_night
from support.once import built_once
from support.oulad import AS_OF, SETTINGS, write_oulad
from support.project import ingested, opened
from support.servers import mariadb, postgres  # noqa: F401
from support.university import (  # noqa: F401
    SMALL_DEMO,
    after_the_run,
    before_the_run,
    day_old,
    hindsight,
    undisturbed,
)

EXAMPLES = 50 if os.environ.get("CI") else 15
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=EXAMPLES, database=None
)
settings.load_profile("seeded")
# The libraries load millions of lasting objects, which the collector would keep walking.
gc.set_threshold(50_000, 20, 100)

# Prefect reads this on import. The user's own profile and server are kept out of the tests.
_prefect_home = TemporaryDirectory(prefix="prefect-")
os.environ["PREFECT_HOME"] = _prefect_home.name
os.environ.pop("PREFECT_API_URL", None)
# .ci/run gives the workers a quicker allocator. The programs that they start keep their own.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.pop("LD_PRELOAD", None)

SHARED = Path(os.environ.get("STILLHERE_SHARED", Path(__file__).parents[2] / "shared"))
# A test that needs one of these, as a fixture or as a parameter, is marked `world`.
WORLD = {"postgres", "mariadb", "s3", "browser", "oulad_project", "released", "demo_project"}
# The tests of a project that takes long to build go to one worker, so that no other waits for it.
GROUPS = {
    "day_old": "university",
    "hindsight": "university",
    # That worker has started Prefect's server already.
    "test_orchestration": "university",
    # And it has the process that killed children are forked from.
    "test_versions": "university",
    "oulad_project": "oulad",
    "demo_project": "demo",
    "twin": "year",
}


def pytest_itemcollected(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    needs = {*item.fixturenames, *(each for each in parameters if isinstance(each, str))}
    if needs & WORLD:
        item.add_marker("world")
    groups = [GROUPS[name] for name in GROUPS if name in needs or name == item.path.stem]
    item.add_marker(
        pytest.mark.xdist_group(
            groups[0] if groups else f"{item.path.parent.name}/{item.path.stem}"
        )
    )


def pytest_collection_modifyitems(items):
    """Long groups go first, so that no worker is left alone with one at the end. The readers lead
    the rest: they need no kernel, so only the worker with the shared project compiles them."""
    group = {item: item.get_closest_marker("xdist_group").args[0] for item in items}
    long = {group[item] for item in items if {"world", "thorough"} & set(item.keywords)}
    place = {}
    for item in items:
        name, is_reader = group[item], "sources" in item.path.parts
        place.setdefault(name, (name not in GROUPS.values(), name not in long, not is_reader, name))
    items.sort(key=lambda item: place[group[item]])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that a test could lack, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def prefect_dir(tmp_path_factory):
    """The flows of this process share one server, whose folder must outlast any one project."""
    with patch.object(Settings, "prefect_dir", tmp_path_factory.mktemp("prefect")) as folder:
        yield folder


@pytest.fixture(scope="session", autouse=True)
def compiling_in_turn(tmp_path_factory):
    """One worker compiles each of numba's kernels, and the others then find it in the cache."""
    lock, compile_ = (
        FileLock(tmp_path_factory.getbasetemp().parent / "numba.lock"),
        Dispatcher.compile,
    )

    def in_turn(dispatcher, signature):
        with lock:
            return compile_(dispatcher, signature)

    with patch.object(Dispatcher, "compile", in_turn):
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and reference values, which the project does not ship."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public data sets in ../shared (or in $STILLHERE_SHARED)")
    return SHARED


def _ingested(data, folder, more="", **options):
    audit = '[audit]\nattributes = ["age", "gender", "disability", "deprivation", "region"]\n'
    return ingested(folder, SETTINGS.format(path=data) + audit + more, **options)


@pytest.fixture(scope="session")
def small_data(tmp_path_factory):
    """A folder with a small simulated data set in OULAD's layout."""
    return built_once(tmp_path_factory, "small_data", write_oulad)


@pytest.fixture(scope="session")
def small_project(tmp_path_factory, small_data):
    """That data set ingested, and its finished courses searched. Copy it before changing it."""

    def build(folder):
        with _ingested(small_data, folder, "[risk]\ntrees = 5\n") as ctx:
            choice_for(ctx, running(ctx.db, AS_OF))

    return built_once(tmp_path_factory, "small_project", build)


@pytest.fixture
def small(small_project, tmp_path):
    with opened(shutil.copytree(small_project, tmp_path / "project")) as ctx:
        yield ctx


@pytest.fixture(scope="session")
def oulad_project(tmp_path_factory, shared):
    """A project with the real OULAD ingested. Copy it before changing it."""

    def build(folder):
        # With blocks of the usual size, which a blank warehouse lacks.
        Warehouse.open(folder / "warehouse" / FILE_NAME).connection.close()
        with _ingested(shared / "data/oulad", folder, is_plausible=True):
            pass

    return built_once(tmp_path_factory, "oulad_project", build)


@pytest.fixture(scope="module")
def oulad(oulad_project, tmp_path_factory):
    with opened(
        shutil.copytree(oulad_project, tmp_path_factory.mktemp("oulad") / "project")
    ) as ctx:
        yield ctx


@pytest.fixture(scope="session")
def scored_oulad_project(tmp_path_factory, oulad_project):
    """The real OULAD after a night's run, which printed printed.txt. Copy it before changing it."""

    def score(folder):
        shutil.copytree(oulad_project, folder, dirs_exist_ok=True)
        with (folder / "stillhere.toml").open("a") as file:
            file.write("[outreach]\ncapacity = 300\n")
        (folder / "printed.txt").write_text(stillhere(folder, "run", "--as-of", AS_OF).out)

    return built_once(tmp_path_factory, "scored_oulad_project", score)


@pytest.fixture(scope="module")
def scored_oulad(scored_oulad_project, tmp_path_factory):
    """For tests of the models, which are spared the searches and the training of a first night."""
    folder = tmp_path_factory.mktemp("scored_oulad") / "project"
    with opened(shutil.copytree(scored_oulad_project, folder, symlinks=True)) as ctx:
        yield ctx


@pytest.fixture(scope="session")
def demo_project(tmp_path_factory):
    """A small demo, and what it printed. Copy it before changing it."""

    def run(folder):
        with (folder / "printed.txt").open("w") as printed, redirect_stdout(printed):
            demo(folder / "demo", SMALL_DEMO)

    folder = built_once(tmp_path_factory, "demo_project", run)
    return folder / "demo", (folder / "printed.txt").read_text()


@pytest.fixture(scope="session")
def scored_project(tmp_path_factory, small_project):
    """The small project after one night's run. Copy it before changing it."""

    def score(folder):
        shutil.copytree(small_project, folder, dirs_exist_ok=True)
        run_night(folder, AS_OF)

    return built_once(tmp_path_factory, "scored_project", score)
