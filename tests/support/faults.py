"""Real faults for a child process: SIGKILL at a chosen moment, and a disk that fills."""

import os
import subprocess
import sys

import pytest

# Python tells an audit hook of each file operation just before it happens.
_KILLER = """
import os, signal, sys
def kill(event, arguments):
    if event == {event!r} and {path_part!r} in str(arguments):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
"""

# The folder is copied to a small file system that only this process sees, and copied back after.
_ON_SMALL_DISK = """
folder=$1 kilobytes=$2; shift 2
mv "$folder" "$folder.away" && mkdir "$folder" && mount -t tmpfs tmpfs "$folder" || exit 99
cp -a "$folder.away/." "$folder" && rm -r "$folder.away"
mount -o remount,size=$(($(du -sk "$folder" | cut -f1) + kilobytes))k "$folder" || exit 99
"$@"; status=$?
cp -a "$folder" "$folder.away" && umount "$folder" && mv -T "$folder.away" "$folder"
exit $status
"""


def python(code, *arguments):
    return [sys.executable, "-c", code, *map(str, arguments)]


def killed_at(event, path_part, code, *arguments):
    """Run code, and SIGKILL it at the first such audit event that names such a path."""
    command = python(_KILLER.format(event=event, path_part=path_part) + code, *arguments)
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == -9, f"It was never killed. {done.stderr}"


def on_small_disk(folder, spare_kilobytes, command):
    """Run a command while a folder has only so much room to grow."""
    private = ["unshare", "--map-root-user", "--mount"]
    try:
        subprocess.run([*private, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs Linux's unshare and user namespaces, to make a small disk")
    script = ["sh", "-c", _ON_SMALL_DISK, "sh", str(folder), str(spare_kilobytes)]
    return subprocess.run([*private, *script, *command], capture_output=True, text=True)
