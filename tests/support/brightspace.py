"""Data Hub's files, from a few lines of text. Times such as 03-04 are in 2024, at 18:00 UTC."""

import re
import zipfile

SETTINGS = (
    'timezone = "America/Chicago"\n[terms.24S1]\nstart = 2024-02-19\nend = 2024-06-01\n'
    '[sources.lms]\nkind = "brightspace"\npath = "hub"\n'
)
SITE = {
    "Users": "UserId,OrgDefinedId,FirstName " + " ".join(f"{n},S{n},CANARY" for n in range(1, 7)),
    "Organizational Units": "OrgUnitId,Type,Code,Name 7,Course_Offering,LAB-24S1,Lab 8,Group,G,G",
    "Course Access": "OrgUnitId,UserId,DayAccessed "
    + " ".join(f"7,{n},2024-03-04T00:00:00.0000000Z" for n in range(1, 7)),
}


def download(folder, sets):
    """A name with no suffix is zipped. Rows are parted by spaces, and _ stands for a space."""
    for name, rows in sets.items():
        text = re.sub(r"(?<=,)(\d\d-\d\d)(?=,|\s|$)", r"2024-\1T18:00:00.0000000Z", rows)
        content = "".join(row.replace("_", " ") + "\r\n" for row in text.split())
        path = folder / "hub" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix:
            path.write_bytes(content.encode("utf-8-sig"))
        else:
            with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
                archive.writestr(zipfile.ZipInfo("table.csv"), content.encode("utf-8-sig"))
