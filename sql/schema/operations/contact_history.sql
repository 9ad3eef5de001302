-- One row per contact that has been read. It stays, whatever becomes of its file.
-- It is apart from the schema history, since no core table is built from it.
-- Key: source, entry, student_id, contacted_on, code.
CREATE TABLE contact_history (
    source VARCHAR NOT NULL, -- The source's name in the settings, or web.
    entry VARCHAR, -- Its id in the web server's store.
    student_id VARCHAR NOT NULL, -- The student.
    contacted_on DATE NOT NULL, -- The day of the contact.
    code VARCHAR, -- A short digest of the outcome as it was typed.
    outcome VARCHAR, -- What that means. NULL until it is mapped.
    contacted_by VARCHAR, -- A staff code.
    follow_up_on DATE, -- When they meant to get in touch again.
    turn BIGINT NOT NULL, -- It rises in the order in which contacts were read, and settles ties within a day.
    content VARCHAR, -- A digest of the file in which it was last seen. Empty if release 0.2.0 read it. NULL for an unknown outcome that has left its file.
    is_retracted BOOLEAN NOT NULL -- Whether it was taken back. The row stays, so that it is not read again.
);
