import subprocess
from pathlib import Path

import pytest

from support.command import STILLHERE
from support.servers import program

pytestmark = pytest.mark.world

UNITS = Path(__file__).parents[2] / "docs" / "systemd"


def test_systemd_finds_nothing_wrong_with_the_units(tmp_path):
    for unit in UNITS.iterdir():
        text = unit.read_text().replace("/opt/stillhere/.venv/bin/stillhere", STILLHERE)
        (tmp_path / unit.name).write_text(text)
    units = sorted(tmp_path.iterdir())
    command = [program("systemd-analyze", "systemd"), "verify", *units]
    done = subprocess.run(command, capture_output=True, text=True)
    # A misspelt key is only a warning.
    assert (done.returncode, "stillhere" in done.stderr) == (0, False), done.stderr
