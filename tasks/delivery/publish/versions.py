"""The folder published/, where one rename shows readers a whole new version.

    stillhere.duckdb -> .current/stillhere.duckdb
    parquet          -> .current/parquet
    .current         -> .version-7

A version's files never change while it is current. The one before it stays until the next is begun,
for a reader who has followed the links but not yet opened every file. The next then takes over its
DuckDB file, unless somebody has that open: patching it costs the same however long the history is,
and copying the current one does not. At 751 courses the copy would add 5 s to a night of about 60
after one year (1.5 GiB), and 15 s to a night of 82 after three.
"""

import fcntl
import os
import shutil
import signal
import sys
from pathlib import Path

from pydantic import BaseModel, ValidationError

from stillhere.tasks.base.files import flush, replacing
from stillhere.tasks.delivery.publish.tables import Digests

DATABASE = "stillhere.duckdb"
PARQUET = "parquet"
_CURRENT = ".current"
_VERSION = ".version-"
_MANIFEST = "manifest.json"


class Manifest(BaseModel):
    """What a version holds."""

    layout: str = ""
    digests: dict[str, Digests] = {}
    # Each file's size and time, to notice one that was deleted or that a reader wrote to.
    files: dict[str, tuple[int, int]] = {}


class Versions:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.current = folder / _CURRENT

    def manifest(self) -> Manifest:
        """The current version's manifest, or an empty one if its files have been touched."""
        linked = all((self.folder / name).is_symlink() for name in (_CURRENT, DATABASE, PARQUET))
        return _manifest(self.current) if linked else Manifest()

    def begin(self, layout: str) -> tuple[Path, dict[str, Digests]]:
        """Make the next version's folder, and say what the DuckDB file in it holds, if any."""
        numbers = [int(path.name.removeprefix(_VERSION)) for path in self._versions()]
        version = self.folder / f"{_VERSION}{max(numbers, default=0) + 1}"
        others, current = self._others(), self.manifest()
        version.mkdir(parents=True)
        held = _take_over(others, version, layout) if current.layout == layout else {}
        for other in others:
            shutil.rmtree(other)
        if not held and current.layout == layout:
            shutil.copyfile(self.current / DATABASE, version / DATABASE)
            held = current.digests
        return version, held

    def switch_to(self, version: Path, layout: str, digests: dict[str, Digests]) -> None:
        manifest = Manifest(layout=layout, digests=digests, files=_files(version))
        (version / _MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")
        # After a power cut, the link must not point at files that never reached the disk.
        for path in [*version.rglob("*"), version]:
            # A file that is linked from the earlier version is there already.
            if path.is_dir() or path.stat().st_nlink == 1:
                flush(path)
        self._link(_CURRENT, version.name)
        for name in (DATABASE, PARQUET):
            if not (self.folder / name).is_symlink():
                self._link(name, f"{_CURRENT}/{name}")

    def discard_others(self) -> None:
        """Delete every version but the current one, finished or not."""
        for version in self._others():
            shutil.rmtree(version)

    def _others(self) -> list[Path]:
        return [path for path in self._versions() if path.resolve() != self.current.resolve()]

    def _versions(self) -> list[Path]:
        return list(self.folder.glob(f"{_VERSION}*"))

    def _link(self, name: str, target: str) -> None:
        link = self.folder / name
        with replacing(link) as draft:
            draft.symlink_to(target)
            # A copy of published/ that followed the links has folders in their place.
            if link.is_dir() and not link.is_symlink():
                shutil.rmtree(link)


def _take_over(others: list[Path], version: Path, layout: str) -> dict[str, Digests]:
    for other in others:
        if (manifest := _manifest(other)).layout == layout:
            # It is moved first, so that no reader can come between the test and the patch.
            path = (other / DATABASE).rename(version / DATABASE)
            if is_unshared(path):
                return manifest.digests
            path.unlink()
    return {}


def _manifest(version: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((version / _MANIFEST).read_bytes())
    except (OSError, ValidationError):
        return Manifest()
    return manifest if manifest.files == _files(version) else Manifest()


def _files(version: Path) -> dict[str, tuple[int, int]]:
    paths = [*version.glob(f"{DATABASE}*"), *version.glob(f"{PARQUET}/*/*")]
    found = {str(path).removeprefix(f"{version}/"): path.stat() for path in paths}
    return {name: (file.st_size, file.st_mtime_ns) for name, file in found.items()}


def is_unshared(path: Path) -> bool:
    """True only if it is certain that the file has no other name, and that nobody has it open.

    DuckDB's lock would not tell of a program that is copying the file, nor of a reader in this
    process. Linux grants a write lease only on a file that is open nowhere else.
    """
    file = path.stat()
    # Major number 0 takes in the file systems that another machine may be reading.
    if file.st_nlink > 1 or os.major(file.st_dev) == 0:
        return False
    if sys.platform == "linux":
        try:
            with path.open("r+b") as opened:
                # Whoever opens a leased file causes a signal, and the usual one would be fatal.
                fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        except OSError:
            return False
    return sys.platform == "linux"
