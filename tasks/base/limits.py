"""How large an input may be. Each limit is well above what a large university brings."""

# A file that is read whole, or a workbook, once unpacked. Logs are streamed instead, and may be of
# any size.
MAX_FILE_BYTES = 1_000_000_000
# How many times its own size a file may be once unpacked. Logs shrink 10 to 60 times, and one row
# that is repeated without end about 500 times.
MAX_UNPACKING = 200
# A small file may be as regular as it likes.
FREELY_UNPACKED_BYTES = 100_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
# The rectangle from a sheet's first cell to its last, all of which the Excel reader holds.
MAX_SHEET_CELLS = 40_000_000
MAX_EMPTY_CELLS = 10_000_000
# A line of a table. Moodle keeps whole pages of HTML, pictures included, in one cell.
MAX_CELL_CHARACTERS = 16_000_000
# Any text that is stored, such as a course's code. Moodle's and Canvas's own limit is 255.
MAX_STORED_CHARACTERS = 500
# A CSV file's rows that are empty or short, and those of them that are bad. Each is held in memory.
MAX_MISFIT_ROWS = 1_000_000
MAX_RAGGED_ROWS = 50_000
# The header is looked for in this many rows.
MAX_HEADER_ROW = 100
# Files that one source's path may match: nightly extracts for over fifty years.
MAX_FILES = 20_000
# One xAPI statement, or one line of JSON Lines, which takes several times its size to parse.
MAX_JSON_CHARACTERS = 10_000_000
