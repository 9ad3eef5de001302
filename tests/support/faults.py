"""Real faults for a child process: SIGKILL at a chosen moment, and a disk that fills.

The children are forks of one process that has imported the libraries, which takes ten seconds.
What they run must be a function of stillhere or of this package.
"""

import ctypes
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("pytest", "stillhere.expectations.rules", "stillhere.flows.cli"),
        *("stillhere.flows.nightly", "stillhere.tasks.simulation", "stillhere.tasks.sources"),
        # A night would import these as it first needed them.
        *("scipy.optimize", "scipy.stats", "sklearn.ensemble", "sklearn.linear_model"),
        *("numba.cpython.mathimpl", "numba.np.arraymath", "numba.np.linalg", "pyarrow.dataset"),
    ]
)
_NEW_USER_AND_MOUNT_NAMESPACES = 0x10000000 | 0x20000
# The folder's files move to a small file system that only this process sees.
_SHRINK = """
cp -a "$1" "$1.away" && mount -t tmpfs tmpfs "$1" && cp -a "$1.away/." "$1" && rm -r "$1.away" &&
mount -o remount,size=$(($(du -sk "$1" | cut -f1) + $2))k "$1"
"""


def python(code, *arguments):
    return [sys.executable, "-c", code, *map(str, arguments)]


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def killed(function, *arguments):
    """Call a function that is to `die`."""
    child = _FORKS.Process(target=function, args=arguments)
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL, "It was never killed."


def killed_at(event, path_part, function, *arguments):
    """Call a function, and SIGKILL it at the first such audit event that names such a path."""
    killed(_call_until, event, path_part, function, *arguments)


def _call_until(fatal_event, path_part, function, *arguments):
    # Python tells an audit hook of each file operation just before it happens.
    sys.addaudithook(lambda event, of: event == fatal_event and path_part in str(of) and die())
    function(*arguments)


def on_small_disk(folder, spare_kilobytes, function, *arguments):
    """What a function returns or raises while a folder has only so much room to grow."""
    try:
        subprocess.run(["unshare", "--map-root-user", "--mount", "true"], check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs Linux's user namespaces, to make a small disk")
    with ProcessPoolExecutor(1, _FORKS) as child:
        done = child.submit(_call_on_small_disk, folder, spare_kilobytes, function, *arguments)
    if (after := Path(f"{folder}.away")).exists():
        shutil.rmtree(folder)
        after.rename(folder)
    return done.result()


def _call_on_small_disk(folder, spare_kilobytes, function, *arguments):
    root = {"setgroups": "deny", "uid_map": f"0 {os.getuid()} 1", "gid_map": f"0 {os.getgid()} 1"}
    assert ctypes.CDLL(None).unshare(_NEW_USER_AND_MOUNT_NAMESPACES) == 0
    for name, text in root.items():
        Path("/proc/self", name).write_text(text)
    subprocess.run(["sh", "-c", _SHRINK, "sh", folder, str(spare_kilobytes)], check=True)
    try:
        return function(*arguments)
    finally:
        subprocess.run(["cp", "-a", folder, f"{folder}.away"], check=True)
