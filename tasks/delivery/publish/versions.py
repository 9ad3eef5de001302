"""The folder published/, where one rename shows readers a whole new version.

    stillhere.duckdb -> .current/stillhere.duckdb
    parquet          -> .current/parquet
    .current         -> .version-7

A version's files never change once it is current. The one before it stays until the next is built,
for a reader who has followed the links but not yet opened every file.
"""

import shutil
from pathlib import Path

from pydantic import BaseModel, ValidationError

from stillhere.tasks.delivery.publish.tables import Digests
from stillhere.tasks.warehouse.copies import flush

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
        try:
            manifest = Manifest.model_validate_json((self.current / _MANIFEST).read_bytes())
        except (OSError, ValidationError):
            return Manifest()
        linked = all((self.folder / name).is_symlink() for name in (_CURRENT, DATABASE, PARQUET))
        return manifest if linked and manifest.files == _files(self.current) else Manifest()

    def begin(self) -> Path:
        """Make an empty folder for the next version."""
        numbers = [int(path.name.removeprefix(_VERSION)) for path in self._versions()]
        self.discard_others()
        version = self.folder / f"{_VERSION}{max(numbers, default=0) + 1}"
        version.mkdir(parents=True)
        return version

    def switch_to(self, version: Path, layout: str, digests: dict[str, Digests]) -> None:
        manifest = Manifest(layout=layout, digests=digests, files=_files(version))
        (version / _MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")
        # After a power cut, the link must not point at files that never reached the disk.
        for path in [*version.rglob("*"), version]:
            flush(path)
        self._link(_CURRENT, version.name)
        for name in (DATABASE, PARQUET):
            if not (self.folder / name).is_symlink():
                self._link(name, f"{_CURRENT}/{name}")
        flush(self.folder)

    def discard_others(self) -> None:
        """Delete every version but the current one, finished or not."""
        for version in self._versions():
            if version.resolve() != self.current.resolve():
                shutil.rmtree(version)

    def _versions(self) -> list[Path]:
        return list(self.folder.glob(f"{_VERSION}*"))

    def _link(self, name: str, target: str) -> None:
        link, draft = self.folder / name, self.folder / ".link"
        draft.unlink(missing_ok=True)
        draft.symlink_to(target)
        # A copy of published/ that followed the links has folders in their place.
        if link.is_dir() and not link.is_symlink():
            shutil.rmtree(link)
        draft.replace(link)


def _files(version: Path) -> dict[str, tuple[int, int]]:
    paths = [*version.glob(f"{DATABASE}*"), *version.glob(f"{PARQUET}/*/*")]
    return {
        str(path.relative_to(version)): (path.stat().st_size, path.stat().st_mtime_ns)
        for path in paths
    }
