-- One row per id of a person who has had several. Anyone else is their student_id.
-- Key: student_id.
CREATE TABLE people (
    student_id VARCHAR NOT NULL, -- One of the ids.
    person_id VARCHAR NOT NULL, -- The person's first id.
    position INTEGER NOT NULL -- The order in which they had their ids, from 0.
);
