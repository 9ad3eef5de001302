import re
import runpy
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "cdnow.py"


def test_the_example_reproduces_the_fit_and_tracks_the_hold_out(shared, capsys):
    runpy.run_path(str(EXAMPLE))["main"](shared / "data" / "cdnow")
    shown = capsys.readouterr().out
    assert "2,357 customers; log-likelihood -9595.0" in shown
    actual, expected = map(int, re.search(r"^ +78 +(\d+) +(\d+)$", shown, re.MULTILINE).groups())
    assert expected == pytest.approx(actual, rel=0.02)
