"""Whatever happens in a year, a night gives its undisturbed twin's rows or says what to do.

STILLHERE_YEARS=20 plays twenty random years, and runs the models on all of their nights. It also
plays each scripted incident alone, and follows it to the end of the year.
"""

import os

import pytest

from support.year.play import Play, Twin
from support.year.plots import NIGHTS, SCRIPTS, SINGLES, last_night, random_year
from support.year.remedies import MAY_PASS, REMEDIES

pytestmark = pytest.mark.thorough

YEARS = int(os.environ.get("STILLHERE_YEARS", "1"))
IS_THOROUGH = YEARS > 1
SCORED = NIGHTS if IS_THOROUGH else NIGHTS[-1:]
SCRIPTED = {
    name: [incident for each in script.values() for incident in each]
    for name, script in SCRIPTS.items()
} | (SINGLES if IS_THOROUGH else {})


@pytest.fixture(scope="module")
def twin(tmp_path_factory):
    return Twin(tmp_path_factory.mktemp("year"), SCORED)


@pytest.mark.parametrize("incidents", SCRIPTED.values(), ids=SCRIPTED)
def test_changes_need_no_action_and_each_fault_stops_a_night(twin, incidents):
    play = Play(twin, incidents).until(NIGHTS[-1] if IS_THOROUGH else last_night(incidents))
    unnoticed = {type(each) for each in incidents if each not in play.remedied} - set(MAY_PASS)
    assert unnoticed & REMEDIES.keys() == set()


@pytest.mark.parametrize("seed", range(YEARS))
def test_a_random_year(twin, seed):
    Play(twin, random_year(seed), SCORED).until(NIGHTS[-1])
