-- One row per id to keep out of later ingests. Only its digest is kept.
-- Of rows that differ only in to_read, the lowest stands.
-- Key: source, digest, from_read, to_read.
CREATE TABLE forgotten (
    source VARCHAR, -- NULL for a student_id; else the source whose lms_user_id this is, or [student_crosswalk].
    digest VARCHAR NOT NULL, -- SHA-256 of the id, in hexadecimal.
    from_read BIGINT, -- For an account that had an earlier holder, when it became theirs, in Unix seconds.
    to_read BIGINT -- For an account that has a later holder, the last second that it was theirs.
);
