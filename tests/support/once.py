"""Folders that take long to build, and that all of a run's workers share."""

import os
import shutil

from filelock import FileLock


def built_once(tmp_path_factory, name, build):
    """The folder that `build(folder)` filled, in whichever worker first asked for it."""
    root = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        root = root.parent
    folder, done = root / name, root / f"{name}.done"
    with FileLock(root / f"{name}.lock"):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            done.touch()
    return folder
