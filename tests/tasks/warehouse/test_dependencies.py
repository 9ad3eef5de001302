import re
from dataclasses import replace

import grimp
import pytest

from stillhere.tasks.base.version import ROOT
from stillhere.tasks.features.snapshots import running
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.settings.engagement import GridSettings
from stillhere.tasks.settings.outreach import OutreachSettings
from stillhere.tasks.warehouse import cache, dependencies
from support.oulad import AS_OF
from support.project import rows

MADE_BY = {
    "tasks.sources": dependencies.FILE_ROWS,
    "tasks.features.rfd": dependencies.CACHED["rfd_features"][0],
    "tasks.scoring.grid": dependencies.CACHED["grid_cells"][0],
    "tasks.scoring.students": dependencies.CACHED["student_features"][0],
    "tasks.scoring.withdrawal": dependencies.CACHED["withdrawal_fits"][0],
    "tasks.scoring.risk": dependencies.RISK_MODELS,
    "tasks.scoring": dependencies.SCORES,
}
# They carry values and do not compute any. The values of the settings are digested.
PLUMBING = ("tasks/base", "tasks/context", "tasks/settings", "tasks/warehouse", "sql/__init__")


def covers(declared, path):
    return any(f"{path}/".startswith(f"{each}/") for each in declared.code)


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph("stillhere.tasks", cache_dir=None)


@pytest.mark.parametrize(("maker", "declared"), MADE_BY.items(), ids=MADE_BY)
def test_all_that_a_result_imports_or_queries_is_declared(imports, maker, declared):
    name = f"stillhere.{maker}"
    used = {name} | imports.find_descendants(name)
    used |= imports.find_upstream_modules(name, as_package=True)
    paths = [module.removeprefix("stillhere.").replace(".", "/") + ".py" for module in used]
    code = [path for path in paths if (ROOT / path).exists() and not path.startswith(PLUMBING)]
    named = re.findall(r'"(\w+/[\w/]+)"', "".join((ROOT / path).read_text() for path in code))
    queries = [f"sql/{query}.sql" for query in named if (ROOT / f"sql/{query}.sql").exists()]
    assert [path for path in code + queries if not covers(declared, path)] == []
    assert [path for path in declared.code if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("path", ["tasks/delivery/report", "sql/report", "tasks/outreach", "flows"])
def test_editing_the_report_or_the_list_outdates_nothing(path):
    everything = [*MADE_BY.values(), *(each for each, _ in dependencies.CACHED.values())]
    assert not any(covers(declared, path) for declared in everything)


def test_only_the_results_that_depend_on_a_change_are_dropped(small, monkeypatch):
    def left_after(**settings):
        cache.drop_outdated(small.db, small.settings.model_copy(update=settings))
        return {name for (name,) in rows(small, "SELECT name FROM cache_entries")}

    student_features(small, running(small.db, AS_OF))
    whole = left_after(outreach=OutreachSettings(capacity=3))
    assert whole >= {"rfd_features", "grid_cells", "priors", "engagement", "student_features"}

    declared, facts = dependencies.CACHED["priors"]
    edited = replace(declared, code=declared.code[1:])
    monkeypatch.setitem(dependencies.CACHED, "priors", (edited, facts))
    assert left_after() == whole - {"priors"}
    assert left_after(grid=GridSettings(rule="paper")) == {"rfd_features"}
