"""What happens to stillhere's own settings and files."""

import shutil
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from stillhere.tasks.simulation.incidents.incident import Exports, Incident
from stillhere.tasks.simulation.university import LAST_DAY
from stillhere.tasks.warehouse import Warehouse


@dataclass(frozen=True)
class SourceRenamed(Incident):
    """A source gets a new name in the settings."""

    name: str
    new_name: str

    def apply(self, exports: Exports, before: Exports) -> None:
        old, new = (f"[sources.{name}]" for name in (self.name, self.new_name))
        exports.settings = exports.settings.replace(old, new)


@dataclass(frozen=True)
class TermAdded(Incident):
    """A term that starts in a year is added to the settings."""

    name: str

    def apply(self, exports: Exports, before: Exports) -> None:
        start = self.on + timedelta(365)
        end = start + timedelta(LAST_DAY)
        exports.settings += f"\n[terms.{self.name}]\nstart = {start}\nend = {end}\n"


@dataclass(frozen=True)
class WarehouseLost(Incident):
    """warehouse/ is gone, as when its volume is not mounted."""

    def strike(self, folder: Path) -> None:
        shutil.rmtree(folder / "warehouse")


@dataclass(frozen=True)
class WarehouseDamaged(Incident):
    """The warehouse's file loses its second half."""

    def strike(self, folder: Path) -> None:
        for path in folder.glob("warehouse/*.duckdb"):
            path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@dataclass(frozen=True)
class WarehouseReplaced(Incident):
    """An empty warehouse takes the place of the project's, as when the wrong volume is mounted."""

    def strike(self, folder: Path) -> None:
        for path in list(folder.glob("warehouse/*.duckdb")):
            shutil.rmtree(path.parent)
            with Warehouse.open(path):
                pass
