import os
import signal
import subprocess

import pytest

from stillhere.tasks.base import scratch
from support.faults import python

HOLDING = """
import sys, time
from pathlib import Path
from stillhere.tasks.base import scratch
with scratch.noted_in(Path(sys.argv[1])), scratch.scratch_folder() as folder:
    Path(folder, "rows").write_text("CANARY")
    print(flush=True)
    time.sleep(60)
"""


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_commands_copies_go_at_once_or_at_the_next_sweep(tmp_path, ending):
    notes, elsewhere = tmp_path / "notes", tmp_path / "another TMPDIR"
    for folder in (notes, elsewhere):
        folder.mkdir()
    own = os.environ | {"TMPDIR": str(elsewhere)}
    with subprocess.Popen(python(HOLDING, notes), env=own, stdout=subprocess.PIPE) as command:
        command.stdout.readline()
        assert not scratch.sweep(scratch.notes_in(notes)) and list(elsewhere.rglob("rows"))
        command.send_signal(ending)
    assert command.returncode == -ending
    assert bool(list(elsewhere.iterdir())) == (ending == signal.SIGKILL)
    assert scratch.sweep(scratch.notes_in(notes))
    assert [*elsewhere.iterdir(), *notes.iterdir()] == []
