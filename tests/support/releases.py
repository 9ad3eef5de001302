"""The projects that each release wrote."""

import tarfile
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "flows" / "storage" / "release"


def unpacked(release, folder):
    with tarfile.open(FOLDER / f"{release}.tar.xz") as archive:
        # Python has had filters only since 3.11.4.
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)
        archive.extractall(folder)
    return folder
