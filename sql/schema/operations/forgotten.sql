-- One row per id to keep out of later ingests. Only its digest is kept.
-- Key: source, digest.
CREATE TABLE forgotten (
    source VARCHAR, -- NULL for a student_id; else the source whose lms_user_id this is.
    digest VARCHAR NOT NULL -- SHA-256 of the id, in hexadecimal.
);
