-- The web server's store, in SQLite. Times are in UTC, and staff are known by their codes.
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;

-- One row per contact, concern, or turn of the switch for messages. The browser makes its id, so that a retry adds nothing.
CREATE TABLE IF NOT EXISTS entries (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    student_id TEXT NOT NULL,
    course_id TEXT,
    what TEXT NOT NULL,
    made_by TEXT NOT NULL,
    made_at TEXT NOT NULL,
    made_on TEXT NOT NULL,
    follow_up_on TEXT,
    is_undone INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS entries_by_student ON entries (student_id, made_on);
CREATE INDEX IF NOT EXISTS entries_by_day ON entries (kind, made_on);

-- One row per look at a student. For a whole page or workbook, student_id is empty.
CREATE TABLE IF NOT EXISTS looks (
    at TEXT NOT NULL,
    staff TEXT NOT NULL,
    page TEXT NOT NULL,
    student_id TEXT NOT NULL,
    PRIMARY KEY (at, staff, page, student_id)
) WITHOUT ROWID;

-- One row per mail that has gone, or may have.
CREATE TABLE IF NOT EXISTS mails (
    week_of TEXT NOT NULL,
    staff TEXT NOT NULL,
    PRIMARY KEY (week_of, staff)
);

-- One row per message to a student that a night made ready. Its state here is the true one.
CREATE TABLE IF NOT EXISTS deliveries (
    as_of TEXT NOT NULL,
    student_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    course_id TEXT NOT NULL,
    state TEXT NOT NULL,
    channel TEXT,
    -- A digest of the secret in its link for stopping.
    token TEXT UNIQUE,
    PRIMARY KEY (as_of, student_id)
);

-- One row per sign-in. Both the cookie and who signed in are kept as digests.
CREATE TABLE IF NOT EXISTS sessions (
    token TEXT PRIMARY KEY,
    login TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    -- With no provider: the role and scope that are being tried.
    role TEXT,
    scope TEXT
);

PRAGMA user_version = 2;
COMMIT;
