"""Small files that are huge once unpacked, and the readers as a capped child can call them."""

import gzip
import zipfile

from stillhere.tasks.sources.header import Columns
from stillhere.tasks.sources.tabular import read_batches
from stillhere.tasks.sources.xapi.files import statements

_SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def count_rows(path):
    return sum(map(len, read_batches(path, Columns(path.name, ["id"], ["note"]))))


def count_statements(path):
    return sum(1 for _ in statements(path))


def write_gzip(path, start, repeated, megabytes, end=""):
    """Members are joined, so that a gigabyte takes no longer to write than a megabyte."""
    member = gzip.compress(repeated.encode() * (1_000_000 // len(repeated)))
    path.write_bytes(
        gzip.compress(start.encode()) + member * megabytes + gzip.compress(end.encode())
    )
    return path


def write_workbook(path, rows, strings=()):
    """One sheet from its rows' XML, under the header id, other. The prefix x: may be used."""
    shared = "".join(f"<si><t>{text}</t></si>" for text in ("id", "other", *strings))
    header = '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>'
    link = (
        '<Relationships><Relationship Id="a" Type="' + _LINKS + '/{}" Target="{}"/></Relationships>'
    )
    parts = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/one.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{_SHEETS}" xmlns:r="{_LINKS}"><sheets>'
        '<sheet name="One" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/worksheets/one.xml": f'<worksheet xmlns="{_SHEETS}" xmlns:x="{_SHEETS}">'
        f"<sheetData>{header}{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f'<sst xmlns="{_SHEETS}">{shared}</sst>',
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path
