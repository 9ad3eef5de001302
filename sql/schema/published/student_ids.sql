-- One row per id of a student who has had several. Anyone else has no row.
-- Key: student_id.
CREATE TABLE published.student_ids (
    student_id VARCHAR NOT NULL, -- One of the ids.
    person_id VARCHAR NOT NULL, -- The student's first id.
    position INTEGER NOT NULL -- The order in which they had their ids, from 0.
);
