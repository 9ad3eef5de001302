-- One row per request not to be contacted that had no date of its own when the contacts files were last read.
-- It tells a new request from an old one that is still in its file.
-- Key: student_id, place, number.
CREATE TABLE undated_requests (
    source VARCHAR NOT NULL, -- The source of contacts.
    student_id VARCHAR NOT NULL, -- The student.
    place VARCHAR NOT NULL, -- The date of the list that was handed back, or else a digest of the file's name.
    number INTEGER NOT NULL -- 1 for the student's first such request in that place, 2 for the next.
);
